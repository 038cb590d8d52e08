import streamlit as st

from bidscreen.analyses.firms.profiles import firm_profile
from bidscreen.store.cases import Subject
from bidscreen.text import wording
from bidscreen.ui import background, elements, memory, search, shell, text
from bidscreen.ui.firms import groups, profile_parts

view = shell.open_view("Firm")
everyone, merged = view.everyone, view.merged
asked = st.query_params.get("name", "")
name = merged.get(asked, asked)
if name not in everyone.names:
    if not len(everyone.names):
        text.stop("These tenders name no firm.")
    text.answer(f"There is no firm “{asked}” in this dataset." if asked else "Which firm?")
    search.show(view, asked)
    st.stop()

background.wait(view)
firm = memory.remember(
    view,
    ("firm", name),
    lambda: firm_profile(view.market, everyone, name, view.selected, view.prices.flagged),
)
if not len(firm.tenders):
    text.stop(f"No tender of {name} passes these filters.", "Widen or clear them.")

opening = st.container()
queue = view.queue.numbered(firm.tenders)
with st.container():
    leads = profile_parts.leads_on(view, name)
profile_parts.actions(view, Subject("firm", name), leads)
text.facts(
    {
        "Share of bids won": wording.percent(firm.wins / len(firm.tenders), 0),
        "If all bids had equal odds": wording.percent(firm.fair_wins / len(firm.tenders), 0),
        "Rivals met": f"{len(firm.rivals):,}",
        **({"Buyers": f"{len(firm.buyers):,}"} if len(firm.buyers) else {}),
        **profile_parts.period(queue),
    }
)
if firm.aside:
    text.hint(
        f"No contest: {firm.aside:,} of its {wording.count(len(firm.tenders), 'tender')}. That is "
        "a list of approved suppliers, in which most bidders win, or a number used for unrelated "
        "tenders. There it has no rivals, and counts in no test of firms."
    )
also = wording.listing(f"“{spelling}”" for spelling in merged if merged[spelling] == name)
if also:
    text.hint(f"Also spelt {also}.")

profile_parts.show_flags(queue)
profile_parts.show_map(view, [name])
linked = view.links.among(None, firm.tenders)
own_links = linked[(linked["firm_a"] == name) | (linked["firm_b"] == name)]
elements.linked_firms(view, own_links, "Rivals that it is linked to")

with st.container():
    result = view.groups if leads is not None else None
    active = result.among(view.selected) if result else {}
    own = {number: group for number, group in active.items() if name in group.members}
    if result:
        groups.show_for_profile(view, result, own)
pairs = view.leak_suspects[1]
favoured = pairs.loc[(pairs["winner"] == name) & pairs["significant"], "buyer"]
alerts = [
    f"It is in group {number}, whose conduct stands out from chance."
    for number, group in own.items()
    if group.significant
]
if len(favoured):
    alerts.append(f"Its narrow wins with the later bid stand out at {wording.listing(favoured)}.")
cautions = [
    f"It is in group {number}, which is worth a look."
    for number, group in own.items()
    if group.grade == "worth_a_look"
]
for record in (*result.losers, *result.tie_winners) if result else ():
    if record.name == name and view.selected[record.tenders].any():
        cautions += record.facts
with opening:
    profile_parts.answer(view, firm.headline, queue, leads or [], alerts, cautions)

others = {"Rivals": firm.rivals, "Buyers": firm.buyers, "Joint bids": firm.partners}
profile_parts.show_tabs(queue, others, share="Share won")
