"""Fit the bundled model on the Swiss cases in ../shared/data: python -m scripts.fit_swiss_model"""

import pandas as pd

from bidscreen.analyses.cartels import descriptors
from bidscreen.analyses.cartels.learning.training import TrainSettings, train
from bidscreen.bids.market import Market, prepare
from bidscreen.workflows import model_library
from testbed import labelled_markets

NAME = "swiss-construction"
RIGGED_IN_PAPER = 519
CARD = {
    "scope": "The model is for Swiss road building and civil engineering, and misleads elsewhere.",
    "source": (
        "The cartels of Graubünden, See-Gaster and Ticino, as decided by the Swiss Competition "
        "Commission. Bids and labels from the supplement to García Rodríguez, Rodríguez-Montequín, "
        "Ballesteros-Pérez, Love and Signor (2022), Automation in Construction 133, 104047. "
        "Method of Wallimann and Sticher (2023), arXiv 2304.11888."
    ),
    "terms": (
        "The data is reported to be under CC BY-NC-ND 4.0, which does not allow commercial use; "
        "check whether that bears on your use of this model. The model holds no row of the data."
    ),
    "sampling": (
        "All tenders from Ticino, and those from Graubünden and See-Gaster in which every bidder "
        "was convicted, labelled rigged in the first seven years and honest afterwards. That cut "
        "is inferred. As in Wallimann and Sticher, there are 519 rigged tenders; "
        "ours are drawn at random."
    ),
    # The paper's Tables 1 and 2: the figure, then its 95% prediction interval.
    "paper": [
        {"learner": "logit", "correct": [0.777, 0.717, 0.842], "f1": [0.789, 0.711, 0.845]},
        {"learner": "forest", "correct": [0.785, 0.777, 0.857], "f1": [0.803, 0.773, 0.860]},
        {"learner": "super", "correct": [0.813, 0.774, 0.853], "f1": [0.796, 0.766, 0.889]},
        {"learner": "tree", "correct": [0.800, 0.770, 0.853], "f1": [0.806, 0.762, 0.855]},
    ],
    "differences": (
        "Published figures are from Wallimann and Sticher (2023), whose sample we lack. "
        "The public files label firms, not years, so ours "
        "is rebuilt from them and some of its labels will be wrong. Their figure is from one "
        "split, and ours is the mean of many. We also put the screens on a normal scale, and grow "
        "fewer and smaller trees."
    ),
}


def sample() -> Market:
    places = [labelled_markets.bids(name) for name in ("Graubünden", "Ticino")]
    named = [bids.assign(tender_id=f"{n}-" + bids["tender_id"]) for n, bids in enumerate(places)]
    bids = pd.concat(named, ignore_index=True).assign(currency="CHF")
    everything = prepare(bids)
    tenders = everything.tenders[descriptors.is_testable(everything)]
    rigged = tenders[tenders["collusive"]].sample(RIGGED_IN_PAPER, random_state=0)
    kept = pd.concat([rigged, tenders[~tenders["collusive"]]])["tender_id"]
    return prepare(bids[bids["tender_id"].isin(kept)].reset_index(drop=True))


if __name__ == "__main__":
    training = train(sample(), TrainSettings(NAME, "forest", context=False, splits=50))
    assert training.model, training.detail
    (model_library.FOLDER / f"{NAME}.json").write_text(training.model.with_card(**CARD).text + "\n")
    print(training.headline, training.detail)
