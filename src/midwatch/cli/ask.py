"""`midwatch ask`."""

from pathlib import Path
from typing import Annotated, Literal

import typer


def ask(
    text: Annotated[str, typer.Argument(help="What is wrong, or what you want to know.")],
    files: Annotated[list[Path] | None, typer.Argument(help="Logs, metrics and traces: files or folders.")] = None,
    timezone: Annotated[str | None, typer.Option(help="For times with no zone. Default: this machine's.")] = None,
    language: Annotated[Literal["en", "zh"], typer.Option(help="The language of the answer.")] = "en",
    account: Annotated[str | None, typer.Option(help="Whose models to use, if there are several accounts.")] = None,
) -> None:
    """Run one investigation in the terminal. Progress goes to standard error, and the answer to standard output."""
    from midwatch.settings import load_settings
    from midwatch.terminal.investigation import Question, investigate

    raise typer.Exit(investigate(load_settings(), Question(text, files or [], timezone, language, account)))
