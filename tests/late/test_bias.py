"""Classes whose labels come at different speeds sway neither the model nor its metrics."""

import json

import numpy as np
import pytest

from streamsvm import OnlineSVM, replay
from streamsvm_adapters import read
from tests.late.shop import CASES, DAY, Shop, feed, frauds_counted
from tests.library.support import new_run, state
from tests.support import streamsvm

pytestmark = pytest.mark.slow

SHOPS = [
    {},
    {"lean": -5.5, "max_age": 3600, "seed": 1},
    {"lean": -1.0, "max_age": 90 * DAY, "orders": 6000, "seed": 2},
]


def worst_surplus(shop, run, events):
    """The most by which the counted frauds ever differ from those among as many oldest orders."""
    worst = 0
    for start in range(0, len(events), 500):
        feed(run, events[start : start + 500])
        summary = run.summary()
        surplus = frauds_counted(summary) - shop.frauds_among_oldest(summary.samples)
        worst = max(worst, abs(surplus))
    return worst


def in_flight(shop):
    """About the surplus that learning each label on arrival would reach."""
    return shop.frauds[shop.live].sum() / 3 / 2


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("options", SHOPS)
def test_the_orders_are_judged_at_equal_ages(name, options):
    shop = Shop(**options)
    events, settings = shop.case(name)
    run = shop.trained_run(**settings)
    allowed = 0 if "expired_label" in settings else 0.1 * in_flight(shop)
    assert worst_surplus(shop, run, events) <= allowed
    summary = run.summary()
    assert summary.samples >= np.sum(shop.times < shop.times[-1] - 1.01 * shop.max_age)
    assert 0.7 <= summary.judged_age_seconds / shop.max_age <= 1.01
    assert not [name for name in run.model.weights if "reason" in name]


@pytest.mark.parametrize("name", CASES)
def test_from_files_the_model_is_the_one_that_the_truth_would_teach(name, tmp_path):
    shop = Shop(orders=6000)
    events, settings = shop.case(name)
    flags = [f"--{key}={value}".replace("_", "-") for key, value in settings.items()]
    flags += [f"--{key}={value}".replace("_", "-") for key, value in shop.settings.items()]
    for day, records in enumerate([shop.history(), events]):
        path = tmp_path / f"{day}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        out = ["--predictions", tmp_path / f"answers-{day}.jsonl", "--json"]
        done = streamsvm("replay", path, "--state", tmp_path / "state", *flags, *out)
        assert done.returncode == 0, done.stderr
    assert ("Raise --max-pending" in done.stderr) == (name == "too many wait")

    summary = json.loads(done.stdout)
    assert abs(sum(summary["confusion"][1]) - shop.frauds_among_oldest(summary["samples"])) <= 1
    lines = (tmp_path / "answers-1.jsonl").read_text().splitlines()
    stated = np.array([json.loads(line)["probability"] for line in lines])
    assert len(stated) == len(shop.live)
    for part in np.array_split(np.arange(len(stated)), 3):
        assert 0.4 < stated[part].mean() / shop.chances[shop.live][part].mean() < 2.5
    assert not [name for name in OnlineSVM.load(tmp_path / "state").weights if "reason" in name]


@pytest.mark.parametrize("trained", [True, False])
@pytest.mark.parametrize("labelled", [1.0, 0.2])
@pytest.mark.parametrize("options", SHOPS)
def test_labels_that_come_equally_fast_are_learned_as_they_come(options, labelled, trained):
    shop = Shop(**options)
    chosen = [n for n in shop.live if shop.random.random() < labelled]
    events = shop.stream([shop.label(n, shop.lags[n], shop.frauds[n]) for n in chosen])
    run = shop.trained_run() if trained else new_run(**shop.settings)
    for start in range(0, len(events), 200):
        feed(run, events[start : start + 200])
        assert run.summary().held == 0
    assert run.summary().late_labels == run.samples - trained * shop.live.start > 100


