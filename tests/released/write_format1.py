"""The record of how the files in `format1/` were written. It is no test.

It must be run with commit 396bd91 installed, and never again over existing files: their worth is
that this release wrote them. It passes over each one that exists, so a new case can be added.

    cd /tmp && RELEASED_VENV/bin/python CLONE/tests/released/write_format1.py

Each archive is a user's working folder: a state folder, its inputs and its outputs. The JSON file
beside it has the commands that go on from there, and what the release answered before and after.
"""

import copy
import json
import pickle
import shutil
import signal
import subprocess
import sys
import tarfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kafka import KafkaAdminClient, KafkaProducer
from river import preprocessing

import streamsvm

CLONE = Path(__file__).resolve().parents[2]
sys.path.append(str(CLONE))  # last, so that the installed release is the one imported

from scripts.broker import Broker  # noqa: E402
from tests.released import answers, samples  # noqa: E402
from tests.released.answers import command, failure, run  # noqa: E402
from tests.released.inputs import as_lines, records, write_rows  # noqa: E402
from tests.released.samples import FIRST, MORE, PROBES  # noqa: E402

FORMAT_1 = Path(__file__).with_name("format1")
WORK = Path("/tmp/streamsvm-format1")
"""Spark's checkpoint holds absolute paths, so the work is done at one that says nothing."""


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1) + "\n")


def write_models():
    folder = FORMAT_1 / "models"
    folder.mkdir(exist_ok=True)
    for name, (class_name, parameters, rows) in samples.MODELS.items():
        if (folder / f"{name}.json").exists():
            continue
        model = trained(name, getattr(streamsvm, class_name)(**parameters), list(rows(*FIRST)))
        if name != "pipeline":
            model.save(folder / f"{name}.svm")
        if name in ("default", "untouched", "pipeline", "multiclass", "numbers-as-text", "rbf"):
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        opened = answers.of_model(model, rows)
        summary = streamsvm.replay(rows(*MORE), model).model_dump()
        later = answers.of_model(model, rows) | {"summary": summary}
        write_json(folder / f"{name}.json", {"opened": opened, "later": later})


def trained(name, model, rows):
    if name == "untouched":
        return model
    if name == "merged":
        parts = [trained("part", copy.deepcopy(model), rows[start::2]) for start in (0, 1)]
        return streamsvm.merge(model, parts)
    if name == "pipeline":
        model = preprocessing.StandardScaler() | model
    for x, y in rows:
        model.learn_one(x, y)
    return model


def write_probes(folder, rows, suffix="csv"):
    write_rows(folder / f"probes.{suffix}", [x for x, _ in rows(*PROBES)])
    (folder / "truth.json").write_text(json.dumps([y for _, y in rows(*PROBES)]))


def interrupt(line, folder):
    """Stop a replay within its first batch, which it cannot finish until its output is read."""
    arguments = command(f"{line} --predictions -")
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        process.stdout.read()
    assert process.returncode == 130


def two_days(folder, rows, flags="", suffix="csv", label="label"):
    """Learn one file. To go on, name it again, and a new one."""
    write_probes(folder, rows, suffix)
    write_rows(folder / f"monday.{suffix}", records(rows, FIRST, label))
    write_rows(folder / f"tuesday.{suffix}", records(rows, MORE, label))
    run(f"replay monday.{suffix} --state state {flags}", folder)
    return f"replay monday.{suffix} tuesday.{suffix} --state state"


def part_way(folder, name, repeats, flags=""):
    write_probes(folder, samples.payments)
    write_rows(folder / name, records(samples.payments, FIRST) * repeats)
    line = f"replay {name} --state state {flags}".strip()
    interrupt(line, folder)
    return line


def part_way_csv(folder):
    return part_way(folder, "long.csv", 400)


def part_way_parquet(folder):
    return part_way(folder, "long.parquet", 800)


def delayed(folder):
    return part_way(folder, "long.jsonl", 300, "--delay 50")


