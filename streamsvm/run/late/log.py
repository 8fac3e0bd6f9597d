"""One log of the database: items in order, as many to a block as fill one of its pages."""

import cython

from streamsvm.store.database import BLOCK_BYTES, Database, Row

if not cython.compiled:
    from streamsvm.run.late.buffers import Reader, Writer

CACHE_BYTES, CACHE_PLACES = 4 * 2**20, 2**13


class Block:
    """The items from `first` to `end`."""

    def __init__(self, first: int, end: int, data: bytes) -> None:
        self.first, self.end, self.data = first, end, data


class Log:
    """Items have `item_size` bytes each or, if that is 0, begin with their size."""

    def __init__(
        self, database: Database, name: str, item_size: int, length: int, reach: int
    ) -> None:
        """Open it, cut back to `length` items."""
        self.database, self.name, self.item_size = database, name, item_size
        self.length = self.written = self.tail_first = length
        self.tail, self.room = Writer(), BLOCK_BYTES
        """The last block, until it is full. Call `open_item`, and then write the item here."""
        self.reach = reach
        """The first entry that the tail says nothing about."""
        self.unwritten: list[Row] = []
        self._empty_cache()
        self.reader = Reader()
        self.last_read, self.last_at, self.next_at = -2, 0, 0
        """The item that was read last, and where it and the next begin in the reader's block."""

        database.open_log(name, length)
        if length:
            self._take_up_tail()

    def _take_up_tail(self) -> None:
        first = self.block(self.length - 1).first
        self.tail.assign(self.item(self.length - 1).data)
        self.tail.size, self.tail_first = self.next_at, first
        self._empty_cache()
        self.last_read = -2

    def _empty_cache(self) -> None:
        self.cache: list[Block] = [Block(0, 0, b"")] * CACHE_PLACES
        """At each item's index, modulo their number, the block that may hold it."""
        self.cached_bytes = 0

    def open_item(self, size: int, reach: int) -> None:
        """Make room in the tail for an item that says nothing about entry `reach` or later ones."""
        if self.tail.size + size > self.room and self.tail.size:
            data = self.tail.to_bytes()
            self.unwritten.append((self.tail_first, self.reach, data))
            self._keep(Block(self.tail_first, self.length, data))
            self.tail.size, self.tail_first = 0, self.length
        self.length += 1
        self.reach = reach

    def _keep(self, block: Block) -> None:
        if self.cached_bytes > CACHE_BYTES:
            self._empty_cache()
        self.cached_bytes += len(block.data)
        if not self.item_size:  # the others are read only once, in order
            for index in range(block.first, block.end):
                self.cache[index % CACHE_PLACES] = block

    def block(self, index: int) -> Block:
        """The one that holds this item."""
        if index >= self.tail_first:
            return Block(self.tail_first, self.length, self.tail.to_bytes())
        block = self.cache[index % CACHE_PLACES]
        if not block.first <= index < block.end:
            if self.unwritten and index >= self.unwritten[0][0]:
                self.write_full_blocks()
            first, data = self.database.read(self.name, index)
            block = Block(first, first + self._count(data), data)
            if index >= block.end:
                raise self.database.damage()
            self._keep(block)
        return block

    def _count(self, data: bytes) -> int:
        if self.item_size:
            return len(data) // self.item_size
        self.last_read, count = -2, 0
        self.reader.start(data)
        while self.reader.at < len(data):
            self.reader.skip_sized()
            count += 1
        return count

    def item(self, index: int) -> Reader:
        """A reader at the item's first byte, after its size. It holds until the next call."""
        reader = self.reader
        if index == self.last_read:
            reader.at = self.last_at
        elif index == self.last_read + 1 and self.next_at < len(reader.data):
            reader.at = self.next_at
        else:
            block = self.block(index)
            reader.start(block.data)
            for _ in range(index - block.first):
                size = self.item_size or reader.get_count()
                reader.at += size
        self.last_read, self.last_at = index, reader.at
        size = self.item_size or reader.get_count()
        self.next_at = reader.at + size
        return reader

    def write_full_blocks(self) -> None:
        if self.unwritten:
            self.database.write(self.name, self.unwritten)
            self.unwritten = []

    def write_all(self) -> None:
        self.write_full_blocks()
        if self.length != self.written:
            self.database.write(self.name, [(self.tail_first, self.reach, self.tail.to_bytes())])
        self.written = self.length

    def drop_before(self, entry: int, spared: int) -> None:
        """Drop the blocks that speak only of earlier entries, but for the first `spared` items."""
        needed = self.database.first_block(self.name, entry - 1, spared)
        if needed is not None:
            self.database.drop(self.name, spared, needed)
