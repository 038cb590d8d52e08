"""The rows of a dataset's files that are in no bid, less those that a later batch has mended."""

import pandas as pd

from bidscreen.bids import schema
from bidscreen.bids.rejections import HARMLESS, Rejection
from bidscreen.store.corrections import FILLED
from bidscreen.store.database import Connection
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording

# A growing export repeats its bad rows. Each is listed for the first batch that had it.
_LISTED = """
    CREATE OR REPLACE TEMP TABLE listed AS
    SELECT rejected.rowid AS id, file, row, text, reason, detail, batch,
        list_contains(fields, 'price') AND NOT list_contains($of_joining, reason) AS priced
    FROM rejected JOIN batches USING (batch) WHERE undone_at IS NULL
    QUALIFY batch = min(batch) OVER (PARTITION BY text, reason, detail)
"""
# Reasons that only a row of details to be joined can have.
_OF_JOINING = [Rejection.UNMATCHED, Rejection.CONTRADICTED]
# Only a row's text is kept, so a later bid is known for its mended form by the cells in that text:
# by tender and bidder or, where the row names no stored tender, by bidder and price.
_CANDIDATES = r"""
    WITH rows AS (
        SELECT *, regexp_split_to_array(trim(text), ' *[,;|\t] *') AS parts
        FROM listed WHERE NOT list_contains($harmless, reason)
    ), cells AS (SELECT *, unnest(parts) AS cell FROM rows
    ), later AS (
        SELECT rowid AS id, true AS priced, tender_id, lot, bidder, price, batch FROM bids
        UNION ALL
        SELECT -1 - min(changes.rowid), false, tender_id, lot, bidder, NULL, batch
        FROM changes JOIN batches USING (batch) WHERE undone_at IS NULL AND change = $filled
        GROUP BY ALL
    ), pairs AS (
        SELECT cells, later FROM cells JOIN later ON cell = tender_id
        UNION ALL
        SELECT cells, later FROM cells JOIN later ON try_cast(cell AS DOUBLE) = price
        WHERE bidder IS NOT NULL
            AND cells.id NOT IN (SELECT id FROM cells SEMI JOIN bids ON cell = tender_id)
    )
    SELECT DISTINCT cells.id, later.id FROM pairs
    WHERE later.batch > cells.batch AND later.priced = cells.priced
        AND (later.lot = '' OR list_contains(cells.parts, later.lot))
        AND (later.bidder IS NULL OR regexp_matches(
            cells.text, '(?i)(^|[,;|\t]) *' || regexp_escape(later.bidder) || ' *($|[,;|\t])'
        ))
    ORDER BY ALL
"""


def rows(dataset: Dataset) -> pd.DataFrame:
    """`unreadable` is False for a title, a total and the like, of which nothing is lost."""
    with dataset.connect() as database:
        database.execute(_LISTED, {"of_joining": _OF_JOINING})
        listed = database.execute("FROM listed ORDER BY batch, file, row").df()
        if len(listed):
            listed = listed[~listed["id"].isin(_mended(database))]
    listed = listed[[*schema.REJECTED, "batch"]].astype(schema.REJECTED).reset_index(drop=True)
    return listed.assign(unreadable=~listed["reason"].isin(HARMLESS))


def described(listed: pd.DataFrame) -> str:
    counts = listed["unreadable"].value_counts()
    words = {
        True: "Could not be read as bids",
        False: "Titles, totals and the like, which are no bids",
    }
    return " ".join(
        f"{words[kind]}: {wording.count(counts.loc[kind], 'row')}."
        for kind in words
        if kind in counts.index
    )


def _mended(database: Connection) -> set[int]:
    """One bid mends one row."""
    pairs = database.execute(_CANDIDATES, {"harmless": list(HARMLESS), "filled": FILLED})
    mended, used = set(), set()
    for row, bid in pairs.fetchall():
        if row not in mended and bid not in used:
            mended.add(row)
            used.add(bid)
    return mended
