"""LIBSVM and Vowpal Wabbit text: formats that themselves say which part is the label."""

import re

import numpy as np

from streamsvm.errors import RecordError, quote
from streamsvm.records.batch import HEAD_RECORDS, Head, Samples
from streamsvm.records.columns import Numbers, Values
from streamsvm.records.decoding import too_large
from streamsvm.records.rows import Sparse
from streamsvm.records.values import MAX_FIELDS, MAX_NAME
from streamsvm_adapters.files.formats.reading import (
    Context,
    LineBatch,
    Reading,
    batches,
)
from streamsvm_adapters.files.scanners.sparse_lines import Fault, SparseLines
from streamsvm_adapters.files.text import Block, Text

_MOST_NAMES = 2**19
"""Past this many, names are numbered anew, so that endless new ones take no more memory."""
_NAMESPACE = re.compile(r"\|([^\s:|]+)")
_FAULTS = {
    Fault.NO_BAR: "no | stands before the features, which begin at {}",
    Fault.BAD_HEADER: "before the first | come a label, an importance, a base and a 'tag, not {}",
    Fault.BAD_FEATURE: "{} is no feature with a readable value",
    Fault.REPEATED: "the index of {} is repeated",
}


def read(text: Text, start: Block, context: Context, vw: bool) -> Reading:
    first_lines = start.first(HEAD_RECORDS)
    namespaces = set(_NAMESPACE.findall(first_lines.data.decode(errors="replace")))
    head = Head(_Reader(vw, namespaces).read(first_lines).rows)
    size = context.block_size
    return Reading(head, batches(text, size, _Reader(vw, namespaces).read, piece=size))


class _Reader:
    def __init__(self, vw: bool, namespaces: set[str]) -> None:
        self._vw, self._namespaces = vw, namespaces
        self._lines = SparseLines(vw)
        self._names: list[str] = []
        self._spaces: list[str] = []

    def read(self, block: Block) -> LineBatch:
        if len(self._names) > _MOST_NAMES or self._lines.is_full:
            self._lines, self._names, self._spaces = SparseLines(self._vw), [], []
        lines = self._lines
        block = block.first(lines.scan(block.data, block.starts))
        self._take_new_names()

        count = lines.row
        words = lines.words.since(0)
        entries = lines.indices[: lines.size], lines.values[: lines.size]
        samples = Samples(
            Sparse(self._names, lines.indptr[: count + 1], *entries),
            Values(words, lines.labels[:count]),
            Numbers(lines.weights[:count]) if lines.has_weights else None,
            Values(words, lines.tags[:count]) if self._vw else None,
        )
        batch = LineBatch(samples, block=block, firsts=np.asarray(lines.firsts)[:count])
        if lines.has_faults:
            for index in np.flatnonzero(np.asarray(lines.faults)[:count] != Fault.SOUND).tolist():
                rest = (batch.raw(index) or b"")[lines.columns[index] :]
                batch.errors[index] = _error(Fault(lines.faults[index]), rest)
        batch.reject_other_encodings()
        return batch

    def _take_new_names(self) -> None:
        """A LIBSVM index as it is; `|namespace feature:word` as `namespace.feature=word`."""
        names, known = self._lines.names, len(self._names)
        features = names.since(known)
        if self._vw:
            self._spaces += self._lines.spaces.since(len(self._spaces))
            spaces = np.asarray(names.groups)[known : names.count].tolist()
            self._names += map(self._name, map(self._spaces.__getitem__, spaces), features)
        else:
            self._names += (index.lstrip("0") or "0" for index in features)

    def _name(self, namespace: str, feature: str) -> str:
        feature = feature.replace(":", "=", 1)
        name = f"{namespace}.{feature}" if namespace else feature
        if "." in feature and self._is_taken(name, namespace):
            return f"{namespace}^{feature}"
        return name

    def _is_taken(self, name: str, namespace: str) -> bool:
        """Whether the name could also be that of a feature in another of the file's namespaces."""
        dots = re.compile(r"\.").finditer(name, len(namespace) + 1, MAX_NAME)
        return any(name[: dot.start()] in self._namespaces for dot in dots)


def _error(fault: Fault, rest: bytes) -> RecordError:
    if fault is Fault.TOO_LARGE:
        return too_large()
    if fault is Fault.TOO_MANY:
        return RecordError(f"the record has over {MAX_FIELDS:,} fields", "too_large")
    if fault is Fault.LONG_NAME:
        message = f"a feature's name, with its namespace, is over {MAX_NAME:,} characters"
        return RecordError(message, "too_large")
    word = re.split(b"[ \t]", rest, maxsplit=1)[0].decode(errors="replace")
    return RecordError(_FAULTS[fault].format(quote(word)), "unreadable")
