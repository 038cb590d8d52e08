"""Some tenders' money, leads and flags at a glance."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from bidscreen.bids.market import Market
from bidscreen.figures import theme
from bidscreen.text import wording
from bidscreen.triage.leads import Lead
from bidscreen.triage.queue import Queue

FIRST_LEADS = 5
_GRADES = {
    2: ("In strong leads", theme.RED),
    1: ("In leads worth a look", theme.AMBER),
    0: ("In no lead", theme.SKY),
}
READING = "A period with far more flags than its neighbours is worth a filter of its own."


def against_the_market(queue: Queue) -> go.Figure | None:
    """The share of these tenders with each flag that they have, beside the whole market's."""
    if not (raised := [one for one in queue.screenings if queue.flagged_by(one).any()]):
        return None
    labels = [one.indicator.label for one in raised]
    counts = [(queue.flagged_by(one).sum(), queue.tested_by(one).sum()) for one in raised]
    own = go.Bar(
        x=[flagged / tested for flagged, tested in counts],
        y=[
            f"{label}: {flagged:,} of {tested:,} "
            for label, (flagged, tested) in zip(labels, counts, strict=True)
        ],
        name="These tenders",
        orientation="h",
        marker_color=theme.AMBER,
    )
    usual = go.Scatter(
        x=[one.flagged[one.tested].mean() for one in raised],
        y=own.y,
        name="The whole market",
        mode="markers",
        marker={"symbol": "line-ns", "size": 16, "line": {"width": 3, "color": theme.INK}},
    )
    return theme.figure(
        own,
        usual,
        height=70 + 28 * len(raised),
        xaxis={"tickformat": ".0%", "hoverformat": ".1%", "range": [0, 1.01]},
        yaxis_autorange="reversed",
    )


def _periods(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray, int, str]:
    """The first day of each period with a date, each date's period, their months and their name."""
    months = dates.astype("datetime64[M]").astype(int)
    span = np.ptp(months) if len(months) else 0
    step, name = (1, "month") if span <= 36 else (3, "quarter") if span <= 120 else (12, "year")
    periods, position = np.unique(months // step * step, return_inverse=True)
    return periods.astype("datetime64[M]").astype("datetime64[D]"), position, step, name


def money_and_leads(
    market: Market, selected: np.ndarray, leads: Sequence[Lead]
) -> tuple[go.Figure, str] | None:
    """What was awarded in each period, and below it when the first leads were. With its reading."""
    dates = market.tenders["date"].to_numpy()
    dated = np.flatnonzero(selected & ~np.isnat(dates))
    periods, position, step, period = _periods(dates[dated])
    if len(periods) < 2:
        return None
    money, currency = market.money_in_one_currency(dated)
    counted = not money.any()
    weight = np.ones(len(dated)) if counted else money.fillna(0).to_numpy()
    grade = np.zeros(len(selected), int)
    for lead in sorted(leads, key=lambda lead: lead.strong):
        grade[lead.tenders] = 1 + lead.strong
    grade = grade[dated]

    def told(amount: float) -> str:
        return wording.count(int(amount), "tender") if counted else wording.sums({currency: amount})

    along = {"xperiod": f"M{step}", "hovertemplate": "%{hovertext}<extra></extra>"}
    traces, totals = [], []
    for level, (name, colour) in _GRADES.items():
        if (sums := np.bincount(position, weight * (grade == level))).any():
            marker = theme.fill(colour)
            hover = [f"{name}: {theme.literal(told(one))}" for one in sums]
            traces.append(
                go.Bar(x=periods, y=sums, name=name, marker=marker, hovertext=hover, **along)
            )
            totals.append(f"{name}: {told(sums.sum())}.")
    first = leads[:FIRST_LEADS]
    inside = (np.isin(dated, lead.tenders, kind="table") for lead in first)
    counts = np.reshape([np.bincount(position, own) for own in inside], (-1, len(periods)))
    traces.append(_lead_marks(first, counts, periods).update(along))
    height = 170 + 20 * len(first)
    split = 20 * len(first) / height
    names = [f"{row}. {theme.short_label(lead.who, 36)}" for row, lead in enumerate(first, 1)]
    rows = {"domain": [0, split], "range": [len(first) - 0.5, -0.5], "zeroline": False}
    rows |= {"tickvals": list(range(len(first))), "ticktext": names, "fixedrange": True}
    unit = "Tenders" if counted else theme.literal(currency) or "Awarded"
    figure = theme.figure(
        *traces,
        y=f"{unit} per {period}",
        height=height + 60,
        yaxis={"domain": [split + 0.03, 1], "fixedrange": True},
        yaxis2=rows | {"automargin": True},
        xaxis={"anchor": "y2" if first else "y", "fixedrange": True},
        barmode="stack",
        legend_traceorder="normal",
        showlegend=True,
    )
    if left_out := selected.sum() - len(dated):
        totals.append(f"{wording.count(left_out, 'tender')} without a date left out.")
    if len(market.value_of(dated)) > 1:
        totals.append("Other currencies are left out.")
    return figure, " ".join([*totals, *["Click a lead's row to open it."] * bool(first)])


def _lead_marks(leads: Sequence[Lead], counts: np.ndarray, periods: np.ndarray) -> go.Scatter:
    """From each lead's tenders per period. One trace is drawn faster than one for each."""
    rows, columns = np.nonzero(counts)
    own, strong = counts[rows, columns], [leads[row].strong for row in rows.tolist()]
    return go.Scatter(
        x=periods[columns],
        y=rows,
        yaxis="y2",
        mode="markers",
        marker={"size": 5 + 10 * np.sqrt(own / counts.max(axis=1)[rows]), "opacity": 1},
        marker_color=np.where(strong, theme.RED, theme.AMBER).tolist(),
        marker_symbol=np.where(strong, "diamond", "circle").tolist(),
        hovertext=[wording.count(int(tenders), "tender") for tenders in own],
        customdata=[[leads[row].key] for row in rows.tolist()],
        showlegend=False,
    )


def over_time(queue: Queue) -> go.Figure | None:
    """Tenders per period by what was found."""
    dated = queue.column("date").notna().to_numpy()
    periods, position, step, period = _periods(queue.column("date").to_numpy()[dated])
    if len(periods) < 2:
        return None
    flags = queue.column("signs").to_numpy()
    tested = np.any([*map(queue.tested_by, queue.screenings)], axis=0)
    kinds = (
        ("Several kinds of flag", flags > 1, theme.RED),
        ("One kind of flag", flags == 1, theme.AMBER),
        ("Not flagged", tested & (flags == 0), theme.SKY),
        ("Not tested", ~tested, theme.GRID),
    )
    bars = [
        go.Bar(
            x=periods,
            y=np.bincount(position, rows[dated]),
            xperiod=f"M{step}",
            name=name,
            marker=theme.fill(colour),
        )
        for name, rows, colour in kinds
        if rows.any()
    ]
    layout = {"barmode": "stack", "hovermode": "x unified", "legend_traceorder": "normal"}
    return theme.figure(*bars, y=f"Tenders per {period}", height=260, showlegend=True, **layout)
