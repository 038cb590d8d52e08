"""A bid's bill: its pay items, with their quantities and unit prices.

A bill is one text value of its bid, with a line per item and tabs between item, quantity and unit
price. So it is stored, corrected, undone and fingerprinted as any other value is. The lines are
sorted, which makes equal bills equal texts.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from bidscreen import parallel
from bidscreen.bids import grouping
from bidscreen.text import wording

_TEXT = pa.large_string()
_COLUMNS = {
    "item": pa.dictionary(pa.int32(), pa.string()),
    "quantity": pa.float64(),
    "unit_price": pa.float64(),
}


def from_rows(rows: pd.DataFrame, bid: pd.Series) -> pd.Series:
    """The bill of each number in `bid`, from rows with any of `item`, `quantity`, `unit_price` and
    `price`. Items without names are numbered, and one without a quantity is a lump sum."""
    amounts = rows.reindex(columns=["quantity", "unit_price", "price"])
    quantity = amounts["quantity"]
    unit_price = amounts["unit_price"].fillna(
        amounts["price"] / quantity.fillna(1).replace(0, np.nan)
    )
    if "item" in rows:
        names = rows["item"]
    else:
        # By quantity, so that rivals' numbers agree however their rows are sorted.
        place = quantity.groupby(bid).rank(method="first", ascending=False, na_option="bottom")
        names = place.astype(int).astype("str")
    item, distinct = pd.factorize(names.fillna(""), sort=True)
    numbers = [values.to_numpy(float).round(8) + 0.0 for values in (quantity, unit_price)]
    line = bid.to_numpy(np.int64) * len(distinct) + item
    order = grouping.stable_order(line)
    again = grouping.recurs(line[order])
    order[again] = order[again][np.lexsort([key[order[again]] for key in (*numbers[::-1], line)])]
    labels = pa.array(distinct.str.replace(r"[\t\r\n]", " ", regex=True), _TEXT).take(item[order])
    cells = parallel.each(lambda one: pa.array(one[order], from_pandas=True).cast(_TEXT), numbers)
    tab, newline = (pa.scalar(mark, _TEXT) for mark in "\t\n")
    lines = pc.binary_join_element_wise(labels, *cells, tab, null_handling="replace")
    owner = bid.to_numpy()[order]
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    bills = pc.binary_join(pa.LargeListArray.from_arrays([*starts, len(owner)], lines), newline)
    return pd.Series(bills, dtype="str").set_axis(owner[starts])


def items_of(bills: pd.Series) -> pd.DataFrame:
    """A row per pay item: `bill` (a position in `bills`), `item`, `quantity` and `unit_price`."""
    sizes = (bills.str.count("\n") + 1).fillna(0).to_numpy(int)
    # A first line of its own, since the parser would drop a byte order mark and refuse no text.
    text = "\n".join(["\t".join(_COLUMNS), *bills.dropna(), ""]).encode()
    items = csv.read_csv(
        pa.BufferReader(text),
        parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
        convert_options=csv.ConvertOptions(column_types=_COLUMNS),
    )
    return items.to_pandas().assign(bill=np.repeat(np.arange(len(bills)), sizes))


def unlike(bills: pd.Series, others: pd.Series) -> pd.Series:
    """In words, the size of each bill, and its first lines that the one beside it lacks."""

    def described(bill: str, other: str) -> str:
        lines, known = bill.split("\n"), set(other.split("\n"))
        own = ["{}: {} at {}".format(*line.split("\t")) for line in lines if line not in known]
        size = wording.count(len(lines), "item")
        return f"{size}, with {wording.listing(own, most=3)}" if other and own else size

    pairs = zip(bills.fillna(""), others.fillna(""), strict=True)
    words = [described(bill, other) if bill else None for bill, other in pairs]
    return pd.Series(words, bills.index, "str")
