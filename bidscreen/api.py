"""The Python API. A `source` is a pandas DataFrame, a file, or the name of a stored dataset.

Further keywords say how to read a file or DataFrame; `ReadOptions` lists them. For example,
`columns={"price": "Amount"}` names a field's column, and `register=` adds a register of firms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

import pandas as pd

from bidscreen import paths
from bidscreen.analyses.cartels import CartelResult
from bidscreen.analyses.cartels.learning.training import Training, TrainSettings
from bidscreen.analyses.damages import Worksheet
from bidscreen.analyses.firms import GroupResult, Scores
from bidscreen.analyses.firms.links import Links
from bidscreen.analyses.leakage import paper
from bidscreen.analyses.leakage.result import Estimate
from bidscreen.analyses.market import MarketResult
from bidscreen.bids import schema
from bidscreen.bids.filters import Filters
from bidscreen.documents.matching import compare_documents as compare_documents
from bidscreen.errors import InputError as InputError
from bidscreen.intake import ReadOptions, listings
from bidscreen.intake.options import ReadKeywords
from bidscreen.report import documents, tables, worksheet
from bidscreen.simulate import simulate_market as simulate_market
from bidscreen.store import backup, batches, contents, datasets
from bidscreen.store.batch_results import ImportResult, Reversal
from bidscreen.store.batches import OnChange
from bidscreen.triage import flag_tables
from bidscreen.triage.leads import Lead
from bidscreen.workflows import importing, model_library
from bidscreen.workflows.cases import file as case_file
from bidscreen.workflows.checking import check_tender as check_tender
from bidscreen.workflows.importing import Origin
from bidscreen.workflows.screened_market import ScreenedMarket


def read_bids(source: Origin, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
    """The bids as understood, under the field names, including those that will not count."""
    return importing.bids_of(source, ReadOptions.of(reading))[list(schema.FIELDS)]


def export_bids(source: Origin, out: str | Path, **reading: Unpack[ReadKeywords]) -> None:
    """Write the bids as understood to a .csv or .xlsx file."""
    paths.refuse_overwriting(out, source)
    tables.write(listings.exported(read_bids(source, **reading)), Path(out))


def read_items(source: Origin, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
    """A row per pay item: `tender_id`, `lot`, `bidder`, `item`, `quantity` and `unit_price`."""
    return listings.pay_items(importing.bids_of(source, ReadOptions.of(reading)))


def export_items(source: Origin, out: str | Path, **reading: Unpack[ReadKeywords]) -> None:
    """Write the pay items to a .csv or .xlsx file."""
    paths.refuse_overwriting(out, source)
    tables.write(read_items(source, **reading), Path(out))


def import_bids(
    source: Origin | Sequence[str | Path],
    dataset: str | None = None,
    on_change: OnChange = "ask",
    **reading: Unpack[ReadKeywords],
) -> ImportResult:
    """Add a batch. To change stored tenders, `on_change` must be "add", "correct" or "replace".

    Without a `dataset`, it goes where the last file with these columns went.
    """
    if on_change not in get_args(OnChange):
        raise InputError("on_change must be ask, add, correct or replace.")
    outcome = importing.import_files(source, dataset, ReadOptions.of(reading), on_change)
    if outcome.state == "needs_decision":
        remedies = [
            f'on_change="{choice}" {effects}.' for choice, effects in outcome.choices.items()
        ]
        differences = outcome.differences.head(10).fillna("").to_string(index=False)
        raise InputError("\n".join([outcome.summary, *remedies, differences]))
    return outcome


def import_register(source: Origin, dataset: str, **reading: Unpack[ReadKeywords]) -> str:
    """Make it the dataset's register, in the place of any other. Says what it matched."""
    return importing.import_register(dataset, ReadOptions.of({**reading, "register": source}))


def remove_register(dataset: str) -> str:
    """For good, with all results. Says what stays."""
    return importing.remove_register(datasets.get(dataset))


def list_batches(dataset: str) -> pd.DataFrame:
    """A row per batch, newest first, with its number, files, their SHA-256 and what it did."""
    return contents.history(datasets.get(dataset))


def undo_batch(dataset: str, batch: int) -> Reversal:
    """Leave the bids as if the batch had never been imported."""
    return batches.undo(datasets.get(dataset), batch)


def redo_batch(dataset: str, batch: int) -> Reversal:
    """Put an undone batch back."""
    return batches.redo(datasets.get(dataset), batch)


def verify_workspace(accept_loss: bool = False) -> list[str]:
    """Read everything through. Returns the datasets' names, or raises with what is damaged."""
    return backup.verify(accept_loss)


def write_backup(out: str | Path) -> list[str]:
    """Save the workspace as a zip file. With any damage it raises, and leaves `out` alone."""
    return backup.save(Path(out))


def restore_backup(file: str | Path, datasets: Sequence[str] | None = None) -> backup.Restored:
    """Bring back the named datasets, or everything. Those that are there unchanged are skipped."""
    names = [datasets] if isinstance(datasets, str) else datasets
    restored = backup.restore(Path(file), names, others=names is None)
    if not restored.complete:
        raise InputError(restored.summary)
    return restored


