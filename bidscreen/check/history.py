"""What a dataset knows of a checked tender: its names, its stored copy, and its firms' past."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from bidscreen.analyses import firms
from bidscreen.analyses.firms import GroupResult
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.bids import schema
from bidscreen.bids.filters import entered
from bidscreen.bids.firm_names import LEGAL_FORM
from bidscreen.bids.market import Market, prepare
from bidscreen.check.parsing import ParsedTender
from bidscreen.intake.values import cells
from bidscreen.text import wording
from bidscreen.text.languages import fold

_MOST_PAIRS = 6
_MOST_FIRMS = 30
_NUMBER_OR_NO_LETTER = r"(\d(?:[^\pL\pN]?\d)*)|[^\pL\pN]+"
_firms_by_letters: WeakKeyDictionary[Market, dict[str, str]] = WeakKeyDictionary()


def as_part_of(
    tender: ParsedTender, market: Market, merged: Mapping[str, str], dataset: str
) -> tuple[ParsedTender, Market]:
    """With the spellings of `market` and, if it holds the tender, the details not typed."""
    rows, remarks = tender.rows.copy(), list(tender.remarks)
    for field in ("bidder", "buyer", "category"):
        for typed, stored in _spellings(tender.bids[field], market, merged).items():
            rows[field] = rows[field].replace(typed, stored)
            remarks.append(f"“{typed}” is taken to be “{stored}” of {dataset}.")
    bids, floors = rows.loc[tender.bids.index, schema.COLUMNS], market.floors
    if (number := market.number_of(*tender.key)) is not None:
        row = market.tenders.iloc[number].dropna()
        blank = {name for name, field in schema.FIELDS.items() if field.of_tender} - tender.fields
        if "floor_price" in row and not row["floor_stated"]:
            # A floor that was inferred from the bids, unlike a stated one, excludes no bid.
            floors = (*floors, row["floor_price"] / row["reserve_price"])
            blank.discard("floor_price")
        if not tender.scale_known:
            blank -= {"floor_price", "reserve_price"}
        if schema.time_zone(bids) not in (None, schema.time_zone(market.tenders)):
            blank.discard("deadline")
        details = {field: row[field] for field in blank if field in row}
        bids = schema.conform(bids.dropna(axis="columns", how="all").assign(**details))
        remarks += [f"{dataset} already holds this tender. Details left blank are taken from it."]
    one = prepare(bids, merged, floors, market.register)
    if market.offers is not None and (kept := market.offers["tender"] == number).any():
        one = replace(one, offers=market.offers[kept].assign(tender=0))
    return replace(tender, rows=rows, remarks=tuple(remarks)), one


def _spellings(typed: pd.Series, market: Market, merged: Mapping[str, str]) -> dict[str, str]:
    """A name with other capitals, accents or punctuation would pass for one with no past."""
    if not typed.count():
        return {}
    of_firms = typed.name == "bidder"
    names = market.firms if of_firms else market.tenders[typed.name].dropna().unique()
    if not (new := [name for name in typed.dropna() if name not in names and name not in merged]):
        return {}
    known = _firms(market, merged) if of_firms else _by_letters(names)
    keys = zip(new, _letters(new), strict=True)
    return {name: known[key] for name, key in keys if key and key in known}


def _firms(market: Market, merged: Mapping[str, str]) -> dict[str, str]:
    """By their letters, the busiest; and by those without the legal form, if only one has them."""
    if market not in _firms_by_letters:
        bids = np.bincount(market.bids["firm"] + 1, minlength=len(market.firms) + 1)[1:]
        names = pd.Series(market.firms[np.argsort(bids, kind="stable")])
        whole, short = _letters(names), _letters(cells.replaced(names, LEGAL_FORM, ""))
        alone = (whole.groupby(short, sort=False).transform("nunique") == 1) & (short != whole)
        known = _by_letters(names[alone], short[alone]) | _by_letters([*merged])
        _firms_by_letters[market] = known | _by_letters(names, whole)
    return _firms_by_letters[market]


def _by_letters(names: Collection[str], keys: pd.Series | None = None) -> dict[str, str]:
    keys = _letters(names) if keys is None else keys
    return dict(zip(keys.tolist(), pd.Series(names).tolist(), strict=True))


def _letters(names: Collection[str]) -> pd.Series:
    """All are folded at once, which is quicker. “1-2” stays apart from “12”."""
    folded = fold("\0".join(pd.Series(names).tolist())).split("\0")[: len(names)]
    return cells.replaced(pd.Series(folded, dtype="str"), _NUMBER_OR_NO_LETTER, r"\1")


def meetings(one: Market, market: Market, dataset: str) -> tuple[str, ...]:
    """Sentences on the firms of `one` in `market`, apart from that tender itself."""
    bidders = one.named(one.bids)["bidder"].dropna()
    names = bidders.head(_MOST_FIRMS).tolist()
    if len(names) < 2 or "bidder" not in market.fields:
        return ()
    theirs = entered(market, names)
    if (itself := market.number_of(*one.tenders.loc[0, ["tender_id", "lot"]])) is not None:
        theirs[itself] = False
    pairs = firms.shared_history(_only(market, theirs), names)
    met = pairs[pairs["meetings"] + pairs["joint_bids"] > 0]
    lines = [_pair_in_words(pair) for _, pair in met.head(_MOST_PAIRS).iterrows()]
    if len(met) > _MOST_PAIRS:
        lines.append(f"{wording.count(len(met) - _MOST_PAIRS, 'more pair')} met no more often.")
    new = [name for name in names if name not in market.firms]
    if not lines and len(names) - len(new) > 1:
        lines = [f"None of {'the other' if new else 'these'} firms have met in {dataset}."]
    if new:
        lines.insert(0, f"Not in {dataset} under this spelling: {wording.listing(new)}.")
    if len(bidders) > _MOST_FIRMS:
        lines.insert(0, f"Only the {_MOST_FIRMS} lowest bidders were looked up.")
    return tuple(lines)


def _only(market: Market, chosen: np.ndarray) -> Market:
    """The chosen tenders alone, so that counting meetings does not grow with the dataset."""
    numbers = np.flatnonzero(chosen)

    def own(bids: pd.DataFrame) -> pd.DataFrame:
        bids = bids[chosen[bids["tender"]]].reset_index(drop=True)
        return bids.assign(tender=numbers.searchsorted(bids["tender"]))

    tenders = market.tenders.take(numbers).reset_index(drop=True)
    parts = {name: own(getattr(market, name)) for name in ("bids", "excluded", "bills")}
    return replace(market, tenders=tenders, **parts)


def group(one: Market, market: Market, search: Callable[[], GroupResult]) -> str:
    """In words, the strongest group that stands out in `market` and meets again here, if any.

    The search is slow, so it is asked only about firms that have met often enough to be a group.
    """
    known = market.firms.get_indexer(one.firms)
    if len(known := known[known >= 0]) < 2:
        return ""
    theirs = pd.concat(
        bids[["tender", "firm"]][np.isin(bids["firm"], known)]
        for bids in (market.bids, market.excluded)
    ).drop_duplicates()
    if (theirs["tender"].value_counts() > 1).sum() < FEWEST_MEETINGS:
        return ""
    for found in search().groups:
        here = one.firms.intersection(found.members)
        if found.grade and found.kind == "meeting" and len(here) >= max(found.quorum, 2):
            return f"{found.headline} {found.facts[0]} Bidding here: {wording.listing(here)}."
    return ""


def _pair_in_words(pair: pd.Series) -> str:
    both = f"{pair['firm_a']} and {pair['firm_b']}"
    jointly = f"bid jointly {wording.count(pair['joint_bids'], 'time')}"
    if not pair["meetings"]:
        return f"{both} {jointly}."
    met = f"{both} met in {wording.count(pair['meetings'], 'other tender')}"
    wins = f"the first won {pair['wins_a']:,}, the second {pair['wins_b']:,}"
    return f"{met}: {wins}." + (f" They also {jointly}." if pair["joint_bids"] else "")
