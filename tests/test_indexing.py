import numpy as np
import pytest
from scipy.stats import hypergeom

from bidscreen.analyses.indexing import fisher


@pytest.mark.parametrize("largest", [6, 200, 50_000])
def test_fishers_p_values_are_scipys(largest):
    a, b, c, d = np.random.default_rng(0).integers(largest, size=(4, 100))
    d += 1
    expected = hypergeom.sf(a - 1, a + b + c + d, a + c, a + b)
    assert fisher(a, a + b, a + c, a + b + c + d) == pytest.approx(expected, 1e-6, 1e-300)


def test_nothing_to_compare_is_no_evidence():
    assert fisher([0], [0], [0], [0]).tolist() == [1] and not len(fisher([], [], [], 5))
