"""Firms that bid often and all but never win. Bids cost money, unless they are there as cover."""

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.result import SteadyLoser
from bidscreen.analyses.firms.signs.signal import UNUSUAL
from bidscreen.text import wording

# At most this share of its fair wins. Any honest firm may win only half of them.
_ALL_BUT_NEVER, _ALLOWANCE = 0.1, 0.5
_MOST_LISTED = 5
_INNOCENT = "It may have high costs, or bid only to stay on the buyers' lists."


def win_record(participation: Participation) -> pd.DataFrame:
    """Per firm, in awarded tenders with a rival: `contests`, `wins`, `fair_wins` at equal odds.

    `surprise` is that of so few wins, with the tenders of an occasion counting as one.
    """
    fair, firms = _fair_odds(participation), len(participation.names)
    counts, firm = fair > 0, participation.firm
    record = pd.DataFrame(
        {
            "contests": np.bincount(firm[counts], minlength=firms),
            "wins": np.bincount(firm[counts & participation.won], minlength=firms),
            "fair_wins": np.bincount(firm, fair, firms),
        }
    )
    entries = participation.entries[np.bincount(participation.entry, counts) > 0]
    once = np.bincount(firm[entries], minlength=firms) / record["contests"].clip(lower=1)
    chance = gammaincc(record["wins"] * once + 1, record["fair_wins"] * once * _ALLOWANCE)
    return record.assign(surprise=-np.log(np.maximum(chance, 1e-300)))


def _fair_odds(participation: Participation) -> np.ndarray:
    """Per seat. Zero where nobody won outright, or everybody."""
    tender, size = participation.tender, np.diff(participation.tender_start)
    share = np.bincount(tender, participation.won_outright, len(size)) / np.maximum(size, 1)
    return np.where(share < 1, share, 0)[tender]


def steady_losers(participation: Participation) -> tuple[SteadyLoser, ...]:
    record = win_record(participation)
    seldom = record["wins"] <= _ALL_BUT_NEVER * record["fair_wins"]
    listed = record[seldom & (record["surprise"] >= UNUSUAL * _ALLOWANCE)]
    listed = listed.sort_values("surprise", ascending=False, kind="stable").head(_MOST_LISTED)
    lost = (_fair_odds(participation) > 0) & ~participation.won
    return tuple(_describe(firm, row, lost, participation) for firm, row in listed.iterrows())


def _describe(
    firm: int, record: pd.Series, lost: np.ndarray, participation: Participation
) -> SteadyLoser:
    own = participation.of_firm(firm)
    tenders = participation.tender[own[lost[own]]]
    seats = participation.in_tenders(tenders)
    winners, wins = np.unique(
        participation.firm[seats[participation.won[seats]]], return_counts=True
    )
    facts = (
        f"It bid against rivals in {record['contests']:,.0f} tenders and won "
        f"{record['wins']:,.0f}, where equal chances would give it {record['fair_wins']:,.0f}.",
        f"It lost most often to {participation.names[winners[wins.argmax()]]}: "
        f"{wins.max():,} of {wording.count(len(tenders), 'time')}.",
    )
    # Cover is bid for someone, so losing to one firm weighs more than losing to many.
    strength = 3 * np.log1p(record["surprise"]) * (1 + wins.max() / len(tenders))
    return SteadyLoser(participation.names[firm], tenders, float(strength), facts, _INNOCENT)
