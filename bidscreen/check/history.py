"""How the firms of a checked tender have met before."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from bidscreen.analyses import firms
from bidscreen.analyses.firms import GroupResult
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS
from bidscreen.bids.filters import entered
from bidscreen.bids.firm_names import LEGAL_FORM
from bidscreen.bids.market import Market
from bidscreen.intake.values import cells
from bidscreen.text import wording
from bidscreen.text.languages import fold

_MOST_PAIRS = 6
_MOST_FIRMS = 30
_NO_LETTER = re.compile(r"(?<!\d)[\W_]+|[\W_]+(?!\d)")
_firms_by_letters: WeakKeyDictionary[Market, dict[str, str]] = WeakKeyDictionary()


def spellings(rows: pd.DataFrame, market: Market, merged: Mapping[str, str]) -> dict[str, dict]:
    """By field, the dataset's spelling of names that were typed with other capitals, accents or
    punctuation, or without their legal form. They would pass for names with no past."""
    found = {}
    for field in ("bidder", "buyer", "category"):
        if not len(typed := rows[field].dropna().unique()):
            continue
        names = market.firms if field == "bidder" else market.tenders[field].dropna().unique()
        if new := [name for name in typed if name not in names and name not in merged]:
            known = _firms(market, merged) if field == "bidder" else _by_letters(names)
            found[field] = {name: known[key] for name in new if (key := _letters(name)) in known}
    return found


def _firms(market: Market, merged: Mapping[str, str]) -> dict[str, str]:
    """Of firms with the same letters, the busiest."""
    if market not in _firms_by_letters:
        firm = market.bids["firm"]
        bids = np.bincount(firm[firm >= 0], minlength=len(market.firms))
        names = pd.Series(market.firms[np.argsort(bids, kind="stable")])
        short = cells.replaced(names, LEGAL_FORM, "").map(_letters)
        alone = names.map(_letters).groupby(short).transform("nunique") == 1
        known = dict(zip(short[alone], names[alone], strict=True))
        known |= _by_letters([*merged, *names.tolist()])
        _firms_by_letters[market] = {key: name for key, name in known.items() if key}
    return _firms_by_letters[market]


def _by_letters(names: Iterable[str]) -> dict[str, str]:
    return {_letters(name): name for name in names}


def _letters(name: str) -> str:
    return _NO_LETTER.sub("", fold(name))


def of_firms(one: Market, market: Market, dataset: str) -> tuple[str, ...]:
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
    """So that the work does not grow with the dataset."""
    numbers = np.flatnonzero(chosen)

    def own(bids: pd.DataFrame) -> pd.DataFrame:
        bids = bids[chosen[bids["tender"]]].reset_index(drop=True)
        return bids.assign(tender=numbers.searchsorted(bids["tender"]))

    tenders = market.tenders.take(numbers).reset_index(drop=True)
    return replace(market, tenders=tenders, bids=own(market.bids), excluded=own(market.excluded))


def in_groups(one: Market, market: Market, search: Callable[[], GroupResult]) -> tuple[str, ...]:
    """In words, the strongest group that stands out in `market` and meets again here, if any.

    The search is slow, so it is asked only about firms that have met often enough to be a group.
    """
    known = market.firms.get_indexer(one.firms)
    if len(known := known[known >= 0]) < 2:
        return ()
    theirs = pd.concat(
        bids[["tender", "firm"]][np.isin(bids["firm"], known)]
        for bids in (market.bids, market.excluded)
    ).drop_duplicates()
    if (theirs["tender"].value_counts() > 1).sum() < FEWEST_MEETINGS:
        return ()
    here = ((group, one.firms.intersection(group.members)) for group in search().groups)
    return tuple(
        f"{group.headline} {group.facts[0]} Bidding here: {wording.listing(names)}."
        for group, names in here
        if group.grade and group.kind == "meeting" and len(names) >= max(group.quorum, 2)
    )[:1]


def _pair_in_words(pair: pd.Series) -> str:
    both = f"{pair['firm_a']} and {pair['firm_b']}"
    jointly = f"bid jointly {wording.count(pair['joint_bids'], 'time')}"
    if not pair["meetings"]:
        return f"{both} {jointly}."
    met = f"{both} met in {wording.count(pair['meetings'], 'other tender')}"
    wins = f"the first won {pair['wins_a']:,}, the second {pair['wins_b']:,}"
    return f"{met}: {wins}." + (f" They also {jointly}." if pair["joint_bids"] else "")