def killed(folder):
    """Two checkpoints within a file, and outputs that run on past the later one."""
    write_probes(folder, samples.payments)
    rows = records(samples.payments, FIRST) + records(samples.payments, MORE)
    for index in (20, 120, 260, 500):
        rows[index]["label"] = "perhaps"
    line = (
        "replay day.jsonl --state state --labels false,true --predictions predictions.jsonl "
        "--rejects rejects.jsonl --metrics metrics.jsonl --metrics-every 50"
    )
    follow = command(f"{line} --follow --checkpoint-records 100 --checkpoint-seconds 1h")
    with (folder / "day.jsonl").open("w") as file, subprocess.Popen(follow, cwd=folder) as process:
        for start, end in ((0, 100), (100, 200), (200, 295)):
            file.write(as_lines(rows[start:end]))
            file.flush()
            time.sleep(6)
        process.kill()
        file.write(as_lines(rows[295:]))
    return line


def wrong_setting(folder):
    """A file that a wrong flag rejected whole. `checkpoint.start` lets it be read again."""
    line = two_days(folder, samples.checked, "--ignore status")
    failure("replay tuesday.csv --state state --weight status", folder)
    assert (folder / "state/checkpoint.start").exists()
    return line


def untrained(folder):
    write_probes(folder, samples.payments)
    write_rows(folder / "monday.csv", records(samples.payments, FIRST))
    failure("replay monday.csv --state state --weight shop", folder)
    assert (folder / "state/checkpoint.start").exists()
    return "replay monday.csv --state state"


def declared_kinds(folder):
    flags = "--categorical zip --numeric stars --ignore leak --label fraud --C 2 --window 100"
    return two_days(folder, samples.coded, flags, label="fraud")


def inferred_kinds(folder):
    return two_days(folder, samples.mixed)


def multiclass(folder):
    return two_days(folder, samples.graded, "--multiclass", suffix="csv.gz")


def orders():
    """An order a minute, as events in order of time.

    Most labels come 20 minutes late, some 10 minutes early, and some twice. Half the negatives get
    none. The last event is an order so late that every other has run out of time.
    """
    start, events = datetime(2024, 5, 6, tzinfo=UTC), []
    for minute, (x, y) in enumerate([*samples.payments(*FIRST), *samples.payments(*MORE)]):
        order = f"A{minute}" if minute % 5 else minute
        events.append((minute, {"order": order, **x}))
        if y or minute % 2:
            events.append((minute + (20 if minute % 3 else -10), {"order": order, "label": y}))
            if minute % 7 == 0:
                events.append((minute + 35, {"order": order, "label": y}))
    events.append((5000, {"order": "last", **x}))
    events.sort(key=lambda event: event[0])
    return [(start + timedelta(minutes=minute), event) for minute, event in events]


def late(folder, flags):
    write_probes(folder, samples.payments)
    events = [event | {"at": time.isoformat()} for time, event in orders()]
    write_rows(folder / "monday.jsonl", events[:550])
    write_rows(folder / "tuesday.jsonl", events[550:])
    run(f"replay monday.jsonl --state state --id order {flags}", folder)
    return "replay monday.jsonl tuesday.jsonl --state state"


def late_labels(folder):
    return late(folder, "--time at --max-age 1h --expired-label false")


def late_labels_without_clock(folder):
    return late(folder, "--ignore at")


def spark_files(folder):
    write_probes(folder, samples.payments)
    first, more = records(samples.payments, FIRST), records(samples.payments, MORE)
    write_rows(folder / "input/1.parquet", first[:150])
    write_rows(folder / "input/2.csv", first[150:])
    line = "spark --input input --state state --until-end --batch-files 1 --master local[1]"
    run(line, folder)
    write_rows(folder / "input/3.parquet", more)
    return line


