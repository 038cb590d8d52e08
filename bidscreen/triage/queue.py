"""One queue from all indicators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bidscreen.bids.filters import made_by
from bidscreen.bids.market import OTHER_SCALE, Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.indicators import PRICES, Indicator, Screening

if TYPE_CHECKING:
    from bidscreen.triage.leads import Lead

STRONGEST, MONEY = "Priority", "Money at stake"
_LISTED, _LISTED_ANYWAY = 0.1, 20
# A priority is on the scale of a flag's rarity: 3 is as much as a flag that one tender in 20 has.
_STRONG, _WORTH_A_LOOK = 8, 4
_FIRST_LEADS = 5
_PER_TENFOLD_MONEY, _MOST_FOR_MONEY = 1, 2
_DESCRIBING = ["date", "buyer", "region", "category", "procedure", "n_bids", "currency"]


@dataclass(frozen=True, eq=False)
class Queue:
    """Some tenders, by their `numbers`, in an order.

    `whole` has a row for every tender of the market. Beside the tender's fields it has `value`
    (money), `flagged` by any indicator, a `flag_set` with a bit for each, the number of independent
    `signs`, its `priority`, and the analyst's `reviewed`, `status` and `note`. After `with_leads`
    it also has the number of its first `lead`, or 0, and whether it is `listed` for review.
    """

    whole: pd.DataFrame
    numbers: np.ndarray
    screenings: Sequence[Screening]

    @classmethod
    def of(
        cls, market: Market, screenings: Sequence[Screening], reviews: pd.DataFrame | None = None
    ) -> "Queue":
        tenders = market.tenders
        reviewed = pd.DataFrame(columns=["status", "note"], dtype="str")
        if reviews is not None:
            known = tenders.loc[tenders["tender_id"].isin(reviews["tender_id"]), TENDER_KEY]
            reviewed = known.reset_index().merge(reviews, on=TENDER_KEY).set_index("index")
        reviewed = reviewed.reindex(tenders.index)
        by_kind: dict[str, np.ndarray] = {}
        for screening in screenings:
            kind = screening.indicator.kind or screening.indicator.name
            by_kind[kind] = by_kind.get(kind, False) | screening.flagged
        signs = np.sum(list(by_kind.values()), axis=0)
        value = tenders["winning_price"].fillna(
            tenders["lowest_price"].mask(tenders["highest_wins"])
        )
        value = value.mask(value * OTHER_SCALE < tenders["reserve_price"])
        rows = tenders[[*TENDER_KEY, *_DESCRIBING, "winner", "winners"]].assign(
            value=value,
            flagged=signs > 0,
            flag_set=sum(one.flagged.astype(int) << n for n, one in enumerate(screenings)),
            signs=signs,
            priority=_of_flags(screenings) + _of_money(value, tenders["currency"]),
            reviewed=reviewed["status"].notna(),
            status=reviewed["status"].fillna("new"),
            note=reviewed["note"],
        )
        return cls(rows, np.arange(len(rows)), screenings)

    @property
    def rare_flags(self) -> int:
        """The bits of `flag_set` that single a tender out."""
        return sum(1 << n for n, one in enumerate(self.screenings) if not one.common)

    def with_leads(self, leads: Sequence["Lead"]) -> "Queue":
        """It takes a rare flag or a narrow lead to be listed, and a tenth at most are."""
        size, market = len(self.whole), self.screenings[0].market
        lead, bonus = np.zeros(size, int), np.zeros(size)
        singled_out = self.whole["flag_set"].to_numpy() & self.rare_flags > 0
        most = max(int(_LISTED * size), _LISTED_ANYWAY)
        for number, one in reversed(list(enumerate(leads, 1))):
            narrow = len(one.tenders) <= most
            lead[one.tenders] = number
            singled_out[one.tenders] |= narrow
            full = _STRONG if one.strong else _WORTH_A_LOOK / number
            inside = full if narrow or one.kind == "group" else full / 2
            bonus[one.tenders] = np.maximum(bonus[one.tenders], inside)
            if one.kind == "group" and number <= _FIRST_LEADS:
                bonus = np.maximum(bonus, full * _share_of_rivals(market, one.firms))
        priority = (self.whole["priority"] + bonus).round(6)
        listed = priority.where(singled_out).rank(ascending=False, method="first") <= most
        return replace(self, whole=self.whole.assign(priority=priority, lead=lead, listed=listed))

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Indexed by tender number. In a long queue, a `column` is much quicker."""
        return self.whole.take(self.numbers)

    def column(self, name: str) -> pd.Series:
        return self.whole[name].take(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: np.ndarray | pd.Series | slice) -> "Queue":
        return replace(self, numbers=self.numbers[rows])

    def numbered(self, tenders: np.ndarray) -> "Queue":
        return self[np.isin(self.numbers, tenders)]

    def flagged_by(self, screening: Screening) -> np.ndarray:
        return screening.flagged[self.numbers]

    def tested_by(self, screening: Screening) -> np.ndarray:
        return screening.tested[self.numbers]

    def searched(self, words: str) -> "Queue":
        """Those whose id, buyer, winner or note holds these words."""
        names = ("tender_id", "buyer", "winners", "note")
        found = [self.column(name).str.contains(words, case=False, regex=False) for name in names]
        return self[np.any(found, axis=0)]

    def commonest_obstacle(self, screening: Screening) -> tuple[str, int]:
        """Why most of the untested tenders were not tested, as a clause, and how many those are."""
        counts = screening.tenders["obstacle"].take(self.numbers).value_counts()
        return (
            (screening.why_not(counts.index[0]), int(counts.iloc[0])) if counts.any() else ("", 0)
        )

    @property
    def waiting(self) -> "Queue":
        """What to look at first."""
        return self[self.column("listed") & (self.column("status") != "cleared")].in_order()

    @property
    def under_review(self) -> "Queue":
        """A tender that someone has worked on stays listed, even if a new batch lifts its flag."""
        return self[self.column("listed") | self.column("reviewed")]

    @property
    def scored(self) -> list[Indicator]:
        return [screening.indicator for screening in self.screenings if screening.indicator.score]

    @property
    def orders(self) -> list[str]:
        return [STRONGEST, *(indicator.score for indicator in self.scored), MONEY]

    def in_order(self, order: str = STRONGEST) -> "Queue":
        by_score = {screening.indicator.score: screening for screening in self.screenings}
        keys: list = [-self.column("priority")]
        if order == MONEY:
            # Amounts in different currencies are not compared: the commonest currency comes first.
            currency = self.column("currency").fillna("")
            commonness = currency.groupby(currency).transform("size")
            keys = [-self.column("value"), pd.factorize(currency)[0], -commonness]
        elif order != STRONGEST:
            keys = [-self._values(by_score[order])]
        return self[np.lexsort(keys)]

    @property
    def signals(self) -> pd.Series:
        """Each tender's flags in words, or else whether it was tested."""
        labels = [one.indicator.label for one in self.screenings]
        which, sets = pd.factorize(self.column("flag_set").to_numpy())
        named = [", ".join(name for n, name in enumerate(labels) if each >> n & 1) for each in sets]
        usual = [one for one in self.screenings if not one.indicator.extra]
        tested = np.count_nonzero([*map(self.tested_by, usual)], axis=0)
        # No tender has both two bids and the three that the price screens need.
        clear = np.digitize(tested, [1, len(usual) - 1])
        words = ["Not tested", "Partly tested", "Not flagged", *named]
        chosen = np.where(self.column("flagged"), 3 + which, clear)
        return pd.Series(pd.array(words, "str").take(chosen), self.numbers)

    def table(self) -> pd.DataFrame:
        """The rows with each score under its indicator's name, their `signal`, and the main
        `reason`."""
        rarest = np.argmax([one.surprise[self.numbers] for one in self.screenings], axis=0)
        reasons = [
            self._reasons(self.screenings[n], self.numbers[rarest == n])
            for n in np.union1d(rarest, 0)
        ]
        scores = {s.indicator.name: self._values(s) for s in self.screenings if s.indicator.score}
        return self.rows.drop(columns="flag_set").assign(
            **scores, signal=self.signals, reason=pd.concat(reasons)
        )

    def _values(self, screening: Screening) -> pd.Series:
        return screening.tenders["value"].take(self.numbers)

    def _reasons(self, screening: Screening, numbers: np.ndarray) -> pd.Series:
        """The first sentence of each."""
        reasons = screening.tenders["reason"].take(numbers).astype("str")
        return reasons.str.replace(r"\. .*", ".", regex=True)


