import streamlit as st

from bidscreen.errors import InputError
from bidscreen.ui import shell, text
from bidscreen.ui.check import benchmark, entry, keeping, sending, verdict

opened = shell.open_page("Check one tender")
form, result = st.columns([1, 2], gap="large")
with form:
    typed = entry.bids()
    try:
        rule, known = benchmark.choose(opened)
    except InputError as error:
        text.problem(error, "This benchmark cannot be used")
        st.stop()
    typed = entry.with_details(typed, known.market if known else None)

with result:
    if not typed.prices:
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
    entry.ask_about_earlier_details(typed)
    check = entry.checked(typed, rule, known)
    verdict.light(check)
    entry.offer_confirming(check)
    entry.offer_roles(check)
    verdict.pictures(check)
    text.bullets(check.next_steps, "What to do next")
    keeping.offer_note(check)
    sending.offer(check, opened)
    verdict.grounds(check)
    keeping.offer_saving(check, opened, lambda answered: entry.checked(answered, rule, known))
    text.caution()
