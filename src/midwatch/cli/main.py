"""The `midwatch` command."""

import atexit
import gc
import sys

from midwatch.errors import MidwatchError


def main() -> None:
    # The libraries define a great many lasting objects. Searching those for cycles slows both the start and the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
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
