import streamlit as st

from bidscreen.analyses.firms.profiles import buyer_profile
from bidscreen.store.evidence import Subject
from bidscreen.text import wording
from bidscreen.ui import background, buyers, kept, links, memory, shell, tables, text
from bidscreen.ui.firms import groups, profile_parts

name = st.query_params.get("name", "")
view = shell.open_view("Buyer" if name else "Buyers")
its_own = (view.market.tenders["buyer"] == name).to_numpy()
if not its_own.any():
    buyers.show(view, name)
    st.stop()
if not (its_own & view.selected).any():
    text.answer(f"No tender of {name} passes these filters.", "Widen or clear them.", "untested")
    st.stop()

background.wait(view)
buyer = memory.remember(
    view,
    ("buyer", name),
    lambda: buyer_profile(
        view.market, view.participation, name, view.selected, view.prices.flagged
    ),
)
queue = view.queue.numbered(buyer.tenders)
opening = st.container()
with st.container():
    leads = profile_parts.leads_on(view, name)
suspects = view.leak_suspects[0]
leaking = ((suspects["buyer"] == name) & suspects["significant"]).any()
told = any(fact.page == "leakage" for lead in leads or [] for fact in lead.facts)
alerts = (
    ["The later bid wins its close finishes more often than chance explains."]
    if leaking and not told
    else []
)
with opening:
    profile_parts.answer(buyer.headline, queue, leads or [], alerts, [])

facts = {
    "Bids per tender": f"{buyer.bids_per_tender:.1f}",
    "With a single bid": wording.percent(buyer.single_bids / len(buyer.tenders), 0),
}
if len(buyer.bidders):
    facts["Firms that bid"] = f"{len(buyer.bidders):,}"
    facts["Won by the leading firm"] = wording.percent(buyer.bidders["share"].max(), 0)
profile_parts.actions(view, Subject("buyer", name), leads)
text.facts(facts | profile_parts.period(queue))
profile_parts.show_flags(queue)

with st.container():
    if leads is not None:
        groups.show_for_profile(view, view.groups, view.groups.among(its_own & view.selected))

sections = ["Tenders", "Firms"] if len(buyer.bidders) else ["Tenders"]
section, tab = kept.tabs(sections)
if section == "Tenders":
    with tab:
        profile_parts.show_tenders(queue)
else:
    columns = {
        "firm": tables.name("Firm"),
        "tenders": tables.whole("Tenders"),
        "wins": tables.whole("Wins"),
        "share": tables.share("Share of the awards"),
        "flagged": tables.whole("Flagged for cartel prices"),
    }
    with tab:
        tables.show(
            buyer.bidders, columns, "bidders", link=links.to_profile("firm"), download="firms"
        )
