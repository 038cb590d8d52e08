"""The small cases in tests/inputs, and the public files, all without a flag."""

import pandas as pd
import pytest

from bidscreen import intake
from bidscreen.bids.market import prepare
from bidscreen.intake import ReadOptions
from bidscreen.workflows import importing
from tests.support import INPUTS, run

NARROW, WIDE = 0.019608, 0.166667


def market(name, **options):
    return importing.open_source(INPUTS / name, ReadOptions(**options)).market


def cvs(market):
    prices = market.bids.groupby("tender")["price"]
    cv = (prices.std() / prices.mean()).reindex(market.tenders.index)
    return [None if pd.isna(value) else round(value, 6) for value in cv]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lots.csv", [NARROW, WIDE]),
        ("variants_and_statuses.csv", [NARROW]),
        ("currencies.csv", [None, NARROW]),
        ("swiss_excel.csv", [NARROW]),
        ("wide.csv", [NARROW, WIDE]),
        ("hostile_text.csv", [NARROW]),
        ("ocds.jsonl", [NARROW, None]),
    ],
)
def test_the_right_bids_compete_also_after_an_export(name, expected, tmp_path):
    assert cvs(market(name)) == expected
    assert run("export", INPUTS / name, "--out", tmp_path / "out.csv").exit_code == 0
    assert market(tmp_path / "out.csv").fingerprint == market(name).fingerprint


def test_identities():
    found = market("identities.csv")
    assert found.tenders[["tender_id", "n_bids"]].values.tolist() == [["007", 4], ["7", 3]]
    assert found.firms.tolist() == ["00123", "123", "NO"]


def test_offsets():
    found = market("offsets.csv")
    before = (
        found.tenders["deadline"][0] - found.named(found.bids).set_index("bidder")["submitted_at"]
    )
    assert (before[["Alder", "Birch"]].dt.total_seconds() / 60).tolist() == [10, 30]


def test_swiss_excel_with_and_without_a_mapping():
    found = market("swiss_excel.csv")
    assert found.firms.tolist() == ["Bäumli Gleisbau AG", "Föhre Tiefbau GmbH", "Mélèze SA"]
    assert set(found.bids["submitted_at"].dt.month) == {3}
    columns = {"tender_id": "Ausschreibung", "price": "Betrag CHF", "submitted_at": "Eingang"}
    assert market("swiss_excel.csv", columns=columns).fingerprint == found.fingerprint


def test_ambiguous_names_both_causes_and_their_flags():
    refused = run("export", INPUTS / "ambiguous.csv")
    assert refused.exit_code == 2
    for words in ("number format", "1.200", "--decimal", "date order", "03/04", "--date-order"):
        assert words in refused.stderr
    told = run("export", INPUTS / "ambiguous.csv", "--decimal", "comma", "--date-order", "dmy")
    assert "T1,,1200.0,Alder,,2024-04-03 10:00:00" in told.stdout


def test_the_joint_bid_wins_its_lot():
    found = market("ocds.jsonl")
    assert found.tenders.loc[0, ["lot", "reserve_price"]].tolist() == ["a", 120]
    assert found.bids.loc[0, ["members", "won"]].tolist() == ["Alder|Damson", True]


@pytest.mark.parametrize(
    ("pattern", "bids", "fields"),
    [
        ("tsuchiura*", 6013, "bidder date reserve_price floor_price won"),
        ("*America*", 7004, "bidder date won collusive"),
        ("*Brazil*", 683, "bidder date reserve_price won collusive"),
        ("*Italy*", 20286, "bidder won collusive"),
        ("*Gaster*", 21231, "category won collusive"),
        ("*Ticino*", 1629, "date won collusive"),
    ],
)
def test_public_tables(real_data, pattern, bids, fields):
    (path,) = real_data.rglob(pattern)
    reading = intake.read([path])
    assert len(reading.bids) == reading.rows_read == bids
    assert reading.fields == {"tender_id", "price", *fields.split()}
    original = pd.read_csv(path).filter(["Bid_value", "bid"])
    assert reading.bids["price"].tolist() == pytest.approx(
        original.iloc[:, 0].tolist(), rel=1e-14, nan_ok=True
    )


def test_assam(real_data):
    bids = intake.read([real_data / "assam_bids.csv"]).bids
    assert bids["status"].value_counts().to_dict() == {"valid": 22_873, "disqualified": 4079}
    assert bids["submitted_at"].notna().all()
    assert len(prepare(bids).tenders) == 5492


def test_indiana_is_summed_and_its_date_not_guessed(real_data):
    reading = intake.read([real_data / "tabulations" / "indiana_2026-05-07.csv"])
    lowest = reading.bids.groupby("tender_id")["price"].min()
    assert (len(reading.bids), len(lowest), lowest["B -43355-A"]) == (33, 10, 1_855_375.11)
    assert "date" not in reading.fields
    assert [question.option for question in reading.questions] == ["date_order"]


def test_portland(real_data):
    bids = intake.read([real_data / "tabulations" / "portland_2024D045.xlsx"]).bids
    assert bids["price"].tolist() == pytest.approx([681_107.1, 697_331.8, 945_062.7, 1_347_131.5])
    assert set(bids["reserve_price"]) == {991_760}
