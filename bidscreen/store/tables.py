"""Every table of the store, declared once. `database.connect` brings any file up to these.

A file is never read or written by column position: an upgraded one has its new columns last.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bidscreen.bids import schema

# Raise this in any release that changes a table or adds a field.
FORMAT_VERSION = 4


@dataclass(frozen=True)
class TableSchema:
    """`columns` maps a name to its SQL type. One added later may have a DEFAULT, and no more."""

    columns: Mapping[str, str]
    key: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileKind:
    """`steps` has the SQL that adapts older rows to a format, once its columns exist."""

    tables: Mapping[str, TableSchema]
    steps: Mapping[int, str] = field(default_factory=dict)


_SQL_TYPES: dict[schema.Kind, str] = {
    "text": "TEXT",
    "number": "DOUBLE",
    "degrees": "DOUBLE",
    "moment": "TIMESTAMP",
    "day": "TIMESTAMP",
    "flag": "BOOLEAN",
}
_ORIGIN = {"file": "TEXT", "row": "BIGINT", "batch": "INTEGER"}
# With a time zone, times are in UTC. Without one, they are clock times as written.
_BIDS = TableSchema(
    {name: _SQL_TYPES[one.kind] for name, one in schema.KEPT.items()}
    | dict.fromkeys(schema.TENDER_KEY, "TEXT NOT NULL")
    | _ORIGIN
    | {"bid_id": "TEXT"}
)

# SQL for every row of the standing batches, and for every file.
AS_READ = "(FROM received UNION ALL BY NAME SELECT * EXCLUDE (as_read) FROM bids WHERE as_read)"
SOURCES = "(SELECT batch, unnest(files) AS file, unnest(hashes) AS sha256 FROM batches)"

_OF_KEPT = {"entry": "INTEGER", "tender_id": "TEXT", "lot": "TEXT"}
CASE_TENDERS = TableSchema(
    _OF_KEPT
    | {"date": "TIMESTAMP", "value": "DOUBLE", "reserve_price": "DOUBLE"}
    | dict.fromkeys(["currency", "buyer", "winner", "signal"], "TEXT")
)
# `left_out` is the `Exclusion` of a bid that did not count. Formats 2 and 3 kept few of the fields.
CASE_BIDS = TableSchema(
    {name: _BIDS.columns[name] for name in (*schema.FIELDS, *schema.ORIGIN)}
    | _OF_KEPT
    | {"sha256": "TEXT", "left_out": "TEXT"}
)

# Each review of format 1 begins its tender's history, and a case if it said anything.
_REVIEWS_INTO_CASES = """
    CREATE TABLE IF NOT EXISTS reviews
        (tender_id TEXT, lot TEXT, status TEXT, note TEXT, changed_at TIMESTAMP);
    INSERT INTO review_log BY NAME SELECT *, 'not recorded' AS author FROM reviews;
    CREATE TEMP TABLE opened AS
        SELECT *, row_number() OVER (ORDER BY changed_at, tender_id, lot) AS n,
            'Tender ' || tender_id || if(lot = '', '', ', lot ' || lot) AS title
        FROM review_log WHERE status != 'new' OR note != '';
    INSERT INTO case_log BY NAME
        SELECT 4 * n + step AS id, n AS case_number, changed_at AS made_at, author,
            ['added', 'title', 'status', 'note'][step + 1] AS event,
            if(step = 0, to_json(['tender', tender_id, lot])::TEXT, '') AS about,
            [title, title, status, note][step + 1] AS text
        FROM opened, range(4) AS steps(step) WHERE text != '';
    INSERT INTO case_grounds BY NAME
        SELECT 4 * n AS entry, to_json({title: title, grounds: list_filter(
            ['Reviewed as ' || status || '.', note], lambda line: line != ''
        )}) AS body FROM opened;
    INSERT INTO case_tenders BY NAME SELECT 4 * n AS entry, tender_id, lot FROM opened;
    INSERT INTO case_bids BY NAME
        SELECT 4 * n AS entry, tender_id, lot, bidder, price, currency, bids.status, won, file, row,
            coalesce(timezone(time_zone, timezone('UTC', submitted_at)), submitted_at)
                AS submitted_at
        FROM opened JOIN bids USING (tender_id, lot), state;
    DROP TABLE reviews;
