"""The traffic light, what it rests on, and passing it on: as a note, for review or to a dataset."""

import re
from functools import partial

import streamlit as st

from bidscreen import access
from bidscreen.check.result import Check
from bidscreen.errors import InputError
from bidscreen.figures import check as figures
from bidscreen.report import note
from bidscreen.store import batches, cases, datasets
from bidscreen.store.datasets import Dataset
from bidscreen.text.wording import Finding
from bidscreen.triage import unit_prices
from bidscreen.ui import actions, case_parts, links, tender, text
from bidscreen.ui.check import form
from bidscreen.ui.datasets.history import show_differences
from bidscreen.workflows import checking
from bidscreen.workflows.cases import sending


def light(check: Check) -> None:
    lamps = "".join(
        f'<i class="bs-lamp {f"bs-lamp-{colour}" if colour == check.light else ""}"></i>'
        for colour in ("red", "amber", "green")
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(f'<div class="bs-lights" aria-hidden="true">{lamps}</div>', width="content")
        text.answer(check.headline, "\n".join(check.reasons), check.tone)
    badge = "Simulated data" if check.simulated else ""
    text.hint(f"{check.about_tender}\n{check.about_benchmark}".strip(), badge)


def bids_and_steps(check: Check) -> None:
    for remark in check.remarks:
        text.hint(remark)
    if len(check.counted) > 1:
        text.drawing("The bids", figures.bids_on_a_line(check))
    if bills := unit_prices.of_tender(check.market, 0, check.outcomes.values()):
        tender.draw_bills(bills)
    text.bullets(check.next_steps, "What to do next")
    name = re.sub(r"[^\w-]+", "_", check.tender.key[0]) or "tender"
    file = partial(note.render, check), f"check_{name}.html", "text/html"
    st.download_button("Download the note", *file, icon=":material/description:", on_click="ignore")


def method(check: Check) -> None:
    for gauge in check.judgement.gauges:
        text.drawing(gauge.label, figures.gauge_against_limit(gauge))
    for sentence in check.judgement.rule:
        text.hint(sentence)
    text.bullets(check.history, "These firms before")
    if check.other_tests:
        with st.expander("Other tests, and what could not be tested"):
            text.bullets(check.other_tests)


def offer_sending(check: Check, dataset: Dataset | None) -> None:
    if dataset is None or not sending.takes_checks(dataset):
        return
    # What was seen in one set of bids must not carry over to the next.
    key = f"sending_{hash(check.tender.given.prices)}"

    def send(comment: str, seen: dict[str, bool], chosen: int | None) -> actions.Done:
        number = sending.send(check, dataset, comment, seen, chosen)
        sent = f"Sent for review, as case {number}.", "The answer will be under “My checks”."
        return actions.Done(
            Finding(f"Case {number} now holds this check.") if chosen else Finding(*sent)
        )

    def submit() -> None:
        answers = {one: st.session_state[f"{key}_{one}"] for one in sending.QUESTIONS}
        seen = {question: answer == "Yes" for question, answer in answers.items() if answer}
        said = st.session_state[key], seen, st.session_state.get(f"{key}_case") or None
        actions.once((dataset.id, check.tender.given, check.detail, said), partial(send, *said))

    with st.expander("Send for review", icon=":material/send:").form(f"{key}_form", border=False):
        text.hint(f"These bids and what the check said go into a case in “{dataset.name}”.")
        if access.may("decide") and (stored := cases.list_all(dataset)):
            case_parts.choose_case(stored, f"{key}_case")
        for question in sending.QUESTIONS:
            st.radio(question, ["Yes", "No"], None, horizontal=True, key=f"{key}_{question}")
        st.text_area("Comment", key=key)
        st.form_submit_button("Send", type="primary", on_click=submit)
    links.link("sent", "My checks", "inbox")


def offer_saving(check: Check, opened: Dataset | None, benchmark: checking.Benchmark) -> None:
    """The open dataset is offered first, whatever the benchmark is."""
    if not access.may("import"):
        return
    if not check.tender.key[0]:
        text.hint(
            "To save it to a dataset, give the tender's number under “More about the tender”."
        )
        return
    if not check.tender.scale_known:
        question = check.tender.decimal_question
        if not (answered := form.ask(check.tender.given, question, "To save it, one question.")):
            return
        check = form.checked(answered, benchmark)
    names = [one.name for one in datasets.list_all() if not one.simulated]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Save to a dataset",
            names,
            names.index(opened.name) if opened and opened.name in names else None,
            key=f"check_save_to_{opened and opened.id}",
            placeholder="Choose a dataset, or type a new name",
            accept_new_options=True,
        )
        # An outcome is shown only beside the very tender and dataset that it is about.
        about = (check.tender.given, check.confirmed, name)
        st.button("Save", disabled=not name, on_click=_save, args=(check, about, "ask"))
    if (saved := st.session_state.get("check_saved")) and saved[0] == about:
        _report(saved[1], check, about)


def _save(check: Check, about: tuple, on_change: batches.OnChange) -> None:
    try:
        st.session_state["check_saved"] = (about, checking.save(check, about[-1], on_change))
    except (InputError, OSError) as error:
        st.session_state["check_saved"] = (about, error)


def _report(outcome: batches.ImportResult | Exception, check: Check, about: tuple) -> None:
    if isinstance(outcome, Exception):
        text.problem(outcome, "Nothing was saved.")
    elif outcome.state == "needs_decision":
        headline = f"“{outcome.dataset.name}” already holds this tender, with differences."
        text.answer(headline, "Nothing was saved.", "caution")
        show_differences(outcome.differences, "check_differences")
        with st.container(horizontal=True):
            if outcome.can_add:
                st.button("Add to the stored tender", on_click=_save, args=(check, about, "add"))
            else:
                st.button("Correct these bids only", on_click=_save, args=(check, about, "correct"))
            st.button("Replace the stored tender", on_click=_save, args=(check, about, "replace"))
    else:
        text.answer("Saved." if outcome.state == "stored" else "Already saved.", outcome.summary)
        number, lot = check.tender.key
        links.link(
            "tender", "Open the tender", dataset=outcome.dataset.name, tender=number, lot=lot
        )
