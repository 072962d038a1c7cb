"""The system prompt. It changes only when what a team provides has changed, so providers' caches hit."""

import functools
from collections.abc import Sequence
from importlib.resources import files

from midwatch.environments.interface import Facts
from midwatch.shapes import Language

LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "zh": "Simplified Chinese"}


@functools.cache
def prompt_text(name: str) -> str:
    return (files("midwatch.agent") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def system_prompt(
    language: Language, started: str, role: str, place: Facts, briefings: Sequence[str], *, can_run_commands: bool
) -> str:
    facts = [f"Reply in {LANGUAGE_NAMES[language]} throughout. Quote logs, names and commands as they are."]
    facts.append(f"It began at {started}.")
    if not can_run_commands:
        facts.append("You cannot run commands here. Use the other tools.")
    workspace = prompt_text(place.kind).format(name=place.name, notes=place.notes)
    sections = [prompt_text("system"), workspace, role, *briefings, "# This session\n" + "\n".join(facts)]
    return "\n\n".join(filter(None, sections))
