"""One self-contained page of charts about a run. Its size does not grow with the stream."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from streamsvm.protocols import RunView
from streamsvm_adapters.sinks.appending import AppendedFile


def write_report(run: RunView, path: Path, sources: Sequence[str]) -> None:
    """Write the page. `sources` name what was read, for its heading."""
    from streamsvm_adapters.report.page import page  # matplotlib is slow to import

    html = page(run, sources).encode()
    with closing(AppendedFile(path)) as file:
        file.open(None)
        file.write(html)
