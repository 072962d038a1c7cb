"""The system prompt. It depends only on what is fixed for a session, so providers' caches hit."""

import functools
from importlib.resources import files

from midwatch.environments.interface import Facts
from midwatch.shapes import Language

LANGUAGE_NAMES: dict[Language, str] = {"en": "English", "zh": "Simplified Chinese"}


@functools.cache
def prompt_text(name: str) -> str:
    return (files("midwatch.agent") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def system_prompt(language: Language, started: str, role: str, place: Facts, *, can_run_commands: bool) -> str:
    facts = [f"Reply in {LANGUAGE_NAMES[language]} throughout. Quote logs, names and commands as they are."]
    facts.append(f"It began at {started}.")
    if not can_run_commands:
        facts.append("You cannot run commands here. Use the other tools.")
    workspace = prompt_text(place.kind).format(name=place.name, notes=place.notes)
    return "\n\n".join(filter(None, [prompt_text("system"), workspace, role, "# This session\n" + "\n".join(facts)]))
