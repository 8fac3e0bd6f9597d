"""A user's river transformers before the model."""

import math
import os
import random
import re
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from river import anomaly, base, compose, feature_extraction, stats

from streamsvm import OnlineSVM, SettingsError, replay
from streamsvm.run.pipeline.identity import keys_of
from streamsvm.run.pipeline.pickling import pickled
from streamsvm.run.run import Run
from streamsvm.settings import RunSettings
from streamsvm.store import file
from streamsvm_adapters import read
from tests.cli.data import read_lines, write_lines
from tests.library.support import PLAIN, new_run, send
from tests.lifecycle import features
from tests.lifecycle.features import HERE, payments, with_late_labels
from tests.lifecycle.kit import JOINED, RULES, answers, command, learn, models, saved, summary

BUILD = ("--pipeline", f"{HERE}:build")


def test_a_notebooks_pipeline_learns_the_same_live(state):
    records = list(payments(1500))
    notebook, right = features.card_means() | OnlineSVM(), 0
    for record in records:
        x = {name: record[name] for name in ("card", "amount")}
        right += notebook.predict_one(x) == record["label"]
        notebook.learn_one(x, record["label"])
    found = learn(state, records, "--pipeline", f"{HERE}:card_means")
    assert found["accuracy"] == right / len(records)
    assert models(state)["champion"] == (notebook[-1].weights, notebook[-1].intercept)


def test_every_process_learns_the_same_whatever_its_order_of_sets(tmp_path):
    for seed in "12":
        variables = os.environ | {"PYTHONHASHSEED": seed}
        learn(tmp_path / seed, payments(300), "--pipeline", f"{HERE}:selected", env=variables)
    assert repr(models(tmp_path / "1")) == repr(models(tmp_path / "2"))


@pytest.mark.parametrize("lag", [0, 50])
def test_with_late_labels_the_model_learns_what_it_was_served(lag):
    """The features are worked out here by hand: a card's sum counts a payment as it comes, and a
    shop's mean counts it when its label does."""
    events = with_late_labels(payments(600), lag)
    expected, served = OnlineSVM(**PLAIN), {}
    spent, labels = defaultdict(list), defaultdict(list)
    for event in events:
        if "label" in event:
            shop, x = served[event["id"]]
            expected.learn_one(x, event["label"])
            labels[shop].append(event["label"])
        else:
            card, known = spent[event["card"]], labels[event["shop"]]
            served[event["id"]] = (
                event["shop"],
                {
                    "size": math.log(event["amount"]),
                    "amount_sum_by_card": sum(a for t, a in card if t > card[-1][0] - 3600),
                    "y_bayes_mean_by_shop": (sum(known) + 0.6) / (len(known) + 2),
                },
            )
            card.append((event["t"], event["amount"]))
    run = new_run(id="id", time="t", pipeline=f"{HERE}:build", **PLAIN)
    send(run, *events)
    assert run.samples == 600
    assert run.model.weights == pytest.approx(expected.weights, rel=1e-6)


@pytest.mark.parametrize("late", [{}, {"delay": 20}, {"id": "id", "time": "t"}])
def test_a_target_mean_leaks_nothing(late, tmp_path):
    draw = random.Random(0)
    records = [{"id": n, "t": n, "key": f"k{n}", "label": draw.random() < 0.5} for n in range(2000)]
    path = write_lines(tmp_path / "a.jsonl", with_late_labels(records) if "id" in late else records)
    pipeline = feature_extraction.TargetAgg("key", stats.Mean()) | OnlineSVM()
    found = replay(read(path), pipeline, **late)
    assert found.samples == 2000
    assert found.accuracy < 0.55
    assert len(pipeline[0].state) == 2000  # the user's own object has learned


def test_a_duplicate_is_counted_once_and_an_unlabelled_record_is_counted():
    def mean_after(*records, **settings):
        run = new_run(pipeline=f"{HERE}:card_means", **settings)
        send(run, *records)
        return run.pipeline.peek({"card": "c", "amount": 0})["amount_mean_by_card"]

    one, two = ({"id": n, "card": "c", "amount": n} for n in (1, 2))
    assert mean_after(one, two) == 1.5
    assert mean_after(one, two, two, id="id") == 1.5


@pytest.mark.slow
def test_a_run_in_pieces_ends_as_an_unbroken_one(state, tmp_path):
    events, flags = with_late_labels(payments(900)), (*BUILD, *JOINED, "--challenger", "a:C=1")
    for start in range(0, len(events), 700):
        learn(state, events[start : start + 700], *flags)
    learn(tmp_path / "whole", events, *flags)
    assert (models(state), summary(state)) == (
        models(tmp_path / "whole"),
        summary(tmp_path / "whole"),
    )
    assert summary(state).rolling_accuracy > 0.85


