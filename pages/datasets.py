import streamlit as st

from bidscreen.ui import kept, links, shell, text
from bidscreen.ui.datasets import history, manage

dataset = shell.open_page("Datasets")
if dataset is None:
    text.answer("No dataset is open.", "Upload your bids, or restore a backup.")
    links.link("upload", "Upload your bids", "upload")
    manage.show_backups()
    st.stop()

text.hint(dataset.name, badge="Simulated data" if dataset.simulated else "")
section, tab = kept.tabs(["What is new", "Batches", "Rows left out", "Manage"])
with tab, shell.problems_shown():
    if section == "What is new":
        view = shell.view_of(dataset)
        if view.market.tenders.empty:
            text.answer("This dataset holds no bids.", "All of its batches have been undone.")
        else:
            history.show_latest(view)
        links.link("upload", "Add a batch", "upload", to=None if dataset.simulated else dataset.id)
    elif section == "Batches":
        history.show_batches(dataset)
    elif section == "Rows left out":
        history.show_left_out(dataset)
    else:
        manage.show(dataset)
        manage.show_backups()
