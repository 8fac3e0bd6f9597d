"""Files as a source: `listing` finds them, `feed` and `text` read their bytes, `formats` picks a
reader that makes batches of them, and `ledger` remembers how much of each has been learned."""

from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.publishing import messages
from streamsvm_adapters.files.source import FileSource

__all__ = ["FileOptions", "FileSource", "messages"]
