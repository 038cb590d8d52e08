from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from bidscreen.analyses.regions import FEWEST
from bidscreen.errors import InputError
from bidscreen.indicators import RedFlag
from bidscreen.text import wording
from bidscreen.triage import flag_tables
from bidscreen.ui import (
    actions,
    background,
    kept,
    links,
    memory,
    reviewing,
    search,
    shell,
    tables,
    text,
)
from bidscreen.workflows import choices
from bidscreen.workflows.screened_dataset import ScreenedDataset


def each_flag(view: ScreenedDataset) -> None:
    counts = memory.remember(view, "flags", lambda: flag_tables.per_indicator(view.queue))
    columns = {
        "label": tables.words("Flag"),
        "share": tables.bar("Share flagged"),
        "flagged": tables.whole("Flagged"),
        "tested": tables.whole("Tested"),
        "value": tables.words("Awarded in those flagged"),
        "obstacle": tables.words("Why others were not tested"),
    }
    usual = view.market.money_in_one_currency(view.queue.numbers)[1]
    rows = counts.assign(
        share=counts["flagged"] / counts["tested"].where(counts["tested"] > 0),
        value=counts["value"].map(wording.sums),
        obstacle=counts["obstacle"].str.capitalize(),
    )
    tables.show(
        rows,
        columns,
        "flags",
        link=lambda row: links.address("review", flag=row["label"]) if row["flagged"] else "",
        rows=len(rows),
        by={"value": counts["value"].map(lambda sums: sums.get(usual, 0.0))},
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        text.hint("Download every flag on every tender:")
        labels = {"tender_id": "Tender", "lot": "Lot"} | counts["label"].to_dict()
        rows = pd.DataFrame(index=view.queue.numbers)
        tables.downloads(
            rows, "flags", labels, completed=lambda _: flag_tables.per_tender(view.queue)
        )
    text.heading("Tenders with several kinds of flag")
    if several := view.queue[view.queue.column("signs") > 1]:
        reviewing.show_queue(several.in_order(), "several")
    else:
        text.say("No tender here has more than one kind of flag.")


def by_party(view: ScreenedDataset, party: str) -> None:
    rows = memory.remember(view, ("out of line", party), lambda: view.out_of_line(party))
    noun = flag_tables.TABS[party].removeprefix("By ")
    whose = "The tenders that a firm won" if party == "firm" else f"A {noun}'s tenders"
    found = rows.loc[rows["stands_out"], "name"].nunique()
    many = "parent bodies" if party == "parent_buyer" else f"{noun}s"
    text.say(
        f"{wording.count(found, f'{noun} has', f'{many} have')} some flag more often than "
        "chance explains."
    )
    here = " that pass the filters" * view.filtered
    text.hint(f"{whose} are compared with all others{here}, if {FEWEST} or more could be tested.")
    rows = search.by_name(rows, ["name"], "name")
    columns = {
        "name": tables.name(noun.capitalize()),
        "label": tables.words("Flag"),
        "verdict": tables.words("Against its peers"),
        "flagged": tables.whole("Flagged"),
        "tested": tables.whole("Tested"),
        "share": tables.bar("Share flagged"),
        "others": tables.share("Its peers"),
        "value": tables.whole(" ".join(["Awarded", *rows["currency"][:1]]).strip()),
    }
    verdict = rows["stands_out"].map({True: "Out of line", False: "Within chance"})
    tables.show(
        rows.assign(verdict=verdict),
        columns,
        party,
        link=_to_offices if party == "parent_buyer" else links.to_profile(party, "name"),
        download=f"flags-by-{party}",
        labels={"low": "Share, 95% from", "high": "Share, 95% to", "currency": "Currency"},
    )
    if party == "firm":
        links.link("firms", "Firms that bid often and never win are under Firms", "hub")


def _to_offices(row: pd.Series) -> str:
    return links.address("buyer", parent_buyer=row["name"])


def cut_offs(view: ScreenedDataset) -> None:
    text.hint("A change holds for this dataset everywhere: on pages, in reports and in commands.")
    for flag in (one for one in view.indicators.values() if isinstance(one, RedFlag)):
        about, choice = st.columns([4, 1], vertical_alignment="center")
        with about.container(gap=None):
            text.say(f"{flag.label}. {flag.cut_off}.")
            text.hint(f"Innocent causes: {' '.join(flag.innocent)}")
        kept.bound(
            choice.number_input,
            f"{flag.label} ({flag.unit})",
            float(flag.settings.cut_off),
            partial(_keep, view, flag),
            f"cut_off_{flag.name}",
            step=0.01 if flag.unit == "%" and 0 < flag.settings.cut_off < 1 else 1.0,
            format="%g",
        )


def _keep(view: ScreenedDataset, flag: RedFlag, cut_off: float) -> None:
    try:
        choices.keep(view.dataset, flag.name, cut_off=flag.possible(cut_off))
        actions.forget()
    except InputError as error:
        actions.report(wording.Finding("The cut-off was not changed.", str(error), "alert"))


view = background.wait(shell.open_view("Red flags"))
text.finding(flag_tables.finding(view.queue))

sections: dict[str, Callable[..., None]] = {
    "Each flag": each_flag,
    **{
        label: partial(by_party, party=party)
        for party, label in flag_tables.TABS.items()
        if party != "parent_buyer" or party in view.market.fields
    },
    "Cut-offs": cut_offs,
}
kept.draw_tab(sections, view)
