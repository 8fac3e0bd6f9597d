"""The settings that say where schemas come from."""

from pathlib import Path
from typing import Self

from pydantic import Field, SecretStr, model_validator

from streamsvm.settings import Settings
from streamsvm_adapters.access import Url


class SchemaSettings(Settings):
    """Avro, Protobuf and JSON Schema."""

    schema_registry: tuple[Url, ...] = Field((), description="the URLs of a schema registry")
    schema_registry_username: str | None = Field(None, description="who logs in to it")
    schema_registry_password: SecretStr | None = Field(None, description="the registry's password")
    schema_registry_password_file: Path | None = Field(None, description="a file that holds it")
    schema_registry_token: SecretStr | None = Field(None, description="the registry's bearer token")
    schema_registry_token_file: Path | None = Field(
        None, description="a file that holds a bearer token"
    )
    schema_registry_cafile: Path | None = Field(
        None, description="the certificates to trust (default: the system's)"
    )
    schema_registry_certfile: Path | None = Field(None, description="this client's certificate")
    schema_registry_keyfile: Path | None = Field(None, description="its key, unless in that file")
    schema_file: str | None = Field(
        None,
        alias="schema",
        description="the schema of messages that have no framing: FILE.avsc, or FILE.proto:MESSAGE",
    )

    @model_validator(mode="after")
    def _one_source_of_schemas(self) -> Self:
        if self.schema_registry and self.schema_file:
            raise ValueError("give --schema-registry for framed messages, or --schema, not both")
        password = self.schema_registry_password or self.schema_registry_password_file
        if bool(self.schema_registry_username) != bool(password):
            raise ValueError(
                "--schema-registry-username goes with STREAMSVM_SCHEMA_REGISTRY_PASSWORD "
                "or --schema-registry-password-file"
            )
        if password and (self.schema_registry_token or self.schema_registry_token_file):
            raise ValueError("log in to the schema registry with a password or a token, not both")
        if self.schema_registry_keyfile and not self.schema_registry_certfile:
            raise ValueError("--schema-registry-keyfile needs --schema-registry-certfile")
        return self
