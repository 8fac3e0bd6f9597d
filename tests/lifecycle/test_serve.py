"""Replicas, explanations, and saved models in the place of a state folder."""

import json
import shutil

import pytest

from streamsvm import MulticlassSVM, OnlineSVM, StateError
from streamsvm.run.resuming import StateFolder
from tests.cli.data import records
from tests.library.support import new_run, send, train
from tests.lifecycle.features import HERE, payments
from tests.lifecycle.kit import RULES, answers, command, learn, models, summary


def saved_model(path, count=500, **parameters):
    samples = [(one, one.pop("label")) for one in records(count)]
    model = train(OnlineSVM(**parameters), samples)
    model.save(path)
    return model


@pytest.mark.slow
def test_a_replica_follows_the_folder_and_outlasts_a_damaged_one(state, serve):
    flags, [question] = ("--pipeline", f"{HERE}:build"), payments(1, seed=7)
    state.mkdir()
    replica = serve(state, *flags)
    replica.becomes("starting")
    for run in (1, 2):
        learn(state, payments(200, run, 200 * run), *flags, *RULES)
        replica.until(lambda run=run: replica.ask(question).get("model_version") == 200 * run)
        assert replica.ask(question).items() <= answers(state, [question], *flags)[0].items()
    command("rollback", state, "--to", 200)
    replica.until(lambda: replica.metric("model_version") == 401)

    for name in ("checkpoint.previous", "checkpoint"):
        (state / name).write_bytes(b"damaged")
    replica.becomes("stale")
    assert replica.ask(question)["model_version"] == 401
    assert "streamsvm_accuracy" not in replica.get("/metrics")
    replica.stop()


@pytest.mark.slow
def test_a_replica_is_stale_while_the_latest_checkpoint_is_damaged_or_gone(state, serve):
    for seed in range(2):
        learn(state, records(100, seed))
    replica, sound = serve(state), (state / "checkpoint").read_bytes()
    replica.becomes("serving")
    for harm in (lambda: (state / "checkpoint").write_bytes(b""), lambda: shutil.rmtree(state)):
        harm()
        replica.becomes("stale")
        assert replica.ask({"a": 1})["model_version"] in (100, 200)
        state.mkdir(exist_ok=True)
        (state / "checkpoint").write_bytes(sound)
        replica.becomes("serving")


def test_no_folder_is_made_beside_a_file_that_is_no_model(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,label\n")
    with pytest.raises(StateError, match="not saved by streamsvm"), StateFolder(path):
        pass
    assert [*tmp_path.iterdir()] == [path]


def test_a_replica_serves_a_saved_model_and_its_next_save(tmp_path, serve):
    path, x = tmp_path / "model.svm", {"a": 0.3, "b": 55, "shop": "north"}
    model = saved_model(path)
    replica = serve(path)
    explained = replica.ask(x, "/explain")
    assert explained["score"] == model.decision_one(x)
    assert sum(explained["contributions"].values()) + explained["remainder"] == pytest.approx(
        explained["score"]
    )
    model = saved_model(path, 600)
    replica.until(lambda: replica.ask([x])[0]["score"] == model.decision_one(x))
    assert sorted(one.name for one in tmp_path.iterdir()) == ["model.replica.log", "model.svm"]
    assert "there is no" in command("serve", tmp_path / "mistyped", status=1).stderr


def test_contributions_are_the_weights_times_the_values(tmp_path):
    path, model = tmp_path / "model.svm", OnlineSVM(adaptive=False)
    model.learn_one({f"f{n}": n - 7.25 for n in range(15)}, True)
    model.save(path)
    x = {f"f{n}": 2.0 for n in range(15)}
    [answer] = answers(path, [x], "--explain")
    terms = sorted(((name, 2 * w) for name, w in model.weights.items()), key=lambda t: -abs(t[1]))
    assert list(answer["contributions"].items()) == terms[:10]
    assert answer["remainder"] == pytest.approx(sum(w for _, w in terms[10:]) + model.intercept)


@pytest.mark.parametrize("settings", [{}, {"multiclass": True}, {"kernel": "poly"}])
def test_an_explanation_is_of_the_model_as_it_is_now(settings):
    run, x = new_run(**settings), {"a": 2.0, "b": 50}
    assert run.view.predict([x], explained=True)[0]["contributions"] == {}
    for seed in range(2):
        send(run, *(one | {"label": abs(one["a"]) > 1} for one in records(2000, seed)))
        [answer] = run.view.predict([x], explained=True)
        name, largest = next(iter(answer["contributions"].items()))
        assert "a" in name
        assert largest > 0
        assert largest == pytest.approx(
            float(run.model.debug_one(x).split(name)[1].split()[2]), abs=1e-4
        )


def test_a_run_starts_from_a_saved_model_and_leaves_it_alone(tmp_path):
    path, more = tmp_path / "model.svm", list(records(300, seed=1))
    model = saved_model(path, C=3)
    before = path.read_bytes()
    assert learn(path, more[:100])["model_version"] == 600
    assert learn(path, more[100:])["samples"] == 300
    train(model, [(one, one.pop("label")) for one in more])
    assert models(tmp_path / "model.svm.state")["champion"][0] == model.weights
    assert (path.read_bytes(), summary(path).model_version) == (before, 500)


def test_inspect_and_versions_open_a_saved_model(tmp_path):
    path, model = tmp_path / "model.svm", MulticlassSVM(labels=("x", "y"), class_weight={"x": 2})
    model.learn_one({("new", "york"): 1}, "x")
    model.learn_one({("new", "york"): 0}, "y")
    model.save(path)
    shown = command("inspect", path, "--report", tmp_path / "report.html").stdout
    assert "labels=x,y class_weight=x=2.0" in shown
    assert "new york" in shown
    assert not set("{[") & set(shown)
    assert json.loads(command("inspect", path, "--json").stdout)["model_version"] == 2
    assert "current" in command("versions", path).stdout
    assert "one saved model" in command("rollback", path, "--to", 1, status=2).stderr


def test_inspect_says_in_words_where_the_stream_stands(state):
    learn(state, records(20), "--categorical", "shop,b")
    shown = command("inspect", state).stdout
    assert ".jsonl, read to its end" in shown
    assert "categorical=shop,b" in shown
    assert not set("{['\"") & set(shown)
