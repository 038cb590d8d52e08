"""Renaming, exporting and deleting a dataset, and backing up and restoring the workspace."""

import io
from datetime import date
from functools import partial

import streamlit as st
from streamlit.typing import UploadedFile

from bidscreen import access
from bidscreen.errors import InputError, for_a_page
from bidscreen.intake import listings
from bidscreen.report import tables
from bidscreen.store import backup, contents, datasets, workspace
from bidscreen.store.datasets import Dataset
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, text
from bidscreen.ui.actions import Done


def show(dataset: Dataset) -> None:
    rename, export, delete = (
        column.container(border=True, height="stretch") for column in st.columns(3)
    )
    with rename:
        text.heading("Rename")
        st.text_input("New name", dataset.name, key=f"name_{dataset.id}")
        st.button("Rename", on_click=_rename, args=[dataset])
    with export:
        text.heading("Export")
        text.say("Every stored bid as it was understood, including those left out of the scores.")
        st.download_button(
            "Export the bids",
            lambda: tables.as_csv(listings.exported(contents.bids(dataset))),
            "bids.csv",
            "text/csv",
            icon=":material/download:",
        )
    with delete:
        text.heading("Delete")
        if not access.may("delete"):
            text.say("Only an administrator can delete a dataset.")
            return
        text.say(f"Removes “{dataset.name}” with its batches, results and review notes for good.")
        sure = st.checkbox("I want to delete this dataset", key=f"sure_{dataset.id}")
        st.button(
            "Delete",
            key=f"delete_{dataset.id}",
            disabled=not sure,
            on_click=actions.once,
            args=(("delete", dataset.id), partial(_delete, dataset)),
        )


def _rename(dataset: Dataset) -> None:
    typed = st.session_state[f"name_{dataset.id}"]

    def act() -> Done:
        name = datasets.rename(dataset, typed).name
        return Done(Finding(f"“{dataset.name}” is now called “{name}”."), "datasets", name)

    actions.once(("rename", dataset, typed), act)


def _delete(dataset: Dataset) -> Done:
    datasets.delete(dataset)
    return Done(Finding(f"“{dataset.name}” is deleted."), "start")


def show_backups() -> None:
    if not (access.may("back up") and access.may("restore")):
        text.hint("An administrator backs up and restores.")
        return
    save, restore = (column.container(border=True, height="stretch") for column in st.columns(2))
    state = _state_of_files()
    with save:
        _offer_backup(_health(state))
    with restore:
        text.heading("Restore")
        text.say("Brings back the datasets that you choose. Nothing sound is overwritten.")
        if file := st.file_uploader("Backup file", "zip", label_visibility="collapsed"):
            try:
                _offer_restoring(file, state)
            except (InputError, OSError) as error:
                text.problem(error)


def _state_of_files() -> tuple[object, ...]:
    """Changes with any dataset, so that they are not read through on every click."""
    stats = {one: one.file.stat() for one in datasets.list_all() if one.file.exists()}
    files = ((one.id, one.name, stat.st_mtime_ns, stat.st_size) for one, stat in stats.items())
    return len(datasets.list_all()), workspace.loss(), *files


@st.cache_data(max_entries=1, show_spinner="Checking the workspace")
def _health(state: tuple[object, ...]) -> backup.Health:
    return backup.health()


def _offer_backup(health: backup.Health) -> None:
    text.heading("Back up")
    text.say("One file with every dataset, review note and model. It is not encrypted.")
    label, name = "Download a backup", f"bidscreen-{date.today()}"
    if health.problems:
        detail = " ".join([*map(for_a_page, health.problems), "Keep your earlier backups."])
        text.answer("A whole backup cannot be made.", detail, "alert")
        label, name = "Download what is sound", f"{name}-partial"
    st.download_button(
        label,
        partial(_backup, health.sound),
        f"{name}.zip",
        icon=":material/download:",
        disabled=not workspace.exists(),
    )
    if workspace.loss():
        st.button("Carry on without the lost models", on_click=workspace.forget_loss)


def _backup(shown: tuple[Dataset, ...]) -> bytes:
    """Checked again, so that the download fails rather than lack what the page promised."""
    buffer = io.BytesIO()
    with datasets.naming_lock():
        health = backup.health()
        if set(shown) & set(datasets.list_all()) - set(health.sound):
            raise InputError(" ".join(map(for_a_page, health.problems)))
        backup.write(buffer, health.sound)
    return buffer.getvalue()


def _offer_restoring(file: UploadedFile, state: tuple[object, ...]) -> None:
    token = (file.file_id, state)
    if st.session_state.get("backup_entries", (None,))[0] != token:
        with st.spinner("Reading the backup"):
            st.session_state["backup_entries"] = (token, backup.inspect(file))
    entries: list[backup.BackedUpDataset] = st.session_state["backup_entries"][1]
    text.bullets(entry.words for entry in entries)
    names = st.multiselect(
        "Datasets to restore",
        [entry.name for entry in entries if entry.restorable],
        [entry.name for entry in entries if entry.state in ("missing", "damaged here")],
        key=f"restore_{hash(token)}",
    )
    others = st.checkbox("Models and remembered choices too", value=True, key="restore_others")
    act = partial(_restore, file, names, others)
    st.button("Restore", on_click=actions.once, args=((token, names, others), act))


def _restore(file: UploadedFile, names: list[str], others: bool) -> Done:
    restored = backup.restore(file, names, others)
    headline, _, detail = restored.summary.partition("\n")
    finding = Finding(headline, detail, "plain" if restored.complete else "alert")
    return Done(finding, "datasets", restored.names[0]) if restored.names else Done(finding)
