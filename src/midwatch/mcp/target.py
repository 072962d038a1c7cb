"""A server as one member would reach it from one environment, with its secrets opened."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from midwatch.accounts.secrets import Vault
from midwatch.credentials.sending import forms_of, own_secret
from midwatch.db.base import Transaction
from midwatch.environments.interface import Program
from midwatch.mcp.models import ServerRow

_NAMES_A_SECRET = re.compile(r"(?i)token|key|secret|pass|pwd|auth|cred|cookie|hook|dsn")
_NAMES_A_SETTING = re.compile(
    r"(?i)region|zone|space|host|url|uri|addr|endpoint|server|site|domain|env|level|profile|dir|path|file|config|user"
    r"|database|db|schema|cluster|context|project|org|tenant|team|index|bucket|mode|name|version|agent"
)
_WORDS = re.compile(r"(?>(?:[A-Z]?[a-z]{1,16}|[A-Z]{1,16})?\d{0,5}[a-z]?(?:[-_.,:/ ]+|$)){1,20}")
# A bare address, a path, a media type or a word: settings that tools' output has good reason to show.
_PLAIN_SETTING = re.compile(r"https?://[\w.:-]+(/[a-z\d]{0,12}){0,3}|(/[a-z][\w.-]*:?)+|[a-z]{1,12}(/[a-z+-]+)?")


class ServerFault(Exception):
    """The message names the cause, and is masked by whoever shows it."""


class Lost(ServerFault):
    """The connection is gone, and a new one may work."""

    def __init__(self, message: str, *, reached: bool) -> None:
        super().__init__(message)
        self.reached = reached
        """Whether the server may have acted on the request."""


@dataclass(frozen=True)
class Target:
    row: ServerRow
    person_id: int
    """0 if everyone reaches it alike."""
    values: Mapping[str, str] = field(repr=False)
    """Its headers, or its program's variables."""
    own_secret: str = field(default="", repr=False)

    def program(self, *, approved: bool = False) -> Program:
        return Program([self.row.command, *self.row.args], dict(self.values), approved)

    @property
    def secrets(self) -> list[str]:
        return [*secrets_among(self.values), *forms_of(self.own_secret)]


def secrets_among(values: Mapping[str, str]) -> Iterator[str]:
    for name, value in values.items():
        is_setting = _PLAIN_SETTING.fullmatch(value) or (_NAMES_A_SETTING.search(name) and _WORDS.fullmatch(value))
        if _NAMES_A_SECRET.search(name) or not is_setting:
            yield from forms_of(value)


def shared_values(vault: Vault, row: ServerRow) -> dict[str, str]:
    return {name: vault.open(sealed) for name, sealed in (row.env | row.headers).items()}


def target_of(tx: Transaction, vault: Vault, row: ServerRow, person_id: int) -> Target:
    values = shared_values(vault, row)
    if row.auth_mode != "per_user_secret":
        return Target(row, person_id if row.auth_mode == "per_user_oauth" else 0, values)
    name, secret = own_secret(tx, vault, row, person_id)
    others = {each: value for each, value in values.items() if each.lower() != name.lower()}
    return Target(row, person_id, others | {name: secret}, secret)
