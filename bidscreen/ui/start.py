"""The first screen."""

import streamlit as st

from bidscreen.store.datasets import Dataset
from bidscreen.ui import links, samples, text


def show(dataset: Dataset | None) -> None:
    text.say(
        "bidscreen says whom to look at, how much money it is, and why: firms that agree on "
        "prices, and buyers who show rivals' bids to a favoured firm. Nothing leaves this machine."
    )
    if dataset and st.button("Continue with the open dataset", icon=":material/arrow_forward:"):
        links.go("overview")
    upload, check = (column.container(border=True, height="stretch") for column in st.columns(2))
    with upload:
        text.heading("Screen a market")
        text.say("A tender number and a price per bid are enough. Names and times add more.")
        if st.button("Upload your bids", type="primary", icon=":material/upload:"):
            links.go("upload")
    with check:
        text.heading("Before you award")
        text.say("Type or paste the prices of one tender, and get a traffic light.")
        if st.button("Check one tender", type="primary", icon=":material/traffic:"):
            links.go("check")
    text.heading("No data at hand?")
    samples.offer()
    text.caution()
