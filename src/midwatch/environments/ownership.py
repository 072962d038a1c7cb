"""Whom commands run as, and so who must own their files."""

import os
from contextlib import suppress

NOBODY = 65534


def server_is_root() -> bool:
    """The kernel exempts root from the process limit, so a root server runs commands as nobody."""
    return os.geteuid() == 0


def give_to_commands(descriptor: int) -> None:
    if server_is_root():
        # A container that maps no other user refuses this. It runs no commands either, but its files must work.
        with suppress(OSError):
            os.fchown(descriptor, NOBODY, NOBODY)
