"""Wires the commands together."""

import typer

app = typer.Typer(help="Midwatch, a self-hosted AI SRE.", no_args_is_help=True, add_completion=False)


def main() -> None:
    app()
