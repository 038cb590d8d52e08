"""Groups of firms, found by the search or named by the user, and the evidence on one."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from bidscreen.analyses.firms import Group, GroupResult, history
from bidscreen.analyses.firms.groups import known_firms
from bidscreen.analyses.firms.profiles import all_firms
from bidscreen.analyses.firms.result import GRADES
from bidscreen.errors import InputError
from bidscreen.figures import firms as figures
from bidscreen.figures import tender as tender_figures
from bidscreen.report import documents
from bidscreen.store.cases import Subject
from bidscreen.text import wording
from bidscreen.triage.groups import finding, innocent
from bidscreen.ui import background, case_parts, elements, kept, links, memory, tables, text
from bidscreen.ui.firms import profile_parts
from bidscreen.workflows.screened_dataset import ScreenedDataset

_METHOD = (
    "Groups are chosen only by who bids with whom, priced or not: small sets that meet more "
    "often than expected, and large ones that mostly bid among themselves.",
    "Each group is then tested on its conduct: identical, close or high prices, losing bids that "
    "bunch above the winner, taking turns, bids sent within minutes, and bids that drop out.",
    "A group stands out when an honest market would show anything as striking less than one "
    "time in twenty, counting all the groups that were tested.",
    "Signs that honest specialists show too make a group worth a look, and no more: close or "
    "high prices, meeting often, or avoiding each other.",
    "The test always uses the whole dataset. Filters only choose which groups and tenders show.",
)
_MOST_OFFERED = 10_000


def show_list(
    view: ScreenedDataset,
    result: GroupResult,
    groups: dict[int, Group],
    address: Callable[..., str],
) -> None:
    rows = memory.remember(view, "groups", result.table).iloc[[number - 1 for number in groups]]
    rows = rows.assign(
        name=[group.name for group in groups.values()],
        verdict=[GRADES[group.grade].capitalize() for group in groups.values()],
    )
    columns = {
        "group": tables.whole("Group"),
        "name": tables.words("Firms"),
        "verdict": tables.words("Result"),
        "tenders": tables.whole("Tenders" + ", whole dataset" * view.filtered),
        "signs": tables.words("Signs"),
    }
    evidence = "Evidence" + ", whole dataset" * view.filtered
    tables.show(
        rows,
        columns,
        "groups",
        link=lambda row: address(group=row["group"]),
        download="groups",
        labels={"members": "All its firms", "p_value": "P-value", "evidence": evidence},
        rows=8,
    )


def show_for_profile(view: ScreenedDataset, result: GroupResult, groups: dict[int, Group]) -> None:
    """Only those that are at least worth a look."""
    if graded := {number: group for number, group in groups.items() if group.grade}:
        text.heading("Groups of firms")
        show_list(view, result, graded, partial(links.address, "firms"))


def show(view: ScreenedDataset, result: GroupResult) -> None:
    if groups := result.among(view.selected):
        show_list(view, result, groups, kept.address)
        number = _opened(groups)
        heading = text.heading_in_view if "group" in st.query_params else text.heading
        heading(f"Group {number}: {GRADES[groups[number].grade]}")
        text.say(groups[number].headline)
        show_evidence(view, groups[number], f"group_{number}")
    else:
        text.say("No listed group bid in these tenders." if result.groups else "No group to show.")
    _show_records(view, result)
    with st.expander("How groups are found"):
        text.bullets(_METHOD)
        if result.pairs_untested:
            pairs = wording.count(result.pairs_untested, "pair")
            text.hint(f"Not tested: the {pairs} whose meetings are best explained by chance.")


def _show_records(view: ScreenedDataset, result: GroupResult) -> None:
    kinds = {
        "losers": ("Firms that bid often and almost never win", result.losers),
        "ties": ("Firms that win far more ties than lots would give", result.tie_winners),
    }
    columns = {"firm": tables.name("Firm"), "facts": tables.words("Record")}
    for key, (title, records) in kinds.items():
        if shown := [one for one in records if view.selected[one.tenders].any()]:
            text.heading(title, f"Rule out first: {shown[0].innocent}")
            rows = pd.DataFrame(
                [(one.name, view.of_the_whole(" ".join(one.facts))) for one in shown],
                columns=[*columns],
            )
            tables.show(rows, columns, key, link=links.to_profile("firm"))


def _opened(groups: dict[int, Group]) -> int:
    """The group in the URL, or else the strongest."""
    return {str(number): number for number in groups}.get(
        st.query_params.get("group", ""), next(iter(groups))
    )


def show_evidence(view: ScreenedDataset, group: Group, key: str) -> None:
    if view.filtered:
        text.hint("These figures and tests are those of the whole dataset.")
    text.bullets(group.facts)
    text.hint(f"Rule out first: {group.innocent}")
    with st.expander("Every test, and more explanations to rule out"):
        text.bullets(group.evidence)
        text.bullets(innocent(group))
    with st.container(horizontal=True, vertical_alignment="center"):
        subject = Subject(
            "test" if view.group_settings.named else "group", " | ".join(group.members)
        )
        case_parts.offer_adding(view, subject, group.members)
        elements.report_button("group-report", lambda: documents.on_group(view, group))
    elements.linked_firms(view, view.links_of(group.members, group.tenders))
    network = memory.remember(
        view,
        ("network", group.members),
        lambda: figures.network(group, history.around(view.everyone, group.members)),
    )
    if point := elements.clickable_chart(
        network, "network", view.of_the_whole("Whom they meet"), figures.READING_NETWORK
    ):
        links.go("firm", name=point[0])
    profile_parts.show_map(view, group.members)
    if len(group.tenders):
        _show_tenders(view, group, key)
    text.heading(view.of_the_whole("Its members"))
    columns = {
        "firm": tables.name("Firm"),
        "met": tables.whole("Bids in these tenders"),
        "met_wins": tables.whole("Wins in these tenders"),
        "tenders": tables.whole("All bids"),
        "wins": tables.whole("All wins"),
    }
    tables.show(group.firms, columns, f"members_{key}", link=links.to_profile("firm"))


def _show_tenders(view: ScreenedDataset, group: Group, key: str) -> None:
    prices = tender_figures.of_group(view.market, group)
    elements.chart(
        prices, "group_prices", view.of_the_whole("Its prices"), tender_figures.READING_GROUP
    )
    text.heading("Its tenders")
    if (passing := view.selected[group.tenders].sum()) < len(group.tenders):
        text.hint(f"{passing:,} of its {len(group.tenders):,} tenders pass the filters.")
    profile_parts.list_tenders(view, group.tenders, key)


def show_named(view: ScreenedDataset) -> None:
    """Tests the firms that the user names."""
    busiest = memory.remember(view, "firms", lambda: all_firms(view.everyone, view.selected))
    offered = busiest["name"].head(_MOST_OFFERED).tolist()
    names = kept.choices(
        st.multiselect,
        "Firms to test",
        "test",
        list(dict.fromkeys([*st.query_params.get_all("test"), *offered])),
        accept_new_options=len(busiest) > _MOST_OFFERED,
        placeholder="Type a name",
        select_all=False,
    )
    if len(names) < 2:
        text.hint("Have a tip? Name two firms or more, and they get the same tests as any group.")
        return
    try:
        tested = view.testing(names)
        known_firms(tested.group_settings.named, view.everyone)
    except InputError as error:
        text.problem(error, "These firms cannot be tested")
        return
    if result := background.groups(tested):
        text.finding(finding(result, view.selected))
        show_evidence(background.wait(tested), result.groups[0], "named")
