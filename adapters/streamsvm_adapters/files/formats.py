"""Which format a file has, by its name or else by its first lines."""

import re
from itertools import islice
from pathlib import PurePath

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files import recording
from streamsvm_adapters.files.options import Format
from streamsvm_adapters.files.text import ENCODING_ADVICE, Block

PARQUET_MAGIC = b"PAR1"

_SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "parquet"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    ".vw": "vw",
}
_FOREIGN = {
    "a workbook or a zip archive": rb"\APK\x03\x04|\A\xd0\xcf\x11\xe0",
    "compressed with bzip2 or xz": rb"\ABZh\d1AY&SY|\A\xfd7zXZ",
    "ARFF": rb"(?i)\A(\s*%.*\n)*+\s*@relation\s",
    "XML or HTML": rb"(?i)\A\s*<(\?xml|!doctype|html|table)",
    "one JSON array": rb"\A\s*\[\s*(\{|\[|\n(?!\{.*\}\n))",
    "JSON that spans lines": rb'\A\s*\{\s*\n\s+"',
}
_LINES: dict[Format, bytes] = {
    "jsonl": rb"\s*\{",
    "libsvm": rb"\s*(\S+[ \t]+)?(qid|\d+):[-+.\d]\S*([ \t]+\d+:\S+)*\s*(#.*)?$",
    "vw": rb"\s*([-+]?[.\d]+[ \t]+){1,2}('\S*[ \t]*|\S*)\||\s*('\S*\s*)?\|\S*[ \t]",
}
_GLANCE = 20


def by_name(path: str) -> Format | None:
    name = re.sub(r"\.(gz|zst|zstd)$", "", PurePath(path).name.lower())
    return _SUFFIXES.get(PurePath(name).suffix)


def of_text(name: str, head: Block, given: Format | None) -> Format:
    """The format of a text. Only what was not `given` can be refused."""
    if given == "parquet" or (given is None and by_name(name) == "parquet"):
        raise StreamsvmError(f"{name} is not a Parquet file: it does not begin with PAR1")
    if given:
        return given
    for what, pattern in _FOREIGN.items():
        if re.match(pattern, head.data):
            raise _foreign(name, what)
    if head.data.count(0, 0, 1024) > min(len(head.data), 1024) / 4:
        raise _foreign(name, f"no text in UTF-8 (if it is text, {ENCODING_ADVICE})")
    filled = (line for line in head if line.strip() and not line.startswith(b"#"))
    lines = list(islice(filled, _GLANCE))
    found = by_name(name) or _by_lines(
        name, [line[:4096].rpartition(b" ")[0] if len(line) > 4096 else line for line in lines]
    )
    if found == "jsonl" and any(map(recording.parse, lines)):
        return "recording"
    return found


def _by_lines(name: str, lines: list[bytes]) -> Format:
    for found, pattern in _LINES.items():
        fits = [bool(re.match(pattern, line)) for line in lines]
        # A table's header fits no pattern, though its rows may.
        if fits and (fits[0] or found == "jsonl") and 2 * sum(fits) >= len(fits):
            if found != "libsvm" or not re.search(b"[,;]", lines[0].partition(b"#")[0]):
                return found
    if any(re.search(rb"[\0-\x08]", line) for line in lines[:1]):
        raise _foreign(name, "binary")
    return "csv"


def _foreign(name: str, what: str) -> StreamsvmError:
    return StreamsvmError(
        f"{name} is {what}. streamsvm reads CSV, TSV, JSON Lines (one object a line), Parquet, "
        "LIBSVM, Vowpal Wabbit text and its own recordings, plain or with gzip or zstd"
    )
