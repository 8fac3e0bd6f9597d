"""The same samples saved in every format, and a way to replay them and see all that happened."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import zipfile
from dataclasses import dataclass, field

import fastavro
import pyarrow as pa
from pyarrow import parquet

from streamsvm.protocols import Batch, Sink
from streamsvm.records.decoding import parse_messages
from streamsvm.run.loop import drive
from streamsvm.run.run import Run
from streamsvm.settings import Rules, RunSettings
from streamsvm_adapters.files import FileOptions, FileSource, messages
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE
from streamsvm_adapters.messages import recording
from streamsvm_adapters.messages.message import Message

BLOCK_SIZES = [1, 300, 4096, BLOCK_SIZE]
"""From a line a batch to a whole file."""
LINEAR = {"kernel": "linear"}
"""Grown features depend on the fields' names, and have weights of their own."""
NOTES = ["late, again", 'said "no"', "café au lait", "two\nlines", "ok"]


def records(count=120, seed=0):
    rng = random.Random(seed)
    made = []
    for _ in range(count):
        amount, colour = rng.gauss(0, 900), rng.choice(["red", "green", "blue"])
        made.append(
            {
                "amount": round(amount, 2),
                "colour": colour,
                "rate": rng.random() if rng.random() < 0.9 else None,
                "visits": rng.randrange(9),
                "note": rng.choice(NOTES),
                "label": int(amount + 500 * (colour == "red") > rng.gauss(0, 200)),
            }
        )
    return made


def as_csv(rows, header=True, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n"} | dialect)
    writer.writerows([rows[0]] * header + [row.values() for row in rows])
    return out.getvalue().encode()


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def as_parquet(rows, **options):
    out = io.BytesIO()
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
    parquet.write_table(table, out, **{"row_group_size": 50} | options)
    return out.getvalue()


def as_avro(rows, types=None, **options):
    types = types or {name: ["null", "long", "double", "string"] for name in rows[0]}
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    schema, out = {"type": "record", "name": "Row", "fields": fields}, io.BytesIO()
    fastavro.writer(
        out, schema, rows, sync_interval=500, sync_marker=b"sixteen letters!", **options
    )
    return out.getvalue()


def as_arff(rows):
    def spelled(value):
        return "?" if value is None else repr(value)

    kinds = {name: "string" if isinstance(one, str) else "real" for name, one in rows[0].items()}
    header = [
        "@relation r",
        *(f"@attribute {name} {kind}" for name, kind in kinds.items()),
        "@data",
    ]
    lines = [",".join(map(spelled, row.values())) for row in rows]
    return "".join(f"{line}\n" for line in header + lines).encode()


def as_recording(rows):
    lines = enumerate(as_jsonl(rows).splitlines())
    return b"".join(recording.line(Message("t", 0, n, 1000 * n, None, value)) for n, value in lines)


def as_libsvm(rows):
    return "".join(f"{r['label']} 1:{r['amount']} 7:{r['visits']}\n" for r in rows).encode()


def as_vw(rows):
    return "".join(
        f"{r['label']} |n amount:{r['amount']} |c {r['colour']}\n" for r in rows
    ).encode()


def as_numbers(rows):
    return as_csv([{name: row[name] for name in row if name != "note"} for row in rows])


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


FORMATS = {
    "csv": as_csv,
    "numbers.csv": as_numbers,
    "jsonl": as_jsonl,
    "parquet": as_parquet,
    "avro": as_avro,
    "arff": as_arff,
    "recording": as_recording,
    "libsvm": as_libsvm,
    "vw": as_vw,
    "csv.gz": lambda rows: gzip.compress(as_csv(rows), mtime=0),
    "jsonl.zst": lambda rows: zstd(as_jsonl(rows)),
    "libsvm.bz2": lambda rows: bz2.compress(as_libsvm(rows)),
    "vw.xz": lambda rows: lzma.compress(as_vw(rows)),
    "zip": lambda rows: zipped({"a.csv": as_csv(rows)}),
    "parquet.gz": lambda rows: gzip.compress(as_parquet(rows), mtime=0),
}


@dataclass
class Outcome(Sink):
    run: Run
    name = "outcome"
    scores: list = field(default_factory=list)
    rejects: list = field(default_factory=list)
    """Each one's line or row, message and raw form."""
    batches: int = 0

    def write(self, results):
        self.batches += len(results.batch) > 0
        self.scores += [prediction["score"] for _, prediction in results.predictions()]
        for index, error in results.errors.items():
            *_, line = results.batch.place(index).values()
            self.rejects.append((line, str(error), results.batch.raw(index)))

    @property
    def model(self):
        return state(self.run)

    @property
    def lines(self):
        return [line for line, *_ in self.rejects]


def state(run):
    return run.samples, run.model.weights, run.model.intercept


def new_run(**settings):
    return Run.of(RunSettings.of(settings))


def source(*paths, block_size=BLOCK_SIZE, run=None, **options):
    options = FileOptions.of({"files": list(map(str, paths)), **options})
    return FileSource(options, block_size, learned=lambda: run.samples if run else 0)


def published(path, **rules):
    return list(messages(FileOptions.of({"files": [str(path)]}), Rules.of(rules)))


def learn(*paths, run=None, block_size=BLOCK_SIZE, stop_after=None, **settings):
    """Replay files to their end, or for `stop_after` batches. `run` is taken up where it stands."""
    options = {name: settings.pop(name) for name in FileOptions.model_fields if name in settings}
    outcome = Outcome(run or new_run(**settings))
    files = source(*paths, block_size=block_size, run=outcome.run, **options)
    drive(outcome.run, files, [outcome], stop=lambda: outcome.batches == stop_after)
    outcome.run.positions = json.loads(json.dumps(outcome.run.positions))
    return outcome


def learn_messages(values, **settings):
    run = new_run(**settings)
    run.process(Batch(*parse_messages(values)))
    return run
