"""What became of a stream's records, whichever model saw them."""


class Counts:
    STORED = "records unlabelled tombstones rejected"

    def __init__(self) -> None:
        self.records = self.unlabelled = self.tombstones = 0
        self.rejected: dict[str, int] = {}

    def reject(self, reason: str, count: int = 1) -> None:
        self.rejected[reason] = self.rejected.get(reason, 0) + count

    def merge(self, other: "Counts") -> None:
        self.records += other.records
        self.unlabelled += other.unlabelled
        self.tombstones += other.tombstones
        for reason, count in other.rejected.items():
            self.reject(reason, count)
