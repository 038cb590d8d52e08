import ast
import re

from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import OpenQuestions, Question
from testbed import ROOT


def test_a_command_names_the_flag_and_a_page_does_not():
    error = InputError("“a (--b)” holds no prices.", "Name their column.", "--map price=COLUMN")
    assert str(error) == "“a (--b)” holds no prices. Name their column with --map price=COLUMN."
    assert for_a_page(error) == "“a (--b)” holds no prices. Name their column."
    asked = OpenQuestions(Question("decimal", "Which mark?", "--decimal comma"))
    assert str(asked) == "Which mark? Answer with --decimal comma."
    assert for_a_page(asked) == "Which mark?"


def test_no_cause_or_remedy_about_a_file_names_a_flag():
    folders = [ROOT / "bidscreen" / name for name in ("intake", "store", "bids", "check")]
    sentences = [
        ast.unparse(sentence)
        for folder in folders
        for path in folder.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("InputError", "Damaged")
        for sentence in node.args[:2]
    ]
    assert len(sentences) > 50
    assert [one for one in sentences if re.search(r"[ (]--[a-z]", one)] == []
