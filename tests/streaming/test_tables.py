"""A backlog that is read as columns teaches what its messages would one by one."""

import json
from datetime import UTC, datetime

import pytest

from streamsvm.protocols import Batch
from streamsvm_adapters.kafka.tables import FEWEST, MessageTables
from streamsvm_adapters.messages.decoder import Decoder
from streamsvm_adapters.messages.message import Message
from tests.library.support import new_run, state
from tests.streaming.kit import encoded, samples


def story(late):
    for n, record in enumerate(samples(8 * FEWEST)):
        at = datetime.fromtimestamp(1.7e9 + 900 * n, UTC).isoformat()
        record = {"id": n, "at": at, "card": {"age": n % 9, "kind": f"é{n % 3}"}, **record}
        if n % 7 == 0:
            record["a"] = [None, "n/a", "1.5", 2**70][n % 4]
        label = {"id": n, "at": at, "label": record.pop("label")} if late else None
        yield from filter(None, [record, label])


def messages_of(values):
    return [Message("t", 0, n, n, b"%d" % n, encoded(value)) for n, value in enumerate(values)]


def learn(messages, as_tables, **settings):
    run, answers, count = new_run(**settings), [], 0
    tables, decoder = MessageTables(run.schema), Decoder(run.schema.rules, {}, "")
    for start in range(0, len(messages), FEWEST):
        part = messages[start : start + FEWEST]
        table = tables.table(part) if as_tables else None
        count += table is not None
        results = run.process(Batch(*decoder.decode(part)) if table is None else Batch(table))
        answers += [*results.predictions(), *(error.reason for error in results.errors.values())]
    return count, (state(run.model), run.summary(), answers)


ODD = {
    "nothing": lambda record: record,
    "a tombstone": lambda record: None,
    "an empty value": lambda record: b"",
    "no JSON": lambda record: b"{",
    "no UTF-8": lambda record: encoded(record).replace(b"\\u00e9", b"\xff") + b"\xff",
    "several lines": lambda record: json.dumps(record, indent=1).encode(),
    "two records": lambda record: encoded(record) + b"\n" + encoded(record),
    "another order": lambda record: dict(reversed(record.items())),
    "a new field": lambda record: record | {"coupon": 3},
    "an envelope": lambda record: {"schema": None, "payload": record},
}


@pytest.mark.parametrize("late", [False, True], ids=["at once", "late"])
@pytest.mark.parametrize("odd", ODD)
def test_the_model_and_the_answers_are_the_same(odd, late):
    values, settings = list(story(late)), {"time": "at", "id": "id" if late else None}
    values[3 * FEWEST + 10] = ODD[odd](values[3 * FEWEST + 10])
    tables, outcome = learn(messages_of(values), True, **settings)
    assert tables >= 6
    assert outcome == learn(messages_of(values), False, **settings)[1]


def test_the_letter_case_of_a_field_counts_in_a_backlog_too():
    values = [
        {"a" if n < FEWEST else "A": record["a"], "label": record["label"]}
        for n, record in enumerate(samples(3 * FEWEST))
    ]
    assert learn(messages_of(values), True)[1] == learn(messages_of(values), False)[1]


def test_a_time_is_read_alone_or_left_to_the_decoder():
    tables = MessageTables(new_run(time="at").schema)
    values = [{"x": {"at": 1}, "at": "1970-01-01T00:01:00Z"}, {"x": {"at": 1}}, None, b"\xff", [1]]
    assert list(map(tables.time_of, messages_of(values))) == [60, None, None, None, None]
