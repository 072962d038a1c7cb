"""Whether a command may run: what the environment's rules say, and what people have approved."""

from collections.abc import Collection
from typing import Any, Protocol

from midwatch.environments.interface import Environment, Facts
from midwatch.events.types import Approval, Concern, Decided, ToolCall, ToolResult
from midwatch.text import storable
from midwatch.tools.spec import ToolError

UNATTENDED = (
    "Not run: it needs a person's approval, and nobody is watching this session. Don't look for a way around that. "
    "Go on with what is allowed, and say in your answer that you needed this command, and why. "
    "A person can approve it later."
)


class Oversight(Protocol):
    @property
    def attended(self) -> bool:
        """Whether there is anyone to wait for."""

    async def approved_patterns(self) -> Collection[str]: ...

    async def record(self, action: str, facts: Facts, detail: dict[str, Any]) -> None: ...


async def clearance(call: ToolCall, script: str, environment: Environment, oversight: Oversight) -> bool | Approval:
    """The approval that it lacks, or else whether it runs on one that was given for the session."""
    judgement, facts = await environment.judge(script), environment.facts
    detail = {"call_id": call.call_id, "command": script}
    if judgement.verdict == "deny":
        await oversight.record("command.denied", facts, detail | {"rule": judgement.findings[0].rule})
        raise ToolError(judgement.refusal)
    if judgement.verdict == "allow":
        return False
    approved = await oversight.approved_patterns()
    uncovered = [finding for finding in judgement.findings if finding.pattern not in approved]
    if not uncovered:
        patterns = [finding.pattern for finding in judgement.findings]
        await oversight.record("approval.remembered", facts, detail | {"patterns": patterns})
        return True
    await oversight.record("approval.requested", facts, detail)
    offered = dict.fromkeys(storable(finding.pattern) for finding in uncovered)
    return Approval(
        command=script,
        environment_kind=facts.kind,
        environment_id=facts.id,
        environment_name=facts.name,
        concerns=tuple(Concern(why=each.why, part=storable(each.part), rule=storable(each.rule)) for each in uncovered),
        patterns=() if "" in offered else tuple(offered),
    )


def refusal(decided: Decided) -> str:
    reason = f" Their reason: {decided.reason}" if decided.reason else ""
    return f"Not run: {decided.person_name} denied it. Don't try to get the same done another way.{reason}"


def passed_over(call: ToolCall) -> ToolResult:
    output = "Not run: the user sent a new message instead of approving."
    display = {"reason": "user_replied_with_message"}
    return ToolResult(call_id=call.call_id, name=call.name, status="interrupted", output=output, display=display)
