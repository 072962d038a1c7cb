"""A slash command, and its arguments in a skill's body."""

import re

MAX_CHARACTERS = 2000
"""Of the arguments, in each place. The message itself has them whole."""

_COMMAND = re.compile(r"\s*/([\w.-]+)(?:\s+(.*))?", re.DOTALL)
_PLACEHOLDER = re.compile(r"\\?\$(?:ARGUMENTS(?![A-Za-z0-9_])|([1-9])(?!\.?\d))")
# Not a shell's rules: an apostrophe or a backslash in an incident's description is just a character.
_WORD = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|“([^”]*)”|(\S+)""")


def slash_command(text: str) -> tuple[str, str] | None:
    """The name and the arguments."""
    found = _COMMAND.fullmatch(text)
    return (found[1], (found[2] or "").strip()) if found else None


def filled(body: str, arguments: str) -> str:
    """A `$7` with no argument stays, and so does an escaped one. A body with no placeholder has them appended."""
    words = ["".join(groups) for groups in _WORD.findall(arguments[:MAX_CHARACTERS])]

    def value(placeholder: re.Match[str]) -> str:
        if placeholder[0].startswith("\\"):
            return placeholder[0][1:]
        if placeholder[1] is None:
            return arguments[:MAX_CHARACTERS]
        return words[int(placeholder[1]) - 1] if int(placeholder[1]) <= len(words) else placeholder[0]

    text = _PLACEHOLDER.sub(value, body)
    if arguments and not any(found[0].startswith("$") for found in _PLACEHOLDER.finditer(body)):
        return f"{text.rstrip()}\n\nArguments: {arguments[:MAX_CHARACTERS]}"
    return text
