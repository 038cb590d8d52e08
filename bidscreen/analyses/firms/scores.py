"""Every firm, and every pair that meets, with points for each sign. They describe and do not test.

Points are 0 at or below what is usual, and grow ever more slowly with the evidence. They rest on
shares and averages, so bidding often earns none.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from bidscreen.analyses.firms.encounters import Encounters
from bidscreen.analyses.firms.groups import survey
from bidscreen.analyses.firms.losers import win_record
from bidscreen.analyses.firms.pairs import FEWEST_MEETINGS, FirmPairs
from bidscreen.analyses.firms.participation import participation_of
from bidscreen.analyses.firms.result import GroupSettings
from bidscreen.analyses.firms.signs.conduct import ConductTest
from bidscreen.analyses.firms.signs.norms import closeness, normal_scores
from bidscreen.analyses.firms.signs.prices_and_wins import NICHE_LEVEL
from bidscreen.analyses.firms.signs.signal import of_share
from bidscreen.analyses.firms.signs.timing import SubmissionTimes
from bidscreen.bids.market import Market
from bidscreen.errors import InputError
from bidscreen.progress import Progress, silent

READING = (
    "A score adds up points for each sign. It orders the list and is no test: every market has a "
    "top. Bidding often earns no points."
)
NO_PAIRS = f"No two firms met on {FEWEST_MEETINGS} separate occasions."
_ALWAYS_THERE = 3.0
# Each sign's column, with its label and meaning.
FIRM_SIGNS = {
    "close_prices": ("Close prices", "The bids in its tenders lie unusually close together."),
    "high_prices": ("High prices", "Its tenders go for unusually much, against the estimate."),
    "sent_together": ("Sent together", "Its bids arrive within minutes of a rival's."),
    "seldom_wins": ("Seldom wins", "It wins far less often than equal chances would give."),
    "dropping_out": ("Drops out", "Its losing bids are often withdrawn or disqualified."),
    "constant_rival": ("Constant rival", "One rival is at most of its tenders, against the odds."),
}
PAIR_SIGNS = {
    "close_prices": ("Close prices", "Their two prices lie unusually close together."),
    "high_prices": ("High prices", "Their tenders go for unusually much, against the estimate."),
    "sent_together": ("Sent together", "Their bids arrive within minutes of each other."),
    "dropping_out": ("One drops out", "Where one wins, the other withdraws or is disqualified."),
    "meeting_often": ("Meet often", "They meet more than where and when each bids explains."),
}


@dataclass(frozen=True, eq=False)
class Scores:
    """Both tables have the highest `score` first. It is the sum of the signs; NaN is untested.

    firms: `bidder`, `score`, `tenders`, `wins`, `fair_wins`, `FIRM_SIGNS` and `closest_rival`.
    pairs: `firm_a`, `firm_b`, `score`, `tenders`, `occasions`, `expected`, `only_bidders`,
        `wins_a`, `wins_b` and `PAIR_SIGNS`.
    """

    firms: pd.DataFrame
    pairs: pd.DataFrame


def score_firms(
    market: Market, settings: GroupSettings = GroupSettings(), progress: Progress = silent
) -> Scores:
    progress(0, "Counting which firms meet")
    participation = participation_of(market, everyone=True)
    if not len(participation.firm):
        raise InputError("No bid names its bidder.", "Add a column of names or ids.")
    encounters, pairs, test = survey(market, participation, settings)
    progress(0.5, "Scoring the firms")
    firms = _firms(encounters, pairs, test)
    joint = pd.concat(one["firm"][one["members"].notna()] for one in (market.bids, market.excluded))
    firms = firms[
        (firms["tenders"] > 0) | ~firms["bidder"].isin(market.firms.take(joint[joint >= 0]))
    ]
    return Scores(
        _ranked(firms, FIRM_SIGNS, 1), _ranked(_pairs(encounters, pairs, test), PAIR_SIGNS, 2)
    )


def _ranked(table: pd.DataFrame, signs: dict, place: int) -> pd.DataFrame:
    points = 3 * np.log1p((table[list(signs)] - np.log(2)).clip(lower=0) / 3)
    table = table.assign(**points)
    table.insert(place, "score", points.sum(axis=1))
    return table.sort_values("score", ascending=False, kind="stable", ignore_index=True).round(2)


def _firms(encounters: Encounters, pairs: FirmPairs, test: ConductTest) -> pd.DataFrame:
    participation, norms = test.participation, test.norms
    firms, firm, tender = len(participation.names), participation.firm, participation.tender
    once = participation.entries

    def means(of_seat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Over all its tenders, but as many trials as it had occasions."""
        return _means(firm, of_seat, firms)[0], _means(firm[once], of_seat[once], firms)[1]

    spread = norms.spreads.for_its_trade()
    close = np.where(np.isnan(test.log_price), np.nan, -normal_scores(spread)[tender])
    record, (rival, constancy) = win_record(participation), _constant_rivals(pairs)
    table = {
        "bidder": participation.names,
        "tenders": np.diff(participation.firm_start),
        "wins": np.bincount(firm[participation.won], minlength=firms),
        "fair_wins": np.bincount(firm, participation.fair_wins, firms),
        "close_prices": _of_mean(*means(close)),
        "high_prices": _of_mean(*means(test.norms.levels.for_its_trade()[tender])),
        "sent_together": np.nan,
        "seldom_wins": record["surprise"].where(record["contests"] > 0),
        "dropping_out": np.nan,
        "constant_rival": constancy,
        "closest_rival": participation.names.take(rival, fill_value=np.nan),
    }
    if test.times:
        near = _means(
            encounters.seat.ravel(), np.tile(_near(encounters, test.times), 2), len(firm)
        )[0]
        table["sent_together"] = _of_share(*means(near), test.times.slower_usual)
    if outs := test.drop_outs:
        dropped = np.where(participation.won, np.nan, outs.dropped)
        table["dropping_out"] = _of_share(*means(dropped), outs.rates.usual)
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
    participation, seat = test.participation, encounters.seat
    tender, won = participation.tender[seat[0]], participation.won[seat]
    frequent, once = encounters.occasions >= FEWEST_MEETINGS, encounters.separate

    def totals(values: np.ndarray) -> np.ndarray:
        return np.bincount(encounters.pair[values], minlength=len(frequent))[frequent]

    def means(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        count = totals(once & ~np.isnan(values))
        return _means(encounters.pair, values, len(frequent))[0][frequent], count

    apart = np.abs(np.subtract(*test.log_price[seat]))
    close = closeness(apart, test.norms.usual_spreads()[tender], test.norms)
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
        "close_prices": _of_mean(*means(close)),
        "high_prices": _of_mean(*means(test.norms.levels.for_its_trade()[tender])),
        "sent_together": np.nan,
        "dropping_out": np.nan,
        "meeting_often": of_share(pairs.met / pairs.possible, pairs.possible, chance),
    }
    if test.times:
        table["sent_together"] = _of_share(
            *means(_near(encounters, test.times)), test.times.slower_usual
        )
    if outs := test.drop_outs:
        dropped = np.where(won[0] != won[1], outs.dropped[seat].any(axis=0), np.nan)
        table["dropping_out"] = _of_share(*means(dropped), outs.rates.usual)
    return pd.DataFrame(table)


def _means(key: np.ndarray, values: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Per key, the mean and count of the known values."""
    count = np.bincount(key[~np.isnan(values)], minlength=size)
    return np.bincount(key, np.nan_to_num(values), size) / np.where(count, count, np.nan), count


def _of_mean(mean: np.ndarray, count: np.ndarray) -> np.ndarray:
    """A mean of normal scores, shrunk where there are few, against how far honest firms differ."""
    return -log_ndtr(-mean * count / (count + NICHE_LEVEL**-2) / NICHE_LEVEL)


def _of_share(share: np.ndarray, count: np.ndarray, chance: float) -> np.ndarray:
    return np.where(np.isnan(share), np.nan, of_share(np.nan_to_num(share), count, chance))


def _near(encounters: Encounters, times: SubmissionTimes) -> np.ndarray:
    """Per encounter, 1 if the bids came within the longer window; NaN without both times."""
    apart = np.abs(np.subtract(*times.sent[encounters.seat]))
    return np.where(np.isnan(apart), np.nan, apart <= max(times.rates))
