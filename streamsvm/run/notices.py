"""What a user should hear about the fields, once each, though nothing is wrong with the run."""

import logging
import shlex
from collections.abc import Hashable

from streamsvm.errors import quote
from streamsvm.features.encoder import Encoder

MOST_NOTICES = 10

log = logging.getLogger("streamsvm")


class FieldNotices:
    def __init__(self) -> None:
        self._noticed: set[Hashable] = set()
        self._names = 0

    def give(self, encoder: Encoder) -> None:
        """Name the fields of numbers in which words have turned up."""
        if len(encoder.vocabulary) == self._names:  # so no field has anything new
            return
        self._names = len(encoder.vocabulary)
        for name in encoder.fields.stray_words():
            if name not in self._noticed and len(self._noticed) < MOST_NOTICES:
                self._noticed.add(name)
                typed = shlex.quote(str(name)) if quote(name)[1:-1] == name else "FIELD"
                log.warning(
                    "%s holds both numbers and words, and both are learned. In a new model, "
                    "--categorical %s makes all of them words; --numeric %s rejects the words",
                    *(quote(name), typed, typed),
                )
