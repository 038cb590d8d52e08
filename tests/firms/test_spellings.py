import pytest

from bidscreen.analyses.firms import spellings
from bidscreen.analyses.firms.participation import participation_of
from tests.support import market_of


def suggested(*names, tenders=None):
    market = market_of(tender_id=tenders or range(len(names)), price=100.0, bidder=names)
    return spellings.suggest_merges(participation_of(market), market)


@pytest.mark.parametrize(
    ("usual", "other", "reason"),
    [
        ("Müller Bau AG", "MULLER-BAU A.G.", spellings.SAME_LETTERS),
        ("ООО «Строй»", "ооо Строй", spellings.SAME_LETTERS),
        ("Das Builders", "M/s. Das Builders Pvt. Ltd.", spellings.SAME_WORDS),
        ("Rossi Mario", "Mario Rossi", spellings.SAME_WORDS),
        ("Rossi Costruzioni", "Rossi Costruzoni S.p.A.", spellings.ONE_LETTER),
    ],
)
def test_a_spelling_points_to_the_busier_name(usual, other, reason):
    (row,) = suggested(usual, usual, other).to_numpy().tolist()
    assert row == [other, usual, reason, 1, 2, 0, ""]


@pytest.mark.parametrize(
    "names",
    [
        ("00123", "123"),
        ("Contractor 1856", "Contractor 1857"),
        ("Contractor A", "Contractor B"),
        ("Depot 1 12", "Depot 11 2"),
        ("AG", "GmbH"),
        ("山田建設", "山本建設"),
    ],
)
def test_different_firms_are_not_suggested(names):
    assert suggested(*names).empty


def test_names_that_were_rivals_come_last():
    table = suggested("Alder", "ALDER", "Birch Ltd", "Birch", tenders=[1, 1, 2, 3])
    assert table["meetings"].tolist() == [0, 1]
