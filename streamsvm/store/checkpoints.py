"""The files of a state folder. What they hold, and which to go on from, is in run/resuming.py."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from streamsvm.errors import StateError
from streamsvm.store import file
from streamsvm.store.database import Database
from streamsvm.store.locking import FolderLock
from streamsvm.store.migrations import NewerFormat

LATEST, PREVIOUS, START = "checkpoint", "checkpoint.previous", "checkpoint.start"
DATABASE = "waiting.sqlite"

log = logging.getLogger("streamsvm")


class CheckpointFiles:
    """Anyone may read them. Only the process that holds the lock may write."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_latest_damaged = False
        self.lock = FolderLock(path)

    def clear_leftovers(self) -> None:
        """Of a write that was killed."""
        for leftover in self.path.glob(".checkpoint*.tmp"):
            leftover.unlink()

    def open_database(self) -> Database:
        """Without the lock, a private copy."""
        path = self.path / DATABASE
        return Database(path) if self.lock.is_held else Database.copy_of(path)

    def exist(self) -> bool:
        return (self.path / LATEST).exists() or (self.path / PREVIOUS).exists()

    def stamp(self) -> tuple[int, ...] | None:
        """It changes with each new checkpoint or, if the path is a file, whenever that does."""
        for path in (
            [self.path] if self.path.is_file() else [self.path / LATEST, self.path / PREVIOUS]
        ):
            with suppress(FileNotFoundError):
                status = path.stat()
                return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def read_latest(self) -> dict[str, Any]:
        """The latest checkpoint or, if that is damaged, the one before."""
        faults = []
        for name in (LATEST, PREVIOUS):
            try:
                state = file.read(self.path / name)
            except FileNotFoundError:
                continue
            except NewerFormat:
                raise
            except StateError as error:
                faults.append(str(error))
                continue
            if faults:
                log.warning("%s; using the previous checkpoint", faults[0])
            self.is_latest_damaged = bool(faults)
            return state
        raise StateError("; ".join(faults) or f"{self.path} holds no checkpoint")

    def write_latest(self, state: dict[str, Any]) -> None:
        if self.is_latest_damaged:  # it must not take the place of the good one
            os.replace(self.path / LATEST, self.path / f"{LATEST}.damaged")
            self.is_latest_damaged = False
        file.write(self.path / LATEST, state, keep_as=self.path / PREVIOUS)

    def read_start(self) -> dict[str, Any] | None:
        try:
            return file.read(self.path / START)
        except (FileNotFoundError, StateError):
            return None

    def write_start(self, state: dict[str, Any]) -> None:
        file.write(self.path / START, state)

    def drop_start(self) -> None:
        (self.path / START).unlink(missing_ok=True)
