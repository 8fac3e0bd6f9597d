"""What a river user writes to replay a file: a reader, a scaler, a hinge model, rolling metrics.

Usage: river_script.py FILE MOST_ROWS. Prints the rows, the loop's seconds and the accuracy.
"""

import csv
import json
import sys
import time
from itertools import islice

from river import linear_model, metrics, optim, preprocessing, stream, utils


def typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def records(path):
    if path.endswith(".parquet"):
        from pyarrow import parquet

        for batch in parquet.ParquetFile(path).iter_batches(1000):
            yield from batch.to_pylist()
        return
    with open(path, newline="") as file:
        if path.endswith(".jsonl"):
            yield from map(json.loads, file)
        else:
            for row in csv.DictReader(file):
                yield {name: typed(cell) for name, cell in row.items()}


def samples(path):
    """Dense numbers, what must not be centred (indicators and sparse values), and the label."""
    if path.endswith(".libsvm"):
        is_sparse = len({name for x, _ in islice(stream.iter_libsvm(path), 20) for name in x}) > 100
        for x, y in stream.iter_libsvm(path):
            yield ({}, x, y > 0) if is_sparse else (x, {}, y > 0)
        return
    for record in records(path):
        y, numbers, words = record.pop("label") > 0, {}, {}
        for name, value in record.items():
            if isinstance(value, str):
                words.update({f"{name}={word}": 1.0 for word in value.split()})
            elif value is not None:
                numbers[name] = value
        yield numbers, words, y


def main(path, most):
    scaler = preprocessing.StandardScaler()
    model = linear_model.LogisticRegression(loss=optim.losses.Hinge())
    rolling = [utils.Rolling(metric, 1000) for metric in (metrics.Accuracy, metrics.F1)]
    rows = right = 0
    began = time.perf_counter()
    for numbers, x, y in islice(samples(path), most):
        if numbers:
            scaler.learn_one(numbers)
            x |= scaler.transform_one(numbers)
        guess = model.predict_one(x)
        for metric in rolling:
            metric.update(y, guess)
        model.learn_one(x, y)
        rows, right = rows + 1, right + (guess == y)
    print(rows, time.perf_counter() - began, right / rows)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
