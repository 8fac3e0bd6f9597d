"""From format 1 to format 2."""

import math
import re
from typing import Any

import numpy as np

State = dict[str, Any]

_MAY_NOT_BE_A_WORD = r"(?is)[-+.\d].*|.* .*\d.*|true|false|inf|infinity|nan"
_FORMER_MAX_PENDING = 1_000_000  # the default, which a user had no need to set


def migrate(stored: State) -> None:
    model = stored["model"]
    _fields(model["learner"]["encoder"], model["parameters"]["max_features"])
    for number, weights in enumerate(model["learner"]["weights"]):
        weights["places"] = _places(number, weights) if model["multiclass"] else None
    _learner(model["learner"], model["parameters"], model["multiclass"])
    if "run" in stored:
        stored["learned_under"] = stored.pop("proven")
        stored |= {"decoding": "", "challengers": {}, "pipeline": None}
        stored |= {"kept": [], "given": {}, "overruled": {}}
        _run(stored["run"])
        _waiting(stored["run"], model["multiclass"])
        # A model that has learned nothing has no settings that it learned under.
        for settings in filter(None, (stored["settings"], stored["learned_under"])):
            settings |= {"threshold": 0.5, "pipeline": None, "challenger": {}}
            if settings["max_pending"] == _FORMER_MAX_PENDING:
                settings["max_pending"] = None


def _fields(encoder: State, max_features: int) -> None:
    """Format 1 fixed a kind for every field. One that took numbers as words goes on doing so,
    as a declared category, so that it scores the same. The others now take both."""
    kinds, names = encoder.pop("kinds"), encoder["vocabulary"]["names"]
    with_codes = set()
    for name in names:
        for mark in re.finditer("=", name) if isinstance(name, str) else ():
            if re.fullmatch(_MAY_NOT_BE_A_WORD, name[mark.end() :]):
                with_codes.add(name[: mark.start()])
    has_unseen_words = len(names) == max_features
    declared = {}
    for name, kind in kinds.items():
        if kind in ("category", "ignored"):
            declared[name] = str(kind)
        elif kind == "string" and (str(name) in with_codes or has_unseen_words):
            declared[name] = "category"
    uncounted = {name: -1 for name, kind in kinds.items() if kind in ("string", "category")}
    encoder["vocabulary"]["ignores_case"] = False
    encoder["fields"] = {
        "reads_as_format_1": True,
        "declared": declared,
        "words": uncounted,
        "probations": {},
        "sightings": {"marks": np.zeros(1, np.uint32)},
        "attendance": {"streaks": {}},
    }


def _learner(learner: State, parameters: State, many: bool) -> None:
    """It keeps its kernel, so it grows no trees. Its blend starts at the share that it had."""
    parameters["threshold"] = 0.5
    adaptive, blend = parameters["adaptive"], learner["blend"]
    share = float(adaptive if parameters["average"] is None else parameters["average"])
    if adaptive and share:
        share = min(1.0, max(0.2, blend["lead"] / 16))
    odds = min(0.99, max(0.01, share))
    blend |= {"share": share, "lead": math.log(odds / (1 - odds))}
    blend |= {"usual_lead": 0.0, "spread": 0.0, "error": 0.0, "fresh_error": 0.0}
    blend |= {"burst": 0.0, "lead_gain": 1.0, "pace": math.exp(-1.75 * share) if adaptive else 1.0}
    calibration = learner["calibration"]
    calibration |= {name: np.tile(calibration[name], 3) for name in ("slopes", "curvatures")}
    calibration |= {"offset": 0.0, "moments": np.zeros(3)}
    learner["rarity"] = {"counts": np.zeros(2)} if adaptive and not many else None
    if scaler := learner["scaler"]:
        del scaler["calm"]
        scaler["table"] = np.pad(scaler["table"], ((0, 0), (0, 1)))  # no feature is watched
        scaler["audited_rows"] = scaler["rows"]
    learner |= {"forest": None, "absent_is_zero": False}


