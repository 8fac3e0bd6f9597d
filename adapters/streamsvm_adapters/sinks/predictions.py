"""Predictions as JSON Lines."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from streamsvm.results import Results
from streamsvm_adapters.sinks.appending import FileSink

_encode_lines = msgspec.json.Encoder(enc_hook=str).encode_lines


class PredictionsFile(FileSink):
    """Each scored row's place and id, and the answer that it got before it was learned."""

    name = "predictions"

    def lines(self, results: Results) -> bytes:
        try:
            return _encode_lines(_records(results))
        except UnicodeEncodeError:  # a file's name need not be UTF-8, and only json escapes that
            return "".join(json.dumps(r, default=str) + "\n" for r in _records(results)).encode()


def _records(results: Results) -> Iterator[dict[str, Any]]:
    place, ids, explanations = results.batch.place, results.ids, results.explanations
    answers: Iterator[tuple[int, Mapping[str, Any]]] = results.predictions()
    if explanations:
        answers = ((i, {**answer, **explanations[i]}) for i, answer in answers)
    if ids is None:
        return ({**place(i), **answer} for i, answer in answers)
    return ({**place(i), "id": ids[i], **answer} for i, answer in answers)
