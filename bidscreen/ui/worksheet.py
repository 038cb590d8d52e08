"""A case's worksheet for damages, and what else goes into its referral."""

import base64
import json
from dataclasses import asdict
from functools import partial
from typing import Any

import streamlit as st

from bidscreen.analyses.damages import AFFECTED, COMPARISONS, Assumptions
from bidscreen.errors import InputError, for_a_page
from bidscreen.report import worksheet as written
from bidscreen.store import cases, settings
from bidscreen.text.wording import Finding
from bidscreen.ui import actions, elements, forms, kept, links, memory, tables, text
from bidscreen.workflows.cases.file import CURRENCY, TEMPLATE, CaseFile, worksheet_of
from bidscreen.workflows.screened_dataset import ScreenedDataset

_TYPED = {
    "percent": "Stated percentage",
    "start": "Affected from",
    "end": "Affected up to",
    "interest": "Interest, % a year",
    "until": "Interest until",
}
_NUMBERS = ("percent", "interest")
_FIGURES = (*written.AMOUNTS.values(), "Share of the price", "95% interval")
# The URL holds the ticks that are not saved yet, each as a tender's name after one of these.
_TICKS, _OUT, _BACK = "ticks", "-", "+"


def show(view: ScreenedDataset, file: CaseFile) -> None:
    chosen, sheet = Assumptions.of(file.assumptions or {}), None
    try:
        state = file.stored_in.id, file.case.history[-1].id, file.currency, chosen.until
        sheet = memory.remember(view, state, lambda: worksheet_of(file, view))
        unsaved = file.assumptions is None
        text.answer(sheet.headline, "It goes into the referral once it is saved." * unsaved)
    except InputError as error:
        text.answer("No overcharge can be worked out yet.", for_a_page(error), "untested")
    _form(view, file, chosen)
    if sheet:
        for key, rows in enumerate([written.comparisons(sheet), written.amounts(sheet)]):
            columns = {
                name: tables.worded(name, "Currency") if name in _FIGURES else tables.words(name)
                for name in rows
            }
            tables.show(rows, columns, f"damages_{key}")
        text.bullets(written.assumptions(sheet), "Method and assumptions")
        name = f"case-{file.case.number}-damages.xlsx"
        elements.download("The worksheet (Excel)", partial(written.as_excel, sheet), name)
    text.heading("Affected tenders", "Tick those to leave out, and save the worksheet.")

    def tick(row: Any) -> str:
        out = row["name"] in chosen.left_out
        token = (_BACK if out else _OUT) + row["name"]
        return kept.tick(_TICKS, token, f"Leave out {row['name']}", out)

    columns = {"name": tables.words("Tender"), "date": tables.day("Date")}
    columns |= {"buyer": tables.name("Buyer"), "winner": tables.name("Winner")}
    columns["value"] = tables.money("Paid", 2)
    tables.show(file.affected(chosen), columns, "affected", link=links.to_tender, tick=tick)


def _form(view: ScreenedDataset, file: CaseFile, shown: Assumptions) -> None:
    def save(changed: dict[str, Any]) -> actions.Done:
        now = CaseFile(file.dataset, cases.get(file.stored_in, file.case.number))
        given = (now.assumptions or {}) | {n: _typed(n, one) for n, one in changed.items()}
        if changed.get("percent") and "comparison" not in changed and not now.assumptions:
            given["comparison"] = "stated"
        ticks = st.query_params.get_all(_TICKS)
        out = {*given.get("left_out", ()), *(one[1:] for one in ticks if one[:1] == _OUT)}
        given["left_out"] = sorted(name for name in out if _BACK + name not in ticks)
        sheet = now.worksheet(view, Assumptions.of(given))
        _store(file, f"Saved the worksheet. {sheet.headline}", asdict(sheet.assumptions))
        saved = Finding("The worksheet is saved, and goes into the referral.")
        return actions.Done(saved, clears=_TICKS)

    def take_out(changed: dict[str, Any]) -> actions.Done:
        _store(file, "Took out the worksheet", None)
        return actions.Done(Finding("The referral now has no worksheet."))

    choices: dict[str, tuple[str, dict]] = {
        "comparison": ("Compare with", COMPARISONS),
        "affected": ("Affected tenders", AFFECTED),
        "compound": ("Kind of interest", {False: "Simple", True: "Compound"}),
    }
    with forms.form("worksheet", file.stored_in.id, file.case.number) as form:
        with st.container(horizontal=True):
            for name, (label, words) in choices.items():
                looks: dict[str, Any] = {
                    "format_func": words.get,
                    "placeholder": "As the data allows",
                }
                form.choice(st.selectbox, label, name, [*words], getattr(shown, name), **looks)
        with st.container(horizontal=True):
            for name, label in _TYPED.items():
                value, example = (
                    getattr(shown, name) or "",
                    "5" if name in _NUMBERS else "2024-12-31",
                )
                value = f"{value:g}" if value and name in _NUMBERS else str(value)
                form.text(st.text_input, label, name, value, placeholder=f"As in {example}")
        with st.container(horizontal=True):
            form.button("Save the worksheet", save, type="primary")
            if file.assumptions is not None:
                form.button("Take it out of the referral", take_out)


def _typed(name: str, value: Any) -> Any:
    if name not in _NUMBERS or not value:
        return None if value == "" else value
    try:
        return float(value.replace(",", ".").strip("% "))
    except ValueError:
        raise InputError(f"“{value}” is no percentage.", "Write it as 4.5.") from None


def _store(file: CaseFile, told: str, assumptions: dict[str, Any] | None) -> None:
    about = json.dumps(assumptions, default=str)
    cases.write(file.stored_in, file.case.number, {"damages": told}, about)


def show_options(file: CaseFile) -> None:
    dataset, has_template = file.stored_in, bool(file.setting(TEMPLATE))

    def save(changed: dict[str, str]) -> actions.Done:
        if "currency" in changed:
            settings.put(dataset, CURRENCY, changed["currency"])
        if "basis" in changed:
            cases.write(dataset, file.case.number, {"basis": changed["basis"]})
        return actions.Done(Finding("Saved." if changed else "Nothing was changed."))

    def keep(template: bytes) -> actions.Done:
        from bidscreen.report import word

        if template:
            word.from_template(template)
        settings.put(dataset, TEMPLATE, base64.b64encode(template).decode())
        return actions.Done(Finding(f"The template is {'saved' if template else 'removed'}."))

    with forms.form("referral", dataset.id, file.case.number) as form:
        form.text(st.text_area, "Legal basis", "basis", file.case.latest("basis"))
        if any(one.tenders["currency"].isna().any() for one in file.evidence):
            label = "Currency where this dataset states none"
            form.text(st.text_input, label, "currency", file.currency, max_chars=12)
        form.button("Save for the referral", save)
    if has_template:
        text.say("This dataset's referrals use the office's Word template.")
        st.button("Remove the template", on_click=lambda: actions.once(object(), lambda: keep(b"")))
        return

    def take() -> None:
        if upload := st.session_state["template"]:
            actions.once(upload.file_id, lambda: keep(upload.getvalue()))

    label = "The office's Word template, for all referrals of this dataset"
    st.file_uploader(label, ["docx", "dotx"], key="template", on_change=take)
