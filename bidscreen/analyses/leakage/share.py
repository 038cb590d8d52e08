"""The share of leaked tenders and its 95% interval, from the winners who came later too often."""

import numpy as np
import pandas as pd

from bidscreen.analyses.indexing import Z_95
from bidscreen.analyses.leakage.fair import FairModel, FairModels
from bidscreen.analyses.leakage.finishes import CLOSE, LAST_HOUR, VERY_CLOSE

# The lower limit is the best of five overlapping counts, which share its 2.5% risk.
_Z_OF_FIVE = 2.5
_IN_LAST_HOUR = [2, 3]
_Z_OF_LATE_CLOSE_WINS = 3
# Beyond these fair odds a tender counts for less, or one runner-up would outweigh many winners.
_STEEPEST_ODDS = 5


def excess(comparisons: pd.DataFrame, odds: np.ndarray) -> np.ndarray:
    """1 for a leaked tender, and 0 on average for an honest one."""
    won, lost = comparisons["cheaper_later"].to_numpy(), comparisons["dearer_later"].to_numpy()
    return (won - odds * lost) * _damping(odds)


def _damping(odds: np.ndarray) -> np.ndarray:
    return np.minimum(1, _STEEPEST_ODDS / odds)


def with_interval(comparisons: pd.DataFrame, fair: FairModels) -> tuple[float, float, float]:
    tested = int(comparisons["tested"].sum())
    if not tested:
        return np.nan, np.nan, np.nan
    comparisons = comparisons.select_dtypes("number")
    narrow = comparisons[comparisons["margin"] < fair.likely.wide]
    counted = fair.counted(narrow)
    narrow = counted if fair.pursued else narrow
    floors, cautious = (_floors(narrow, model) for model in (fair.likely, fair.cautious))
    if _lateness_fades(comparisons):
        cautious[_IN_LAST_HOUR] = np.inf
    floors = np.minimum(floors, cautious)
    leaks, error = _leaks(counted, fair.likely)
    # The upper limit also holds if wide wins were leaked too.
    at_any_margin, its_error = _leaks(fair.counted(comparisons), fair.from_losers)
    high = max(leaks + Z_95 * error, at_any_margin + Z_95 * its_error)
    if (floors > 0).any():
        # Any part's leaks are a floor for the whole, and one where they gather has less noise.
        parts, _ = _parts(narrow, fair.likely)
        leaks = max(leaks, parts[floors > 0].max(), floors.max())
    else:
        leaks = min(leaks, _leaks(counted, fair.cautious)[0])
    high = max(high, leaks + max(Z_95 * error, 3))
    share, low, high = np.clip(np.array([leaks, floors.max(), high]) / tested, 0, 1).tolist()
    return share, low, high


def _lateness_fades(comparisons: pd.DataFrame) -> bool:
    """Whether winners bid in the last hour more often in close wins than in wider ones with as
    many bids. That too rules out a lead at every margin, and takes fewer tenders."""
    apart = comparisons[~comparisons["margin"].between(VERY_CLOSE, CLOSE, "left")]
    late = apart["cheaper_later"] * (apart["minutes"] <= LAST_HOUR)
    both = pd.DataFrame({"late": late, "close": apart["margin"] < VERY_CLOSE}, dtype=float)
    both -= both.groupby(apart["n_bids"]).transform("mean")
    together = np.bincount(apart["sitting"], both["late"] * both["close"])
    return bool(together.sum() > _Z_OF_LATE_CLOSE_WINS * np.linalg.norm(together))


def _leaks(comparisons: pd.DataFrame, model: FairModel) -> tuple[float, float]:
    (count,), (error,) = weighted_count(comparisons, model, model.odds(comparisons))
    return max(count, 0), error


def _floors(narrow: pd.DataFrame, model: FairModel) -> np.ndarray:
    parts, errors = _parts(narrow, model)
    return parts - _Z_OF_FIVE * errors


def _parts(narrow: pd.DataFrame, model: FairModel) -> tuple[np.ndarray, np.ndarray]:
    """The leaks, and their errors, in each of the five places where leaks gather."""
    close = narrow["margin"].to_numpy() < VERY_CLOSE
    last = narrow["rivals_after"].to_numpy() == 0
    late = last & (narrow["minutes"].to_numpy() <= LAST_HOUR)
    places = np.array([last, last & close, late, late & close, close & ~last], dtype=float)
    # Losers who bid early must not turn even odds for the winners into evidence.
    return weighted_count(narrow, model, np.maximum(model.odds(narrow), 1), places)


def weighted_count(
    comparisons: pd.DataFrame, model: FairModel, odds: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The number of leaks under each row of weights, and its standard error."""
    weights = np.ones((1, len(comparisons))) if weights is None else weights
    surplus, damping = excess(comparisons, odds), _damping(odds)
    lost = comparisons["dearer_later"].to_numpy()
    decided = comparisons["cheaper_later"].to_numpy() + lost
    observed = [np.square(np.bincount(comparisons["sitting"], surplus * w)).sum() for w in weights]
    # Where honest winners are nearly always last, the few runners-up understate the noise.
    noise = np.maximum(observed, weights**2 @ (decided * odds * damping**2))
    sensitivity = damping * np.where(odds > _STEEPEST_ODDS, decided, odds * lost)
    return weights @ surplus, np.sqrt(noise + model.doubt(comparisons, weights * sensitivity))
