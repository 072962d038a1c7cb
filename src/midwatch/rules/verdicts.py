"""What the rules say of a command. The server reads these without loading the parser."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["allow", "ask", "deny"]
Objection = Literal["not_read_only", "flag", "sensitive_file", "writes_file", "sets_variable", "dynamic"]
Why = Literal[Objection, "rule", "unparsed"]


@dataclass(frozen=True)
class Finding:
    """A part of a command that may not simply run."""

    verdict: Verdict
    why: Why
    part: str
    rule: str = ""
    pattern: str = ""
    """What an approval for the session would cover. Blank if only the one call can be approved."""


@dataclass(frozen=True)
class Judgement:
    findings: tuple[Finding, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return "deny" if any(each.verdict == "deny" for each in self.findings) else "ask" if self.findings else "allow"

    @property
    def refusal(self) -> str:
        denied = next((each for each in self.findings if each.verdict == "deny"), None)
        if denied is None:
            return "The command was not run: it needs a person's approval."
        return (
            f"The command was not run: the rule {denied.rule!r} denies {denied.part!r}. "
            "Nobody can approve it here, so don't look for a way around the rule."
        )
