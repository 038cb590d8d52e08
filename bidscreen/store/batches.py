"""Adding a batch to a dataset, whole or not at all, and undoing and redoing one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from bidscreen import access
from bidscreen.bids import schema
from bidscreen.errors import InputError
from bidscreen.progress import point_of_no_return
from bidscreen.store import clocks, contents, corrections, datasets, lookalikes, replay
from bidscreen.store.batch_results import ImportResult as ImportResult
from bidscreen.store.batch_results import Reversal
from bidscreen.store.corrections import Choice, Plan
from bidscreen.store.database import Connection, has_rows, now, put
from bidscreen.store.datasets import Dataset
from bidscreen.store.tables import AS_READ, FORMAT_VERSION

OnChange = Literal["ask", Choice]


@dataclass(frozen=True, eq=False)
class Batch:
    """Bids as read.

    fields: those that its source had.
    zone_stated: the user named the time zone, rather than it following from offsets in the file.
    hashes: the SHA-256 of those of its `files` that were files.
    passed_over: in words, what its files hold that is in none of its bids.
    renumbered, accents: the answers about `lookalikes`. With None, they are asked for.
    """

    bids: pd.DataFrame
    rejected: pd.DataFrame
    fields: frozenset[str]
    files: tuple[str, ...]
    rows_read: int
    notes: tuple[str, ...] = ()
    zone_stated: bool = False
    hashes: Mapping[str, str] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()
    renumbered: str | None = "different"
    accents: str | None = "different"

    @classmethod
    def of(cls, bids: pd.DataFrame, origin: str) -> "Batch":
        """Bids made in memory, such as a checked tender, from a table with the schema's names."""
        filled = (name for name in schema.KEPT if name in bids and bids[name].notna().any())
        table = schema.conform(bids.assign(file=origin))
        return cls(table, schema.no_rejected_rows(), frozenset(filled), (origin,), len(table))


def add(
    target: Dataset | str,
    batch: Batch,
    on_change: OnChange = "ask",
    simulated: bool = False,
    shown: str | None = None,
) -> ImportResult:
    """Add to this dataset, or to the one of this name, which is created if there is none.

    `shown` is the digest of the outcome that the user decided on. If the dataset has changed
    since, so that the differences are others, they are asked about again.
    """
    access.require("import")
    if batch.bids.empty:
        raise InputError("There are no bids to store.")
    with datasets.naming_lock():
        if isinstance(target, Dataset):
            dataset = datasets.with_id(target.id) or target
        elif found := datasets.named(target):
            dataset = found
        else:
            with datasets.drafting(target, simulated) as dataset:
                return _add(dataset, batch, on_change)
    if dataset.simulated and not simulated:
        raise InputError(
            f"“{dataset.name}” is simulated.", "Keep real bids in a dataset of their own."
        )
    return _add(dataset, batch, on_change, shown)


def _add(
    dataset: Dataset, batch: Batch, on_change: OnChange, shown: str | None = None
) -> ImportResult:
    with dataset.connect() as database:
        number, matches = _receive(database, batch)
        step = replay.Step(database, "(SELECT *, true AS as_read FROM arriving)", batch.fields)
        whole = step.plan()
        unasked = on_change == "ask" and (
            whole.empty or _only_read_more_fully(database, batch, whole)
        )
        plan = whole.under("add" if on_change == "ask" else on_change)
        question = ImportResult("needs_decision", dataset, whole.differences)
        outcome = question
        if unasked or _is_answered(question, on_change, shown):
            outcome = _outcome(dataset, step, whole, plan, unasked)
        outcome = replace(outcome, passed_over=batch.passed_over, renumbered=len(matches.tenders))
        if outcome.state != "stored":
            database.execute("ROLLBACK; BEGIN")
        if outcome.state != "needs_decision":
            matches.keep(database)
        if outcome.state != "stored":
            return outcome
        step.carry_out(plan)
        database.execute(
            f"INSERT INTO received BY NAME SELECT * EXCLUDE (as_read) FROM {step.rest}"
        )
        _record(database, number, batch, outcome, replaces=on_change == "replace")
        point_of_no_return()
    access.log("imported", f"{', '.join(batch.files)} into “{dataset.name}”, as batch {number}")
    contents.prune_results(dataset)
    return outcome


def _receive(database: Connection, batch: Batch) -> tuple[int, lookalikes.Matches]:
    ((number,),) = database.execute("SELECT coalesce(max(batch), 0) + 1 FROM batches").fetchall()
    arriving = clocks.in_stored_time(database, batch.bids, batch.zone_stated)
    database.register("arriving", _as_arrow(arriving, number))
    matches = lookalikes.matches(database, batch.renumbered, batch.accents)
    if matches.tenders:
        database.register("arriving", _as_arrow(matches.applied_to(arriving), number))
    lookalikes.refuse_mangled_ids(database, "arriving")
    return number, matches


def _is_answered(question: ImportResult, on_change: OnChange, shown: str | None) -> bool:
    outdated = shown not in (None, question.digest) and len(question.differences) > 0
    return not (outdated or on_change == "ask" or (on_change == "add" and not question.can_add))


