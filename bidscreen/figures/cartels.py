"""Charts of a cartel screening and of a model's card. They draw aggregates of whole tables."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.cartels import screens
from bidscreen.analyses.cartels.learning.features import LABELS
from bidscreen.analyses.cartels.learning.model import Model
from bidscreen.bids.market import Market
from bidscreen.figures import theme
from bidscreen.figures.theme import GAP_TICKS, short_label
from bidscreen.text import wording

_MOST_BIDS_DRAWN = 60
_BINS = 30
_SAME = min(GAP_TICKS)
_TICKS = GAP_TICKS | {_SAME: "almost equal"}
_LONGEST_NAME = 28
_MOST_FEATURES = 12


def bids_on_lines(market: Market, tenders: pd.DataFrame, typical_spread: float) -> go.Figure:
    """A line for each of a few rows of a result. A point's `customdata` is its tender number."""
    figure = theme.figure(
        x="Above the lowest bid", height=110 + 28 * len(tenders), showlegend=False
    )
    for line, number in enumerate(tenders.index):
        price = market.bids_of(number)["price"].to_numpy()
        price = price[np.unique(np.linspace(0, len(price) - 1, _MOST_BIDS_DRAWN).astype(int))]
        above = price[1:] / price[0] - 1
        figure.add_scatter(
            x=above.clip(min=_SAME),
            y=[line] * len(above),
            customdata=[[number]] * len(above),
            text=[f"{share:.3%} above the lowest bid" for share in above],
            mode="lines+markers",
            line={"color": theme.GRID, "width": 3},
            marker={"color": theme.RED, "size": 10, "opacity": 0.75},
            hoverinfo="text",
        )
        if above[-1] <= _SAME:
            note = {"showarrow": False, "xanchor": "left", "xshift": 14}
            told = f"all {tenders['n_bids'][number]:,} bids"
            figure.add_annotation(x=np.log10(_SAME), y=line, text=told, **note)
    typical = max(typical_spread, _SAME)
    figure.add_vline(typical, line={"color": theme.GREY, "dash": "dash"})
    above_plot = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    figure.add_annotation(x=np.log10(typical), text="Highest bid in a typical tender", **above_plot)
    nearest = min(max(tenders["diffp"].min(), _SAME), typical / 20)
    names = map(wording.tender_name, tenders["tender_id"], tenders["lot"])
    figure.update_yaxes(
        tickvals=list(range(len(tenders))),
        ticktext=[short_label(name, _LONGEST_NAME) for name in names],
        range=[len(tenders) - 0.5, -0.5],
        showgrid=False,
        zeroline=False,
    )
    return figure.update_xaxes(
        type="log",
        tickvals=list(_TICKS),
        ticktext=list(_TICKS.values()),
        range=np.log10([nearest / 2, max(typical * 4, tenders["spd"].max() * 1.5)]),
    )


def distribution(values: pd.Series) -> go.Figure:
    """One screen. The end bars hold what lies beyond them."""
    name, known = str(values.name), values.dropna()
    low, high = known[known < screens.CEILING].quantile([0.005, 0.97]).fillna(0)
    edges = np.linspace(low, max(high, low + 0.01), _BINS + 1)
    unit = ".1~%" if name in screens.SHARES else ".3~r"
    bars = go.Bar(
        x=(edges[:-1] + edges[1:]) / 2,
        y=np.histogram(known.clip(edges[0], edges[-1]), edges)[0],
        marker_color=theme.BLUE,
        hovertemplate=f"Around %{{x:{unit}}}: %{{y:,}}<extra></extra>",
    )
    return theme.figure(
        bars, x=screens.LABELS[name], y="Tenders", bargap=0.1, xaxis_tickformat=unit
    )


def error_rates(model: Model, threshold: float) -> go.Figure:
    errors, sample = model.card["errors"], model.card["sample"]
    false_alarms, missed = np.array(errors["false_alarms"]), 1 - np.array(errors["hits"])
    wrong = np.average([false_alarms, missed], 0, [sample["honest"], sample["rigged"]])
    lines = {
        "Honest tenders flagged": (false_alarms, theme.RED, "solid"),
        "Rigged tenders missed": (missed, theme.BLUE, "dash"),
        "Classified correctly": (1 - wrong, theme.GREEN, "dot"),
    }
    figure = theme.figure(x="Threshold of probability", hovermode="x unified", height=360)
    for name, (rates, colour, dash) in lines.items():
        figure.add_scatter(
            x=errors["threshold"], y=rates, name=name, line={"color": colour, "dash": dash}
        )
    figure.add_vline(threshold, line={"color": theme.GREY, "width": 1})
    return figure.update_yaxes(tickformat=".0%", range=[0, 1.02])


def importance(model: Model) -> go.Figure:
    ranked = sorted(model.card["importance"].items(), key=lambda item: item[1])[-_MOST_FEATURES:]
    bars = go.Bar(
        x=[value for _, value in ranked],
        y=[LABELS[name] for name, _ in ranked],
        orientation="h",
        hovertemplate="%{y}: %{x:.0%}<extra></extra>",
    )
    height = 80 + 28 * len(ranked)
    return theme.figure(bars, x="Against the most important", height=height, xaxis_tickformat=".0%")
