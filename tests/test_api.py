import inspect
import subprocess
import sys
from dataclasses import fields
from typing import get_args

import pandas as pd
import pytest

import bidscreen
from bidscreen.intake.options import CHOICES, ReadKeywords, ReadOptions
from tests.support import INPUTS, run

HEAVY = {"pandas", "scipy", "sklearn", "statsmodels", "streamlit", "xgboost"}


def test_a_dataframe_a_file_and_a_dataset_give_one_result(tmp_path):
    bids = bidscreen.simulate_market(tenders=3_000, leak_share=0.2).bids
    bidscreen.export_bids(bids, tmp_path / "bids.csv")
    bidscreen.import_bids(bids.sample(frac=1, random_state=0), "stored")
    sources = (bids, tmp_path / "bids.csv", "stored")
    for analyse in (bidscreen.estimate_leakage, bidscreen.screen_cartels):
        first, *others = (analyse(source) for source in sources)
        assert first.tenders["flagged"].any()
        for other in others:
            assert other.headline == first.headline
            pd.testing.assert_frame_equal(other.tenders, first.tenders)


def test_columns_can_be_named():
    table = pd.DataFrame({"a": 7, "b": [100, 102, 104]})
    result = bidscreen.screen_cartels(table, columns={"tender_id": "a", "price": "b"})
    assert result.tenders["cv"][0] == pytest.approx(0.019608, abs=1e-6)


def test_every_function_names_a_misspelt_reading_option(tmp_path):
    needed = {"source": INPUTS / "lots.csv", "out": tmp_path / "out.csv", "name": "model"}
    needed["dataset"] = "bids"
    functions = {getattr(bidscreen, name) for name in bidscreen.__all__} - {bidscreen.InputError}
    reading = [one for one in functions if "reading" in inspect.signature(one).parameters]
    assert len(reading) >= 12
    for function in reading:
        given = {k: v for k, v in needed.items() if k in inspect.signature(function).parameters}
        with pytest.raises(bidscreen.InputError, match=r"“date_ordr”.*“date_order”"):
            function(**given, date_ordr="dmy")
        with pytest.raises(bidscreen.InputError, match="“komma”"):
            function(**given, decimal="komma")
    with pytest.raises(bidscreen.InputError, match="“komma”"):
        bidscreen.check_tender([100, 102, 104], decimal="komma")


@pytest.mark.parametrize(
    ("option", "value", "named"),
    [
        ("discounts", "no", "no"),
        ("header_row", "two", "two"),
        ("header_row", -1, "-1"),
        ("vat_rate", 0.2, "0.2"),
        ("time_zone", "Europe/Zuerich", "Europe/Zuerich"),
        ("encoding", "utf-9", "utf-9"),
        ("columns", "price=Amount", "price=Amount"),
        ("columns", {"prize": "price"}, "prize"),
        ("statuses", {"out": "withdrwn"}, "withdrwn"),
    ],
)
def test_a_value_that_cannot_be_meant_is_named(option, value, named):
    with pytest.raises(bidscreen.InputError, match=f"“{named}”"):
        bidscreen.read_bids(INPUTS / "lots.csv", **{option: value})


def test_the_typed_keywords_are_the_reading_options():
    typed = ReadKeywords.__annotations__
    assert list(typed) == [one.name for one in fields(ReadOptions)]
    for name, choices in CHOICES.items():
        assert get_args(get_args(typed[name])[0]) == tuple(choices)


def test_a_batch_that_changes_stored_bids_raises():
    bids = bidscreen.read_bids(INPUTS / "lots.csv")
    bidscreen.import_bids(bids, "stored")
    with pytest.raises(bidscreen.InputError, match='on_change="replace"'):
        bidscreen.import_bids(bids.assign(price=bids["price"] + 1), "stored")
    assert bidscreen.read_bids("stored")["price"].min() == 100


def test_every_public_name_exists():
    assert all(callable(getattr(bidscreen, name)) for name in bidscreen.__all__)


@pytest.mark.parametrize(
    ("words", "needed"),
    [(["--help"], set()), (["check", "100", "102", "104"], {"pandas", "scipy"})],
)
def test_quick_commands_import_no_heavy_library(words, needed):
    command = [sys.executable, "-X", "importtime", "-m", "bidscreen", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert HEAVY & imported <= needed


@pytest.mark.parametrize("command", ["export", "leakage", "cartels", "firms", "report"])
def test_no_command_writes_over_the_file_it_reads(command, tmp_path):
    original = (INPUTS / "lots.csv").read_bytes()
    (file := tmp_path / "bids.csv").write_bytes(original)
    outcome = run(command, file, "--out", file)
    assert (outcome.exit_code, file.read_bytes()) == (2, original)
