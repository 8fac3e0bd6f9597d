"""The records of one record batch, as the Kafka protocol lays them out. Compiled."""

from streamsvm_adapters.messages.message import KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER, Message


class Cursor:
    """Reads fields from the front of `data`. Raises ValueError at one that runs past the end."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.octets = data
        self.size = len(data)
        self.at = 0

    def number(self) -> int:
        """A zigzag varint."""
        bits = shift = 0
        while self.at < self.size and shift < 64:
            octet = self.octets[self.at]
            self.at += 1
            bits |= (octet & 0x7F) << shift
            if octet < 0x80:
                half = bits >> 1
                return ~half if bits & 1 else half
            shift += 7
        raise ValueError("a number is cut short")

    def after(self, length: int) -> int:
        if not 0 <= length <= self.size - self.at:
            raise ValueError("a length is out of range")
        return self.at + length

    def blob(self) -> bytes | None:
        length = self.number()
        if length < 0:
            return None
        start = self.at
        self.at = self.after(length)
        return self.data[start : self.at]


def unpack(
    data: bytes, topic: str, partition: int, base_offset: int, base_time: int, one_time: bool
) -> list[Message]:
    """With `one_time`, the broker stamped the whole batch. Of the headers, only those that
    name a schema are kept.
    """
    messages = []
    cursor = Cursor(data)
    while cursor.at < cursor.size:
        end = cursor.after(cursor.number())
        cursor.at = cursor.after(1)  # attributes, unused
        delay = cursor.number()
        timestamp = base_time if one_time else base_time + delay
        offset = base_offset + cursor.number()
        key = cursor.blob()
        message = Message(topic, partition, offset, timestamp, key, cursor.blob())
        for _ in range(cursor.number()):
            name, content = cursor.blob(), cursor.blob()
            if name == VALUE_SCHEMA_HEADER:
                message.value_schema_id = content
            elif name == KEY_SCHEMA_HEADER:
                message.key_schema_id = content
        messages.append(message)
        cursor.at = end
    return messages
