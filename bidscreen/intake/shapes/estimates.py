"""The buyer's estimate, where it is laid out like a bidder or is not that of the row's lot."""

from collections.abc import Mapping

import pandas as pd

from bidscreen.bids.firm_names import LEGAL_FORM, PLAINLY_A_FIRM
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import RULED_OUT, TENDER_KEY
from bidscreen.intake.options import Question
from bidscreen.intake.remarks import Remarks, example
from bidscreen.intake.shapes import items
from bidscreen.intake.values import cells, vat, words
from bidscreen.text import wording
from bidscreen.text.languages import any_of

_ASKED = "Is that the buyer's estimate, or a firm?"
_FLAG = "--bidder NAME=estimate or --bidder NAME=firm"
_MAY_BE_ONE = rf"(?i)(?:^|\PL){any_of('labels.maybe_estimates')}(?:\PL|$)"
_SAMPLED_ROWS, _FEWEST_TENDERS = 300, 8
_NEARLY_ALL = 0.9
# The lots' prices add up to less than this many times an estimate that is for all of them.
_MOST_FOR_ALL_LOTS = 1.25


def as_reserve(
    bids: pd.DataFrame, itemised: bool, stated: Mapping[str, str], remarks: Remarks
) -> pd.DataFrame:
    """An estimate among the bidders becomes its tender's reserve price. Of several, the highest."""
    if "bidder" not in bids or not (labels := _labels(bids, stated, remarks)):
        return bids
    estimate = bids["bidder"].isin(labels)
    # Summed together with the firms' items, since only those show which alternates count.
    totals = items.summed(bids, Remarks(remarks.table)) if itemised else bids
    own = totals[totals["bidder"].isin(labels)].sort_values("price", ascending=False)
    own = bids[TENDER_KEY].merge(own.drop_duplicates(TENDER_KEY), "left").set_axis(bids.index)
    reserve = own["price"].where(own["price"] > 0)
    if "currency" in bids:
        known = own["currency"].notna() & bids["currency"].notna()
        reserve = reserve.mask(known & (own["currency"] != bids["currency"]))
    note = f"{example(bids, 'bidder', estimate)} is an estimate, and serves as the reserve price"
    if (reserve.isna() & own["bidder"].notna()).any():
        note += ", unless it lacks an amount or is in another currency"
    remarks.notes.append(f"{note}.")
    basis = vat.stated_by(own["bidder"])
    basis = basis.fillna(own.get("vat_included", basis))
    if "reserve_price" not in bids and basis.notna().any():
        bids = bids.assign(reserve_vat_included=basis)
    bids = bids.assign(reserve_price=bids.get("reserve_price", reserve).fillna(reserve))
    return remarks.without(bids, estimate, Rejection.ESTIMATE)


def _labels(bids: pd.DataFrame, stated: Mapping[str, str], remarks: Remarks) -> list[str]:
    """The names that stand for an estimate. The reading waits if one only sounds like it."""
    names = bids["bidder"].dropna().drop_duplicates()
    kind = _kinds(names, stated)
    known = cells.matches(names, words.ESTIMATE)
    alike = cells.matches(names, _MAY_BE_ONE) & ~known
    alike[alike.copy()] = ~cells.matches(names[alike], LEGAL_FORM)
    if remarks.table.standard:
        # Open Contracting data lists none, and a firm may be called Budget.
        known = known & ~names.isin(_with_time_or_id(bids, names[known]))
    elif unsure := tuple(names[alike & kind.isna()].head(40)):
        text = f"{remarks.table.name} has {wording.quoted(unsure, 6)} among the bidders."
        remarks.blocking.append(Question("bidders", f"{text} {_ASKED}", _FLAG, unsure))
    return names[(kind == "estimate") | (kind.isna() & known)].tolist()


def _kinds(names: pd.Series, stated: Mapping[str, str]) -> pd.Series:
    return names.str.lower().map({name.lower(): kind for name, kind in stated.items()})


def _with_time_or_id(bids: pd.DataFrame, names: pd.Series) -> pd.Series:
    """Those with a submission time or a registration number."""
    own = bids[bids["bidder"].isin(names)]
    return own["bidder"][own.filter(["submitted_at", "bidder_id"]).notna().any(axis=1)]


def ask_about_constant_bidder(
    bids: pd.DataFrame, stated: Mapping[str, str], remarks: Remarks
) -> None:
    """A name in nearly every tender may be the estimate's, if it never wins or no other name is as
    common. It may also be a ring's cover bidder, so it counts until the user answers."""
    if "bidder" not in bids or remarks.table.standard:
        return
    sample = _some_tenders(bids)
    sample = sample[(sample["price"] > 0) & ~words.has_status(sample, *RULED_OUT)]
    tender = sample.groupby(TENDER_KEY).ngroup()
    if tender.nunique() < _FEWEST_TENDERS:
        return
    share = tender.groupby(sample["bidder"]).nunique() / tender.nunique()
    names = share.index.to_series()[share >= _NEARLY_ALL]
    won = sample["price"] == sample["price"].groupby(tender).transform("min")
    if "won" in sample and sample["won"].any():
        won = sample["won"].fillna(False)
    alone = (share >= 0.5).sum() == 1 and tender.duplicated().any()
    names = names if alone else names[~names.isin(sample["bidder"][won])]
    names = names[
        ~names.isin(_with_time_or_id(sample, names)) & ~cells.matches(names, PLAINLY_A_FIRM)
    ]
    if len(names) == 1 and _kinds(names, stated).isna().all():
        sign = "as no other bidder is" if alone else "and does not win"
        text = f"“{names.iloc[0]}” is in nearly every tender, {sign}. {_ASKED}"
        text += " It counts as a firm until that is known."
        remarks.optional.append(Question("bidders", text, _FLAG, tuple(names)))


def without_shared(bids: pd.DataFrame, prices: pd.Series, remarks: Remarks) -> pd.DataFrame:
    """Against the whole tender's estimate, each of its lots would look like a steep discount."""
    if remarks.table.standard or "reserve_price" not in bids or (bids["lot"] == "").all():
        return bids
    amounts = bids[TENDER_KEY].assign(price=prices[prices > 0], reserve_price=bids["reserve_price"])
    lots = _some_tenders(amounts).groupby(TENDER_KEY).median().dropna()
    tenders = lots.groupby("tender_id").agg(["size", "sum", "min", "max"])
    price, reserve = (tenders[name][tenders[name]["size"] > 1] for name in lots)
    shared = (reserve["min"] == reserve["max"]).mean() >= _NEARLY_ALL
    if not (shared and (price["sum"] / reserve["max"]).median() < _MOST_FOR_ALL_LOTS):
        return bids
    distinct = bids.groupby("tender_id")[["lot", "reserve_price"]].transform("nunique")
    whole = (distinct["lot"] > 1) & (distinct["reserve_price"] == 1)
    remarks.notes.append(
        f"In {wording.count(bids['tender_id'][whole].nunique(), 'tender')} with several lots, the "
        "estimate is that of all lots together, so it is not used."
    )
    changed = {"reserve_price": bids["reserve_price"].mask(whole)}
    if "floor_price" in bids:
        one_floor = bids.groupby("tender_id")["floor_price"].transform("nunique") == 1
        changed["floor_price"] = bids["floor_price"].mask(whole & one_floor)
    return bids.assign(**changed)


def _some_tenders(bids: pd.DataFrame) -> pd.DataFrame:
    """Whole tenders from all over the file, whatever the order of its rows."""
    ids = bids["tender_id"]
    return bids[ids.isin(ids.iloc[:: max(len(ids) // _SAMPLED_ROWS, 1)].unique())]
