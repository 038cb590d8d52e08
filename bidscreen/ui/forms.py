"""Forms that lose no typed text, and save only what their user changed."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from bidscreen import access
from bidscreen.ui import actions
from bidscreen.ui.actions import Done
from bidscreen.ui.kept import Widget

_DOUBLE_CLICK_SECONDS = 2


@dataclass
class Form:
    """A widget is made anew when its form is saved or its stored value changes, and only then.

    last_save: the length of each text in the last save of this session, and its time as "_at".
    shown: for each field, its widget's key and the value that it started with.
    """

    name: str
    last_save: dict[str, Any]
    shown: dict[str, tuple[str, Any]] = field(default_factory=dict)

    @property
    def _saved_at(self) -> float:
        return self.last_save.get("_at", 0)

    def _key(self, kind: str, name: str, stored: object) -> str:
        """forms.js takes the keys of text boxes apart."""
        save = f"{self._saved_at * 1000:.0f}_{self.last_save.get(name, 0)}"
        key = f"{kind}_{_digest(self.name, name)}_{save}_{_digest(stored)}"
        self.shown[name] = key, stored
        return key

    def text(self, widget: Widget, label: str, name: str, stored: str = "", **looks: Any) -> None:
        widget(label, stored, key=self._key("typed", name, stored), **looks)

    def choice(
        self,
        widget: Widget,
        label: str,
        name: str,
        options: Sequence[Any],
        stored: object = None,
        **looks: Any,
    ) -> None:
        index = None if stored is None else options.index(stored)
        widget(label, options, index, key=self._key("chosen", name, stored), **looks)

    def checkbox(self, label: str, name: str) -> None:
        st.checkbox(label, key=self._key("chosen", name, False))

    def button(self, label: str, save: Callable[[dict[str, Any]], Done], **looks: Any) -> None:
        """`save` gets the fields that differ from what was shown, so a page that is out of date
        undoes nobody's work. If it raises an `InputError`, the form stays as it was filled in."""

        def submit() -> None:
            entered = {name: st.session_state[key] for name, (key, _) in self.shown.items()}
            texts = {name: one for name, one in entered.items() if isinstance(one, str)}
            changed = {
                name: texts[name].strip() if name in texts else entered[name]
                for name, (_, stored) in self.shown.items()
                if entered[name] != stored
            }

            if not changed and time.time() - self._saved_at < _DOUBLE_CLICK_SECONDS:
                return

            def act() -> Done:
                done = save(changed)
                self.last_save.update({name: len(one) for name, one in texts.items()})
                self.last_save["_at"] = time.time()
                return done

            actions.once((self.shown, entered), act)

        key = f"save_{_digest(self.name, label, self._saved_at)}"
        st.form_submit_button(label, key=key, on_click=submit, **looks)


@contextmanager
def form(*about: object, border: bool = True) -> Iterator[Form]:
    """`about` tells it from every other form, and must not change while it is filled in."""
    name = _digest(access.user().name, about)
    with st.form(name, border=border):
        script = Path(__file__).with_name("forms.js").read_text("utf-8")
        st.html(
            f'<div class="bs-script"></div><script>{script}</script>', unsafe_allow_javascript=True
        )
        yield Form(name, st.session_state.setdefault(f"saved_{name}", {}))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
