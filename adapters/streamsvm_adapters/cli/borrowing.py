"""A state folder for a command that changes it. A daemon that has the folder lends it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from streamsvm.errors import SettingsError, StateError
from streamsvm.run.resuming import StateFolder
from streamsvm.store.checkpoints import CheckpointFiles
from streamsvm.store.locking import InUse

PATIENCE = 8  # seconds


@contextmanager
def borrowed_state(path: Path) -> Iterator[StateFolder]:
    folder = StateFolder(path)
    if not CheckpointFiles(folder.path).exist():
        if path.is_file():
            raise SettingsError(f"{path} is one saved model, with no challenger or earlier version")
        raise StateError(f"{path} holds no checkpoint")
    try:
        with folder.lock.borrowed(PATIENCE):
            yield folder
    except InUse as error:
        raise StateError(
            f"{error}, and only a `consume` that reaches its brokers can make way. Stop that "
            "process with SIGTERM or Ctrl-C, run this command, and start it again as before"
        ) from None
