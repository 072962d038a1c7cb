"""Hides secrets in text on its way to a model or the log: those that are stored, and what looks like one."""

import re
import string
from collections.abc import Callable, Iterable, Iterator

from midwatch.text import MASK, hide

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){1,16000}+)(-----END)?"
)
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{48,}")
_KEY_START = re.compile(r"[\r\n]|\\+[rn]| ?[A-Za-z0-9+/]{48}")
_FIRST_WORD = re.compile(r"""^[^\s;|&<>()$`'"]+""")

# In each, group 1 is the secret. Every repeat is bounded or can't fail, so that the cost stays linear.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"://[^\s/:@\"']{0,200}:(?!\d{1,5}[?#])([^\s/\"']{1,300})@(?=[\w\[])",
        r"(?<![\w.-])[\w.-]{1,100}+:([^\s\"'@]{1,100}+)@(?:tcp|unix)\(",
        r"\b(?:requirepass|masterauth) [\"']?([^\s\"']++)",
        r"\b(?:mysql|mariadb)[\w-]{0,10} (?:[^\s;|&]{1,200}+ ){0,20}?-p[\"']?([^\s\"'$]++)",
        r"\bcurl (?:[^\s;|&]{1,200}+ ){0,20}?(?:-u|--user) ?[\"']?[^\s:]{1,100}+:([^\s\"'$]++)",
        r"(?<![\w-])(eyJ[\w-]{8,4000}+\.[\w-]{8,16000}+\.[\w-]*+)",
        r"(?i)authorization\\?[\"']?\s?[:=]\s?\[?\\?[\"']?(?:bearer|basic|token|apikey) ([\w.~+/=-]{6,})",
        r"Bearer ((?=[\w.~+/-]{0,100}\d)[\w.~+/=-]{16,})",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"(?<![\w-])((?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,}|AIza[\w-]{35}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
        r"|glpat-[\w-]{20,}|gls[ac]_\w{30,}|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}|[sr]k_live_\w{16,}|hv[sb]\.[\w-]{20,}"
        r"|sk-(?=[\w-]{0,100}[A-Z])[\w-]{20,}|sk-[0-9a-f]{32}|npm_[A-Za-z0-9]{36}|(?:mw[a-z]|shr)_[0-9a-f]{48})",
    )
]

