"""`midwatch runner`: lets sessions investigate from this machine."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

SUMMARY = "Run a self-hosted runner, which dials out to the server."


def runner(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("midwatch runner", description=SUMMARY, allow_abbrev=False)
    option = parser.add_argument
    option("--url", required=True, help="The server's address.")
    option("--workdir", required=True, type=Path, metavar="DIR", help="Where the sessions' workspaces are kept.")
    option("--token-file", type=Path, metavar="FILE", help="A file that holds the token.")
    option("--token", help="This shows in the process list. MIDWATCH_RUNNER_TOKEN does not.")
    option("--rules", type=Path, metavar="FILE", help="Command rules, in YAML.")
    option(
        "--pass-env", action="append", default=[], metavar="NAME", help="A variable that commands get too. Repeatable."
    )
    given = parser.parse_args(arguments)

    from midwatch.runner.client import run_runner
    from midwatch.runner.config import load_config

    token = given.token or os.environ.get("MIDWATCH_RUNNER_TOKEN", "")
    run_runner(load_config(given.url, token, given.token_file, given.workdir, given.rules, given.pass_env))
