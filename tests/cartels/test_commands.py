import json

import pandas as pd
import pytest

from bidscreen.analyses.cartels import screens
from bidscreen.workflows import model_library
from tests.support import run

COLUMNS = ["tender_id", "lot", "n_bids", *screens.NAMES, "score", "verdict", "reason"]


@pytest.fixture
def file(labelled_bids, tmp_path):
    bids = labelled_bids[["tender_id", "bidder", "price", "deadline", "collusive"]]
    bids.astype({"collusive": "Int64"}).to_csv(tmp_path / "bids.csv", index=False)
    return tmp_path / "bids.csv"


def test_cartels_writes_a_row_per_tender_and_stores_nothing(file, tmp_path, workspace):
    summary = json.loads(run("cartels", file, "--json", "--out", tmp_path / "out.csv").stdout)
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == COLUMNS
    assert table["verdict"].value_counts().to_dict() == {"not_flagged": 380, "unusual": 20}
    assert (summary["verdict"], summary["flagged"], summary["tenders_used"]) == ("unusual", 20, 400)
    assert not workspace.exists()


def test_a_trained_model_is_stored_and_scores_by_name(file):
    trained = json.loads(
        run("train", file, "--name", "roads", "--splits", 2, "--screens-only", "--json").stdout
    )
    assert (trained["verdict"], trained["name"]) == ("trained", "roads")
    assert model_library.load("roads").card["auc"] == trained["auc"]
    assert "a simulated market" in trained["source"]
    assert "suspicious under the model “roads”" in run("cartels", file, "--model", "roads").stdout


@pytest.mark.parametrize("command", [["cartels"], ["train", "--name", "x"]])
def test_too_little_data_is_untestable_and_no_error(tmp_path, workspace, command):
    (tmp_path / "few.csv").write_text("tender_id,price\na,10\na,11\na,12\n")
    done = run(*command, tmp_path / "few.csv", "--json")
    assert (done.exit_code, json.loads(done.stdout)["verdict"]) == (0, "untestable")
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cartels", "--model", "nothing"], "There is no model"),
        (["cartels", "--suspicious", 0.6], "go with --model"),
        (["cartels", "--top-share", 5], "at most 0.5"),
        (["train", "--name", "swiss-construction"], "bundled"),
        (["train", "--name", "Paper"], "built-in rule"),
        (["train", "--name", "x", "--splits", 1], "splits"),
    ],
)
def test_bad_choices_exit_with_a_message(file, arguments, message):
    done = run(*arguments, file)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
