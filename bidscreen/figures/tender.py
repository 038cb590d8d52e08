"""One tender's bids on a price line and on a time line."""

from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bidscreen.analyses.firms import Group
from bidscreen.bids.market import Market
from bidscreen.figures import theme
from bidscreen.figures.theme import GAP_TICKS, short_label
from bidscreen.text import wording
from bidscreen.triage.tender import TenderSummary
from bidscreen.triage.unit_prices import Bills

READING_PRICES = "Cover bids tend to bunch together, a step above the winner."
READING_TIMES = "A firm that saw the other bids sends its own last, close to the deadline."
READING_BILLS = (
    "A dot is a pay item. Rivals who cost a job on their own scatter, though they may pass on one "
    "subcontractor's prices. A copy lies in a narrow band from end to end."
)
_MOST_MEMBERS = 8
READING_GROUP = "Marks on the bottom line are the lowest bids. In a ring, members take turns there."
_MOST_NAMED = 15
_MOST_TENDERS = 60
_TICKS = {1: "1 min", 10: "10 min", 60: "1 hour", 360: "6 hours", 1440: "1 day", 10_080: "1 week"}


def prices(summary: TenderSummary) -> go.Figure:
    currency = summary.tender["currency"]
    title = f"Price ({theme.literal(currency)})" if isinstance(currency, str) else "Price"
    hover = [wording.money(price, currency) for price in summary.bids["price"]]
    figure = _bids_by_rank(summary.bids, summary.bids["price"], hover, title)
    reserve = summary.tender["reserve_price"]
    # A reserve price far from the bids would squeeze them into one dot.
    if summary.bids["price"].min() / 2 < reserve < summary.bids["price"].max() * 2:
        _mark(figure, reserve, "Reserve price")
    return figure.update_xaxes(tickformat=",.12~r", nticks=5)


def times(summary: TenderSummary) -> go.Figure | None:
    """The hours before the deadline are stretched, since that is where a leak shows."""
    bids = summary.bids
    if bids["submitted_at"].isna().all():
        return None
    hover = list(bids["submitted_at"].dt.strftime("%Y-%m-%d %H:%M:%S"))
    left = bids["minutes_left"]
    # Bids sent together long before the deadline would merge into one dot there.
    if left.isna().all() or 0 < 10 * (left.max() - left.min()) < left.min():
        return _bids_by_rank(bids, bids["submitted_at"].dt.tz_localize(None), hover, "Sent")
    figure = _bids_by_rank(bids, -np.log1p(left), hover, "Time left when sent")
    _mark(figure, 0, "Deadline")
    return figure.update_xaxes(
        tickvals=-np.log1p(list(_TICKS)),
        ticktext=list(_TICKS.values()),
        range=[-np.log1p(max(left.max(), 60)) - 0.5, 0.6],
        zeroline=False,
    )


def _bids_by_rank(bids: pd.DataFrame, x: pd.Series, hover: list[str], title: str) -> go.Figure:
    names = bids["bidder"].fillna("Bid " + bids["rank"].astype("str"))
    labels = np.array(
        [f"{theme.literal(n)}<br>{theme.literal(h)}" for n, h in zip(names, hover, strict=True)]
    )
    kinds = (
        ("Awarded", bids["won"], {"color": theme.INK, "symbol": "diamond", "size": 13}),
        ("Other bids", ~bids["won"], {"color": theme.BLUE, "size": 11}),
    )
    traces = [
        go.Scatter(
            x=x[rows],
            y=bids["rank"][rows],
            name=name,
            mode="markers",
            marker=marker,
            hovertext=labels[rows],
            hoverinfo="text",
        )
        for name, rows, marker in kinds
    ]
    height = 130 + 30 * min(len(bids), _MOST_NAMED)
    figure = theme.figure(
        *traces,
        x=title,
        height=height,
        legend={"y": 1.0, "yref": "container", "yanchor": "top"},
        margin={"t": 50},
    )
    figure.update_yaxes(range=[len(bids) + 0.6, 0.4])
    if len(bids) > _MOST_NAMED:
        return figure.update_yaxes(title="Place by price")
    short = [short_label(name, 40) for name in names]
    return figure.update_yaxes(tickvals=list(bids["rank"]), ticktext=short)


