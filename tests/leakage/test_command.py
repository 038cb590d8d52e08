import json

import pandas as pd
import pytest

from tests.support import run


@pytest.fixture
def bids(tmp_path):
    run("simulate", "--tenders", 1_500, "--leak-share", 0.2, "--out", tmp_path / "bids.csv")
    return tmp_path / "bids.csv"


def test_json_and_csv_agree_and_nothing_is_stored(bids, tmp_path, workspace):
    found = json.loads(run("leakage", bids, "--json", "--out", tmp_path / "out.csv").stdout)
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["tender_id", "lot", "probability", "reason"]
    assert found["verdict"] == "evidence" and found["ci_low"] < 0.2 < found["ci_high"]
    assert found["tenders_used"] == table["probability"].count() == 1_500
    assert found["leak_share"] == pytest.approx(table["probability"].mean(), abs=1e-4)
    assert not workspace.exists()


def test_the_papers_figure_comes_after_the_defaults_and_with_its_bias(bids):
    default = json.loads(run("leakage", bids, "--json").stdout)
    arguments = ("leakage", bids, "--method", "paper", "--repeats", 1)
    found = json.loads(run(*arguments, "--json").stdout)
    assert found["method"] == "paper" and found["default"] == default
    assert found["leak_share"] == pytest.approx(found["validation"]["share"]["mean"])
    said = run(*arguments).stdout
    assert said.startswith(default["headline"])
    assert found["headline"] in said and "overstates" in said


def test_a_file_without_times_is_untestable_and_no_error(bids, tmp_path):
    pd.read_csv(bids).drop(columns="submitted_at").to_csv(bids, index=False)
    outcome = run("leakage", bids, "--json", "--out", tmp_path / "out.csv")
    found = json.loads(outcome.stdout)
    assert (outcome.exit_code, found["verdict"], found["tenders_used"]) == (0, "untestable", 0)
    assert found["leak_share"] is found["ci_low"] is found["ci_high"] is None
    reasons = pd.read_csv(tmp_path / "out.csv")["reason"]
    assert reasons.tolist() == ["Not tested: the data has no submission time."] * 1_500


@pytest.mark.parametrize(
    ("flags", "remedy"),
    [(["--repeats", 2], "--method paper"), (["--method", "paper", "--repeats", 0], "from 1 to")],
)
def test_wrong_options_name_the_remedy(flags, remedy):
    outcome = run("leakage", "bids.csv", *flags)
    assert outcome.exit_code == 2 and remedy in outcome.stderr
