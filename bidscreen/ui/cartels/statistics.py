"""The tested tenders in figures, and what each learner would flag among them."""

import pandas as pd

from bidscreen.analyses.cartels import descriptives
from bidscreen.analyses.cartels.learning import side_by_side
from bidscreen.analyses.cartels.learning.model import LEARNERS, Model
from bidscreen.analyses.cartels.result import CartelResult
from bidscreen.ui import memory, tables, text
from bidscreen.workflows.screened import ScreenedDataset


def show(view: ScreenedDataset, result: CartelResult) -> None:
    tested = result.tenders["score"].notna().to_numpy() & view.selected
    if model := result.settings.model:
        _learners(view, result, model)
    text.heading("Tested tenders by year and procedure")
    years = memory.remember(view, "years", lambda: descriptives.by_year(view.market, tested))
    _by_procedure(years, "Year")
    text.heading("Their bids")
    bids = memory.remember(view, "bid figures", lambda: descriptives.of_bids(view.market, tested))
    _by_procedure(bids, "Figure")


def _by_procedure(table: pd.DataFrame, first: str) -> None:
    """Procedures are users' text, so they are labels only, and the columns go by number."""
    columns = {str(n): tables.figure(name) for n, name in enumerate(table)}
    rows = table.set_axis(list(columns), axis="columns").reset_index(names="row")
    tables.show(rows, {"row": tables.words(first)} | columns, f"cartels_{first}", rows=20)


def _learners(view: ScreenedDataset, result: CartelResult, model: Model) -> None:
    own = LEARNERS[model.card["learner"]].lower()
    text.heading(
        "What each learner would flag",
        f"The flags on this page are those of the {own}. The others were fitted on the same "
        "tenders, without calibration. Where they disagree, a flag is less certain."
        if "others" in model.document
        else f"This model holds only its {own}. Train it again to compare all learners.",
    )
    table = memory.remember(
        view, "learners", lambda: side_by_side.counts(model, result, view.market, view.selected)
    )
    columns = {
        "learner": tables.words("Learner"),
        "threshold": tables.decimal("From a probability of"),
        "flagged": tables.whole("Flagged"),
        "share": tables.share("Share of those tested"),
        "agreed": tables.whole("Also flagged on this page"),
    }
    tables.show(table, columns, "cartels_learners")
