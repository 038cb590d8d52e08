"""Rows that are laid out like a bid and are none: estimates, totals, averages and the like."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from bidscreen.bids.firm_names import LEGAL_FORM, PLAINLY_A_FIRM
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import RULED_OUT
from bidscreen.intake import mapping
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.values import cells, words
from bidscreen.text.languages import any_of

FIRM, UNCLEAR = "firm", "unclear"
# The column that marks the rows of an estimate, until they have become the reserve price.
IS_ESTIMATE = "is_estimate"
_MAY_BE_AN_ESTIMATE = rf"(?i)(?:^|\PL){any_of('labels.maybe_estimates')}(?:\PL|$)"
# Searched one by one: as a single pattern, they take four times as long.
_WORDED = (words.ESTIMATE, _MAY_BE_AN_ESTIMATE, words.STATISTIC, words.COMPUTED)
_ASKED = "Is that the buyer's estimate, another figure such as an average, or a firm?"
_FLAG = "--bidder NAME=estimate, NAME=figure or NAME=firm"
_SAMPLED_TENDERS, _FEWEST_TENDERS = 300, 8
NEARLY_ALL = 0.9


class _Rows:
    """The rows of the contests in which some name or amount is suspect.

    `worded` are the names that have any word for a figure.
    """

    def __init__(
        self, bids: pd.DataFrame, suspect: pd.Series, worded: pd.Series, remarks: Remarks
    ) -> None:
        self.all, self.worded, self.standard = bids, worded, remarks.table.standard
        self.rows = bids[bids["contest"].isin(bids["contest"][suspect].unique())]
        self.name, self.price = self.rows["bidder"], self.rows["price"]
        stated = {name.lower(): kind for name, kind in remarks.options.bidders.items()}
        self.answer = self.name.str.lower().map(stated)

    def called(self, pattern: str) -> pd.Series:
        return self.name.isin(self.worded[cells.matches(self.worded, pattern)])

    @cached_property
    def is_estimate(self) -> pd.Series:
        """Or another figure by the user's answer, and so no part of any sum."""
        return self.called(words.ESTIMATE) | self.answer.isin(["estimate", "figure"])

    def of_others(self, how: str, apart: pd.Series) -> pd.Series:
        others = self.price.mask(apart | self.is_estimate)
        return others.groupby(self.rows["contest"]).transform(how)

    def equal(self, apart: pd.Series, *ways: str, within: float = 1e-5) -> pd.Series:
        """Those of the rows `apart` whose amount follows from the others in one of these ways."""
        fits = [np.isclose(self.price, self.of_others(how, apart), within, 0.011) for how in ways]
        return apart & np.any(fits, axis=0)

    @cached_property
    def computed(self) -> pd.Series:
        """Those whose amount may follow from the others."""
        return self.name.isna() | self.called(f"{words.COMPUTED}|{words.STATISTIC}")

    def has_proof(self, *fields: str) -> pd.Series:
        """Whether some row of this name has one of these, other than as all its rivals do."""
        proven = self.name[:0]
        for name in self.rows.columns.intersection(fields):
            each = (values := self.rows[name]).groupby(self.rows["contest"])
            own = values.notna() & ((each.transform("nunique") > 1) | (each.transform("size") == 1))
            proven = pd.concat([proven, self.name[values.fillna(False) if name == "won" else own]])
        return self.name.isin(proven.dropna())


def _is_entered_like_a_bid(rows: _Rows) -> pd.Series:
    """Some systems give the estimate a vendor's number or a time. It is in nearly every tender."""
    named = rows.called(words.ESTIMATE) & rows.called(_MAY_BE_AN_ESTIMATE) & (not rows.standard)
    tenders = rows.rows["contest"].groupby(rows.name).transform("nunique")
    constant = named.any() and tenders >= NEARLY_ALL * rows.all["contest"].nunique()
    return named & constant & rows.has_proof("bidder_id", "submitted_at")


def _is_total(rows: _Rows) -> pd.Series:
    """A firm may be called Total, so the amount must agree too."""
    called_total = rows.called(words.TOTAL)
    # The sum may hold the bid of “Total Paving Ltd”.
    plain = rows.name.isna() | called_total
    count, is_sum = rows.of_others("count", plain), rows.equal(rows.computed, "sum")
    total = is_sum & (rows.of_others("count", rows.computed) > 1)
    total |= rows.equal(plain, "sum") & (count > 1)
    # One such row shows what the word means in this file, also below a single bid.
    total |= is_sum & called_total & (total & called_total).any()
    # It may be rounded, or leave a bid out, but no firm asks twice as much as all its rivals.
    towers = rows.price > 2 * rows.of_others("max", rows.computed)
    return total | (called_total & (count > 2) & towers)


