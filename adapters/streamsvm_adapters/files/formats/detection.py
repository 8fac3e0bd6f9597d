"""Which format a file has, by its name or else by its first lines."""

import re
from itertools import islice
from pathlib import PurePath

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files.options import Format
from streamsvm_adapters.files.text import ENCODING_ADVICE, Block
from streamsvm_adapters.messages import recording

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
    "libsvm": rb"\s*([^\s,;]+[ \t]+)?(qid|\d+):[-+.\deE]+([ \t]+\d+:|\s*#|\s*$)",
    "vw": rb"\s*([-+]?[.\d]+[ \t]+){1,2}('\S*[ \t]*|\S*)\||\s*('\S*\s*)?\|\S*[ \t]",
}
_GLANCE, _LINE_START = 20, 256


def by_name(path: str) -> Format | None:
    name = re.sub(r"\.(gz|zst|zstd)$", "", PurePath(path).name.lower())
    return _SUFFIXES.get(PurePath(name).suffix)


def is_parquet(name: str, start: bytes, given: Format | None) -> bool:
    """A table's first column may be named PAR1, so the name or a binary byte must agree."""
    named = given or by_name(name)
    return bool(re.match(b"PAR1" if named == "parquet" else rb"PAR1[\x10-\x1f]", start))


def of_text(name: str, start: Block, given: Format | None) -> Format:
    """The format of a text. Only what was not `given` can be refused."""
    if given == "parquet" or (given is None and by_name(name) == "parquet"):
        raise StreamsvmError(f"{name} is not a Parquet file: it does not begin with PAR1")
    if given:
        return given
    for what, pattern in _FOREIGN.items():
        if re.match(pattern, start.data):
            raise _foreign(name, what)
    if start.data.count(0, 0, 1024) > min(len(start.data), 1024) / 4:
        raise _foreign(name, f"no text in UTF-8 (if it is text, {ENCODING_ADVICE})")
    filled = (line for line in start if line.strip() and not line.startswith(b"#"))
    lines = list(islice(filled, _GLANCE))
    found = by_name(name) or _by_lines(name, [line[:_LINE_START] for line in lines])
    return "recording" if found == "jsonl" and any(map(recording.parse, lines)) else found


def _by_lines(name: str, lines: list[bytes]) -> Format:
    for found, pattern in _LINES.items():
        fits = [bool(re.match(pattern, line)) for line in lines]
        # A table's rows may fit a pattern, but not its header.
        if fits and (fits[0] or found == "jsonl") and 2 * sum(fits) >= len(fits):
            return found
    if lines and re.search(rb"[\0-\x08]", lines[0]):
        raise _foreign(name, "binary")
    return "csv"


def _foreign(name: str, what: str) -> StreamsvmError:
    return StreamsvmError(
        f"{name} is {what}. streamsvm reads CSV, TSV, JSON Lines (one object a line), Parquet, "
        "LIBSVM, Vowpal Wabbit text and its own recordings, plain or with gzip or zstd"
    )
