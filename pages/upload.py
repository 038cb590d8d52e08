import streamlit as st

from bidscreen.intake import deduction, registers
from bidscreen.text.wording import Finding
from bidscreen.ui import kept, shell, text
from bidscreen.ui.upload import choosing, picking, preview, storing

opened = shell.open_page("Upload bids")
draft, asked_for = picking.current(), st.query_params.get("kind") == "register"
if draft is None:
    picking.first_step(asked_for)
    st.stop()
if draft.choices.on_change:
    storing.run(draft)
    st.stop()

seen = preview.of(draft, opened)
if lists := [one for one in seen.tables if asked_for or registers.is_register(one)]:
    storing.register(draft, lists[0], opened)
    st.stop()
if seen.problem and not (seen.tables or preview.mendable(draft) or draft.files[1:]):
    picking.end(
        draft, Finding("That could not be read, and nothing was stored.", seen.problem, "alert")
    )
draft.remember(seen.questions)
if failure := draft.choices.failure:
    text.problem(failure, "The import failed, and nothing was stored.")
else:
    preview.verdict(seen)
if failure or seen.problem or not seen.tables:
    picking.offer_removal(draft, failure or seen.problem)
choosing.questions(draft, seen.questions, seen.tables)

if seen.tables:
    text.heading("Which column holds what")
    by_name = {table.name: table for table in seen.tables}
    table = seen.tables[0]
    if len(by_name) > 1:
        table = by_name[kept.choice(st.selectbox, "Of the file", "file", by_name, width=480)]
    found = deduction.sampled(table, draft.choices.options).found
    choosing.columns(draft, table, found, choosing.USUAL)
    with st.expander("More columns, formats and files", key="upload_expander"):
        choosing.more(draft, table, found)
        picking.uploader(draft, "Add a file to this batch")
        if not (failure or seen.problem):
            picking.offer_removal(draft, "")
    preview.values(seen, table)
    if seen.market and not seen.market.lacks("price"):
        preview.supported(seen.market, seen.partial)
elif seen.problem and preview.mendable(draft):
    st.button(
        "Undo my choice of sheet, header row and encoding", on_click=preview.reset, args=[draft]
    )

storing.destination(draft, opened, seen.ready)
