"""`streamsvm versions`."""

import json
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from streamsvm.run.resuming import StateFolder
from streamsvm.run.versions import Version
from streamsvm.settings import Settings
from streamsvm_adapters.wording import figure, table

_HEADINGS = (
    "version",
    "saved (UTC)",
    "learned",
    "accuracy",
    "baseline",
    "F1",
    "ROC AUC",
    "flagged",
    "",
)


class Options(Settings):
    """List the earlier models that a state folder keeps. The folder may be in use.

    The metrics are the rolling ones, as they stood when the model was saved.
    """

    folder: Path = Field(description="a state folder, or a saved model")
    as_json: bool = Field(False, alias="json", description="print the list as one line of JSON")


def main(options: Options) -> int:
    versions = StateFolder(options.folder).versions()
    if options.as_json:
        print(json.dumps([_entry(version) for version in versions], separators=(",", ":")))
    elif versions:
        versions[-1]["events"].append("current")
        print(table([_HEADINGS, *map(_row, versions)], left=0, ragged=True))
    else:
        print("The model has learned nothing yet.")
    return 0


def _saved(version: Version) -> datetime:
    return datetime.fromtimestamp(version["time"], UTC)


def _entry(version: Version) -> dict[str, object]:
    fields = {name: value for name, value in version.items() if name != "metrics"}
    return fields | {"time": _saved(version).isoformat("T", "seconds")} | version["metrics"]


def _row(version: Version) -> tuple[str, ...]:
    return (
        str(version["version"]),  # without commas, so that it can be copied into --to
        _saved(version).strftime("%Y-%m-%d %H:%M:%S"),
        figure(version["samples"]),
        *map(figure, version["metrics"].values()),
        ", ".join(version["events"]),
    )
