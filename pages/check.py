import streamlit as st

from bidscreen.errors import InputError
from bidscreen.ui import offers, shell, text
from bidscreen.ui.check import benchmark, form, result

opened = shell.open_page("Check one tender")
left, right = st.columns([1, 2], gap="large")
with left:
    given = form.bids()
    try:
        chosen = benchmark.choose(opened)
    except InputError as error:
        text.problem(error, "This benchmark cannot be used")
        st.stop()
    given = form.with_details(given, chosen.view.market if chosen.view else None)

with right:
    if not given.prices:
        text.answer(
            "Do these bids look agreed?",
            "Type or paste the prices of one tender, and get a traffic light. Nothing is stored "
            "unless you save it.",
        )
        text.bullets(
            [
                "Three prices are enough, written in any usual way.",
                "With firm names and a dataset, it also weighs how these firms have met before.",
                "With the time of each bid and the deadline, it also looks for leaked bids.",
            ]
        )
        st.stop()
    form.ask_about_earlier_details(given)
    check = form.checked(given, chosen)
    result.light(check)
    form.offer_rows(check)
    offers.in_a_check(check)
    result.bids_and_steps(check)
    result.offer_sending(check, opened)
    result.method(check)
    result.offer_saving(check, opened, chosen)
    text.caution()
