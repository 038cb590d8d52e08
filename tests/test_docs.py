"""The commands and Python examples in the docs run, page by page and in order."""

import re
import shlex

import pytest

from bidscreen.report import tables
from bidscreen.simulate import simulate_market
from testbed import ROOT
from tests.support import run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SERVERS = (["bidscreen"], ["bidscreen", "app"], ["bidscreen", "serve"])


def examples(page):
    for language, body in re.findall(
        r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if language == "python":
            yield body
            continue
        for line in body.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] == ["bidscreen"] and words[:2] not in SERVERS:
                yield words[1:]


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = simulate_market("railway", tenders=600, ring_tenders=60, leak_share=0.09)
    labels = made.bids["tender_id"].map(made.truth.set_index("tender_id")["collusive"])
    tables.write(made.bids.assign(collusive=labels.astype(int)), tmp_path / "bids.csv")
    names = {}
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            outcome = run(*example)
            assert outcome.exit_code == 0, (example, outcome.output)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
