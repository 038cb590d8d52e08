"""Charts of a whole market."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.market import Assessment, MarketResult, missing_bids, patterns
from bidscreen.analyses.market.result import MeasureName, ShareTest
from bidscreen.bids.market import Market
from bidscreen.figures import theme

_COLOURS = {patterns.SUSPECT: theme.RED, patterns.OTHER: theme.BLUE, patterns.ALL: theme.BLUE}
_DASHED = {"color": theme.INK, "dash": "dash", "width": 1.5}
_PERCENT = {"tickformat": ".0%", "hoverformat": ".1%"}
_FINE_PERCENT = {"tickformat": ".1~%", "hoverformat": ".1%"}
_OVER_TIME: dict[MeasureName, tuple[str, str, str]] = {
    "spread": (
        "How far apart the bids of a tender lie",
        "Spread of the bids",
        "Agreed bids lie close together. When a cartel ends, the spread jumps.",
    ),
    "price_level": (
        "What the buyer pays",
        "Winning price, % of the estimate",
        "When a cartel ends, prices fall.",
    ),
}


@dataclass(frozen=True, eq=False)
class CaptionedChart:
    title: str
    figure: go.Figure
    reading: str


def over_time(result: MarketResult, selected: np.ndarray) -> list[CaptionedChart]:
    return [
        CaptionedChart(title, _timeline(table, result.whole, measure, axis), reading)
        for measure, (title, axis, reading) in _OVER_TIME.items()
        if len(table := patterns.over_time(result, selected, measure)) > 1
    ]


def _timeline(table: pd.DataFrame, found: Assessment, measure: MeasureName, y: str) -> go.Figure:
    figure = theme.figure(
        *theme.band(table["date"], table["low"], table["high"], "Middle half"),
        go.Scatter(
            x=table["date"],
            y=table["median"],
            name="Median",
            mode="lines+markers",
            line_color=theme.BLUE,
            customdata=table["tenders"],
            hovertemplate="%{y} in %{customdata:,} tenders around %{x|%b %Y}<extra></extra>",
        ),
        y=y,
        yaxis=_FINE_PERCENT | {"rangemode": "tozero" if measure == "spread" else "normal"},
    )
    periods = found.suspicion.periods if found.suspicion and found.suspicion.dated else ()
    for number, (start, end) in enumerate(periods):
        looks = {"fillcolor": theme.RED, "opacity": 0.1, "line_width": 0, "layer": "below"}
        figure.add_vrect(start, end, name=patterns.SUSPECT, showlegend=not number, **looks)
    for name, changes, colour in (
        ("Break", found.breaks, theme.RED),
        ("Explained change", found.explained, theme.GREY),
    ):
        for number, day in enumerate(one.date for one in changes if one.measure == measure):
            figure.add_vline(
                day, line=_DASHED | theme.stroke(colour), name=name, showlegend=not number
            )
    return figure


def missing(market: Market, result: MarketResult, selected: np.ndarray) -> list[CaptionedChart]:
    distances = patterns.distances(market, result, selected)
    if result.whole.missing_bids.p_value is None or distances.empty:
        return []
    hole = _bars(
        distances, "Distance from the best rival bid (winners on the left)", "Share of bids"
    )
    hole.update_xaxes(_FINE_PERCENT).add_vline(0, line=_DASHED)
    table = patterns.runner_up_places(result, selected)
    table.index = pd.Index(
        ["Close to<br>the lowest", "2nd fifth", "3rd", "4th", "Close to<br>the third"]
    )
    places = _bars(table, "The runner-up, between the lowest bid and the third", "Share of tenders")
    limit = missing_bids.honest_limit(missing_bids.CLOSE)
    least = {"name": "The least that competition gives", "showlegend": True, "line": _DASHED}
    places.add_shape(type="line", x0=-0.5, x1=0.5, y0=limit, y1=limit, **least)
    return [
        CaptionedChart(
            "Is there a hole around zero?",
            hole,
            "Real rivals often lose by a hair. Cover bids keep their distance and leave a hole.",
        ),
        CaptionedChart(
            "Where the runner-up lies",
            places,
            "This is what is tested. A first bar well under the dashed line is evidence.",
        ),
    ]


def against_the_estimate(
    market: Market, result: MarketResult, selected: np.ndarray
) -> list[CaptionedChart]:
    table = patterns.against_the_estimate(market, result, selected)
    if table.empty:
        return []
    figure = _bars(table, "Bid, % of the estimate", "Share of bids").update_xaxes(_PERCENT)
    figure.add_vline(1, line=_DASHED, name="The estimate", showlegend=True)
    for number, floor in enumerate(result.floors):
        line = _DASHED | {"color": theme.AMBER, "dash": "dot"}
        figure.add_vline(floor, line=line, name="A price floor", showlegend=not number)
    reading = (
        "Competition gives a broad hill. A narrow peak just under the estimate means that bidders "
        "know it and need not go far below. A spike at the low end is a floor."
    )
    return [CaptionedChart("Bids against the estimate", figure, reading)]


def order(test: ShareTest) -> list[CaptionedChart]:
    if test.p_value is None:
        return []
    bars = go.Bar(
        x=[test.count, test.tenders - test.count],
        y=["The winner", "The runner-up"],
        orientation="h",
        marker_color=[theme.RED if test.verdict == "evidence" else theme.BLUE, theme.BLUE],
        texttemplate="%{x:,}",
        textposition="inside",
        insidetextanchor="middle",
        hoverinfo="skip",
        showlegend=False,
    )
    figure = theme.figure(bars, x="Close finishes", height=220, yaxis_autorange="reversed")
    figure.add_vline(test.tenders / 2, line=_DASHED, name="A coin toss", showlegend=True)
    reading = "Between honest firms it is a coin toss. A cover bid follows the bid that it covers."
    return [CaptionedChart("Who bid first in a close finish", figure, reading)]


def _bars(table: pd.DataFrame, x: str, y: str) -> go.Figure:
    bars = [
        go.Bar(x=table.index, y=table[name], name=name, marker=theme.fill(_COLOURS[name]))
        for name in table
    ]
    return theme.figure(*bars, x=x, y=y, yaxis=_PERCENT, bargap=0.12, showlegend=True)
