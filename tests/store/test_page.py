import ast
import os
import re

import bidscreen
from bidscreen.store import contents, datasets
from bidscreen.text import wording
from tests.support import INPUTS, ROOT, opened, words_of, words_on

FILES = INPUTS / "corrections"


def press(app, label):
    return next(one for one in app.button if one.label == label).click().run()


def test_an_undo_asks_by_name_closes_its_question_reports_and_is_redone():
    dataset = bidscreen.import_bids(FILES / "first.csv", "works").dataset
    bidscreen.import_bids(FILES / "one_row.csv", "works", "correct")
    app = press(opened("datasets", tab="Batches"), "Undo this batch")
    assert "as if batch 2 (one_row.csv) had never been imported" in words_on(app)
    press(app, "Yes, undo it")
    assert "Batch 2 is undone (one_row.csv): 1 tender changed." in words_on(app)
    assert [one.label for one in app.main.button] == ["Redo this batch"]
    press(press(app, "Redo this batch"), "Yes, redo it")
    assert contents.makeup(dataset).batches == [1, 2]


def test_a_damaged_dataset_is_named_on_the_pages_and_stops_no_other():
    damaged = bidscreen.import_bids(FILES / "first.csv", "roads").dataset
    bidscreen.import_bids(FILES / "first.csv", "works")
    os.truncate(damaged.file, 20_000)
    for page, query in [("overview", {}), ("datasets", {"tab": "Batches"})]:
        assert "“roads” is damaged" in words_of(words_on(opened(page, **query)))
    assert "damaged" not in words_on(opened("check", dataset="works"))
    app = opened("datasets", tab="Manage")
    assert "A whole backup cannot be made" in words_on(app)
    press(app.checkbox[0].check().run(), "Delete")
    assert "“roads” is deleted" in words_on(app)
    assert [one.name for one in datasets.list_all()] == ["works"]


def messages(path):
    """Each text outside a docstring, with a word in the place of whatever is filled in."""
    tree = ast.parse(path.read_text("utf-8"))
    skipped = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            skipped |= set(map(id, node.values))
            yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
        elif isinstance(node, ast.Constant) and id(node) not in skipped:
            yield str(node.value)


def test_no_message_about_a_file_names_a_flag_on_a_page():
    folders = [ROOT / "bidscreen" / name for name in ("intake", "store", "bids", "check")]
    found = [one for folder in folders for path in folder.rglob("*.py") for one in messages(path)]
    # A question keeps its flag apart, and that is no sentence.
    sentences = [one for one in found if re.search(r" \(?--[a-z]", one) and one.endswith(".")]
    assert len(sentences) > 3
    assert [one for one in sentences if "--" in wording.without_flags(one)] == []
    asked = "Is “a (--b)” a date? Answer with --date-order dmy (day first) or ymd.\nNext."
    assert wording.without_flags(asked) == "Is “a (--b)” a date?\nNext."