def _mark(figure: go.Figure, x: float, label: str) -> None:
    figure.add_vline(
        x,
        line={"color": theme.GREY, "dash": "dash"},
        annotation_text=label,
        annotation_position="top",
    )


def unit_prices(bills: Bills) -> go.Figure | None:
    """Each bill's unit prices as multiples of one bill's."""
    rivals = [bill for bill in bills.firms if bill not in (bills.base, *bills.copies)]
    cool = cycle([theme.GREY] if bills.copies else [theme.BLUE, theme.GREEN, theme.PINK, theme.SKY])
    markers = {
        bill: {"color": next(cool), "symbol": 100 + number, "size": 6}
        for number, bill in enumerate(rivals[:_MOST_MEMBERS])
    } | {
        bill: {"color": theme.RED, "symbol": n % 9, "size": 8}
        for n, bill in enumerate(bills.copies)
    }
    traces = [
        go.Scatter(
            x=rows["price"],
            y=rows["multiple"],
            name=short_label(bills.firms[bill], 40),
            mode="markers",
            marker=marker,
            text=rows["item"].map(theme.literal),
            hovertemplate="%{text}: %{y:.3f} times %{x:,.2f}",
        )
        for bill, marker in markers.items()
        if len(rows := bills.multiples(bill))
    ]
    if not traces:
        return None
    x = f"Unit price of {short_label(bills.firms[bills.base], 60)}"
    figure = theme.figure(*traces, x=x, y="Times that price", height=340, showlegend=True)
    figure.update_xaxes(type="log", dtick=1, tickformat=",~r")
    return figure.update_yaxes(type="log", tickvals=[0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 100])


def of_group(market: Market, group: Group) -> go.Figure:
    """The bids of a group's latest tenders, each against its tender's lowest."""
    latest = (
        market.tenders.iloc[group.tenders].sort_values("date", kind="stable").tail(_MOST_TENDERS)
    )
    bids = market.named(market.bids[market.bids["tender"].isin(latest.index)])
    place = latest.index.get_indexer(bids["tender"]) + 1
    above = bids["price"] / latest["lowest_price"].to_numpy()[place - 1] - 1
    # The lowest bids lie on a line of their own, below the narrowest gap.
    ticks = {gap: label for gap, label in GAP_TICKS.items() if 10 * gap > above[above > 0].min()}
    floor = min(ticks, default=0.01) / 5
    ticks[floor] = "The lowest"
    height = above.clip(lower=2 * floor).where(above > 0, floor)
    who = bids["bidder"].where(bids["bidder"].isin(group.members))
    outsiders = ("Others", who.isna(), {"color": theme.GREY, "size": 5, "symbol": "circle-open"})
    members = [
        (name, who == name, {"size": 8, "symbol": number, "color": theme.SERIES[number % 6]})
        for number, name in enumerate(group.members)
    ]
    if len(members) > _MOST_MEMBERS:
        members = [("Members", who.notna(), {"size": 7, "color": theme.RED})]
    traces = [
        go.Scatter(
            x=place[rows],
            y=height[rows],
            name=theme.literal(name),
            mode="markers",
            marker=marker,
            customdata=above[rows],
            hovertemplate="%{customdata:.3~%} above the lowest",
        )
        for name, rows, marker in (*members, outsiders)
    ]
    x = "The group's tenders, earliest first"
    axis = {"type": "log", "tickvals": list(ticks), "ticktext": list(ticks.values())}
    return theme.figure(*traces, x=x, y="Above the lowest bid", height=340, yaxis=axis)
