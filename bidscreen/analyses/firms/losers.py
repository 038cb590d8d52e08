"""Firms that bid often and all but never win. Bids cost money, unless they are there as cover."""

import numpy as np
import pandas as pd
from scipy.special import gammaincc

from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.result import SteadyLoser
from bidscreen.text import wording

# At most this share of its fair wins. Any honest firm may win only half of them.
_ALL_BUT_NEVER, _ALLOWANCE = 0.1, 0.5
# The highest chance that such an honest firm does as badly.
_BY_CHANCE = 0.1
_MOST_LISTED = 5
_INNOCENT = "It may have high costs, or bid only to stay on the buyers' lists."


def win_record(participation: Participation) -> pd.DataFrame:
    """Per firm, in awarded tenders with a rival: `contests`, `wins`, `fair_wins` at equal odds.

    `surprise` is that of so few wins, with the tenders of an occasion counting as one.
    """
    counts, firm, firms = participation.contested, participation.firm, len(participation.names)
    record = pd.DataFrame(
        {
            "contests": np.bincount(firm[counts], minlength=firms),
            "wins": np.bincount(firm[counts & participation.won], minlength=firms),
            "fair_wins": np.bincount(firm, participation.fair_wins * counts, firms),
        }
    )
    entries = participation.first_on_occasion[np.bincount(participation.firm_occasion, counts) > 0]
    once = np.bincount(firm[entries], minlength=firms) / record["contests"].clip(lower=1)
    chance = gammaincc(record["wins"] * once + 1, record["fair_wins"] * once * _ALLOWANCE)
    return record.assign(surprise=-np.log(np.maximum(chance, 1e-300)))


def steady_losers(participation: Participation) -> tuple[SteadyLoser, ...]:
    record = win_record(participation)
    seldom = record["wins"] <= _ALL_BUT_NEVER * record["fair_wins"]
    listed = record[seldom & (record["surprise"] >= -np.log(_BY_CHANCE))]
    listed = listed.sort_values("surprise", ascending=False, kind="stable").head(_MOST_LISTED)
    return tuple(_describe(firm, row, participation) for firm, row in listed.iterrows())


def _describe(firm: int, record: pd.Series, participation: Participation) -> SteadyLoser:
    own = participation.of_firm(firm)
    tenders = participation.tender[own[participation.contested[own] & ~participation.won[own]]]
    entrants = participation.in_tenders(tenders)
    winners, wins = np.unique(
        participation.firm[entrants[participation.won[entrants]]], return_counts=True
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
