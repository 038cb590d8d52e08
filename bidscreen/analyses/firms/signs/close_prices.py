"""The members' prices lie closer together than as many bids in comparable tenders.

The variance screen of Abrantes-Metz, Froeb, Geweke and Taylor (2006), within a group.
"""

import numpy as np
import pandas as pd

from bidscreen.analyses.causes import Explanations
from bidscreen.analyses.firms.pairs import Encounters
from bidscreen.analyses.firms.participation import MOST_COLUMNS, Meetings
from bidscreen.analyses.firms.signs import surprises
from bidscreen.analyses.firms.signs.baselines import Baseline
from bidscreen.analyses.firms.signs.cover_prices import dominance
from bidscreen.analyses.firms.signs.interface import Batch, ConductSign, Measurement, with_enough
from bidscreen.analyses.firms.signs.norms import (
    CROWDED,
    LEAST_SPREAD,
    closeness,
    log_spread,
    normal_scores,
)
from bidscreen.analyses.indexing import row_means
from bidscreen.text import wording
from bidscreen.text.exhibits import Tally

# By how much the log spread of an honest niche's prices may differ from the market's.
_NICHE_SPREAD = 0.22
# To be named, a spread is at most this share of the usual.
_CLOSER = 0.8
# Beyond so many bids a spread is well measured, and more of them do not sharpen its score.
_MANY = 6
# The log odds of membership for the firm that is lowest in this share of the meetings.
_FOR_WINNING, _NEARLY_ALWAYS = 2.0, 0.7
# Where fewer of the others are there, even a member meets them partly by chance.
_WITH_FEWER = 0.6
# To count as opening up: meetings on each side, an allowance in normal scores, and the fall.
_FEWEST_TO_COMPARE, _OPENING_ALLOWANCE, _FALL = 8, 0.2, 1.03


