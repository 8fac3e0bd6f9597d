"""The SQLite file in which a state folder keeps what is too large for its checkpoint.

It holds logs, each a table of blocks of bytes. A block has the number of its first item. A log only
grows at its end, and a checkpoint says how long each log was. So the two need no common
transaction: the blocks are made durable first, and whoever resumes a checkpoint cuts the logs back
to its lengths.
"""

import os
import sqlite3
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from streamsvm.errors import StateError

Row = tuple[int, int, bytes]
"""A block's number, reach and data. The reach is the first entry that it says nothing about."""

BLOCK_BYTES = 4040
"""What fits one page, beside a row's other columns. Reading at random copies whole pages."""

_SET_UP = """
    PRAGMA page_size = 4096;
    PRAGMA cache_size = -16000;
    PRAGMA secure_delete = OFF;
    CREATE TABLE IF NOT EXISTS salt (value BLOB);
"""


@cache
def _reading(log: str) -> str:
    return (
        f"SELECT number, checksum, data FROM {log} WHERE number <= ? ORDER BY number DESC LIMIT 1"
    )


class Database:
    """The file at `path`, or a temporary one that goes when it is closed."""

    def __init__(self, path: Path | None = None) -> None:
        self.name = str(path or "the temporary file of waiting records")
        with self._faults():
            self._connection = sqlite3.connect(path or "", check_same_thread=False)
            self.close = weakref.finalize(self, self._connection.close)
            """Closing drops what was written since the last `commit`."""
            self._connection.executescript(_SET_UP)
            self._cursor = self._connection.cursor()

    @classmethod
    def copy_of(cls, path: Path) -> "Database":
        """A temporary database with what the file at `path` holds. That file is only read."""
        copy = cls()
        if path.exists():
            address = f"{path.resolve().as_uri()}?mode=ro"
            with copy._faults(), closing(sqlite3.connect(address, uri=True)) as original:
                original.backup(copy._connection)
        return copy

    def salt(self) -> int:
        """A random number that stays with the file, so that no set of ids can crowd an index."""
        with self._faults():
            self._connection.execute(
                "INSERT INTO salt SELECT ? WHERE NOT EXISTS (SELECT * FROM salt)", [os.urandom(8)]
            )
            return int.from_bytes(self._connection.execute("SELECT * FROM salt").fetchone()[0])

    def open_log(self, log: str, length: int) -> None:
        """Create a log, or drop the blocks that hold none of its first `length` items."""
        columns = "number INTEGER PRIMARY KEY, reach INTEGER, checksum INTEGER, data BLOB"
        with self._faults():
            self._connection.execute(f"CREATE TABLE IF NOT EXISTS {log} ({columns})")
            self._connection.execute(f"DELETE FROM {log} WHERE number >= ?", [length])

    def write(self, log: str, blocks: Iterable[Row]) -> None:
        """Add blocks. One that takes the place of another must begin with that one's data."""
        rows = [(number, reach, zlib.crc32(data), data) for number, reach, data in blocks]
        with self._faults():
            self._connection.executemany(f"REPLACE INTO {log} VALUES (?, ?, ?, ?)", rows)

    def read(self, log: str, item: int) -> tuple[int, bytes]:
        """The number and the data of the last block that begins at this item or before it."""
        try:  # not `_faults`, which would double the time that this takes
            if not self._connection.in_transaction:  # or each read would lock the file anew
                self._connection.execute("BEGIN")
            row = self._cursor.execute(_reading(log), (item,)).fetchone()
        except sqlite3.Error as error:
            raise StateError(f"{self.name}: {error}") from None
        if row is None or zlib.crc32(row[2]) != row[1]:
            raise self.damage()
        return row[0], row[2]

    def first_block(self, log: str, entry: int, start: int = 0) -> int | None:
        """The first block from number `start` on that speaks of this entry or of a later one."""
        query = f"SELECT number FROM {log} WHERE number >= ? AND reach > ? ORDER BY number LIMIT 1"
        with self._faults():
            row = self._connection.execute(query, [start, entry]).fetchone()
        return None if row is None else int(row[0])

    def drop(self, log: str, start: int, stop: int) -> None:
        with self._faults():
            query = f"DELETE FROM {log} WHERE number >= ? AND number < ?"
            self._connection.execute(query, [start, stop])

    def commit(self) -> None:
        """Make all that was written durable."""
        with self._faults():
            self._connection.commit()

    def damage(self) -> StateError:
        return StateError(
            f"{self.name} is damaged, or is not that of the checkpoint beside it: "
            "restore the whole folder from a backup"
        )

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StateError(f"{self.name}: {error}") from None
