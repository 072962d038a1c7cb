"""Reading a program's arguments against the flags that are known to be harmless."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from midwatch.rules.words import Word


@dataclass
class Arguments:
    operands: list[Word] = field(default_factory=list)
    flags: list[tuple[str, str]] = field(default_factory=list)
    """Each with its value."""
    unknown: list[str] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.flags)


def read_arguments(words: Sequence[Word], known: str) -> Arguments:
    """`known` lists flags, with `=` after each that takes a value. `-#` stands for a number, as in `head -20`."""
    flags, found = set(known.split()), Arguments()
    rest = iter(words)
    for word in rest:
        if word.is_dynamic or word.may_become_flag:
            found.unknown.append(word.text)
        elif word.text == "--" and "--" in flags:
            found.operands += rest
        elif word.text == "-" or not word.text.startswith("-"):
            found.operands.append(word)
        elif word.text in flags:  # as it is listed, such as `-br`
            found.flags.append((word.text, ""))
        elif word.text[1:].isdecimal() and "-#" in flags:
            found.flags.append(("-#", word.text[1:]))
        else:
            for name, value in _split(word.text, flags):
                if f"{name}=" in flags and value is None:
                    following = next(rest, Word())
                    value = following.text
                    # Where the value is optional, the program reads a flag here.
                    if not following.is_literal or (value.startswith("-") and not value[1:2].isdecimal()):
                        found.unknown.append(value)
                elif name not in flags and f"{name}=" not in flags:
                    found.unknown.append(name)
                found.flags.append((name, value or ""))
    return found


def _split(text: str, flags: set[str]) -> list[tuple[str, str | None]]:
    if text.startswith("--"):
        name, equals, value = text.partition("=")
        return [(name, value if equals else None)]
    split: list[tuple[str, str | None]] = []
    for position, letter in enumerate(text[1:], 2):
        if f"-{letter}=" in flags:
            return [*split, (f"-{letter}", text[position:].removeprefix("=") if text[position:] else None)]
        split.append((f"-{letter}", None))
    return split
