"""Other settings on the same records, their comparison with the champion, and promotion."""

import random

import pytest

from streamsvm import SettingsError, replay
from streamsvm.metrics.comparison import Comparison
from streamsvm.metrics.summary import Quality
from streamsvm.settings import RunSettings
from streamsvm_adapters.cli.flags import read_options
from streamsvm_adapters.http.metrics import of_summary
from streamsvm_adapters.wording import changes
from tests.cli.data import read_lines, records
from tests.library.support import new_run, send, stream
from tests.lifecycle.features import payments, with_late_labels
from tests.lifecycle.kit import JOINED, accuracy, answers, command, learn, models, summary

RIVALS = {"tight": {"C": 0.001}, "plain": {"adaptive": False}, "poly": {"kernel": "poly"}}


def corrected(events):
    """Every tenth label is followed by its opposite."""
    for n, event in enumerate(events):
        yield event
        if "label" in event and n % 10 == 0:
            yield event | {"label": not event["label"]}


def of_three_classes(events):
    return [one | {"label": one["shop"] if one["label"] else "none"} for one in events]


CASES = {
    "at once": ({"ignore": ["id", "t"]}, lambda: list(payments(800))),
    "delayed": ({"ignore": ["id", "t"], "delay": 30}, lambda: list(payments(800))),
    "joined": ({"id": "id", "time": "t"}, lambda: [*corrected(with_late_labels(payments(800)))]),
    "many classes": ({"multiclass": True}, lambda: of_three_classes(records(800))),
}


@pytest.mark.parametrize("case", CASES)
def test_each_model_does_as_it_would_alone(case):
    settings, events = CASES[case][0], CASES[case][1]()
    together, champion = new_run(**settings, challenger=RIVALS), new_run(**settings)
    served, expected = (list(send(run, *events).predictions()) for run in (together, champion))
    assert served == expected
    assert together.summary().model_copy(update={"challengers": {}}) == champion.summary()
    for name, rival in RIVALS.items():
        alone = new_run(**settings, **rival)
        send(alone, *events)
        assert together.challengers.models()[name].weights == alone.model.weights
        ours, theirs = together.summary().challengers[name], alone.summary()
        for figure in (*Quality.model_fields, "samples", "confusion"):
            assert getattr(ours, figure) == getattr(theirs, figure), figure
        lead = theirs.accuracy - champion.summary().accuracy
        assert ours.accuracy_lead.lead == pytest.approx(lead)
        if theirs.log_loss is not None:
            lead = champion.summary().log_loss - theirs.log_loss
            assert ours.log_loss_lead.lead == pytest.approx(lead, abs=1e-4)


def test_a_true_lead_is_found_and_a_twin_has_none():
    found = replay(stream(3000), challenger={"twin": {"seed": 0}, "frozen": {"threshold": 0.99}})
    twin, frozen = found.challengers["twin"], found.challengers["frozen"]
    assert (twin.accuracy_lead.lead, twin.accuracy_lead.verdict) == (0, "undecided")
    assert frozen.accuracy_lead.verdict == "behind"
    assert frozen.log_loss_lead.verdict == "undecided"


def test_looking_again_and_again_seldom_finds_a_lead_that_is_chance():
    def is_ever_decided(seed, edge):
        draw, comparison = random.Random(seed), Comparison(many=True)
        for n in range(2000):
            wins = draw.random() < 0.5 + edge
            comparison.count_answers(wins, not wins, 1)
            if n % 20 == 0 and comparison.figures()["accuracy_lead"].verdict != "undecided":
                return True
        return False

    assert sum(is_ever_decided(seed, 0) for seed in range(200)) <= 10
    assert all(is_ever_decided(seed, 0.1) for seed in range(20))


def test_a_row_that_only_a_challenger_refuses_is_learned():
    run = new_run(challenger={"poly": {"kernel": "poly", "degree": 4}})
    send(run, {f"f{n}": n for n in range(300)} | {"label": True}, {"f1": 1, "label": False})
    found = run.summary()
    assert (found.samples, found.rejected, found.challengers["poly"].compared) == (2, 0, 1)


def test_one_is_added_to_a_state_and_dropped_from_it(state):
    first, second, third = (list(records(1000, seed)) for seed in range(3))
    learn(state, first)
    flags = ("--challenger", "twin:threshold=0.5", "--challenger", "new:kernel=linear,C=2")
    found = learn(state, second, *flags)["challengers"]
    assert models(state)["twin"] == models(state)["champion"]
    assert (found["twin"]["compared"], found["new"]["samples"]) == (1000, 1000)
    assert found["new"]["settings"] == {"kernel": "linear", "C": 2}
    assert learn(state, third[:100])["challengers"]["new"]["compared"] == 100
    assert [*learn(state, third[100:200], *flags[2:])["challengers"]] == ["new"]
    assert summary(state).challengers["new"].compared == 200
    found = learn(state, third[200:300], "--learning-rate", 2)["challengers"]
    assert found["new"]["compared"] == 100  # it is another contest
    assert learn(state, third[300:], "--challenger", "off")["challengers"] == {}


def test_a_new_challenger_learns_what_waits_and_is_not_judged_on_it(state):
    events = with_late_labels(payments(400))
    learn(state, events[:400], *JOINED)
    waiting = summary(state).pending
    found = learn(state, events[400:], "--challenger", "twin:seed=0")["challengers"]["twin"]
    assert found["samples"] - found["compared"] == waiting > 0
    assert found["rolling_accuracy"] > 0.9


