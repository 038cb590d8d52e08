"""A breakdown as a map and as a ranked chart. A click gives the group as `customdata[0]`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.regions import FEWEST, measures
from bidscreen.analyses.regions.locating import Places
from bidscreen.analyses.regions.measures import TENDERS, Measure
from bidscreen.analyses.regions.shapes import Polygon
from bidscreen.figures import theme
from bidscreen.figures.theme import short_label
from bidscreen.text import wording
from bidscreen.triage.comparison import Comparison

MOST_DOTS = 1_000
_BLUES = [[0, "#e6f1f8"], [1, theme.BLUE]]
_TOO_FEW = "#cfd5dc"
_HOVER = "%{hovertext}<extra></extra>"
_HALO = ", ".join(f"{x}px {y}px 0 white" for x in (-1.5, 0, 1.5) for y in (-1.5, 0, 1.5))
_LONGEST_LABEL, _MOST_LABELS = 34, 12
Shapes = Mapping[str, list[Polygon]]


def region_map(compared: Comparison, places: Places) -> go.Figure:
    """Regions and counties are shaded, and towns and coordinates are dots."""
    table, measure, overall = compared.table, compared.measure, compared.overall
    shapes, spots, frame = places.plane
    rows = table.join(spots, on="group", how="inner")
    rows["marked"] = rows["group"].isin(compared.chosen)
    rows["named"] = rows["marked"] | rows["stands_out"] & (rows.index < 3) & (measure != TENDERS)
    large = rows["tenders"].rank(method="first", ascending=False) <= MOST_DOTS
    rows = rows[large | rows["named"] | rows["area"].notna()]
    # A later region is drawn over its neighbours' borders, and a small dot over a large one.
    rows = rows.sort_values(["marked", "named", "tenders"], ascending=[True, True, False])
    grey, dot = rows["too_few"] & (measure != TENDERS), rows["area"].isna()
    empty = sorted(shapes.keys() - set(rows["area"]))
    background = _areas(
        empty,
        shapes,
        hovertext=[
            theme.literal(places.map.regions[id].name) + "<br>No tenders" * (not dot.any())
            for id in empty
        ],
        marker_line={"color": theme.GREY if dot.any() else _TOO_FEW, "width": 0.7},
        **_flat("white"),
    )
    shade = rows["tenders" if measure == TENDERS else "steadied"]
    rows["size"] = 5 + 30 * np.sqrt(rows["tenders"] / max([100, *rows["tenders"]]))
    return theme.figure(
        background,
        _groups(rows[grey & ~dot], shapes, measure, **_flat(_TOO_FEW)),
        _groups(rows[~grey & ~dot], shapes, measure, z=shade[~grey & ~dot], coloraxis="coloraxis"),
        _dots(rows[grey & dot], measure, color=_TOO_FEW),
        _dots(rows[~grey & dot], measure, color=shade[~grey & dot], coloraxis="coloraxis"),
        _labels(rows, frame),
        height=470,
        coloraxis=_shading(rows[~grey], measure, overall),
        geo={"visible": False, "fitbounds": False, "projection_type": "equirectangular"}
        | {"lonaxis_range": frame[:, 0].tolist(), "lataxis_range": frame[:, 1].tolist()},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )


def _dots(rows: pd.DataFrame, measure: Measure, **fill: Any) -> go.Scattergeo:
    shape = np.where(rows["stands_out"] & (measure != TENDERS), "diamond", "circle").tolist()
    line = {"color": theme.INK, "width": np.where(rows["marked"], 3, 0.6).tolist()}
    return go.Scattergeo(
        lon=rows["x"],
        lat=rows["y"],
        marker={"size": rows["size"], "symbol": shape, "line": line, "opacity": 0.85} | fill,
        hovertemplate=_HOVER,
        **_hover_and_click(rows, measure),
    )


def _labels(rows: pd.DataFrame, frame: np.ndarray) -> go.Scattergeo:
    """Those that stand out or are chosen, then the largest dots, as far as there is room."""
    room, shown = np.ptp(frame, axis=0).max() * np.array([0.17, 0.05]), list[int]()
    wanted = rows[rows["named"] | rows["area"].isna()]
    wanted = wanted.sort_values(["marked", "named", "tenders"], ascending=False).head(_MOST_LABELS)
    points = wanted[["x", "y"]].to_numpy()
    for row, point in enumerate(points):
        shown += [row] * bool((np.abs(points[shown] - point) > room).any(axis=1).all())
    wanted = wanted.iloc[shown]
    return go.Scattergeo(
        lon=wanted["x"],
        lat=wanted["y"],
        text=[short_label(name, _LONGEST_LABEL) for name in wanted["group"]],
        mode="markers+text",
        marker={"size": wanted["size"] * 0.7, "opacity": 0},
        textposition=np.where(wanted["area"].isna(), "top center", "middle center").tolist(),
        textfont={
            "size": 13,
            "weight": np.where(wanted["named"], 600, 400).tolist(),
            "shadow": _HALO,
        },
        hoverinfo="skip",
    )


def bids_and_wins(counts: pd.DataFrame, places: Places) -> go.Figure:
    """A small map for each firm, from rows of `firm`, `place`, `bids` and `wins`."""
    shapes, spots, frame = places.plane
    rings = (polygon[0] for shape in shapes.values() for polygon in shape)
    border = np.concatenate([part for ring in rings for part in (ring, [[np.nan] * 2])])
    border[((border < frame[0]) | (border > frame[1])).any(axis=1)] = np.nan
    panel, firms = pd.factorize(counts["firm"])
    across = 2 if len(firms) == 4 else min(len(firms), 3)
    down, along = np.divmod(np.arange(len(firms)), across)
    width, height = np.ptp(frame, axis=0)
    gap = 0.2 * max(width, height)
    shifts = np.column_stack([along * (max(width, height) + gap), -down * (height + gap)])
    borders = np.concatenate([border + shift for shift in shifts]).astype("float32")
    x, y = (spots.loc[counts["place"], ["x", "y"]].to_numpy() + shifts[panel]).T
    told = [
        f"<b>{short_label(row.place, 80)}</b><br>Won {row.wins:,} of {row.bids:,}"
        for row in counts.itertuples()
    ]
    size = 30 * np.sqrt(counts[["bids", "wins"]] / max(counts["bids"].max(), 10))
    size = size.clip(lower=4).where(size > 0, 0)
    ring = {"size": size["bids"], "symbol": "circle-open", "color": theme.INK, "opacity": 0.7}
    lines = {"mode": "lines", "line": {"color": _TOO_FEW, "width": 1}, "hoverinfo": "skip"}
    dots = {"x": x, "y": y, "mode": "markers", "hovertext": told, "hovertemplate": _HOVER}
    figure = theme.figure(
        go.Scatter(x=borders[:, 0], y=borders[:, 1], **lines),
        go.Scatter(marker={"size": size["wins"], "color": theme.BLUE, "opacity": 0.9}, **dots),
        go.Scatter(marker=ring, **dots),
        height=60 + 330 * int(down[-1] + 1),
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        showlegend=False,
    )
    best = counts.loc[counts.groupby(panel)["wins"].idxmax()]
    for row, (right, up) in zip(best.itertuples(), shifts, strict=True):
        won = f"Won {row.wins:,} of {row.bids:,} in {short_label(row.place, _LONGEST_LABEL)}"
        won = won if row.wins else "No win on this map"
        title = f"<b>{short_label(row.firm, _LONGEST_LABEL)}</b><br>{won}"
        at = {"x": frame[:, 0].mean() + right, "y": frame[1, 1] + up, "yanchor": "bottom"}
        figure.add_annotation(text=title, showarrow=False, **at)
    return figure


def _areas(ids: list[str], shapes: Shapes, **look: Any) -> go.Choropleth:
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


def _groups(rows: pd.DataFrame, shapes: Shapes, measure: Measure, **look: Any) -> go.Choropleth:
    return _areas(
        rows["area"].tolist(),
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
        return {
            "cmin": 0,
            "cmax": max([1, *rows["tenders"]]),
            "colorscale": _BLUES,
            "colorbar": bar,
        }
    # A scale that ended at the highest value would paint mere noise in the darkest colour.
    top = max([min(2.5 * overall, 1), 0.1, *rows["steadied"]])
    return {
        "cmin": 0,
        "cmax": top,
        "colorscale": theme.HEAT,
        "colorbar": bar | {"tickformat": ".0%", "nticks": 6},
    }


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
