"""What the latest batch did to the flags, the leads, and the parties of open cases."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.store import cases, contents, evidence
from bidscreen.triage.leads import Lead, counterpart
from bidscreen.triage.queue import Queue
from bidscreen.workflows.screened import ScreenedDataset
from bidscreen.workflows.screened_market import Screened
from bidscreen.workflows.snapshots import flags_of


def of_flags(before: pd.DataFrame, now: Screened) -> pd.DataFrame:
    """The earlier tenders whose flags differ, with the `change`, and the flags `then` and `now`."""
    number = now.market.numbers_of(before)
    present = np.append(now.queue.column("flag_set"), 0)[number]
    differs = before["flag_set"].to_numpy() != present
    new = flags_of(now.queue.numbered(number[differs]))
    rows = before[differs].merge(new, "left", TENDER_KEY, suffixes=("", "_now"))
    more = rows["signs_now"].fillna(0) - rows["signs"]
    change = pd.Series("With other flags", rows.index).case_when(
        [
            (rows["signs"] == 0, "Newly flagged"),
            (more == -rows["signs"], "No longer flagged"),
            (more > 0, "Stronger"),
            (more < 0, "Weaker"),
        ]
    )
    return (
        rows[TENDER_KEY]
        .assign(change=change, then=rows["signal"], now=rows["signal_now"])
        .sort_values("change", kind="stable")
    )


def of_leads(before: Sequence[Lead], now: Sequence[Lead]) -> Iterator[str]:
    for lead in now:
        old = counterpart(lead.key, lead.firms, before)
        if old is None:
            yield f"New ({lead.standing.lower()}): {lead.who}. {lead.extent} {lead.facts[0].text}"
        elif lead.strong != old.strong:
            change = "Stronger" if lead.strong else "Weaker"
            yield f"{change} (now {lead.standing.lower()}): {lead.who}. {lead.extent}"
        elif len(lead.tenders) > len(old.tenders) and lead.strength > old.strength:
            yield f"Stronger (it had {len(old.tenders):,} tenders): {lead.who}. {lead.extent}"
    for old in before:
        if counterpart(old.key, old.firms, now) is None:
            yield f"Vanished ({old.standing.lower()}): {old.who}."


def of_cases(now: ScreenedDataset, new: Queue, batch: int) -> dict[str, Queue]:
    """By case, the new tenders of the firms and buyers that it held when the batch came."""
    found = {}
    came = contents.history(now.dataset).set_index("batch")["added_at"][batch]
    for case in (case for case in cases.list_all(now.dataset) if case.is_open):
        earlier = {entry.about for entry in case.history if entry.made_at <= came}
        entries = [entry.id for entry in case.held.values() if entry.about in earlier]
        firms, buyers = evidence.parties(now.dataset, entries)
        named = now.names_now(firms)
        if (named or buyers) and (own := new[now.tenders_of(named, buyers)[new.numbers]]):
            found[f"Case {case.number}, {case.title}"] = own.in_order()
    return found
