"""Records that were refused: keep them, show the first few, or stop at the first."""

import base64
import json
import logging
from typing import Any

from streamsvm.errors import RecordError
from streamsvm.protocols import Batch, Sink
from streamsvm.results import Results
from streamsvm_adapters.sinks.appending import FileSink
from streamsvm_adapters.wording import plain

SHOWN = 5

log = logging.getLogger(__name__)


def dead_letter(batch: Batch, index: int, error: RecordError) -> dict[str, Any]:
    """A refused row's place and reason, with its bytes as `raw`, or `raw_base64` if not text."""
    letter = batch.place(index) | {"reason": error.reason, "error": str(error)}
    if (raw := batch.raw(index)) is not None:
        try:
            letter["raw"] = raw.decode()
        except UnicodeDecodeError:
            letter["raw_base64"] = base64.b64encode(raw).decode()
    return letter


def describe(batch: Batch, index: int, error: RecordError) -> str:
    """Such as `day.csv, line 7: 'amount' is not a number`."""
    place = (
        plain(value, 200) if name == "file" else f"{name} {plain(value)}"
        for name, value in batch.place(index).items()
    )
    return f"{', '.join(place)}: {error}"


class RejectsFile(FileSink):
    """Every refused record, as a line of JSON."""

    name = "rejects"

    def lines(self, results: Results) -> bytes:
        letters = (dead_letter(results.batch, *refused) for refused in results.errors.items())
        return "".join(json.dumps(letter) + "\n" for letter in letters).encode()


class FirstRejects(Sink):
    """Logs the first few refused records, then once that there are more, with `advice`."""

    name = "first_rejects"

    def __init__(self, advice: str) -> None:
        self._advice = advice
        self._seen = 0

    def write(self, results: Results) -> None:
        for index, error in results.errors.items():
            if self._seen > SHOWN:
                break
            if self._seen < SHOWN:
                log.warning("rejected %s", describe(results.batch, index, error))
            else:
                log.warning("more records are rejected; %s", self._advice)
            self._seen += 1


class Strict(Sink):
    """Fails the run at the first refused record. No checkpoint passes it."""

    name = "strict"

    def write(self, results: Results) -> None:
        for index, error in results.errors.items():
            raise RecordError(describe(results.batch, index, error), error.reason)
