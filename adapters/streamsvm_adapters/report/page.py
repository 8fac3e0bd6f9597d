"""The report's HTML. Every text passes through `escape`, or through matplotlib's SVG writer."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from streamsvm.metrics.summary import Summary
from streamsvm.protocols import RunView
from streamsvm_adapters.report.charts import CHARTS, Chart
from streamsvm_adapters.report.drawing import svg
from streamsvm_adapters.wording import challenger_rows, cut_rows, figure, percent, setup, some


def page(run: RunView, sources: Sequence[str]) -> str:
    summary = run.summary()
    charts = [one for one in CHARTS if not (one.needs_two_classes and run.settings.multiclass)]
    template = files("streamsvm_adapters.report").joinpath("page.html").read_text("utf-8")
    return Template(template).substitute(
        title=escape(some(sources, 3)),
        tiles="".join(_tile(*tile) for tile in _headlines(summary)),
        charts="".join(_card(chart, run) for chart in charts)
        + _thresholds(run)
        + _challengers(summary),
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
        *(_ranking_headline(summary) if summary.roc_auc is not None else ()),
        ("Hinge loss", figure(summary.hinge_loss), f"0/1 loss {figure(summary.zero_one_loss)}"),
        (
            "Samples learned",
            figure(summary.samples),
            f"{summary.unlabelled:,} unlabelled, {summary.rejected:,} rejected",
        ),
    ]


def _ranking_headline(summary: Summary) -> list[tuple[str, str, str]]:
    note = f"average precision {figure(summary.average_precision)}, "
    return [("ROC AUC", figure(summary.roc_auc), f"{note}log loss {figure(summary.log_loss)}")]


def _thresholds(run: RunView) -> str:
    """Nothing until a positive has been judged."""
    rows = cut_rows(run.cuts())
    caption = "What each would have done on the labelled samples. Set one with --threshold."
    return _figure("Thresholds", caption, 2, _table(rows)) if rows[1:] else ""


def _challengers(summary: Summary) -> str:
    caption = (
        "A lead is over the champion, on the samples that both have answered. "
        "Above 0, the challenger is the better."
    )
    table = _table(challenger_rows(summary))
    return _figure("Challengers", caption, 6, table) if summary.challengers else ""


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = [_table_row("th", rows[0]), *(_table_row("td", row) for row in rows[1:])]
    return f"<table>{''.join(lines)}</table>"


def _table_row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _tile(title: str, value: str, note: str) -> str:
    return f"<li>{escape(title)}<b>{escape(value)}</b>{escape(note)}</li>"


def _card(chart: Chart, run: RunView) -> str:
    drawn = svg(lambda axes: chart.draw(axes, run), chart.size) if run.history() else None
    content = drawn or "<p class=empty>Nothing has been learned yet.</p>"
    return _figure(chart.title, chart.caption, chart.span, content)


def _figure(title: str, caption: str, span: int, content: str) -> str:
    return (
        f'<figure style="--span: {span}"><figcaption><h2>{escape(title)}</h2>'
        f"<p>{escape(caption)}</p></figcaption>{content}</figure>"
    )


def _pairs(pairs: Sequence[tuple[str, str]]) -> str:
    return "".join(f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in pairs)