_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# For text in lower case. Each branch starts with a letter or sign of its own, which keeps the search fast.
_NAME = re.compile(
    r"pass(?:w(?:or)?d|phrase|(?<=[_.-]pass)(?<!proxy_pass)(?<!gi_pass)(?<!grpc_pass))|pwd(?<=[_.;-]pwd)"
    r"|(?:api|app|access|secret|private|account|signing|encryption|license|master)[_.-]?key(?:[_-](?:data|base))?"
    r"|secret(?<!existingsecret)(?<!pullsecret)|credentials?|client-key-data|\.dockerconfigjson|tls\.key"
    # Not what leads to an API's next page.
    r"|token(?<!nexttoken)(?<!next[_-]token)(?<!pagetoken)(?<!page[_-]token)(?<!continuationtoken)"
    r"(?<!continuation[_-]token)(?<!paginationtoken)(?<!pagination[_-]token)(?<!forwardtoken)(?<!backwardtoken)"
)
# What may follow such a name.
_VALUES = [
    re.compile(pattern)
    for pattern in (
        r"\\\"\s?:\s?\\\"([^\"\\\n]{1,4000}+)",
        r"[\"']?[ \t]{0,40}(?:=>|[:=])[ \t]{0,40}\"((?:[^\"\\\n]|\\.){1,16000}+)\"",
        r"[\"']?[ \t]{0,40}(?:=>|[:=])[ \t]{0,40}'([^'\n]{1,16000}+)'",
        r"=([^\s\"'&;=\\][^\s\"'&;]*+)",
        r">([^<>\n]{1,4000}+)</",
        # A container's variables, in Kubernetes YAML and JSON.
        r"\\?\"?,?\s{0,200}+(?:\d{1,9}\s{1,200}+)?\\?\"?value\\?\"?: ?\\?\"?([^\s\"\\]++)",
    )
]
# These also need what comes before the name on its line.
_VALUES_AFTER = [
    (re.compile(r"--[\w-]{0,40}$"), re.compile(r" ([^\s\"'-]\S*+)")),
    (re.compile(r"define\( ?[\"']\w{0,40}$"), re.compile(r"[\"'], ?[\"']([^\"'\n]{1,4000}+)")),
]
_BARE_VALUE = re.compile(r"(?::| =)[ \t]{1,40}([^\s\"']\S{0,16000}+)[ \t]{0,40}+(?:\r?$|#)", re.MULTILINE)
# A line of settings up to the name: as it is, or as `read` or `grep` shows it.
_SETTING = re.compile(r"(?:[^\s:]++:(?=\d))?[ \t\d:-]*+[\w.-]*+")
_LINE_LOOKED_AT = 300
# Flags, small numbers, placeholders, paths, calls in code, and names of errors.
_HARMLESS = re.compile(
    r"(?i:true|false|null|none|nil|yes|no|\W*+redacted)\W*|\d{1,5}(\.\d+)?[a-z]{0,2},?|\W*"
    r"|(\$[{(]|[<({\[]|%[s({]|[.~]{0,2}/[a-z.]+/).*|\$[A-Z_][A-Z\d_]*|\$[a-z_]+|[a-z_.]+[(\[].*|[A-Za-z.]*(Error|Exception)\W*"
)


def mask(text: str, stored: Iterable[str] = (), *, command: bool = False) -> str:
    """In a command, it hides no more than one word at a time, so that all that the command does can still be read."""

    def masked(match: re.Match[str]) -> str:
        return _FIRST_WORD.sub(MASK, match[1]) if command else MASK

    def without_key(match: re.Match[str]) -> str:
        """A log may only mention the marker, and a key may be cut short."""
        return MASK if not command and match[2] and _KEY_START.match(match[1]) else _KEY_LINE.sub(MASK, match[1])

    text = hide(text, stored)
    text = _replace(text, _PRIVATE_KEY.finditer(text), without_key)
    for shape in _SHAPES:
        text = _replace(text, shape.finditer(text), masked)
    return _replace(text, _named_values(text), masked)


def _replace(text: str, matches: Iterable[re.Match[str]], replacement: Callable[[re.Match[str]], str]) -> str:
    pieces, position = [], 0
    for match in matches:
        pieces += [text[position : match.start(1)], replacement(match)]
        position = match.end(1)
    return "".join(pieces) + text[position:]


def _named_values(text: str) -> Iterator[re.Match[str]]:
    lowered, position = text.translate(_LOWER_CASE), 0
    while name := _NAME.search(lowered, position):
        value = _value_of(name, text)
        if value and not _HARMLESS.fullmatch(value[1]):
            yield value
        position = value.end(1) if value else name.end()


def _value_of(name: re.Match[str], text: str) -> re.Match[str] | None:
    for shape in _VALUES:
        if value := shape.match(text, name.end()):
            return value
    before = text[max(0, name.start() - _LINE_LOOKED_AT) : name.start()].rpartition("\n")[2]
    if value := _BARE_VALUE.match(text, name.end()):
        # "token: expired" is a message, and so is any value without a digit or a sign at the end of a sentence.
        plain_word = not name[0].startswith("p") and re.fullmatch(r"[a-z]{1,12}\.?", value[1])
        is_setting = _SETTING.fullmatch(before) and not plain_word
        return value if is_setting or re.search(r"[\d!@$%^&*+=]", value[1]) else None
    for lead, shape in _VALUES_AFTER:
        if (value := shape.match(text, name.end())) and lead.search(before[-50:]):
            return value
    return None
