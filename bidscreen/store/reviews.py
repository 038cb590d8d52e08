"""Each tender's status, notes and saved checks. Kept by tender id, so they outlive batches.

Every review is added to a log, and the latest is the one in force. One without a note
leaves the note before it in force.
"""

from dataclasses import asdict, dataclass, field, fields
from datetime import datetime

import pandas as pd

from bidscreen import access
from bidscreen.bids.schema import TENDER_KEY
from bidscreen.errors import InputError
from bidscreen.store.database import now, put
from bidscreen.store.datasets import Dataset
from bidscreen.text.wording import Tone

STATUSES = ("new", "in review", "cleared", "referred")
_TEXTS = dict.fromkeys(["tender_id", "lot", "status", "note", "author"], "str")
_IN_FORCE = """
    SELECT tender_id, lot, arg_max(COLUMNS(['status', 'author', 'changed_at']), rowid),
        coalesce(arg_max(note, rowid), '') AS note
    FROM review_log GROUP BY tender_id, lot
"""
_AS_SEEN = "seen.status = coalesce(stored.status, 'new')"


def of(dataset: Dataset) -> pd.DataFrame:
    """A row per reviewed tender."""
    with dataset.connect() as database:
        return database.execute(_IN_FORCE).df().astype(_TEXTS)


def history(dataset: Dataset, tender_id: str, lot: str) -> pd.DataFrame:
    """The latest first."""
    query = "SELECT * FROM review_log WHERE tender_id = ? AND lot = ? ORDER BY rowid DESC"
    with dataset.connect() as database:
        return database.execute(query, [tender_id, lot]).df().astype(_TEXTS)


def of_tender(dataset: Dataset, tender_id: str, lot: str) -> tuple[str, str]:
    """Its status and latest note."""
    rows = history(dataset, tender_id, lot)
    return next(iter(rows["status"]), STATUSES[0]), next(iter(rows["note"].dropna()), "")


def record(
    dataset: Dataset, tender_id: str, lot: str, status: str | None, note: str | None
) -> None:
    record_all(dataset, pd.DataFrame({"tender_id": [tender_id], "lot": lot}), status, note)


def record_all(
    dataset: Dataset, tenders: pd.DataFrame, status: str | None, note: str | None
) -> int:
    """None leaves the status or the note as it is. Returns how many tenders were reviewed.

    Where `tenders` has the `status` that the user saw, a new one goes only to those that still
    have it.
    """
    access.require("decide")
    if status not in (None, *STATUSES):
        raise InputError(f"A review's status is one of: {', '.join(STATUSES)}.")
    guarded = bool(status) and "status" in tenders
    with dataset.connect() as database:
        database.register("seen", tenders.filter([*TENDER_KEY, "status"]))
        ((count,),) = database.execute(
            f"""
            INSERT INTO review_log (tender_id, lot, status, note, author, changed_at)
            SELECT tender_id, lot, coalesce(?, stored.status, 'new'), ?, ?, ?
            FROM seen LEFT JOIN ({_IN_FORCE}) AS stored USING (tender_id, lot)
            WHERE {_AS_SEEN if guarded else "true"}
            """,
            [status, note, access.user().name, now()],
        ).fetchall()
    if count:
        which = tenders["tender_id"].iloc[0] if len(tenders) == 1 else f"{count:,} tenders"
        access.log("decided", f"{dataset.name}: {which}: {status or 'a note'}")
    return count


@dataclass(frozen=True)
class SavedCheck:
    """`detail` names the benchmark. `prices` are those that counted, lowest first."""

    tone: Tone
    headline: str
    detail: str
    prices: list[float]
    checked_at: datetime = field(default_factory=now)


def record_check(dataset: Dataset, tender_id: str, lot: str, check: SavedCheck) -> None:
    """Earlier checks stay, so that a second, milder one cannot wipe out a red light."""
    earlier = checks_of(dataset, tender_id, lot)
    if any((one.headline, one.prices) == (check.headline, check.prices) for one in earlier):
        return
    with dataset.connect() as database:
        put(database, "checks", tender_id=tender_id, lot=lot, **asdict(check))


def checks_of(dataset: Dataset, tender_id: str, lot: str) -> list[SavedCheck]:
    """The latest first."""
    columns = ", ".join(column.name for column in fields(SavedCheck))
    query = f"SELECT {columns} FROM checks WHERE tender_id = ? AND lot = ? ORDER BY checked_at DESC"
    with dataset.connect() as database:
        return [SavedCheck(*row) for row in database.execute(query, [tender_id, lot]).fetchall()]
