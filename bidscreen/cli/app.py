"""bidscreen app, and bidscreen serve"""

from pathlib import Path

import click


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
