"""The odds that an honest winner, and not the runner-up, is the one who bids last.

Cheap firms may be late firms for honest reasons. But two bids a hair apart come from firms that
are alike, so an honest lead in lateness fades with the margin, while a leak's does not.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from bidscreen.leakage.duels import WIDE, outcomes

# Prior deviations of the three coefficients, in units of the market's own confounding: a step
# per rank, a slope in the margin, and a further slope that only winners have.
_PRIOR = np.array([0.6, 2.0, 1.0])
# A step that only honest winners have looks exactly like leakage, so no data can measure it.
# The interval allows for one with this deviation, in the same units.
_UNSEEN_STEP = 0.2
_LARGEST_LOG_ODDS = 8


@dataclass(frozen=True, eq=False)
class FairModel:
    """`covariance` holds the doubt about extrapolating to winners as well as sampling noise."""

    coefficients: np.ndarray
    covariance: np.ndarray
    usual_margin: float

    def terms(self, duels: pd.DataFrame) -> np.ndarray:
        return _terms(duels, self.usual_margin, winners=True)

    def odds(self, duels: pd.DataFrame) -> np.ndarray:
        log_odds = self.terms(duels) @ self.coefficients
        return np.exp(log_odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS))


def fit(real: pd.DataFrame, placebos: list[pd.DataFrame]) -> tuple[FairModel, FairModel]:
    """The model from placebos and wide wins together, and the one from placebos alone."""
    usual = _usual_margin(real[real["cheaper_last"] == 0])
    wide = real[real["margin"] >= WIDE]
    winners = np.column_stack([_terms(wide, usual, winners=True), outcomes(wide)])
    losers = np.vstack(
        [np.column_stack([_terms(p, _usual_margin(p), False), outcomes(p)]) for p in placebos]
    )
    strength = _confounding(losers, winners)
    coefficients, covariance = _logit(np.vstack([losers, winners]), _PRIOR * strength)
    covariance[0, 0] += (_UNSEEN_STEP * strength) ** 2
    return FairModel(coefficients, covariance, usual), _from_losers(losers, strength, usual)


def _from_losers(losers: np.ndarray, strength: float, usual: float) -> FairModel:
    """With sampling noise only: where there are no placebos, it assumes no confounding."""
    prior = _PRIOR * strength
    coefficients, covariance = _logit(losers, prior)
    return FairModel(coefficients, covariance - covariance / prior**2 @ covariance, usual)


def _usual_margin(duels: pd.DataFrame) -> float:
    return float(np.quantile(duels["margin"] / duels["spacing"], 0.65)) if len(duels) else WIDE


def _terms(duels: pd.DataFrame, usual_margin: float, winners: bool) -> np.ndarray:
    """Margins are measured against their own rank's, so the shape of costs drops out."""
    spacing = duels["spacing"].to_numpy()
    # The same lead in lateness moves the odds of being last more in a larger field.
    step = spacing * (1.13 + 0.36 * np.log(duels["n_bids"].to_numpy() / 2))
    slope = step * 3 * np.tanh(duels["margin"].to_numpy() / (3 * spacing * usual_margin))
    return np.column_stack([step, slope, slope * winners])


def _confounding(*samples: np.ndarray) -> float:
    """How strongly price and lateness go together at most, as far as any sample shows."""
    fits = [_logit(sample[:, [0, -2, -1]], np.ones(1)) for sample in samples]
    sizes = np.array([abs(size[0]) for size, _ in fits])
    errors = np.sqrt([variance[0, 0] for _, variance in fits])
    return float(max((sizes - errors).max(), 0) + errors.min())


def _logit(sample: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Posterior mode and covariance. Columns: the terms, then successes and failures."""
    terms, successes, trials = sample[:, :-2], sample[:, -2], sample[:, -2] + sample[:, -1]
    coefficients = np.zeros(len(prior))
    for _ in range(50):
        chance = expit(terms @ coefficients)
        information = (terms.T * (trials * chance * (1 - chance))) @ terms + np.diag(prior**-2)
        gradient = terms.T @ (successes - trials * chance) - coefficients / prior**2
        change = np.linalg.solve(information, gradient)
        coefficients += change
        if np.abs(change).max() < 1e-7:
            break
    return coefficients, np.linalg.inv(information)
