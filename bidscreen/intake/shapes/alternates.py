"""Pay items outside the base bid: ways to do one part of the work, of which each firm prices one,
and additions that the buyer may take or leave."""

import pandas as pd

from bidscreen.bids.rejections import Rejection
from bidscreen.intake import vocabulary
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, words
from bidscreen.text.languages import any_of

_NONE = f"(?i)^{any_of('labels.no_alternate')}$"
_WORD = any_of("labels.alternates")
_HEADING = rf"(?i)(?:^|\PL){_WORD}(?:\PL|$)"
# An item may be an “Alternate pipe”, so here it takes a number.
_NUMBERED = rf"(?i)^\W*(?P<label>{_WORD}\.? ?(?:no\.? ?|#)?(?:\d+\pL?|\pL\d*))(?:\W|$)"


def labels(items: pd.DataFrame) -> pd.Series:
    """Each item's alternate, and missing for those that every firm has to price."""
    if "alternate" not in items:
        return pd.Series(index=items.index, dtype="str")
    return items["alternate"].mask(cells.matches(items["alternate"], _NONE))


def sections(items: pd.DataFrame, layout: Layout) -> pd.Series:
    """The alternate that an item's own cells name, or the section or heading that it is under."""
    table = layout.table.cells
    named = [c for c in (*layout.unused, layout.columns.get("item", "")) if c in table]
    label = pd.Series(index=items.index, dtype="str")
    for column in (c for c in named if table[c].dtype.kind == "O"):
        distinct = cells.as_text(table[column].drop_duplicates())
        if not cells.matches(distinct, _HEADING).any():
            continue
        text, of_sections = cells.as_text(table[column]), vocabulary.hints_at("section", column)
        own = cells.parts(text, _NUMBERED)["label"]
        # A heading is no item itself, and holds until the next row that is none.
        starts = (text.notna() & of_sections) | ~table.index.isin(items["row"])
        heads = cells.matches(text, _HEADING) & ~cells.matches(text, words.NAMES_A_SUM)
        above = pd.DataFrame({"label": text.where(heads, ""), "row": table.index}).where(starts)
        above = above.ffill().reindex(items["row"]).set_axis(items.index)
        # A heading above a bid's first row is that of an earlier bid.
        its_own = above["row"] > items["row"].groupby(items["bid"]).transform("min")
        its_own |= of_sections and above["row"].isin(items["row"])
        label = label.fillna(above["label"].where(its_own & (above["label"] != "")))
        label = label.fillna(own.reindex(items["row"]).set_axis(items.index))
    return label


def without_unchosen(items: pd.DataFrame, label: pd.Series, remarks: Remarks) -> pd.DataFrame:
    """A firm that prices several is bound by its cheapest. Where most do, they are additions."""
    answer, is_declared = remarks.options.alternates, "alternate" in items
    if label.isna().all():
        return items
    rows = items[label.notna()].assign(alternate=label, priced=items["price"] > 0)
    # A1 and A2 are one choice, and B1 and B2 another. So are 1A and 1B, and plain A and B.
    stem = cells.replaced(rows["alternate"], r"\d+$|(\d) ?\pL$", r"\1")
    alike = rows["alternate"].groupby([rows["contest"], stem]).transform("nunique")
    rows["set"] = stem.where(alike > 1, "")
    offers = rows.groupby(["contest", "set", "bid", "alternate"], as_index=False, sort=False).agg(
        price=("price", "sum"),
        begun=("priced", "any"),
        known=("price", "count"),
        size=("row", "size"),
    )
    of_bid = [offers[name] for name in ("contest", "set", "bid")]
    count = offers["begun"].groupby(of_bid).transform("sum")
    choices = offers.groupby(["contest", "set"])["alternate"].transform("nunique")
    exclusive = (count < choices).groupby(of_bid[:-1]).transform("mean") >= 0.5
    exclusive &= is_declared or answer == "add"
    cost = offers["price"].where(offers["begun"] & (offers["known"] == offers["size"]))
    chosen = cost.groupby(of_bid).rank(method="first") == 1
    unchosen = exclusive & ~chosen & chosen.groupby(of_bid).transform("any")
    if unchosen.any():
        remarks.notes.append("Of each set of alternates, a firm's cheapest counts.")
    if not exclusive.all() and not answer:
        first = rows["alternate"] == offers["alternate"][~exclusive].iloc[0]
        text = (
            f"{remarks.table.name} has items that may be outside the base bid, such as those of "
            f"{remarks.example(rows, 'alternate', first)}. Are they part of what is awarded?"
        )
        remarks.ask("alternates", text, "--alternates skip or --alternates add")
    which, unchosen = ["bid", "alternate"], unchosen | (~exclusive & (answer != "add"))
    dropped = rows.set_index(which).index.isin(offers[unchosen].set_index(which).index)
    dropped = items.index.isin(rows.index[dropped])
    return remarks.without(items, dropped, Rejection.UNCHOSEN_ALTERNATE)
