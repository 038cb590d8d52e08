"""A model's card as tables that read the same on a page and in a terminal."""

from typing import Any

import pandas as pd

from bidscreen.analyses.cartels.learning.model import FEATURE_SETS, LEARNERS, Model

_MEASURES = {"correct": "Classified correctly", "f1": "F1", "auc": "AUC"}
IN_WORDS = ("Learner", "Features", "Chosen")


def later_table(model: Model) -> pd.DataFrame:
    card = model.card
    chosen = (card["learner"], card["features"])
    return pd.DataFrame(
        {"Learner": LEARNERS[row["learner"]], "Features": FEATURE_SETS[row["features"]]}
        | {label: f"{row[name]:.3f}" for name, label in _MEASURES.items()}
        | {"Chosen": "Yes" if (row["learner"], row["features"]) == chosen else ""}
        for row in card["later"]["results"]
    )


def splits_table(model: Model) -> pd.DataFrame:
    """With the paper's figures beside ours, where the card has them."""
    paper = {row["learner"]: row for row in model.card.get("paper", [])}
    rows = []
    for ours in model.card["random"]:
        row, theirs = {"Learner": LEARNERS[ours["learner"]]}, paper.get(ours["learner"], {})
        for name, label in _MEASURES.items():
            row[label] = _with_interval(ours[name])
            if name in theirs:
                row[f"Published: {label if label == 'F1' else name}"] = _with_interval(theirs[name])
        rows.append(row)
    return pd.DataFrame(rows)


def provenance(model: Model) -> dict[str, str]:
    card = model.card
    told = {
        "Source": card.get("source"),
        "Terms": card.get("terms"),
        "Sample": " ".join([_sample(card["sample"]), card.get("sampling", "")]).strip(),
        "Scope": card.get("scope", "It applies to markets like the one that it was fitted on."),
    }
    return {label: words for label, words in told.items() if words}


def _sample(sample: dict[str, Any]) -> str:
    words = f"{sample['rigged']:,} rigged and {sample['honest']:,} honest tenders"
    if "first_year" in sample:
        words += f" from {sample['first_year']} to {sample['last_year']}"
    if sample["used"] < sample["rigged"] + sample["honest"]:
        words += f", of which {sample['used']:,} were drawn for the fit"
    if sample["unlabelled"]:
        words += f"; {sample['unlabelled']:,} more had no label"
    return words + "."


def _with_interval(figures: list[float]) -> str:
    return "{:.2f} ({:.2f} to {:.2f})".format(*figures)
