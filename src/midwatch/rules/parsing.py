"""A script as the steps that it could take: every stage, substitution, assignment and redirect."""

import functools
import re
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from midwatch.rules.words import SUBSTITUTIONS, Word, read_word, source_of

MAX_DEPTH = 100

_LOOPS = ("while_statement", "for_statement")
_STRUCTURE = {
    *("program", "list", "pipeline", "subshell", "compound_statement", "redirected_statement", "negated_command"),
    *("if_statement", "elif_clause", "else_clause", "do_group", "variable_assignments", *_LOOPS, *SUBSTITUTIONS),
}
_PUNCTUATION = {
    *(";", "&", "&&", "||", "|", "|&", "!", "(", ")", "{", "}", "$(", "<(", ">(", "`"),
    *("if", "then", "elif", "else", "fi", "while", "until", "do", "done"),
}
_REDIRECTS = ("file_redirect", "herestring_redirect")
_RESERVED = {"{", "}", "!", "[[", "]]", "case", "esac", "for", "in", "select", "function", "coproc", *_PUNCTUATION}
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_PLAIN_TEST = re.compile(r"\[ ([^;&|<>#\n\\\[\]]{1,300}) \]")
_SAME_LINE = re.compile(rb"(?:[ \t](?:\\\n)?)*")
_BLANK = re.compile(rb"(?:[ \t](?:\\\n)?|\n)*")


@dataclass
class Step:
    kind: Literal["run", "set", "read", "write"]
    words: list[Word]
    """A program and its arguments, an assignment, or a redirect's target."""
    in_loop: bool = False

    @property
    def lead(self) -> str:
        return {"read": "< ", "write": "> "}.get(self.kind, "")

    @property
    def text(self) -> str:
        """What rules are matched against."""
        return self.lead + " ".join(word.text for word in self.words)


@dataclass
class Script:
    steps: list[Step] = field(default_factory=list)
    doubt: str = ""
    """The first part that wasn't understood. The steps may then be incomplete."""


