"""Give a decoder the schemas that its messages need."""

import hashlib
import time
from collections.abc import Iterable

import msgspec

from streamsvm.settings import Rules
from streamsvm_adapters.errors import Outage
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.schemas import GIVEN, SchemaText
from streamsvm_adapters.registry.client import Registry
from streamsvm_adapters.registry.file import read_schema
from streamsvm_adapters.registry.settings import SchemaSettings

_ASK_AGAIN_SECONDS = 5
_MOST_UNKNOWN = 10_000


class SchemaSupply:
    """The schemas found so far. They never change, so each is fetched once in a process's life."""

    def __init__(self, settings: SchemaSettings) -> None:
        self.schemas: dict[str, SchemaText] = {}
        self._urls = settings.schema_registry
        self.has_registry = bool(settings.schema_registry)
        self.cut_off = False
        """Whether the registry was down when it was last asked."""
        self._registry = Registry(settings) if self.has_registry else None
        self._unknown: dict[str, float] = {}
        """When the registry last said that it has no such schema."""
        if settings.schema_file:
            self.schemas[GIVEN] = read_schema(settings.schema_file)

    @property
    def unknown_advice(self) -> str:
        if self.has_registry:
            return ", which --schema-registry does not have"
        return ": give --schema-registry URL"

    def fingerprint(self) -> str:
        """Changes when the same messages may come to be read in another way."""
        given = self.schemas.get(GIVEN)
        return (
            hashlib.sha256(msgspec.json.encode([self._urls, given])).hexdigest()
            if self._urls or given
            else ""
        )

    def decoder(self, rules: Rules) -> Decoder:
        return Decoder(rules, self.schemas, self.unknown_advice)

    def fetch(self, names: Iterable[str]) -> None:
        """Raises `Outage` while the registry is down. One that it does not have stays unknown."""
        for name in sorted(set(names).difference(self.schemas)):
            asked = self._unknown.get(name)
            if not self._registry or (asked and time.monotonic() - asked < _ASK_AGAIN_SECONDS):
                continue
            try:
                schema, self.cut_off = self._registry.schema(name), False
            except Outage:
                self.cut_off = True
                raise
            if schema:
                schema.require_library()
                self.schemas[name] = schema
                continue
            if len(self._unknown) >= _MOST_UNKNOWN:
                self._unknown.clear()
            self._unknown[name] = time.monotonic()