def _outcome(
    dataset: Dataset, step: replay.Step, whole: Plan, plan: Plan, unasked: bool
) -> ImportResult:
    """`whole` has every difference, and `plan` those to be put in force.

    Blanks that are filled `unasked` are stored only if the batch also brings new tenders.
    """
    counted = f"SELECT count(DISTINCT (tender_id, lot)), count(*) FROM {step.fresh}"
    ((tenders, bids),) = step.database.execute(counted).fetchall()
    if unasked and not tenders:
        return ImportResult("nothing_new", dataset, whole.differences)
    return ImportResult(
        "stored" if tenders or not plan.empty else "nothing_new",
        dataset,
        plan.differences,
        tenders_added=tenders,
        bids_added=bids + len(plan.added),
        bids_changed=plan.bids_changed,
        bids_removed=len(plan.absent),
        bids_kept=len(whole.absent) - len(plan.absent),
        values_kept=len(whole.values) - len(plan.values),
    )


def _only_read_more_fully(database: Connection, batch: Batch, plan: Plan) -> bool:
    """A file has not changed because this version finds more in it than an earlier one did.

    Format 1 kept no hashes, so one of its files is known by its name and its number of rows.
    """
    earlier = (
        "SELECT min(format), bool_or(format = 1 AND files = ? AND rows_read = ?) "
        "FROM batches WHERE undone_at IS NULL"
    )
    ((oldest, same),) = database.execute(earlier, [list(batch.files), batch.rows_read]).fetchall()
    unread = [name for name, one in schema.KEPT.items() if same or one.since > oldest]
    fills = plan.values["field"].isin(unread) & (plan.values["change"] == corrections.FILLED)
    return fills.all() and plan.added.empty and plan.absent.empty


def _record(
    database: Connection, number: int, batch: Batch, outcome: ImportResult, replaces: bool
) -> None:
    for table, rows in (("rejected", batch.rejected), ("changes", outcome.differences)):
        database.register("listed", _as_arrow(rows, number))
        database.execute(f"INSERT INTO {table} BY NAME FROM listed")
    put(
        database,
        "batches",
        batch=number,
        added_at=now(),
        format=FORMAT_VERSION,
        files=list(batch.files),
        hashes=[batch.hashes.get(name) for name in batch.files],
        fields=sorted(batch.fields),
        notes=list(batch.notes),
        replaces=replaces,
        rows_read=batch.rows_read,
        rows_rejected=len(batch.rejected),
        tenders_added=outcome.tenders_added,
        bids_added=outcome.bids_added,
        bids_changed=outcome.bids_changed,
        bids_removed=outcome.bids_removed,
    )
    database.execute("UPDATE state SET revision = uuid()")


def _as_arrow(rows: pd.DataFrame, number: int) -> pa.Table:
    return replay.as_arrow(rows.assign(batch=np.int32(number)))


def undo(dataset: Dataset, number: int) -> Reversal:
    """Leave the bids as if the batch had never been imported. It is kept aside, to be redone."""
    access.require("import")
    with dataset.connect() as database:
        if not has_rows(database, f"{AS_READ} WHERE batch = {number:d}"):
            raise InputError(f"“{dataset.name}” has no batch {number} that can be undone.")
        replay.rebuild(database, number, leave_out=True)
        reversal = _put_in_force(database, dataset, number, undone=True)
        _move(database, number, "received", "undone")
        database.execute(
            "UPDATE batches SET undone_at = ?, time_zone = ? WHERE batch = ?",
            [now(), clocks.stored_zone(database), number],
        )
    access.log("undid", f"batch {number} of “{dataset.name}”")
    contents.prune_results(dataset)
    return reversal


def redo(dataset: Dataset, number: int) -> Reversal:
    """Put an undone batch back in its place among the others."""
    access.require("import")
    with dataset.connect() as database:
        if not has_rows(database, f"undone WHERE batch = {number:d}"):
            raise InputError(f"“{dataset.name}” has no batch {number} that can be redone.")
        _refuse_other_clock(database, number)
        _move(database, number, "undone", "received")
        lookalikes.refuse_mangled_ids(database, f"received WHERE batch = {number:d}")
        database.execute("UPDATE batches SET undone_at = NULL WHERE batch = ?", [number])
        replay.rebuild(database, number, leave_out=False)
        reversal = _put_in_force(database, dataset, number, undone=False)
    access.log("redid", f"batch {number} of “{dataset.name}”")
    contents.prune_results(dataset)
    return reversal


def _move(database: Connection, number: int, source: str, target: str) -> None:
    database.execute(f"INSERT INTO {target} BY NAME FROM {source} WHERE batch = ?", [number])
    database.execute(f"DELETE FROM {source} WHERE batch = ?", [number])


def _refuse_other_clock(database: Connection, number: int) -> None:
    if not clocks.has_times(database, f"(FROM undone WHERE batch = {number:d})"):
        return
    ((zone,),) = database.execute(
        f"SELECT time_zone FROM batches WHERE batch = {number:d}"
    ).fetchall()
    if bool(zone) != bool(clocks.settle_zone(database, zone)):
        raise InputError(
            f"Of batch {number} and the bids stored since, only one has times with a time zone.",
            "Import its file again, and state the zone.",
        )


def _put_in_force(database: Connection, dataset: Dataset, number: int, undone: bool) -> Reversal:
    tenders = replay.put_in_force(database)
    database.execute("UPDATE state SET revision = uuid()")
    about = "SELECT files, (SELECT count(*) FROM bids) FROM batches WHERE batch = ?"
    ((files, bids),) = database.execute(about, [number]).fetchall()
    return Reversal(dataset, number, ", ".join(files), undone, *tenders, bids)
