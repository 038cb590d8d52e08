"""Every section of the page, with results computed beforehand."""

import pytest

from bidscreen.analyses.leakage import paper
from bidscreen.bids.schema import conform
from bidscreen.simulate import simulate_market
from bidscreen.workflows import screened_dataset
from tests.support import page_of, stored, words_on

SECTIONS = {
    "Evidence": [
        "how often did the later one win",
        "Who bids last",
        "By number of bids",
        "mislead",
    ],
    "Where to look": ["Standing out from chance", "Rows 1 to 12 of", "by region", "correlation"],
    "Decision tree": ["where the winner", "The tree explains"],
    "Density differences": ["Winners differ from runners-up", "Is the later bid the cheaper"],
    "Cost": ["spent", "The first regression in full"],
}


@pytest.fixture(scope="module")
def bids():
    return simulate_market(tenders=1_500, leak_share=0.2).bids


def opened(bids, with_paper=False, **query):
    dataset = stored(conform(bids))
    if with_paper:
        screened_dataset.of_dataset(dataset).run(paper.estimate, paper.PaperSettings())
    return page_of("leakage", dataset, **query)


def words(app, section="Evidence", method="default"):
    """With everything unfolded."""
    app.query_params.update(tab=section, method=method)
    app.query_params["open"] = [box.label for box in app.run().expander]
    return words_on(app.run())


def test_every_section_under_either_method_keeps_the_default_as_headline(bids):
    app = opened(bids, with_paper=True)
    for method in ("default", "paper"):
        for section, expected in SECTIONS.items():
            shown = words(app, section, method)
            assert [part for part in [*expected, "show signs of bid"] if part not in shown] == []
            with_bias = section == "Density differences" or (
                method == "paper" and section != "Evidence"
            )
            assert ("overstates leakage" in shown) == with_bias


def test_a_filter_gets_its_own_answer_however_few_tenders_pass(bids):
    few = bids["tender_id"].isin(bids["tender_id"].unique()[:3])
    app = opened(bids.assign(category=bids["category"].mask(few, "Rare")), category="Rare")
    for section in SECTIONS.keys() - {"Density differences"}:
        assert "3 selected tenders" in words(app, section)


def test_without_times_it_names_the_missing_fields(bids):
    app = opened(bids.drop(columns=["submitted_at", "deadline"]))
    assert "Missing from the data: submission time and deadline" in words(app)


def test_with_prices_and_times_alone_it_says_what_is_lost(bids):
    app = opened(bids[["tender_id", "price", "submitted_at"]], with_paper=True)
    shown = {section: words(app, section) for section in SECTIONS}
    assert "the data has no buyer" in shown["Where to look"]
    assert "cannot be estimated" in shown["Cost"]
    assert "the data has no deadline" in shown["Density differences"]
    assert "tested none of these" in words(app, "Decision tree", "paper")