@pytest.mark.slow
def test_the_pickle_is_loaded_only_when_the_pipeline_is_named(state):
    records = list(payments(300))
    learn(state, records[:200], *BUILD, *RULES, "--challenger", "a:C=1")
    learn(state, records[200:], *BUILD)
    stored = file.read(state / "checkpoint")
    for steps in ("supervised", "unsupervised"):
        stored["pipeline"][steps] = dict.fromkeys(stored["pipeline"][steps], b"no pickle")
    stored["settings"]["pipeline"] = stored["learned_under"]["pipeline"] = "not_there:build"
    stored["pipeline"]["name"] = "not_there:build"
    file.write(state / "checkpoint", stored)

    for works in (["inspect"], ["versions"], ["promote", "a"], ["rollback", "--to", "200"]):
        command(works[0], state, *works[1:])
    assert OnlineSVM.load(state).weights
    path = saved(state, records)
    for needs in (["replay", path, "--state"], ["predict", path, "--state"], ["serve"]):
        for flags in ((), BUILD):
            assert "--pipeline not_there:build" in command(*needs, state, *flags, status=2).stderr


def test_questions_change_nothing():
    def ending(asks):
        run = new_run(pipeline=f"{HERE}:projected", ignore=["id", "t"])
        for n, record in enumerate(payments(50)):
            if asks:
                assert "score" in run.view.predict([{"amount": 1.0, f"new{n}": 2.0}])[0]
            send(run, record | {f"later{n // 10}": 1.0})
        return run.model.weights, pickled(run.pipeline)

    assert ending(asks=True) == ending(asks=False)


@pytest.mark.slow
def test_predict_and_the_port_answer_as_the_stream_would(state, tmp_path):
    *records, last = payments(400)
    learn(state, records, *BUILD, *RULES)
    [predicted] = answers(state, [last], *BUILD)
    run = new_run(pipeline=f"{HERE}:build", ignore=["id"], time="t")
    send(run, *records)
    learn(state, [last], *BUILD, "--predictions", tmp_path / "served.jsonl")
    [served] = read_lines(tmp_path / "served.jsonl")
    assert predicted["score"] == served["score"] == run.view.predict([last])[0]["score"]


@pytest.mark.parametrize("late", [{}, {"delay": 3}, {"id": "id"}])
def test_a_record_on_which_it_raises_is_rejected_and_leaves_no_trace(late, tmp_path):
    def ending(records):
        steps = [
            feature_extraction.Agg(on, "card", stats.Mean()) for on in ("amount", "fee", "tip")
        ]
        model = compose.TransformerUnion(*steps) | OnlineSVM()
        rows = [{"id": n, "card": "c", "label": n % 2 == 0} | one for n, one in records]
        return replay(
            read(write_lines(tmp_path / f"{len(rows)}.jsonl", rows)), model, **late
        ), model[-1].weights

    good = [(n, {"amount": n, "fee": 2 * n, "tip": 1}) for n in range(20)]
    bad = [(20, {"amount": 99, "tip": 99}), (22, {"amount": 99, "fee": "free", "tip": 99})]
    found, weights = ending(good[:5] + bad + good[5:])
    assert found.rejected_by_reason == {"pipeline": 2}
    assert weights == ending(good)[1]


@pytest.mark.slow
def test_a_step_gets_the_time_by_name_from_any_format(state, tmp_path):
    records = [{"t": 3600 * n, "label": n % 24 < 6} for n in range(100)]
    table = tmp_path / "a.csv"
    table.write_text("t,label\n" + "".join(f"{one['t']},{one['label']}\n" for one in records))
    flags = ("--pipeline", f"{HERE}:hour", "--time", "t")
    learn(state, records, *flags)
    command("replay", table, "--state", tmp_path / "other", *flags)
    assert models(state) == models(tmp_path / "other")
    assert models(state)["champion"][0]["hour"] < 0


def test_text_reaches_a_vectorizer_whatever_it_spells(state, tmp_path):
    table, flags = tmp_path / "a.csv", ("--state", state, "--pipeline", f"{HERE}:words")
    table.write_text("text,label\nwin big,1\n645,0\n12:30,0\nNone,0\n?,0\nwin big,1\n")
    command("replay", table, *flags)
    assert (summary(state).samples, summary(state).rejected) == (6, 0)
    assert "645" in models(state)["champion"][0]
    assert '"win big":' in command("predict", table, *flags, "--explain").stdout


def test_labels_that_are_words_reach_a_target_mean_as_numbers():
    run = new_run(pipeline=f"{HERE}:build", time="t", labels=["fine", "fraud"])
    send(run, *({**one, "label": ["fine", "fraud"][one["label"]]} for one in payments(1000)))
    assert run.summary().rolling_accuracy > 0.85


