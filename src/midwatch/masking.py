"""Hides secrets in text on its way to a model or the log: those that are stored, and what looks like one."""

import re
from collections.abc import Iterable

from midwatch.text import MASK, hide

_KEY = (
    r"(?:passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|credentials?"
    r"|(?:api|app|access|secret|private|account|signing|encryption|license|master)[_.-]?key(?:[_-](?:data|base))?"
    r"|client-key-data|\.dockerconfigjson|tls\.key)"
)
_HARMLESS = re.compile(r"(?i)true|false|null|none|nil|yes|no|\d{1,5}|\*+|[$<({\[|>/%].*|\W*redacted\W*")

# In each, group 1 is the secret. Every repeat is bounded or can't fail, so that the cost stays linear.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){1,16000}+)",
        r"://[^\s/:@\"']{0,200}:([^\s/\"']{1,300})@(?=[\w\[])",
        r"(?<![\w-])(eyJ[\w-]{8,4000}+\.[\w-]{8,16000}+\.[\w-]*+)",
        r"(?i)authorization\\?[\"']?\s?[:=]\s?\[?\\?[\"']?(?:bearer|basic|token|apikey) ([\w.~+/=-]{6,})",
        r"Bearer ((?=[\w.~+/-]{0,100}\d)[\w.~+/=-]{16,})",
        r"hooks\.slack\.com/services/([\w/]{20,})",
        r"(?<![\w-])((?:AKIA|ASIA)[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,}|AIza[\w-]{35}|gh[pousr]_\w{30,}|github_pat_\w{30,}"
        r"|glpat-[\w-]{20,}|gls[ac]_\w{30,}|xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}|[sr]k_live_\w{16,}|hv[sb]\.[\w-]{20,}"
        r"|sk-(?=[\w-]{0,100}[A-Z])[\w-]{20,}|sk-[0-9a-f]{32}|npm_[A-Za-z0-9]{36}|(?:mw[a-z]|shr)_[0-9a-f]{48})",
    )
]
_NAMED = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"{_KEY}\\\"\s?:\s?\\\"([^\"\\\n]{{1,4000}}+)",
        rf"{_KEY}[\"']?[ \t]{{0,40}}(?:=>|[:=])[ \t]{{0,40}}\"((?:[^\"\\\n]|\\.){{1,16000}}+)\"",
        rf"{_KEY}[\"']?[ \t]{{0,40}}(?:=>|[:=])[ \t]{{0,40}}'([^'\n]{{1,16000}}+)'",
        rf"{_KEY}=([^\s\"'&;=\\][^\s\"'&;]*+)",
        # In a log, "token: expired" is a message. So a bare value must end its line, and not be a plain word.
        rf"{_KEY}(?::| =)[ \t]{{1,40}}(?![a-z]{{1,12}}\.?\r?$)([^\s\"']\S{{0,16000}}+)[ \t]{{0,40}}\r?$",
        r"^[ \t\d:-]{0,200}+\w{0,100}?password(?::| =)[ \t]{1,40}([^\s\"']\S{0,4000}+)[ \t]{0,40}\r?$",
        r"--[\w-]{0,40}?(?:password|token|api-key) ([^\s\"'-]\S*+)",
        # A container's variables, in Kubernetes YAML and JSON.
        rf"{_KEY}\\?\"?,?\s{{0,200}}+(?:\d{{1,9}}\s{{1,200}}+)?\\?\"?value\\?\"?: ?\\?\"?([^\s\"\\]++)",
    )
]


def mask(text: str, stored: Iterable[str] = ()) -> str:
    text = hide(text, stored)
    for shape in _SHAPES:
        text = shape.sub(_masked, text)
    if re.search(_KEY, text, re.IGNORECASE):
        for shape in _NAMED:
            text = shape.sub(lambda match: match[0] if _HARMLESS.fullmatch(match[1]) else _masked(match), text)
    return text


def _masked(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]
