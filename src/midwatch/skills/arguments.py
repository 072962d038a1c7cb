"""A slash command, and its arguments in a skill's body."""

import re

MAX_CHARACTERS = 2000
"""Of the arguments, in each place. The message itself has them whole."""

_COMMAND = re.compile(r"\s*/([\w.-]+)(?:\s+(.*))?", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$(?:ARGUMENTS(?![A-Za-z0-9_])|([1-9])(?!\d))")
# Not a shell's rules: an apostrophe or a backslash in an incident's description is just a character.
_WORD = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|“([^”]*)”|(\S+)""")


def slash_command(text: str) -> tuple[str, str] | None:
    """The name and the arguments."""
    found = _COMMAND.fullmatch(text)
    return (found[1], (found[2] or "").strip()) if found else None


def filled(body: str, arguments: str) -> str:
    """A placeholder with no argument stays, as in `awk '{print $7}'`. A body with none has them appended."""
    words = ["".join(groups) for groups in _WORD.findall(arguments[:MAX_CHARACTERS])]

    def value(placeholder: re.Match[str]) -> str:
        if placeholder[1] is None:
            return arguments[:MAX_CHARACTERS]
        return words[int(placeholder[1]) - 1] if int(placeholder[1]) <= len(words) else placeholder[0]

    if arguments and not _PLACEHOLDER.search(body):
        return f"{body.rstrip()}\n\nArguments: {arguments[:MAX_CHARACTERS]}"
    return _PLACEHOLDER.sub(value, body)
