"""What the labels of a series or the attributes of a span say."""

import re

_STATUS = re.compile(r"(?:^|[._])(?:status|code|outcome|result)$|^error$")
_FAILURE = re.compile(
    r"5[0-9x]{2}|true|(?:status_code_|server_)?error|fail(?:ed|ure)?|timeout"
    r"|unknown|internal|unavailable|deadline_?exceeded|data_?loss|resource_?exhausted",
    re.IGNORECASE,
)
_POD_SUFFIX = re.compile(r"-[0-9a-f]{8,10}-[0-9a-z]{5}$|-[b-df-hj-np-tv-z2-9]{8,10}-[0-9a-z]{5}$")


def tells_of_failure(labels: dict[str, str]) -> bool | None:
    """None if no label gives an outcome."""
    if labels.get("error.type") or labels.get("error_type"):
        return True
    outcomes = [value for key, value in labels.items() if _STATUS.search(key)]
    return any(_FAILURE.fullmatch(outcome) for outcome in outcomes) if outcomes else None


def without_pod_suffix(name: str) -> str:
    return _POD_SUFFIX.sub("", name)


def spell(labels: dict[str, str]) -> str:
    """As PromQL writes them, or nothing if there are none."""
    return "{" + ", ".join(f'{key}="{value}"' for key, value in labels.items()) + "}" if labels else ""
