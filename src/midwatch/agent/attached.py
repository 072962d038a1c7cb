"""What a model is told of a message's attachments."""

import json

from midwatch.events.types import UserMessage


def attachment_list(message: UserMessage) -> str:
    """Names and sizes alone."""
    # Quoted, since a file's name is not ours.
    names = (json.dumps(file.path, ensure_ascii=False).replace("<", "\\u003c") for file in message.files)
    lines = (f"- {name} ({file.size} bytes)" for name, file in zip(names, message.files, strict=True))
    return "\n".join(["The user attached these files:", *lines])


def attachment_text(message: UserMessage) -> str:
    """All that goes before the user's own words."""
    return f"<system-reminder>{attachment_list(message)}</system-reminder>"
