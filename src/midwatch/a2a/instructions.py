"""A remote agent's instructions: a summary to choose it by, and a body for when it is used."""

import re
from dataclasses import dataclass

from midwatch.frontmatter import has_frontmatter, split_frontmatter
from midwatch.text import shorten

MAX_KB = 50
MAX_SUMMARY = 1024
EXCERPT_CHARACTERS = 300


@dataclass(frozen=True)
class Instructions:
    summary: str
    body: str


def parse_instructions(document: str) -> Instructions:
    """Raises ValueError."""
    if (size := len(document.encode())) > MAX_KB * 1024:
        raise ValueError(f"it has {size:,} bytes, and the limit is {MAX_KB} KB")
    summary, body = "", re.sub(r"\r\n?", "\n", document).removeprefix("\ufeff")
    if has_frontmatter(f"{body}\n"):
        fields, body = split_frontmatter(f"{body}\n")
        summary = fields.text("summary")
    if len(summary) > MAX_SUMMARY:
        raise ValueError(f"summary has {len(summary):,} characters, and the limit is {MAX_SUMMARY:,}")
    if "<" in summary or ">" in summary:
        raise ValueError("summary can't hold angle brackets (< or >)")
    if not body.strip():
        raise ValueError("the body is empty. Say how to work with this agent")
    return Instructions(summary or shorten(re.sub("[<>]", " ", body), EXCERPT_CHARACTERS), body.strip())
