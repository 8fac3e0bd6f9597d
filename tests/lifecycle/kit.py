"""Commands on files of records, run from the repository's root so that `--pipeline` finds it."""

import itertools
import json
import subprocess
from pathlib import Path

from streamsvm.run.resuming import StateFolder
from tests.cli.data import summary_of, write_lines
from tests.streaming.kit import Daemon
from tests.support import COMMAND, streamsvm

ROOT = Path(__file__).parents[2]
RULES = ("--ignore", "id", "--time", "t")
JOINED = ("--id", "id", "--time", "t")
_numbers = itertools.count()


def command(*arguments, status=0, cwd=ROOT, **options):
    done = streamsvm(*arguments, cwd=cwd, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def saved(state, records):
    return write_lines(state.with_name(f"{next(_numbers)}.jsonl"), records)


def learn(state, records, *flags, **options):
    """Replay the records into a state folder, and return the summary."""
    arguments = [saved(state, records), "--state", state, "--quiet", "--json", *flags]
    return summary_of(command("replay", *arguments, **options))


def answers(state, records, *flags):
    done = command("predict", saved(state, records), "--state", state, *flags)
    return [json.loads(line) for line in done.stdout.splitlines()]


def accuracy(state, records, *flags):
    """Against the truth, not by the product's own count."""
    pairs = zip(answers(state, records, *flags), records, strict=True)
    return sum(answer["label"] == record["label"] for answer, record in pairs) / len(records)


def models(state):
    """The weights of the champion and of each challenger."""
    run = StateFolder(state).load()
    every = {"champion": run.model} | run.challengers.models()
    return {name: (model.weights, model.intercept) for name, model in every.items()}


def summary(state):
    return StateFolder(state).load().summary()


class Replica(Daemon):
    """A running `streamsvm serve`."""

    def __init__(self, path, *flags):
        self._log = path.with_suffix(".replica.log")
        arguments = ["serve", path, "--http", "127.0.0.1:0", *flags]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=log, cwd=ROOT)

    def ask(self, record, path="/predict"):
        return json.loads(self.get(path, json.dumps(record).encode()))
