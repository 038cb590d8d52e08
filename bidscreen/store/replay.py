"""How batches, as they were received, add up to bids. Each tender does so by itself."""

import threading
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from bidscreen import parallel
from bidscreen.bids import schema
from bidscreen.bids.market import compact
from bidscreen.store import clocks, corrections
from bidscreen.store.corrections import Plan
from bidscreen.store.database import Connection
from bidscreen.store.tables import AS_READ

_KEY = "USING (tender_id, lot)"
# The size of DuckDB's row groups.
_ROW_GROUP = 122_880
_NULLABLE = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype()}


def read_bids(database: Connection, source: str = "bids") -> pd.DataFrame:
    """A schema table with each bid's `batch`."""
    frame = fetch(database, f"FROM {source}")
    return schema.conform(clocks.with_zone(database, frame)).assign(batch=frame["batch"])


def read_compact(database: Connection, table: str) -> pd.DataFrame:
    """With its text as codes. Column by column, that takes a third of the memory."""
    turn = threading.Lock()

    def column(name: str) -> pd.DataFrame:
        with turn:
            values = fetch(database, f'SELECT "{name}" FROM {table}')
        return compact(values)

    # Titles take longest, so they start first.
    columns = parallel.each(column, dict.fromkeys(["title", *schema.KEPT, *schema.ORIGIN]))
    return clocks.with_zone(database, pd.concat(columns, axis="columns"))


def fetch(database: Connection, query: str) -> pd.DataFrame:
    return database.sql(query).to_arrow_table().to_pandas(types_mapper=_NULLABLE.get)


def as_arrow(rows: pd.DataFrame) -> pa.Table:
    """In record batches, each of which DuckDB can read on a thread of its own."""
    table = pa.Table.from_pandas(rows, preserve_index=False)
    return pa.Table.from_batches(table.to_batches(_ROW_GROUP), table.schema)


def _hash(fields: Collection[str] = tuple(schema.KEPT)) -> str:
    """SQL for the hash of one bid. Its sum over a tender does not depend on the order of bids."""
    names = ", ".join(f'"{name}"' for name in schema.KEPT if name in fields)
    return f"hash(hash({names}))"


def _digests(source: str, fields: Collection[str] = tuple(schema.KEPT)) -> str:
    return f"(SELECT tender_id, lot, sum({_hash(fields)}) AS digest FROM {source} GROUP BY ALL)"


@dataclass(frozen=True)
class Step:
    """Bids that arrive together, as an SQL source, and the table of bids that they go into."""

    database: Connection
    incoming: str
    fields: Collection[str]
    target: str = "bids"

    def plan(self) -> Plan:
        """For the known tenders that the step does not merely repeat.

        A growing export repeats nearly everything, which is too much to compare bid by bid.
        """
        new, old = (
            _digests(f"{side} SEMI JOIN known {_KEY}", self.fields)
            for side in (self.incoming, self.target)
        )
        self.database.execute(
            f"""
            CREATE OR REPLACE TEMP TABLE known AS
                SELECT DISTINCT tender_id, lot FROM {self.incoming} SEMI JOIN {self.target} {_KEY};
            CREATE OR REPLACE TEMP TABLE touched AS {new} EXCEPT {old}
            """
        )
        # In an order of their own, so that bids which look alike always pair up the same way.
        stored, incoming = (
            read_bids(self.database, f"{side} SEMI JOIN touched {_KEY} ORDER BY {_hash()}")
            for side in (self.target, self.incoming)
        )
        return corrections.compare(stored, incoming, self.fields)

    @property
    def fresh(self) -> str:
        """The bids of new tenders, once the step is planned. Without prices there are none."""
        priced = "price" in self.fields
        return f"(SELECT * FROM {self.incoming} ANTI JOIN known {_KEY} WHERE {priced})"

    @property
    def rest(self) -> str:
        """The incoming rows that are not `fresh`."""
        known = f"SEMI JOIN known {_KEY}" if "price" in self.fields else ""
        return f"(FROM {self.incoming} {known})"

    def carry_out(self, plan: Plan) -> None:
        if not plan.empty:
            _delete(self.database, self.target, "touched")
            self.database.register("planned", clocks.without_zone(plan.result()))
            self.database.execute(f"INSERT INTO {self.target} BY NAME FROM planned")
        self.database.execute(f"INSERT INTO {self.target} BY NAME FROM {self.fresh}")


