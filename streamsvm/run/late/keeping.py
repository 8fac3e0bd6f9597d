"""A state folder's file of entries, kept in step with its checkpoints."""

from streamsvm.run.late.entries import Entries
from streamsvm.store.checkpoints import CheckpointFiles


class WaitingFile:
    """It keeps every entry that the latest checkpoint, the previous one or the start's needs."""

    def __init__(self, files: CheckpointFiles) -> None:
        self._files = files
        self._entries = Entries()
        self._first_needed = 0
        """The first entry of the checkpoint that was last read or written."""
        self._spared = (0, 0)

    def attach(self, entries: Entries) -> None:
        """Have a resumed run's entries open the folder's file, when they first need one."""
        entries.open_database, entries.is_checkpointed = self._files.open_database, True
        self._entries, self._first_needed = entries, entries.first

    def spare(self, start: dict[str, int] | None) -> None:
        """Hear of the start's stored entries, or that there is no start to go back to any more."""
        self._spared = (start["end"], start["changes"]) if start else (0, 0)

    def commit(self) -> None:
        """Before a checkpoint is written."""
        if self._entries.database is not None:
            self._entries.commit()

    def drop_forgotten(self) -> None:
        """After a checkpoint is written. The one before it stays whole."""
        if self._entries.database is not None:
            self._entries.drop_before(self._first_needed, *self._spared)
        self._first_needed = self._entries.first

    def close(self) -> None:
        self._entries.close()
        self._entries = Entries()
