"""Charts of bid leakage."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.leakage.paper.differences import Differences
from bidscreen.figures import theme
from bidscreen.text import wording

SAMPLES = {
    "real": "Winners against runners-up",
    "placebo_23": "Losers: 2nd against 3rd",
    "placebo_34": "Losers: 3rd against 4th",
}
CHARACTERISTICS: dict[str, tuple[str, dict[str, object]]] = {
    "reserve_price": ("Reserve price", {"type": "log", "tickformat": "~s", "dtick": 1}),
    "n_bids": ("Valid bids (10 means 10 or more)", {"dtick": 1}),
    "year": ("Year", {"tickformat": "d", "dtick": 1}),
    "price_fall": ("Winning price below the reserve", {"tickformat": ".0%"}),
    "margin": ("Winning margin", {"tickformat": ".0%"}),
    "minutes_before": ("Winner's minutes before the deadline", {"type": "log", "dtick": 1}),
}
_RANKS = {1: "Winner", 2: "2nd", 3: "3rd", 4: "4th"}
_COLOURS = [theme.RED, theme.BLUE, theme.GREEN, theme.GREY]
_SCORE = "How much a bid looks like a winner's, by its timing and margin (0 to 1)"
_PERCENT = {"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero"}


def _against_chance(
    table: pd.DataFrame, labels: list[str], x: str, y: str, names: tuple[str, str]
) -> go.Figure:
    whiskers = {
        "array": table["high"] - table["share"],
        "arrayminus": table["share"] - table["low"],
        "thickness": 1.5,
    }
    seen = go.Scatter(
        x=labels,
        y=table["share"],
        name=names[0],
        mode="markers",
        marker={"size": 9, "color": theme.BLUE},
        error_y=whiskers,
        customdata=table["tenders"],
        hovertemplate="%{y} of %{customdata:,.0f} tenders<extra></extra>",
    )
    line = {"color": theme.GREY, "dash": "dash"}
    chance = go.Scatter(x=labels, y=table["chance"], name=names[1], mode="lines", line=line)
    return theme.figure(chance, seen, x=x, y=y, yaxis=_PERCENT, xaxis_type="category")


def close_finishes(table: pd.DataFrame, by: str) -> go.Figure:
    """From `patterns.close_finishes`."""
    show = (lambda margin: f"{margin * 100:g}%") if by == "margin" else _short_duration
    labels = [
        f"over<br>{show(start)}" if np.isinf(end) else f"up to<br>{show(end)}"
        for start, end in zip(table["start"], table["end"], strict=True)
    ]
    x = "Winning margin" if by == "margin" else "Time from the later bid to the deadline"
    names = ("Observed, with 95% interval", "Expected without leaks")
    figure = _against_chance(table, labels, x, "The later bid won", names)
    return figure.update_layout(yaxis_range=[0, 1.02], xaxis_tickangle=0)


def _short_duration(minutes: float) -> str:
    return f"{minutes:g} min" if minutes < 60 else f"{minutes / 60:g} h"


def last_by_rank(table: pd.DataFrame) -> go.Figure:
    labels = [_RANKS[rank] for rank in table["rank"]]
    return _against_chance(table, labels, "Price rank", "Bid last", ("Observed", "By chance"))


def last_by_field(table: pd.DataFrame) -> go.Figure:
    labels, names = [str(n) for n in table["n_bids"]], ("Observed", "By chance, 1/n")
    return _against_chance(table, labels, "Valid bids, n", "The last bid won", names)


def _by_rank(table: pd.DataFrame, middle: float, x: str) -> go.Figure:
    lines = [
        go.Scatter(
            x=rows["start"] + middle, y=rows["share"], name=_RANKS[rank], line=theme.stroke(colour)
        )
        for (rank, rows), colour in zip(table.groupby("rank"), _COLOURS, strict=False)
    ]
    figure = theme.figure(*lines, x=x, y="Share of bids", yaxis=_PERCENT, hovermode="x unified")
    return figure.update_traces(mode="lines").update_layout(showlegend=True)


def timing(table: pd.DataFrame) -> go.Figure:
    return _by_rank(table, 0.5, "Hours before the deadline").update_xaxes(autorange="reversed")


def margins(table: pd.DataFrame) -> go.Figure:
    figure = _by_rank(table, 0.0025, "Margin to the next price")
    return figure.update_xaxes(tickformat=".0%", hoverformat=".2%")


def density_differences(differences: Differences) -> go.Figure:
    """One sample as bars, with what the placebos leave unexplained hatched on top."""
    table = differences.table
    bars = {"x": table["score"], "width": 0.9 * differences.width}
    explained = table["real"] - table["unexplained"]
    losers = table[[name for name in SAMPLES if name != "real" and name in table]]
    line = {"x": table["score"], "mode": "lines"}
    return theme.figure(
        go.Bar(y=explained, name=SAMPLES["real"], marker_color="#c3ccd6", **bars),
        go.Bar(
            y=table["unexplained"],
            name="More than among losers",
            marker=theme.fill(theme.RED),
            visible=bool(table["unexplained"].any()),
            **bars,
        ),
        go.Scatter(
            y=losers.max(axis=1), name="The most among losers", line_color=theme.INK, **line
        ),
        *(
            go.Scatter(y=losers[name], name=SAMPLES[name], visible="legendonly", **line)
            for name in losers
        ),
        x=_SCORE,
        y="Winners less runners-up",
        height=380,
        barmode="relative",
        legend_traceorder="normal",
        hovermode="x unified",
        yaxis={"tickformat": ".1~%", "hoverformat": "+.1%", "zerolinecolor": theme.GREY},
    )


def densities_of(densities: pd.DataFrame, sample: str) -> go.Figure:
    rows = densities[densities["sample"] == sample]
    sides = {"winners": ("Cheaper bid", theme.RED), "runners_up": ("Dearer bid", theme.BLUE)}
    lines = [
        go.Scatter(
            x=rows["score"], y=rows[side], name=name, line=theme.stroke(colour), line_shape="hvh"
        )
        for side, (name, colour) in sides.items()
    ]
    used = densities["score"][densities["winners"] + densities["runners_up"] > 0.02]
    return theme.figure(
        *lines,
        x=_SCORE,
        y="Density",
        height=360,
        hovermode="x unified",
        xaxis_range=[used.min() - 0.02, used.max() + 0.02],
        yaxis_hoverformat=".2f",
    )


def profile(table: pd.DataFrame, characteristic: str, overall: float) -> go.Figure:
    """From `characteristics.by_characteristic`. The dashed line is the mean of all tenders."""
    title, axis = CHARACTERISTICS[characteristic]
    x = table["value"].clip(lower=0.5) if axis.get("type") == "log" else table["value"]
    figure = theme.figure(
        *theme.band(x, table["low"], table["high"]),
        go.Scatter(
            x=x,
            y=table["mean"],
            line_color=theme.BLUE,
            customdata=table["tenders"],
            hovertemplate="%{y} in %{customdata:,} tenders<extra></extra>",
        ),
        x=title,
        y="Mean probability",
        height=260,
        showlegend=False,
        xaxis=axis,
        yaxis=_PERCENT | {"tickformat": ".1~%"},
    )
    return figure.add_hline(overall, line={"color": theme.GREY, "dash": "dash", "width": 1})


def tree(nodes: pd.DataFrame) -> go.Figure:
    """From left to right, so that a deep tree grows longer and never narrower."""
    row = _rows(nodes)
    column = nodes.set_index("node")["depth"]
    branches = nodes[nodes["parent"] >= 0]
    x, y = [], []
    for node, parent in zip(branches["node"], branches["parent"], strict=True):
        x += [column[parent], column[parent] + 0.5, column[parent] + 0.5, column[node], None]
        y += [row[parent], row[parent], row[node], row[node], None]
    ends = nodes[nodes["is_leaf"]]
    leaves, depth = len(ends), nodes["depth"].max()
    figure = theme.figure(
        go.Scatter(x=x, y=y, mode="lines", line_color=theme.GREY, hoverinfo="skip"),
        theme.click_areas(
            ends["depth"],
            np.arange(leaves),
            customdata=ends[["node"]].to_numpy().tolist(),
            hovertext="Click for its tenders",
            hoverinfo="text",
        ),
        showlegend=False,
        barmode="overlay",
        height=int(40 + (54 + 6 * depth) * leaves),
        xaxis={"visible": False, "range": [-0.5, depth + 0.5], "fixedrange": True},
        yaxis={"visible": False, "range": [leaves - 0.5, -0.5], "fixedrange": True},
    )
    boxes = [_box(node, row[node.node], 150 // (depth + 2)) for node in nodes.itertuples()]
    return figure.update_layout(annotations=boxes)


def _rows(nodes: pd.DataFrame) -> dict[int, float]:
    row: dict[int, float] = {node: k for k, node in enumerate(nodes["node"][nodes["is_leaf"]])}
    for node in nodes["node"][~nodes["is_leaf"]][::-1]:
        row[node] = float(np.mean([row[child] for child in nodes["node"][nodes["parent"] == node]]))
    return row


def _box(node: pd.Series, row: float, letters: int) -> dict[str, object]:
    condition = "<br>".join(textwrap.wrap(node.branch[0].upper() + node.branch[1:], letters))
    figures = (
        f"<b>{wording.percent(node.probability)}</b> in {wording.count(node.tenders, 'tender')}"
    )
    fills = {0.5: "#f6b98f", 0.2: "#fbe3cf", -1: "#f3f6f9"}
    return {
        "x": node.depth,
        "y": row,
        "text": f"{condition}<br>{figures}",
        "showarrow": False,
        "font": {"size": 12},
        "bgcolor": next(fill for least, fill in fills.items() if node.probability >= least),
        "bordercolor": theme.GREY,
        "borderpad": 4,
    }
