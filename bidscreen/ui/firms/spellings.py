"""Merging spellings of one firm when the user agrees, and splitting them again."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from bidscreen.analyses.firms.spellings import SAME_LETTERS, suggest_merges
from bidscreen.store import settings
from bidscreen.text import wording
from bidscreen.ui import actions, memory, tables, text
from bidscreen.workflows.screened_dataset import ScreenedDataset

_KEPT_APART = "firms_kept_apart"
_LOSS = "If they are merged, only the lower of their two bids counts there."
_LABELS = {
    "spelling": "Spelling",
    "firm": "May be",
    "spelling_tenders": "Its tenders",
    "firm_tenders": "The other's tenders",
    "meetings": "Tenders as rivals",
    "reason": "Why",
    "shared": "In the register they share",
}
_AT_ONCE = 6


def show(view: ScreenedDataset) -> None:
    text.say(
        "One firm under two names hides its meetings. Nothing is merged unless you say so, the "
        "stored bids keep their spelling, and the analyses run again after each change."
    )
    _suggestions(view)
    _by_hand(view)
    _merged(view)


@st.cache_resource(max_entries=2, show_spinner="Comparing the names")
def _suggested(fingerprint: str, _view: ScreenedDataset) -> pd.DataFrame:
    return suggest_merges(_view.participation, _view.market)


def _suggestions(view: ScreenedDataset) -> None:
    apart = settings.get(view.dataset, _KEPT_APART) or []
    found = _suggested(view.market.fingerprint, view)
    declined = {frozenset(pair) for pair in apart}
    pairs = zip(found["spelling"], found["firm"], strict=True)
    waiting = found.loc[[frozenset(pair) not in declined for pair in pairs]]
    text.heading(
        f"{wording.count(len(waiting), 'name')} may be another firm's spelling"
        if len(waiting)
        else "No two names look like one firm"
    )
    for row in waiting.head(_AT_ONCE).itertuples():
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                text.say(f"“{row.spelling}” may be “{row.firm}”")
                text.hint(_grounds(row))
            key = memory.key(view, row.spelling)
            _merging("Merge", view, {row.spelling: row.firm})
            declining = (view.dataset, _KEPT_APART, [*apart, [row.spelling, row.firm]])
            st.button("Keep apart", f"apart_{key}", on_click=settings.put, args=declining)
    certain = waiting[(waiting["reason"] == SAME_LETTERS) & (waiting["meetings"] == 0)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(certain) > 1:
            label = f"Merge all {len(certain):,} that differ only in case, accents or punctuation"
            _merging(label, view, dict(zip(certain["spelling"], certain["firm"], strict=True)))
        if apart:
            label = f"Suggest the {len(apart):,} kept apart again"
            st.button(
                label, type="tertiary", on_click=settings.put, args=(view.dataset, _KEPT_APART, [])
            )
        if len(waiting) > _AT_ONCE:
            tables.downloads(waiting, "spellings", _LABELS)


def _grounds(row: Any) -> str:
    grounds = (
        f"{row.reason}. They bid in {row.spelling_tenders:,} and {row.firm_tenders:,} tenders."
    )
    grounds += f" In the register they share {row.shared}." * bool(row.shared)
    if row.meetings:
        met = wording.count(row.meetings, "tender")
        return f"{grounds} They were rivals in {met}, so they may well be two firms. {_LOSS}"
    return grounds


def _merging(
    label: str, view: ScreenedDataset, firms: dict[str, str], disabled: bool = False
) -> None:
    """A button. `firms` has the firm of each spelling."""

    def merge() -> actions.Done:
        for firm in set(firms.values()):
            settings.merge_spellings(
                view.dataset, [name for name in firms if firms[name] == firm], firm
            )
        return actions.Done(wording.Finding(f"Merged {wording.count(len(firms), 'spelling')}."))

    key = f"merge_{memory.key(view, (label, list(firms.items())))}"
    st.button(label, key, disabled=disabled, on_click=actions.once, args=(key, merge))


def _by_hand(view: ScreenedDataset) -> None:
    participation = view.participation
    names = participation.names
    text.heading("Merge two names yourself")
    many = len(names) > memory.MOST_OPTIONS
    with st.container(horizontal=True, vertical_alignment="bottom"):
        spelling, firm = (
            st.text_input(label, key=key)
            if many
            else st.selectbox(label, names, None, key=key, placeholder="Choose a name")
            for label in ("This name", "Is the same firm as")
            for key in [memory.key(view, label)]
        )
        known = spelling in names and firm in names
        ready = known and spelling != firm
        pair = participation.numbers_of(filter(None, [spelling, firm]))
        met = len(participation.meetings(list(pair))) if ready else 0
        chosen = {spelling or "": firm or ""}
        _merging("Merge these", view, chosen, disabled=not ready or met > 0)
    if met:
        text.answer(
            f"“{spelling}” and “{firm}” were rivals in {wording.count(met, 'tender')}, so they may "
            "well be two firms.",
            f"{_LOSS} The other is left out of every score until you split them again, which "
            "would hide a cartel of the two.",
            "caution",
        )
        _merging("Merge them all the same", view, chosen)
    if spelling and firm and not known:
        text.hint("Type both names exactly as they are in the data.")


def _merged(view: ScreenedDataset) -> None:
    merged = settings.merges(view.dataset)
    if not merged:
        return
    text.heading("Merged so far")
    rows = pd.DataFrame(merged.items(), columns=["spelling", "firm"])
    columns = {"spelling": tables.words("Spelling"), "firm": tables.name("Counted as")}
    tables.show(rows, columns, "merged", rows=6)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # Nothing is chosen after a split, so a second click cannot split the next name off.
        key = f"split_{view.market.fingerprint}_{len(merged)}"
        spelling = st.selectbox("Spelling to split off", merged, None, key=key)
        st.button(
            "Split",
            disabled=spelling is None,
            on_click=actions.once,
            args=((key, spelling), partial(_split, view, spelling or "")),
        )


def _split(view: ScreenedDataset, spelling: str) -> actions.Done:
    settings.split_spelling(view.dataset, spelling)
    return actions.Done(wording.Finding(f"“{spelling}” is a firm of its own again."))
