"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import atexit
import gc
import os
from pathlib import Path
from typing import Any

import click

from bidscreen import __version__, access, parallel, paths
from bidscreen.cli import (
    cartels,
    cases,
    check,
    datasets,
    firms,
    importing,
    leakage,
    output,
    screening,
    simulate,
)
from bidscreen.errors import InputError


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8501 or the next free one.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser tab.")
def app(port: int | None = None, no_browser: bool = False) -> None:
    """Open the dashboard, for your account on this machine only."""
    from bidscreen.ui.server import single_user

    single_user.serve(port, open_browser=not no_browser)


@click.command()
@click.option(
    "--config",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The team's file, with its address, sign-in and roles.",
)
def serve(config: Path) -> None:
    """Run the dashboard for a team, with sign-in and roles."""
    from bidscreen.workflows import team_file

    team = team_file.read(config)

    from bidscreen.ui.server.team import serve as serve_team

    serve_team(team)


_COMMANDS = [
    app,
    serve,
    importing.import_,
    importing.export,
    screening.leads,
    screening.queue,
    leakage.leakage,
    cartels.cartels,
    cartels.train,
    screening.flags,
    screening.market,
    firms.firms,
    firms.links,
    check.check,
    check.documents,
    screening.report,
    cases.referral,
    cases.damages,
    simulate.simulate,
    datasets.list_datasets,
    datasets.undo,
    datasets.redo,
    datasets.rename,
    datasets.delete,
    datasets.verify,
    datasets.backup,
    datasets.restore,
]


def _guarded(command: click.Command) -> click.Command:
    """Bad input exits with 2 and a message, and no output ever lands on a file being read."""
    run = command.callback
    outputs = [str(flag.name) for flag in command.params if flag.type is output.OUT]

    def callback(**given: Any) -> None:
        assert run is not None
        try:
            sources = [*given.get("files", ()), given.get("source"), given.get("read_register")]
            targets = list(filter(None, map(given.get, outputs)))
            for target in targets:
                paths.refuse_overwriting(target, *sources)
            run(**given)
            for target in targets:
                access.log("exported", f"{target} by the command “{command.name}”")
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            output.note(f"Error: {error}")
            raise SystemExit(2) from error

    command.callback = callback
    return command


@click.group(
    commands=[_guarded(command) for command in _COMMANDS],
    invoke_without_command=True,
    context_settings={"max_content_width": 100},
)
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context) -> None:
    """Screen public tenders for bid leakage and cartels. With no command, open the dashboard."""
    os.umask(0o077)
    # Garbage collection over the libraries' objects would take a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    parallel.limit_blas_threads()
    parallel.share_one_heap()
    output.write_utf8()
    if context.invoked_subcommand is None:
        context.invoke(app)
