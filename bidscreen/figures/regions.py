"""A breakdown as a map and as a ranked chart. A click gives the group as `customdata[0]`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.regions import FEWEST, Placement, measures
from bidscreen.analyses.regions.measures import TENDERS, Measure
from bidscreen.analyses.regions.shapes import Polygon, flattened
from bidscreen.figures import theme
from bidscreen.figures.theme import short_label
from bidscreen.text import wording
from bidscreen.triage.comparison import Comparison

_BLUES = [[0, "#e6f1f8"], [1, theme.BLUE]]
_TOO_FEW = "#cfd5dc"
_HOVER = "%{hovertext}<extra></extra>"
_HALO = ", ".join(f"{x}px {y}px 0 white" for x in (-1.5, 0, 1.5) for y in (-1.5, 0, 1.5))
_LONGEST_LABEL = 34


def region_map(compared: Comparison, placement: Placement) -> go.Figure:
    table, measure, overall = compared.table, compared.measure, compared.overall
    assert placement.map is not None
    rows = table.assign(id=table["group"].map(placement.region_of_group)).dropna(subset="id")
    rows["marked"] = rows["group"].isin(compared.chosen)
    rows["named"] = rows["marked"] | rows["stands_out"] & (rows.index < 3) & (measure != TENDERS)
    # A later region is drawn over its neighbours' borders.
    rows = rows.sort_values(["marked", "named"], kind="stable")
    grey = rows["too_few"] & (measure != TENDERS)
    used = set(rows["id"])
    empty = [one for one in placement.map.regions.values() if not (one.id in used or one.remote)]
    drawn = sorted(used) + [one.id for one in empty]
    shapes = flattened({id: placement.map.shapes()[id] for id in drawn})
    background = _areas(
        [one.id for one in empty],
        shapes,
        hovertext=[f"{theme.literal(one.name)}<br>No tenders" for one in empty],
        marker_line={"color": _TOO_FEW, "width": 0.7},
        **_flat("white"),
    )
    named = rows[rows["named"]]
    places = np.array([_middle(shapes[id]) for id in named["id"]]).reshape(-1, 2)
    labels = go.Scattergeo(
        lon=places[:, 0],
        lat=places[:, 1],
        text=[short_label(name, _LONGEST_LABEL) for name in named["group"]],
        mode="text",
        textfont={"size": 13, "weight": 600, "shadow": _HALO},
        hoverinfo="skip",
    )
    return theme.figure(
        background,
        _groups(rows[grey], shapes, measure, **_flat(_TOO_FEW)),
        _groups(rows[~grey], shapes, measure, **_shading(rows[~grey], measure, overall)),
        labels,
        height=470,
        geo=_frame(shapes),
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )


def _areas(ids: list[str], shapes: Mapping[str, list[Polygon]], **look: Any) -> go.Choropleth:
    features = [
        {
            "type": "Feature",
            "id": id,
            "geometry": {"type": "MultiPolygon", "coordinates": shapes[id]},
        }
        for id in ids
    ]
    return go.Choropleth(
        geojson={"type": "FeatureCollection", "features": features},
        locations=ids,
        hovertemplate=_HOVER,
        **{"z": [0] * len(ids)} | look,
    )


def _groups(
    rows: pd.DataFrame, shapes: Mapping[str, list[Polygon]], measure: Measure, **look: Any
) -> go.Choropleth:
    return _areas(
        rows["id"].tolist(),
        shapes,
        marker_line={
            "color": np.where(rows["named"], theme.INK, theme.GREY).tolist(),
            "width": np.where(rows["marked"], 3, np.where(rows["named"], 1.5, 0.6)).tolist(),
        },
        **_hover_and_click(rows, measure),
        **look,
    )


def _flat(colour: str) -> dict[str, Any]:
    return {"colorscale": [[0, colour], [1, colour]], "showscale": False}


def _shading(rows: pd.DataFrame, measure: Measure, overall: float) -> dict[str, Any]:
    bar = {"orientation": "h", "y": 0, "yanchor": "top", "len": 0.6, "thickness": 10}
    bar |= {"title": {"text": measure.axis, "side": "top"}, "outlinewidth": 0}
    if measure == TENDERS:
        return {"z": rows["tenders"].tolist(), "zmin": 0, "colorscale": _BLUES, "colorbar": bar}
    # A scale that ended at the highest value would paint mere noise in the darkest colour.
    top = max([min(2.5 * overall, 1), 0.1, *rows["steadied"]])
    return {
        "z": rows["steadied"].tolist(),
        "zmin": 0,
        "zmax": top,
        "colorscale": theme.HEAT,
        "colorbar": bar | {"tickformat": ".0%", "nticks": 6},
    }


def _frame(shapes: Mapping[str, list[Polygon]]) -> dict[str, Any]:
    """The shapes are projected already, so the axes need only span them."""
    points = np.concatenate([polygon[0] for shape in shapes.values() for polygon in shape])
    (west, south), (east, north) = points.min(axis=0) - 0.1, points.max(axis=0) + 0.1
    ranges = {"lonaxis": {"range": [west, east]}, "lataxis": {"range": [south, north]}}
    return {"visible": False, "fitbounds": False, "projection_type": "equirectangular"} | ranges


def _middle(shape: list[Polygon]) -> np.ndarray:
    outline = np.array(max((polygon[0] for polygon in shape), key=len, default=[[0, 0]]))
    return (outline.min(axis=0) + outline.max(axis=0)) / 2


def ranked(compared: Comparison, most: int, wide: bool = False) -> go.Figure:
    """The `most` leading groups, from the top down."""
    rows = compared.leading(most).reset_index(drop=True)
    measure, chosen = compared.measure, compared.chosen
    labels = {name: short_label(name, _LONGEST_LABEL * (1 + wide)) for name in rows["group"]}
    names = [f"<b>{label}</b>" if name in chosen else label for name, label in labels.items()]
    y_axis = {"range": [len(rows) - 0.5, -0.5], "tickvals": list(rows.index), "fixedrange": True}
    y_axis |= {"showgrid": False, "zeroline": False, "ticklabelstandoff": 8}
    figure = theme.figure(
        x=measure.axis,
        height=90 + 27 * len(rows),
        yaxis=y_axis | {"ticktext": names},
        xaxis={"fixedrange": True, "rangemode": "tozero"},
        showlegend=False,
        hovermode="y",
        barmode="overlay",
    )
    if measure == TENDERS:
        bars = go.Bar(x=rows["tenders"], y=rows.index, orientation="h", marker_color=theme.BLUE)
        bars.update(text=[f"{n:,}" for n in rows["tenders"]], hovertemplate=_HOVER)
        return figure.add_trace(bars.update(**_hover_and_click(rows, measure)))
    return _with_intervals(figure, rows, measure, compared.overall, y_axis)


def _with_intervals(
    figure: go.Figure, rows: pd.DataFrame, measure: Measure, overall: float, y_axis: dict[str, Any]
) -> go.Figure:
    judged = rows[~rows["too_few"]]
    end = max([0.02, np.nan_to_num(overall), *judged["high"]]) * 1.05
    for part, colour in ((judged["stands_out"], theme.RED), (~judged["stands_out"], theme.BLUE)):
        dots = judged[part]
        whiskers = {"array": dots["high"] - dots["mean"], "arrayminus": dots["mean"] - dots["low"]}
        figure.add_scatter(
            x=dots["mean"],
            y=dots.index,
            mode="markers",
            marker={"color": colour, "size": 10},
            marker_symbol="diamond" if colour == theme.RED else "circle",
            error_x=whiskers | {"color": colour, "width": 0, "thickness": 2},
            hoverinfo="skip",
            cliponaxis=False,
        )
    # A group of three gets words, not a dot: its share would be the first thing to catch the eye.
    figure.add_bar(
        x=[end] * len(rows),
        y=rows.index,
        yaxis="y2",
        orientation="h",
        marker_color="rgba(0, 0, 0, 0)",
        text=np.where(rows["too_few"], "too few to compare", "").tolist(),
        textposition="inside",
        insidetextanchor="start",
        textfont={"color": theme.GREY, "style": "italic"},
        hovertemplate=_HOVER,
        **_hover_and_click(rows, measure),
    )
    if len(judged):
        figure.add_vline(overall, line={"color": theme.GREY, "dash": "dash", "width": 1})
        note = f"overall {wording.percent(overall)}"
        figure.add_annotation(x=overall, y=1, yref="paper", yanchor="bottom", text=note)
    counts = [measures.counts(row, measure) for _, row in rows.iterrows()]
    return figure.update_annotations(showarrow=False).update_layout(
        xaxis={"range": [0, end], "tickformat": ".0%" if end > 0.06 else ".1%"},
        yaxis2=y_axis
        | {"ticktext": counts, "overlaying": "y", "side": "right", "automargin": True},
    )


def _hover_and_click(rows: pd.DataFrame, measure: Measure) -> dict[str, list]:
    return {
        "customdata": [[name] for name in rows["group"]],
        "hovertext": [_hover(row, measure) for _, row in rows.iterrows()],
    }


def _hover(row: pd.Series, measure: Measure) -> str:
    lines = [f"<b>{short_label(row['group'], 80)}</b>", measures.counts(row, measure)]
    if measure != TENDERS and row["too_few"]:
        lines.append(f"Too few to compare: under {FEWEST} tested")
    elif measure != TENDERS:
        lines.append(f"{wording.percent(row['mean'])}, {measures.interval(row)}")
        if row["stands_out"]:
            lines.append("Stands out from chance")
    return "<br>".join(lines)