def _delete(database: Connection, target: str, tenders: str) -> None:
    """Rows as read that are stored nowhere else move to `received`."""
    database.execute(
        f"""
        INSERT INTO received BY NAME
            SELECT * EXCLUDE (as_read) FROM {target} SEMI JOIN {tenders} {_KEY} WHERE as_read;
        DELETE FROM {target} AS bid USING {tenders} AS tender
            WHERE bid.tender_id = tender.tender_id AND bid.lot = tender.lot
        """
    )


def rebuild(database: Connection, batch: int, leave_out: bool) -> str:
    """Work out the batch's tenders anew, with or without it. Returns SQL for all the bids.

    All tenders take their first step together, then their second, and so on. So the cost follows
    from how often one tender was corrected, and not from the number of batches.
    """
    standing = _standing(database, batch if leave_out else None)
    database.register("standing", standing)
    database.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE affected AS
            SELECT DISTINCT tender_id, lot FROM {AS_READ} WHERE batch = {batch:d};
        CREATE OR REPLACE TEMP TABLE rebuilt AS FROM bids LIMIT 0;
        CREATE OR REPLACE TEMP TABLE steps AS {_STEPS}
        """
    )
    kinds = "SELECT DISTINCT step, held, replaces FROM steps ORDER BY ALL"
    for number, held, replaces in database.execute(kinds).fetchall():
        due = f"FROM steps WHERE step = {number} AND held = {held} AND replaces = {replaces}"
        incoming = f"(FROM {AS_READ} SEMI JOIN ({due}) USING (tender_id, lot, batch))"
        fields = [name for name, bit in _BITS.items() if held & bit] + schema.TENDER_KEY
        step = Step(database, incoming, fields, "rebuilt")
        step.carry_out(step.plan().under("replace" if replaces else "correct"))
    return f"(FROM bids ANTI JOIN affected {_KEY} UNION ALL BY NAME FROM rebuilt)"


def put_in_force(database: Connection) -> tuple[int, int, int]:
    """Store what `rebuild` worked out. Returns how many tenders came, changed and went."""
    counts = database.execute(
        f"""
        SELECT count(*) - count(old.digest), count(*) FILTER (old.digest != new.digest),
            count(*) - count(new.digest)
        FROM {_digests(f"bids SEMI JOIN affected {_KEY}")} AS old
        FULL JOIN {_digests("rebuilt")} AS new {_KEY}
        """
    ).fetchall()[0]
    _delete(database, "bids", "affected")
    database.execute("INSERT INTO bids BY NAME FROM rebuilt ORDER BY batch, file, row")
    return counts


_BITS = {
    name: 1 << place for place, name in enumerate(schema.KEPT) if name not in schema.TENDER_KEY
}
_BID_ID = 1 << len(schema.KEPT)


def _standing(database: Connection, without: int | None) -> pd.DataFrame:
    """The batches that are not undone. `fields` is a bit mask of the fields that each has."""
    rows = database.execute("SELECT batch, fields, replaces FROM batches WHERE undone_at IS NULL")
    listed = [
        (batch, sum(_BITS.get(name, 0) for name in fields), replaces and "price" in fields)
        for batch, fields, replaces in rows.fetchall()
        if batch != without
    ]
    types = {"batch": "int64", "fields": "int64", "replaces": "bool"}
    return pd.DataFrame(listed, columns=list(types)).astype(types)


# A row per tender and batch that can matter to it. A batch cannot if it repeats the one before,
# or if a later one replaces the tender in every field that it has had.
_STEPS = f"""
    WITH versions AS (
        SELECT tender_id, lot, batch, replaces, sum({_hash()}) AS digest,
            max(fields) + if(count(bid_id) > 0, {_BID_ID}, 0) AS held
        FROM {AS_READ} SEMI JOIN affected {_KEY} JOIN standing USING (batch)
        GROUP BY tender_id, lot, batch, replaces
    ), distinct_versions AS (
        FROM versions WINDOW so_far AS (PARTITION BY tender_id, lot ORDER BY batch)
        QUALIFY (digest, held) IS DISTINCT FROM lag((digest, held)) OVER so_far
            OR replaces > lag(replaces) OVER so_far
    ), marked AS (
        SELECT *, replaces AND held = bit_or(held) OVER so_far AS starts_anew
        FROM distinct_versions WINDOW so_far AS (PARTITION BY tender_id, lot ORDER BY batch)
    ), needed AS (
        FROM marked
        QUALIFY batch >= max(if(starts_anew, batch, 0)) OVER (PARTITION BY tender_id, lot)
    )
    SELECT *, row_number() OVER (PARTITION BY tender_id, lot ORDER BY batch) AS step FROM needed
"""
