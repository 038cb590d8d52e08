"""Adding a checked tender to a dataset, with what its check said."""

from bidscreen.bids import schema
from bidscreen.check import entry
from bidscreen.check.outcome import Check
from bidscreen.errors import InputError
from bidscreen.intake import OpenQuestions
from bidscreen.store import batches, checks, contents, datasets

_ORIGIN = "a checked tender"


def save(check: Check, name: str, on_change: batches.OnChange = "ask") -> batches.ImportResult:
    """A stored tender of the same id changes only if `on_change` says so."""
    if not check.tender.tender_id.strip():
        raise InputError("A tender needs its number to be saved.")
    if not check.tender.scale_known:
        raise OpenQuestions(check.tender.decimal_question)
    # Three bids are needed for a light, but not for saving.
    if check.queries != check.needed and not check.confirmed:
        raise InputError(check.queries[0], "Correct it before saving, or confirm it.", "--confirm")
    dataset = datasets.named(name)
    # This dataset's clocks need not be those of the benchmark.
    tender = entry.read(check.tender.entry, contents.time_zone(dataset) if dataset else None)
    # Names keep the spelling that the check found for them, or one firm would become two.
    names = {name: check.tender.bids[name] for name in ("bidder", "buyer", "category")}
    bids = tender.bids[schema.COLUMNS].assign(**names, file=_ORIGIN).reset_index(drop=True)
    batch = batches.Batch(bids, schema.no_rejected_rows(), tender.fields, (_ORIGIN,), len(bids))
    outcome = batches.add(name, batch, on_change)
    if outcome.state != "needs_decision":
        prices = check.counted["price"].tolist()
        said = checks.SavedCheck(check.tone, check.headline, check.detail, prices)
        checks.record(outcome.dataset, tender.tender_id, tender.lot, said)
    return outcome
