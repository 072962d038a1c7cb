"""Splits the name of a series, as a dashboard's legend has it, into a service and a metric."""

import re

from midwatch.triage.metric_kinds import kind_of
from midwatch.triage.reading.fields import find_roles
from midwatch.triage.reading.labels import spell, without_pod_suffix

_LABEL = re.compile(r'([\w.]+)\s*=\s*(?:"([^"]*)"|([^,}\s]+))')
_SEPARATOR = re.compile(r"\s+[-–|/]\s+|:\s+|\s+|(?<=\D)[./:|](?=\D)")
_QUALIFIERS = re.compile(r"http|grpc|rpc|process|jvm|go|node|container|system|avg|mean|max|min|total|active|used", re.I)


def split_series_names(names: list[str], title: str) -> list[tuple[str, str]]:
    """A service and a metric for each name. The file's title stands in for whichever a name lacks."""
    # In a panel called "CPU", a legend of "checkout" and "queue-worker" names services throughout.
    legend_of_services = kind_of(title) != "other" and any(kind_of(name) == "other" for name in names)
    return [_split(name[:400], title, legend_of_services) for name in names]


def _split(name: str, title: str, legend_of_services: bool) -> tuple[str, str]:
    if labels := {key: quoted or bare for key, quoted, bare in _LABEL.findall(name)}:
        return _split_labelled(name, labels, title)
    if legend_of_services:
        return without_pod_suffix(name), title
    words = [word for word in _SEPARATOR.split(name) if word] or [name]
    if len(words) == 1:
        return _split_joined(name, title)
    if _names_a_service(words[0]) or (re.match(r"\S+(:|\s[-–|/])\s", name) and _names_a_metric(" ".join(words[1:]))):
        return words[0], name.removeprefix(words[0]).lstrip(" -–|/:.")
    if _names_a_service(words[-1]) and re.search(r"(\s[-–|/]|:)\s\S+$", name):
        return words[-1], name.removesuffix(words[-1]).rstrip(" -–|/:.")
    return title, name


def take_service(labels: dict[str, str]) -> str:
    """Removes the label that best names a service, and gives that name."""
    roles = find_roles(key for key, value in labels.items() if value and key != "__name__")
    owner = roles.get("service") or roles.get("host") or roles.get("name")
    return without_pod_suffix(labels.pop(owner)) if owner else ""


def _split_labelled(name: str, labels: dict[str, str], title: str) -> tuple[str, str]:
    service = take_service(labels) or title
    metric = labels.pop("__name__", "") or (name.partition("{")[0].strip() if "{" in name else "")
    if metric in ("", "Value"):
        metric = title
    return service, metric + spell(labels)


def _split_joined(name: str, title: str) -> tuple[str, str]:
    if not _names_a_metric(name):
        return (title, name) if "_" in name else (without_pod_suffix(name), title)
    for word in re.finditer(r"[^_-]+", name):
        if not _names_a_service(word[0]):
            return name[: word.start()].rstrip("_-") or title, name[word.start() :]
    return title, name


def _names_a_metric(text: str) -> bool:
    return kind_of(text) != "other"


def _names_a_service(word: str) -> bool:
    return not _names_a_metric(word) and not _QUALIFIERS.fullmatch(word) and word.lower() != "response"
