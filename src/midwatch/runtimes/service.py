"""Creating, changing and listing runners and sandbox templates."""

import shlex
from dataclasses import dataclass

from midwatch.accounts.access import Caller
from midwatch.accounts.scope import scope_fields
from midwatch.accounts.secrets import Vault
from midwatch.db.base import Transaction
from midwatch.errors import InvalidParameter
from midwatch.ids import new_id, new_token, token_digest
from midwatch.runtimes import presence, schemas, templates
from midwatch.runtimes.models import ENVIRONMENTS, EnvironmentRow
from midwatch.runtimes.schemas import EnvironmentInfo, IssuedEnvironment


@dataclass(frozen=True)
class EnvironmentCatalog:
    vault: Vault
    public_url: str

    def create(self, tx: Transaction, caller: Caller, request: schemas.CreateEnvironmentRequest) -> IssuedEnvironment:
        row = EnvironmentRow(id=new_id("env"), account_id=caller.account_id, created_by=caller.person_id)
        ENVIRONMENTS.place(tx, caller, row, request.team_id, request.name)
        row.kind = request.kind
        tx.add(row)
        tx.flush()
        templates.apply(self.vault, caller, row, request)
        ENVIRONMENTS.changed(tx, caller, row, "created", kind=row.kind)
        return self._issue(tx, caller, row)

    def update(self, tx: Transaction, caller: Caller, request: schemas.UpdateEnvironmentRequest) -> EnvironmentInfo:
        row = ENVIRONMENTS.find_to_update(tx, caller, request.environment_id, request.team_id)
        if row.kind == "byoc" and request.team_id not in (None, row.team_id):
            raise InvalidParameter("team_id: a runner's scope is fixed. Create another runner for that scope.")
        former = ENVIRONMENTS.move(tx, caller, row, request.team_id, request.name)
        fields = templates.apply(self.vault, caller, row, request)
        ENVIRONMENTS.changed(tx, caller, row, "updated", team_id=row.team_id, fields=fields, **former)
        return _describe(tx, caller, row)

    def rotate_token(self, tx: Transaction, caller: Caller, environment_id: str) -> IssuedEnvironment:
        return self._issue(tx, caller, _end_token(tx, caller, environment_id, "token_rotated"))

    def _issue(self, tx: Transaction, caller: Caller, row: EnvironmentRow) -> IssuedEnvironment:
        token = command = ""
        if row.kind == "byoc":
            token = new_token("mwr")
            row.token_digest, command = token_digest(token), _start_command(self.public_url, row.id, token)
        return IssuedEnvironment(**dict(_describe(tx, caller, row)), token=token, command=command)


def _start_command(public_url: str, environment_id: str, token: str) -> str:
    """`printf` is built into the shell, so the token is in no process's arguments."""
    folder = f"~/.midwatch/{environment_id}"
    return (
        f"(umask 077 && mkdir -p {folder} && printf %s {token} > {folder}/token) &&\n"
        f"midwatch runner --url {shlex.quote(public_url)} --token-file {folder}/token --workdir {folder}/work"
    )


def revoke_token(tx: Transaction, caller: Caller, environment_id: str) -> None:
    _end_token(tx, caller, environment_id, "token_revoked")


def _end_token(tx: Transaction, caller: Caller, environment_id: str, how: str) -> EnvironmentRow:
    row = ENVIRONMENTS.find(tx, caller, environment_id, "edit")
    if row.kind != "byoc":
        raise InvalidParameter("A sandbox template has no token.")
    row.token_digest = None
    presence.send_away(tx, row)
    ENVIRONMENTS.changed(tx, caller, row, how)
    return row


def delete(tx: Transaction, caller: Caller, environment_id: str) -> None:
    presence.send_away(tx, ENVIRONMENTS.find(tx, caller, environment_id, "edit"))
    ENVIRONMENTS.delete(tx, caller, environment_id)


def get(tx: Transaction, caller: Caller, environment_id: str) -> EnvironmentInfo:
    return _describe(tx, caller, ENVIRONMENTS.find(tx, caller, environment_id, "use"))


def page(tx: Transaction, caller: Caller, request: schemas.ListEnvironmentsRequest) -> schemas.EnvironmentList:
    rows, total = ENVIRONMENTS.page(
        tx, caller, request, *([EnvironmentRow.kind == request.kind] if request.kind else [])
    )
    return schemas.EnvironmentList(environments=[_describe(tx, caller, row) for row in rows], total=total)


def _describe(tx: Transaction, caller: Caller, row: EnvironmentRow) -> EnvironmentInfo:
    derived = scope_fields(tx, caller, row) | {
        "environment_id": row.id,
        "has_token": bool(row.token_digest),
        "variables": templates.describe_variables(row),
    }
    return EnvironmentInfo(
        **{name: getattr(row, name) for name in EnvironmentInfo.model_fields.keys() - derived}, **derived
    )
