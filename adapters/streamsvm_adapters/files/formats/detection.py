"""Which format a file has, by its name or else by its first lines."""

import re
from itertools import islice
from pathlib import PurePath

from streamsvm.errors import StreamsvmError
from streamsvm_adapters.files import compression
from streamsvm_adapters.files.content import Content
from streamsvm_adapters.files.options import Format
from streamsvm_adapters.files.text import ENCODING_ADVICE, Block
from streamsvm_adapters.messages import recording

_SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "parquet"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "libsvm"),
    ".avro": "avro",
    ".arff": "arff",
    ".vw": "vw",
}
_FOREIGN = {
    "a workbook": rb"\A\xd0\xcf\x11\xe0",
    "a tar archive": rb"(?s)\A.{257}ustar[\0 ]",
    "XML or HTML": rb"(?i)\A\s*<(\?xml|!doctype|html|table)",
    "one JSON array": rb"\A\s*\[\s*(\{|\[|\n(?!\{.*\}\n))",
    "JSON that spans lines": rb'\A\s*\{\s*\n\s+"',
}
_LINES: dict[Format, bytes] = {
    "jsonl": rb"\s*\{",
    "libsvm": rb"\s*([^\s,;]+[ \t]+)?(qid|\d+):[-+.\deE]+([ \t]+\d+:|\s*#|\s*$)",
    "vw": rb"\s*([^\t|]*\t)?([-+]?[.\d]+[ \t]+){1,3}('\S*[ \t]*|\S*)\||\s*('\S*\s*)?\|\S*[ \t]",
}
_ARFF = rb"(?i)(\s*%.*\n)*+\s*@relation\s"
_GLANCE, _LINE_START = 20, 256


def by_name(path: str) -> Format | None:
    name = compression.SUFFIX.sub("", PurePath(path).name.lower())
    return _SUFFIXES.get(PurePath(name).suffix)


def of_binary(content: Content, given: Format | None) -> Format | None:
    """Parquet or Avro, or else None."""
    start = content.start()
    named = given or by_name(content.inner_name)
    # A table's first column may be named PAR1, so the name or a binary byte must agree.
    if re.match(b"PAR1" if named == "parquet" else rb"PAR1[\x10-\x1f]", start):
        return "parquet"
    if start.startswith(b"Obj\x01"):
        return "avro"
    if named == "parquet":
        raise StreamsvmError(f"{content.name} is not a Parquet file: it does not begin with PAR1")
    if named == "avro":
        raise StreamsvmError(f"{content.name} is no Avro container: it does not begin with Obj")
    return None


def of_text(content: Content, start: Block, given: Format | None) -> Format:
    """The format of a text. Only what was not `given` can be refused."""
    name = content.name
    if given:
        return given
    if re.match(_ARFF, start.data):
        return "arff"
    for what, pattern in _FOREIGN.items():
        if re.match(pattern, start.data):
            raise _foreign(name, what)
    if start.data.count(0, 0, 1024) > min(len(start.data), 1024) / 4:
        raise _foreign(name, f"no text in UTF-8 (if it is text, {ENCODING_ADVICE})")
    filled = (line for line in start if line.strip() and not line.startswith(b"#"))
    lines = list(islice(filled, _GLANCE))
    found = by_name(content.inner_name) or _by_lines(name, [line[:_LINE_START] for line in lines])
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
        "Avro, ARFF, LIBSVM, Vowpal Wabbit text and its own recordings, plain or compressed"
    )
