"""Slash commands that Midwatch answers itself. Any other text goes to the model, also if it starts with a slash."""

import re

from midwatch.events.types import Event, ModelMessage, UserMessage

_COMPACT = re.compile(r"\s*/compact(?:\s+(.*))?", re.DOTALL)


def compact_focus(message: UserMessage) -> str | None:
    """What the summary should keep, which may be blank. None if this is not `/compact`."""
    is_plain = message.source == "person" and not message.files and not message.refs
    found = _COMPACT.fullmatch(message.text) if is_plain else None
    return (found[1] or "").strip() if found else None


def is_command_or_its_reply(event: Event) -> bool:
    if isinstance(event, UserMessage):
        return compact_focus(event) is not None
    return isinstance(event, ModelMessage) and event.command_reply
