import numpy as np
from hypothesis import example, given, settings
from hypothesis.extra import numpy as arrays
from hypothesis.strategies import integers, one_of

from bidscreen.bids import grouping

WHOLE = one_of(
    arrays.integer_dtypes(endianness="="), arrays.unsigned_integer_dtypes(endianness="=")
)


@settings(derandomize=True, deadline=None, database=None)
@given(arrays.arrays(WHOLE, integers(0, 300)))
@example(np.arange(100_000, dtype=np.int32)[::-1] // 2)
def test_the_quick_sort_is_numpys_stable_one(codes):
    assert np.array_equal(grouping.stable_order(codes), np.argsort(codes, kind="stable"))


def test_pairs_of_small_integers_do_not_overflow_into_each_other():
    first, second = np.array([[0, 2**16, 0], [0, 0, 2**16 - 2]], np.int32)
    assert len(set(grouping.paired(first, second))) == 3
