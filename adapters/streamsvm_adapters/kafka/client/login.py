"""TLS and SASL, as kafka-python's settings."""

import ssl
from importlib.util import find_spec
from typing import Any

from kafka.errors import KafkaConnectionError, SaslAuthenticationFailedError
from kafka.net.sasl.oauth import AbstractTokenProvider

from streamsvm.errors import SettingsError, StreamsvmError
from streamsvm_adapters.access import secret, tls_context
from streamsvm_adapters.errors import Outage
from streamsvm_adapters.kafka.options import ConnectionSettings
from streamsvm_adapters.kafka.tokens import Tokens


class Login:
    def __init__(self, settings: ConnectionSettings) -> None:
        self._settings = settings
        self._tokens = Tokens(settings) if settings.sasl_mechanism == "OAUTHBEARER" else None
        if settings.sasl_mechanism == "AWS_MSK_IAM":
            _check_aws()

    def client_settings(self) -> dict[str, Any]:
        """Files are read for each new client, so that a rotated secret is picked up."""
        given = self._settings
        config: dict[str, Any] = {
            "security_protocol": given.security_protocol,
            "ssl_context": self._tls() if "SSL" in given.security_protocol else None,
            "sasl_mechanism": given.sasl_mechanism,
            "sasl_plain_username": given.sasl_username,
            "sasl_plain_password": secret(given.sasl_password, given.sasl_password_file),
        }
        if self._tokens:
            self._tokens.current()  # here, a failure reaches the user as it is
            config["sasl_oauth_token_provider"] = _Provider(self._tokens, given.sasl_extensions)
        return config

    def _tls(self) -> ssl.SSLContext:
        given = self._settings
        password = secret(given.ssl_password, given.ssl_password_file)
        files = given.ssl_cafile, given.ssl_certfile, given.ssl_keyfile
        context = tls_context("--ssl", *files, password)
        context.check_hostname = given.client.get("ssl_check_hostname", True)
        try:
            if ciphers := given.client.get("ssl_ciphers"):
                context.set_ciphers(ciphers)
        except ssl.SSLError as error:
            raise SettingsError(f"cannot use ssl_ciphers: {error}") from None
        return context


class _Provider(AbstractTokenProvider):  # type: ignore[misc]
    """Asked for each new connection, and whenever a broker wants a login renewed."""

    def __init__(self, tokens: Tokens, extensions: dict[str, str]) -> None:
        self._tokens, self._extensions = tokens, extensions

    def token(self) -> str:
        """The client's threads expect only errors of its own."""
        try:
            return self._tokens.current()
        except (Outage, OSError) as error:
            raise KafkaConnectionError(str(error)) from None
        except StreamsvmError as error:
            raise SaslAuthenticationFailedError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self._extensions


def _check_aws() -> None:
    """Without these, kafka-python fails in ways that look like an outage."""
    if not find_spec("botocore"):
        raise SettingsError("AWS_MSK_IAM needs botocore: install streamsvm with its `aws` extra")
    from botocore.exceptions import BotoCoreError
    from botocore.session import Session

    try:
        session = Session()
        if not session.get_config_variable("region"):
            raise SettingsError("AWS_MSK_IAM needs the cluster's region: set AWS_DEFAULT_REGION")
        if session.get_credentials() is None:
            raise SettingsError("AWS_MSK_IAM finds no AWS credentials")
    except BotoCoreError as error:
        raise SettingsError(f"AWS_MSK_IAM: {error}") from None
