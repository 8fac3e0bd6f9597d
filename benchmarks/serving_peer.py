"""river behind FastAPI: `python -m benchmarks.serving_peer PORT FILE.jsonl` learns, then serves.

It has uvicorn's compiled loop and parser, and no access log, validation or thread pool.
"""

import sys
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from fastapi import FastAPI, Request, Response
from river import linear_model, optim, preprocessing

app = FastAPI()
model = preprocessing.StandardScaler() | linear_model.LogisticRegression(loss=optim.losses.Hinge())


def answer(record: dict[str, float]) -> dict[str, Any]:
    probability = model.predict_proba_one(record)[True]
    return {"label": probability > 0.5, "probability": probability}


@app.post("/predict")
async def predict(request: Request) -> Response:
    given = msgspec.json.decode(await request.body())
    answers = [*map(answer, given)] if isinstance(given, list) else answer(given)
    return Response(msgspec.json.encode(answers), media_type="application/json")


if __name__ == "__main__":
    for record in msgspec.json.Decoder().decode_lines(Path(sys.argv[2]).read_bytes()):
        label = record.pop("label")
        model.learn_one(record, label)
    uvicorn.run(app, port=int(sys.argv[1]), loop="uvloop", http="httptools", log_level="warning")
