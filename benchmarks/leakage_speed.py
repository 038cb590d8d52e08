"""The paper's densities and EM against SciPy's gaussian_kde: python -m benchmarks.leakage_speed"""

import time

import numpy as np

from bidscreen.analyses.leakage.paper import densities
from testbed.leakage_scores import scipy_density, simulated_scores


def compare(winners: int = 50_000) -> dict[str, float]:
    """The whole second stage, once with each density. SciPy takes minutes at the full size."""
    scores = simulated_scores(winners)
    densities.posteriors(*simulated_scores(100))  # Imports are not part of the work.
    start = time.perf_counter()
    ours = densities.posteriors(*scores)
    middle = time.perf_counter()
    theirs = densities.posteriors(*scores, density=scipy_density)
    end = time.perf_counter()
    return {
        "seconds": middle - start,
        "scipy_seconds": end - middle,
        "ratio": (end - middle) / (middle - start),
        "share_difference": abs(ours.mean() - theirs.mean()),
        "largest_difference": np.abs(ours - theirs).max(),
    }


if __name__ == "__main__":
    found = compare()
    print(
        "| Winners | bidscreen | With gaussian_kde | Ratio | Largest difference in a probability |"
    )
    print("|---|---|---|---|---|")
    print(
        f"| 50,000 | {found['seconds']:.3f} s | {found['scipy_seconds']:.0f} s "
        f"| {found['ratio']:,.0f} | {found['largest_difference']:.1e} |"
    )
