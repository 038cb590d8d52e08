"""What signs bring to a case: the conduct that they suggest, documents to request, and exhibits.

The words are in signs.toml. To add an exhibit, write a function and list it in `EXHIBITS`.
"""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bidscreen.analyses.firms import links
from bidscreen.analyses.firms.records import win_record
from bidscreen.documents import KINDS
from bidscreen.indicators import COPIED_PRICES
from bidscreen.store import offers
from bidscreen.text import wording
from bidscreen.text.exhibits import MOST_ROWS, Dots, Exhibit, Tally
from bidscreen.text.languages import plain
from bidscreen.triage import unit_prices
from bidscreen.workflows.screened_dataset import ScreenedDataset
from bidscreen.workflows.screened_market import ScreenedMarket


@cache
def _words() -> dict[str, Any]:
    words = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return words | {name: words[kind] for name, kind in words.pop("like").items()}


def _entries(signs: Mapping[str, str]) -> list[dict[str, Any]]:
    """`signs` maps each name to its kind."""
    found = (_words().get(name) or _words().get(kind) for name, kind in signs.items())
    return list(filter(None, found))


def conduct(signs: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(entry["conduct"] for entry in _entries(signs)))


def requests(signs: Mapping[str, str]) -> dict[str, list[str]]:
    """By whom to ask."""
    entries = _words()["always"], *_entries(signs)
    asked = {
        heading: list(dict.fromkeys(one for entry in entries for one in entry.get(source, ())))
        for source, heading in _words()["sources"].items()
    }
    return {heading: documents for heading, documents in asked.items() if documents}


def _record(view: ScreenedMarket, tenders: np.ndarray, firms: Sequence[str]) -> Iterator[Exhibit]:
    numbers = view.everyone.numbers_of(firms)
    record = win_record(view.everyone).take(numbers).query("contests > 0")
    shares = record[["wins", "fair_wins"]].div(record["contests"], axis="index")
    cells = {
        "Firm": view.everyone.names[record.index],
        "Contested": record["contests"],
        "Won": record["wins"],
        "Share won": shares["wins"].map(wording.percent),
        "At equal chances": shares["fair_wins"].map(wording.percent),
    }
    if len(record):
        reading = "It counts every tender in which the firm had a rival and one side won outright."
        yield Exhibit.of("The firms' wins in the whole dataset", reading, pd.DataFrame(cells))


def _bills(view: ScreenedMarket, tenders: np.ndarray, firms: Sequence[str]) -> Iterator[Exhibit]:
    return unit_prices.exhibits(view.screening(COPIED_PRICES.name), tenders, firms)


def _offers(view: ScreenedMarket, tenders: np.ndarray, firms: Sequence[str]) -> Iterator[Exhibit]:
    if not isinstance(view, ScreenedDataset) or view.market.offers is None:
        return
    names = {plain(spelling): firm for spelling, firm in view.merged.items()}
    compared = view.market.tenders.take(np.intersect1d(tenders, view.market.offers["tender"]))
    for key in zip(compared["tender_id"], compared["lot"], strict=True):
        for kept in offers.of_tender(view.dataset, *key):
            found = kept.comparison.renamed(names)
            own = tuple(one for one in found.matches if not firms or set(one.firms) & set(firms))
            rows = [(KINDS[one.kind], *(side.quoted for side in one.sides)) for one in own]
            said = f"The files were compared on {kept.compared_at:%Y-%m-%d}, and not kept."
            reading = " ".join([said, *replace(found, matches=own).hashes, found.caveat]).strip()
            if rows:
                title = f"What the offers share in tender {wording.tender_name(*key)}"
                yield Exhibit(title, reading, ["They share", "One offer", "The other"], rows)


def _links(view: ScreenedMarket, tenders: np.ndarray, firms: Sequence[str]) -> Iterator[Exhibit]:
    rows = view.links.among(firms if len(firms) > 1 else None, tenders)
    if len(rows := rows[rows[["firm_a", "firm_b"]].isin(firms).any(axis=1)] if firms else rows):
        named = f"the register ({view.market.register.name}) and " if view.market.register else ""
        reading = (
            f"From {named}what came with the bids. It counts those of these tenders in which the "
            "two were rivals while they shared it. This table holds personal data."
        )
        cells = links.by_pair(rows)[list(links.LABELS)].rename(columns=links.LABELS)
        yield Exhibit.of(
            "Links between the rivals", reading, cells.replace("", None).dropna(axis=1, how="all")
        )
        listed = []
        for kind, own in rows.groupby("kind")["tender"]:
            keys = view.market.tenders.take(own.unique()).sort_values("date", kind="stable")
            names = map(wording.tender_name, keys["tender_id"], keys["lot"])
            shared = links.named(str(kind), by_name=False)
            listed.append((shared, f"{len(keys):,}", wording.listing(names, most=MOST_ROWS)))
        reading = "A tender counts once for each kind, however many of its rivals had that link."
        yield Exhibit("The tenders with each link", reading, ["Shared", "Tenders", "Which"], listed)


# Each is asked whenever evidence is kept, with the numbers of its tenders and the firms that it is
# about. One that has nothing to show on them yields nothing.
EXHIBITS: list[Callable[[ScreenedMarket, np.ndarray, Sequence[str]], Iterable[Exhibit]]] = [
    _record,
    _bills,
    _offers,
    _links,
]


def other_tenders(
    view: ScreenedMarket, own: np.ndarray, ground: str, tally: Tally
) -> Iterator[Exhibit]:
    """Those beyond `own` on which a ground rests, such as the tenders after a suspect period."""
    rows = view.market.tenders.take(tally.tenders).assign(figure=tally.series)
    rows = rows.dropna(subset="figure").sort_values("date", kind="stable")
    rows = rows.assign(day=rows["date"].dt.strftime("%Y-%m-%d"), own=rows.index.isin(own))
    if (others := rows[~rows["own"]]).empty:
        return
    cells = {
        "Date": others["day"],
        "Tender": list(map(wording.tender_name, others["tender_id"], others["lot"])),
        "Winner": others["winner"],
        "Figure": others["figure"].map(tally.written),
    }
    dated = rows.dropna(subset="day")[:: len(rows) // MOST_ROWS + 1]
    series = {
        name: dated.loc[dated["own"] == side, ["day", "figure"]].to_numpy().tolist()
        for name, side in (("These tenders", True), ("The others", False))
    }
    total = Tally("", others.index, others["figure"], tally.counts).total
    yield Exhibit.of(
        "Other tenders on which a ground rests",
        f"The ground: “{ground}” The last column {tally.reading} In all: {total}.",
        pd.DataFrame(cells),
        None if tally.counts or dated.empty else Dots("", "The ground's figure", series),
    )