@functools.cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def parse(text: str) -> Script:
    source = text.encode(errors="replace")
    root = Parser(_bash()).parse(source).root_node
    reader = _Reader(source)
    reader.visit(root, 0, in_loop=False)
    parts = root.children
    outside = source[: parts[0].start_byte] + source[parts[-1].end_byte :] if parts else source
    if root.has_error or _CONTROL_CHARACTER.search(text) or not _BLANK.fullmatch(outside):
        reader.doubt(root)
    return reader.script


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self.script = Script()

    def doubt(self, node: Node) -> None:
        self.script.doubt = self.script.doubt or source_of(node).strip() or "?"

    def visit(self, node: Node, depth: int, *, in_loop: bool) -> None:
        if depth > MAX_DEPTH:
            self.doubt(node)
        elif node.type == "command":
            self._command(node, depth, in_loop)
        elif node.type == "variable_assignment":
            self._assignment(node, depth, in_loop)
        elif node.type in _REDIRECTS:
            self._redirect(node, depth, in_loop)
        elif node.type == "for_statement":
            self._for_loop(node, depth)
        elif node.type == "test_command" and (test := _PLAIN_TEST.fullmatch(source_of(node))):
            # To bash it is an ordinary command, and the parser reads it as one only under another name.
            inner = parse(f"true {test[1]}")
            if inner.doubt:
                self.doubt(node)
            for step in inner.steps[-1:]:
                step.words[0] = Word("test")
            self.script.steps += [replace(step, in_loop=step.in_loop or in_loop) for step in inner.steps]
        elif node.type == "comment":
            before = self._source[max(0, node.start_byte - 2) : node.start_byte]
            nested = node.parent is not None and node.parent.type != "program" and b"`" in self._source
            if before[-1:] not in b" \t\n" or before.startswith(b"\\") or nested:
                self.doubt(node)
        else:
            if node.type not in _STRUCTURE or not self._is_plainly_spaced(node):
                self.doubt(node)
            for child in node.named_children:
                self.visit(child, depth + 1, in_loop=in_loop or node.type in _LOOPS)

    def _between(self, first: Node, second: Node) -> bytes:
        return self._source[first.end_byte : second.start_byte]

    def _is_plainly_spaced(self, node: Node) -> bool:
        """The parser skips some text that bash would read, and splits some that bash would join."""
        children = node.children
        for first, second in pairwise(children):
            gap = self._between(first, second)
            one_line = bool(_SAME_LINE.fullmatch(gap))
            if second.type in _REDIRECTS and first.is_named:
                fits = one_line and self._can_begin_redirect(first, second)
            elif first.is_named and second.is_named and second.type not in ("comment", "variable_assignment"):
                fits = not one_line
            else:  # a reserved word is one only if it stands alone
                fits = bool(gap) or first.is_named or not (first.type.isalpha() or first.type in ("!", "{"))
            if not fits or not _BLANK.fullmatch(gap):
                return False
        return all(child.is_named or source_of(child).lstrip(" ") in _PUNCTUATION for child in children)

    def _can_begin_redirect(self, before: Node, redirect: Node) -> bool:
        """`a2>f` is the word a2, and `{name}>f` sets a variable."""
        if self._between(before, redirect):
            return True
        return source_of(redirect).startswith(("<", ">", "&")) and not re.search(r"(\s\d+|})$", source_of(before)[-40:])

    def _word(self, node: Node, depth: int, in_loop: bool) -> Word:
        word = read_word(node)
        if word.doubtful:
            self.doubt(node)
        for inner in word.substitutions:
            self.visit(inner, depth + 1, in_loop=in_loop)
        return word

    def _command(self, node: Node, depth: int, in_loop: bool) -> None:
        for first, second in pairwise(node.children):
            gap = self._between(first, second)
            apart = self._can_begin_redirect(first, second) if second.type in _REDIRECTS else bool(gap)
            if not apart or not _SAME_LINE.fullmatch(gap):
                self.doubt(node)
        words = []
        for child in node.children:
            if child.type in ("variable_assignment", *_REDIRECTS):
                self.visit(child, depth + 1, in_loop=in_loop)
            else:
                words.append(self._word(child, depth, in_loop))
        if not words or words[0].text in _RESERVED or "=" in words[0].text:
            self.doubt(node)
        if words:
            self.script.steps.append(Step("run", words, in_loop))

    def _assignment(self, node: Node, depth: int, in_loop: bool) -> None:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        word = self._word(value, depth, in_loop) if value else Word()
        lead = f"{source_of(name) if name else ''}="
        if not re.fullmatch(r"[A-Za-z_]\w*=", lead, re.ASCII) or source_of(node) != lead + (
            source_of(value) if value else ""
        ):
            self.doubt(node)
        word.text, word.known = lead + word.text, None if word.known is None else lead + word.known
        self.script.steps.append(Step("set", [word], in_loop))

    def _for_loop(self, node: Node, depth: int) -> None:
        variable, body = node.child_by_field_name("variable"), node.child_by_field_name("body")
        values = node.children_by_field_name("value")
        gaps = [self._between(first, second) for first, second in pairwise(node.children[: 3 + len(values)])]
        if node.children[0].type != "for" or not values or not all(gap and _SAME_LINE.fullmatch(gap) for gap in gaps):
            self.doubt(node)
        for value in values:
            self._word(value, depth, in_loop=True)
        lead = f"{source_of(variable) if variable else ''}="
        self.script.steps.append(Step("set", [Word(f"{lead}…", known=lead)], in_loop=True))
        if body:
            self.visit(body, depth + 1, in_loop=True)

    def _redirect(self, node: Node, depth: int, in_loop: bool) -> None:
        operator = next((source_of(child) for child in node.children if not child.is_named), "")
        command = next((step for step in reversed(self.script.steps) if step.kind == "run"), None)
        targets = [child for child in node.named_children if child.type != "file_descriptor"]
        words = [self._word(target, depth, in_loop) for target in targets]
        closes = operator in (">&-", "<&-")
        spaced = all(_SAME_LINE.fullmatch(self._between(*pair)) for pair in pairwise(node.children))
        if len(words) != (0 if closes else 1) or not spaced or not re.match(r"\d?[<>&]", source_of(node)):
            self.doubt(node)
            if command:  # the parser gives it the arguments that follow it
                command.words += words[0 if closes else 1 :]
        if operator in (">&", "<&") and words and words[0].text.startswith("-"):  # bash splits this word
            self.doubt(node)
        if not words or operator == "<<<" or (operator in (">&", "<&") and words[0].text in ("0", "1", "2")):
            return
        self.script.steps.append(Step("read" if operator == "<" else "write", words[:1], in_loop))
