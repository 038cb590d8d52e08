import streamlit as st

from bidscreen.analyses.firms.links import LABELS, by_pair, circles
from bidscreen.analyses.firms.result import some_of
from bidscreen.intake import registers
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, background, elements, kept, links, memory, shell, tables, text
from bidscreen.ui.firms import profile_parts
from bidscreen.workflows import importing

view = background.wait(shell.open_view("Links"))
text.finding(view.links_finding)
rows = view.links.rows[view.selected[view.links.rows["tender"]]]


def show_links() -> None:
    if not (found := memory.remember(view, "circles", lambda: circles(rows))):
        text.say("No link between rivals was found in these tenders.")
        return
    asked = st.query_params.get("name")
    firms = next((one for one in found if asked in one), next(iter(found)))
    own = rows[rows["firm_a"].isin(firms)]
    elements.linked_firms(view, own, some_of(firms))
    text.heading("All links", "Click one to see its picture.")
    tables.show(
        memory.remember(view, "links", lambda: by_pair(rows)),
        {name: tables.name(label) for name, label in LABELS.items()}
        | {"tenders": tables.whole(LABELS["tenders"])},
        "links",
        link=lambda row: kept.address(name=row["firm_a"]),
        download="links",
    )
    text.heading(f"Where {some_of(firms)} were rivals")
    profile_parts.list_tenders(view, own["tender"].unique(), "linked")


def show_set_aside() -> None:
    text.say("Several bidders have each of these values, and it links none of them.")
    columns = {
        "value": tables.name("Value"),
        "kind": tables.words("Column"),
        "firms": tables.whole("Firms that have it"),
        "why": tables.words("Why it is set aside"),
    }
    tables.show(view.links.set_aside, columns, "aside", download="set-aside")


def remove() -> actions.Done:
    return actions.Done(Finding(importing.remove_register(view.dataset)))


def show_register() -> None:
    text.say(view.links.matched or "This dataset has no register.")
    text.hint(registers.ABOUT)
    label = "Replace the register" if view.market.register else "Upload a register"
    links.link("upload", label, "upload", to=view.dataset.id, kind="register")
    if view.market.register:
        question = "Remove it for good? Only the links that a case has kept will stay."
        token = ("remove the register", view.dataset.id, view.market.fingerprint)
        actions.confirmed("Remove the register", question, "Remove it", token, remove)


sections = {"Links": show_links, "Set aside": show_set_aside, "Register": show_register}
kept.draw_tab(sections, default="Links" if len(rows) else "Register")
