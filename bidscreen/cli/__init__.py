"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from bidscreen import __version__
from bidscreen.cli import app
from bidscreen.errors import InputError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands, invoke_without_command=True, context_settings={"max_content_width": 100}
)
@click.version_option(__version__)
@click.pass_context
def main(context: click.Context) -> None:
    """Screen public tenders for bid leakage and cartels. With no command, open the dashboard."""
    os.umask(0o077)
    if context.invoked_subcommand is None:
        context.invoke(app.app)


for _module in pkgutil.iter_modules(__path__):
    for _command in vars(import_module(f"{__name__}.{_module.name}")).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
