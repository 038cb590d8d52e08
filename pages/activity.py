import pandas as pd
import streamlit as st

from bidscreen import access
from bidscreen.text import wording
from bidscreen.ui import kept, shell, tables, text

shell.open_page("Activity")
fields = ["at", "who", "account", "event", "subject"]
entries = pd.DataFrame(reversed(access.logged()), columns=fields)
if entries.empty:
    text.stop(
        "Nothing has been logged.", "Only a team's server keeps a log of who did what.", "plain"
    )

people = wording.count(entries["who"].nunique(), "person", "people")
text.answer(
    f"The log holds {wording.count(len(entries), 'event')}, by {people}.",
    "It says who signed in and out, checked, answered, imported, exported, worked on a case, "
    "decided and deleted, the latest first.",
)
with st.container(horizontal=True):
    for column, label in (("who", "Who"), ("event", "Did what")):
        options = sorted(entries[column].unique())
        if chosen := kept.choices(st.multiselect, label, column, options, placeholder="All"):
            entries = entries[entries[column].isin(chosen)]
columns = {
    "at": tables.moment("When (UTC)"),
    "who": tables.name("Who"),
    "account": tables.name("Account"),
    "event": tables.words("Did what"),
    "subject": tables.words("To what"),
}
entries["at"] = pd.to_datetime(entries["at"], utc=True).dt.tz_localize(None)
tables.show(entries, columns, "activity", download="activity", rows=15)
