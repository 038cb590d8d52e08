"""Whether a bid counts: by its status, by a column of yes and no, or by a footnote."""

import re

import pandas as pd

from bidscreen.bids.schema import RULED_OUT, STATUSES, TENDER_KEY
from bidscreen.intake import mapping
from bidscreen.intake.remarks import Remarks
from bidscreen.intake.table import RawTable
from bidscreen.intake.values import cells, words
from bidscreen.intake.values.cells import Values
from bidscreen.text import wording
from bidscreen.text.languages import any_of

# A place, as in 2, L2 or 2nd, and not the code DQ2.
_RANK = (
    rf"(?i)^(?:{any_of('statuses.before_rank')}\.?[ -]?)?(?P<place>\d{{1,4}})"
    f"{any_of('statuses.after_rank')}?$"
)
_MARK = r"[*^†‡¹²³]+|\(\d\)"
_LEAVES_IT_VALID = rf"(?i)^\W*{any_of('statuses.harmless_footnotes')}"


def of_column(rows: pd.DataFrame, remarks: Remarks) -> Values:
    """The `status`, and what its words say about `won` and `cancelled`."""
    if "status" not in rows:
        return {}
    text = cells.value_text(rows["status"])
    status = words.statuses(text, remarks.options.statuses)
    if (text.notna() & status.isna()).any():
        status = status.mask(status.isna() & _are_ranks(text, rows), "valid")
    if (unknown := text.notna() & status.isna()).any():
        _ask_about_words(rows, "status", text, unknown, remarks)
    decided = status.isin([words.WON, words.LOST])
    found = {"status": status.mask(decided, "valid")}
    if decided.any():
        found["won"] = (status == words.WON).astype("boolean").where(decided)
    if (called_off := status == words.CANCELLED).any():
        # Beside bids that stand, it is the one bid that was cancelled.
        stands = (found["status"] == "valid").groupby(_tenders(rows)).transform("any")
        found["status"] = found["status"].mask(called_off, "valid")
        found["status"] = found["status"].mask(called_off & stands, "withdrawn")
        found["cancelled"] = (called_off & ~stands).groupby(_tenders(rows)).transform("any")
    return found


def as_flags(
    field: str,
    text: pd.Series,
    flags: pd.Series,
    rows: pd.DataFrame,
    bidders: pd.Series | None,
    remarks: Remarks,
) -> pd.Series:
    """Complete the `flags` of a column that has other words too, where yes or no was due."""
    status = words.statuses(text.where(flags.isna()), remarks.options.statuses)
    meant = status.isin(RULED_OUT if field in RULED_OUT else [field]).astype("boolean")
    unknown = text.notna() & flags.isna() & status.isna()
    if field == words.WON and unknown.any():
        if bidders is not None and (named := text.str.lower() == bidders.str.lower()).any():
            return named.astype("boolean").where(text.notna())
        if _are_ranks(text, rows)[unknown].all():
            return (_places(text) == 1).astype("boolean").where(text.notna())
        # Such as the amount or the date of the award, beside the winner alone.
        marked = text.notna().groupby(_tenders(rows)).agg(["sum", "size"]).query("size > 1")
        if flags.isna().all() and len(marked) and marked["sum"].max() == 1 and status.isna().all():
            return text.notna().astype("boolean").where(text.notna())
        # What is the same for all bids, such as the award's date, says nothing of the winner.
        if not (text.fillna("").groupby(_tenders(rows)).nunique() > 1).any():
            return flags
    # Whatever else a tender's status says, it was not called off.
    if unknown.any() and field != words.CANCELLED:
        _ask_about_words(rows, field, text, unknown, remarks)
    return flags.fillna(meant.where(text.notna()))


def _tenders(rows: pd.DataFrame) -> list[pd.Series]:
    key = [rows[name].fillna("") for name in TENDER_KEY if name in rows]
    return key or [rows["row"]]


def _places(text: pd.Series) -> pd.Series:
    return cells.as_float(cells.parts(text, _RANK)["place"])


def _are_ranks(text: pd.Series, rows: pd.DataFrame) -> pd.Series:
    """A bid with a place counts. Status codes are numbers too, but repeat within a tender."""
    place = _places(text)
    # Some files list only the best bids, and some give 99 to one that is out.
    ranked = place.between(1, place.groupby(_tenders(rows)).transform("size").clip(lower=50))
    places = pd.concat([*_tenders(rows), place], axis="columns", ignore_index=True)[ranked]
    return ranked & (place.nunique() > 1 and places.duplicated().mean() < 0.2)


