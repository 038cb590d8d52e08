"""All that bidscreen uses of Streamlit beyond its public API. Read this before raising its cap.

Privacy guards rest on it, so a name that is gone stops the start and is never passed over.
"""

import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st
from streamlit import config, net_util
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server.starlette.starlette_server import UvicornRunner
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from bidscreen.errors import InputError
from bidscreen.paths import SITE

__all__ = ["DeltaGenerator", "is_host_allowed"]
_OWN_SETTINGS = SITE / ".streamlit"


def pin_settings(chosen: Mapping[str, object]) -> None:
    """A file in the working or home folder could turn off the origin checks, or fetch a font."""
    stop_address_lookups()
    _patch(config, "get_config_files", lambda name: [str(_OWN_SETTINGS / name)])
    options = config.get_config_options(force_reparse=True, options_from_flags=dict(chosen))
    own = tomllib.loads((_OWN_SETTINGS / "config.toml").read_text("utf-8"))
    # Streamlit would only warn of a setting that it has renamed.
    for name in [*chosen, *(f"{section}.{key}" for section in own for key in own[section])]:
        if name not in options:
            raise _missing(name)


def settings_from_the_command_line() -> dict[str, object]:
    """What `streamlit run` was told, and the port that it has taken."""
    options = config.get_config_options()
    given = [name for name, one in options.items() if one.where_defined == config._DEFINED_BY_FLAG]
    return {name: options[name].value for name in [*given, "server.port"]}


def forget_variables() -> None:
    """Variables meant for some other Streamlit app must not open this one up."""
    for name in list(os.environ):
        if name.startswith("STREAMLIT_") and name != "STREAMLIT_SERVER_PORT":
            del os.environ[name]


def stop_address_lookups() -> None:
    """Streamlit asks an outside service for this machine's address when a foreign page calls."""
    for lookup in ("get_external_ip", "get_internal_ip"):
        _patch(net_util, lookup, lambda: None)


def _patch(module: ModuleType, name: str, replacement: object) -> None:
    if not hasattr(module, name):
        raise _missing(f"{module.__name__}.{name}")
    setattr(module, name, replacement)


def _missing(name: str) -> InputError:
    return InputError(
        f"Streamlit {st.__version__} has no {name}, which bidscreen needs to keep bids private.",
        "Install bidscreen again, to get a Streamlit that it was tested with.",
    )


def run_server(**app_arguments: Any) -> None:
    """`st.App.run` would read the settings again, and the arguments of our command."""
    UvicornRunner(st.App(SITE / "app.py", **app_arguments)).run()


def in_a_page() -> bool:
    return get_script_run_ctx(suppress_warning=True) is not None


def forget_uploads(files: Iterable[Any]) -> None:
    """Streamlit would keep each uploaded file in memory until the session ends."""
    if run := get_script_run_ctx():
        manager: Any = run.uploaded_file_mgr
        for file in files:
            manager.remove_file(run.session_id, file.file_id)


def running_script() -> Path | None:
    run = get_script_run_ctx()
    page = run and run.pages_manager.get_pages().get(run.page_script_hash)
    return Path(page["script_path"]) if page else None


def reload_message() -> bytes:
    """Makes a browser load its page afresh: an empty address is the page's own."""
    message = ForwardMsg()
    message.auth_redirect.url = ""
    return message.SerializeToString()


def download_in(sent: bytes) -> str:
    """The address of the file that a message to the browser offers, if it offers one."""
    if b"/media/" not in sent:
        return ""
    message = ForwardMsg.FromString(sent)
    made_on_the_click = message.backend_operation_response.deferred_file.url
    return made_on_the_click or message.delta.new_element.download_button.url
