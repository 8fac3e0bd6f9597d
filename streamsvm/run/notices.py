"""What a user should hear about the fields and the settings, once each, while the run goes on."""

import difflib
import logging
import shlex
from collections.abc import Hashable, Iterable
from contextlib import suppress
from typing import Any

from streamsvm.errors import RecordError, quote
from streamsvm.features.encoder import Encoder
from streamsvm.records.rows import Records, Rows, Table
from streamsvm.records.schema import Schema
from streamsvm.records.values import flatten, is_missing
from streamsvm.settings import RunSettings

MOST_NOTICES = 10
PATIENCE = 1000  # records

_STRAY_WORDS = (
    "%(name)s holds both numbers and words, and both are learned. In a new model, "
    "--categorical %(typed)s makes all of them words; --numeric %(typed)s rejects the words"
)
_SELDOM_REPEATING = (
    "the values of %(name)s seldom come again, so a new one now gets a weight only when it is "
    "seen twice. If it is an id, --ignore %(typed)s leaves it out of a new model"
)
_AMBIGUOUS_DATES = (
    "%(name)s has dates such as 01/02/2024, in which the day or the month may come first, "
    "so they give no weekday. Write them as 2024-02-01"
)

log = logging.getLogger("streamsvm")


class FieldNotices:
    """About what the fields have held."""

    def __init__(self) -> None:
        self._noticed: set[tuple[str, Hashable]] = set()
        self._seen = (0, 0)

    def give(self, encoder: Encoder) -> None:
        fields = encoder.fields
        if (now := (len(encoder.vocabulary), fields.remarks)) != self._seen:
            self._seen = now
            self._give(_STRAY_WORDS, fields.stray_words())
            self._give(_SELDOM_REPEATING, fields.seldom_repeating())
            self._give(_AMBIGUOUS_DATES, fields.with_ambiguous_dates())

    def _give(self, notice: str, names: Iterable[Hashable]) -> None:
        for name in names:
            if (notice, name) not in self._noticed and len(self._noticed) < MOST_NOTICES:
                self._noticed.add((notice, name))
                typed = shlex.quote(str(name)) if quote(name)[1:-1] == name else "FIELD"
                log.warning(notice, {"name": quote(name), "typed": typed})


class WaitingNotices:
    """About settings of late labels that can have no effect."""

    def __init__(self, settings: RunSettings) -> None:
        self._settings, self._is_given = settings, False

    def give(self, waiting: int, has_clock: bool) -> None:
        if not self._is_given and (notice := self._notice(waiting, has_clock)):
            self._is_given = True
            log.warning("%s", notice)

    def _notice(self, waiting: int, has_clock: bool) -> str | None:
        settings = self._settings
        labels_silence = not is_missing(settings.expired_label)
        if labels_silence and not settings.id:
            return "--expired-label does nothing without --id, since no record waits for a label"
        if has_clock or not waiting:
            return None
        if settings.time:
            return f"--time: no record so far has a time in {quote(settings.time)}, so none expires"
        if labels_silence:
            return "the records have no time, so none gets --expired-label: name it with --time"
        return None


class UnmetNames:
    """About the names in `ignore`, `categorical` and `numeric` that the records do not have."""

    def __init__(self, schema: Schema) -> None:
        self._schema, rules = schema, schema.rules
        self._unmet = {
            name: flag
            for flag in ("ignore", "categorical", "numeric")
            for name in getattr(rules, flag)
            if name not in rules.roles()
        }
        self._met: set[str] = set()
        self._records = 0

    def look(self, rows: Rows, is_head: bool = False) -> None:
        """A name gets its notice as soon as a like one turns up, or else after many records."""
        if not self._unmet:
            return
        if isinstance(rows, Table):
            self._meet(rows.columns)
        for index in range(min(len(rows), PATIENCE)):
            if not self._unmet:
                return
            with suppress(RecordError):
                self._meet(flatten(rows.record(index) or {}, {}))
        self._records += len(rows)
        is_late = self._records >= PATIENCE or (is_head and isinstance(rows, (Table, Records)))
        for name, flag in list(self._unmet.items()):
            by_folded = {met.casefold(): met for met in sorted(self._met)}
            near = difflib.get_close_matches(name.casefold(), by_folded, 1, 0 if is_late else 0.7)
            if near or is_late:
                hint = f"; the nearest is {quote(by_folded[near[0]])}" if near else ""
                log.warning("--%s: no record so far has a field %s%s", flag, quote(name), hint)
                del self._unmet[name]

    def _meet(self, names: Iterable[Any]) -> None:
        """Note each name, those of the objects around it, and all of them within the envelope."""
        envelope = self._schema.rules.features
        for name in set(map(str, names)) - self._met:
            parts = name.partition("=")[0].split(".")
            for field in (name, *(".".join(parts[: end + 1]) for end in range(len(parts)))):
                self._unmet.pop(field, None)
                self._unmet.pop(f"{envelope}.{field}", None)
                if len(self._met) < 10 * PATIENCE:
                    self._met.add(field)
