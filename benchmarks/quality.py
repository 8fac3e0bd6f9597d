"""Test-then-train error on a folder of streams, as a ratio to the best peer on each.

A stream is a file that `streamsvm replay` reads, with its label in the field `label`. The peers run
at their defaults. Their errors are measured once, and kept in the folder's peers.json.
"""

import argparse
import json
import logging
import statistics
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import quality_peers
from streamsvm import MulticlassSVM, OnlineSVM, replay
from streamsvm_adapters import read

DELAYS = (0, 100)


def load(path):
    """The samples of a file. With two classes, the rarer one is True."""
    samples = list(read(path))
    labels = [y for _, y in samples]
    if len(set(labels)) > 2:
        return samples
    rarer = min(dict.fromkeys(labels), key=labels.count)
    return [(x, y == rarer) for x, y in samples]


def error(model, samples, delay):
    """No answer, before any class is known, counts as a wrong one."""
    return 1 - np.trace(replay(samples, model, delay=delay).confusion) / len(samples)


def calibration_error(model, samples, bins=10):
    """The expected calibration error, on the second half of the stream."""
    stated = []
    for x, y in samples:
        stated.append(model.predict_proba_one(x)[True])
        model.learn_one(x, y)
    half = len(samples) // 2
    stated, truths = np.array(stated[half:]), np.array([y for _, y in samples[half:]])
    gaps = np.bincount(np.minimum(stated * bins, bins - 1).astype(int), truths - stated)
    return abs(gaps).sum() / len(stated)


def peers_errors(path, samples):
    """{delay: {peer: error}}"""
    file, name = path.with_name("peers.json"), path.name.split(".")[0]
    table = json.loads(file.read_text()) if file.exists() else {}
    if name not in table:
        table[name] = quality_peers.errors(samples, DELAYS)
        file.write_text(json.dumps(table, indent=1))
    return table[name]


def measure(folder, parameters):
    """Print a line for each stream, and return the figures by what they are of."""
    figures = defaultdict(list)
    print("| Stream |", *(f"Error, delay {delay} | Best peer | Ratio |" for delay in DELAYS))
    print("|---" * (1 + 3 * len(DELAYS)) + "|")
    for path in sorted(set(folder.iterdir()) - {folder / "peers.json"}):
        samples, cells = load(path), [path.name.split(".")[0]]
        peers, two = peers_errors(path, samples), isinstance(samples[0][1], bool)
        for delay in DELAYS:
            ours = error((OnlineSVM if two else MulticlassSVM)(**parameters), samples, delay)
            best, theirs = min(peers[str(delay)].items(), key=lambda peer: peer[1])
            ratio = max(ours, 1 / len(samples)) / max(theirs, 1 / len(samples))
            figures[f"{'Two' if two else 'Many'} classes, delay {delay}"].append(ratio)
            cells += [f"{ours:.4f}", best, f"{ratio:.2f}"]
        if two:
            figures["calibration"].append(calibration_error(OnlineSVM(**parameters), samples))
        print("|", " | ".join(cells), "|", flush=True)
    return figures


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parameters", type=json.loads, default={}, help="such as '{\"seed\": 1}'")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # notices about fields
    figures = measure(options.folder, options.parameters)
    calibration = figures.pop("calibration", None)
    print()
    for title, ratios in sorted(figures.items()):
        mean = statistics.geometric_mean(ratios)
        print(f"{title}: geometric mean {mean:.3f}, worst {max(ratios):.2f}")
    if calibration:
        print(f"Calibration error: mean {np.mean(calibration):.3f}, worst {max(calibration):.3f}")


if __name__ == "__main__":
    main()
