"""The look of a chart, and its way from matplotlib into the page."""

import io
import warnings
from collections.abc import Callable
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, TEAL, AMBER, RED, GREY, INK = "#2563eb", "#0d9488", "#f59e0b", "#e11d48", "#94a3b8", "#334155"

_STYLE: dict[str, Any] = {
    # Names stay text: selectable in the page, and never read as $mathematics$.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "streamsvm",  # the same run gives the same bytes
    "font.size": 8.5,
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": "#cbd5e1",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e8edf3",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
    "legend.borderaxespad": 0,
}


def svg(draw: Callable[[Axes], None], inches: tuple[float, float]) -> str:
    """An `<svg>` element of what `draw` puts on a pair of axes."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(inches, layout="constrained")
        draw(figure.add_subplot())
        text = io.StringIO()
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", metadata=no_metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]
