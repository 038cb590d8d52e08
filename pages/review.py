import streamlit as st

from bidscreen.store.reviews import STATUSES
from bidscreen.text import wording
from bidscreen.ui import background, kept, links, reviewing, shell, text
from bidscreen.workflows.cases import sending

view = shell.open_view("Review list")
if sent := sending.waiting(view.dataset):
    text.answer(
        f"Sent for review, and not yet answered: {wording.count(len(sent), 'check')}.",
        tone="caution",
    )
    links.link("cases", "Open the first", "inbox", case=sent[-1].number)
if not background.leads_ready(view):
    st.stop()
listed = view.review_list.under_review
counts = listed.column("status").value_counts()
if not listed:
    text.answer("No tender here is on the review list.", "The overview says what could be tested.")
    st.stop()
text.answer(
    f"{wording.count(counts.get('new', 0), 'tender waits', 'tenders wait')} for a first look.",
    "They are the first by their leads, the rarity of their flags and their money. Open one to "
    "see its bids, set its status and write a note.",
)
text.facts({status.capitalize(): f"{counts.get(status, 0):,}" for status in STATUSES})

raised = {one.indicator.label: one for one in view.screenings if one.flagged.any()}
with st.container(horizontal=True, gap="medium"):
    typed = kept.words(
        "Search",
        "search",
        icon=":material/search:",
        width=220,
        placeholder="Tender, buyer, winner, note",
    )
    order = kept.order("Order", "review", listed.orders, width=200)
    flag = kept.choice(st.selectbox, "Flag", "flag", ["Any", *raised], width=220)
    shown = kept.choices(
        st.pills, "Status", "status", STATUSES, selection_mode="multi", format_func=str.capitalize
    )
if typed:
    listed = listed.searched(typed)
if flag in raised:
    listed = listed[listed.flagged_by(raised[flag])]
if shown:
    listed = listed[listed.column("status").isin(shown)]
listed = listed.in_order(order)
reviewing.show_queue(listed, "review", ticks=True)
ticked = reviewing.chosen(view)
if len(ticked):
    reviewing.review_many(view, listed, ticked)
else:
    kept.folded("Decide on many at once", lambda: reviewing.review_many(view, listed, ticked))
