"""What a sandbox is made with."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from midwatch.environments.addresses import Egress
from midwatch.rules.ruleset import RuleSet


@dataclass(frozen=True)
class Template:
    id: str = ""
    name: str = "Sandbox"
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    setup_script: str = ""
    egress: Egress = field(default_factory=Egress)
    rules: RuleSet = field(default_factory=RuleSet)
    problem: str = ""
    """Why it can't be used."""

    def notes(self) -> str:
        """For the agent."""
        network = f"It reaches {self.egress.describe()}, only through the HTTP proxy in $https_proxy."
        notes = ["It has no network." if self.egress.policy == "none" else network]
        if self.variables:
            notes.append(f"These variables are set: {', '.join(self.variables)}.")
        if self.rules.restrictions:
            notes.append("Some commands are denied, or wait for a person's approval.")
        return " ".join(notes)
