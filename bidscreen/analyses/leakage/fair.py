"""The odds that an honest winner, and not the runner-up, is the later of the two to bid.

Cheap firms may be late firms for honest reasons. Their lead in lateness then grows with the
margin or stays the same, while a leak's shows only in narrow wins.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from bidscreen.analyses.leakage import finishes
from bidscreen.analyses.leakage.finishes import CLOSE, LAST_HOUR, WIDE, outcomes

# Prior deviations of the coefficients, in units of the market's own confounding. At every rank:
# a step, and a slope in the margin. For winners only: a slope and one more in the last hour; a
# step, one more in the last hour, and one that grows with the number of bids.
_NONE = 1e-6
_FADING = np.array([1, 2, 1, 2, _NONE, _NONE, _NONE])
_LASTING = np.array([1, 2, _NONE, _NONE, 2, 2, 1])
# Pursued favourites leave too few placebos to measure the first step, and without it two bids
# a hair apart are alike, as they are wherever lateness follows costs.
_PURSUED = np.array([0.1, *_FADING[1:]])
# The first step takes the last hour's scale too: with two bids a tender, no placebo measures it.
_SCALED_AS_LATE = np.array([1, 0, 0, 1, 0, 1, 0], dtype=bool)
# A step that honest winners have only in narrow wins looks exactly like leakage.
# The interval allows for one whose deviation is this part of their lead in wide wins.
_UNSEEN_STEP = 0.2
# Confounding before any data, about a correlation.
_UNKNOWN_CONFOUNDING = np.array([0.5])
_LARGEST_LOG_ODDS = 8
_MOST_STEPS = 50


class NotConvergedError(ArithmeticError):
    """The fit ran out of steps, so no verdict may rest on it."""


@dataclass(frozen=True, eq=False)
class FairModel:
    """wide: the margin from which wins count as honest.
    unseen: the deviation of the unmeasurable step, before the last hour and within it.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    usual_margin: float
    wide: float
    unseen: tuple[float, float] = (0, 0)

    def odds(self, comparisons: pd.DataFrame) -> np.ndarray:
        log_odds = _terms(comparisons, self.usual_margin, winners=True) @ self.coefficients
        return np.exp(log_odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))

    def doubt(self, comparisons: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
        """The variance of a weighted sum of the log-odds, for each row of `weights`."""
        terms = _terms(comparisons, self.usual_margin, winners=True)
        gradient = weights @ terms
        unseen = weights @ (terms[:, 0] * np.take(self.unseen, _in_last_hour(comparisons)))
        return (gradient @ self.covariance * gradient).sum(axis=1).clip(0) + unseen**2


@dataclass(frozen=True, eq=False)
class FairModels:
    """Three readings of a lead that winners have in wide wins, beyond that among losers.

    likely: it fades with the margin. Gives the share.
    cautious: it is the same at every margin. No evidence may be explained by that.
    from_losers: it is leakage too. Gives the upper limit.
    pursued: whether favoured firms seem to bid while a rival is still to come.
    """

    likely: FairModel
    cautious: FairModel
    from_losers: FairModel
    pursued: bool

    def counted(self, real: pd.DataFrame) -> pd.DataFrame:
        """Unless favourites are pursued, all but the last bids would only add noise."""
        if self.pursued:
            return finishes.without_pursuers(real)
        return real[real["rivals_after"] == 0]

    def highest_odds(self, real: pd.DataFrame) -> np.ndarray:
        return np.maximum(self.likely.odds(real), self.cautious.odds(real))


def fit(real: pd.DataFrame, placebos: list[pd.DataFrame]) -> FairModels:
    earlier = real[(real["cheaper_later"] == 0) | (real["rivals_after"] > 0)]
    usual = _usual_margin(earlier)
    # Where prices lie close together, a narrower win has to do, or there would be none.
    wide = max(float(np.fmin(earlier["margin"].quantile(0.8), WIDE)), CLOSE)
    pursued = finishes.is_pursued(real)
    wins = real[real["margin"] >= CLOSE]
    wins = finishes.without_pursuers(wins) if pursued else wins
    winners = np.column_stack([_terms(wins, usual, winners=True), outcomes(wins)])
    losers = np.vstack([_honest_losers(placebo, pursued) for placebo in placebos])
    is_wide = wins["margin"].to_numpy() >= wide
    strength = _confounding(losers, winners[is_wide])
    late_strength = max(strength, _link(winners[is_wide & _in_last_hour(wins)])[0])
    scale = np.where(_SCALED_AS_LATE, late_strength, strength)
    unseen = (_UNSEEN_STEP * strength, _UNSEEN_STEP * late_strength)
    prior = (_PURSUED if pursued else _FADING) * scale
    fading = _logit(np.vstack([losers, _level_only(winners[is_wide])]), prior)
    lasting = _logit(np.vstack([losers, _level_only(winners)]), _LASTING * scale)
    coefficients, covariance = _logit(losers, _FADING * scale)
    # Sampling noise only: where there are no placebos, this one assumes no confounding.
    noise = covariance - covariance / (_FADING * scale) ** 2 @ covariance
    return FairModels(
        likely=FairModel(*fading, usual, wide, unseen),
        cautious=FairModel(*lasting, usual, wide),
        from_losers=FairModel(coefficients, noise, usual, wide),
        pursued=pursued,
    )


def _honest_losers(placebo: pd.DataFrame, pursued: bool) -> np.ndarray:
    """A loser who bid before the winner may be a beaten favourite, or the bid that one undercut."""
    sample = np.column_stack([_terms(placebo, _usual_margin(placebo), False), outcomes(placebo)])
    return sample[placebo["after_winner"]] if pursued else sample


def _level_only(winners: np.ndarray) -> np.ndarray:
    """Wide wins lie too far from a margin of zero to tell a step there from a slope."""
    step, slope = winners[:, 0], winners[:, 1]
    return np.column_stack([slope * step.sum() / (slope.sum() or 1), winners[:, 1:]])


def _in_last_hour(comparisons: pd.DataFrame) -> np.ndarray:
    return comparisons["minutes"].to_numpy() <= LAST_HOUR


def _usual_margin(comparisons: pd.DataFrame) -> float:
    return (
        float(np.quantile(comparisons["margin"] / comparisons["spacing"], 0.65))
        if len(comparisons)
        else WIDE
    )


def _terms(comparisons: pd.DataFrame, usual_margin: float, winners: bool) -> np.ndarray:
    """Margins are measured against their own rank's, so the shape of costs drops out."""
    spacing = comparisons["spacing"].to_numpy()
    field = np.log(comparisons["n_bids"].to_numpy() / 2)
    last = comparisons["rivals_after"].to_numpy() == 0
    # The same lead in lateness moves the odds more where the two bids lie far apart in time,
    # as the last of a large field and any other do.
    apart = np.where(last, 1.13 + 0.36 * field, 0.88)
    step = spacing * apart
    slope = step * 3 * np.tanh(comparisons["margin"].to_numpy() / (3 * spacing * usual_margin))
    late = winners and _in_last_hour(comparisons)
    own = [slope, slope * late, apart, apart * late, field * last]
    return np.array([step, slope, *(term * winners for term in own)]).T


def _confounding(*samples: np.ndarray) -> float:
    """How strongly price and lateness go together at most, as far as any sample shows."""
    sizes, errors = zip(*map(_link, samples), strict=True)
    return max(sizes) + min(errors)


def _link(sample: np.ndarray) -> tuple[float, float]:
    """The size of a single step per rank beyond its standard error, and that error."""
    (size,), ((variance,),) = _logit(sample[:, [0, -2, -1]], _UNKNOWN_CONFOUNDING)
    return max(abs(size) - variance**0.5, 0), variance**0.5


def _logit(sample: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Posterior mode and covariance. Columns: the terms, then successes and failures."""
    sample = np.asfortranarray(sample)
    terms, successes, trials = sample[:, :-2], sample[:, -2], sample[:, -2] + sample[:, -1]
    coefficients = np.zeros(len(prior))
    for _ in range(_MOST_STEPS):
        chance = expit(terms @ coefficients)
        information = (terms.T * (trials * chance * (1 - chance))) @ terms + np.diag(prior**-2)
        gradient = terms.T @ (successes - trials * chance) - coefficients / prior**2
        change = np.linalg.solve(information, gradient)
        coefficients += change
        if np.abs(change).max() < 1e-7:
            return coefficients, np.linalg.inv(information)
    raise NotConvergedError
