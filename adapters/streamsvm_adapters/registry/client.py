"""Fetch schemas over the REST API of Confluent's schema registry."""

from typing import Any
from urllib.parse import quote

import msgspec

from streamsvm_adapters import access
from streamsvm_adapters.errors import LastingFault, Outage
from streamsvm_adapters.messages.schemas import SchemaText
from streamsvm_adapters.registry.settings import SchemaSettings
from streamsvm_adapters.wording import plain

_NO_SUCH_SCHEMA = 40403


class _Reference(msgspec.Struct):
    name: str
    subject: str
    version: int


class _Registered(msgspec.Struct, rename="camel"):
    schema: str
    schema_type: str | None = None
    references: list[_Reference] | None = None


class Registry:
    """Raises `Outage` while the registry is down, and `LastingFault` if it refuses."""

    def __init__(self, settings: SchemaSettings) -> None:
        self._settings = settings
        self._urls = list(settings.schema_registry)
        self._tls = access.tls_context(
            "--schema-registry",
            settings.schema_registry_cafile,
            settings.schema_registry_certfile,
            settings.schema_registry_keyfile,
        )
        self._authorization()  # so that a missing file is noticed at the start

    def schema(self, name: str) -> SchemaText | None:
        """The schema of a name such as `ids/7`, or None if the registry has none."""
        kind_of_name, _, number = name.partition("/")
        if kind_of_name == "ids" and not 0 < int(number) < 2**31:
            return None  # a bad record's, which a registry would take for a wrong path
        found = self._get(f"schemas/{name}")
        kind = found and (found.schema_type or "AVRO")
        if found is None or kind not in ("AVRO", "PROTOBUF", "JSON"):
            return None
        if kind == "JSON":  # it is read without, and the producer has validated it
            return SchemaText("JSON", found.schema)
        references: dict[str, str] = {}
        if kind == "AVRO":
            self._add_references(found, "", references)
            return SchemaText("AVRO", found.schema, references)
        found = self._get(f"schemas/{name}?format=serialized") or found
        self._add_references(found, "&format=serialized", references)
        return SchemaText("PROTOBUF", found.schema, references)

    def _add_references(self, schema: _Registered, form: str, texts: dict[str, str]) -> None:
        for reference in schema.references or ():
            if reference.name not in texts:
                path = f"subjects/{quote(reference.subject, safe='')}/versions/{reference.version}"
                texts[reference.name] = ""  # so that a circle ends
                if found := self._get(f"{path}?deleted=true{form}"):
                    self._add_references(found, form, texts)
                    del texts[reference.name]  # to stand after what it depends on
                    texts[reference.name] = found.schema

    def _get(self, path: str) -> _Registered | None:
        """Asks each of the registry's addresses in turn, beginning with the last that answered."""
        for _ in self._urls[1:]:
            try:
                return self._get_from(self._urls[0], path)
            except Outage:
                self._urls.append(self._urls.pop(0))
        return self._get_from(self._urls[0], path)

    def _get_from(self, url: str, path: str) -> _Registered | None:
        doing = f"get {plain(path.partition('?')[0], 200)} from the schema registry at {url}"
        status, body = access.ask(doing, f"{url}/{path}", self._authorization(), self._tls)
        answer: dict[str, Any] = body if isinstance(body, dict) else {}
        if status in (401, 403):
            raise LastingFault(
                f"cannot {doing}: it refuses the login (HTTP status {status}). "
                "Check --schema-registry-username and its password, or the token"
            )
        # A bad record may name any GUID, and older registries do not have that path at all.
        if answer.get("error_code") == _NO_SUCH_SCHEMA or (status == 404 and "/guids/" in path):
            return None
        try:
            return msgspec.convert(answer, _Registered)
        except msgspec.ValidationError:
            said = f": {plain(answer['message'], 200)}" if "message" in answer else ""
            raise LastingFault(
                f"cannot {doing}: the answer is no schema (HTTP status {status}{said}). "
                "Check --schema-registry"
            ) from None

    def _authorization(self) -> str:
        given = self._settings
        if user := given.schema_registry_username:
            password = given.schema_registry_password, given.schema_registry_password_file
            return access.basic_login(user, access.secret(*password))
        token = access.secret(given.schema_registry_token, given.schema_registry_token_file)
        return token and f"Bearer {token}"
