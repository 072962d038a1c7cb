"""A sandbox template's stored fields, to and from what is given and used."""

from typing import Any

from midwatch.accounts.access import Caller
from midwatch.accounts.scope import keeps_secret
from midwatch.accounts.secrets import UnreadableSecret, Vault
from midwatch.environments.addresses import Egress
from midwatch.environments.template import Template
from midwatch.errors import InvalidParameter
from midwatch.rules.judge import judge
from midwatch.rules.ruleset import load_rules
from midwatch.runtimes.models import EnvironmentRow
from midwatch.runtimes.schemas import MAX_VARIABLES_KB, TemplateFields, Variable, VariableInfo
from midwatch.text import MASK


def apply(vault: Vault, caller: Caller, row: EnvironmentRow, given: TemplateFields) -> list[str]:
    """Gives the names of the fields that were set."""
    fields = [field for field in TemplateFields.model_fields if getattr(given, field) is not None]
    if fields and row.kind == "byoc":
        raise InvalidParameter(f"{fields[0]}: only a sandbox template has it. A runner is set up on its own machine.")
    if given.variables is not None:
        row.variables = _sealed(vault, given.variables, row.variables)
    if given.hosts is not None:
        added = set(given.hosts) - set(row.hosts) if caller.is_admin else set()
        row.private_hosts = [host for host in given.hosts if host in added or host in row.private_hosts]
    for field in set(fields) - {"variables"}:
        setattr(row, field, getattr(given, field))
    if row.egress == "hosts" and not row.hosts:
        raise InvalidParameter("hosts: list at least one, or choose another egress policy.")
    if given.hosts and given.egress is None and row.egress != "hosts":
        raise InvalidParameter("hosts: they count only with the egress policy `hosts`.")
    if (judgement := judge(row.setup_script, load_rules(row.rules), None)).verdict == "deny":
        denied = judgement.findings[0]
        raise InvalidParameter(f"setup_script: the template's own rule {denied.rule!r} denies {denied.part!r}.")
    return fields


def _value(vault: Vault, stored: dict[str, Any]) -> str:
    return vault.open(stored["value"]) if stored["secret"] else str(stored["value"])


def _sealed(vault: Vault, given: list[Variable], stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
    saved = {each["name"]: each for each in stored if each["secret"]}
    variables, size = [], 0
    for variable in given:
        value = variable.value
        if keeps_secret(value) and variable.name in saved and variable.secret:
            try:
                value = _value(vault, saved[variable.name])
            except UnreadableSecret as error:
                raise InvalidParameter(f"variables: {variable.name}: {error}") from None
        elif value == MASK:
            raise InvalidParameter(f"variables: enter the value of {variable.name} again.")
        size += len(f"{variable.name}={value}".encode())
        variables.append(variable.model_dump() | {"value": vault.seal(value) if variable.secret else value})
    if size > MAX_VARIABLES_KB * 1024:
        raise InvalidParameter(f"variables: together they are over {MAX_VARIABLES_KB} KB.")
    return variables


def describe_variables(row: EnvironmentRow) -> list[VariableInfo]:
    return [VariableInfo(**each | ({"value": MASK} if each["secret"] else {})) for each in row.variables]


def secret_values(vault: Vault, row: EnvironmentRow) -> list[str]:
    """With each of their lines, since output may be read a line at a time."""
    try:
        values = [_value(vault, each) for each in row.variables if each["secret"]]
    except UnreadableSecret:  # then no command gets them
        return []
    return list({part for value in values for part in (value, *map(str.strip, value.splitlines()))})


def template_of(vault: Vault, row: EnvironmentRow) -> Template:
    try:
        variables = {each["name"]: _value(vault, each) for each in row.variables}
    except UnreadableSecret as error:
        return Template(row.id, row.name, problem=f"The variables of the template {row.name!r} can't be read. {error}")
    egress = Egress(row.egress, tuple(row.hosts), tuple(row.private_hosts), row.name)
    return Template(row.id, row.name, variables, row.setup_script, egress, load_rules(row.rules))
