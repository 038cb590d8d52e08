import streamlit as st

from bidscreen.store.cases import Subject
from bidscreen.triage import leads
from bidscreen.ui import background, case_parts, elements, links, reviewing, shell, tables, text

view = shell.open_view("Leads")
if not background.leads_ready(view):
    st.stop()
found = view.leads
text.finding(view.leads_finding)
if not found:
    links.link("flags", "The red flags on single tenders", "flag")
    st.stop()

keys = [lead.key for lead in found]
asked = st.query_params.get("lead", keys[0])
if asked in keys:
    place = keys.index(asked)
    elements.lead_card(view, found[place], place + 1, opened=True)
    elements.linked_firms(view, view.links_of(found[place].firms, found[place].tenders))
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Its tenders")
        case_parts.offer_adding(view, Subject("lead", asked))
    reviewing.show_queue(view.queue.numbered(found[place].tenders).in_order(), "its")
else:
    text.hint("The lead in this address is not among them any more.")

text.heading("All leads", leads.ORDER)
rows = leads.table(found).assign(key=keys, grade=[lead.standing for lead in found])
rows["passing"] = [view.selected[lead.tenders].sum() for lead in found]
whole = ", whole dataset" * view.filtered
rows["kind"] = rows["kind"].str.capitalize()
columns = {
    "who": tables.name("Who"),
    "grade": tables.words("Grade"),
    "kind": tables.words("Kind"),
    **({"passing": tables.whole("Tenders under the filters")} if view.filtered else {}),
    "tenders": tables.whole(f"Tenders{whole}"),
    "value": tables.money(f"Won by the named{whole}"),
    "currency": tables.words("Currency"),
    "start": tables.words(f"From{whole}"),
    "end": tables.words(f"To{whole}"),
}
tables.show(
    rows,
    columns,
    "leads",
    link=lambda row: links.address("leads", lead=row["key"]),
    download="leads",
    labels={
        "firms": "Firms",
        "overcharge": f"Overcharge{whole}",
        "signs": f"Grounds{whole}",
        "innocent_explanation": "Rule out first",
    },
    rows=20,
)
