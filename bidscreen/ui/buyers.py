"""All buyers, with those that are leads first."""

import streamlit as st

from bidscreen.triage import buyers
from bidscreen.ui import background, links, memory, search, tables, text
from bidscreen.workflows.screened import ScreenedDataset


def show(view: ScreenedDataset, unknown: str) -> None:
    """`unknown` is a name that was asked for and is no buyer's."""
    if unknown:
        text.answer(f"There is no buyer “{unknown}” in this dataset.", tone="untested")
    if view.market.tenders["buyer"][view.selected].isna().all():
        text.answer("These tenders name no buyer.", tone="untested")
        return
    background.wait(view)
    with st.container():
        if ready := background.leads_ready(view):
            text.finding(buyers.finding(view.leads))
    rows, currency = memory.remember(
        view,
        ("buyers", ready),
        lambda: buyers.table(view.market, view.queue, view.leads if ready else []),
    )
    rows = search.by_name(rows, ["name"])
    if rows.empty:
        text.say("No name contains that.")
        return
    columns = {
        "name": tables.name("Buyer"),
        "standing": tables.words("Lead"),
        "tenders": tables.whole("Tenders"),
        "value": tables.whole(f"Awarded {currency}".strip()),
        "several": tables.bar("With several kinds of flag"),
    }
    tables.show(
        rows,
        columns,
        "buyers",
        link=links.to_profile("buyer", "name"),
        download="buyers",
        rows=15,
    )
