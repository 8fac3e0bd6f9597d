"""The row groups of a Parquet file, decoded in parts of bounded size."""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from streamsvm.records.batch import HEAD_RECORDS
from streamsvm.records.schema import Schema
from streamsvm_adapters import arrow
from streamsvm_adapters.files.formats.parquet.bands import Bands
from streamsvm_adapters.files.formats.reading import BLOCK_SIZE, MOST_ROWS
from streamsvm_adapters.uses import Use, uses_of

_BUFFER = 2**16
_HEAVY_BYTES = 2**24
_SIP = 32
"""How many rows of a heavy column are decoded at once."""
_WIDE = 256
_MOST_PAGE_BYTES = 48 * 2**20
"""Numbers are decoded in bands if they have more columns than that, or more bytes of pages."""
_PAGE_BYTES = 2**20
"""The size that writers aim at for a page, and at which they give up on a dictionary."""


@dataclass
class Part:
    """Some rows. The columns that were decoded in bands stand apart from the others."""

    stored: pa.RecordBatch
    numbers: list[arrow.Placed]

    def __len__(self) -> int:
        return len(self.stored)

    def slice(self, start: int, stop: int) -> "Part":
        numbers = [(place, name, array[start:stop]) for place, name, array in self.numbers]
        return Part(self.stored.slice(start, stop - start), numbers)


