"""What importing, undoing or redoing a batch did, in numbers and in words."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from bidscreen.bids.schema import TENDER_KEY
from bidscreen.store import corrections
from bidscreen.store.corrections import MAKES, Choice
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording


@dataclass(frozen=True, eq=False)
class ImportResult:
    """differences: once stored, exactly the changes made to known tenders. Until then, all that
        is at stake.
    bids_kept, values_kept: what is stored and the batch lacks, where the choice made leaves it.
    renumbered: how many of the batch's tenders were taken for stored ones of another number.
    passed_over: in words, what its files hold that is in none of its bids.
    """

    state: Literal["stored", "nothing_new", "needs_decision"]
    dataset: Dataset
    differences: pd.DataFrame
    tenders_added: int = 0
    bids_added: int = 0
    bids_changed: int = 0
    bids_removed: int = 0
    bids_kept: int = 0
    values_kept: int = 0
    renumbered: int = 0
    passed_over: tuple[str, ...] = ()

    @property
    def undecided(self) -> bool:
        """Also with nothing new, if the batch could fill fields that an older version ignored."""
        return self.state != "stored" and len(self.differences) > 0

    @property
    def can_add(self) -> bool:
        """Whether the batch contradicts no stored value."""
        return not (self.differences["change"] == corrections.CHANGED).any()

    @property
    def choices(self) -> dict[Choice, str]:
        """The ways to go ahead, and what each does."""
        mildest: Choice = "add" if self.can_add else "correct"
        kinds = self.differences["change"]
        made = self.differences[kinds.isin(MAKES[mildest])]
        mild = corrections.effects_in_words(made) or "keeps these tenders as they are stored"
        if self.can_add and len(made) == len(kinds):
            return {mildest: mild}
        if 0 < len(made) < len(kinds):
            mild += ", and keeps the rest"
        return {mildest: mild, "replace": corrections.effects_in_words(self.differences)}

    @property
    def digest(self) -> str:
        """Stands for the differences, so that a decision holds only for those that were shown."""
        rows = pd.util.hash_pandas_object(self.differences, index=False)
        return hashlib.sha256(rows.to_numpy().tobytes()).hexdigest()

    @property
    def summary(self) -> str:
        name = f"“{self.dataset.name}”"
        if self.state == "needs_decision":
            known = wording.count(len(self.differences.drop_duplicates(TENDER_KEY)), "tender")
            return f"This batch differs from {name} in {known} already stored. Nothing was stored."
        if self.state == "stored":
            bids = _counted(
                "bid", added=self.bids_added, changed=self.bids_changed, removed=self.bids_removed
            )
            tenders = wording.count(self.tenders_added, "new tender")
            said = [f"{name}: {wording.listing([tenders, *bids])}."]
        else:
            partly = self.passed_over or self.values_kept or len(self.differences)
            held = "the bids that were read" if partly else "all of these bids"
            said = [f"{name} already holds {held}. Nothing was added."]
            if self.passed_over:
                said.append(f"Passed over: {wording.listing(self.passed_over)}.")
            if newer := wording.listing(self.differences["field"].unique()):
                said.append(f"This version reads more from the file, and can fill in: {newer}.")
        counts = {"stored bid": self.bids_kept, "stored value": self.values_kept}
        if kept := [wording.count(number, noun) for noun, number in counts.items() if number]:
            said.append(f"Kept: {wording.listing(kept)} that the batch lacks.")
        if self.renumbered:
            said.append(f"Taken as renumbered: {wording.count(self.renumbered, 'tender')}.")
        return " ".join(said)


@dataclass(frozen=True)
class Reversal:
    """What undoing or redoing a batch did. `bids` is how many the dataset now holds."""

    dataset: Dataset
    batch: int
    files: str
    undone: bool
    tenders_added: int
    tenders_changed: int
    tenders_removed: int
    bids: int

    @property
    def summary(self) -> str:
        tenders = _counted(
            "tender",
            added=self.tenders_added,
            changed=self.tenders_changed,
            removed=self.tenders_removed,
        )
        return (
            f"Batch {self.batch} is {'undone' if self.undone else 'redone'} ({self.files}): "
            f"{wording.listing(tenders) or 'no bid changed, since other batches say the same'}. "
            f"“{self.dataset.name}” now holds {wording.count(self.bids, 'bid')}."
        )


def _counted(noun: str, **numbers: int) -> list[str]:
    return [f"{wording.count(number, noun)} {verb}" for verb, number in numbers.items() if number]