def _is_sum_under_any_name(rows: _Rows) -> pd.Series:
    """The sum of three or more like amounts: those above it, or all the others. Round prices add
    up by chance, so a name must be that in half of the tenders that are large enough."""
    contest, amounts = rows.rows["contest"], rows.price.fillna(0).mask(rows.is_estimate, 0)
    above = amounts.groupby(contest).shift().groupby(contest)
    adds_up = np.isclose(rows.price, above.cumsum(), 1e-5, 0) & (rows.price > 2 * above.cummax())
    highest = amounts.groupby(contest).rank(method="first", ascending=False) == 1
    adds_up |= rows.equal(highest, "sum") & (rows.price > 2 * rows.of_others("max", highest))
    large = (np.bincount(rows.all["contest"]) > 3).sum()
    usual = 2 * adds_up.groupby(rows.name).transform("sum") >= large
    label = usual & ~rows.rows["bid"].duplicated(keep=False)
    label &= ~cells.matches(rows.name.where(adds_up), LEGAL_FORM)
    return adds_up & (rows.name.isna() | label) & (not rows.standard)


def _is_centre_or_end(rows: _Rows) -> pd.Series:
    found = rows.called(words.AVERAGE) & rows.equal(rows.computed, "mean", "median")
    found |= rows.called(words.EXTREME) & rows.equal(rows.computed, "min", "max")
    found &= rows.of_others("count", rows.computed) > 1
    # A bare “Average” may be rounded, and is then known in its other tenders too.
    near = rows.equal(rows.computed, "mean", "median", within=0.005) | rows.price.isna()
    mostly = near.groupby(rows.name).transform("mean") >= 0.5
    return found | (rows.called(words.BARE_AVERAGE) & mostly)


def _sounds_like_a_figure(rows: _Rows) -> pd.Series:
    estimate = rows.called(_MAY_BE_AN_ESTIMATE) & ~rows.called(LEGAL_FORM)
    return (estimate | rows.called(words.BARE_AVERAGE)) & (not rows.standard)


# The first rule that fits a row says what it is. Any other row is a firm's.
RULES: tuple[tuple[str, Callable[[_Rows], pd.Series]], ...] = (
    (FIRM, lambda rows: rows.answer == "firm"),
    (Rejection.ESTIMATE, lambda rows: rows.answer == "estimate"),
    (Rejection.STATISTIC, lambda rows: rows.answer == "figure"),
    (FIRM, lambda rows: rows.has_proof("won")),
    (UNCLEAR, _is_entered_like_a_bid),
    (FIRM, lambda rows: rows.has_proof("bidder_id", "submitted_at")),
    (Rejection.ESTIMATE, lambda rows: rows.called(words.ESTIMATE)),
    (Rejection.STATISTIC, lambda rows: rows.called(words.STATISTIC)),
    (Rejection.TOTAL, _is_total),
    (Rejection.TOTAL, _is_sum_under_any_name),
    (Rejection.STATISTIC, _is_centre_or_end),
    (UNCLEAR, _sounds_like_a_figure),
)


