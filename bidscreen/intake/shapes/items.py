"""Several rows from one bidder: variants of a bid, or pay items that add up to one.

Alternates are ways to do one part of the work, of which each firm prices one.
"""

import numpy as np
import pandas as pd

from bidscreen import parallel
from bidscreen.bids import bills, grouping
from bidscreen.bids.rejections import Rejection
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.intake.options import Question, ReadOptions
from bidscreen.intake.remarks import Remarks, example
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, discounts, words
from bidscreen.text import languages, wording

_FLAG = (
    "--shape items to add them up, --shape bids to count each firm's lowest, --shape lots if each "
    "item is awarded apart, --shape call-offs if each date is, or --map lot=COLUMN for other lots"
)

_NO_ALTERNATE = r"(?i)^(?:0|no?|base(?: bid)?|false)$"


def are_items(bids: pd.DataFrame, layout: Layout, options: ReadOptions, remarks: Remarks) -> bool:
    if layout.blocks:
        return options.shape != "bids"
    if options.shape == "items":
        return not _repeat_their_total(bids, remarks)
    if options.shape in ("bids", "lots") or layout.table.standard:
        return False
    itemised = any(name in bids and bids[name].nunique() > 1 for name in ("item", "quantity"))
    if "bidder" not in bids or bids["bidder"].isna().all():
        if itemised and "item" in bids and bids.duplicated(TENDER_KEY).any():
            _ask(f"{layout.table.name} lists pay items, and names no bidders.", remarks)
        return False
    key = [*TENDER_KEY, "bidder"]
    again = repeated(bids) & bids["bidder"].notna()
    if not again.any():
        return False
    counting = bids["price"].notna() & ~words.has_status(bids, "withdrawn")
    offers = bids[again & counting].groupby(key)
    several = offers["price"].nunique()[lambda count: count > 1]
    # Different items may happen to cost the same.
    if several.empty and not ("item" in bids and (offers["item"].nunique() > 1).any()):
        return False
    if _are_line_totals(bids):
        if (lacking := _lack_items(bids)).any():
            _ask(
                f"In {layout.table.name}, firms price different items of one tender: "
                f"{example(bids, 'bidder', lacking)} lacks some that its rivals have.",
                remarks,
            )
        return True
    if len(several) and (itemised or layout.wide or _everyone_repeats(bids, several)):
        first = (bids[key] == pd.Series(several.index[0], index=key)).all(axis=1)
        _ask(
            f"In {layout.table.name}, firms have several prices in one tender, such as "
            f"{example(bids, 'bidder', first)} with {several.iloc[0]}.",
            remarks,
        )
    return False


def repeated(bids: pd.DataFrame) -> np.ndarray:
    """The rows of bidders that have several in one tender. `duplicated` takes twice as long."""
    names = [*TENDER_KEY, "bidder"]
    firm_in_tender = np.zeros(len(bids), dtype=np.int64)
    for codes, values in parallel.each(lambda name: pd.factorize(bids[name]), names):
        firm_in_tender = firm_in_tender * (len(values) + 1) + codes
    return grouping.recurs(firm_in_tender)


def _ask(cause: str, remarks: Remarks) -> None:
    text = f"{cause} Are such rows pay items of one bid, variants, or awarded apart?"
    remarks.blocking.append(Question("shape", text, _FLAG, ("items", "bids", "lots", "call-offs")))


def _lack_items(bids: pd.DataFrame) -> pd.Series:
    """Rows of firms that have no row for an item that a rival prices."""
    if "item" not in bids:
        return pd.Series(False, bids.index)
    priced = bids.filter(["quantity", "unit_price"]).notna().all(axis=1)
    of_firm = ~cells.matches(bids["bidder"], words.ESTIMATE)
    due = bids["item"].where(_alternates(bids).isna() & of_firm)
    tender = bids.groupby(TENDER_KEY, sort=False).ngroup()
    due = due.where(priced.groupby([tender, bids["item"].fillna("")]).transform("any"))
    own = due.groupby([tender, bids["bidder"]]).transform("nunique")
    return of_firm & priced & (own < due.groupby(tender).transform("nunique"))


def _are_line_totals(bids: pd.DataFrame) -> bool:
    if not {"quantity", "unit_price"} <= set(bids):
        return False
    product = bids["quantity"] * bids["unit_price"]
    agrees = np.isclose(product, bids["price"], rtol=0.01)[product.notna()]
    # Variants of one supply differ in price alone.
    differ = (
        "item" in bids or (bids.groupby([*TENDER_KEY, "bidder"])["quantity"].nunique() > 1).any()
    )
    return differ and agrees.sum() > 0.9 * len(agrees)


def _repeat_their_total(bids: pd.DataFrame, remarks: Remarks) -> bool:
    """Beside each item, the price may be that of the whole bid."""
    if not {"bidder", "quantity", "unit_price"} <= set(bids) or _are_line_totals(bids):
        return False
    prices = bids["price"].groupby(bid_numbers(bids))
    repeat = (prices.count() > 1).any() and (prices.nunique() < 2).all()
    if repeat:
        remarks.notes.append("Each item repeats the price of its whole bid, which counts once.")
    return repeat


def _everyone_repeats(bids: pd.DataFrame, several: pd.Series) -> bool:
    """Some firms offer variants. Items, or lots, come from all the firms of a tender."""
    firms = bids.groupby(TENDER_KEY)["bidder"].nunique()
    repeating = several.groupby(TENDER_KEY).size()
    everyone = (repeating > 1) & (repeating == firms.reindex(repeating.index))
    return len(several) * 2 > firms.sum() or everyone.sum() > 0.1 * len(repeating)


