"""One look for every chart. The colours are Okabe and Ito's, safe for colour-blind readers."""

import html
from typing import Any

import plotly.graph_objects as go

from bidscreen.text import wording

INK = "#1c2733"
GRID = "#e3e8ee"
GREY = "#8a96a3"  # a benchmark, or something not tested
BLUE = "#0072b2"  # the data, or something not flagged
SKY = "#56b4e9"
GREEN = "#009e73"
AMBER = "#e69f00"
RED = "#d55e00"  # something flagged
PINK = "#cc79a7"
_BAND = "rgba(0, 114, 178, 0.18)"
SERIES = [BLUE, AMBER, GREEN, PINK, SKY, RED]
# So that no series is told from the others by its colour alone.
_DASHES = {RED: "solid", BLUE: "dash", GREEN: "dot", GREY: "dashdot"}
_HATCHES = {RED: "x", AMBER: "/"}
HEAT = [[0, "#fff5e6"], [0.5, "#f2a34a"], [1, "#9c3a00"]]

_AXIS = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True, "title": {"standoff": 8}}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "Source Sans, Source Sans Pro, sans-serif", "size": 13, "color": INK},
        "colorway": SERIES,
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hoverlabel": {"bgcolor": "white", "align": "left"},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
    }
)

# Plotly fetches a base map even for a chart with its own shapes. This is an empty one.
_LAYERS = ("coastlines", "land", "ocean", "lakes", "rivers", "countries", "subunits")
_NO_SHAPES = ",".join(
    f'"{name}":{{"type":"GeometryCollection","geometries":[]}}' for name in _LAYERS
)
_NO_MAP = f'{{"type":"Topology","arcs":[],"objects":{{{_NO_SHAPES}}}}}'
CONFIG = {
    "topojsonURL": f"data:application/json,{_NO_MAP}#",
    "displaylogo": False,
    "scrollZoom": False,
    # Listed one by one, which leaves out the button that uploads a chart.
    "modeBarButtons": [["toImage", "resetViews"]],
}
# Real markets have bids that differ by 10% and by a millionth, so gaps go on logarithmic axes.
GAP_TICKS = {10.0**power: f"{100 * 10.0**power:,g}%" for power in range(-5, 3)}


def figure(*traces: Any, x: str = "", y: str = "", height: int = 320, **layout: Any) -> go.Figure:
    """A themed figure with its axis titles."""
    base = {
        "template": _TEMPLATE,
        "height": height,
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 10, "t": 30, "b": 10},
        "xaxis_title": x,
        "yaxis_title": y,
    }
    return go.Figure(list(traces), base).update_layout(**layout)


def literal(text: object) -> str:
    """Users' text for a label: Plotly would otherwise read tags and %{...} in it."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def short_label(name: str, longest: int) -> str:
    return literal(wording.shortened(name, longest))


def stroke(colour: str) -> dict[str, Any]:
    """For one of several lines."""
    return {"color": colour, "dash": _DASHES[colour]}


def fill(colour: str) -> dict[str, Any]:
    """For one of several series of bars."""
    return {"color": colour, "pattern": {"shape": _HATCHES.get(colour, ""), "fillmode": "overlay"}}


def click_areas(x: Any, y: Any, **looks: Any) -> go.Bar:
    """Clear boxes, one unit square around each point. A marker takes clicks only near itself."""
    clear = {"color": "rgba(0, 0, 0, 0)", "line": {"width": 0}}
    return go.Bar(x=x, base=y - 0.5, y=[1] * len(y), width=1, offset=-0.5, marker=clear, **looks)


def band(x: Any, low: Any, high: Any, name: str | None = None) -> list[go.Scatter]:
    """The shaded range around a line."""
    edge = {"x": x, "mode": "lines", "line_width": 0, "hoverinfo": "skip"}
    return [
        go.Scatter(y=low, showlegend=False, **edge),
        go.Scatter(y=high, fill="tonexty", fillcolor=_BAND, name=name, **edge),
    ]
