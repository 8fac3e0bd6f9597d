"""A schema as text, in the form in which registries give it and recordings carry it."""

from functools import partial
from typing import Literal

import msgspec
from pydantic_core import from_json

from streamsvm_adapters.errors import LastingFault
from streamsvm_adapters.messages.values import ValueReader

GIVEN = "given"
"""The name of the schema that `--schema` gives. Others are named as in `ids/7`."""


class SchemaText(msgspec.Struct, omit_defaults=True):
    """Protobuf's texts are file descriptors in base64."""

    type: Literal["AVRO", "PROTOBUF", "JSON"]
    schema: str
    references: dict[str, str] = {}
    """All the schemas that it depends on, by name, each after those that it depends on itself."""
    message: str | None = None
    """Protobuf: the type of every value. Without it, each value begins by saying its type."""

    def require_library(self) -> None:
        if self.type == "PROTOBUF":
            require_protobuf()

    def reader(self) -> ValueReader:
        """Raises ValueError if the schema is not valid. Imports only the library that it needs."""
        if self.type == "AVRO":
            from streamsvm_adapters.messages import avro

            return avro.reader(self.schema, self.references)
        if self.type == "PROTOBUF":
            from streamsvm_adapters.messages import protobuf

            return protobuf.reader(self.schema, self.references, self.message)
        return partial(from_json, cache_strings="keys")


def require_protobuf() -> None:
    try:
        import google.protobuf  # noqa: F401
    except ImportError:
        raise LastingFault(
            "this needs protobuf: install streamsvm with its `protobuf` extra"
        ) from None
