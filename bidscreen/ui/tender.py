"""The parts of a tender's page."""

import streamlit as st

from bidscreen.figures import tender as figures
from bidscreen.triage.tender import TenderSummary
from bidscreen.triage.unit_prices import Bills
from bidscreen.ui import elements, links, search, tables, text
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
    bids, excluded = (
        rows.assign(award=rows["won"].map({True: "Awarded", False: ""}))
        for rows in (summary.bids, summary.excluded)
    )
    of_bid = {
        "bidder": tables.name("Bidder"),
        "price": tables.money("Price", 2 if summary.bids["price"].min() >= 1 else 4),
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
        columns["award"] = tables.words("Result")
        tables.show(excluded, columns, "excluded")


def draw_bills(bills: Bills) -> None:
    if figure := figures.unit_prices(bills):
        elements.chart(figure, "unit_prices", "Unit prices", figures.READING_BILLS)


def show_bills(bills: Bills) -> None:
    if not bills.copies:
        draw_bills(bills)
    text.heading("Pay items", "Unit prices, with the items that are worth most first.")
    columns = {"item": tables.name("Item"), "quantity": tables.exact("Quantity", 0)}
    columns |= {str(bill): tables.exact(firm, 2) for bill, firm in bills.firms.items()}
    tables.show(bills.items.rename(columns=str), columns, "items", download="pay-items")
    for note in bills.notes:
        text.hint(note)
