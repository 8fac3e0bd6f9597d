"""All that connects streamsvm to the outside: files, Kafka, HTTP, Spark and the command line."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamsvm.run.stream import Stream

__all__ = ["read"]

_WAITING = ("max_age", "max_pending", "expired_label")


def read(*paths: str | os.PathLike[str], **settings: Any) -> Stream:
    """The records of files, for `streamsvm.replay` or to iterate over as `(x, y)`.

    `settings` are the file options, such as `encoding`, the record rules, such as `label`, and
    the settings of late labels, such as `max_age`.
    """
    # Imported late, so that the command line starts without numpy.
    from streamsvm.run.stream import Stream
    from streamsvm.settings import Rules, Waiting
    from streamsvm_adapters.files import FileOptions, FileSource

    rules = {name: settings.pop(name) for name in Rules.model_fields if name in settings}
    waiting = {name: settings.pop(name) for name in _WAITING if name in settings}
    options = FileOptions.of({"files": [os.fspath(path) for path in paths], **settings})
    return Stream(FileSource(options), Rules.of(rules), Waiting.of(waiting))
