"""Which analyses a file will support, by those analyses' own minimums."""

from dataclasses import dataclass

from bidscreen.analyses.cartels import ranking, screens
from bidscreen.analyses.firms import pairs
from bidscreen.analyses.leakage import eligibility
from bidscreen.bids.market import Market
from bidscreen.text import wording


@dataclass(frozen=True)
class Requirement:
    """`tenders` have `what` the analysis takes, and it needs at least `fewest` such."""

    analysis: str
    lacking: list[str]
    tenders: int
    what: str
    fewest: int = 1

    @property
    def met(self) -> bool:
        return not self.lacking and self.tenders >= self.fewest

    @property
    def detail(self) -> str:
        if self.lacking:
            return f"Needs a column for the {wording.listing(self.lacking)}."
        short = f" At least {self.fewest} are needed." if 0 < self.tenders < self.fewest else ""
        return f"{wording.count(self.tenders, 'tender')} with {self.what}.{short}"

    @property
    def answer(self) -> str:
        return "yes" if self.met else "too few" if self.tenders and not self.lacking else "no"


def needs(market: Market) -> list[Requirement]:
    priced = market.tenders["n_bids"] >= screens.FEWEST_BIDS
    timed = eligibility.obstacles(market, eligibility.blank_clock(market)).isna()
    rivals = eligibility.count_per_tender(market, market.bids["firm"].to_numpy() >= 0) > 1
    placed = market.tenders["region"].notna()
    return [
        Requirement(
            "Cartel ranking", [], priced.sum(), "three or more bids", ranking.FEWEST_TENDERS
        ),
        Requirement(
            "Bid leakage",
            market.lacks("submitted_at"),
            timed.sum(),
            "times and a clear lowest bid",
            eligibility.FEWEST_TENDERS,
        ),
        Requirement(
            "Firm groups",
            market.lacks("bidder"),
            rivals.sum(),
            "named rivals",
            pairs.FEWEST_MEETINGS,
        ),
        Requirement("Regions", market.lacks("region"), placed.sum(), "a region"),
    ]
