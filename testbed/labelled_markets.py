"""The five labelled markets of García Rodríguez et al. (2022), as bids in our fields."""

from pathlib import Path

import pandas as pd

from bidscreen.analyses.cartels import CartelSettings, context, descriptors, ranking
from bidscreen.analyses.cartels.learning.evaluation import auc
from bidscreen.analyses.cartels.ranking import Weights
from bidscreen.bids.market import Market, prepare
from bidscreen.bids.schema import conform

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "cartels"
FILES = {
    "Graubünden": "Switzerland_GR_and_See-Gaster",
    "Ticino": "Switzerland_Ticino",
    "Brazil": "Brazil",
    "Italy": "Italy",
    "USA": "America",
}
# The Graubünden file numbers its years from 1. The cartels ran from 2004 to 2010.
_FIRST_YEAR, _LAST_CARTEL_YEAR = 2004, 2010


def published(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"DB_Collusion_{FILES[name]}_processed.csv")


def bids(name: str, whole: bool = False) -> pd.DataFrame:
    rows = published(name)
    table = pd.DataFrame(
        {
            "tender_id": rows["Tender"].astype("str").str.zfill(5),
            "price": rows["Bid_value"],
            "collusive": rows["Collusive_competitor"] == 1,
            "bidder": rows.get("Competitors"),
            "reserve_price": rows.get("Pre-Tender Estimate (PTE)"),
        }
    )
    if name == "Graubünden":
        return conform(_rebuilt(table, rows, whole))
    if name == "Italy":
        table["price"] /= 100
    elif name == "USA":
        table["date"] = pd.to_datetime(rows["Date"].astype("str"), format="%Y")
    else:
        table["date"] = pd.to_datetime(rows["Date"].where(rows["Date"] > 0), unit="s")
    return conform(table)


def _rebuilt(table: pd.DataFrame, rows: pd.DataFrame, whole: bool) -> pd.DataFrame:
    """The file's label only says that a convicted firm took part, in whatever year.

    A tender is taken as rigged if every bidder was convicted, and it is of the cartel's years.
    Unless `whole`, only those of convicted bidders are kept: a choice that uses the labels.
    """
    year = rows["Date"] // 366 + _FIRST_YEAR - 1
    convicted = (
        (rows["Collusive_competitor_original"] == 1).groupby(rows["Tender"]).transform("all")
    )
    return table.assign(
        collusive=convicted & (year <= _LAST_CARTEL_YEAR),
        date=pd.to_datetime(year.astype("str"), format="%Y"),
        category="Type " + rows["Contract_type"].astype(int).astype("str"),
    )[convicted | whole]


def market(name: str) -> Market:
    return prepare(bids(name))


def measure(market: Market, weights: Weights) -> dict[str, float]:
    tested = descriptors.describe(market)[descriptors.is_testable(market)]
    evidence = ranking.with_context(
        context.whole(ranking.own_evidence(tested, weights), market), weights
    )
    top_share = CartelSettings().top_share
    score = ranking.score(evidence, evidence, top_share)
    rigged = market.tenders["collusive"][tested.index].to_numpy(bool)
    flagged = score >= 1 - top_share
    return {
        "auc": auc(rigged, score),
        "cv": auc(rigged, -tested["cv"].to_numpy()),
        "honest": flagged[~rigged].mean(),
        "rigged": flagged[rigged].mean(),
    }
