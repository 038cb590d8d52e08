import streamlit as st

from bidscreen.triage.groups import finding
from bidscreen.ui import background, kept, shell, text
from bidscreen.ui.firms import groups, interactions, scores, spellings

view = shell.open_view("Firms")
if not len(view.everyone.firm):
    text.stop(
        "Firms cannot be compared, because no bid names its bidder.",
        "Upload the bids again with a column of names or ids.",
    )

# Always there, so that the tabs keep their place while a merged spelling is worked in.
with st.container():
    if result := background.groups(view):
        text.finding(finding(result, view.selected), sentences=1)

sections = {
    "Groups": lambda: groups.show(background.wait(view), result) if result else None,
    "Interaction matrix": lambda: interactions.show_matrix(background.wait(view)),
    "Firms": lambda: scores.show_firms(view),
    "Pairs": lambda: scores.show_pairs(view),
    "Test named firms": lambda: groups.show_named(view),
    "Cluster ranking": lambda: interactions.show_clusters(background.wait(view)),
    "Spellings": lambda: spellings.show(view),
}
kept.draw_tab(sections)
