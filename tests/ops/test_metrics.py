import math
import re
import subprocess

from streamsvm.metrics.summary import Summary
from streamsvm_adapters.http.metrics import MAX_CLASSES
from tests.ops.serving import ROOT, learn, trained
from tests.support import require


def assert_promtool_accepts(client):
    require("promtool")
    text = client.ask("GET", "/metrics")[1]
    command = ["promtool", "check", "metrics"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_names_follow_prometheus_rules(client):
    assert all(name.startswith("streamsvm_") for name, *_ in client.metrics())
    assert_promtool_accepts(client)


def test_every_figure_of_the_summary_is_there(client, run):
    learn(run, [{"amount": "much", "label": True}, {"amount": 1, "label": "maybe"}, None, {}])
    metrics, figures = client.metrics(), dict(run.summary())

    rejected = {key[1]: n for key, n in metrics.items() if key[0] == "streamsvm_rejected_total"}
    assert sum(rejected.values()) == figures.pop("rejected") == 2
    assert figures.pop("rejected_by_reason").items() <= rejected.items()
    assert rejected["unreadable"] == 0
    classes = figures.pop("classes")
    assert metrics["streamsvm_classes",] == len(classes)
    assert figures.pop("confusion") == [
        [metrics["streamsvm_confusion_total", str(actual), str(said)] for said in classes]
        for actual in classes
    ]
    assert figures.pop("challengers") == {}
    assert figures.pop("judged_age_seconds") is None
    assert math.isnan(metrics["streamsvm_judged_age_seconds",])
    for name, value in figures.items():
        assert value == metrics.get(
            (f"streamsvm_{name}",), metrics.get((f"streamsvm_{name}_total",))
        )


def test_the_daemons_own_figures_are_there(client):
    client.predict({"amount": "much"})
    assert (
        client.metrics().items()
        >= {
            ("streamsvm_lag_records", "0", "payments"): 7,
            ("streamsvm_lag_records", "1", "payments"): 0,
            ("streamsvm_records_per_second",): 12.5,
            ("streamsvm_checkpoint_age_seconds",): 3,
            ("streamsvm_health", "learning"): 1,
            ("streamsvm_health", "idle"): 0,
            ("streamsvm_predict_requests_total", "200"): 0,
            ("streamsvm_predict_requests_total", "422"): 1,
        }.items()
    )


def test_undefined_is_nan(client, monitor, status):
    monitor.open(None, trained([]).view)
    status.checkpoint_age = None
    metrics = client.metrics()
    assert metrics["streamsvm_samples_total",] == 0
    for name in ("accuracy", "rolling_f1", "hinge_loss", "checkpoint_age_seconds"):
        assert math.isnan(metrics[f"streamsvm_{name}",])


def test_class_names_stay_text_and_are_bounded(client, monitor):
    labels = ["cat", 'a"} 1\nstreamsvm_f1{b="', "x" * 500, "\x1b[2J", *range(2, 100)]
    monitor.open(
        None, trained([{"a": 1, "label": label} for label in labels], multiclass=True).view
    )
    cells = {key[1:]: n for key, n in client.metrics().items() if "confusion" in key[0]}
    names = {actual for actual, _ in cells}
    assert len(names) == MAX_CLASSES + 1
    assert {"cat", "(other)"} <= names
    assert all(name.isprintable() and len(name) <= 80 for name in names)
    assert sum(cells.values()) == len(labels) - 1  # the first sample had no class to be taken for
    assert_promtool_accepts(client)


def test_the_docs_list_every_metric_with_its_type(client):
    served = set(re.findall(r"# TYPE (\w+) (\w+)", client.ask("GET", "/metrics")[1]))
    page = (ROOT / "docs/serving.md").read_text()
    rows = re.findall(r"^\| (`streamsvm_.*?) \| (\w+) \|", page, re.MULTILINE)
    listed = {(name, kind) for cell, kind in rows for name in re.findall(r"`(\w+)", cell)}
    of_summary = {f"streamsvm_{name}" for name in Summary.model_fields}  # those have their own page
    assert {name.removesuffix("_total") for name, _ in served - listed} <= of_summary
    # The process's figures are there on Linux only.
    assert all("_process_" in name for name, _ in listed - served)
