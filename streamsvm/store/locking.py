"""Who may write to a state folder: one process, which may lend the folder to a command.

Both signs are locks on files, so they go when their process does, however it ends.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from streamsvm.errors import StateError

PAUSE = 0.02  # seconds between two tries


class InUse(StateError):
    """Another process has the folder."""


def _locked(path: Path, is_probe: bool = False) -> IO[str] | None:
    """The open file, which holds the lock until it is closed. None if another process does.
    A probe only reads, since the file may be another user's."""
    import fcntl  # which not every system has, and only a writer needs

    file = path.open("r" if is_probe else "a")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if is_probe else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: IO[str] | None = None

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def acquire(self, patience: float = 0) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._held = self._wait_for("lock", patience)

    def release(self) -> None:
        if self._held is not None:
            self._held.close()
            self._held = None

    def _wait_for(self, name: str, seconds: float) -> IO[str]:
        deadline = time.monotonic() + seconds
        while (file := _locked(self._folder / name)) is None:
            if time.monotonic() >= deadline:
                raise InUse(f"{self._folder} is in use by another process")
            time.sleep(PAUSE)
        return file

    @contextmanager
    def borrowed(self, patience: float) -> Iterator[None]:
        """Hold the lock. Whoever has it is asked for it, and given `patience` seconds."""
        with self._wait_for("lock.wanted", patience):
            self.acquire(patience)
            try:
                yield
            finally:
                self.release()

    def is_wanted(self) -> bool:
        sign = self._folder / "lock.wanted"
        if not sign.exists():
            return False
        if (file := _locked(sign, is_probe=True)) is not None:
            file.close()
        return file is None

    def lend(self, stop: Callable[[], bool]) -> bool:
        """Let go for as long as the folder is wanted. Returns False if `stop` came first."""
        self.release()
        while not self._take_back():
            if stop():
                return False
            time.sleep(PAUSE)
        return True

    def _take_back(self) -> bool:
        if not self.is_wanted():
            with suppress(InUse):  # another command has been quicker
                self.acquire()
        return self.is_held
