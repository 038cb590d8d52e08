"""The second stage: from the classifier's scores to a share and a probability per winner."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from bidscreen.analyses.leakage.paper.classifier import Predictions

# The density of a sample at some points.
Density = Callable[[np.ndarray, np.ndarray], np.ndarray]

_GRID = np.linspace(0, 1, 4097)
_TOLERANCE = 1e-5
_WINDOW = 0.1  # Of the winners, for the rolling median.


def binned_density(sample: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate with Silverman's bandwidth, in linear time, for scores."""
    step = _GRID[1]
    bandwidth = sample.std(ddof=1) * (len(sample) * 3 / 4) ** -0.2
    cell = np.minimum((sample / step).astype(int), len(_GRID) - 2)
    upper = sample / step - cell
    mass = np.bincount(cell, 1 - upper, len(_GRID)) + np.bincount(cell + 1, upper, len(_GRID))
    smooth = gaussian_filter1d(mass, max(bandwidth / step, 0.5), mode="constant", truncate=6)
    return np.interp(points, _GRID, smooth / (len(sample) * step))


def posteriors(
    real: Predictions, placebo: Predictions | None, density: Density = binned_density
) -> np.ndarray:
    """Each real winner's probability; their mean is the share. With a placebo this assumes
    parity, and without one independence."""
    order = np.argsort(real.winners, kind="stable")
    points = real.winners[order]
    fair = density(real.runners_up, points)
    if placebo is not None:
        fair += density(placebo.winners, points) - density(placebo.runners_up, points)
    probability = np.empty(len(points))
    probability[order] = _expectation_maximisation(_steadied(fair / density(points, points)))
    return probability


def _steadied(ratio: np.ndarray) -> np.ndarray:
    """EM ends at 1 - 1 / max(ratio), so one noisy value would set the share. A higher score is
    never less suspicious, so the ratio is smoothed and made to fall with the score."""
    from scipy.optimize import isotonic_regression

    window = max(round(_WINDOW * len(ratio)), 1)
    median = pd.Series(ratio.clip(0)).rolling(window, min_periods=1, center=True).median()
    falling = isotonic_regression(median.to_numpy(), increasing=False).x
    level = np.minimum(falling, falling[:window].mean())
    # A true ratio averages 1 over the winners. Below that, EM has no fixed point short of 100%.
    return level / level.mean() if level.any() else np.ones(len(ratio))


def _expectation_maximisation(ratio: np.ndarray) -> np.ndarray:
    values, position, counts = np.unique(ratio, return_inverse=True, return_counts=True)
    share, previous = 0.0, -1.0
    while abs(share - previous) >= _TOLERANCE:
        probability = np.maximum(1 - (1 - share) * values, 0)
        share, previous = probability @ counts / len(ratio), share
    return probability[position]
