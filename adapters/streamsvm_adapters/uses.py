"""What each column of a table is for, which decides the ways in which a reader may parse it."""

from collections.abc import Iterable
from enum import Enum, auto

from streamsvm.kinds import Kind
from streamsvm.records.schema import Schema


class Use(Enum):
    FEATURE = auto()
    """Only the values count, so `007` may be handed on as the number 7."""
    CATEGORY = auto()
    """A feature whose values count as they are written."""
    ROLE = auto()
    """The label, weight, id or time, which also count as they are written."""
    IGNORED = auto()


_DECLARED: dict[Kind | None, Use] = {Kind.CATEGORY: Use.CATEGORY, Kind.IGNORED: Use.IGNORED}


def uses_of(columns: Iterable[str], schema: Schema) -> dict[str, Use]:
    """The use of each column, under the table's own name for it."""
    roles, uses = schema.rules.roles(), {}
    for column, name in schema.spellings(columns).items():
        kind = schema.kinds.get(schema.feature_name(name))
        uses[column] = Use.ROLE if name in roles else _DECLARED.get(kind, Use.FEATURE)
    return uses
