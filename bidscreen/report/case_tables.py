"""A subject's kept tenders as a referral shows them: bid by bid, by party, and as a chart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from bidscreen.bids import exclusions
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.figures.printed import MOST_SERIES
from bidscreen.report.page import Paragraph, Table
from bidscreen.store.cases import CaseEvidence
from bidscreen.text import wording
from bidscreen.text.exhibits import MOST_ROWS, OTHERS, Dots
from bidscreen.workflows.cases.file import amounts, entrants, firms_of

# Up to so many firms get a column each. Beside more than two, other bids have no room for a list.
_MOST_COLUMNS, _MOST_BESIDE_A_LIST = 6, 2
_MOST_LINES, _MOST_WINNERS, _MOST_TICKS = 25, 10, 45


@dataclass(frozen=True, eq=False)
class CaseTables:
    """currency: where the data states none. files: the number of each file and hash."""

    kept: CaseEvidence
    currency: str
    files: Mapping[tuple[str, str], int]

    @cached_property
    def tenders(self) -> pd.DataFrame:
        """In order of date, with their `number` from 1. The index is that of the tallies."""
        rows = self.kept.tenders.fillna({"currency": self.currency})
        deadlines = self.kept.bids.groupby(TENDER_KEY)["deadline"].max()
        rows = rows.join(deadlines, on=TENDER_KEY).sort_values(["date", "deadline", *TENDER_KEY])
        return rows.assign(number=range(1, len(rows) + 1), day=rows["date"].dt.strftime("%Y-%m-%d"))

    @cached_property
    def _bids(self) -> pd.DataFrame:
        """`why` it did not count, and else whether it is `valid`: comparable with its rivals."""
        tenders = self.tenders.set_index(TENDER_KEY)[["number", "day", "winner", "value"]]
        bids = self.kept.bids.join(tenders, on=TENDER_KEY).sort_values(["number", "price"])
        # Evidence of formats 1 to 3 has only the status.
        why = exclusions.in_words(bids["left_out"]).fillna(bids["status"].replace("valid", None))
        mixed = bids.groupby("number")["currency"].transform("nunique") > 1
        return bids.fillna({"file": "", "sha256": "", "won": False}).assign(
            why=why, mixed=mixed, valid=why.isna() & (bids["price"] > 0) & ~mixed
        )

    @cached_property
    def _buyers(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.tenders["buyer"].value_counts().index, 1)}

    def by_tender(self, grounds: Mapping[str, int]) -> Table:
        """`grounds` has the number of each. The last row sums up their columns."""
        bids, tallies = defaultdict(list), self.kept.tallies
        for bid in _plain(self._bids[self._bids["number"] <= MOST_ROWS]):
            bids[bid.number].append(bid)
        rows = [
            self._of_tender(tender, bids[tender.number])
            | {
                f"G{grounds[n]}": one.written(one.values[tender.Index])
                for n, one in tallies.items()
            }
            | {"File: rows": self._sources(bids[tender.number])}
            for tender in _plain(self.tenders.head(MOST_ROWS))
        ]
        totals = {"Tender": f"All {len(self.tenders):,}", "Awarded at": _money(self.tenders)}
        both = self.tenders[["value", "reserve_price"]]
        if len(both) and both.notna().all(axis=None) and not self._several_currencies:
            paid, estimate = both.sum()
            totals["Estimate"] = wording.price(estimate)
            totals["Of the estimate"] = wording.percent(paid / estimate)
        totals |= {f"G{grounds[ground]}": tally.total for ground, tally in tallies.items()}
        return Table(pd.DataFrame(rows + [totals] * (len(rows) > 1)))

    def _of_tender(self, tender: Any, bids: list[Any]) -> dict[str, Any]:
        firms, estimate, paid = self.kept.named, tender.reserve_price, tender.value
        buyer = tender.buyer and f"Buyer {self._buyers[tender.buyer]}"
        name = wording.tender_name(tender.tender_id, tender.lot)
        cells = {"No.": str(tender.number), "Tender": _lines(tender.day, name, buyer)}
        cells["Estimate"] = estimate and wording.price(estimate)
        if 0 < len(firms) <= _MOST_COLUMNS:
            for firm in firms:
                own = (self._bid(one, firm) for one in bids if firm in firms_of(one))
                cells[f"Bid of {firm}"] = _lines(*(part for one in own for part in one))
            others = [one for one in bids if set(firms).isdisjoint(firms_of(one))]
            lowest = next((f"\nfrom {wording.price(one.price)}" for one in others if one.valid), "")
            brief = others and len(firms) > _MOST_BESIDE_A_LIST
            cells["Other bids"] = (
                wording.count(len(others), "bid") + lowest if brief else self._listed(others)
            )
        else:
            cells["Bids" + " (* by a named firm)" * bool(firms)] = self._listed(bids)
        prices = [one.price for one in bids if one.valid]
        gap = prices[1] / prices[0] - 1 if prices[1:] else 0
        currency = tender.currency if self._several_currencies else ""
        return cells | {
            "Gap": ("<0.01%" if 0 < gap < 1e-4 else wording.percent(gap, 2)) * (len(prices) > 1),
            "Winner": tender.winner,
            "Awarded at": paid and f"{wording.price(paid)} {currency}".strip(),
            "Of the estimate": paid and estimate and wording.percent(paid / estimate),
        }

    @cached_property
    def _several_currencies(self) -> bool:
        return self.tenders["currency"].nunique() > 1

    @cached_property
    def _clock(self) -> str:
        return "%Y-%m-%d %H:%M" + ":%S" * bool(self._bids["submitted_at"].dt.second.any())

    def _bid(self, bid: Any, column_of: str = "") -> list[str]:
        """Its parts. A firm's own column does not repeat its name."""
        star = "* " * (not column_of and not set(self.kept.named).isdisjoint(firms_of(bid)))
        parts = (
            bid.bidder not in (None, column_of) and star + bid.bidder,
            bid.price is not None and wording.price(bid.price) + f" {bid.currency}" * bid.mixed,
            bid.submitted_at and format(bid.submitted_at, self._clock),
            bid.why,
            bid.won and bid.bidder != bid.winner and "awarded too",
        )
        return [part for part in parts if part]

    def _listed(self, bids: list[Any]) -> str:
        """A line for each bid. Bare prices share one."""
        told = [self._bid(bid) for bid in bids[:_MOST_LINES]]
        more = [[f"and {len(bids) - len(told):,} more"]] * (len(bids) > len(told))
        return ("\n" if any(parts[1:] for parts in told) else "; ").join(
            map(" · ".join, told + more)
        )

    def _sources(self, bids: list[Any]) -> str:
        rows, told = defaultdict[int, list[int]](list), []
        for bid in bids:
            rows[self.files[bid.file, bid.sha256]] += filter(None, [bid.row])
        for file, own in rows.items():
            run = len(own) > 1 and max(own) - min(own) == len(own) - 1
            listed = (
                f"{min(own)}–{max(own)}"
                if run
                else wording.listing(map(str, sorted(own)), most=_MOST_LINES)
            )
            told.append(f"{file}: {listed}".strip(": "))
        return _lines(*told)

    @cached_property
    def _firms(self) -> pd.DataFrame:
        """The named firms, and after them the largest other winners."""
        own = entrants(self._bids).fillna({"currency": self.currency})
        first = own["bidder"] == own["winner"]
        own = own.assign(won=own["won"] | first, value=own["value"].where(first))
        own = own.sort_values(["won", "value"], ascending=False).drop_duplicates(["firm", "number"])
        firms = own.groupby("firm")
        rows = firms.agg(bids=("number", "size"), wins=("won", "sum"), value=("value", "sum"))
        rows = rows.assign(named=rows.index.isin(self.kept.named)).query("named or wins > 0")
        rows = rows.sort_values(["named", "value", "bids"], ascending=False)
        rows = rows.head(rows["named"].sum() + _MOST_WINNERS)
        return rows.assign(value=[_money(firms.get_group(name)) for name in rows.index])

    def by_firm(self) -> Table:
        roles = self._firms["named"].map(
            {True: "Named in the grounds", False: "Among the largest winners"}
        )
        labels = {
            "firm": "Firm",
            "role": "Role",
            "bids": "Tenders",
            "wins": "Won",
            "value": "Awarded",
        }
        return Table.of(self._firms.assign(role=roles).reset_index(), labels)

    def by_buyer(self) -> Table:
        tenders = self.tenders.groupby("buyer")
        rows = [
            (number, name, len(tenders.get_group(name)), _money(tenders.get_group(name)))
            for name, number in list(self._buyers.items())[:MOST_ROWS]
        ]
        return Table(pd.DataFrame(rows, columns=["Buyer", "Name", "Tenders", "Awarded"]))

    def chart(self) -> Iterator[Dots | Paragraph]:
        """With its caption, if there is anything to draw. Of many tenders, it shows a bid each."""
        bids = self._bids[self._bids["valid"]]
        prices, estimates = bids.groupby("number")["price"], self.tenders.set_index("number")
        # Prices far from the rest are in another unit, and would put the others off the chart.
        level = bids["price"] / bids["number"].map(estimates["reserve_price"])
        above = (bids["price"] / prices.transform("min") - 1).where(prices.transform("size") > 1)
        few, estimated = len(self.tenders) <= _MOST_TICKS, level.between(0.2, 5).mean() > 0.5
        y = level.where(level.between(0.2, 5)) if estimated else above.where(above < 4)
        x = "number" if few or bids["day"].isna().all() else "day"
        shown = bids.assign(y=y)[few | (prices.cumcount() == (0 if estimated else 1))]
        if (points := entrants(shown.dropna(subset=[x, "y"]))).empty:
            return
        firms = self._firms.index[self._firms["named"] | (not self.kept.named)]
        apart = (firms if len(self.tenders) > 1 else points["firm"].dropna().unique())[
            : MOST_SERIES - 1
        ]
        series = {name: points[points["firm"] == name] for name in apart}
        rest = points[~points["firm"].isin(apart)]
        series["The other named firms"] = rest[rest["firm"].isin(self.kept.named)]
        series[OTHERS if len(apart) else "Bids"] = rest[~rest["firm"].isin(self.kept.named)]
        ticks = self.tenders["day"].fillna("") + " (" + self.tenders["number"].astype("str") + ")"
        yield Dots(
            "Date and number of the tender" * few,
            "Of the estimate" if estimated else "Above the lowest bid",
            {name: rows[[x, "y"]].to_numpy().tolist() for name, rows in series.items()},
            ticks=ticks.tolist() * few,
        )
        which = "Valid bids" if few else f"Each tender's {'lowest' if estimated else 'second'} bid"
        yield Paragraph(f"{which}, against the {'estimate' if estimated else 'lowest bid'}.")


def _plain(table: pd.DataFrame) -> Iterator[Any]:
    """Its rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).itertuples()


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))


def _money(rows: pd.DataFrame) -> str:
    return _lines(*(wording.money(amount, name).strip() for name, amount in amounts(rows).items()))
