"""A lead's main sign as a small picture. It is an image, which a page draws at once.

A sign that states a contrast gets bars. Any other is drawn from the lead's tenders: by its kind
as prices or times on a scale, and failing that as who bid and who won.
"""

from base64 import b64encode
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import spans
from bidscreen.bids.filters import made_by
from bidscreen.bids.market import Market
from bidscreen.figures import theme
from bidscreen.text import wording
from bidscreen.triage.leads.lead import Contrast, Lead

_WIDTH, _MOST_TENDERS, _MOST_FIRMS, _MOST_BIDS, _USUAL_TENDERS = 260, 24, 5, 6, 500


class _Scale(NamedTuple):
    """`measure` gives a number for each bid. It is logarithmic between the `ticks`."""

    subject: str
    measure: Callable[[pd.DataFrame], pd.Series]
    ticks: dict[float, str]
    in_words: Callable[[float], str]


def _to_the_next(bids: pd.DataFrame, column: str) -> pd.Series:
    ordered = bids.dropna(subset=column).sort_values(["at", column])
    return ordered.groupby("at")[column].shift(-1) - ordered[column]


_PRICE_GAPS = _Scale(
    "Gap to the next price",
    lambda bids: _to_the_next(bids, "price") / bids["price"],
    {1e-4: "0", 1e-3: "0.1%", 1e-2: "1%", 0.1: "10%", 1: "100%"},
    lambda share: wording.percent(share, 2),
)
_TIME_GAPS = _Scale(
    "Time to the next bid",
    lambda bids: _to_the_next(bids, "submitted_at") / pd.Timedelta(minutes=1),
    {1: "1 min", 60: "1 hour", 1440: "1 day", 10_080: "1 week"},
    wording.duration,
)
_LEVELS = _Scale(
    "Prices against the estimate",
    lambda bids: bids["amount"].where(bids["price"].notna()) / bids["estimate"],
    {0.5: "50%", 0.8: "80%", 1: "100%", 1.25: "125%", 2: "200%"},
    wording.percent,
)
# By a sign's name, or else by its kind.
_SCALES = {"prices": _PRICE_GAPS, "gaps": _PRICE_GAPS, "timing": _TIME_GAPS}
_SCALES |= dict.fromkeys(["discount", "high_prices", "above_estimate", "at_estimate"], _LEVELS)


def of_lead(lead: Lead, market: Market) -> str:
    """As HTML. It is empty where the lead's tenders hold nothing to draw."""
    sign = lead.grounds[0]
    if sign.contrast:
        return _bars(sign.contrast)
    by_date = lead.tenders[market.tenders["date"].to_numpy()[lead.tenders].argsort(kind="stable")]
    shown = _evenly(by_date, _MOST_TENDERS)
    bids = _bids_in(market, shown)
    which = f"{len(shown)} of its" if len(shown) < len(by_date) else "its"
    which += f" {wording.count(len(by_date), 'tender')}"
    if scale := _SCALES.get(sign.name) or _SCALES.get(sign.kind):
        of_group = len(lead.firms) > 1 and not lead.of_large_tenders
        own = bids[made_by(market, bids, lead.firms)] if of_group else bids
        if len(own := own.assign(value=scale.measure(own)).dropna(subset="value")):
            sample = _bids_in(market, _evenly(np.arange(len(market.tenders)), _USUAL_TENDERS))
            return _dots(own, scale, scale.measure(sample).median(), len(shown), which)
    return _who_won(market.named(bids[bids["firm"] >= 0]), lead, len(shown), which)


def _evenly(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)]


def _bids_in(market: Market, tenders: np.ndarray) -> pd.DataFrame:
    """`at` is the tender's position. Bids that do not count have no price."""
    valid, others = (
        bids.take(spans(*bids["tender"].to_numpy().searchsorted([tenders, tenders + 1])))
        for bids in (market.bids, market.excluded)
    )
    bids = pd.concat([valid, others.assign(price=np.nan)], join="inner", ignore_index=True)
    estimate = market.tenders["reserve_price"].to_numpy()[bids["tender"]]
    return bids.assign(at=pd.Index(tenders).get_indexer(bids["tender"]), estimate=estimate)


