"""Bids arranged for analysis: the valid ones in order, a row per tender, and what was left out."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.bids import award_notes, award_rules, exclusions, firm_names, floors, grouping
from bidscreen.bids.award_rules import SCORED
from bidscreen.bids.exclusions import Exclusion
from bidscreen.bids.register import Register
from bidscreen.bids.schema import KEPT, OF_BASE, SENDER, SIMULATED_FIRM, TENDER_KEY

# A price this many times smaller than another is a token or in another unit.
OTHER_SCALE = 20
_OF_BID = ["firm", "members", "price", "amount", "submitted_at", "won"]
_OF_BILL = ["tender", "firm", "members", "amount", "reason", "bill"]


@dataclass(frozen=True, eq=False)
class Market:
    """What every analysis takes. Nothing in it depends on the order of the input rows.

    tenders: a row per (tender_id, lot), also those with no valid bid, sorted by both. Its
        position is the `tender` number used everywhere else. Beside the tender's fields:
        `currency`, `n_bids` (valid), `n_excluded`, `n_at_floor`, `lowest_price` (the best
        comparable price), `winner` and `winning_price` (in money; of a shared award, the best
        bid's), `n_winners`, `winners` (all of them, in words), `award_stated`, `floor_stated`,
        `highest_wins`, `rule_source` and `rule_group` (how `award_rule` is known, and from which
        tenders), and `problem` (the `Exclusion` for which none of its bids can be compared, if so).
    bids: the valid bids, sorted by tender, price and time: `tender`, `rank` (from 1),
        `firm` (position in `firms`; -1 if unnamed), `members`, `price`, `amount`, `submitted_at`,
        `won`, `at_floor` and any of `SENDER`. `amount` is the money that was bid. `price` is for
        comparing, and the lowest is the best: the two differ only where the highest bid wins.
    excluded: the other bids, with `bidder`, `reason` (an `Exclusion`), `file` and `row`.
    bills: the bids that have pay items, whether or not they count, in the same order: `tender`,
        `firm`, `members`, `amount`, `reason` and `bill` (see bills.py).
    firms: the bidders' names, sorted.
    fields: the fields that hold any value.
    floors: the shares of the reserve price at which there is a price floor.
    notes: what was assumed or found about how the tenders were run.
    offers: a row for each two firms whose files were compared: `tender`, `firm_a`, `firm_b`, what
        they `shared` in words, whether that is `telling`, and whether the test was `complete`.
    spellings: with a `register`, each `bidder` and `bidder_id` as written, and its `firm`'s name.
    """

    tenders: pd.DataFrame
    bids: pd.DataFrame
    excluded: pd.DataFrame
    bills: pd.DataFrame
    firms: pd.Index
    fields: frozenset[str]
    fingerprint: str
    floors: tuple[float, ...]
    notes: tuple[str, ...]
    offers: pd.DataFrame | None = None
    register: Register | None = None
    spellings: pd.DataFrame | None = None

    @property
    def simulated(self) -> bool:
        """Told by the firms' names, so that it holds for a simulated file or table too."""
        return len(self.firms) > 0 and bool(
            self.firms[[0, -1]].str.startswith(SIMULATED_FIRM).all()
        )

    @cached_property
    def occasions(self) -> np.ndarray:
        """Tenders that are let together are one piece of evidence."""
        return grouping.occasions(self.tenders)

    @cached_property
    def money_awarded(self) -> pd.Series:
        """The winning prices, without unit rates and percentages of an unknown amount."""
        price = self.tenders["winning_price"]
        unit_rate = price * OTHER_SCALE < self.tenders["reserve_price"]
        return price.mask(unit_rate | (self.tenders["currency"] == OF_BASE))

    def value_of(self, tenders: np.ndarray | pd.Index) -> dict[str, float]:
        """What was awarded in these tenders, by currency, which is "" where none is stated."""
        price, currency, names = self._awards
        sums = np.bincount(currency[tenders], price[tenders], len(names))
        return {name: float(total) for name, total in zip(names, sums, strict=True) if total}

    def money_in_one_currency(self, tenders: np.ndarray | pd.Index) -> tuple[pd.Series, str]:
        """`money_awarded` in these tenders, if in their commonest currency; and its name."""
        _, currency, names = self._awards
        commonest = np.bincount(currency[tenders], minlength=1).argmax()
        money = self.money_awarded.iloc[tenders].where(currency[tenders] == commonest)
        return money, names[commonest] if len(money) else ""

    @cached_property
    def _awards(self) -> tuple[np.ndarray, np.ndarray, list[str]]:
        codes, names = pd.factorize(self.tenders["currency"].fillna(""), sort=True)
        return self.money_awarded.fillna(0).to_numpy(), codes, list(names)

    def lacks(self, *names: str) -> list[str]:
        """The labels of those fields that the data does not have."""
        return [KEPT[name].label.lower() for name in names if name not in self.fields]

    def number_of(self, tender_id: str, lot: str = "") -> int | None:
        rows = np.flatnonzero(self.tenders["tender_id"] == tender_id)
        return next((int(row) for row in rows if self.tenders["lot"].iloc[row] == lot), None)

    def numbers_of(self, keys: pd.DataFrame) -> np.ndarray:
        """For each row of `tender_id` and `lot`, and -1 where the market lacks that tender."""
        numbered = self.tenders[TENDER_KEY].reset_index(names="number")
        found = keys[TENDER_KEY].astype("str").merge(numbered, "left")["number"]
        return found.fillna(-1).to_numpy(int)

    def bids_of(self, tender: int) -> pd.DataFrame:
        start, end = self.bids["tender"].searchsorted([tender, tender + 1])
        return self.named(self.bids.iloc[start:end])

    def named(self, bids: pd.DataFrame) -> pd.DataFrame:
        """Some of `bids` with their `bidder`. For all, it would double their size."""
        return bids.assign(bidder=_names(self.firms, bids["firm"]))


def prepare(
    bids: pd.DataFrame,
    merges: Mapping[str, str] | None = None,
    known_floors: Sequence[float] = (),
    register: Register | None = None,
) -> Market:
    """Arrange a table from `schema.conform`.

    merges: from a spelling to its firm's name.
    known_floors: shares of the reserve price, from a larger market of which these bids are part.
    """
    written = bids[["bidder", "bidder_id"]]
    bids = firm_names.merged(firm_names.by_id(compact(bids)), merges or {})
    spellings = written.assign(firm=bids["bidder"]).drop_duplicates() if register else None
    fields = frozenset(name for name in KEPT if bids[name].notna().any())
    firms = bids["bidder"].cat.categories
    with parallel.in_thread(_fingerprint, bids, fields, register) as fingerprint:
        bids = bids.assign(tender=_number_tenders(bids), firm=bids["bidder"].cat.codes.astype(int))
        bids = _in_order(bids.reset_index(drop=True))
    tenders, bids = _under_their_rules(bids)
    counts = bids["reason"].isna()
    of_bid = [*_OF_BID, *(name for name in SENDER if name in fields)]
    valid = _as_text(bids.loc[counts, ["tender", "rank", *of_bid]])
    excluded = _as_text(bids.loc[~counts, ["tender", "bidder", *of_bid, "reason", "file", "row"]])
    found = [*known_floors, *floors.find(tenders, valid)]
    shares = floors.shares(tenders, found)
    tenders["floor_stated"] = tenders["floor_price"].notna()
    tenders["floor_price"], valid["at_floor"] = floors.apply(tenders, valid, found)
    tenders = _with_outcomes(tenders, valid, excluded, firms)
    return Market(
        tenders=tenders,
        bids=valid,
        excluded=excluded,
        bills=_as_text(bids.loc[bids["bill"].notna(), _OF_BILL]),
        firms=firms,
        fields=fields | {name for name in ("date", "parent_buyer") if tenders[name].notna().any()},
        fingerprint=fingerprint.result(),
        floors=shares,
        notes=award_notes.on_awards(tenders, excluded, shares),
        register=register,
        spellings=None if spellings is None else spellings.astype("str"),
    )


def _under_their_rules(bids: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tenders with their rules, and the bids with their price, reason, rank and award."""
    numbers = bids["tender"].to_numpy()
    reason = exclusions.under_any_rule(bids, numbers.max(initial=-1) + 1)
    bids = bids.assign(reason=reason, amount=bids["price"])
    usable = bids.loc[bids["reason"].isna(), ["tender", "price", "won"]]
    tenders = award_rules.from_terms_and_winners(_describe_tenders(bids), usable)
    if tenders["highest_wins"].any():
        bids["price"] = award_rules.comparable_prices(bids["amount"].to_numpy(), numbers, tenders)
        bids = _in_order(bids)
    if bids["submitted_at"].notna().any():
        best = bids.loc[exclusions.is_best_of_its_firm(bids), ["tender", "price", "submitted_at"]]
        tenders = award_rules.with_auctions(tenders, best)
    bids["reason"] = exclusions.under_its_rule(bids, tenders)
    counts = bids["reason"].isna().to_numpy()
    valid = grouping.count(numbers[counts], len(tenders))
    bids["rank"] = np.cumsum(counts) - (np.cumsum(valid) - valid)[numbers]
    bids["won"], tenders["award_stated"] = _awards(bids, tenders)
    return tenders, bids


def compact(bids: pd.DataFrame) -> pd.DataFrame:
    """Text as codes in alphabetical order, which is smaller and quicker to sort and group."""
    texts = (name for name in bids if bids[name].dtype == "str")
    return bids.assign(
        **{name: pd.Categorical.from_codes(*pd.factorize(bids[name], sort=True)) for name in texts}
    )


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    coded = table.select_dtypes("category")
    texts = {name: _names(coded[name].cat.categories, coded[name].cat.codes) for name in coded}
    return table.reset_index(drop=True).assign(**texts)


def _names(names: pd.Index, codes: grouping.Values) -> pd.api.extensions.ExtensionArray:
    """Missing where the code is -1 or NaN."""
    return names.astype("str").array.take(
        np.fmax(np.asarray(codes), -1).astype(int), allow_fill=True
    )


def _number_tenders(bids: pd.DataFrame) -> np.ndarray:
    tender_id, lot = (bids[name].cat.codes.to_numpy(int) for name in TENDER_KEY)
    lots = len(bids["lot"].cat.categories)
    return tender_id if lots == 1 else np.unique(tender_id * lots + lot, return_inverse=True)[1]


def _in_order(bids: pd.DataFrame) -> pd.DataFrame:
    """Of equal prices the earlier comes first, as it does in an award."""
    tender, price = bids["tender"].to_numpy(), bids["price"].to_numpy()
    order = grouping.order_within(tender, np.nan_to_num(price, nan=np.inf))
    tender, price = tender[order], price[order]
    # Sorting on every key is slow, so it is kept for the tenders with tied or missing prices.
    tied = (tender[1:] == tender[:-1]) & ~(price[1:] > price[:-1])
    places = np.isin(tender, tender[1:][tied], kind="table")
    keys = bids[["tender", "price", "submitted_at", "firm", "won"]].take(order[places])
    order[places] = keys.sort_values(list(keys), ascending=[True] * 4 + [False]).index
    columns = parallel.each_by_key(lambda name: bids[name].array.take(order), bids)
    return pd.DataFrame(columns, copy=False)


def _awards(bids: pd.DataFrame, tenders: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which bids won, and in which tenders the data says so. Elsewhere the best price did."""
    tender = bids["tender"].to_numpy()

    def in_tender(applies: pd.Series) -> np.ndarray:
        return grouping.count(tender[applies], len(tenders)) > 0

    won = bids["won"].fillna(False).astype(bool) & ~tenders["cancelled"].to_numpy()[tender]
    lesser = bids["reason"].isin([Exclusion.VARIANT, Exclusion.REPEATED])
    if (won & lesser).any():
        firm_in_tender = bids["tender"] * (bids["firm"].max() + 2) + bids["firm"] + 1
        won |= firm_in_tender.isin(firm_in_tender[won & lesser]) & bids["reason"].isna()
    # A stated "no" holds too: the award may have gone to a firm whose bid is not in the data.
    best = (bids["rank"] == 1) & bids["reason"].isna()
    unsaid = in_tender(best & bids["won"].isna()) & ~in_tender(won)
    assumed = best & (unsaid & (tenders["award_rule"] != SCORED).to_numpy())[tender]
    return ((won & ~lesser) | assumed).to_numpy(), in_tender(bids["won"].notna()) & ~unsaid


def _describe_tenders(bids: pd.DataFrame) -> pd.DataFrame:
    tender = bids["tender"].to_numpy()
    size = tender.max(initial=-1) + 1
    # Grouping by a categorical spares pandas from hashing the numbers for every aggregate.
    grouped = bids.groupby(pd.Categorical.from_codes(tender, range(size)), observed=False)

    def of_bids(name: str, how: str) -> pd.Series:
        return grouped[name].agg(how).reset_index(drop=True)

    def first_in_alphabet(name: str) -> pd.api.extensions.ExtensionArray:
        codes = bids[name].cat.codes.to_numpy()
        stated = (codes >= 0) & (bids["reason"].isna().to_numpy() | (name != "currency"))
        least = grouping.least(tender[stated], codes[stated], size)
        return _names(bids[name].cat.categories, least)

    texts = [*TENDER_KEY, "title", "buyer", "region", "category", "procedure", "award_rule"]
    texts += ["parent_buyer", "currency"]
    tenders = pd.DataFrame(parallel.each_by_key(first_in_alphabet, texts), copy=False)
    if tenders["parent_buyer"].isna().all():
        tenders["parent_buyer"] = grouping.parent_bodies(tenders["buyer"])
    tenders["deadline"] = of_bids("deadline", "max")
    closing_day = tenders["deadline"].dt.tz_localize(None).dt.normalize()
    tenders["date"] = of_bids("date", "min").fillna(closing_day)
    tenders["published_at"] = of_bids("published_at", "min")
    for name in ("reserve_price", "floor_price"):
        stated = bids[name].to_numpy() > 0
        amounts = tender[stated], bids[name].to_numpy()[stated], size
        low, high = grouping.least(*amounts), grouping.most(*amounts)
        # Rows that disagree leave it unknown.
        tenders[name] = np.where(high <= low * 1.001, high, np.nan)
    for name in ("latitude", "longitude"):
        stated = bids[name].notna().to_numpy()
        degrees = tender[stated], bids[name].to_numpy()[stated], size
        low, high = grouping.least(*degrees), grouping.most(*degrees)
        # Rows that are over a kilometre apart may give the bidders' addresses.
        tenders[name] = np.where(high - low <= 0.01, high, np.nan)
    tenders["cancelled"] = grouping.count(tender[bids["cancelled"].fillna(False)], size) > 0
    tenders["collusive"] = of_bids("collusive", "max")
    return tenders


def _with_outcomes(
    tenders: pd.DataFrame, valid: pd.DataFrame, excluded: pd.DataFrame, firms: pd.Index
) -> pd.DataFrame:
    def first(bids: pd.DataFrame, rows: pd.Series, name: str) -> pd.Series:
        chosen = bids.loc[rows, ["tender", name]]
        return chosen[chosen["tender"].diff() != 0].set_index("tender")[name].reindex(tenders.index)

    count = partial(grouping.count, size=len(tenders))
    winner, other = (first(bids, bids["won"], "firm") for bids in (valid, excluded))
    problem = first(excluded, excluded["reason"].isin(exclusions.OF_WHOLE_TENDER), "reason")
    named = pd.Series(_names(firms, winner.where(winner >= 0, other)))
    won = pd.concat(bids.loc[bids["won"], ["tender", "firm"]] for bids in (valid, excluded))
    won = won[count(won["tender"])[won["tender"]] > 1].query("firm >= 0").drop_duplicates()
    sharing = pd.Series(_names(firms, won["firm"]), won["tender"])
    sharing = sharing[sharing.index.duplicated(keep=False)]
    number = sharing.groupby(level=0).size()
    in_words = (
        number.astype("str") + " winners: " + (sharing + ", ").groupby(level=0).sum().str[:-2]
    )
    return tenders.assign(
        n_bids=count(valid["tender"]),
        n_excluded=count(excluded["tender"]),
        n_at_floor=count(valid["tender"][valid["at_floor"]]),
        lowest_price=first(valid, valid["rank"] == 1, "price"),
        winner=named,
        n_winners=number.reindex(tenders.index).fillna(named.notna().astype(int)).astype(int),
        winners=named.mask(named.index.isin(in_words.index), in_words) if len(sharing) else named,
        winning_price=first(valid, valid["won"], "amount"),
        problem=problem.mask(tenders["cancelled"], Exclusion.CANCELLED),
    )


def _fingerprint(bids: pd.DataFrame, fields: frozenset[str], register: Register | None) -> str:
    present = [name for name in KEPT if name in fields]
    rows = np.sort(pd.util.hash_pandas_object(bids[present], index=False).to_numpy())
    layout = f"{present} {bids['deadline'].dtype}{register.digest if register else ''}".encode()
    return hashlib.sha256(layout + rows.tobytes()).hexdigest()[:16]