def test_long_runs_of_one_class_are_not_held_while_no_label_overtakes_a_record():
    classes = [n // 150 % 2 == 0 for n in range(1500)]
    delayed, joined = new_run(delay=40), new_run(id="id")
    feed(delayed, [{"x": n % 7, "label": y} for n, y in enumerate(classes)])
    for n in range(len(classes)):
        late = [{"id": n - 40, "label": classes[n - 40]}] if n >= 40 else []
        feed(joined, [{"id": n, "x": n % 7}, *late])
    assert state(joined.model) == state(delayed.model)


@pytest.mark.parametrize("clock", [{"time": "t"}, {"time": None, "ignore": ["t"]}])
def test_a_new_model_is_not_taught_the_quick_class_alone(clock):
    shop = Shop(lean=-2.5)
    shop.live = range(len(shop.orders))
    events, _ = shop.case("frauds are known sooner")
    run = new_run(**shop.settings | clock)
    assert worst_surplus(shop, run, events) <= 25 < in_flight(shop) / 10
    assert run.samples > 0.7 * len(shop.orders)


def test_the_common_class_may_be_the_quick_one():
    shop = Shop(lean=-2.5)
    events = shop.stream(shop.chargebacks() + shop.clearances(0.002))
    assert worst_surplus(shop, shop.trained_run(), events) <= 0.15 * in_flight(shop)


def test_labels_that_are_often_corrected_are_given_the_time_for_it():
    shop = Shop(lean=-2.5)
    events, _ = shop.case("labels are corrected")
    run = shop.trained_run()
    feed(run, events)
    summary = run.summary()
    missing = shop.frauds_among_oldest(summary.samples) - frauds_counted(summary)
    assert 0 <= missing <= 0.05 * in_flight(shop)
    assert summary.model_version - summary.samples < 0.2 * summary.corrections


def test_a_class_whose_labels_slow_down_is_waited_for():
    shop = Shop(orders=36_000, lean=-2.5)
    turn = shop.live[len(shop.live) // 3]
    lags = [0.85 if n > turn and not shop.frauds[n] else 0.01 for n in range(len(shop.orders))]
    labels = [shop.label(n, lags[n] * shop.max_age, shop.frauds[n]) for n in shop.live]
    assert worst_surplus(shop, shop.trained_run(), shop.stream(labels)) <= 0.1 * in_flight(shop)


def test_one_quick_class_among_many_is_held():
    random, run = (
        np.random.default_rng(0),
        new_run(id="id", time="t", max_age=3000, multiclass=True),
    )
    classes = random.choice(["keep", "return", "swap"], 8000, p=[0.6, 0.3, 0.1]).tolist()
    events = [{"id": n, "t": n, "x": n % 5} for n in range(len(classes))]
    for n, y in enumerate(classes):
        events.append({"id": n, "t": n + (10.5 if y == "swap" else 2000.5), "label": y})
    feed(run, sorted((event for event in events if event["t"] < 8000), key=lambda e: e["t"]))
    summary = run.summary()
    swaps = sum(summary.confusion[summary.classes.index("swap")])
    assert summary.samples > 5000
    assert abs(swaps - classes[: summary.samples].count("swap")) <= 20


@pytest.mark.parametrize("name", ["labels have a reason", "frauds are known sooner"])
def test_iterating_gives_the_samples_that_a_run_learns(name, tmp_path):
    shop = Shop(orders=3000, lean=-2.0)
    events, settings = shop.case(name)
    path = tmp_path / "orders.jsonl"
    path.write_text("".join(json.dumps(one) + "\n" for one in shop.history() + events))
    stream = read(path, **shop.settings, **settings)
    summary, pairs = replay(stream), list(stream)
    assert len(pairs) == summary.samples + summary.held
    assert all({"basket", "courier"} <= x.keys() and "reason" not in x for x, _ in pairs)
    assert sum(y for _, y in pairs[: summary.samples]) == frauds_counted(summary)
    truths = {
        (one["basket"], one["courier"], y) for one, y in zip(shop.orders, shop.frauds, strict=True)
    }
    assert {(x["basket"], x["courier"], y) for x, y in pairs} <= truths