class ClosePrices(ConductSign):
    name, label, topic, kind = "close_prices", "close prices", "Prices", "prices"
    causes = {
        "niche": "They may be specialists in standard work whose costs everyone knows.",
        "tariff": "Their prices may follow a list, a floor or the published estimate.",
        "agent": "They may get their prices from one supplier, subcontractor or costing software.",
        "reform": "The rules or the work may have made all bids closer at that time.",
        "records": "The partners of a joint bid may be listed row by row.",
    }
    of_firm = "Close prices", "The bids in its tenders lie unusually close together."
    of_pair = "Close prices", "Their two prices lie unusually close together."

    def measure(self, batch: Batch) -> dict[int, Measurement]:
        norms, sizes = self.norms, (~np.isnan(batch.prices)).sum(axis=1)
        rows, samples = with_enough(batch.sample, sizes >= 2)
        if not samples or not norms.spread.values:
            return {}
        baseline = batch.baseline(norms.spreads).take(rows)
        prices, sizes = batch.prices[rows], sizes[rows]
        crowded = norms.size[baseline.tenders] >= np.maximum(CROWDED, 2 * sizes + 1)
        usual = np.where(crowded, norms.spreads.measure[baseline.tenders], baseline.usual)
        spread = log_spread(prices)
        # One firm just under one other, time after time, is a leak or a price match and no pact.
        undercutting = dominance(samples, prices, batch.firms[rows]) * samples.mean(sizes == 2)
        variances = surprises.niche_variances(
            _NICHE_SPREAD, samples.mean(baseline.variance * ~crowded)
        )
        allowances = np.sqrt(variances * (np.minimum(samples.mean(sizes), _MANY) - 1))
        seen, typical = map(samples.median, np.exp([spread, usual + norms.spread.medians(sizes)]))
        score = samples.mean(-norms.spread.scores(spread - usual, sizes))
        surprise, for_a_look = surprises.of_scores(score, samples.sizes, allowances + undercutting)
        notability = surprises.damped(for_a_look, seen <= _CLOSER * typical)
        return samples.measurements(
            surprise=surprise, notability=notability, observed=seen, usual=typical
        )

    def clause(self, seen: Measurement, meetings: Meetings) -> str:
        floor = "at most " if seen.observed < 1.01 * LEAST_SPREAD else ""
        return (
            f"their prices typically vary by {floor}{wording.percent(seen.observed)}, against "
            f"{wording.percent(seen.usual)} for as many bids in comparable tenders"
        )

    def tally(self, seen: Measurement, meetings: Meetings) -> Tally:
        prices = meetings.values(self.log_price)[:, :MOST_COLUMNS]
        rows = (~np.isnan(prices)).sum(axis=1) >= 2
        reading = "has the standard deviation of the logarithms of their prices, as a percentage."
        return Tally(reading, meetings.tenders[rows], np.exp(log_spread(prices[rows])), False)

    def rules_out(self, own: Meetings, elsewhere: Meetings) -> Explanations:
        """Specialists are always close. A ring's prices open up and fall where it has no control.

        Both sides are taken against other firms' tenders of their kind and time.
        """
        tenders = np.union1d(own.tenders, elsewhere.tenders)
        spreads, occasion = self.norms.spreads, self.participation.occasion
        others = pd.Series(spreads.measure - spreads.fitted(), occasion)
        others = others[~np.isin(np.arange(len(occasion)), tenders)].dropna().sort_index()
        if len(others) < _FEWEST_TO_COMPARE:
            return {}
        around = others.rolling(max(len(others) // 20, 15), min_periods=1, center=True).mean()
        baseline, sides = spreads.without(tenders), []
        for meetings in map(self.participation.separate, (own, elsewhere)):
            prices = meetings.values(self.log_price)[:, :MOST_COLUMNS]
            sizes = (~np.isnan(prices)).sum(axis=1)
            usual = baseline.at(meetings.tenders) + np.interp(
                occasion[meetings.tenders], around.index, around
            )
            estimate = self.market.tenders["reserve_price"].to_numpy()[meetings.tenders]
            # Two members meet by chance, also in quite other work.
            rows = (sizes >= 3) & ~np.isnan(usual + estimate)
            if rows.sum() < _FEWEST_TO_COMPARE:
                return {}
            spread = log_spread(prices[rows])
            score = self.norms.spread.scores(spread - usual[rows], sizes[rows]).mean()
            level = np.exp(row_means(prices[rows])) / estimate[rows]
            sides.append((score, 1 / rows.sum(), np.exp(np.median(spread)), np.median(level)))
        (score, variance, _, high), (wider, its_variance, wide, low) = sides
        count = 1 / (variance + its_variance)
        opening = surprises.of_scores(wider - score, count, _OPENING_ALLOWANCE)
        if opening < surprises.AT_1_PERCENT or high < _FALL * low:
            return {}
        fact = (
            f"In their other meetings the same firms' prices vary by {wording.percent(wide)}, and "
            f"fall from {wording.percent(high, 0)} to {wording.percent(low, 0)} of the estimate."
        )
        return dict.fromkeys(self.causes, fact)

    def between(self, encounters: Encounters) -> np.ndarray:
        apart = np.abs(np.subtract(*self.log_price[encounters.entrant]))
        tender = self.participation.tender[encounters.entrant[0]]
        return closeness(apart, self.norms.usual_spreads()[tender], self.norms)

    def of_entrants(self, encounters: Encounters) -> np.ndarray:
        scores = -normal_scores(self.norms.spreads.for_its_trade())[self.participation.tender]
        return np.where(np.isnan(self.log_price), np.nan, scores)

    def surprise_of_mean(self, mean: np.ndarray, count: np.ndarray) -> np.ndarray:
        return surprises.of_shrunk_mean(mean, count)

    def membership_odds(self, own: Meetings, theirs: Meetings, tenders: np.ndarray) -> float:
        prices, baseline = own.values(self.log_price), self.norms.spreads.without(tenders)
        lowest = np.count_nonzero(prices[:, 0] <= np.fmin.reduce(prices, axis=1))
        # The one firm that the others always lose to keeps its distance from their covers.
        if lowest >= _NEARLY_ALWAYS * max(len(own), len(theirs)):
            return _FOR_WINNING
        of_members = np.fmax(row_means(self._of_pairs(theirs, baseline).reshape(1, -1))[0], 0)
        expected = of_members * np.where(own.sizes > theirs.sizes.min(), 1, _WITH_FEWER)
        scores = row_means(self._of_pairs(own, baseline)[:, 0])
        return float(np.nansum(expected * scores - expected**2 / 2))

    def agreement(self, entrants: np.ndarray, members: Meetings) -> np.ndarray:
        usual = self.norms.spreads.without(np.unique(members.tenders)).at(members.tenders)
        apart = np.abs(members.values(self.log_price) - self.log_price[entrants, None])
        return row_means(closeness(apart, usual[:, None], self.norms))

    def _of_pairs(self, meetings: Meetings, baseline: Baseline) -> np.ndarray:
        """Per meeting, a normal score for each two members' prices."""
        norms, tenders = self.norms, meetings.tenders
        crowded = norms.size[tenders] >= CROWDED
        usual = np.where(crowded, norms.spreads.measure[tenders], baseline.at(tenders))
        return closeness(meetings.distances(self.log_price), usual[:, None, None], norms)
