"""One search for a tender, a firm or a buyer."""

from functools import partial

import pandas as pd

from bidscreen.text import wording
from bidscreen.ui import kept, links, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset


def by_name(table: pd.DataFrame, columns: list[str], name: str = "search") -> pd.DataFrame:
    """A box that narrows a table to the rows with these words, those with no others first.

    `name` is its URL parameter.
    """
    if not (typed := kept.words("Search by name", name, icon=":material/search:", width=420)):
        return table
    found = table[pd.concat([_holds(typed, table[one]) for one in columns], axis=1).any(axis=1)]
    exact = (found[columns] == typed).any(axis=1)
    return pd.concat([found[exact], found[~exact]])


def _holds(typed: str, names: pd.Series) -> pd.Series:
    return names.astype("str").str.contains(typed, case=False, regex=False)


def show(view: ScreenedDataset, begun: str = "") -> None:
    label = "A tender's number or title, a firm or a buyer"
    typed = kept.words(label, "search", begun, icon=":material/search:", width=520)
    if not typed:
        return
    holds = partial(_holds, typed)
    tenders = view.market.tenders
    found = tenders[holds(tenders["tender_id"]) | holds(tenders["title"])]
    parties = {"firm": view.everyone.names, "buyer": tenders["buyer"].dropna().unique()}
    named = {kind: pd.Series(names, dtype="str").loc[holds] for kind, names in parties.items()}
    spelt = pd.Series(list(view.merged), dtype="str").loc[holds]
    merged = pd.Series(view.names_now(spelt), dtype="str")
    named["firm"] = pd.concat([named["firm"], merged[merged.isin(view.everyone.names)]])
    named["firm"] = named["firm"].drop_duplicates(ignore_index=True)
    counts = [
        wording.count(len(rows), kind)
        for kind, rows in {**named, "tender": found}.items()
        if len(rows)
    ]
    text.answer(f"Found {wording.listing(counts) or 'no tender, firm or buyer'}.")
    if len(spelt):
        text.hint(f"Merged, and listed under the firm's name: {wording.quoted(spelt, 5)}.")
    for kind, names in named.items():
        if len(names):
            _parties(kind, names)
    columns = {
        **tables.TENDER,
        "title": tables.words("Title"),
        "date": tables.day("Date"),
        **tables.PARTIES,
        "n_bids": tables.whole("Valid bids"),
    }
    if len(found):
        tables.show(found, columns, "found", link=links.to_tender)


def _parties(kind: str, names: pd.Series) -> None:
    tables.show(
        names.to_frame("name"),
        {"name": tables.name(kind.capitalize())},
        kind,
        link=links.to_profile(kind, "name"),
        rows=8,
    )
