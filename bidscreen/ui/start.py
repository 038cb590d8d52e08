"""The first screen, with two simulated markets that a newcomer can open in one click."""

import streamlit as st

from bidscreen.errors import InputError
from bidscreen.intake import ReadOptions
from bidscreen.intake.registers import read as read_register
from bidscreen.simulate import SAMPLES, simulate_market
from bidscreen.store import batches, datasets, registers
from bidscreen.store.datasets import Dataset
from bidscreen.ui import links, text

_SAMPLES = {
    "railway": (
        "Simulated railway works",
        "1,200 Swiss-style tenders with cantons, procedures and 150 firms. "
        "A cartel of all of them ends in late 2017, and a linked ring of four rigs 50 tenders.",
    ),
    "quotations": (
        "Simulated requests for quotation",
        "10,000 small tenders with regions and submission times. "
        "In 9% of them the buyer leaks the bids.",
    ),
}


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
    offer_samples()
    text.caution()


def offer_samples() -> None:
    for column, (style, (name, about)) in zip(st.columns(2), _SAMPLES.items(), strict=True):
        with column.container(border=True, height="stretch"):
            text.heading(name)
            text.say(about)
            if st.button(f"Open {name[0].lower()}{name[1:]}", icon=":material/science:"):
                _open(style, name)


def _open(style: str, name: str) -> None:
    try:
        if datasets.named(name) is None:
            made = simulate_market(style, **SAMPLES[style])
            added = batches.add(name, batches.Batch.of(made.bids, "the simulator"), simulated=True)
            if made.register is not None:
                rows = read_register(made.register, ReadOptions()).rows
                registers.put(added.dataset, rows, "the simulator")
    except (InputError, OSError) as error:
        text.problem(error)
    else:
        links.go("overview", dataset=name)
