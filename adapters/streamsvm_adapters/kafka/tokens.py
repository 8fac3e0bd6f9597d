"""OAuth tokens for the brokers: from a file, or by the client credentials grant of RFC 6749."""

import math
import threading
import time
from urllib.parse import quote_plus, urlencode

from streamsvm_adapters import access
from streamsvm_adapters.errors import LastingFault, Outage
from streamsvm_adapters.kafka.options import ConnectionSettings
from streamsvm_adapters.wording import plain

_UNSTATED_LIFETIME = 60


class Tokens:
    """Shared by all clients of a cluster, and safe to ask from their threads."""

    def __init__(self, settings: ConnectionSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._token = ""
        self._renew_at = self._expires_at = -math.inf

    def current(self) -> str:
        """Renewed after half its life. If the provider is down then, it serves until it expires."""
        if file := self._settings.sasl_token_file:
            if token := access.secret(None, file).strip():
                return token
            raise Outage(f"--sasl-token-file {file} is empty")  # as it is while being replaced
        with self._lock:
            try:
                if time.monotonic() >= self._renew_at:
                    self._renew()
            except Outage:
                if time.monotonic() >= self._expires_at:
                    raise
            return self._token

    def _renew(self) -> None:
        given, asked_at = self._settings, time.monotonic()
        doing = f"get a token from {given.sasl_token_url}"
        password = access.secret(given.sasl_password, given.sasl_password_file)
        login = access.basic_login(quote_plus(given.sasl_username or ""), quote_plus(password))
        form = {"grant_type": "client_credentials"}
        if given.sasl_scope:
            form["scope"] = given.sasl_scope
        tls = access.tls_context("--ssl", given.ssl_cafile)
        tls.load_default_certs()  # the provider is often public where the brokers are not
        status, body = access.ask(
            doing, str(given.sasl_token_url), login, tls, urlencode(form).encode()
        )
        answer = body if isinstance(body, dict) else {}
        if not isinstance(answer.get("access_token"), str):
            said = f", {plain(answer['error'])}" if "error" in answer else ""
            raise LastingFault(
                f"cannot {doing}: it gave none (HTTP status {status}{said}). "
                "Check --sasl-username, its password and --sasl-scope"
            )
        stated = str(answer.get("expires_in"))  # some providers send the number as text
        lifetime = float(stated) if stated.replace(".", "", 1).isdecimal() else _UNSTATED_LIFETIME
        self._token = answer["access_token"]
        self._renew_at, self._expires_at = asked_at + lifetime / 2, asked_at + lifetime
