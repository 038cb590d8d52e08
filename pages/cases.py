import streamlit as st

from bidscreen.store import cases
from bidscreen.text import wording
from bidscreen.ui import background, case_parts, kept, links, shell, text, worksheet
from bidscreen.workflows.cases import sending
from bidscreen.workflows.cases.file import CaseFile

view = shell.open_view("Cases", filters=False, needs_bids=False)
stored = cases.list_all(view.dataset)
case = next((one for one in stored if str(one.number) == st.query_params.get("case")), None)
if case is None:
    waiting = len(sending.waiting(view.dataset))
    sent = wording.count(
        waiting, "check that was sent for review waits", "checks that were sent for review wait"
    )
    text.answer(
        f"{wording.count(sum(one.is_open for one in stored), 'case is', 'cases are')} open.",
        f"{sent} for an answer."
        if waiting
        else "Open one from a lead, a group, named firms, a firm, a buyer, a tender or a check.",
        "caution" if waiting else "plain",
    )
    if stored:
        case_parts.listing(stored)
    st.stop()

file = CaseFile(view.dataset, case)
owner = f"Owned by {case.owner}." if case.owner else "Nobody owns it yet."
text.answer(f"Case {case.number}: {case.title}", f"{case.status.capitalize()}. {owner}")
text.facts(file.facts)
contents, notes = st.columns([3, 1], gap="medium")
with notes:
    case_parts.notes_form(file)
with contents:
    if len(view.market.tenders) and not background.leads_ready(view):
        st.stop()
    with st.container(horizontal=True, vertical_alignment="center"):
        case_parts.downloads(view, file)
        links.link("cases", "All cases", "folder_open")
    section, tab = kept.tabs(
        ["Evidence", "Bids", "Innocent explanations", "Damages", "For the referral", "History"]
    )
    with tab:
        if section == "Evidence":
            case_parts.evidence(view, file)
        elif section == "Bids":
            case_parts.bids(file)
        elif section == "Damages":
            worksheet.show(view, file)
        elif section == "For the referral":
            worksheet.show_options(file)
        elif section == "History":
            case_parts.history(file)
        else:
            case_parts.explanations(file)