def send(broker, messages):
    """Each message is its topic, partition, time and value."""
    with KafkaProducer(bootstrap_servers=broker.address) as producer:
        for topic, partition, moment, value in messages:
            value = json.dumps(value).encode() if isinstance(value, dict) else value
            stamp = int(1000 * moment.timestamp())
            producer.send(topic, value, b"key", partition=partition, timestamp_ms=stamp).get(60)


def kafka(folder):
    """The broker's own data is kept too: a topic made anew would have another id."""
    write_probes(folder, samples.payments)
    values = records(samples.payments, FIRST) + records(samples.payments, MORE)
    values[40], values[41], values[440] = b'{"amount":', None, b"\xff"
    start = datetime(2024, 5, 6, tzinfo=UTC)
    payments = [
        ("payments", int(index % 3 == 0), start + timedelta(seconds=index), value)
        for index, value in enumerate(values)
    ]
    events = [("labels" if "label" in one else "orders", 0, at, one) for at, one in orders()]
    to_end = "--brokers {brokers} --until-end --http off"
    lines = {
        "consumed": f"consume --topic payments --state consumed --record recording.jsonl {to_end}",
        "joined": f"consume --topic orders --label-topic labels --id order --state joined {to_end}",
        "sparked": f"spark --topic payments --state sparked --master local[1] {to_end}",
    }
    with Broker(folder / "broker") as broker:
        with KafkaAdminClient(bootstrap_servers=broker.address) as admin:
            partitions = {"payments": 2, "orders": 1, "labels": 1}
            admin.create_topics({name: {"num_partitions": n} for name, n in partitions.items()})
        send(broker, payments[:300] + events[:550])
        for state, line in lines.items():
            flags = " --max-age 1h --expired-label false" if state == "joined" else ""
            run(line.format(brokers=broker.address) + flags, folder)
        run(f"record --brokers {broker.address} --topic payments --out recorded.jsonl", folder)
        send(broker, payments[300:] + events[550:])
        broker.process.terminate()
        broker.process.wait()
    broker.log.unlink()
    (folder / "broker/server.properties").unlink()
    return lines | {"replayed": "replay recorded.jsonl --state replayed"}


def archive(folder, path):
    for file in folder.rglob("*"):
        if file.is_file():
            content = file.read_bytes()
            assert not any(str(at).encode() in content for at in (CLONE, sys.prefix, Path.home()))

    def anonymous(member):
        return member.replace(uid=0, gid=0, uname="", gname="", deep=False)

    with tarfile.open(path, "x:xz") as tar:
        for entry in sorted(folder.iterdir()):
            tar.add(entry, entry.name, filter=anonymous)


def write_states(case):
    """A case fills a folder. It returns the line that goes on, or one for each of its states."""
    name = case.__name__.replace("_", "-")
    if (FORMAT_1 / f"{name}.tar.xz").exists():
        return
    folder = WORK / name
    folder.mkdir(parents=True)
    lines = case(folder)
    lines = lines if isinstance(lines, dict) else {"state": lines}
    archive(folder, FORMAT_1 / f"{name}.tar.xz")
    found = {state: {"go_on": line} for state, line in lines.items()}
    for state in lines:
        if (folder / state).exists():
            found[state]["opened"] = answers.of_state(folder, state)
    if case is kafka:
        with Broker(folder / "broker") as broker:
            for line in lines.values():
                run(line.format(brokers=broker.address), folder)
    else:
        run(lines["state"], folder)
    for state in lines:
        found[state]["later"] = answers.of_state(folder, state)
    write_json(FORMAT_1 / f"{name}.json", found)
    shutil.rmtree(folder)


CASES = (
    part_way_csv,
    part_way_parquet,
    delayed,
    killed,
    wrong_setting,
    untrained,
    declared_kinds,
    inferred_kinds,
    multiclass,
    late_labels,
    late_labels_without_clock,
    spark_files,
    kafka,
)

if __name__ == "__main__":
    if not Path(streamsvm.__file__).with_name("storage.py").exists():
        sys.exit("This must be run with commit 396bd91 installed.")
    write_models()
    for case in CASES:
        write_states(case)
