"""Charts as pictures for a Word document, which Plotly could only make with a browser."""

import io
from itertools import cycle

import pandas as pd
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bidscreen.figures import theme
from bidscreen.text.exhibits import OTHERS, Dots

# Each marker with the character that looks like it, so that a grey copy tells them apart too.
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "*": "★", "P": "✚"}
_COLOURS = [*theme.SERIES, theme.INK]
MOST_SERIES = len(_MARKERS)


def picture(chart: Dots) -> tuple[bytes, list[tuple[str, str, str]]]:
    """A PNG, and its key: each series' character, colour and name.

    Matplotlib's font lacks most scripts, so the names are left to the document's own text.
    """
    figure, key = Figure((8, 3.4), layout="constrained"), []
    axes, looks = figure.subplots(), cycle(zip(_MARKERS.items(), _COLOURS, strict=True))
    axes.spines[["top", "right"]].set_visible(False)
    for nth, (name, points) in enumerate(chart.series.items()):
        if not points:
            continue
        (marker, character), colour = (("x", "×"), theme.GREY) if name == OTHERS else next(looks)
        x, y = map(list, zip(*points, strict=True))
        if chart.ticks:
            # Side by side, or equal bids would hide each other.
            x = [at + 0.6 * ((nth + 0.5) / len(chart.series) - 0.5) for at in x]
        dated, size = isinstance(x[0], str), 14 if name == OTHERS or len(x) > 100 else 34
        axes.scatter(
            pd.to_datetime(x) if dated else x,
            y,
            size,
            colour,
            marker=marker,
            alpha=0.8,
            zorder=1 + (name != OTHERS),
        )
        if dated:
            axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
        key.append((character, colour, name))
    if chart.ticks:
        axes.set_xticks(range(1, len(chart.ticks) + 1), chart.ticks, rotation=90, fontsize=8)
        axes.set_xlim(0.5, len(chart.ticks) + 0.5)
    if chart.percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=chart.x_title, ylabel=chart.y_title, axisbelow=True)
    axes.grid(color=theme.GRID)
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=170)
    return buffer.getvalue(), key
