"""`streamsvm inspect`."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field

from streamsvm.run.resuming import StateFolder
from streamsvm.run.run import Run
from streamsvm_adapters.cli.destinations import Reporting, check_outputs
from streamsvm_adapters.cli.output import Printing, print_summary
from streamsvm_adapters.cli.positions import position_rows
from streamsvm_adapters.report import write_report
from streamsvm_adapters.wording import cut_rows, setup, table, weight_name

_SOURCES = ("files", "kafka", "spark")
_WEIGHTS = 10
_NAME_WIDTH = 120  # a grown rule has several conditions


class Options(Printing, Reporting):
    """Show what a state folder or a saved model holds. The folder may be in use."""

    folder: Path = Field(description="a state folder, or a saved model")


def main(options: Options) -> int:
    check_outputs({"--report": options.report}, state=options.folder)
    run = StateFolder(options.folder).load()
    if options.as_json:
        print(json.dumps(_with_text_keys(_contents(run)), separators=(",", ":")))
    else:
        _print(run)
    if options.report:
        write_report(run.view, options.report, [options.folder.resolve().name])
    return 0


def _position(run: Run) -> dict[str, Any]:
    return {name: at for name, at in run.positions.items() if name in _SOURCES}


def _contents(run: Run) -> dict[str, Any]:
    return run.summary().model_dump() | {
        "weights": run.model.weights,
        "intercept": run.model.intercept,
        "formula": run.model.formula(),
        "thresholds": run.view.cuts(),
        "kinds": run.view.kinds(),
        "settings": run.settings.model_dump(),
        "position": _position(run),
    }


def _with_text_keys(value: Any) -> Any:
    """A program's model may have tuples for names."""
    if not isinstance(value, dict):
        return value
    names = (str(name) if isinstance(name, tuple) else name for name in value)
    return dict(zip(names, map(_with_text_keys, value.values()), strict=True))


def _print(run: Run) -> None:
    version = ("version", str(run.trainee.version))
    print(table([*setup(run.view), version, *position_rows(_position(run))], left=2), end="\n\n")
    print_summary(run.summary(), as_json=False)
    if cuts := run.view.cuts():
        print("", table(cut_rows(cuts), left=0), sep="\n")
    weights = [
        (weight_name(name, of, _NAME_WIDTH), f"{weight:+z.4f}")
        for name, of, weight in run.model.heaviest(_WEIGHTS)
    ]
    if weights:
        print("", table([("heaviest weights", "standardised"), *weights]), sep="\n")