"""

# Formats 1 to 3 kept a rejected row's reason as a sentence. What is in brackets becomes its detail.
_REASONS_INTO_CODES = """
    UPDATE rejected SET reason = coalesce(code, 'other'),
        detail = coalesce(regexp_extract(sentence, pattern || '()', 1), sentence)
    FROM (SELECT DISTINCT reason AS sentence FROM rejected) LEFT JOIN (VALUES
        ('above_header', 'above the column names'),
        ('repeated_header', 'repeats the column names'),
        ('note', 'a heading or note, not a bid'),
        ('total', 'a total, not a bid'),
        ('statistic', 'a figure about the tender, not a bid'),
        ('estimate', 'an estimate, not a bid'),
        ('unchosen_alternate', 'an alternate that was not chosen, not a bid'),
        ('unpriced_item', 'a row without any price, not a bid'),
        ('in_earlier_file', 'the same bid is in an earlier file'),
        ('invitation', 'an invitation(?:, draft)? or expression of interest, not a bid'),
        ('emptied', 'a withdrawn or rejected entry with neither lot nor price, not a bid'),
        ('no_bids_listed', 'a process that lists no bids, not a bid'),
        ('too_many_cells', 'more cells than there are columns'),
        ('too_few_cells', 'fewer cells than there are columns'),
        ('cell_error', 'the (tender|lot) is a spreadsheet''s error'),
        ('rounded_id', 'a spreadsheet has rounded the tender id'),
        ('no_tender_id', 'no tender id'),
        ('no_bid_id', 'no bid id'),
        ('no_lot', 'the bid does not say which of the lots it is for'),
        ('no_item', 'no item, where items are awarded apart'),
        ('no_bidder', 'a pay item of no bidder'),
        ('no_prices', 'no bidder has a price in this row'),
        ('unread_price', 'the price is not a number'),
        ('only_linked', 'the record only links to its releases'),
        ('unmatched', 'matches no bid by (.*)'),
        ('contradicted', 'another row says otherwise for the same (.*)')
    ) AS codes(code, pattern) ON regexp_full_match(sentence, pattern)
    WHERE reason = sentence;
"""
# They also kept an open question with the flag that answers it, which a page must not show.
_NOTES_WITHOUT_FLAGS = """
    UPDATE batches SET notes = list_transform(
        notes, lambda note: regexp_replace(note, ' Answer with --[^“”]*$', '')
    );
"""

DATASET = FileKind(
    tables={
        "state": TableSchema({"revision": "TEXT", "time_zone": "TEXT"}),
        # What the batches add up to. Most rows stay `as_read`, and so are stored only here.
        "bids": TableSchema({**_BIDS.columns, "as_read": "BOOLEAN"}),
        # The other rows of the standing batches, as they were read.
        "received": _BIDS,
        "undone": _BIDS,
        # What each batch did to known tenders when it was imported.
        "changes": TableSchema(
            dict.fromkeys(
                ["tender_id", "lot", "bidder", "change", "field", "stored", "new"], "TEXT"
            )
            | {"batch": "INTEGER"}
        ),
        "rejected": TableSchema(_ORIGIN | {"text": "TEXT", "reason": "TEXT", "detail": "TEXT"}),
        "batches": TableSchema(
            {
                "batch": "INTEGER",
                "added_at": "TIMESTAMP",
                "undone_at": "TIMESTAMP",
                "files": "TEXT[]",
                "hashes": "TEXT[]",
                "fields": "TEXT[]",
                "notes": "TEXT[]",
                "replaces": "BOOLEAN",
                "rows_read": "BIGINT",
                "rows_rejected": "BIGINT",
                "tenders_added": "BIGINT",
                "bids_added": "BIGINT",
                "bids_changed": "BIGINT",
                "bids_removed": "BIGINT",
                # The format that it was read under, and so the fields that it could have.
                "format": "INTEGER",
                # The dataset's when the batch was undone, and so that of the times kept aside.
                "time_zone": "TEXT",
            },
            key=("batch",),
        ),
        "register": TableSchema(
            {name: "TEXT" if one == "str" else "TIMESTAMP" for name, one in schema.REGISTER.items()}
        ),
        "register_source": TableSchema({"file": "TEXT", "id": "TEXT"}),
        "merges": TableSchema({"spelling": "TEXT", "firm": "TEXT NOT NULL"}, key=("spelling",)),
        "review_log": TableSchema(
            dict.fromkeys(["tender_id", "lot", "status", "note", "author"], "TEXT")
            | {"changed_at": "TIMESTAMP"}
        ),
        "case_log": TableSchema(
            {"id": "INTEGER", "case_number": "INTEGER", "made_at": "TIMESTAMP"}
            | dict.fromkeys(["author", "event", "about", "text"], "TEXT"),
            key=("id",),
        ),
        # The evidence that was kept with an entry of the log.
        "case_grounds": TableSchema({"entry": "INTEGER", "body": "TEXT"}, key=("entry",)),
        "case_tenders": CASE_TENDERS,
        "case_bids": CASE_BIDS,
        "checks": TableSchema(
            dict.fromkeys(["tender_id", "lot", "tone", "headline", "detail"], "TEXT")
            | {"prices": "DOUBLE[]", "checked_at": "TIMESTAMP"},
            key=("tender_id", "lot", "checked_at"),
        ),
        # `body` is a `documents.Comparison` in JSON. A field added to it needs a default.
        "offer_comparisons": TableSchema(
            dict.fromkeys(["tender_id", "lot", "author", "body"], "TEXT")
            | {"compared_at": "TIMESTAMP"}
        ),
        "settings": TableSchema({"name": "TEXT", "body": "TEXT"}, key=("name",)),
    },
    steps={
        2: f"UPDATE batches SET format = 1; {_REVIEWS_INTO_CASES}",
        4: _REASONS_INTO_CODES + _NOTES_WITHOUT_FLAGS,
    },
)

CATALOGUE = FileKind(
    tables={
        "datasets": TableSchema(
            {"id": "TEXT", "name": "TEXT", "simulated": "BOOLEAN"}, key=("id",)
        ),
        "documents": TableSchema(
            {"kind": "TEXT", "name": "TEXT", "body": "TEXT"}, key=("kind", "name")
        ),
    }
)
