"""The report's HTML. Every text passes through `escape`, or through matplotlib's SVG writer."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from streamsvm.metrics.summary import Summary
from streamsvm.protocols import RunView
from streamsvm_adapters.report.charts import CHARTS, Chart
from streamsvm_adapters.report.drawing import svg
from streamsvm_adapters.wording import figure, setup, some


def page(run: RunView, sources: Sequence[str]) -> str:
    summary = run.summary()
    template = files("streamsvm_adapters.report").joinpath("page.html").read_text("utf-8")
    return Template(template).substitute(
        title=escape(some(sources, 3)),
        tiles="".join(_tile(*tile) for tile in _headlines(summary)),
        charts="".join(_card(chart, run) for chart in CHARTS),
        setup=_pairs(setup(run)),
        drifts=_pairs(
            [
                (
                    f"at {drift['samples']:,} samples",
                    f"error rose from {drift['error_before']:.1%} to {drift['error_after']:.1%}",
                )
                for drift in reversed(run.drifts())
            ]
            or [("none", "no rise in error was reported")]
        ),
    )


def _headlines(summary: Summary) -> list[tuple[str, str, str]]:
    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}"

    last = f"last {min(summary.window, summary.samples):,}"
    return [
        ("Accuracy", percent(summary.accuracy), f"baseline {percent(summary.baseline_accuracy)}"),
        (
            f"Accuracy, {last}",
            percent(summary.rolling_accuracy),
            f"baseline {percent(summary.rolling_baseline_accuracy)}",
        ),
        (
            "Macro F1" if len(summary.classes) > 2 else "F1",
            figure(summary.f1),
            f"precision {percent(summary.precision)}, recall {percent(summary.recall)}",
        ),
        ("Hinge loss", figure(summary.hinge_loss), f"0/1 loss {figure(summary.zero_one_loss)}"),
        (
            "Samples learned",
            figure(summary.samples),
            f"{summary.unlabelled:,} unlabelled, {summary.rejected:,} rejected",
        ),
    ]


def _tile(title: str, value: str, note: str) -> str:
    return f"<li>{escape(title)}<b>{escape(value)}</b>{escape(note)}</li>"


def _card(chart: Chart, run: RunView) -> str:
    drawn = svg(lambda axes: chart.draw(axes, run), chart.size) if run.history() else None
    return (
        f'<figure style="--span: {chart.span}"><figcaption><h2>{escape(chart.title)}</h2>'
        f"<p>{escape(chart.caption)}</p></figcaption>"
        f"{drawn or '<p class=empty>Nothing has been learned yet.</p>'}</figure>"
    )


def _pairs(pairs: Sequence[tuple[str, str]]) -> str:
    return "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in pairs)
