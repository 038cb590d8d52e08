"""A lead on a page."""

from html import escape

import streamlit as st

from bidscreen.triage.leads import Lead
from bidscreen.ui import links, text


def card(lead: Lead, number: int, opened: bool = False) -> None:
    grade = f'<span class="bs-grade bs-{lead.tone}">{number}. {escape(lead.standing)}</span>'
    title = f'<h3 class="bs-heading">{grade}{escape(lead.who)}</h3>'
    tenders = "" if opened else links.anchor("leads", "Its tenders", "arrow_forward", lead=lead.key)
    facts = "".join(
        _row(
            f'<ul class="bs-list"><li>{escape(one.text)}</li></ul>',
            links.anchor(one.page, "Evidence", "search", **one.query),
        )
        for one in lead.facts
    )
    stakes = text.as_text(f"{lead.extent} {lead.cost}")
    innocent = text.as_hint(f"Rule out first: {lead.innocent}")
    st.html(f'<div class="bs-card">{_row(title, tenders)}{stakes}{facts}{innocent}</div>')


def _row(words: str, link: str) -> str:
    return f'<div class="bs-row">{words}{link}</div>'
