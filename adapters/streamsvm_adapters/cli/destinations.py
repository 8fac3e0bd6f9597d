"""Where a command writes, and the check that this destroys nothing that it reads."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import Field

from streamsvm.errors import SettingsError
from streamsvm.protocols import Sink
from streamsvm.run.resuming import folder_for
from streamsvm.settings import Settings
from streamsvm_adapters.sinks.appending import STDOUT
from streamsvm_adapters.sinks.rejects import FirstRejects, RejectsFile, Strict

_OF_THE_STATE = re.compile(r"(checkpoint|lock)(\.\w+)?|versions|waiting\.sqlite(-journal)?")


class Reporting(Settings):
    """The report."""

    report: Path | None = Field(None, description="write a page of charts to this HTML file")


class Rejecting(Settings):
    """Bad rows."""

    rejects: Path | None = Field(None, description="write them all to this JSON Lines file")
    strict: bool = Field(False, description="stop at the first")

    def reject_sinks(self) -> list[Sink]:
        """To go before other sinks, so that a strict run writes nothing past a bad row."""
        kept: list[Sink] = [RejectsFile(self.rejects)] if self.rejects else []
        advice = f"all are in {self.rejects}" if self.rejects else "--rejects FILE keeps them all"
        return [*kept, Strict() if self.strict else FirstRejects(advice)]


def check_outputs(
    outputs: Mapping[str, Path | None],
    inputs: Iterable[str | os.PathLike[str]] = (),
    state: Path | None = None,
) -> None:
    """Refuse, before any work, an output that cannot be written or is some other file of the run.

    `outputs` are by flag.
    """
    taken = {Path("/dev/stdin" if name == "-" else name): "an input" for name in map(str, inputs)}
    if state is not None and state.is_file():
        taken[state] = "the saved model"
        state = folder_for(state)
    for flag, path in outputs.items():
        if path is None or path == STDOUT or path.is_char_device():
            continue
        if fault := _clash(path, taken, state) or _unwritable(path, state):
            raise SettingsError(f"{flag} {path}: {fault}")
        taken[path] = f"the file of {flag}"


def _clash(path: Path, taken: Mapping[Path, str], state: Path | None) -> str | None:
    for other, role in taken.items():
        if _same(path, other):
            return f"this is also {role}"
        if any(_same(parent, other) for parent in path.resolve().parents):
            return f"this is inside {other}, which is {role}"
    for place in (path.resolve(), path.resolve().parent):
        if _in_state(place, state) and _OF_THE_STATE.fullmatch(place.name):
            return "the state folder needs this name"
    return None


def _unwritable(path: Path, state: Path | None) -> str | None:
    if path.is_dir():
        return "this is a folder"
    if not path.parent.is_dir():  # the state folder is about to be made
        return None if _in_state(path, state) else f"there is no folder {path.parent}"
    return None if os.access(path if path.exists() else path.parent, os.W_OK) else "not writable"


def _in_state(path: Path, state: Path | None) -> bool:
    return state is not None and _same(path.resolve().parent, state)


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()
