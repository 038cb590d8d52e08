from dataclasses import replace
from datetime import date
from importlib import metadata

import numpy as np
import pandas as pd
import pytest

from bidscreen.bids.filters import Filters
from bidscreen.bids.market import prepare
from bidscreen.simulate import simulate_market
from bidscreen.store import codec
from bidscreen.workflows import screened_dataset
from tests.support import stored


def test_a_result_comes_back_as_it_was(tmp_path):
    market = prepare(simulate_market(tenders=20).bids)
    plain = {"filters": Filters(date(2024, 1, 2), region=("a",)), 1: [np.inf, None, "x"]}
    codec.save((market, plain, np.arange(3)), tmp_path / "saved")
    loaded, loaded_plain, array = codec.load(tmp_path / "saved")
    pd.testing.assert_frame_equal(loaded.tenders, market.tenders)
    pd.testing.assert_index_equal(loaded.firms, market.firms)
    assert (loaded.fields, loaded_plain, list(array)) == (market.fields, plain, [0, 1, 2])


def test_keys_follow_the_values():
    assert codec.key(Filters(region=("a",))) == codec.key(Filters(region=("a",)))
    assert codec.key(Filters(region=("a",))) != codec.key(Filters(buyer=("a",)))
    assert codec.key(np.arange(3)) != codec.key(np.arange(1, 4))


def test_only_our_own_code_is_loaded(tmp_path):
    codec.save(pd.concat, tmp_path / "saved")
    with pytest.raises(ValueError, match="not part of bidscreen"):
        codec.load(tmp_path / "saved")


@pytest.mark.parametrize("library", ["numpy", "scikit-learn"])
def test_a_stored_result_does_not_outlive_a_librarys_version(library, monkeypatch):
    dataset = stored(simulate_market("railway", tenders=60).bids)

    def computes():
        codec._code_fingerprint.cache_clear()
        steps = []
        assert replace(
            screened_dataset.of_dataset(dataset), progress=lambda *at: steps.append(at)
        ).cartels
        return bool(steps)

    assert [computes(), computes()] == [True, False]
    version = metadata.version
    with monkeypatch.context() as patch:
        patch.setattr(metadata, "version", lambda name: "99" if name == library else version(name))
        assert computes()
    assert not computes()
