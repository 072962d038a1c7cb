"""The stored side of a delegation."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import update

from midwatch.a2a.faults import RemoteFault
from midwatch.a2a.identity import prefers_service
from midwatch.a2a.models import AgentRow, Delegation
from midwatch.db.base import Transaction
from midwatch.sessions.binding import choice_of
from midwatch.sessions.claims import Claim, claimed_session
from midwatch.sessions.tree import root_of


def take_up(tx: Transaction, claim: Claim, agent_id: str, person_id: int) -> Delegation:
    root = root_of(tx, claimed_session(tx, claim))
    delegation = tx.get(Delegation, (root.id, claim.task_id)) or Delegation(
        root_id=root.id,
        task_id=claim.task_id,
        account_id=root.account_id,
        agent_id=agent_id,
        environment=asdict(choice_of(root)),
        prefers_service=prefers_service(root),
    )
    delegation.person_id = person_id
    tx.add(delegation)
    return delegation


def note(tx: Transaction, delegation: Delegation, claim: Claim | None = None, /, **fields: Any) -> None:
    """With a claim, only the worker that holds the turn can."""
    if claim:
        claimed_session(tx, claim)
    tx.execute(update(Delegation).filter_by(root_id=delegation.root_id, task_id=delegation.task_id).values(**fields))
    for name, value in fields.items():
        setattr(delegation, name, value)


def agent_of(tx: Transaction, delegation: Delegation) -> AgentRow:
    if row := tx.get(AgentRow, delegation.agent_id):
        return row
    raise RemoteFault("The agent has been deleted.")


def first_message_id(delegation: Delegation) -> str:
    return f"{delegation.task_id}-first"
