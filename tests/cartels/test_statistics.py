import numpy as np
import pandas as pd
import pytest

from bidscreen.analyses.cartels import CartelSettings, agreement, descriptives, screen
from bidscreen.analyses.cartels.learning.model import LEARNERS, Model
from bidscreen.bids.market import prepare
from bidscreen.workflows import model_library
from tests.support import market_of


def test_tenders_by_year_and_their_bids_by_procedure():
    market = market_of(
        tender_id=list("AABBBCD"),
        bidder=list("pqpqrsp"),
        price=[10, 20, 30, 40, 50, 1_000, 70],
        currency=["EUR"] * 5 + ["CHF", "EUR"],
        procedure=["Open"] * 2 + ["Invited"] * 3 + [None, "Open"],
        date=pd.to_datetime(["2020-05-01"] * 2 + ["2021-05-01"] * 3 + [None, "2021-05-01"]),
    )
    selected = np.array([True, True, True, False])
    years = descriptives.by_year(market, selected)
    assert years["All procedures"].to_dict() == {"2020": 1, "2021": 1, "Unknown": 1, "Total": 3}
    assert years.loc["2021", ["Open", "Invited", "Other or not stated"]].tolist() == [0, 1, 0]
    bids = descriptives.of_bids(market, selected)
    assert bids.loc["Mean bid, EUR", ["All procedures", "Open", "Invited"]].tolist() == [30, 15, 40]
    assert bids.loc[["Highest bid, CHF", "Firms that bid"], "All procedures"].tolist() == [1_000, 4]
    assert bids.loc["Mean number of bids", "Invited"] == 3


@pytest.mark.parametrize("bundled", [True, False])
def test_every_learner_is_counted_and_the_models_own_as_on_the_page(
    bundled, trained, labelled_bids
):
    model = model_library.load("swiss-construction") if bundled else trained
    market = prepare(labelled_bids)
    result = screen(market, CartelSettings(model))
    selected = np.arange(len(result.tenders)) % 2 == 0
    table = agreement.with_other_learners(model, result, market, selected)
    flagged = table.pivot(index="learner", columns="threshold", values="flagged")
    assert set(flagged.index) == set(LEARNERS.values())
    assert (flagged[0.5] > 0).all() and (flagged[0.5] >= flagged[0.7]).all()
    own = flagged.loc[LEARNERS[model.card["learner"]], 0.5]
    assert own == result.tenders["flagged"][selected].sum() >= table["agreed"].max()

    older = Model.of("older", {k: part for k, part in model.document.items() if k != "others"})
    assert agreement.with_other_learners(older, result, market, selected)["flagged"][0] == own
