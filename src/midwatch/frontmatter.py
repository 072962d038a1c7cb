"""The YAML at the top of a Markdown document, read as people write it."""

import json
import re
from collections.abc import Callable

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from midwatch.text import storable

MAX_CHARACTERS = 16_000

_OPENING = re.compile(r"[\s\ufeff]*---[ \t]*\n")
_CLOSING = re.compile(r"^(---|\.\.\.)[ \t]*$", re.MULTILINE)
# A key at the margin, and its value with the indented lines that carry it on.
_ENTRY = re.compile(r"^([\w-]+):([ \t]*\n)?[ \t]+(\S.*(?:\n+[ \t].*)*)", re.MULTILINE)
_LISTS = ("allowed-tools", "tags", "venues")


class BadFrontmatter(ValueError):
    pass


def has_frontmatter(text: str) -> bool:
    return _OPENING.match(text) is not None


class Frontmatter:
    """Reads nodes and builds no values, so 1.10 stays as it is written and an alias is never expanded."""

    def __init__(self, node: Node | None) -> None:
        self._pairs: list[tuple[Node, Node]] = node.value if isinstance(node, MappingNode) else []

    def text(self, key: str) -> str:
        node = self._find(key)
        if not isinstance(node, ScalarNode | None):
            raise BadFrontmatter(f"{key} must be text. Put it in quotes.")
        return _text(node)

    def label(self, key: str) -> str:
        """What is only shown, so no shape of it is refused. The common format keeps these under `metadata`."""
        node = self._find(key) or Frontmatter(self._find("metadata"))._find(key)
        if isinstance(node, SequenceNode):
            return ", ".join(filter(None, map(_text, dict.fromkeys(node.value))))
        return _text(Frontmatter(node)._find("name") or node)

    def entries(self, key: str, split: Callable[[str], list[str]]) -> tuple[str, ...]:
        node = self._find(key)
        if isinstance(node, SequenceNode) and all(isinstance(item, ScalarNode) for item in node.value):
            entries = [_text(item) for item in dict.fromkeys(node.value)]
        elif isinstance(node, ScalarNode | None):
            entries = [entry.strip() for entry in split(_text(node))]
        else:
            raise BadFrontmatter(f"{key} must be a list of names, or names with commas between them.")
        return tuple(dict.fromkeys(filter(None, entries)))

    def _find(self, key: str) -> Node | None:
        found = [value for name, value in self._pairs if isinstance(name, ScalarNode) and _is(name.value, key)]
        if len(found) > 1:
            raise BadFrontmatter(f"{key} is given twice.")
        return found[0] if found else None


def _is(written: str, key: str) -> bool:
    """To pass over `allowed_tools` as unknown would leave the skill unrestricted."""
    return len(written) < 20 and re.sub("[-_]", "", written.lower()) == key.replace("-", "")


def _text(node: Node | None) -> str:
    if not isinstance(node, ScalarNode) or (node.style is None and node.value in ("~", "null")):
        return ""
    return " ".join(storable(node.value).split())


def split_frontmatter(text: str) -> tuple[Frontmatter, str]:
    """The fields and the body of a text whose lines end in \\n."""
    opening = _OPENING.match(text)
    if not opening:
        raise BadFrontmatter("it must begin with its fields between two lines of ---.")
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise BadFrontmatter("the frontmatter has no closing line of ---.")
    source = text[opening.end() : closing.start()].replace("\xa0", " ")  # as copied from a web page
    if len(source) > MAX_CHARACTERS:
        raise BadFrontmatter(f"the frontmatter is over the limit of {MAX_CHARACTERS:,} characters.")
    return Frontmatter(_mapping(source, opening[0].count("\n") + 1)), text[closing.end() :].lstrip("\n")


def _mapping(source: str, first_line: int) -> Node | None:
    try:
        node = _compose(_ENTRY.sub(_quoted_if_prose, source))
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise BadFrontmatter(f"the frontmatter is not valid YAML at line {line}: {error.problem}.") from None
    except BadFrontmatter:
        raise
    except (yaml.YAMLError, ValueError, OverflowError):
        raise BadFrontmatter("the frontmatter holds a character that YAML doesn't allow.") from None
    if not isinstance(node, MappingNode | None):
        raise BadFrontmatter("the frontmatter must be lines of key: value.")
    return node


def _compose(source: str) -> Node | None:
    try:
        node: Node | None = yaml.compose(source, yaml.BaseLoader)
    except RecursionError:
        raise BadFrontmatter("the frontmatter is nested too deeply.") from None
    return node


def _quoted_if_prose(entry: re.Match[str]) -> str:
    """YAML refuses "Use when: ..." and `[pod] [namespace]`, and cuts "Post in #ops" short."""
    key, on_next_line, value = entry.groups()
    is_list = any(_is(key, name) for name in _LISTS)
    is_syntax = re.match(r"[&#|>]|\*[\w-]+\s*$", value) or (is_list and value[0] in "[{")
    # What is left open may be closed on a later line, at the margin.
    is_open = value[0] in "\"'" and value.count(value[0]) == 1
    if is_syntax or is_open or (on_next_line and not _is(key, "description")):
        return entry[0]
    if _is(key, "description") and value[0] not in "\"'":
        value = re.sub(r"\s#\s.*", "", value)
    elif _is_yaml(entry[0]):
        return entry[0]
    # Its line breaks are kept, so that an error further down names the right line.
    return f"{key}: {json.dumps(' '.join(value.split()), ensure_ascii=False)}" + "\n" * entry[0].count("\n")


def _is_yaml(source: str) -> bool:
    try:
        _compose(source)
    except yaml.MarkedYAMLError:
        return False
    return True
