import streamlit as st

from bidscreen.triage.groups import finding
from bidscreen.ui import background, kept, shell, text
from bidscreen.ui.firms import groups, interactions, scores, spellings

view = shell.open_view("Firms")
if not len(view.everyone.firm):
    text.answer(
        "Firms cannot be compared, because no bid names its bidder.",
        "Upload the bids again with a column of names or ids.",
        "untested",
    )
    st.stop()

# Always there, so that the tabs keep their place while a merged spelling is worked in.
with st.container():
    if result := background.groups(view):
        text.finding(finding(result, view.selected), sentences=1)

sections = [
    "Groups",
    "Interaction matrix",
    "Firms",
    "Pairs",
    "Test named firms",
    "Cluster ranking",
    "Spellings",
]
section, tab = kept.tabs(sections)
with tab:
    if section == "Spellings":
        spellings.show(view)
    elif section == "Interaction matrix":
        interactions.show_matrix(background.wait(view))
    elif section == "Cluster ranking":
        interactions.show_clusters(background.wait(view))
    elif section == "Firms":
        scores.show_firms(view)
    elif section == "Pairs":
        scores.show_pairs(view)
    elif section == "Test named firms":
        groups.show_named(view)
    elif result:
        groups.show(background.wait(view), result)
