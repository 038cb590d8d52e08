"""A checked tender: its bids on a line, how near it is to the rule, and what its offers share.

They are plain HTML, which shows at once, and lets the note do without a script.
"""

import math
from collections.abc import Sequence
from html import escape

from bidscreen.check.benchmarks import Gauge
from bidscreen.check.result import Check
from bidscreen.documents import KINDS, Match
from bidscreen.figures import theme
from bidscreen.text import wording

MOST_NAMED = 8
_LONGEST_NAME = 26
_FLAGGED_ZONE, _CLEAR_ZONE = "#f7d3bb", "#cfece3"
# The line is never shorter, so that bids within 1% of each other look as close as they are.
_SHORTEST_LINE = 0.25
_ROW = 21


def bids_on_a_line(check: Check) -> str:
    bids = check.counted
    above = (bids["price"] / bids["price"].min() - 1).tolist()
    end, line = max(above[-1], _SHORTEST_LINE), _ROW * min(len(bids), MOST_NAMED) + 14
    marks, labels = [_bar(0, 1, line - 1, 2, theme.GREY)], list[str]()
    for name, written, more in zip(bids["label"], bids["written"], above, strict=True):
        words = f"{wording.shortened(name, _LONGEST_NAME)} · {written}"
        words += f" (+{wording.percent(more)})" if more else ""
        # Each label sits below the one before, over the stalks of the others.
        if (top := _ROW * len(labels)) < _ROW * MOST_NAMED:
            marks.append(_stalk(more / end, top, line - top))
            labels.append(_words(more / end, top, words, "left" if more < 0.55 * end else "right"))
        marks.append(_dot(more / end, line, theme.BLUE, words))
    power = 10.0 ** math.floor(math.log10(end / 2.5))
    step = next(power * times for times in (1, 2, 5) if end / (power * times) <= 6)
    ticks = (step * n for n in range(int(end / step + 1e-9) + 1))
    labels += [_words(tick / end, line + 10, f"{tick:,.0%}") for tick in ticks]
    return _picture(line + 52, *marks, *labels, _words(0.5, line + 30, "Above the lowest bid"))


def side_by_side(matches: Sequence[Match]) -> str:
    """What each of the two offers shows, with the match marked."""
    rows = []
    for match in matches:
        more = f": {match.matched.partition(':')[0]}" * (match.kind in ("passage", "mistake"))
        heading = escape(f"They share {KINDS[match.kind]}{more}")
        rows.append(f'<b style="grid-column:1/-1;margin-top:6px">{heading}</b>')
        rows += (
            f'<div style="background:#f7f8fa;border-radius:6px;padding:6px 10px">'
            f'<div style="color:#5b6875;font-size:0.85em"><b>{escape(side.firm)}</b> '
            f'{escape(side.file)}</div>{escape(side.before)}<mark style="background:'
            f'{_FLAGGED_ZONE}">{escape(side.found)}</mark>{escape(side.after)}</div>'
            for side in match.sides
        )
    grid = "display:grid;grid-template-columns:1fr 1fr;gap:4px 10px;overflow-wrap:anywhere"
    return f'<div class="bs-matches" style="{grid}">{"".join(rows)}</div>'


def gauge_against_limit(gauge: Gauge) -> str:
    """A value far beyond the limit is drawn at the end of the scale."""
    reach = abs(gauge.limit) or 1
    start = 0 if min(gauge.limit, gauge.value) >= 0 else gauge.limit - 2 * reach
    end = gauge.end or gauge.limit + 2 * reach
    at, limit = (min(max((x - start) / (end - start), 0), 1) for x in (gauge.value, gauge.limit))
    below, over = (_FLAGGED_ZONE, _CLEAR_ZONE)[:: 1 if gauge.flags_below else -1]
    shown = gauge.show(gauge.limit)
    flagged = f"◀ flagged under {shown}" if gauge.flags_below else f"flagged over {shown} ▶"
    return _picture(
        72,
        _bar(0, limit, 23, 24, below),
        _bar(limit, 1, 23, 24, over),
        _stalk(limit, 23, 28),
        _dot(at, 35, theme.INK),
        _words(at, 0, f"This tender: {gauge.show(gauge.value)}", _side(at)),
        _words(limit, 51, flagged, _side(limit)),
    )


def _side(x: float) -> str:
    return "left" if x < 0.15 else "right" if x > 0.85 else "centre"


def _picture(height: int, *parts: str) -> str:
    looks = f"position: relative; height: {height}px; margin: 0 16px; font-size: 13px"
    return f'<div class="bs-picture" style="{looks}">{"".join(parts)}</div>'


def _placed(x: float, top: int, looks: str, words: str = "", hover: str = "") -> str:
    """`x` runs from 0 to 1, and `top` is in pixels."""
    title = f' title="{escape(hover)}"' if hover else ""
    style = f"position: absolute; left: {x:.2%}; top: {top}px; {looks}"
    return f'<div style="{style}"{title}>{escape(words)}</div>'


def _bar(start: float, end: float, top: int, height: int, colour: str) -> str:
    return _placed(
        start, top, f"width: {end - start:.2%}; height: {height}px; background: {colour}"
    )


def _stalk(x: float, top: int, height: int) -> str:
    return _placed(x, top, f"height: {height}px; border-left: 1px solid {theme.GREY}")


def _dot(x: float, middle: int, colour: str, hover: str = "") -> str:
    disc = "width: 14px; height: 14px; margin: -7px; border-radius: 50%; outline: 1px solid white"
    return _placed(x, middle, f"{disc}; background: {colour}", hover=hover)


def _words(x: float, top: int, words: str, side: str = "centre") -> str:
    shift = {"left": "1px", "centre": "-50%", "right": "-100%"}[side]
    looks = f"translate: {shift}; padding: 0 4px; white-space: nowrap; background: white"
    return _placed(x, top, looks, words)
