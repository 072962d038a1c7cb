"""`midwatch runner`: lets sessions investigate from this machine."""

from pathlib import Path
from typing import Annotated

import typer


def runner(
    url: Annotated[str, typer.Option(help="The server's address.")],
    workdir: Annotated[Path, typer.Option(metavar="DIR", help="Where the sessions' workspaces are kept.")],
    token_file: Annotated[Path | None, typer.Option(metavar="FILE", help="A file that holds the token.")] = None,
    token: Annotated[
        str, typer.Option(envvar="MIDWATCH_RUNNER_TOKEN", help="As a flag, it shows in the process list.")
    ] = "",
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="Command rules, in YAML.")] = None,
    pass_env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A variable that commands get too. May be repeated.")
    ] = None,
) -> None:
    """Run a self-hosted runner, which dials out to the server."""
    from midwatch.runner.client import run_runner
    from midwatch.runner.config import load_config

    run_runner(load_config(url, token, token_file, workdir, rules, pass_env or []))
