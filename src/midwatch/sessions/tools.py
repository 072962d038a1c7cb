"""The tools that need someone to be there."""

from typing import Any

from midwatch.sessions.agents import SessionAgents
from midwatch.sessions.claims import Claim
from midwatch.tools.questions import ASK_USER
from midwatch.tools.spec import Tool
from midwatch.tools.todos import WRITE_TODOS


def session_tools(agents: SessionAgents, claim: Claim) -> list[Tool[Any]]:
    if claim.entry_kind == "automation":
        return []
    # A program can answer a question, but nobody watches its progress. The todo list is the root session's.
    return [ASK_USER] if claim.entry_kind == "api" or claim.task_id else [WRITE_TODOS, ASK_USER]
