"""A case with all the evidence that it holds."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bidscreen.bids.schema import FIELDS, SIMULATED_FIRM, TENDER_KEY
from bidscreen.store import cases
from bidscreen.store.cases import Case, CaseEvidence
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording

_ORIGIN = {"file": "Source file", "row": "Row", "sha256": "SHA-256 of the file"}


@dataclass(frozen=True, eq=False)
class CaseFile:
    """It holds at least one subject. A tender that several share counts once, as last kept."""

    dataset: Dataset
    case: Case

    @cached_property
    def evidence(self) -> list[CaseEvidence]:
        held = self.case.held.items()
        return [cases.kept_evidence(self.dataset, entry.id, subject) for subject, entry in held]

    @cached_property
    def tenders(self) -> pd.DataFrame:
        """`kept` is the entry whose evidence a tender's row and bids are taken from."""
        rows = self._together([one.tenders for one in self.evidence])
        return rows[rows["kept"] == rows.groupby(TENDER_KEY)["kept"].transform("max")]

    @cached_property
    def bids(self) -> pd.DataFrame:
        """In the order of `tenders`."""
        rows = self._together([one.bids for one in self.evidence])
        return self.tenders[[*TENDER_KEY, "kept"]].merge(rows).drop(columns="kept")

    def _together(self, tables: list[pd.DataFrame]) -> pd.DataFrame:
        """Two checks without a tender number are not of one tender."""
        parts = [
            rows.replace({"tender_id": {"": f"No number ({place + 1})"}}).assign(kept=entry.id)
            for place, (entry, rows) in enumerate(zip(self.case.held.values(), tables, strict=True))
        ]
        return pd.concat(parts, ignore_index=True)

    @property
    def labelled_bids(self) -> pd.DataFrame:
        return self.bids.rename(columns={n: one.label for n, one in FIELDS.items()} | _ORIGIN)

    @property
    def simulated(self) -> bool:
        return self.dataset.simulated or bool(
            self.bids["bidder"].str.startswith(SIMULATED_FIRM).any()
        )

    @property
    def facts(self) -> dict[str, str]:
        tenders, dates = self.tenders, self.tenders["date"].dropna()
        awards = tenders.dropna(subset="value")
        value = awards["value"].groupby(awards["currency"].fillna("")).sum().to_dict()
        days = dates.sort_values().dt.strftime("%Y-%m-%d").unique().tolist()
        facts = {
            "Tenders": f"{len(tenders):,}",
            "Awarded": wording.sums(value),
            "Dates": " to ".join(days[:1] + days[1:][-1:]),
        }
        return {label: fact for label, fact in facts.items() if fact}

    @property
    def explanations(self) -> dict[str, str]:
        """Each innocent explanation, with what was done about it."""
        causes = (cause for one in self.evidence for cause in one.innocent)
        return dict.fromkeys(causes, "") | self.case.explained
