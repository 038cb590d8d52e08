"""Firms whose wins are too few or too many for chance.

Bids cost money, unless they are there as cover. And lots do not keep falling to one firm.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtrc, gammaincc

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.firms.participation import Participation
from bidscreen.analyses.firms.result import OddRecord
from bidscreen.text import wording

# At most this share of its fair wins. Any honest firm may win only half of them.
_ALL_BUT_NEVER, _ALLOWANCE = 0.1, 0.5
# The highest chance that such an honest firm does as badly.
_BY_CHANCE = 0.1
_MOST_LISTED = 5
_FEWEST_TIES, _TIMES_THE_LOTS = 8, 2
_OF_LOSING: Explanations = {
    "unequal_costs": "It may have high costs, or bid only to stay on the buyers' lists."
}
_OF_TIES: Explanations = {
    "rules": "The buyers may settle ties by experience, turnover or a second offer, and not by lot."
}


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


def steady_losers(participation: Participation) -> tuple[OddRecord, ...]:
    record = win_record(participation)
    seldom = record["wins"] <= _ALL_BUT_NEVER * record["fair_wins"]
    listed = record[seldom & (record["surprise"] >= -np.log(_BY_CHANCE))]
    listed = listed.sort_values("surprise", ascending=False, kind="stable").head(_MOST_LISTED)
    return tuple(_describe(firm, row, participation) for firm, row in listed.iterrows())


def _describe(firm: int, record: pd.Series, participation: Participation) -> OddRecord:
    own = participation.of_firm(firm)
    tenders = participation.tender[own[participation.contested[own] & ~participation.won[own]]]
    entrants = participation.in_tenders(tenders)
    winners, wins = np.unique(
        participation.firm[entrants[participation.won[entrants]]], return_counts=True
    )
    name, served = participation.names[firm], participation.names[winners[wins.argmax()]]
    won, fair = (wording.percent(record[n] / record["contests"], 0) for n in ("wins", "fair_wins"))
    facts = (
        f"{name} won {won} of the tenders that it contested, where equal chances give {fair}.",
        f"It lost {wins.max():,} of these {wording.count(len(tenders), 'tender')} to {served}.",
    )
    # Cover is bid for someone, so losing to one firm weighs more than losing to many.
    strength = 3 * np.log1p(record["surprise"]) * (1 + wins.max() / len(tenders))
    return OddRecord(name, tenders, float(record["surprise"]), float(strength), facts, _OF_LOSING)


def tie_record(participation: Participation) -> pd.DataFrame:
    """Per firm: its `ties` for the best price, the `wins` among them, and those due `by_lot`.

    `surprise` is that of so many wins. Each tender would have a draw of its own.
    """
    chance, firm, firms = participation.chance_in_draw, participation.firm, len(participation.names)
    ties, wins, by_lot = (
        np.bincount(firm, one, firms)
        for one in (chance > 0, participation.won * (chance > 0), chance)
    )
    # The binomial with the mean chance has the heavier tails (Hoeffding, 1956).
    p_value = bdtrc(wins - 1, ties.astype(int), by_lot / np.maximum(ties, 1))
    surprise = np.where(ties > 0, -np.log(np.maximum(p_value, 1e-300)), np.nan)
    return pd.DataFrame({"ties": ties, "wins": wins, "by_lot": by_lot, "surprise": surprise})


def tie_winners(participation: Participation) -> tuple[OddRecord, ...]:
    record = tie_record(participation).query("ties >= @_FEWEST_TIES")
    record["surprise"] -= np.log(max(len(record), 1))
    often = (record["wins"] >= _TIMES_THE_LOTS * record["by_lot"]) | (
        record["wins"] == record["ties"]
    )
    listed, found = record[often & (record["surprise"] >= -np.log(_BY_CHANCE))], []
    for firm, row in listed.nlargest(_MOST_LISTED, "surprise").iterrows():
        own, name = participation.of_firm(firm), participation.names[firm]
        tenders = participation.tender[own[participation.chance_in_draw[own] > 0]]
        fact = (
            f"{name} won {row['wins']:,.0f} of its {len(tenders):,} ties at the best price, where "
            f"drawing lots would give it {row['by_lot']:,.1f}."
        )
        found.append(OddRecord(name, tenders, row["surprise"], row["surprise"], (fact,), _OF_TIES))
    return tuple(found)
