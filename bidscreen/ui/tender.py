"""The parts of a tender's page."""

import streamlit as st

from bidscreen.triage.tender import TenderSummary
from bidscreen.ui import links, search, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset


def asked_for(view: ScreenedDataset) -> int:
    """The tender that the URL names. Without one, offers a search and stops."""
    wanted = st.query_params.get("tender", "")
    number = view.market.number_of(wanted, st.query_params.get("lot", ""))
    if number is not None:
        return number
    text.answer("Which tender?", "Search by its number, and click it.")
    search.show(view, wanted)
    st.stop()


def show_bids(summary: TenderSummary) -> None:
    bids = summary.bids.assign(award=summary.bids["won"].map({True: "Awarded", False: ""}))
    of_bid = {
        "bidder": tables.name("Bidder"),
        "price": tables.decimal("Price", 2 if summary.bids["price"].min() >= 1 else 4),
    }
    sent = {"submitted_at": tables.moment("Sent")}
    if len(bids):
        text.heading("Bids")
        columns = {
            "rank": tables.whole("Place"),
            **of_bid,
            "above_lowest": tables.gap("Above the lowest"),
            **sent,
            "award": tables.words("Result"),
        }
        named = bids["bidder"].notna().all()
        to_firm = links.to_profile("firm", "bidder") if named else None
        tables.show(bids, columns, "bids", link=to_firm)
    if len(summary.excluded):
        text.heading("Bids left out of the scores")
        origin = {"file": tables.words("File"), "row": tables.whole("Row")}
        columns = {**of_bid, **sent, "reason": tables.words("Why"), **origin}
        tables.show(summary.excluded, columns, "excluded")
