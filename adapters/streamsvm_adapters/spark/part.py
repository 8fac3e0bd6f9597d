"""What a partition has made of its rows, and how that travels to the driver."""

from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

from streamsvm.errors import Reason, SettingsError, StreamsvmError
from streamsvm.metrics.counts import Counts
from streamsvm.run.trainee import Trainee
from streamsvm.store.packing import pack, unpack
from streamsvm.store.parts import restore, snapshot
from streamsvm.svm import revive


class Reject(TypedDict):
    place: dict[str, Any]
    reason: Reason
    error: str
    raw: bytes | None


@dataclass
class Part:
    """Its metrics and counts cover only this partition's rows."""

    trainee: Trainee
    counts: Counts
    rejects: list[Reject]
    complaint: str | None
    """What was wrong with the labels of a table's first rows."""
    diagnosis: str | None
    """Why nothing was learned."""
    wanted_schemas: list[str] = field(default_factory=list)
    """If there are any, the partition has to be learned again with them."""

    def packed(self) -> bytes:
        fields = {name: snapshot(value) for name, value in vars(self).items()}
        return pack(fields | {"model": self.trainee.model.__getstate__()})

    @classmethod
    def unpacked(cls, packed: bytes, window: int) -> Self:
        """Raises the error of a partition that sent `packed_fault` in its place."""
        fields = unpack(packed)
        if "fault" in fields:
            raise (SettingsError if fields["in_settings"] else StreamsvmError)(fields["fault"])
        trainee, counts = Trainee(revive(fields.pop("model")), window), Counts()
        restore(trainee, fields.pop("trainee"))
        restore(counts, fields.pop("counts"))
        return cls(trainee, counts, **fields)


def packed_fault(error: StreamsvmError) -> bytes:
    """An error that no retry would mend."""
    return pack({"fault": str(error), "in_settings": type(error) is SettingsError})
