"""`POST /predict` and `/explain`: the answer to one record, or to each of a list."""

from codecs import BOM_UTF8
from http import HTTPStatus
from typing import Any

from pydantic_core import from_json

from streamsvm.errors import RecordError
from streamsvm.model.prediction import Prediction
from streamsvm.protocols import RunView
from streamsvm.records.decoding import parse_json
from streamsvm_adapters.http.response import Response
from streamsvm_adapters.messages.envelopes import Envelopes

MAX_RECORDS = 10_000


def predict(run: RunView, body: bytes, explained: bool = False) -> Response:
    """A list gets a list in the same order, with an error in the place of each refused record."""
    body = body.removeprefix(BOM_UTF8)
    many = body.lstrip().startswith(b"[")
    try:
        records = _parse_list(body) if many else [parse_json(body)]
        if any("op" in record or "payload" in record for record in records):
            records = _opened(records, Envelopes(run.settings))
    except RecordError as error:
        large = error.reason == "too_large"
        status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE if large else HTTPStatus.BAD_REQUEST
        return Response.json(status, _shown(error))
    results = run.predict(records, explained)
    refused = results and all(isinstance(result, RecordError) for result in results)
    status = HTTPStatus.UNPROCESSABLE_ENTITY if refused else HTTPStatus.OK
    return Response.json(status, [*map(_shown, results)] if many else _shown(results[0]))


def _parse_list(body: bytes) -> list[dict[str, Any]]:
    try:
        records: list[Any] = from_json(body, cache_strings="keys")
    except ValueError as error:
        raise RecordError(f"not JSON in UTF-8: {error}", "unreadable") from None
    if len(records) > MAX_RECORDS:
        raise RecordError(f"the list is over the limit of {MAX_RECORDS:,} records", "too_large")
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise RecordError(f"item {index} of the list is not a JSON object", "unreadable")
    return records


def _opened(records: list[dict[str, Any]], envelopes: Envelopes) -> list[dict[str, Any]]:
    opened = [row for record in records if (row := envelopes.open(record)) is not None]
    if len(opened) < len(records):
        raise RecordError("a deletion holds no record to predict", "unreadable")
    return opened


def _shown(result: Prediction | RecordError) -> object:
    if isinstance(result, RecordError):
        return {"error": str(result), "reason": result.reason}
    return result
