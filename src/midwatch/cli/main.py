"""Wires the commands together."""

import sys
from typing import Annotated

import typer

from midwatch import DEFAULT_PORT
from midwatch.cli import admin
from midwatch.cli.ask import ask
from midwatch.cli.runner import runner
from midwatch.cli.triage import triage
from midwatch.errors import MidwatchError

app = typer.Typer(
    help="Midwatch, a self-hosted AI SRE.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = DEFAULT_PORT,
) -> None:
    """Serve the console and the API."""
    from midwatch import server
    from midwatch.settings import load_settings

    server.serve(load_settings(), host, port)


app.command()(ask)
app.command()(triage)
app.command()(runner)
app.add_typer(admin.app, name="admin")


def main() -> None:
    try:
        app()
    except MidwatchError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
