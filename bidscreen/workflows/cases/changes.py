"""What has become of a case's evidence since it was kept."""

import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.store.evidence import Evidence
from bidscreen.text import wording
from bidscreen.workflows.cases import gathering
from bidscreen.workflows.screened import ScreenedDataset

_MOST_NAMED = 5
_OF_BID = [*TENDER_KEY, "bidder", "price", "currency", "submitted_at", "status", "won"]


def since(kept: Evidence, view: ScreenedDataset) -> list[str]:
    """Empty where nothing has changed. A check is of typed bids, which no batch changes."""
    if kept.subject.kind == "check":
        return []
    if (now := gathering.gather(view, kept.subject, kept.firms)) is None:
        gone = "a lead" if kept.subject.kind == "lead" else "in the dataset"
        return [f"It is no longer {gone}."]
    if not kept.settings:
        return [f"Now: {ground}" for ground in now.grounds]
    both = kept.tenders.merge(now.tenders, "outer", TENDER_KEY, indicator=True)
    stayed = both[both["_merge"] == "both"]
    bids = pd.concat([one.bids[_OF_BID].drop_duplicates() for one in (kept, now)])
    # Only once they are together, since a time's text depends on the others in its column.
    bids = bids.astype("str")
    kinds = {
        "New": both[both["_merge"] == "right_only"],
        "No longer among its tenders": both[both["_merge"] == "left_only"],
        "With other bids than before": stayed.merge(
            bids.drop_duplicates(keep=False)[TENDER_KEY].drop_duplicates()
        ),
        "With other flags than before": stayed[stayed["signal_x"] != stayed["signal_y"]],
    }
    return [
        *(f"{kind}: {_named(rows)}." for kind, rows in kinds.items() if len(rows)),
        *(f"Now: {ground}" for ground in now.grounds if ground not in kept.grounds),
    ]


def _named(tenders: pd.DataFrame) -> str:
    names = map(wording.tender_name, tenders["tender_id"], tenders["lot"])
    return wording.listing(names, most=_MOST_NAMED)
