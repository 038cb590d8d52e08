"""What commands print: results on standard output, progress and notes on standard error."""

import io
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidscreen.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

_CLEAR_LINE = "\r\x1b[K"
OUT = click.Path(dir_okay=False, path_type=Path)
out_option = click.option("--out", type=OUT, help="Write the table to this .csv or .xlsx file.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def write_utf8() -> None:
    """On Windows, redirected output is in a local code page that lacks most of Europe's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def piped_text() -> str:
    """Standard input, as UTF-8 where it is that, and else in the local code page."""
    if sys.stdin.isatty():
        return sys.stdin.read()
    piped = sys.stdin.buffer.read()
    try:
        return piped.decode("utf-8-sig")
    except UnicodeDecodeError:
        return piped.decode(sys.stdin.encoding, "replace")


def say(text: str, err: bool = False) -> None:
    """Control characters are blanked: a name from a file could hold terminal escape codes."""
    click.echo("".join(c if c.isprintable() or c == "\n" else " " for c in text), err=err)


def note(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE, nl=False, err=True)
    say(text, err=True)


def print_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(_plain(document), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_table(table: "pd.DataFrame", path: Path) -> None:
    from bidscreen.report import tables

    tables.write(table, path)
    note(f"Wrote {len(table):,} rows to {path}.")


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Progress on one line of a terminal, and nothing in a pipe or a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    try:
        yield lambda done, step: click.echo(f"{_CLEAR_LINE}{done:4.0%}  {step}", nl=False, err=True)
    finally:
        click.echo(_CLEAR_LINE, nl=False, err=True)
