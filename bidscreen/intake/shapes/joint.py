"""Joint bids that a file lists once for each member, which look like rivals at one price."""

import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.intake import vocabulary
from bidscreen.intake.shapes.layout import Layout
from bidscreen.intake.values import cells, words
from bidscreen.text import wording


def notes(bids: pd.DataFrame, layout: Layout) -> list[str]:
    table = layout.table
    free = (name for name in table.header if name not in layout.columns.values())
    column = next((name for name in free if vocabulary.hints_at("joint_bid", name)), None)
    if column is None:
        return []
    mark = cells.value_text(table.cells[column])
    mark = mark.mask(words.flags(mark).eq(False).fillna(False))
    key = list(bids.columns.intersection(TENDER_KEY))
    marked = bids[[*key, "price"]].assign(mark=mark.reindex(bids["row"]).array)
    marked = marked.dropna(subset=["price", "mark"])
    repeats = marked[marked.duplicated()]
    if repeats.empty:
        return []
    tenders = wording.count(len(repeats[key].drop_duplicates()), "tender")
    return [
        f"In {tenders}, rows with the same “{column}” have the same price. They count as rivals "
        "with identical bids. If they are the members of one joint bid, keep one row for each bid."
    ]