def _places(class_number: int, weights: State) -> State:
    """All the weights that the class has stay where they are."""
    direct = max(len(weights["v"]), 2**19 // (class_number + 1))
    return {"direct": direct, "far": np.zeros(1, np.intc), "count": 0}


def _run(run: State) -> None:
    """The figures of the model are now kept apart from those of the stream."""
    metrics = run.pop("metrics")
    ring = ("at", "truths", "guesses", "beyonds", "hinges", "lap_hinge")
    scorecard = {
        "overall": metrics["overall"],
        "hinge": metrics["hinge"],
        "bins": metrics["bins"],
        "window": {"tally": metrics["rolling"]} | {name: metrics[name] for name in ring},
        "ranking": {"judged": _no_rare_counts(8192)},
        "answers": _no_rare_counts(2),
        "detector": run.pop("detector") | {"eras": [], "era": 0},
        "drifts": run.pop("drifts"),
        "drift_events": run["counts"].pop("drift_events"),
    }
    new_figures = ("rolling_roc_auc", "rolling_average_precision", "rolling_flagged")
    for point in run["history"]:
        point.update(dict.fromkeys(new_figures))
    run["trainee"] = {
        "scorecard": scorecard,
        "history": {"points": run.pop("history"), "stride": run.pop("stride")},
        "first_version": run.pop("first_version"),
        "version_offset": 0,
    }


def _no_rare_counts(codes: int) -> State:
    """Format 1 kept no probabilities, so the figures that need them start now."""
    ring = {"codes": np.zeros(1, np.ushort), "amounts": np.zeros(1, np.intc), "first": 0, "size": 0}
    return {"counts": np.zeros(codes, np.longlong), "amount": 0.0} | ring


def _waiting(run: State, multiclass: bool) -> None:
    """What waits is handed on as it is, and a run moves it to disk before it joins anything."""
    run["delayed"] = {
        "released": 0,
        "first_since_succession": 0,
        "plain_samples": [
            [[x, from_record, served(scores, probability, multiclass), None], label, weight, False]
            for (x, from_record, scores, probability), label, weight in run["delayed"]
        ],
    }
    old, never = run["pending"], -math.inf
    inherited: list[Any] = [[key, stamp, False, None] for key, stamp in old["finished"].items()]
    inherited += [[key, *entry] for key, entry in old["waiting"].items()]
    inherited.sort(key=lambda item: item[1])
    for item in inherited if old["clock"] is None else ():
        item[1] = never
    run["feature_fields"] = {"names": [], "of_labels": [], "has_waiting": False}
    run["pending"] = {
        "entries": {"first": 0, "end": 0, "changes": 0, "codec": {"names": []}},
        "clock": _clock(never if old["clock"] is None else old["clock"]),
        "pace": _pace(64 if multiclass else 2),
        "labels": [None] * (1 if multiclass else 3),
        "inherited": inherited,
        "waiting": len(old["waiting"]),
        "remembered": len(old["finished"]),
        "judged_arrival": never,
        **dict.fromkeys(
            ["first_since_succession", "settled", "held", "late_labels", "corrections"], 0
        ),
        **{name: old[name] for name in ("duplicates", "expired", "evicted")},
    }


def served(scores: list[float], probability: float, multiclass: bool) -> list[float]:
    """An answer as format 2 holds it, with the class that it stood for."""
    guess = (scores.index(max(scores)) if scores else -1) if multiclass else int(scores[0] > 0)
    return [probability, guess, len(scores), *scores]


def _clock(time: float) -> State:
    """The time is believed as a stream's first is, so a wrong one that had stuck is left."""
    nobody, never = -(2**62), -math.inf
    jump = {"first_entry": 0, "earliest": 0.0, "origin": nobody, "has_many_origins": False}
    return {
        "time": time,
        "landed": time,
        "floors": [],
        "jump": jump | {"votes": []},
        "origins": [nobody, nobody],
        "origin_times": [never, never],
        **dict.fromkeys(["latest_behind", "left"], never),
        **dict.fromkeys(["last_believed", "ahead_from", "ahead_to"], never),
        **dict.fromkeys(["offset", "usual_step", "left_now"], 0.0),
        **dict.fromkeys(["longest_refuted", "strays", "since_landing", "behind"], 0),
    }


def _pace(classes: int) -> State:
    """Nothing is known yet of how fast labels come."""
    return {
        "horizon": 0.0,
        "trusts_order": True,
        "has_late_labels": False,
        "table": np.zeros((classes, 320)),
        "run_class": -1,
        **{name: np.zeros(classes) for name in ("totals", "usual", "labelled", "corrected")},
        **dict.fromkeys(["since", "faded_at"], math.inf),
        **dict.fromkeys(["until_review", "first_entry", "noted", "run", "run_entry"], 0),
    }