def test_one_that_starts_from_nothing_is_not_held_to_its_first_answers(state):
    events, flags = with_late_labels(payments(5000), lag=1000), (*JOINED, "--threshold", 0.1)
    learn(state, events[:3000], *flags)
    found = learn(state, events[3000:], "--challenger", "anew:seed=1")["challengers"]["anew"]
    assert found["compared"] == pytest.approx(2000, abs=5)
    assert abs(found["accuracy_lead"]["lead"]) < 0.05


def test_promotion_survives_a_start_with_the_old_flags(state, tmp_path):
    def curved(seed):
        return [one | {"label": abs(one["a"]) > 0.7} for one in records(2000, seed)]

    flags = ("--kernel", "linear", "--C", 5, "--challenger", "trees:kernel=auto,C=none")
    before = learn(state, curved(0), *flags)
    assert before["challengers"]["trees"]["accuracy_lead"]["verdict"] == "ahead"
    old = models(state)
    assert "previous:C=5.0,kernel=linear" in command("promote", state, "trees").stdout
    assert models(state) == {"champion": old["trees"], "previous": old["champion"]}
    assert accuracy(state, curved(1)) > 0.9
    assert answers(state, curved(1)[:1])[0]["model_version"] == 2001

    after = learn(state, curved(2), *flags, "--predictions", tmp_path / "served.jsonl")
    assert read_lines(tmp_path / "served.jsonl")[0]["model_version"] == 2001
    assert (after["samples"], after["model_version"]) == (4000, 4001)
    assert after["challengers"]["previous"]["accuracy_lead"]["verdict"] == "behind"
    learn(tmp_path / "alone", curved(0) + curved(2))
    assert models(state)["champion"] == models(tmp_path / "alone")["champion"]

    command("rollback", state, "--to", 2000)
    assert models(state)["champion"] == old["champion"]


def test_promoting_what_is_not_there_changes_nothing(state, tmp_path):
    learn(state, records(50), "--challenger", "a:C=1")
    before = (state / "checkpoint").read_bytes()
    assert "only 'a'" in command("promote", state, "b", status=2).stderr
    assert (state / "checkpoint").read_bytes() == before
    command("promote", tmp_path / "mistyped", "a", status=1)
    assert not (tmp_path / "mistyped").exists()


def test_they_are_in_the_terminal_the_report_and_prometheus(state, tmp_path):
    metrics, report = tmp_path / "metrics.jsonl", tmp_path / "report.html"
    learn(state, records(1500), "--challenger", "timid:threshold=0.99", "--metrics", metrics)
    shown = command("inspect", state, "--report", report).stdout
    for text in (shown, report.read_text()):
        assert "timid:threshold=0.99" in text
        assert "yes, behind" in text
    assert read_lines(metrics)[0]["challengers"]["timid"]["accuracy_lead"]["verdict"] == "behind"
    found = summary(state)
    values = {
        sample.name: sample.value
        for family in of_summary(found)
        for sample in family.samples
        if sample.labels == {"challenger": "timid"}
    }
    assert values["streamsvm_challenger_rolling_f1"] == found.challengers["timid"].rolling_f1
    assert values["streamsvm_challenger_accuracy_verdict"] == -1


def test_a_flag_a_variable_and_a_file_say_the_same(monkeypatch, tmp_path):
    def read(*arguments):
        return read_options("replay", RunSettings, arguments).challenger

    texts = ["a:C=0.1,average=false", "b:class-weight=true=5,class_weight=false=2,l2=none"]
    expected = {
        "a": {"C": 0.1, "average": False},
        "b": {"class_weight": {True: 5, False: 2}, "l2": None},
    }
    assert read("--challenger", texts[0], "--challenger", texts[1]) == expected
    config = tmp_path / "settings.toml"
    config.write_text(f"challenger = {texts}")
    assert read("--config", str(config)) == expected
    monkeypatch.setenv("STREAMSVM_CHALLENGER", ",".join(texts))
    assert read() == expected
    assert read("--challenger", f"b:{changes(expected['b'])}") == {"b": expected["b"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("C=1", "NAME:KEY=VALUE"),
        ("a", "NAME:KEY=VALUE"),
        ("a:c=1", "cannot set 'c'"),
        ("a:labels=x", "cannot set 'labels'"),
        ("a:C=-1", "a: C: Input should be greater than 0"),
        ("a b:C=1", "a name has"),
        ("a:C=1,a:C=2", "the same name"),
    ],
)
def test_a_wrong_challenger_is_refused(text, cause):
    with pytest.raises(SettingsError, match=f"--challenger: .*{cause}"):
        read_options("replay", RunSettings, ["--challenger", text])


@pytest.mark.parametrize("late", [{}, {"id": "id"}])
def test_a_challenger_numbers_the_classes_as_the_champion_though_it_refuses_a_row(late):
    run = new_run(multiclass=True, challenger={"poly": {"kernel": "poly", "degree": 4}}, **late)
    rows = [{"f1": 1}, {f"f{n}": n for n in range(300)}, {"f1": 2}, {"f1": 3}]
    send(run, *(x | {"id": n, "label": "abcb"[n]} for n, x in enumerate(rows)))
    assert run.summary().challengers["poly"].samples == 3
    assert run.challengers.models()["poly"].classes == run.model.classes == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["champion", "Champion"])
def test_no_challenger_takes_the_champions_name(name):
    with pytest.raises(SettingsError, match="that name is for the model that answers"):
        replay(stream(10), challenger={name: {"C": 1}})
