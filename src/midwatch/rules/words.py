"""One word of a command as bash will see it.

The parser finds where a word is, but it and bash disagree on corners of quoting. So the text is read again here, and
whatever isn't plainly understood is doubtful.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

SUBSTITUTIONS = ("command_substitution", "process_substitution")

_BARE = re.compile(r"""(?:[^\s\\'"`$;&|<>()]|\\[^\n])+""")
_DOUBLE_QUOTED = re.compile(r"""(?:[^\\$`"]|\\[^\n]|\$(?=[ |)./,']))*""")
_VARIABLE = re.compile(r"\$(?:(\w+|\?)|\{(\w+)\})", re.ASCII)
_BRACES = re.compile(r"(?:,|\.\.)")


@dataclass
class Word:
    text: str = ""
    """With its quotes removed. What is only known when it runs stays as it was written."""
    known: str | None = None
    """If it is only known when it runs, the part before that."""
    is_glob: bool = False
    is_home: bool = False
    variables: list[str] = field(default_factory=list)
    substitutions: list[Node] = field(default_factory=list)
    doubtful: bool = False

    @property
    def is_dynamic(self) -> bool:
        return self.known is not None

    @property
    def is_literal(self) -> bool:
        return not self.is_dynamic and not self.is_glob

    @property
    def may_become_flag(self) -> bool:
        """`*.log` may match a file called `-f.log`."""
        return self.is_glob and self.text[0] in "*?[-"

    def add_unknown(self, written: str) -> None:
        self.known = self.text if self.known is None else self.known
        self.text += written


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def read_word(node: Node) -> Word:
    word, unquoted = Word(), ""
    for piece in _pieces(node, word):
        written = source_of(piece)
        if piece.type in ("word", "number", "==", "=~") and _BARE.fullmatch(written):
            unquoted += re.sub(r"\\.", "_", written)
            word.text += re.sub(r"\\(.)", r"\1", written)
            continue
        unquoted += "_"
        if piece.type == "raw_string" and written.count("'") == 2:
            word.text += written[1:-1]
        elif piece.type == "string":
            _read_string(piece, word)
        else:
            _read_expansion(piece, word)
    word.is_glob = any(character in unquoted for character in "*?[")
    word.is_home = unquoted == "~" or unquoted.startswith("~/")
    braced = unquoted.partition("{")[2].rpartition("}")[0]
    if _BRACES.search(braced) or (unquoted.startswith("~") and not word.is_home):
        word.known = ""
    word.doubtful |= unquoted.startswith("#")
    return word


def _pieces(node: Node, word: Word) -> Iterator[Node]:
    if node.type not in ("concatenation", "command_name"):
        yield node
        return
    position = node.start_byte
    for child in node.children:
        word.doubtful |= child.start_byte != position
        position = child.end_byte
        yield from _pieces(child, word)


def _read_string(node: Node, word: Word) -> None:
    source, position = node.text or b"", 1
    word.doubtful |= len(source) < 2 or source[:1] + source[-1:] != b'""'

    def literal(end: int, *, last: bool) -> None:
        text = source[position:end].decode(errors="replace")
        word.doubtful |= not _DOUBLE_QUOTED.fullmatch(text + " " * (last and text.endswith("$")))
        word.text += re.sub(r'\\([\\$`"])', r"\1", text)

    for child in node.named_children:
        if child.type != "string_content":
            # The parser counts the blanks before an expansion as part of it.
            blanks = len(child.text or b"") - len((child.text or b"").lstrip(b" "))
            literal(child.start_byte - node.start_byte + blanks, last=False)
            _read_expansion(child, word, blanks)
            position = child.end_byte - node.start_byte
    literal(len(source) - 1, last=True)


def _read_expansion(node: Node, word: Word, blanks: int = 0) -> None:
    written = source_of(node)[blanks:]
    word.add_unknown(written)
    if variable := _VARIABLE.fullmatch(written):
        word.variables.append(variable[1] or variable[2])
    elif node.type in SUBSTITUTIONS:
        word.substitutions.append(node)
        plain_backticks = written.startswith("`") and written.count("`") == 2 and "\\" not in written
        word.doubtful |= not (plain_backticks or written.startswith(("$(", "<(", ">("))) or written.startswith("$((")
    else:
        word.doubtful = True
        word.substitutions.append(node)  # commands may hide anywhere inside it