def estimate_leakage(
    source: Origin, method: Literal["default", "paper"] = "default", **reading: Unpack[ReadKeywords]
) -> Estimate:
    """The share of leaked tenders, and each one's probability. The paper's method overstates it."""
    if method not in ("default", "paper"):
        raise InputError("The method must be default or paper.")
    opened = _open(source, reading)
    default = opened.leakage
    if method == "default":
        return replace(default, notes=(*opened.notes, *default.notes))
    by_paper = opened.run(paper.estimate, paper.PaperSettings())
    detail = f"{by_paper.detail} By the default method: {default.headline}"
    return replace(by_paper, detail=detail, notes=(*opened.notes, *by_paper.notes))


def screen_cartels(
    source: Origin,
    model: str | None = None,
    top_share: float | None = None,
    **reading: Unpack[ReadKeywords],
) -> CartelResult:
    """Rank the tenders within their own market and mark the top, or score them with a model.

    With neither `model` nor `top_share`, a stored dataset is scored as chosen on its page.
    """
    return _open(source, reading).scoring(model, top_share).cartels


def find_leads(source: Origin, **reading: Unpack[ReadKeywords]) -> list[Lead]:
    """The periods, buyers, firms and groups to look at, the strong ones first."""
    return _open(source, reading).leads


def queue_tenders(source: Origin, **reading: Unpack[ReadKeywords]) -> pd.DataFrame:
    """Every tender with its `priority`, highest first, and 1 if it is `listed` for review."""
    return flag_tables.priorities(_open(source, reading).review_list)


def flag_tenders(
    source: Origin, cut_offs: Mapping[str, float] | None = None, **reading: Unpack[ReadKeywords]
) -> pd.DataFrame:
    """A row per tender and a column per indicator: 1, 0, or missing where it was not tested."""
    return flag_tables.per_tender(_open(source, reading).with_cut_offs(cut_offs or {}).queue)


def screen_market(
    source: Origin, only: Mapping[str, Any] | None = None, **reading: Unpack[ReadKeywords]
) -> MarketResult:
    """Dated breaks, missing bids and the order of bids, in the whole and in each part.

    `only` narrows it, as in {"buyer": "Roads", "firm": ["A", "B"], "start": "2020-01-01"}.
    """
    return _open(source, reading).narrowed(Filters.of(only or {})).market_summary


def train_model(
    source: Origin, name: str, learner: str | None = None, **reading: Unpack[ReadKeywords]
) -> Training:
    """Fit, evaluate and store a cartel model on the tenders labelled in `collusive`."""
    opened = _open(source, reading)
    return model_library.train_and_store(opened.name, opened.market, TrainSettings(name, learner))


def find_groups(
    source: Origin, test: Sequence[str] = (), **reading: Unpack[ReadKeywords]
) -> GroupResult:
    """Groups of firms whose conduct stands out, strongest first; or just the firms in `test`."""
    return _open(source, reading).testing(test).groups


def find_links(source: Origin, **reading: Unpack[ReadKeywords]) -> Links:
    """Rivals that share an owner, an account or a contact: `table()`, and what was `set_aside`."""
    return _open(source, reading).links


def score_firms(source: Origin, **reading: Unpack[ReadKeywords]) -> Scores:
    """The tables `firms` and `pairs`, with points for each sign and the highest score first."""
    return _open(source, reading).scores


def write_report(
    source: Origin,
    out: str | Path,
    *,
    model: str | None = None,
    tender_id: str | None = None,
    lot: str = "",
    group: int | None = None,
    test: Sequence[str] = (),
    **reading: Unpack[ReadKeywords],
) -> None:
    """An HTML report on the source, one tender, a group (from 1) or the firms in `test`."""
    paths.refuse_overwriting(out, source)
    screened = _open(source, reading).scoring(model).testing(test)
    documents.write_report(screened, Path(out), tender_id, lot, group)


def write_referral(
    source: Origin,
    out: str | Path,
    *,
    lead: int | None = None,
    case: int | None = None,
    template: str | Path | None = None,
    currency: str = "",
    legal_basis: str = "",
    assumptions: Mapping[str, Any] | None = None,
    bids: str | Path | None = None,
    **reading: Unpack[ReadKeywords],
) -> None:
    """A Word document on a lead (from 1) or a dataset's case, and its `bids` as a table.

    With `assumptions`, as `estimate_damages` takes them, it holds that worksheet.
    """
    from bidscreen.report import referral

    for target in filter(None, [out, bids]):
        paths.refuse_overwriting(target, source)
    view = _open(source, reading)
    file = case_file.opened(view, source, ReadOptions.of(reading), lead, case, currency)
    styles, table = (Path(one) if one else None for one in (template, bids))
    referral.write(file, view, Path(out), styles, legal_basis, assumptions, table)


def estimate_damages(
    source: Origin,
    out: str | Path | None = None,
    *,
    lead: int | None = None,
    case: int | None = None,
    currency: str = "",
    assumptions: Mapping[str, Any] | None = None,
    **reading: Unpack[ReadKeywords],
) -> Worksheet:
    """The worksheet of a lead or a case, also written to `out` as Excel.

    `assumptions` has the flags of `damages`, as in {"comparison": "regions", "interest": 5}.
    """
    view = _open(source, reading)
    file = case_file.opened(view, source, ReadOptions.of(reading), lead, case, currency)
    sheet = case_file.worksheet_of(file, view, assumptions)
    if out:
        paths.refuse_overwriting(out, source)
        worksheet.write(sheet, Path(out))
    return sheet


def _open(source: Origin, reading: ReadKeywords) -> ScreenedMarket:
    return importing.open_source(source, ReadOptions.of(reading))
