"""Seeded rows of several shapes, and the same rows saved in each file format."""

import io
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from pyarrow import parquet

Shape = Callable[[np.random.Generator, int], pl.DataFrame]

_PARTS = 20


def _concept(size: int) -> np.ndarray:
    return np.random.default_rng(1).normal(size=size)


def _labelled(columns: dict, score: np.ndarray, rng: np.random.Generator) -> pl.DataFrame:
    noisy = score + rng.normal(0, 0.2 * score.std(), len(score))
    return pl.DataFrame(columns | {"label": np.where(noisy > np.median(score), 1, -1)})


def _skewed(rng: np.random.Generator, levels: int, shape: int | tuple[int, int]) -> np.ndarray:
    """Codes below `levels`, with frequencies as in Zipf's law."""
    return ((levels + 1) ** rng.random(shape)).astype(int) - 1


def numbers(rng, rows, width=20, decimals=6):
    x = rng.normal(size=(width, rows))
    x = x if decimals is None else x.round(decimals)
    return _labelled({f"f{j}": x[j] for j in range(width)}, _concept(width) @ x, rng)


def categories(rng, rows, width=20):
    columns, score = {}, np.zeros(rows)
    for j in range(width):
        levels = (3, 10, 100, 1000, 10_000)[j % 5]
        codes = _skewed(rng, levels, rows)
        columns[f"c{j}"] = "v" + pl.Series(codes).cast(str)
        score += _concept(levels + j)[j:][codes]
    return _labelled(columns, score, rng)


def mixed(rng, rows):
    """Numbers of which a tenth are missing, counts, and categories."""
    x, codes = rng.normal(size=(8, rows)).round(3), _skewed(rng, 50, (8, rows))
    score = _concept(8) @ x + _concept(50)[codes[:4]].sum(0)
    columns = {}
    for j in range(8):
        columns[f"f{j}"] = pl.Series(np.where(rng.random(rows) < 0.1, np.nan, x[j])).fill_nan(None)
        columns[f"c{j}"] = "v" + pl.Series(codes[j]).cast(str) if j < 4 else codes[j]
    return _labelled(columns, score, rng)


def text(rng, rows, words=25, vocabulary=50_000):
    codes = _skewed(rng, vocabulary, (words, rows))
    frame = pl.DataFrame({str(j): "w" + pl.Series(codes[j]).cast(str) for j in range(words)})
    sentences = frame.select(pl.concat_str(pl.all(), separator=" ")).to_series()
    return _labelled({"text": sentences}, _concept(vocabulary)[codes].sum(0), rng)


def sparse(rng, rows, entries=50, band=2000):
    """One column, `entries`, that holds a row's `index:value` pairs."""
    indices = _skewed(rng, band, (entries, rows)) + band * np.arange(entries)[:, None] + 1
    values = rng.random((entries, rows)).round(4)
    pairs = {
        str(j): pl.Series(indices[j]).cast(str) + ":" + pl.Series(values[j]).cast(str)
        for j in range(entries)
    }
    lines = pl.DataFrame(pairs).select(pl.concat_str(pl.all(), separator=" ")).to_series()
    score = (_concept(entries * band + 1)[indices] * values).sum(0)
    return _labelled({"entries": lines}, score, rng)


wide = partial(numbers, width=1000, decimals=3)
precise = partial(numbers, width=8, decimals=None)


def _pairs(frame: pl.DataFrame, vw: bool) -> pl.DataFrame:
    words = [pl.col("label").cast(str), *[pl.lit("|")] * vw]
    for index, name in enumerate(frame.columns[:-1], 1):
        if name in ("text", "entries"):
            words.append(pl.col(name))
        else:
            joint = "=" if frame[name].dtype == pl.String else ":"
            words.append(f"{name if vw else index}{joint}" + pl.col(name).cast(str))
    return frame.select(pl.concat_str(words, separator=" ", ignore_nulls=True))


def _encoded(frame: pl.DataFrame, form: str, first: bool) -> bytes:
    out = io.BytesIO()
    if form == "csv":
        frame.write_csv(out, include_header=first)
    elif form in ("vw", "libsvm"):
        _pairs(frame, form == "vw").write_csv(out, include_header=False, quote_style="never")
    else:
        if form.startswith("nested"):
            frame = frame.select(pl.struct(pl.exclude("label")).alias("x"), "label")
        frame.rename({"label": "_label" if form.endswith("vwjson") else "label"}).write_ndjson(out)
    return out.getvalue()


def _parts(shape: Shape, rows: int, distinct: int) -> Iterator[pl.DataFrame]:
    rng = np.random.default_rng(0)
    size = max(min(rows, distinct) // _PARTS, min(rows, 1000))
    if distinct < rows:
        yield from [shape(rng, distinct)] * (rows // distinct)
    else:
        yield from (shape(rng, min(size, rows - start)) for start in range(0, rows, size))


def save(folder: Path, shape: Shape, rows: int, form: str, distinct: int | None = None) -> Path:
    """Write `rows` rows as `form`, such as `csv` or `vw.gz`. After `distinct` rows they repeat."""
    path = folder / f"{rows}.{form}"
    codec = {"gz": "gzip", "zst": "zstd"}.get(path.suffix[1:])
    form = form.rpartition(".")[0] if codec else form
    with ExitStack() as opened:
        writer, data, last = None, b"", None
        file = opened.enter_context(path.open("wb"))
        for index, frame in enumerate(_parts(shape, rows, distinct or rows)):
            if form == "parquet":
                table = frame.to_arrow()
                writer = writer or opened.enter_context(parquet.ParquetWriter(file, table.schema))
                writer.write_table(table)
                continue
            if frame is not last or index == 1:
                data, last = _encoded(frame, form, first=index == 0), frame
                data = pa.Codec(codec, 1).compress(data, asbytes=True) if codec else data
            file.write(data)
    return path