def _bars(contrast: Contrast) -> str:
    parts, told = [], []
    for row, (label, share) in enumerate(contrast.shares.items()):
        figure = wording.percent(share, 1 if share < 0.01 else contrast.decimals)
        width = max(_WIDTH * share / max(*contrast.shares.values(), 1e-9), 1)
        parts += [
            _text(0, 36 * row + 12, f"{label}: {figure}", size=13),
            f'<rect y="{36 * row + 17}" width="{width:.0f}" height="12" '
            f'fill="{theme.GREY if row else theme.BLUE}"/>',
        ]
        told.append(f"{label}: {figure}.")
    return _figure(parts, 36 * len(told) - 4, contrast.subject, " ".join(told))


def _dots(bids: pd.DataFrame, scale: _Scale, usual: float, tenders: int, which: str) -> str:
    levels = np.linspace(84, 8, len(scale.ticks))

    def height(value: float) -> float:
        return np.interp(np.log(max(value, 1e-9)), np.log(list(scale.ticks)), levels)

    parts = [_text(0, y + 4, tick) for y, tick in zip(levels, scale.ticks.values(), strict=True)]
    parts += [_line(42, y) for y in levels]
    drawn = bids.groupby("at").head(_MOST_BIDS).itertuples()
    parts += [_mark(bid.at, tenders, 42, height(bid.value), bid.won) for bid in drawn]
    told = f"The median is {scale.in_words(bids['value'].median())}."
    caption = f"{scale.subject}, in {which}. Filled: won."
    if pd.notna(usual):
        parts.append(_line(42, height(usual), f'stroke="{theme.INK}" stroke-dasharray="4"'))
        told += f" In a sample of the market it is {scale.in_words(usual)}."
        caption += " Dashed: the market's median."
    return _figure(parts, 92, caption, told)


def _who_won(bids: pd.DataFrame, lead: Lead, tenders: int, which: str) -> str:
    busiest = bids["bidder"].value_counts().index
    named = busiest[busiest.isin(lead.named)]
    firms = (named if len(named) > 1 else named.append(busiest).unique())[:_MOST_FIRMS]
    parts, told = [], []
    for row, firm in enumerate(firms):
        own = bids[bids["bidder"] == firm].groupby("at")["won"].any()
        parts += [_text(0, 26 * row + 10, wording.shortened(firm, 36)), _line(0, 26 * row + 17)]
        parts += [_mark(at, tenders, 0, 26 * row + 17, won) for at, won in own.items()]
        told.append(f"{firm} bid in {len(own)} and won {own.sum()}.")
    caption = f"Who bid, in {which}. Filled: won."
    return _figure(parts, 26 * len(firms), caption, " ".join(told)) if told else ""


def _line(left: int, y: float, looks: str = f'stroke="{theme.GRID}"') -> str:
    return f'<path d="M{left} {y:.0f}H{_WIDTH}" {looks}/>'


def _mark(at: int, of: int, left: int, y: float, won: bool) -> str:
    x, fill = left + (at + 0.5) / of * (_WIDTH - left), theme.BLUE if won else "none"
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3.2" fill="{fill}" stroke="{theme.BLUE}"/>'


def _text(x: float, y: float, words: str, size: int = 11) -> str:
    # XML has no way to write a control character.
    words = escape("".join(filter(str.isprintable, words)))
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{theme.INK}">{words}</text>'


def _figure(parts: list[str], height: int, caption: str, told: str) -> str:
    frame = f'viewBox="0 0 {_WIDTH} {height}" font-family="Arial, sans-serif"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(parts)}</svg>'
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    image = f'<img src="{source}" width="{_WIDTH}" height="{height}" alt="{escape(told)}">'
    return f'<figure><figcaption class="bs-hint">{escape(caption)}</figcaption>{image}</figure>'
