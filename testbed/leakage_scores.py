"""Simulated scores of a classifier, and SciPy's densities to compare ours with."""

import numpy as np
from scipy.stats import gaussian_kde

from bidscreen.analyses.leakage.paper.classifier import Predictions


def scipy_density(sample: np.ndarray, points: np.ndarray) -> np.ndarray:
    return gaussian_kde(sample, "silverman")(points)


def simulated_scores(winners: int, seed: int = 0) -> tuple[Predictions, Predictions]:
    """Real and placebo scores as a classifier gives them where 9% of winners saw the bids."""
    rng = np.random.default_rng(seed)
    leaked = rng.random(winners) < 0.09
    real = np.where(leaked, rng.beta(16, 6, winners), rng.beta(41, 42, winners))
    placebo = Predictions(rng.beta(41, 42, winners // 2), rng.beta(40, 42, winners // 2))
    return Predictions(real, rng.beta(40, 42, winners)), placebo
