import streamlit as st

from bidscreen.ui import links, shell, text
from bidscreen.ui.datasets import history, latest, manage

dataset = shell.open_page("Datasets")
if dataset is None:
    text.answer("No dataset is open.", "Upload your bids, or restore a backup.")
    links.link("upload", "Upload your bids", ":material/upload:")
    manage.show_workspace()
    st.stop()

text.hint(dataset.name, badge="Simulated data" if dataset.simulated else "")
sections = ["What is new", "Batches", "Rows left out", "Manage"]
opened = "Rows left out" if "left_out" in st.query_params else None
new, batches, left_out, settings = st.tabs(sections, default=opened, on_change="rerun")
if new.open:
    with new:
        view = shell.view_of(dataset)
        if view.market.tenders.empty:
            text.answer("This dataset holds no bids.", "All of its batches have been undone.")
        else:
            latest.show(view)
        links.link("upload", "Add a batch", ":material/upload:")
if batches.open:
    with batches:
        history.show_batches(dataset)
if left_out.open:
    with left_out:
        history.show_left_out(dataset)
if settings.open:
    with settings:
        manage.show_dataset(dataset)
        manage.show_workspace()
