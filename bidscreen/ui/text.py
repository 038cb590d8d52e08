"""Sentences on a page. Streamlit reads most text as Markdown, which would fetch an image named
in a firm's name, so anything that may hold users' text goes through here as escaped HTML."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import NoReturn

import streamlit as st

from bidscreen.errors import for_a_page
from bidscreen.text.wording import Finding, Tone

# Not after an initial or a short form, as in a firm's name.
_SENTENCE_END = re.compile(r"(?<=[a-z\d%)]{3})\. (?=[A-Z\d])|\n")
_SCROLL_HERE = """{
  const here = document.currentScript.parentElement;
  setTimeout(() => here.scrollIntoView({block: "center"}), 150);
}"""


def title(words: str) -> None:
    st.html(f'<h1 class="bs-title">{escape(words)}</h1>')


def heading(words: str, about: str = "") -> None:
    st.html(_heading(words) + (as_hint(about) if about else ""))


def _heading(words: str) -> str:
    return f'<h2 class="bs-heading">{escape(words)}</h2>' if words else ""


def heading_in_view(words: str) -> None:
    """For what a click has opened further down. The page scrolls there when the words change."""
    st.html(f"{_heading(words)}<script>{_SCROLL_HERE}</script>", unsafe_allow_javascript=True)


def say(words: str) -> None:
    st.html(as_text(words))


def as_text(words: str) -> str:
    return f'<p class="bs-text">{escape(words)}</p>'


def as_label(words: str) -> str:
    """For a widget's label, which is Markdown: each punctuation mark is escaped."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", words)


def hint(words: str, badge: str = "") -> None:
    st.html(as_hint(words, badge))


def as_hint(words: str, badge: str = "") -> str:
    marked = f'<span class="bs-badge">{escape(badge)}</span>' if badge else ""
    return f'<p class="bs-hint">{marked}{escape(words)}</p>'


def bullets(lines: Iterable[str], heading: str = "") -> None:
    """Without lines, the heading is left out too."""
    if items := "".join(f"<li>{escape(line)}</li>" for line in lines):
        st.html(f'{_heading(heading)}<ul class="bs-list">{items}</ul>')


def drawing(heading: str, markup: str) -> None:
    st.html(_heading(heading) + markup)


def answer(headline: str, detail: str = "", tone: Tone = "plain", more: str = "") -> None:
    """The sentence that a page opens with. `more` is folded away under it."""
    body = f"<p>{escape(detail)}</p>" if detail else ""
    if more:
        body += f"<details><summary>More</summary><p>{escape(more)}</p></details>"
    st.html(f'<div class="bs-answer bs-{tone}" role="status"><b>{escape(headline)}</b>{body}</div>')


def stop(headline: str, detail: str = "", tone: Tone = "untested") -> NoReturn:
    """An answer that is all that the page can show."""
    answer(headline, detail, tone)
    st.stop()


def finding(found: Finding, sentences: int | None = None) -> None:
    """If `sentences` is given, the detail after that many is folded away."""
    ends = [0, *(end.end() for end in _SENTENCE_END.finditer(found.detail))]
    cut = ends[sentences] if sentences is not None and sentences < len(ends) else len(found.detail)
    answer(found.headline, found.detail[:cut].strip(), found.tone, found.detail[cut:].strip())


def caution() -> None:
    hint("A flag is a reason to look more closely. It is never a finding of guilt.")


def problem(error: Exception | str, headline: str = "That did not work") -> None:
    answer(headline, for_a_page(error), "alert")


def facts(values: Mapping[str, str]) -> None:
    """A row of labelled figures."""
    tiles = "".join(
        f'<div class="bs-fact"><span>{escape(label)}</span><b>{escape(value)}</b></div>'
        for label, value in values.items()
    )
    st.html(f'<div class="bs-facts">{tiles}</div>')


def details(values: Mapping[str, str]) -> None:
    """Labelled words, quieter than `facts`."""
    items = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>"
        for label, value in values.items()
    )
    st.html(f'<dl class="bs-details">{items}</dl>')
