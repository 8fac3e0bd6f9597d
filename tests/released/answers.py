"""What a model or a state folder answers, asked in the same way of the release and of today's code.

Only names that the release's manual shows are used.
"""

import json
import shlex
import subprocess
import sys

from tests.released.samples import PROBES

SCORED = 12
"""The probe rows whose scores are kept. All of them count towards the accuracy."""


def command(line):
    return [sys.executable, "-m", "streamsvm_adapters", *shlex.split(line)]


def run(line, folder):
    """Run a command line in `folder`, and return its standard output."""
    return _finished(line, folder, status=0).stdout


def failure(line, folder):
    """Run a command line that must fail, and return what it says."""
    return _finished(line, folder, status=1).stderr


def _finished(line, folder, status):
    done = subprocess.run(command(line), cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def samples_in(state, folder):
    return json.loads(run(f"inspect {state} --json", folder))["samples"]


def _by_repr(value):
    """JSON's keys are strings, and a name or a label must keep its type."""
    if isinstance(value, dict):
        return {repr(key): _by_repr(item) for key, item in value.items()}
    return value


def of_model(model, rows):
    """`model` may be a pipeline that ends in one."""
    probes = list(rows(*PROBES))
    scored = [x for x, _ in probes[:SCORED]]
    answers = {
        "labels": [repr(model.predict_one(x)) for x in scored],
        "probabilities": [_by_repr(model.predict_proba_one(x)) for x in scored],
        "accuracy": sum(model.predict_one(x) == y for x, y in probes) / len(probes),
    }
    if hasattr(model, "decision_one"):
        answers["scores"] = [_by_repr(model.decision_one(x)) for x in scored]
        answers["weights"] = _by_repr(model.weights)
        answers["intercept"] = _by_repr(model.intercept)
    return answers


def of_state(folder, state="state"):
    """`folder` holds the state folder, a file of probe rows, and their true labels."""
    answers = {"inspect": json.loads(run(f"inspect {state} --json", folder))}
    if answers["inspect"]["model_version"]:
        [probes] = folder.glob("probes.*")
        lines = run(f"predict {probes.name} --state {state}", folder).splitlines()
        predictions = [json.loads(line) for line in lines]
        truth = json.loads((folder / "truth.json").read_text())
        right = sum(one["label"] == y for one, y in zip(predictions, truth, strict=True))
        answers |= {"predictions": predictions[:SCORED], "accuracy": right / len(truth)}
    return answers