def sorted_out(bids: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """Without totals and other figures, and with the estimates marked."""
    named = bids if "bidder" in bids else bids.assign(bidder=pd.Series(dtype="str"))
    names = named["bidder"].dropna().drop_duplicates()
    answered = names.str.lower().isin([name.lower() for name in remarks.options.bidders])
    worded = names[np.any([answered, *(cells.matches(names, one) for one in _WORDED)], axis=0)]
    suspect = named["bidder"].isin(worded) if len(worded) else pd.Series(False, bids.index)
    suspect |= (bids["bid"] < 0) & (bids["bid"] >= 0).any()
    # A sum is at least twice the amount beside it. Among pay items, so is every other row.
    contest = bids["contest"].to_numpy()
    for step in () if {"item", "quantity"} & set(bids) else (1, -1):
        beside = bids["price"].shift(step).where(bids["contest"].diff(step) == 0)
        suspect |= (bids["price"] > 2 * beside) & (np.bincount(contest) > 3)[contest]
    if not suspect.any():
        return bids.assign(**{IS_ESTIMATE: False})
    rows = _Rows(named, suspect, worded, remarks)
    masks = [rule(rows).to_numpy(bool) for _, rule in RULES]
    kind = pd.Series(np.select(masks, [str(kind) for kind, _ in RULES], FIRM), rows.rows.index)
    if unclear := rows.name[kind == UNCLEAR].unique()[:40].tolist():
        text = f"{remarks.table.name} has {mapping.in_full(unclear)} among the bidders."
        remarks.ask("bidders", f"{text} {_ASKED}", _FLAG, *unclear)
    bids = bids.assign(**{IS_ESTIMATE: bids.index.isin(kind.index[kind == Rejection.ESTIMATE])})
    for reason in (Rejection.TOTAL, Rejection.STATISTIC):
        bids = remarks.without(bids, bids.index.isin(kind.index[kind == reason]), reason)
    return bids


def some_tenders(bids: pd.DataFrame) -> pd.DataFrame:
    """Whole tenders from all over the file, whatever the order of its rows."""
    ids = bids["tender_id"]
    return bids[ids.isin(ids.iloc[:: max(len(ids) // _SAMPLED_TENDERS, 1)].unique())]


def ask_about_unknown_labels(bids: pd.DataFrame, remarks: Remarks) -> None:
    """A label in a language that is not known can only be suspected, by its amounts."""
    if "bidder" not in bids or remarks.table.standard:
        return
    sample = some_tenders(bids)
    sample = sample[(sample["price"] > 0) & ~words.has_status(sample, *RULED_OUT)]
    names = sample["bidder"]
    proven = sample.filter(["submitted_at", "bidder_id"]).notna().any(axis=1)
    answered = names.str.lower().isin([name.lower() for name in remarks.options.bidders])
    unproven = ~names.isin(names[proven | answered]) & ~cells.matches(names, PLAINLY_A_FIRM)
    for name in names[unproven & _follows_from_the_others(sample)].dropna().unique():
        text = f"In {remarks.table.name}, the amount of “{name}” is the sum or average of the bids."
        remarks.ask("bidders", f"{text} {_ASKED}", _FLAG, name)
    if sample["contest"].nunique() >= _FEWEST_TENDERS:
        _ask_about_constant_bidder(sample, unproven, remarks)


def _follows_from_the_others(bids: pd.DataFrame) -> pd.Series:
    """In most of a name's tenders, and in three of them or else to the last of many digits."""
    price, each = bids["price"], bids["price"].groupby(bids["contest"])
    above, count = each.cumsum() - price, each.cumcount()

    def equals(amount: pd.Series) -> pd.Series:
        return (price - amount).abs() <= np.minimum(1, 1e-4 * price)

    # The middle one of evenly spaced or tied bids is their mean by design.
    spaced = equals((each.transform("min") + each.transform("max")) / 2)
    mean = (equals(each.transform("mean")) | equals(above / count) & (count > 2)) & ~spaced
    mean &= ~bids.duplicated(["contest", "price"], keep=False)
    fits = (mean | equals(above) & (count > 1)).groupby(bids["bidder"])
    beyond_chance = (fits.transform("sum") >= 3) | (mean & (price > 10_000) & (price % 10 != 0))
    return beyond_chance & (fits.transform("mean") >= 0.75)


def _ask_about_constant_bidder(bids: pd.DataFrame, unproven: pd.Series, remarks: Remarks) -> None:
    """A name in nearly every tender may be the estimate's, if it never wins or no other name is as
    common. It may also be a ring's cover bidder, so it counts until the user answers."""
    contest = bids["contest"]
    share = contest.groupby(bids["bidder"]).nunique() / contest.nunique()
    names = share.index[(share >= NEARLY_ALL) & share.index.isin(bids["bidder"][unproven])]
    won = bids["price"] == bids["price"].groupby(contest).transform("min")
    if "won" in bids and bids["won"].any():
        won = bids["won"].fillna(False)
    alone = (share >= 0.5).sum() == 1 and contest.duplicated().any()
    names = names if alone else names[~names.isin(bids["bidder"][won])]
    if len(names) == 1:
        sign = "as no other bidder is" if alone else "and does not win"
        text = f"“{names[0]}” is in nearly every tender, {sign}. {_ASKED}"
        text += " It counts as a firm until that is known."
        remarks.ask("bidders", text, _FLAG, *names, waits=False)