def with_one_spelling(bids: pd.DataFrame) -> pd.DataFrame:
    """Where one row says “ALDER” or “Alder.”, Alder's items would add up to two low bids."""
    if not {"bidder", "item"} <= set(bids):
        return bids
    folded = cells.mapped(bids["bidder"], languages.plain)
    if folded.nunique() == bids["bidder"].nunique():
        return bids
    firm = [*(bids[name] for name in TENDER_KEY), folded.mask(folded == "", bids["bidder"])]
    return bids.assign(bidder=bids["bidder"].groupby(firm).transform("first"))


def bid_numbers(items: pd.DataFrame) -> pd.Series:
    key = items.columns.intersection([*TENDER_KEY, "bidder", "bid_id"]).tolist()
    return items.groupby(key, sort=False, dropna=False).ngroup()


def summed(items: pd.DataFrame, remarks: Remarks) -> pd.DataFrame:
    """A row per bid. One that lacks an item's price has no total, rather than a low one."""
    whose = [name for name in ("bidder", "bid_id") if name in items]
    if not whose:
        raise InputError(
            "Pay items are added up per bidder.", "Name that column.", "--map bidder=COLUMN"
        )
    if discounts.IS_DISCOUNT in items:
        raise InputError(
            "Discounts on pay items cannot be added up.",
            "Give each item's price, or read each item as a lot.",
            "--shape lots",
        )
    items = remarks.without(items, items[whose].isna().all(axis=1), Rejection.NO_BIDDER)
    bid = bid_numbers(items)
    items = _without_unchosen_alternates(items, bid, remarks)
    remarks.summed.append(items["row"])
    by_bid = items.groupby(bid[items.index])
    bids = by_bid.first().assign(bill=bills.from_rows(items, bid[items.index]))
    complete = by_bid["price"].count() == by_bid.size()
    for name in items.columns.intersection(["currency", "vat_included", "status"]):
        complete &= by_bid[name].nunique() < 2
    bids["price"] = by_bid["price"].sum().round(6).where(complete)
    for name in items.columns.intersection(["reserve_price", "floor_price"]):
        if (by_bid[name].nunique() > 1).any():
            bids[name] = by_bid[name].sum(skipna=False).round(6)
    if "status" in items:
        disqualified = (items["status"] == "disqualified").groupby(bid).any()
        bids["status"] = bids["status"].mask(disqualified, "disqualified")
    for name in items.columns.intersection(["submitted_at", "won"]):
        bids[name] = by_bid[name].max()
    remarks.notes.append(
        f"Added up {wording.count(len(items), 'pay item')} to {wording.count(len(bids), 'bid')}."
    )
    if not complete.all():
        remarks.notes.append(
            f"No total for {wording.count((~complete).sum(), 'bid')} with an item unpriced, or of "
            "another currency, VAT basis or status, such as that of "
            f"{example(bids, whose[0], ~complete)}."
        )
    return bids


def _alternates(items: pd.DataFrame) -> pd.Series:
    """Each item's alternate, and missing for those that every firm has to price."""
    if "alternate" not in items:
        return pd.Series(index=items.index, dtype="str")
    return items["alternate"].mask(cells.matches(items["alternate"], _NO_ALTERNATE))


def _without_unchosen_alternates(
    items: pd.DataFrame, bid: pd.Series, remarks: Remarks
) -> pd.DataFrame:
    """A firm that prices several is bound by its cheapest. Where most do, they are additions."""
    label = _alternates(items)
    if label.isna().all():
        return items
    rows = items[label.notna()].assign(bid=bid, alternate=label, priced=items["price"] > 0)
    rows["set"] = _alternate_sets(rows)
    key = [*TENDER_KEY, "set"]
    offers = rows.groupby([*key, "bid", "alternate"], as_index=False, sort=False).agg(
        price=("price", "sum"),
        begun=("priced", "any"),
        known=("price", "count"),
        size=("row", "size"),
    )
    of_bid = [offers[name] for name in (*key, "bid")]
    count = offers["begun"].groupby(of_bid).transform("sum")
    choices = offers.groupby(key)["alternate"].transform("nunique")
    exclusive = (count < choices).groupby(of_bid[:-1]).transform("mean") >= 0.5
    cost = offers["price"].where(offers["begun"] & (offers["known"] == offers["size"]))
    chosen = cost.groupby(of_bid).rank(method="first") == 1
    unchosen = offers[exclusive & ~chosen & chosen.groupby(of_bid).transform("any")]
    if not exclusive.all():
        remarks.notes.append("Alternates that most firms priced in full are added to their bids.")
    which = ["bid", "alternate"]
    dropped = rows.set_index(which).index.isin(unchosen.set_index(which).index)
    if dropped.any():
        remarks.notes.append("Of each set of alternates, a firm's cheapest counts.")
    unwanted = items.index.isin(rows.index[dropped])
    return remarks.without(items, unwanted, Rejection.UNCHOSEN_ALTERNATE)


def _alternate_sets(rows: pd.DataFrame) -> pd.Series:
    """A1 and A2 are one choice, and B1 and B2 another. So are 1A and 1B, and plain A and B."""
    stem = cells.replaced(rows["alternate"], r"\d+$|(\d) ?\pL$", r"\1")
    labels = rows["alternate"].groupby([*(rows[name] for name in TENDER_KEY), stem])
    return stem.where(labels.transform("nunique") > 1, "")
