"""Remembers across restarts which commands were started."""

import sqlite3
from contextlib import closing
from pathlib import Path

from midwatch.environments.interface import Command, EnvironmentFault, OutcomeUnknown


def admit(ledger: Path, command: Command) -> None:
    """Records the command durably, unless its id is known or its epoch is stale. Blocks."""
    try:
        with closing(sqlite3.connect(ledger, timeout=30, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("CREATE TABLE IF NOT EXISTS calls (caller, id, epoch, PRIMARY KEY (caller, id))")
            newer = "SELECT 1 FROM calls WHERE caller = ? AND epoch > ?"
            if database.execute(newer, [command.caller, command.epoch]).fetchone():
                raise EnvironmentFault("The command was not run: a newer turn has taken over this session.")
            database.execute("INSERT INTO calls VALUES (?, ?, ?)", [command.caller, command.call_id, command.epoch])
            database.execute("COMMIT")
    except sqlite3.IntegrityError:
        raise OutcomeUnknown("A call with this id has already been started, so it was not run again.") from None
    except sqlite3.Error as error:
        raise EnvironmentFault(f"The command was not run, as it could not be recorded: {error}.") from error
