"""The report's charts, in the order of the page."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from streamsvm.protocols import RunView
from streamsvm_adapters.report.drawing import AMBER, BLUE, GREY, INK, RED, TEAL
from streamsvm_adapters.wording import plain, weight_name

_WEIGHTS = 16
_CLASSES = 30
_CLASSES_WITH_COUNTS = 8


class Chart(NamedTuple):
    """A card of the page, `span` sixths of it wide."""

    title: str
    caption: str
    draw: Callable[[Axes, RunView], None]
    span: int
    height: float
    needs_two_classes: bool = False

    @property
    def size(self) -> tuple[float, float]:
        return 2.1 * self.span - 0.45, self.height


def _accuracy(axes: Axes, run: RunView) -> None:
    _line(axes, run, "rolling_accuracy", label="accuracy", color=BLUE, zorder=3)
    _line(axes, run, "rolling_f1", label="F1", color=TEAL, linewidth=1)
    _line(axes, run, "rolling_baseline_accuracy", label="baseline", color=GREY, linewidth=1)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")
    _over_time(axes, run)


def _loss(axes: Axes, run: RunView) -> None:
    for name, title, color in (("hinge_loss", "hinge", AMBER), ("zero_one_loss", "0/1", BLUE)):
        _line(axes, run, f"rolling_{name}", label=title, color=color)
        _line(axes, run, name, label=f"{title}, overall", color=color, linewidth=1, linestyle=":")
    axes.set_ylim(bottom=0)
    _over_time(axes, run)


def _regimes(axes: Axes, run: RunView) -> None:
    names = ("rolling_beyond_margin", "rolling_inside_margin", "rolling_zero_one_loss")
    axes.stackplot(
        _series(run, "samples"),
        [_series(run, name) for name in names],
        labels=["beyond", "inside", "wrong"],
        colors=["#bfd4fb", "#fcd38a", "#f4879f"],
    )
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _over_time(axes, run)


def _learning_rate(axes: Axes, run: RunView) -> None:
    _line(axes, run, "learning_rate", label="rate", color=BLUE)
    axes.set_ylim(0, 1.15 * _series(run, "learning_rate").max())
    _over_time(axes, run)


def _calibration(axes: Axes, run: RunView) -> None:
    stated, observed, counts = np.array(run.reliability()).reshape(-1, 3).T
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    axes.plot(stated, observed, color=BLUE, linewidth=1)
    axes.scatter(stated, observed, 8 + 90 * counts / counts.max(initial=1), BLUE, zorder=3)
    axes.set(xlabel="stated probability", ylabel="observed share")
    axes.grid()


def _ranking(axes: Axes, run: RunView) -> None:
    _line(axes, run, "rolling_roc_auc", label="AUC", color=BLUE)
    _line(axes, run, "rolling_average_precision", label="av. precision", color=TEAL, linewidth=1)
    _line(axes, run, "rolling_flagged", label="flagged", color=AMBER, linewidth=1)
    axes.set_ylim(0, 1.02)
    _over_time(axes, run, columns=2)


def _precision_recall(axes: Axes, run: RunView) -> None:
    recall, precision = np.array(run.precision_recall()).reshape(-1, 2).T
    axes.plot(recall, precision, color=BLUE, drawstyle="steps-pre")
    summary = run.summary()
    if summary.precision is not None:
        axes.scatter(summary.recall or 0, summary.precision, 30, AMBER, zorder=3, clip_on=False)
    axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.grid()


def _confusion(axes: Axes, run: RunView) -> None:
    summary = run.summary()
    every = np.array(summary.confusion)
    totals = every.sum(axis=1, keepdims=True)
    kept = np.argsort(-totals[:, 0], kind="stable")[:_CLASSES].tolist()
    # Two classes stand negative first. More would stand as they came, so they are sorted.
    kept.sort(key=(lambda index: _order(summary.classes[index])) if len(kept) > 2 else None)
    counts = every[np.ix_(kept, kept)]
    shares = counts / np.maximum(totals[kept], 1)
    colors = LinearSegmentedColormap.from_list("shares", ["#f6f9ff", BLUE])
    axes.imshow(shares, colors, vmin=0, vmax=1, interpolation="none", aspect="auto")
    names = [plain(summary.classes[index], 14) for index in kept]
    few = len(kept) <= _CLASSES_WITH_COUNTS
    size = None if few else 6.5
    upright = len(kept) * max(map(len, names)) > 60
    axes.set_xticks(range(len(kept)), names, fontsize=size, rotation=90 if upright else 0)
    axes.set_yticks(range(len(kept)), names, fontsize=size)
    part = f" (the {len(kept)} commonest of {len(every):,})" if len(kept) < len(every) else ""
    axes.set(xlabel="predicted", ylabel=f"true{part}")
    axes.spines[:].set_visible(False)
    for (row, column), count in np.ndenumerate(counts) if few else ():
        color = "white" if shares[row, column] > 0.7 else INK
        size = 13 if len(kept) <= 3 else 7.5
        axes.text(column, row, f"{count:,}", ha="center", va="center", color=color, fontsize=size)


def _order(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _weights(axes: Axes, run: RunView) -> None:
    heaviest = run.heaviest(_WEIGHTS)
    names = [weight_name(name, label) for name, label, _ in heaviest]
    weights = [weight for *_, weight in heaviest]
    axes.barh(range(len(names)), weights, 0.7, color=[BLUE if w > 0 else AMBER for w in weights])
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), _WEIGHTS / 2) - 0.4, -0.6)
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.set_xlabel("weight on the standardised feature")
    axes.grid(axis="x")


def _series(run: RunView, name: str) -> NDArray[np.float64]:
    """A figure's history, without the first hundredth: its wild swings would set the scale."""
    history = run.history()
    points: list[Any] = [p for p in history if p["samples"] >= history[-1]["samples"] / 100]
    return np.array([point[name] for point in points], float)


