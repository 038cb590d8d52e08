"""Every firm, and every pair that meets, with points for each sign. They describe and do not test.

Points are 0 at or below what is usual, and grow ever more slowly with the evidence. They rest on
shares and averages, so bidding often earns none.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bidscreen.analyses import cartels
from bidscreen.analyses.firms.conduct import ConductTest
from bidscreen.analyses.firms.groups import survey
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, Encounters, FirmPairs
from bidscreen.analyses.firms.participation import Participation, participation_of
from bidscreen.analyses.firms.profiles import records
from bidscreen.analyses.firms.records import tie_record, win_record
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.signs import CONDUCT_SIGNS, ConductSign
from bidscreen.analyses.firms.signs.surprises import of_share
from bidscreen.analyses.indexing import means_by
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import Progress, silent

READING = {
    "firms": "A firm's score is the value of the tenders that it entered, each weighted by how "
    "coordinated its prices look, so large firms come first.",
    "pairs": "A pair's score adds up its points for each sign.",
}
NO_PAIRS = f"No two firms met on {FEWEST_MEETINGS} separate occasions."
_ALWAYS_THERE = 3.0
# Each sign's column, with its label and meaning.
FIRM_SIGNS = {name: sign.of_firm for name, sign in CONDUCT_SIGNS.items() if sign.of_firm} | {
    "seldom_wins": ("Seldom wins", "It wins far less often than equal chances would give."),
    "winning_ties": ("Wins ties", "It wins more ties at the best price than lots would give."),
    "constant_rival": ("Constant rival", "One rival is at most of its tenders, against the odds."),
}
PAIR_SIGNS = {name: sign.of_pair for name, sign in CONDUCT_SIGNS.items() if sign.of_pair} | {
    "meeting_often": ("Meet often", "They meet more than where and when each bids explains."),
}


@dataclass(frozen=True, eq=False)
class Scores:
    """Both tables have the highest `score` first. A sign is NaN where it was not tested.

    firms: `bidder`, `score`, `tenders`, `wins`, `fair_wins`, `FIRM_SIGNS`, `closest_rival` and
        `value_won`, which like `score` is in `currency`.
    pairs: `firm_a`, `firm_b`, `score`, `tenders`, `occasions`, `expected`, `only_bidders`,
        `wins_a`, `wins_b` and `PAIR_SIGNS`.
    """

    firms: pd.DataFrame
    pairs: pd.DataFrame
    currency: str

    def firms_among(
        self, market: Market, everyone: Participation, selected: np.ndarray
    ) -> pd.DataFrame:
        """Those that bid in these tenders, with their tenders, wins and money there."""
        if selected.all():
            return self.firms
        counts = records(market, everyone, selected).set_axis(everyone.names)
        firms = self.firms.assign(**counts.loc[self.firms["bidder"]].set_axis(self.firms.index))
        return firms[firms["tenders"] > 0]


def score_firms(
    market: Market, settings: GroupSettings = GroupSettings(), progress: Progress = silent
) -> Scores:
    progress(0, "Counting which firms meet")
    participation = participation_of(market, everyone=True)
    if not len(participation.firm):
        raise InputError("No bid names its bidder.", "Add a column of names or ids.")
    encounters, pairs, test = survey(market, participation, settings)
    progress(0.5, "Scoring the firms")
    money, currency = market.money_in_one_currency(market.tenders.index)
    counts = records(market, participation, np.ones(len(money), bool))
    firms = _firms(encounters, pairs, test, counts, _at_stake(market, money))
    joint = pd.concat(one["firm"][one["members"].notna()] for one in (market.bids, market.excluded))
    firms = firms[
        (firms["tenders"] > 0) | ~firms["bidder"].isin(market.firms.take(joint[joint >= 0]))
    ]
    of_pairs = _in_points(_pairs(encounters, pairs, test), PAIR_SIGNS)
    of_pairs.insert(2, "score", of_pairs[list(PAIR_SIGNS)].sum(axis=1))
    return Scores(_ranked(_in_points(firms, FIRM_SIGNS)), _ranked(of_pairs), currency)


def _at_stake(market: Market, money: pd.Series) -> np.ndarray:
    """Each tender's value, times the rarity of its prices, which is 1 on average and if unknown."""
    rarity = -np.log1p(-cartels.screen(market).tenders["score"].clip(upper=0.999))
    return (rarity.fillna(1) * (money.fillna(0) if money.any() else 1)).to_numpy()


