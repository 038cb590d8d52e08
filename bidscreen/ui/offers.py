"""Dropping in the firms' offers, in the check and on a tender's page, and what they share."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from bidscreen.check.result import Check
from bidscreen.documents import Comparison, reading
from bidscreen.figures.check import side_by_side
from bidscreen.store import offers
from bidscreen.store.datasets import Dataset
from bidscreen.text import wording
from bidscreen.text.wording import Finding
from bidscreen.triage.tender import TenderSummary
from bidscreen.ui import actions, kept, streamlit_internals, text

_HEADING = "What the offers share"


def of_the_check(prices: str) -> Comparison | None:
    """It outlasts the correction of a price, but is not carried over to another tender's bids."""
    lines, comparison = st.session_state.get("check_offers", (set(), None))
    return comparison if 2 * len(lines & _lines(prices)) >= len(lines) else None


def _lines(prices: str) -> set[str]:
    return {line.strip() for line in prices.splitlines() if any(map(str.isdigit, line))}


def in_a_check(check: Check) -> None:
    prices = check.tender.given.prices

    def keep(comparison: Comparison) -> None:
        st.session_state["check_offers"] = _lines(prices), comparison

    if check.offers:
        text.heading(_HEADING, check.offers.finding.headline)
        _show(check.offers)
    elif "check_offers" in st.session_state:
        text.hint("Offers were compared for other bids. They do not count for these.")
    _form(check.rows["label"][check.rows["role"] == "bid"].tolist(), "check", keep)


def on_a_tender(dataset: Dataset, summary: TenderSummary) -> None:
    tender = summary.tender["tender_id"], summary.tender["lot"]

    def remove(one: offers.Kept) -> actions.Done:
        offers.remove(dataset, one)
        return actions.Done(Finding("Removed.", "Cases and earlier backups keep what they hold."))

    for one in offers.of_tender(dataset, *tender):
        when = f"{one.compared_at:%Y-%m-%d %H:%M:%S} UTC"
        text.heading(_HEADING, f"Compared on {when} by {one.author}.")
        text.finding(one.comparison.finding)
        _show(one.comparison)
        question = "Its matches will no longer count. The files are not here to compare again."
        label = f"Remove the comparison of {when}"
        actions.confirmed(label, question, "Remove", one, partial(remove, one))
    firms = [*summary.bids["bidder"].dropna(), *summary.excluded["bidder"].dropna()]
    _form(firms, f"{dataset.id}_{tender}", partial(offers.keep, dataset, *tender))


def _show(comparison: Comparison) -> None:
    if comparison.matches:
        st.html(side_by_side(comparison.matches))
    text.bullets(f"Set aside: {line}" for line in comparison.set_aside)
    text.hint(f"Files: {wording.listing(one.name for one in comparison.files)}.")


def _form(firms: Sequence[str], about: str, keep: Callable[[Comparison], None]) -> None:
    firms = list(dict.fromkeys(firms))
    # New keys empty the boxes.
    turn = st.session_state.setdefault("offers_round", 0)
    key = f"offers_{about}_{turn}"

    def submit() -> None:
        boxes = {firm: st.session_state.get(f"{key}_{firm}") or [] for firm in ("", *firms)}
        files = [(firm, file.name, file) for firm, box in boxes.items() for file in box]

        def compare() -> actions.Done:
            from bidscreen.documents import matching

            keep(matching.compare(files))
            return actions.Done(Finding("The offers were compared."))

        # The second half of a double click finds the boxes empty.
        if files:
            with st.spinner("Reading the offers"):
                actions.once(key, compare)
                streamlit_internals.forget_uploads(file for _, _, file in files)
                st.session_state["offers_round"] = turn + 1

    def draw() -> None:
        text.hint(
            "PDF, Word or Excel, and any number for each firm. The files are read on this machine "
            "and then dropped, so give all of them at once."
        )
        box = partial(
            st.file_uploader, accept_multiple_files=True, max_upload_size=reading.MEGABYTES
        )
        with st.form(key, border=False):
            for firm in firms:
                box(f"The offer of {text.as_label(firm)}", key=f"{key}_{firm}")
            box("The tender's own documents and blank forms, which prove nothing", key=f"{key}_")
            st.form_submit_button("Compare", type="primary", on_click=submit)

    if len(firms) > 1:
        kept.folded("Compare the offers' files", draw)
