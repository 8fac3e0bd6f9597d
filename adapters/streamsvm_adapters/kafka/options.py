"""The settings of the Kafka commands."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    TypeAdapter,
    ValidationError,
    field_validator,
    model_validator,
)

from streamsvm.errors import quote
from streamsvm.settings import Settings
from streamsvm_adapters.access import Url
from streamsvm_adapters.registry.settings import SchemaSettings

# kafka-python's settings that leave the guarantees standing, and hold no secret.
CLIENT_SETTINGS: dict[str, Any] = {
    "batch_size": NonNegativeInt,
    "bootstrap_timeout_ms": PositiveInt,
    "client_dns_lookup": Literal["use_all_dns_ips", "resolve_canonical_bootstrap_servers_only"],
    "client_id": str,
    "client_rack": str,
    "compression_type": Literal["gzip", "snappy", "lz4", "zstd"],
    "connections_max_idle_ms": PositiveInt,
    "delivery_timeout_ms": PositiveInt,
    "enable_idempotence": bool,
    "enable_incremental_fetch_sessions": bool,
    "fetch_max_bytes": PositiveInt,
    "fetch_max_wait_ms": PositiveInt,
    "fetch_min_bytes": PositiveInt,
    "linger_ms": NonNegativeInt,
    "max_block_ms": PositiveInt,
    "max_in_flight_requests_per_connection": PositiveInt,
    "max_partition_fetch_bytes": PositiveInt,
    "max_request_size": PositiveInt,
    "metadata_max_age_ms": PositiveInt,
    "receive_buffer_bytes": PositiveInt,
    "receive_message_max_bytes": PositiveInt,
    "reconnect_backoff_max_ms": PositiveInt,
    "reconnect_backoff_ms": PositiveInt,
    "request_timeout_ms": PositiveInt,
    "retries": NonNegativeInt,
    "retry_backoff_ms": PositiveInt,
    "send_buffer_bytes": PositiveInt,
    "ssl_check_hostname": bool,
    "ssl_ciphers": str,
}


def _matching(pattern: str, form: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"should be {form}")
        return text

    return AfterValidator(check)


_NAME = r"(?!\.\.?$)[\w.-]{1,249}"
Topic = Annotated[str, _matching(_NAME, "a topic's name: letters, digits, '.', '_' and '-'")]
Partition = Annotated[str, _matching(rf"{_NAME}:\d+", "TOPIC:PARTITION=OFFSET")]
Address = Annotated[str, _matching(r"(\[[\w:%.]+\]|[\w.-]+)(:\d{1,5})?", "HOST:PORT")]
Extension = Annotated[str, _matching(r"[A-Za-z]+", "a name of letters")]
Printable = Annotated[str, _matching(r"[ -~]+", "printable ASCII")]
Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"]


class ConnectionSettings(Settings):
    """How to reach Kafka."""

    brokers: tuple[Address, ...] = Field(min_length=1, description="HOST:PORT of some brokers")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="how the brokers listen"
    )
    ssl_cafile: Path | None = Field(
        None, description="the certificates to trust (default: the system's)"
    )
    ssl_certfile: Path | None = Field(None, description="this client's certificate")
    ssl_keyfile: Path | None = Field(None, description="its key, unless in the same file")
    ssl_password: SecretStr | None = Field(None, description="the password of the TLS key")
    ssl_password_file: Path | None = Field(None, description="a file that holds the key's password")
    sasl_mechanism: Mechanism | None = Field(None, description="how to log in")
    sasl_username: str | None = Field(None, description="who logs in; with OAuth, the client's id")
    sasl_password: SecretStr | None = Field(
        None, description="the SASL password, or OAuth's client secret"
    )
    sasl_password_file: Path | None = Field(None, description="a file that holds the password")
    sasl_token_url: Url | None = Field(None, description="OAuth: where to ask for tokens")
    sasl_scope: str | None = Field(None, description="OAuth: the scope to ask for")
    sasl_token_file: Path | None = Field(
        None, description="OAuth: a file that another program keeps a valid token in"
    )
    sasl_extensions: dict[Extension, Printable] = Field(
        {}, description="OAuth: what else the brokers want, such as logicalCluster=lkc-1"
    )
    client: dict[str, Any] = Field({}, description="kafka-python settings, such as linger_ms=20")

    @field_validator("client")
    @classmethod
    def _typed(cls, given: dict[str, Any]) -> dict[str, Any]:
        typed = {}
        for spelling, value in given.items():
            name = re.sub(r"[.-]", "_", spelling)
            if name not in CLIENT_SETTINGS:
                raise ValueError(f"{quote(name)} cannot be set; {', '.join(CLIENT_SETTINGS)} can")
            try:
                typed[name] = TypeAdapter(CLIENT_SETTINGS[name]).validate_python(value)
            except ValidationError as error:
                raise ValueError(f"{name}: {error.errors()[0]['msg']}") from None
        return typed

    @model_validator(mode="after")
    def _secured_as_meant(self) -> Self:
        """Credentials that the protocol would ignore mean that it is not the intended one."""
        protocol = self.security_protocol
        if "SSL" not in protocol and (self.ssl_cafile or self.ssl_certfile):
            raise ValueError("certificates need --security-protocol SSL or SASL_SSL")
        if self.ssl_keyfile and not self.ssl_certfile:
            raise ValueError("--ssl-keyfile needs --ssl-certfile")
        if "SASL" in protocol:
            self._check_login()
        elif any(value for name, value in self if name.startswith("sasl_")):
            raise ValueError("logging in needs --security-protocol SASL_SSL or SASL_PLAINTEXT")
        return self

    def _check_login(self) -> None:
        mechanism, password = self.sasl_mechanism, self.sasl_password or self.sasl_password_file
        if mechanism != "OAUTHBEARER":
            if (
                self.sasl_token_url
                or self.sasl_token_file
                or self.sasl_scope
                or self.sasl_extensions
            ):
                raise ValueError("OAuth's settings need --sasl-mechanism OAUTHBEARER")
        elif bool(self.sasl_token_url) == bool(self.sasl_token_file):
            raise ValueError("OAUTHBEARER needs either --sasl-token-url or --sasl-token-file")
        if mechanism == "AWS_MSK_IAM" and self.security_protocol != "SASL_SSL":
            raise ValueError("AWS_MSK_IAM needs --security-protocol SASL_SSL")
        needs_password = mechanism != "AWS_MSK_IAM" and not self.sasl_token_file
        if needs_password and not (mechanism and self.sasl_username and password):
            raise ValueError(
                f"{self.security_protocol} needs --sasl-mechanism, --sasl-username, "
                "and STREAMSVM_SASL_PASSWORD or --sasl-password-file"
            )


class ReadingSettings(ConnectionSettings, SchemaSettings):
    """What to read."""

    topic: tuple[Topic, ...] = Field(min_length=1, description="the topics of the records")
    label_topic: tuple[Topic, ...] = Field((), description="the topics of their late labels")
    start: Literal["earliest", "latest"] = Field(
        "earliest", description="where to start in a topic that has no saved offsets"
    )
    accept_gaps: bool = Field(
        False, description="go on when unread records were deleted or a topic was re-created"
    )
    skip_to: dict[Partition, NonNegativeInt] = Field(
        {}, description="pass over all before an offset, as TOPIC:PARTITION=OFFSET"
    )

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys(self.topic + self.label_topic))
