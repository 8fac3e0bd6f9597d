"""One log of the database: items in order, a fixed number of them to a block."""

import cython

from streamsvm.store.database import Block, Database

if not cython.compiled:
    from streamsvm.run.late.buffers import Reader, Writer

CACHE_BYTES = 8 * 2**20


class Log:
    """Items have `item_size` bytes each or, if that is 0, begin with their size."""

    def __init__(
        self, database: Database, name: str, block_items: int, item_size: int, length: int
    ) -> None:
        """Open it, cut back to `length` items."""
        self.database, self.name = database, name
        self.block_items, self.item_size = block_items, item_size
        self.length = self.written = length
        self.tail = Writer()
        """The last block, while it is not full. Write an item here, then call `close_item`."""
        self.unwritten: list[Block] = []
        self.cache: dict[int, bytes] = {}
        self.cached_bytes = 0
        self.reader = Reader()
        self.next_read = -1
        """The item that begins at `next_at` in the reader's block."""
        self.next_at = 0

        database.open_log(name, self.blocks(length))
        if length % block_items:
            self.reader.start(database.read(name, length // block_items))
            self.tail.assign(self.reader.data)
            for _ in range(length % block_items):
                if self.reader.at >= len(self.reader.data):
                    raise database.damage()
                self._skip()
            self.tail.size = self.reader.at

    def blocks(self, items: int) -> int:
        """How many blocks that many items take."""
        return (items + self.block_items - 1) // self.block_items

    def close_item(self, reach: int) -> None:
        self.length += 1
        if self.length % self.block_items == 0:
            number, data = self.length // self.block_items - 1, self.tail.to_bytes()
            self.unwritten.append((number, reach, data))
            self._keep(number, data)
            self.tail.size = 0

    def _keep(self, number: int, data: bytes) -> None:
        if self.cached_bytes > CACHE_BYTES:
            self.write_full_blocks()
            self.cache.clear()
            self.cached_bytes = 0
        self.cache[number] = data
        self.cached_bytes += len(data)

    def block(self, number: int) -> bytes:
        if number == self.length // self.block_items:
            return self.tail.to_bytes()
        data = self.cache.get(number)
        if data is None:
            data = self.database.read(self.name, number)
            self._keep(number, data)
        return data

    def item(self, index: int) -> Reader:
        """A reader at the item's first byte, after its size. It holds until the next call."""
        reader = self.reader
        if index == self.next_read and index % self.block_items:
            reader.at = self.next_at
        else:
            reader.start(self.block(index // self.block_items))
            for _ in range(index % self.block_items):
                self._skip()
        size = self.item_size or reader.get_count()
        self.next_at = reader.at + size
        self.next_read = index + 1 if self.next_at < len(reader.data) else -1
        return reader

    def _skip(self) -> None:
        if self.item_size:
            self.reader.at += self.item_size
        else:
            self.reader.skip_sized()

    def write_full_blocks(self) -> None:
        if self.unwritten:
            self.database.write(self.name, self.unwritten)
            self.unwritten = []

    def write_all(self, reach: int) -> None:
        self.write_full_blocks()
        if self.tail.size and self.length != self.written:
            number = self.length // self.block_items
            self.database.write(self.name, [(number, reach, self.tail.to_bytes())])
        self.written = self.length

    def drop_before(self, entry: int, spared: int) -> None:
        """Drop the blocks that speak only of earlier entries, but for the first `spared` items."""
        start = self.blocks(spared)
        needed = self.database.first_block(self.name, entry - 1, start - 1)
        if needed is not None:
            self.database.drop(self.name, start, needed)
