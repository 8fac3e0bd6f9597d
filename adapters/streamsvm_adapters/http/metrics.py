"""A run's summary and the daemon's status as Prometheus metrics."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from streamsvm.errors import Reason, quote
from streamsvm.metrics.summary import ChallengerSummary, Summary, titles
from streamsvm_adapters.http.status import Health, Status

MAX_CLASSES = 20
_COUNTS = titles("count")
_TABLES = {"rejected", "rejected_by_reason", "classes", "confusion", "challengers"}
_VERDICT = "1 if it is ahead beyond chance, -1 if behind, and otherwise 0"
_SIDES = {"ahead": 1, "undecided": 0, "behind": -1}


def of_figures(summary: Summary, names: Iterable[str]) -> Iterator[Metric]:
    """Under their names in the JSON summary."""
    for name in names:
        family, text = counter if name in _COUNTS else gauge, Summary.model_fields[name].description
        yield family(name, text or name, {(): getattr(summary, name)})


def of_summary(summary: Summary) -> Iterator[Metric]:
    """Every figure."""
    yield from of_figures(summary, (name for name in Summary.model_fields if name not in _TABLES))
    # Every reason is there from the start, or increase() would miss its first record.
    rejected = {(why,): summary.rejected_by_reason.get(why, 0) for why in get_args(Reason)}
    yield counter("rejected", "Records refused", rejected, "reason")
    yield gauge("classes", "Classes known", {(): len(summary.classes)})
    yield counter("confusion", "Samples by class", _confusion(summary), "actual", "predicted")
    yield from _of_challengers(summary.challengers)


def _of_challengers(challengers: Mapping[str, ChallengerSummary]) -> Iterator[Metric]:
    """All are gauges, since a comparison can begin again. They have names of their own, so that
    no query about the champion takes in a challenger."""
    for name, field in ChallengerSummary.model_fields.items() if challengers else ():
        text = field.description or name
        values = {(key,): getattr(figures, name) for key, figures in challengers.items()}
        if name.endswith("_lead"):
            verdicts = {key: one and _SIDES[one.verdict] for key, one in values.items()}
            verdict = name.replace("_lead", "_verdict")
            yield gauge(f"challenger_{verdict}", _VERDICT, verdicts, "challenger")
            values = {key: one and one.lead for key, one in values.items()}
        if name not in ("settings", "confusion"):
            yield gauge(f"challenger_{name}", text, values, "challenger")


def of_status(status: Status) -> Iterator[Metric]:
    """The figures that only the daemon knows."""
    health = {(state,): state == status.health for state in get_args(Health)}
    yield gauge("health", "1 for the state that the daemon is in", health, "state")
    yield gauge("lag_records", "Offsets left to read", status.lag, "topic", "partition")
    yield gauge("records_per_second", "Recent rate of reading", {(): status.records_per_second})
    yield gauge("checkpoint_age_seconds", "Age of the last checkpoint", {(): status.checkpoint_age})


def counter(name: str, text: str, values: Mapping[Any, float | None], *labels: str) -> Metric:
    """A counter with a value for each tuple of label values."""
    return _filled(CounterMetricFamily(f"streamsvm_{name}", text, labels=labels), values)


def gauge(name: str, text: str, values: Mapping[Any, float | None], *labels: str) -> Metric:
    """A gauge with a value for each tuple of label values."""
    return _filled(GaugeMetricFamily(f"streamsvm_{name}", text, labels=labels), values)


def _filled(
    family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[Any, float | None]
) -> Metric:
    for labels, value in values.items():
        family.add_metric([*map(str, labels)], math.nan if value is None else value)
    return family


def _confusion(summary: Summary) -> Counter[tuple[str, str]]:
    """The stream names the classes, so their number and their length are bounded here."""
    names = [_class_name(label) for label in summary.classes[:MAX_CLASSES]]
    names += ["(other)"] * (len(summary.classes) - len(names))
    cells: Counter[tuple[str, str]] = Counter()
    for actual, row in zip(names, summary.confusion, strict=True):
        for predicted, count in zip(names, row, strict=True):
            cells[actual, predicted] += count
    return cells


def _class_name(label: object) -> str:
    quoted = quote(label)
    return str(label) if quoted[1:-1] == label else quoted
