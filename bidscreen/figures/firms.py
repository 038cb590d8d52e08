"""Firms that meet: a group's network, what links them, and the interaction matrix."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.firms import Group
from bidscreen.analyses.firms.matrix import Matrix
from bidscreen.bids.identifiers import KINDS
from bidscreen.figures import theme
from bidscreen.figures.theme import short_label
from bidscreen.text import wording

READING_NETWORK = (
    "Its busiest members are on the left, and their usual rivals on the right. The thicker a line, "
    "the more often two firms met. Click a firm to open it."
)
READING_MATRIX = (
    "Of the tenders in which two firms met, how many were flagged? Look for dark blocks, and "
    "click a cell for its tenders. The diagonal is each firm's own, and a frame marks linked firms."
)
READING_LINKS = (
    "On the left is what they share. On the right are the tenders in which they bid as rivals "
    "while they did, with the winner filled in. Click a firm or a tender to open it."
)
_MOST_LINKED, _MOST_MARKS = 12, 600
_LINE_WIDTHS, _FAINT = 8, "#c5ccd4"
_COLOURS = {"significant": theme.RED, "worth_a_look": theme.AMBER, None: theme.BLUE}
# From this shade on, a cell is dark enough for white text.
_DARK = 0.7
# The most firms at which a cell still has room for its counts, and for its share.
_ROOM_FOR_COUNTS, _ROOM_FOR_SHARE = 16, 24


def network(group: Group, history: pd.DataFrame) -> go.Figure:
    """`history` has the pairs of members, and of a member and a rival, that met most first."""
    names = pd.Index(history[["firm_a", "firm_b"]].to_numpy().ravel()).unique()
    member = names.isin(group.members)
    firms = pd.concat([_arc(names[member], -1), _arc(names[~member], 1)])
    inside, colour = firms["x"] < 0, _COLOURS[group.grade]
    history = history[history["meetings"] > 0]
    within = history["firm_a"].isin(group.members) & history["firm_b"].isin(group.members)
    width = np.ceil(history["meetings"] / history["meetings"].max() * _LINE_WIDTHS)
    lines = [
        _lines(firms, pairs, colour if members else _FAINT, thickness)
        for (members, thickness), pairs in history.groupby([within, width])
    ]
    dots = go.Scatter(
        x=firms["x"],
        y=firms["y"],
        mode="markers+text",
        marker={
            "size": 15,
            "color": np.where(inside, colour, theme.GREY),
            "line": {"color": "white", "width": 2},
        },
        unselected={"marker": {"opacity": 1}},
        text=[short_label(name, 32) for name in firms.index],
        textposition=np.where(inside, "middle left", "middle right"),
        customdata=[[name] for name in firms.index],
        hovertext=[_meetings(name, history) for name in firms.index],
        hoverinfo="text",
    )
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        *lines,
        dots,
        height=100 + 26 * max(member.sum(), (~member).sum(), 4),
        showlegend=False,
        xaxis=hidden | {"range": [-2.2, 2.2]},
        yaxis=hidden | {"range": [-1.05, 1.05]},
    )


def _arc(names: pd.Index, side: int) -> pd.DataFrame:
    """At even heights, so that no two names collide."""
    height = 1 - 2 * (np.arange(len(names)) + 0.5) / max(len(names), 1)
    return pd.DataFrame({"x": side * np.sqrt(1 - (height / 1.05) ** 2), "y": height}, index=names)


def _meetings(name: str, history: pd.DataFrame) -> str:
    own = history[(history["firm_a"] == name) | (history["firm_b"] == name)].head(4)
    others = own["firm_b"].where(own["firm_a"] == name, own["firm_a"])
    lines = [
        f"{wording.count(times, 'meeting')} with {short_label(other, 60)}"
        for other, times in zip(others, own["meetings"], strict=True)
    ]
    return "<br>".join([f"<b>{short_label(name, 80)}</b>", *lines])


def _lines(firms: pd.DataFrame, pairs: pd.DataFrame, colour: str, width: float) -> go.Scatter:
    ends = [firms.loc[pairs[end], ["x", "y"]].to_numpy() for end in ("firm_a", "firm_b")]
    x, y = np.stack([*ends, np.full_like(ends[0], np.nan)], axis=1).reshape(-1, 2).T
    return go.Scatter(
        x=x, y=y, mode="lines", line={"color": colour, "width": width}, hoverinfo="skip"
    )


def links(rows: pd.DataFrame, tenders: pd.DataFrame) -> go.Figure:
    """`rows` are some of `Links.rows`. Of many firms and values, the commonest are drawn."""
    ends = rows.melt(
        ["tender", "kind", "value", "through"], ["firm_a", "firm_b"], value_name="firm"
    )
    names = ends["firm"].value_counts().index[:_MOST_LINKED].sort_values()
    ends = ends[ends["firm"].isin(names)].assign(y=lambda one: names.get_indexer(one["firm"]))
    shared = ends.groupby(["kind", "value"]).agg(
        y=("y", "mean"), n=("y", "size"), through=("through", "max")
    )
    shared = shared.nlargest(_MOST_LINKED, "n").sort_values("y", kind="stable")
    shared["height"] = (np.arange(len(shared)) + 0.5) * len(names) / len(shared) - 0.5
    joins = ends.drop_duplicates(["kind", "value", "y"]).join(
        shared["height"], ["kind", "value"], "inner"
    )
    labels = [
        f"<b>{wording.sentence(KINDS[kind].words)[:-1]}</b><br>{short_label(value, 40)}"
        + "".join(f"<br><i>through {short_label(n, 32)}</i>" for n in through.split(" | ") if n)
        for (kind, value), through in shared["through"].items()
    ]
    bids = ends.drop_duplicates(["tender", "firm"]).sort_values(["tender", "y"]).tail(_MOST_MARKS)
    bids = bids.join(tenders[["tender_id", "lot", "date", "winner"]], "tender")
    dated = bids["date"].notna().all()
    bids["x"] = bids["date"] if dated else pd.factorize(bids["tender"])[0] + 1
    room = pd.Timedelta(days=60) if dated else 1
    spans = bids.groupby("tender").agg(x=("x", "first"), low=("y", "min"), high=("y", "max"))
    dots = {"mode": "markers+text", "hoverinfo": "skip", "unselected": {"marker": {"opacity": 1}}}
    line = {"mode": "lines", "hoverinfo": "skip"}
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        go.Scatter(
            x=[0, 1, None] * len(joins),
            y=[y for two in joins[["height", "y"]].to_numpy() for y in (*two, None)],
            line={"color": theme.AMBER, "width": 2},
            **line,
        ),
        go.Scatter(
            x=[0] * len(shared), y=shared["height"], text=labels, textposition="middle left",
            marker={"symbol": "diamond", "size": 15, "color": theme.AMBER}, **dots,
        ),
        go.Scatter(
            x=[1] * len(names), y=list(range(len(names))), textposition="middle right",
            text=[short_label(name, 28) for name in names], customdata=[[name] for name in names],
            marker={"size": 15, "color": theme.INK}, **dots | {"hoverinfo": "text"},
        ),
        go.Scatter(
            x=spans["x"].repeat(3), xaxis="x2", line={"color": _FAINT, "width": 1},
            y=spans[["low", "high"]].assign(gap=np.nan).to_numpy().ravel(), **line,
        ),
        go.Scatter(
            x=bids["x"], y=bids["y"], xaxis="x2",
            customdata=bids[["tender_id", "lot"]].to_numpy().tolist(),
            hovertext=bids["tender_id"].map(theme.literal), **dots | {"hoverinfo": "text"},
            marker={
                "size": 8, "line": {"color": theme.RED, "width": 1},
                "color": np.where(bids["firm"] == bids["winner"], theme.RED, "white"),
            },
        ),
        height=70 + 62 * max(len(names), len(shared)),
        showlegend=False,
        margin={"t": 10},
        xaxis=hidden | {"domain": [0, 0.6], "range": [-2.6, 2.4]},
        xaxis2={"domain": [0.61, 1], "anchor": "y", "fixedrange": True, "visible": bool(dated)}
        | {"range": [bids["x"].min() - room, bids["x"].max() + room]},
        yaxis=hidden | {"range": [len(names) - 0.5, -0.5]},
    )  # fmt: skip


def interaction_matrix(matrix: Matrix, linked: pd.DataFrame) -> go.Figure:
    """`linked` has the `firm_a` and `firm_b` of its firms that are."""
    size = len(matrix.names)
    # As if each cell had three more unflagged tenders, so that one flag in one tender is not dark.
    shade = matrix.flagged / np.where(matrix.tenders, matrix.tenders + 3, np.nan)
    heat = go.Heatmap(
        z=shade, zmin=0, zmax=0.9, colorscale=theme.HEAT, showscale=False, xgap=2, ygap=2,
        hoverinfo="skip",
    )  # fmt: skip
    cell = 40 if size <= _ROOM_FOR_COUNTS else 20
    labels = [short_label(name, 24) for name in matrix.names]
    axis = {"tickvals": np.arange(size), "ticktext": labels, "showgrid": False, "zeroline": False}
    axis |= {"fixedrange": True}
    places = {tuple(matrix.names.get_indexer(two)) for two in linked.drop_duplicates().to_numpy()}
    frames = [
        {"type": "rect", "x0": x - 0.47, "x1": x + 0.47, "y0": y - 0.47, "y1": y + 0.47}
        for two in sorted(places)
        for x, y in (two, two[::-1])
    ]
    return theme.figure(
        heat,
        _cells(matrix, shade),
        height=170 + cell * size,
        showlegend=False,
        barmode="overlay",
        shapes=[frame | {"line": {"color": theme.BLUE, "width": 3}} for frame in frames],
        margin={"r": 70},
        xaxis=axis | {"side": "top", "tickangle": -40, "range": [-0.5, size - 0.5]},
        yaxis=axis | {"range": [size - 0.5, -0.5]},
    )


def _words(matrix: Matrix, row: int, column: int) -> str:
    size = len(matrix.names)
    flagged, tenders = matrix.flagged[row, column], matrix.tenders[row, column]
    if size > _ROOM_FOR_SHARE:
        return ""
    share = wording.percent(flagged / tenders, 0)
    cell = f"{share}<br>{flagged:,}/{tenders:,}" if size <= _ROOM_FOR_COUNTS else share
    return f"<b>{cell}</b>" if row == column else cell


def _cells(matrix: Matrix, shade: np.ndarray) -> go.Bar:
    """A heat map takes no clicks and picks its own text colours, so clear boxes lie over it."""
    row, column = np.nonzero(matrix.tenders)
    pairs = [[a, b] for a, b in zip(matrix.names[row], matrix.names[column], strict=True)]
    counts = zip(pairs, matrix.flagged[row, column], matrix.tenders[row, column], strict=True)
    hovers = [
        f"<b>{'<br>'.join(short_label(name, 80) for name in dict.fromkeys(pair))}</b><br>"
        f"{flagged:,} of {wording.count(tenders, 'tender')} flagged"
        for pair, flagged, tenders in counts
    ]
    return theme.click_areas(
        column,
        row,
        text=[_words(matrix, *cell) for cell in np.column_stack([row, column]).tolist()],
        textfont={"size": 11, "color": np.where(shade[row, column] >= _DARK, "white", "black")},
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        constraintext="none",
        customdata=pairs,
        hovertext=hovers,
        hoverinfo="text",
    )
