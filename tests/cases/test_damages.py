import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import bidscreen
from bidscreen.analyses import damages
from bidscreen.analyses.market.measures import measure
from bidscreen.bids.market import prepare
from bidscreen.report import referral
from bidscreen.simulate import simulate_market
from bidscreen.store import cases
from bidscreen.store.cases import Subject
from bidscreen.workflows import screened_dataset
from bidscreen.workflows.cases.file import CaseFile
from tests.support import case_on, opened, read_word, run, stored, words_on


@pytest.mark.parametrize(("markup", "shock"), [(1.25, 0), (1, 0.5)])
def test_comparisons_find_a_markup_and_only_those_that_share_a_cost_shock_see_through_it(
    markup, shock
):
    bids = simulate_market("railway", tenders=3000, ring_tenders=0, cost_shock=shock).bids
    days = (bids["deadline"] - bids["deadline"].mean()).dt.days
    own = days.between(200, 600) & (bids["region"] == bids["region"].mode()[0])
    market = prepare(bids.assign(price=bids["price"] * np.where(own, markup, 1)))
    tenders = np.flatnonzero(market.tenders["tender_id"].isin(bids["tender_id"][own]))
    for name, found in damages.compare(market, measure(market), tenders, tenders, ()).items():
        low, high = found.overcharge.low, found.overcharge.high
        assert not np.isin(found.others, tenders).any()
        if shock and name == "periods":
            assert found.overcharge.share > 0.2
        else:
            assert low < 1 - 1 / markup < high < low + 0.2


@pytest.fixture
def dataset():
    """A wins three tenders, one of them undated, and loses a fourth."""
    bids = {
        "tender_id": list("11223344"),
        "bidder": list("ABABABBA"),
        "price": [1000.0, 1100, 2000, 2100, 4000, 4100, 8000, 8100],
        "buyer": np.repeat(["=1+1", "Town*", "Town*", "Town*"], 2),
        "date": pd.to_datetime(np.repeat(["2016-01-01", "2020-01-01", None, "2020-06-01"], 2)),
    }
    dataset = stored(pd.DataFrame(bids))
    case_on(dataset, Subject("firm", "A"))
    return dataset


def test_a_stated_percentage_with_interest_by_buyer_and_year(dataset):
    flags = ["--case", 1, "--percent", 10, "--interest", 5, "--until", "2024-01-01", "--json"]

    def total(*more):
        return json.loads(run("damages", "bids", *flags, *more).stdout)["totals"][""]["total"]

    assert total() == pytest.approx(100 * 1.4 + 200 * 1.2 + 400)
    assert total("--compound") == pytest.approx(100 * 1.05**8 + 200 * 1.05**4 + 400)
    assert total("--left-out", "1", "--left-out", "3") == pytest.approx(240)
    assert total("--affected", "all", "--start", "2020-01-02", "--until", "2019-01-01") == 800
    told = json.loads(run("damages", "bids", *flags, "--currency", "CHF").stdout)
    rows = [(row["buyer"], row["year"], row["overcharge"]) for row in told["by_buyer_and_year"]]
    assert rows == [("=1+1", 2016, 100), ("Town*", 2020, 200), ("Town*", None, 400)]
    assert told["headline"].startswith("Assumed overcharge: 700.00 CHF, or 10.0%")
    assert told["comparisons"]["periods"] is None


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_the_formulas_of_the_excel_file_give_the_same_figures(dataset, tmp_path, monkeypatch):
    from xlsxwriter.worksheet import Worksheet

    # Without their results, so that LibreOffice has to work them out.
    write = Worksheet.write_formula
    monkeypatch.setattr(Worksheet, "write_formula", lambda *cell: write(*cell[:5], ""))
    chosen = {"percent": 10, "interest": 5, "compound": True}
    sheet = bidscreen.estimate_damages("bids", tmp_path / "w.xlsx", case=1, assumptions=chosen)
    command = [
        "soffice",
        f"-env:UserInstallation={tmp_path.as_uri()}/profile",
        "--convert-to",
        "ods",
    ]
    subprocess.run([*command, "w.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    workbook = CalamineWorkbook.from_path(tmp_path / "w.ods")
    header, *rows = workbook.get_sheet_by_name(
        "By buyer and year", load_merged_cells=False
    ).to_python()
    read = pd.DataFrame(rows, columns=header)
    assert read["Buyer"].tolist() == ["=1+1", "Town*", "Town*"]
    assert read.iloc[:, -6:].to_numpy() == pytest.approx(
        sheet.by_buyer_and_year.iloc[:, -6:].to_numpy()
    )


def test_the_saved_worksheet_goes_into_the_referral_and_an_older_page_undoes_none_of_it(dataset):
    newer, older = (opened("cases", dataset, case="1", tab="Damages") for _ in range(2))
    assert "State a percentage." in words_on(newer)

    def save(app, label, typed):
        next(box for box in app.text_input if box.label.startswith(label)).input(typed)
        next(one for one in app.button if one.label == "Save the worksheet").click().run()
        return words_on(app)

    assert "is no percentage" in save(newer, "Stated", "ten")
    newer.query_params["ticks"] = "-3"
    assert "Assumed overcharge: 375.00" in save(newer, "Stated", "12,5 %")
    assert "With interest" in save(older, "Interest, %", "5")
    file = CaseFile(dataset, cases.get(dataset, 1))
    sheet = referral.saved_damages(file, screened_dataset.of_dataset(dataset))
    text, _ = read_word(referral.document(file, (), sheet))
    assert "Damages\tAssumed overcharge: 375.00" in text
    assert "without 3." in text and "Interest is simple, at 5%" in text


def test_a_long_list_of_compared_tenders_says_that_it_is_cut(tmp_path, monkeypatch):
    monkeypatch.setattr("bidscreen.report.worksheet._MOST_COMPARED", 100)
    bids, out = simulate_market("railway", ring_tenders=60).bids, tmp_path / "w.xlsx"
    sheet = bidscreen.estimate_damages(bids, out, lead=1, assumptions={"comparison": "firms"})
    sides = pd.read_excel(out, "Compared", engine="openpyxl").query("Side == 'Comparison'")
    rest = len(sheet.comparisons["firms"].others) - 100
    assert len(sides) == 101 and sides.iloc[-1, 1] == f"and {rest:,} more"
