"""The traffic light and what it rests on."""

import streamlit as st

from bidscreen.check.outcome import Check
from bidscreen.figures import check as figures
from bidscreen.ui import text


def light(check: Check) -> None:
    lamps = "".join(
        f'<i class="bs-lamp {f"bs-lamp-{colour}" if colour == check.light else ""}"></i>'
        for colour in ("red", "amber", "green")
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(f'<div class="bs-lights" aria-hidden="true">{lamps}</div>', width="content")
        text.answer(check.headline, "\n".join(check.reasons), check.tone)
    text.hint(f"{check.details}\n{check.against}".strip(), "Simulated data" * check.simulated)


def pictures(check: Check) -> None:
    for remark in check.remarks:
        text.hint(remark)
    if len(check.counted) > 1:
        text.drawing("The bids", figures.bids_on_a_line(check))


def grounds(check: Check) -> None:
    for gauge in check.judgement.gauges:
        text.drawing(gauge.label, figures.nearness(gauge))
    for sentence in check.judgement.rule:
        text.hint(sentence)
    text.bullets(check.history, "These firms before")
    if check.other_tests:
        with st.expander("Other tests, and what could not be tested"):
            text.bullets(check.other_tests)
