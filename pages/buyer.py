import streamlit as st

from bidscreen.analyses.firms.profiles import buyer_profile
from bidscreen.indicators import SINGLE_BID
from bidscreen.store.cases import Subject
from bidscreen.text import wording
from bidscreen.triage import buyers
from bidscreen.ui import background, links, memory, search, shell, tables, text
from bidscreen.ui.firms import groups, profile_parts
from bidscreen.workflows.screened_dataset import ScreenedDataset


def list_buyers(view: ScreenedDataset, unknown: str) -> None:
    """Those that are leads first. `unknown` is a name that was asked for and is no buyer's."""
    if unknown:
        text.answer(f"There is no buyer “{unknown}” in this dataset.", tone="untested")
    if view.market.tenders["buyer"][view.selected].isna().all():
        text.answer("These tenders name no buyer.", tone="untested")
        return
    background.wait(view)
    with st.container():
        if ready := background.leads_ready(view):
            text.finding(
                memory.remember(view, "buyer leads", lambda: buyers.finding(view.leads, view.queue))
            )
    rows, currency = memory.remember(
        view,
        ("buyers", ready),
        lambda: buyers.table(view.market, view.queue, view.leads if ready else []),
    )
    rows = search.by_name(rows, ["name"])
    columns = {
        "name": tables.name("Buyer"),
        "standing": tables.words("Lead"),
        "tenders": tables.whole("Tenders"),
        "value": tables.whole(f"Awarded {currency}".strip()),
        "several": tables.share("With several kinds of flag"),
    } | {one.indicator.name: tables.tally(one.indicator.label) for one in view.screenings}
    text.hint("Under each flag is the number of tenders that have it. A blank is not tested.")
    tables.show(
        rows,
        columns,
        "buyers",
        link=links.to_profile("buyer", "name"),
        download="buyers",
        rows=15,
    )


name = st.query_params.get("name", "")
view = shell.open_view("Buyer" if name else "Buyers")
its_own = (view.market.tenders["buyer"] == name).to_numpy()
if not its_own.any():
    list_buyers(view, name)
    st.stop()
if not (its_own & view.selected).any():
    text.stop(f"No tender of {name} passes these filters.", "Widen or clear them.")

background.wait(view)
buyer = memory.remember(
    view,
    ("buyer", name),
    lambda: buyer_profile(view.market, view.everyone, name, view.selected, view.prices.flagged),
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
    profile_parts.answer(view, buyer.headline, queue, leads or [], alerts, [])

facts = {"Valid bids per tender": f"{buyer.bids_per_tender:.1f}"}
single = view.screening(SINGLE_BID.name)
if tested := queue.tested_by(single).sum():
    facts["With a single bid"] = wording.percent(queue.flagged_by(single).sum() / tested)
if len(buyer.bidders):
    facts["Firms that bid"] = f"{len(buyer.bidders):,}"
    facts["Won by the leading firm"] = wording.percent(buyer.bidders["share"].max(), 0)
profile_parts.actions(view, Subject("buyer", name), leads)
text.facts(facts | profile_parts.period(queue))
profile_parts.show_flags(queue)

with st.container():
    if leads is not None:
        groups.show_for_profile(view, view.groups, view.groups.among(its_own & view.selected))

profile_parts.show_tabs(queue, {"Firms": buyer.bidders}, share="Share of the awards")
