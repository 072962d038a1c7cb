"""The `midwatch` command."""

import sys

from midwatch.errors import MidwatchError


def main() -> None:
    try:
        if sys.argv[1:2] == ["runner"]:  # without Typer, which loads Pydantic
            from midwatch.cli.runner import runner

            runner(sys.argv[2:])
        else:
            from midwatch.cli.commands import app

            app()
    except MidwatchError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
