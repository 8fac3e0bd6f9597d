"""Files as a source.

`listing` finds the files, and `ledger` remembers how much of each has been learned. `sequence`
takes them in turn: `content` and `text` read a file's bytes, and a reader in `formats` makes
batches of them. `source` does all that on a thread, ahead of the learner.
"""

from streamsvm_adapters.files.options import FileOptions
from streamsvm_adapters.files.publishing import messages
from streamsvm_adapters.files.source import FileSource

__all__ = ["FileOptions", "FileSource", "messages"]
