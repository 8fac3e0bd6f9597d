"""What it takes to reach a service: secrets, TLS, and a request to a JSON API."""

import base64
import http.client
import ssl
import urllib.error
import urllib.request
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr
from pydantic_core import from_json

from streamsvm.errors import SettingsError
from streamsvm_adapters.errors import LastingFault, Outage
from streamsvm_adapters.wording import plain

_SECONDS = 5
_MOST_BYTES = 2**25


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValueError("a URL cannot hold a login, which would show in logs: see --help")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be a URL that begins with https:// or http://")
    return url.rstrip("/")


Url = Annotated[str, AfterValidator(_checked_url)]


def secret(value: SecretStr | None, file: Path | None) -> str:
    """The file is read at each call, so that a rotated secret is picked up."""
    if file is None:
        return value.get_secret_value() if value else ""
    try:
        return file.read_text("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise SettingsError(f"{file} is not UTF-8 text") from None


def basic_login(user: str, password: str) -> str:
    """The value of an `Authorization` header."""
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def tls_context(
    flag: str,
    cafile: Path | None,
    certfile: Path | None = None,
    keyfile: Path | None = None,
    password: str = "",
) -> ssl.SSLContext:
    """`flag` is what the names of these settings begin with, such as `--ssl`."""
    source = f"{flag}-cafile {cafile}"
    try:
        context = ssl.create_default_context(cafile=cafile)
        if certfile:
            source = f"{flag}-certfile {certfile} with its key and password"
            context.load_cert_chain(certfile, keyfile, password)
    except OSError as error:
        raise SettingsError(f"cannot use {source}: {error.strerror or error}") from None
    if cafile:
        # Since Python 3.13 the check is strict, and refuses a CA from plain `openssl req -x509`.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def ask(
    doing: str, url: str, authorization: str, tls: ssl.SSLContext, form: bytes | None = None
) -> tuple[int, Any]:
    """GET, or POST a `form`. Returns the status and the JSON body, which is None if it is none.

    Raises `Outage` if the service may answer later, and `LastingFault` if it is not trusted.
    """
    request = urllib.request.Request(url, form, {"Accept": "application/json"})
    if not authorization.isascii() or not authorization.isprintable():
        raise LastingFault(f"cannot {doing}: the token holds a line break or a foreign character")
    if authorization:
        request.add_unredirected_header("Authorization", authorization)
    try:
        try:
            response = urllib.request.urlopen(request, timeout=_SECONDS, context=tls)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            status, body = response.status, response.read(_MOST_BYTES)
    except (OSError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        fault = LastingFault if isinstance(cause, ssl.SSLCertVerificationError) else Outage
        raise fault(f"cannot {doing}: {plain(cause, 300)}") from None
    if status >= 500 or status in (408, 429):
        raise Outage(f"cannot {doing}: the answer was HTTP status {status}")
    try:
        return status, from_json(body)
    except ValueError:
        if status == 200 and body[:1] == b"{":
            raise Outage(f"cannot {doing}: the answer was cut short") from None
        return status, None