class RowGroups:
    """The metadata give the size of a column in a row group, but not how its values share it.

    So a column is heavy if its values differ in size and may be large together. Heavy columns are
    decoded a few rows at a time. In all others, text that is stored as a dictionary stays one.
    """

    def __init__(self, file: pa.OSFile, schema: Schema) -> None:
        self._file, self._reader = file, lru_cache(4)(self._new_reader)
        stored = parquet.ParquetFile(file)
        self.metadata = stored.metadata
        uses = uses_of(stored.schema_arrow.names, schema)
        self.ignored = [name for name, use in uses.items() if use is Use.IGNORED]
        read, first = [], 0
        for field in stored.schema_arrow:
            count = _count_leaves(field.type)
            # pandas stores a frame's unnamed index under such a name.
            if uses[field.name] is not Use.IGNORED and not field.name.startswith("__index_level_"):
                read.append((field, range(first, first + count)))
            first += count
        namesakes = Counter(stored.schema_arrow.names)
        numbers = {
            place: field.name
            for place, (field, _) in enumerate(read)
            if arrow.is_plain_number(field.type, uses[field.name]) and namesakes[field.name] == 1
        }
        leaves = [read[place][1][0] for place in numbers]
        is_wide = len(numbers) > _WIDE or self._page_bytes(leaves) > _MOST_PAGE_BYTES
        self._banded = numbers if is_wide else {}
        """Names, by their place among the columns that are read."""
        self._others = [one for place, one in enumerate(read) if place not in self._banded]
        """The other columns that are read, each with the places of its leaves in a row group."""

    def _page_bytes(self, leaves: list[int]) -> int:
        """About how much one page of each of these columns takes in the longest row group."""
        groups = map(self.metadata.row_group, range(self.metadata.num_row_groups))
        longest = max(groups, key=lambda group: group.num_rows, default=None)
        if longest is None:
            return 0
        return sum(min(longest.column(one).total_uncompressed_size, _PAGE_BYTES) for one in leaves)

    def start(self, first: Part | None) -> Part | None:
        """The first rows, which are the same whatever the size of the other parts. If the file's
        `first` part is at hand, they may need no decoding."""
        for number in range(self.metadata.num_row_groups):
            if self.metadata.row_group(number).num_rows:
                with closing(self._group(number, 2 * BLOCK_SIZE, only_start=True)) as group:
                    if first and group.rows and len(first) >= group.rows:
                        return first.slice(0, group.rows)
                    return next(group.parts())
        return None

    def parts(self, done: int, block_size: int) -> Generator[tuple[int, Part], None, None]:
        """The rows after `done`, a few times `block_size` bytes a part, and each one's place."""
        # Each column costs something in each part, so a wide table takes larger ones.
        size = block_size * (4 if self._banded else 2)
        first = 0
        numbers: list[int] = []
        for number in range(self.metadata.num_row_groups):
            rows = self.metadata.row_group(number).num_rows
            if not numbers and first + rows <= done:
                first += rows
            elif rows:
                numbers.append(number)
        with closing(_one_after_another(self._group(one, size) for one in numbers)) as parts:
            for part in parts:
                passed = min(max(done - first, 0), len(part))
                if passed < len(part):
                    yield first + passed, part.slice(passed, len(part)) if passed else part
                first += len(part)

    def _group(self, number: int, size: int, only_start: bool = False) -> "_Group":
        """With about `size` bytes in a part."""
        chunks = self.metadata.row_group(number)
        length = chunks.num_rows
        light, heavy, total = [], [], 8 * len(self._banded) * length
        for field, leaves in self._others:
            if pa.types.is_primitive(field.type):
                light.append(field)
                total += 8 * length
            elif any(_is_heavy(chunks.column(leaf), field.type) for leaf in leaves):
                heavy.append(field)
            else:
                light.append(field)
                values = sum(chunks.column(leaf).num_values for leaf in leaves)
                # Text stays a code of 4 bytes. Each part repeats the work on its dictionary.
                total += values * (4 if _is_text(field.type) and not only_start else 8)
        rows = max(size * length // max(total, 1), 1)
        rows = min(rows, HEAD_RECORDS if only_start else MOST_ROWS)
        if not (only_start or heavy):
            rows = math.ceil(length / math.ceil(length / rows))  # so that the last is no smaller
        sip = min(rows, _SIP)
        rows -= rows % sip if heavy else 0
        texts = tuple(field.name for field in light if _is_text(field.type))
        stored = self._decoded(number, texts, [field.name for field in light], rows)
        if heavy:
            sips = self._decoded(number, (), [field.name for field in heavy], sip)
            names = [field.name for field, _ in self._others]
            stored = _with_heavy(stored, sips, names, size)
        decode = partial(self._decoded, number, ())
        wanted = min(rows, length) if only_start else length
        bands = Bands(list(self._banded.values()), decode, length, wanted, rows)
        return _Group(stored, self._banded, bands, length, None if heavy else min(rows, length))

    def _decoded(
        self, group: int, as_dictionary: tuple[str, ...], columns: list[str], rows: int
    ) -> Iterator[pa.RecordBatch]:
        reader = self._reader(as_dictionary, rows)
        yield from reader.iter_batches(rows, [group], columns, use_threads=False)

    def _new_reader(self, as_dictionary: tuple[str, ...], rows: int) -> parquet.ParquetFile:
        """pyarrow keeps the number of `rows` in the reader, so each number needs its own."""
        return parquet.ParquetFile(
            self._file,
            metadata=self.metadata,
            read_dictionary=as_dictionary,
            buffer_size=_BUFFER,
            pre_buffer=False,
        )


@dataclass
class _Group:
    stored: Iterator[pa.RecordBatch]
    """The columns that are not banded. No such batch reaches across two parts of the bands."""
    banded: dict[int, str]
    bands: Bands
    length: int
    rows: int | None
    """How many the first part has, unless that depends on their sizes."""

    def parts(self) -> Iterator[Part]:
        arrays: list[Any] = []
        for stored in self.stored:
            if self.banded and not arrays:
                arrays = self.bands.take()
            now, rows = arrays, len(stored)
            if arrays and len(arrays[0]) > rows:
                now, arrays = [one[:rows] for one in arrays], [one[rows:] for one in arrays]
            else:
                arrays = []
            yield Part(stored, list(zip(self.banded, self.banded.values(), now, strict=True)))

    def close(self) -> None:
        self.bands.close()


def _one_after_another(groups: Iterator[_Group]) -> Generator[Part, None, None]:
    """The bands of the next group are decoded as fast as this one is used up. So the learner never
    waits for a whole group, and the two together take the room of one."""
    following = next(groups, None)
    try:
        while group := following:
            with closing(group):
                following, rows = next(groups, None), 0
                for part in group.parts():
                    rows += len(part)
                    yield part
                    if following:
                        following.bands.prepare(rows / group.length)
    finally:
        if following:
            following.close()


def _with_heavy(
    batches: Iterator[pa.RecordBatch], sips: Iterator[pa.RecordBatch], names: list[str], size: int
) -> Iterator[pa.RecordBatch]:
    """The light columns' batches, cut to fit about `size` bytes of the heavy ones beside them."""
    for light in batches:
        while len(light):
            heavy = _gathered(sips, len(light), size)
            columns = dict(zip(heavy.schema.names, heavy.columns, strict=True))
            columns |= zip(light.schema.names, light.slice(0, len(heavy)).columns, strict=True)
            yield pa.record_batch({name: columns[name] for name in names})
            light = light.slice(len(heavy))


def _count_leaves(kind: pa.DataType) -> int:
    kind = kind.storage_type if isinstance(kind, pa.BaseExtensionType) else kind
    return sum(_count_leaves(kind.field(i).type) for i in range(kind.num_fields)) or 1


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _is_heavy(chunk: Any, kind: pa.DataType) -> bool:
    """Nested text and text that is stored as differences may grow without bound when decoded.

    So may the dictionary that pyarrow builds for text which is too large to be stored as one.
    """
    if chunk.physical_type != "BYTE_ARRAY":
        is_list = pa.types.is_nested(kind) and not pa.types.is_struct(kind)
        return is_list and 8 * chunk.num_values > _HEAVY_BYTES
    most_if_coded = 2 * _PAGE_BYTES + 4 * chunk.num_values
    return (
        chunk.total_uncompressed_size > min(_HEAVY_BYTES, most_if_coded)
        or not (_is_text(kind) or pa.types.is_dictionary(kind))
        or any(encoding.startswith("DELTA") for encoding in chunk.encodings)
    )


def _gathered(sips: Iterator[pa.RecordBatch], rows: int, size: int) -> pa.RecordBatch:
    """The next `sips` as one, until they have that many rows or bytes."""
    taken = []
    for sip in sips:
        taken.append(sip)
        rows, size = rows - len(sip), size - sip.get_total_buffer_size()
        if rows <= 0 or size <= 0:
            break
    return pa.concat_batches(taken)
