"""One queue from all indicators."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bidscreen.bids.market import Market
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.indicators import Indicator, Screening

STRONGEST, MONEY = "Strongest first", "Money at stake"
_DESCRIBING = ["date", "buyer", "region", "category", "procedure", "winner", "n_bids", "currency"]


@dataclass(frozen=True, eq=False)
class Queue:
    """Some tenders, by their `numbers`, in an order.

    `whole` has a row for every tender of the market. Beside the tender's fields it has `value`
    (money), `flagged` by any indicator, a `flag_set` with a bit for each, the number of independent
    `signs`, their `strength` (the rarer in this market, the higher), and the analyst's `reviewed`,
    `status` and `note`.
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
            by_kind[kind] = np.maximum(by_kind.get(kind, 0), screening.surprise)
        signs = np.count_nonzero(list(by_kind.values()), axis=0)
        rows = tenders[[*TENDER_KEY, *_DESCRIBING]].assign(
            value=tenders["winning_price"].fillna(
                tenders["lowest_price"].mask(tenders["highest_wins"])
            ),
            flagged=signs > 0,
            flag_set=sum(one.flagged.astype(int) << n for n, one in enumerate(screenings)),
            signs=signs,
            strength=sum(by_kind.values()),
            reviewed=reviewed["status"].notna(),
            status=reviewed["status"].fillna("new"),
            note=reviewed["note"],
        )
        return cls(rows, np.arange(len(rows)), screenings)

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
        names = ("tender_id", "buyer", "winner", "note")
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
        return self[self.column("flagged") & (self.column("status") != "cleared")].in_order()

    @property
    def under_review(self) -> "Queue":
        """A tender that someone has worked on stays listed, even if a new batch lifts its flag."""
        return self[self.column("flagged") | self.column("reviewed")]

    @property
    def scored(self) -> list[Indicator]:
        return [screening.indicator for screening in self.screenings if screening.indicator.score]

    @property
    def orders(self) -> list[str]:
        return [STRONGEST, *(indicator.score for indicator in self.scored), MONEY]

    def in_order(self, order: str = STRONGEST) -> "Queue":
        by_score = {screening.indicator.score: screening for screening in self.screenings}
        keys: list = [-self.column("value"), -self.column("strength"), -self.column("signs")]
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
        tested = np.count_nonzero([*map(self.tested_by, self.screenings)], axis=0)
        clear = np.digitize(tested, [1, len(labels)])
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
        return self.rows.drop(columns=["strength", "flag_set"]).assign(
            **scores, signal=self.signals, reason=pd.concat(reasons)
        )

    def _values(self, screening: Screening) -> pd.Series:
        return screening.tenders["value"].take(self.numbers)

    def _reasons(self, screening: Screening, numbers: np.ndarray) -> pd.Series:
        """The first sentence of each."""
        reasons = screening.tenders["reason"].take(numbers).astype("str")
        return reasons.str.replace(r"\. .*", ".", regex=True)
