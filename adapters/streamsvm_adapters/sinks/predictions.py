"""Predictions as JSON Lines."""

import msgspec

from streamsvm.results import Results
from streamsvm_adapters.sinks.appending import FileSink

_encode_lines = msgspec.json.Encoder(enc_hook=str).encode_lines


class PredictionsFile(FileSink):
    """Each scored row's place and id, and the answer that it got before it was learned."""

    name = "predictions"

    def lines(self, results: Results) -> bytes:
        place, ids = results.batch.place, results.ids
        if ids is None:
            return _encode_lines({**place(i), **answer} for i, answer in results.predictions())
        return _encode_lines(
            {**place(i), "id": ids[i], **answer} for i, answer in results.predictions()
        )
