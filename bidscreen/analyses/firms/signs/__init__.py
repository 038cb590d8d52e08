"""The signs of a group. The search, named firms and the tables of firms and pairs loop over them.

A sign of conduct is a file here. Who meets whom chooses the groups, so those signs have no test.
"""

from bidscreen.analyses.firms import links
from bidscreen.analyses.firms.signs.close_prices import ClosePrices
from bidscreen.analyses.firms.signs.copied_prices import CopiedPrices
from bidscreen.analyses.firms.signs.cover_prices import CoverPrices
from bidscreen.analyses.firms.signs.dropping_out import DroppingOut
from bidscreen.analyses.firms.signs.high_prices import HighPrices
from bidscreen.analyses.firms.signs.identical_prices import IdenticalPrices
from bidscreen.analyses.firms.signs.interface import ConductSign, Sign
from bidscreen.analyses.firms.signs.sent_together import SentTogether
from bidscreen.analyses.firms.signs.shared_documents import SharedDocuments
from bidscreen.analyses.firms.signs.turns import Turns


class Exclusive(Sign):
    name, label, kind = "exclusive", "meeting only each other", "competition"
    causes = {
        "niche": "They may be the only firms that can do this work, or the only ones invited."
    }


class Frequent(Sign):
    name, label, kind = "frequent", "meeting unusually often", "competition"
    causes = {
        "niche": "They may be specialists or neighbours in a way that the data does not record."
    }


class Sharing(Sign):
    name, label, kind = "sharing", "avoiding each other", "competition"
    causes = {
        "niche": "Distance or different specialities may keep them apart, or they may have one "
        "owner."
    }


class Linked(Sign):
    """It chooses groups to test, and rules out causes of their conduct. It adds to no p-value."""

    name, label, kind, causes = "linked_bidders", "linked firms", "links", links.CAUSES


_OF_CONDUCT = (
    IdenticalPrices,
    ClosePrices,
    HighPrices,
    CoverPrices,
    Turns,
    SentTogether,
    DroppingOut,
    CopiedPrices,
    SharedDocuments,
)
CONDUCT_SIGNS: dict[str, type[ConductSign]] = {sign.name: sign for sign in _OF_CONDUCT}
SIGNS: dict[str, type[Sign]] = {
    sign.name: sign for sign in (*_OF_CONDUCT, Exclusive, Frequent, Sharing, Linked)
}