def _ask_about_words(
    rows: pd.DataFrame, field: str, text: pd.Series, unknown: pd.Series, remarks: Remarks
) -> None:
    unread = text[unknown].value_counts().index[:40].tolist()
    asked = "Does such a bid count, or was it withdrawn or disqualified?"
    answers = "WORD=valid, WORD=withdrawn or WORD=disqualified"
    if field == words.WON:
        asked, answers = "Did such a bid win?", "WORD=won or WORD=lost"
    count = wording.count(text[unknown].nunique(), "unknown status word")
    first = remarks.table.place(rows["row"][unknown].iloc[0])
    question = f"{remarks.table.name} has {count}: {mapping.in_full(unread)}"
    question += f", first “{text[unknown].iloc[0]}” in {first}." if unread[1:] else f" in {first}."
    flag = f"--status {answers}, or leave the column out with --map {field}="
    remarks.ask("statuses", f"{question} {asked}", flag, *unread)


def by_footnotes(rows: pd.DataFrame, found: Values, remarks: Remarks) -> Values:
    """A mark at a price or a name. The reading waits for an answer where that bid would win."""
    blank = pd.Series(index=rows.index, dtype="str")
    marks, status = found.pop(words.FOOTNOTE, blank), found.get("status", blank)
    changed: Values = {}
    if "bidder" in found and (at_name := cells.matches(found["bidder"], f"(?:{_MARK})$")).any():
        name = cells.parts(found["bidder"][at_name], rf"^(?P<name>.+?) ?(?P<mark>{_MARK})$")
        explained = [m for m in name["mark"].dropna().unique()[:20] if _footnote(remarks.table, m)]
        name = name[name["mark"].isin(explained)].reindex(rows.index)
        changed["bidder"] = name["name"].fillna(found["bidder"])
        marks = marks.fillna(name["mark"])
    known = {words.spelling(word): one for word, one in remarks.options.statuses.items()}
    for mark in marks.dropna().unique():
        marked = (marks == mark) & (status.fillna("valid") == "valid")
        note = _footnote(remarks.table, mark)
        answer = known.get(words.spelling(note or mark), known.get(words.spelling(mark)))
        if answer in STATUSES:
            changed["status"] = status = status.mask(marked, answer)
        elif marked.any():
            _remark_on(rows, found, marked, note, remarks)
    return changed


def _footnote(table: RawTable, mark: str) -> str | None:
    pattern = rf"^(?:\pL+: ?)?{re.escape(mark)}[ :=-]*[\pL\d(]"
    texts = (table.cells[name] for name in table.header)
    for text in map(cells.as_text, (table.aside["text"], *texts)):
        # Between two marks, a word is only stressed.
        if (found := cells.matches(text, pattern) & ~text.str.endswith(mark)).any():
            return text[found].iloc[0][:200].strip(" ,;|")
    return None


def _remark_on(
    rows: pd.DataFrame, found: Values, marked: pd.Series, note: str | None, remarks: Remarks
) -> None:
    shown = next(name for name in ("bidder", "price", "unit_price") if name in rows)
    bid = remarks.example(rows, shown, marked)
    if note is None or re.match(_LEAVES_IT_VALID, note):
        what = f"the footnote “{note}”" if note else "a footnote mark"
        remarks.notes.append(
            f"{bid} has {what}. Such a bid counts; give it a status if the footnote rules it out."
        )
        return
    text = f"In {remarks.table.name}, {bid} has a footnote mark: “{note}”. Does such a bid count?"
    flag = "--status FOOTNOTE=valid or FOOTNOTE=disqualified, giving the footnote or its mark"
    waits = _may_win(rows, found, marked)
    text += "" if waits else " It is not the lowest, and counts until that is known."
    remarks.ask("statuses", text, flag, note, waits=waits)


def _may_win(rows: pd.DataFrame, found: Values, marked: pd.Series) -> bool:
    if "price" not in found or "bidder" not in found or {"item", "quantity"} & set(rows):
        return True
    rivals = ~marked & ~cells.matches(found["bidder"], f"{words.ESTIMATE}|{words.COMPUTED}")
    if "status" in found:
        rivals &= found["status"].fillna("valid") == "valid"
    best_rival = found["price"].where(rivals).groupby(_tenders(rows)).transform("min")
    return bool((marked & ~(found["price"] > best_rival)).any())
