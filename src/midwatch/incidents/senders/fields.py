"""Whatever JSON a sender put in a field, as a bounded value of the type that was meant. Nothing here refuses."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import islice
from typing import Any

from midwatch.incidents.schemas import LATEST_MS, MAX_NAME, Severity
from midwatch.shapes import http_url
from midwatch.text import clip, shorten, storable

MAX_PAIRS = 100
MAX_LABEL = 1000
MAX_ANNOTATION = 5000
MAX_URL = 8000
EARLIEST_MS = 946_684_800_000
"""The year 2000. Go writes the year 1 for a time that isn't set."""

_SEVERITY_WORDS: dict[Severity, str] = {
    "Critical": "critical crit fatal emergency disaster severe error major high page p0 p1 sev0 sev1 s1 1 紧急 严重",
    "Info": "info information informational notice low none debug p3 p4 p5 sev3 sev4 sev5 s3 3 4 5 提醒 信息",
}
_SEVERITIES = {word: severity for severity, words in _SEVERITY_WORDS.items() for word in words.split()}


def text(value: Any, length: int = MAX_ANNOTATION) -> str:
    if value is None:
        return ""
    return storable(clip(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), length)).strip()


def line(value: Any, length: int = MAX_NAME) -> str:
    return shorten(text(value), length)


def word(value: Any) -> str:
    return line(value).lower()


def first(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), "")


def mapping(value: Any) -> dict[str, Any]:
    """Also from a list of `name=value`."""
    if isinstance(value, list):
        return {name: rest for name, _, rest in (each.partition("=") for each in value if isinstance(each, str))}
    return value if isinstance(value, dict) else {}


def pairs(value: Any, length: int = MAX_LABEL) -> dict[str, str]:
    read = ((line(name), text(item, length)) for name, item in mapping(value).items())
    return dict(islice(((name, item) for name, item in read if name and item), MAX_PAIRS))


def severity(value: Any) -> Severity:
    return _SEVERITIES.get(word(value), "Warning")


def moment(value: Any) -> int:
    """In milliseconds, from ISO 8601 or a Unix time in any unit. 0 if it is neither."""
    written = line(value)
    try:
        count = float(written)
        found = next((count * unit for unit in (1e3, 1, 1e-3, 1e-6) if count * unit <= LATEST_MS), 0)
    except ValueError:
        try:
            parsed = datetime.fromisoformat(written.upper())
        except ValueError:
            return 0
        found = (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp() * 1000
    return round(found) if EARLIEST_MS <= found <= LATEST_MS else 0


def link(value: Any) -> str:
    """Blank unless it is safe to show as one."""
    try:
        return http_url(value.strip()) if isinstance(value, str) and len(value) <= MAX_URL else ""
    except ValueError:
        return ""


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def identity(given: Any, *otherwise: Any) -> str:
    """The sender's own key for an alert. Two long ones that begin alike stay apart."""
    shown = line(given)
    return digest(given) if len(shown) >= MAX_NAME else shown or digest(*otherwise)