def _line(axes: Axes, run: RunView, name: str, **look: Any) -> None:
    axes.plot(_series(run, "samples"), _series(run, name), **look)


def _over_time(axes: Axes, run: RunView, columns: int = 5) -> None:
    if run.drifts():
        at = [drift["samples"] for drift in run.drifts()]
        across = axes.get_xaxis_transform()
        axes.vlines(at, 0, 1, RED, "dashed", label="drift", transform=across, linewidth=0.8)
    axes.set_xlim(0, max(event["samples"] for event in [*run.history()[-1:], *run.drifts()]))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("samples")
    axes.grid(axis="y")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1.02), ncols=columns)


CHARTS = [
    Chart(
        "Rolling accuracy and F1",
        "The baseline always answers the commonest class.",
        _accuracy,
        3,
        2.4,
    ),
    Chart(
        "Hinge and 0/1 loss",
        "The model lowers the hinge loss, which bounds its errors from above.",
        _loss,
        3,
        2.4,
    ),
    Chart("Margin regimes", "Only samples short of the margin cause a step.", _regimes, 2, 2.2),
    Chart("Learning rate", "The size of the next step.", _learning_rate, 2, 2.2),
    Chart("Calibration", "True probabilities lie on the diagonal.", _calibration, 2, 2.2),
    Chart("Confusion matrix", "Shaded by the share of each true class.", _confusion, 3, 3.1),
    Chart(
        "Heaviest weights",
        "Blue speaks for the positive or named class, amber against it.",
        _weights,
        3,
        3.1,
    ),
    Chart(
        "Rolling ranking",
        "The window is long enough to hold the rarer class.",
        _ranking,
        2,
        3.1,
        needs_two_classes=True,
    ),
    Chart(
        "Precision and recall",
        "At every threshold. The dot marks the answers that were given.",
        _precision_recall,
        2,
        3.3,
        needs_two_classes=True,
    ),
]
