"""The Markdown that a status page shows, as HTML that is safe on the page, in the console and in a feed reader."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Literal, get_args

from midwatch.errors import InvalidParameter

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode

MAX_DEPTH = 18
"""The parser silently leaves out what is deeper than 20."""
MAX_TABLE_CELLS = 10_000

Dropped = Literal["heading", "code_block", "blockquote", "image", "strikethrough", "inline_code"]

_DROPPED: dict[str, Dropped] = {
    "heading": "heading",
    "fence": "code_block",
    "code_block": "code_block",
    "blockquote": "blockquote",
    "image": "image",
    "s": "strikethrough",
    "code_inline": "inline_code",
}
_PLAIN_TAGS = ("strong", "em", "bullet_list", "list_item", "thead", "tbody", "tr")
_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# It ends before the punctuation of the sentence around it, in either language.
_BARE_LINK = re.compile(r"(https?://[!#-;=?-~]*[\w/=#-])", re.ASCII)


@dataclass(frozen=True)
class Rendered:
    html: str
    dropped: list[Dropped]
    """Formatting that was left out. Its words stay."""
    has_words: bool


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # a server with no status page never needs it

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # `_html` judges links. Refused here, an image or a link would show as its source.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.inline.ruler.at("emphasis", _emphasis)
    return parser


def _emphasis(state: "StateInline", silent: bool) -> bool:
    """In CommonMark, bold that ends in punctuation needs a space after it, and Chinese has no spaces."""
    from markdown_it.rules_inline import emphasis

    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and any(unicodedata.east_asian_width(each) in "WF" for each in (before, after)):
        for mark in state.delimiters[known:]:
            mark.open, mark.close = not after.isspace(), not before.isspace()
    return True


def render(message: str) -> Rendered:
    from markdown_it.tree import SyntaxTreeNode

    # A table's short rows are filled up, so a few lines can make a great many cells.
    if sum(map(_most_cells, re.split(r"\n\s*\n", message))) > MAX_TABLE_CELLS:
        raise InvalidParameter(f"message: its tables can have at most {MAX_TABLE_CELLS:,} cells.")
    tokens = _parser().parse(message)
    if _depth(tokens) > MAX_DEPTH:
        raise InvalidParameter("message: its lists, quotes or emphasis are nested too deeply.")
    root = SyntaxTreeNode(tokens)
    nodes = list(root.walk(include_self=False))
    found = {_DROPPED.get(node.type) for node in nodes}
    return Rendered(
        html=_html(root, in_link=False),
        dropped=[kind for kind in get_args(Dropped) if kind in found],
        has_words=any(node.content.strip() for node in nodes if node.token and node.type not in ("inline", "image")),
    )


def _depth(tokens: "list[Token]") -> int:
    return max((max(token.level, _depth(token.children or [])) for token in tokens), default=0)


def _most_cells(paragraph: str) -> int:
    lines = paragraph.splitlines()
    return len(lines) * max((line.count("|") for line in lines), default=0)


def _link(url: str, label: str) -> str:
    return f'<a href="{escape(url)}" target="_blank" rel="nofollow noopener noreferrer">{label}</a>'


def _text(text: str, in_link: bool) -> str:
    pieces = [text] if in_link else _BARE_LINK.split(text)
    return "".join(_link(piece, escape(piece)) if place % 2 else escape(piece) for place, piece in enumerate(pieces))


def _html(node: "SyntaxTreeNode", in_link: bool) -> str:
    """Only what is named here becomes a tag."""
    inner = "".join(_html(child, in_link or node.type == "link") for child in node.children)
    match node.type:
        case "text" | "text_special" | "code_inline":
            return _text(node.content, in_link)
        case "softbreak" | "hardbreak":
            return "<br>"
        case "hr":
            return "<hr>"
        case "fence" | "code_block":
            return "<p>" + "<br>".join(_text(line, in_link) for line in node.content.splitlines()) + "</p>"
        case "paragraph" | "heading":
            return inner if node.hidden and not node.next_sibling else f"<p>{inner}</p>"
        case "link" if _SAFE_LINK.match(url := str(node.attrs["href"])) and not in_link:
            return _link(url, inner)
        case "ordered_list":
            return f'<ol start="{int(node.attrs.get("start", 1))}">{inner}</ol>'
        case "table":
            return f'<div class="table"><table>{inner}</table></div>'
        case "th" | "td":
            alignment = f' style="{escape(str(node.attrs["style"]))}"' if node.attrs else ""
            return f"<{node.tag}{alignment}>{inner}</{node.tag}>"
        case kind if kind in _PLAIN_TAGS:
            return f"<{node.tag}>{inner}</{node.tag}>"
    return inner