def _in_points(table: pd.DataFrame, signs: dict) -> pd.DataFrame:
    return table.assign(**3 * np.log1p((table[list(signs)] - np.log(2)).clip(lower=0) / 3))


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True).round(2)


def _firms(
    encounters: Encounters,
    pairs: FirmPairs,
    test: ConductTest,
    counts: pd.DataFrame,
    at_stake: np.ndarray,
) -> pd.DataFrame:
    participation = test.participation
    firms, firm, once = (
        len(participation.names),
        participation.firm,
        participation.first_on_occasion,
    )

    def surprise(sign: ConductSign) -> np.ndarray:
        """Over all its tenders, but as many trials as it had occasions."""
        values = sign.of_entrants(encounters)
        mean, count = means_by(firm, values, firms)[0], means_by(firm[once], values[once], firms)[1]
        return np.where(np.isnan(mean), np.nan, sign.surprise_of_mean(mean, count))

    record, (rival, constancy) = win_record(participation), _constant_rivals(pairs)
    table = {
        "bidder": participation.names,
        "score": np.bincount(firm, at_stake[participation.tender], firms),
        **counts.drop(columns="value_won"),
        **{name: surprise(sign) for name, sign in test.signs.items() if sign.of_firm},
        "seldom_wins": record["surprise"].where(record["contests"] > 0),
        "winning_ties": tie_record(participation)["surprise"],
        "constant_rival": constancy,
        "closest_rival": participation.names.take(rival, fill_value=np.nan),
        "value_won": counts["value_won"],
    }
    return pd.DataFrame(table)


def _constant_rivals(pairs: FirmPairs) -> tuple[np.ndarray, np.ndarray]:
    """Per firm, its most constant rival or -1, and a surprise for that.

    A busy specialist surely meets its fellows more than expected, and that must earn nothing.
    So the surprise is capped, by the share of the firm's occasions that the rival was there.
    """
    firm, rival = np.r_[pairs.first, pairs.second], np.r_[pairs.second, pairs.first]
    entered = pairs.entered[firm]
    share, chance = np.tile(pairs.met, 2) / entered, np.tile(pairs.expected, 2) / entered
    surprise = of_share(share, entered, np.clip(chance, 1e-6, 1)) - pairs.choice
    surprise = np.minimum(surprise, _ALWAYS_THERE * share**2)
    rivals, best = np.full(len(pairs.entered), -1), np.zeros(len(pairs.entered))
    order = np.argsort(surprise, kind="stable")
    rivals[firm[order]], best[firm[order]] = rival[order], surprise[order]
    return rivals, np.where(pairs.entered >= FEWEST_MEETINGS, best, np.nan)


def _pairs(encounters: Encounters, pairs: FirmPairs, test: ConductTest) -> pd.DataFrame:
    participation, entrant = test.participation, encounters.entrant
    tender, won = participation.tender[entrant[0]], participation.won[entrant]
    frequent, once = encounters.occasions >= FEWEST_MEETINGS, encounters.separate

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(encounters.pair[values], minlength=len(frequent))[frequent]

    def surprise(sign: ConductSign) -> np.ndarray:
        values = sign.between(encounters)
        mean = means_by(encounters.pair, values, len(frequent))[0][frequent]
        count = totals(once & ~np.isnan(values))
        return np.where(np.isnan(mean), np.nan, sign.surprise_of_mean(mean, count))

    chance = np.clip(pairs.expected / pairs.possible, 1e-6, 1)
    table = {
        "firm_a": participation.names[pairs.first],
        "firm_b": participation.names[pairs.second],
        "tenders": totals(np.ones(len(tender), dtype=bool)),
        "occasions": pairs.met,
        "expected": pairs.expected,
        "only_bidders": totals(participation.bidders[tender] == 2),
        "wins_a": totals(won[0]),
        "wins_b": totals(won[1]),
        **{name: surprise(sign) for name, sign in test.signs.items() if sign.of_pair},
        "meeting_often": of_share(pairs.met / pairs.possible, pairs.possible, chance),
    }
    return pd.DataFrame(table)
