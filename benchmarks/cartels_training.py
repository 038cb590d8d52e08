"""What training on a market's own labels gives, and how the Swiss model fares abroad."""

from benchmarks.cartels_ranking import table
from bidscreen.analyses.cartels import CartelSettings, screen
from bidscreen.analyses.cartels.learning import cards
from bidscreen.analyses.cartels.learning.training import TrainSettings, train
from bidscreen.workflows import model_library
from testbed import labelled_markets

ABROAD = ("Brazil", "Italy", "USA")


def own_labels(name: str) -> dict[str, str]:
    market = labelled_markets.market(name)
    model = train(market, TrainSettings(splits=2)).model
    later = [row for row in model.card["later"]["results"] if row["learner"] == "forest"]
    return {f"Forest, {row['features']}": f"{row['auc']:.2f}" for row in later} | {
        "Chosen": f"{model.card['learner']}, {model.card['features']}",
        "Its AUC over five blocks": f"{model.card['auc']:.2f}",
    }


def swiss_model(name: str) -> dict[str, str]:
    market = labelled_markets.market(name)
    result = screen(market, CartelSettings(model_library.load("swiss-construction")))
    honest = result.tenders[~market.tenders["collusive"]].dropna(subset="score")
    return {
        "Honest tenders flagged": f"{honest['flagged'].mean():.0%}",
        "Says that the market is unlike": "yes" if result.unlike else "no",
    }


if __name__ == "__main__":
    print(
        table(
            cards.splits_table(model_library.load("swiss-construction"))
            .set_index("Learner")
            .to_dict("index")
        )
    )
    for part in (swiss_model, own_labels):
        print(table({name: part(name) for name in ABROAD}))