def _of_flags(screenings: Sequence[Screening]) -> np.ndarray:
    """The rarest flag of each kind counts. The ranking of prices orders the unflagged too."""
    by_kind: dict[str, np.ndarray] = {}
    for one in screenings:
        kind, rarity = one.indicator.kind or one.indicator.name, one.surprise * (not one.common)
        if one.indicator.name == PRICES.name:
            standing = one.tenders["value"].fillna(0.5).clip(upper=0.95).to_numpy()
            rarity = np.maximum(rarity, -np.log1p(-standing))
        by_kind[kind] = np.maximum(by_kind.get(kind, 0), rarity)
    return np.sum(list(by_kind.values()), axis=0)


def _share_of_rivals(market: Market, firms: Sequence[str]) -> np.ndarray:
    """In a group's other tenders: the share of one member's rivals that are members too."""
    members = np.bincount(
        market.bids["tender"], made_by(market, market.bids, firms), len(market.tenders)
    )
    return np.maximum(members - 1, 0) / np.maximum(market.tenders["n_bids"].to_numpy() - 1, 1)


def _of_money(value: pd.Series, currency: pd.Series) -> np.ndarray:
    usual = value.groupby(currency.fillna("")).transform("median")
    tenfolds = np.log10(value / usual).fillna(0).to_numpy()
    return np.clip(_PER_TENFOLD_MONEY * tenfolds, -_MOST_FOR_MONEY, _MOST_FOR_MONEY)