def test_an_anomaly_filter_keeps_a_sample_from_the_model():
    class Largest(base.AnomalyDetector):
        def learn_one(self, x):
            pass

        def score_one(self, x):
            return max(x.values())

    model = anomaly.ThresholdFilter(Largest(), threshold=10) | OnlineSVM(**PLAIN)
    replay([({"a": 1}, True), ({"b": 99}, True)], model)
    assert set(model[-1].weights) == {"a"}


@pytest.mark.slow
def test_an_edited_pipeline_keeps_the_state_of_its_unchanged_steps(state, tmp_path):
    module = tmp_path / "mine.py"
    text = (
        "from river import compose, feature_extraction as fx, stats\n"
        "def build():\n    return fx.TargetAgg('shop', stats.Mean()) + compose.Select({})\n"
    )
    flags, records = ("--pipeline", "mine:build", *RULES), list(payments(1100))
    module.write_text(text.format("'amount'"))
    learn(state, records[:1000], *flags, cwd=tmp_path)
    module.write_text(text.format("'amount', 'card'"))
    path = saved(state, records[1000:])
    refusal = command("predict", path, "--state", state, *flags, status=2, cwd=tmp_path)
    assert "not those that were stored" in refusal.stderr
    found = learn(state, records[1000:], *flags, "--window", 100, cwd=tmp_path)
    assert found["rolling_accuracy"] > 0.85
    assert "card=c1" in models(state)["champion"][0]


@pytest.mark.slow
def test_whoever_answers_with_other_code_than_the_model_learns_with_is_told(state, tmp_path):
    module, flags = tmp_path / "mine.py", ("--pipeline", "mine:build")
    text = "from river import compose\nbuild = lambda: compose.FuncTransformer(lambda x: {})\n"
    asking = ("predict", saved(state, payments(1)), "--state", state, *flags)
    module.write_text(text.format("{'a': x['amount']}"))
    learn(state, payments(50), *flags, cwd=tmp_path)
    assert not command(*asking, cwd=tmp_path).stderr
    module.write_text(text.format("{'a': x['amount'] / 100}"))
    assert "its features may differ" in command(*asking, cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_mended_pipeline_gets_the_records_that_it_rejected(state, tmp_path):
    module, path = tmp_path / "mine.py", saved(state, payments(50))
    text = "from river import compose\nbuild = lambda: compose.FuncTransformer(lambda x: {})\n"
    replaying = ("replay", path, "--state", state, "--pipeline", "mine:build")
    module.write_text(text.format("{'a': x['amonut']}"))
    assert "KeyError" in command(*replaying, status=1, cwd=tmp_path).stderr
    module.write_text(text.format("{'amount': x['amount']}"))
    command(*replaying, cwd=tmp_path)
    assert (summary(state).samples, summary(state).rejected) == (50, 0)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("features.py", "MODULE:FUNCTION"),
        ("not_there:build", "No module named"),
        (f"{HERE}:nothing", "has no attribute"),
        (f"{HERE}:with_a_model", "without the model"),
        (f"{HERE}:a_class", r"write StandardScaler\(\)"),
        (f"{HERE}:uncopiable", "cannot pickle"),
    ],
)
def test_a_wrong_name_is_refused(name, cause):
    with pytest.raises(SettingsError, match=cause):
        Run.of(RunSettings.of({"pipeline": name}))


def test_a_step_need_not_derive_from_rivers_classes():
    run = new_run(pipeline=f"{HERE}:Homemade")
    send(run, *payments(20))
    assert run.pipeline.stateful["Homemade()"].transformer.seen == run.samples == 20


def test_a_name_that_no_checkpoint_could_hold_is_rejected():
    results = send(new_run(pipeline=f"{HERE}:named_by_sets"), *payments(1))
    assert "use strings, numbers or tuples" in str(results.errors[0])


@pytest.mark.parametrize("make", [Path, re.compile, Decimal, str.encode, lambda n: np.ones(int(n))])
def test_a_step_with_another_argument_is_another_step(make):
    first, same, other = (keys_of([features.Homemade(make(text))]) for text in "112")
    assert first == same != other


def test_a_step_that_cannot_be_stored_stops_the_start(state):
    flags = ("--state", state, "--pipeline", f"{HERE}:Unpicklable")
    assert (
        "cannot be pickled" in command("replay", saved(state, payments(5)), *flags, status=2).stderr
    )


@pytest.mark.parametrize("flag", [BUILD, ("--challenger", "a:C=1")])
def test_spark_refuses_with_the_reason(flag, state, tmp_path):
    done = command("spark", "--input", tmp_path / "in", "--state", state, *flag, status=2)
    assert f"{flag[0]} cannot work on Spark" in done.stderr
