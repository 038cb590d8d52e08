import streamlit as st

from bidscreen.ui import links, screenings, shell, text
from bidscreen.ui.firms import groups, interactions, scene, spellings
from bidscreen.ui.firms.scene import Scene

view = shell.open_view("Who")
if not len(scene.seats(view).firm):
    text.answer(
        "Firms cannot be compared, because no valid bid names its bidder.",
        "Upload the bids again with a column of names or ids.",
        "untested",
    )
    st.stop()

# Always there, so that the tabs keep their place while a merged spelling is worked in.
with st.container():
    if result := screenings.groups(view):
        groups.answer(view, result)
with st.container(horizontal=True):
    links.link("firm", "Look up a firm", ":material/search:")
    if "buyer" in view.market.fields:
        links.link("buyer", "Look up a buyer", ":material/search:")

sections = ["Groups", "Network", "Interaction matrix", "Cluster ranking", "Spellings"]
tabs = st.tabs(sections, on_change="rerun", key="who")
section, tab = next(pair for pair in zip(sections, tabs, strict=True) if pair[1].open)
with tab:
    if section == "Spellings":
        spellings.show(view)
    elif section == "Interaction matrix":
        interactions.show_matrix(Scene(view, *screenings.both(view)))
    elif section == "Cluster ranking":
        interactions.show_clusters(Scene(view, *screenings.both(view)))
    elif result and section == "Network":
        groups.show_network(view, result)
    elif result:
        groups.show(Scene(view, *screenings.both(view)), result)
