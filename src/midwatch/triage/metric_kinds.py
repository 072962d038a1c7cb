"""What a metric measures, told from the words in its name."""

import re
from functools import lru_cache
from typing import Literal

MetricKind = Literal["saturation", "latency", "errors", "success", "traffic", "other"]

_RESOURCES = {
    "cpu": r"cpu|throttl\w*|load ?(?:1|5|15|avg|average)|负载",
    "memory": r"mem|memory|heap|rss|swap|oom|gc|内存",
    "disk": r"disk|filesystem|iowait|inodes?|磁盘",
    "backlog": r"queue[ds]?|backlog|lag|pending|waiting|队列|积压",
    "pool": r"pool|connections?|conns?|threads?|goroutines|fds|locks?|utili[sz]ation|saturation|连接|线程",
    "restarts": r"restarts?|重启",
}
# The first match decides: "request errors" is errors, and "pool wait time" is saturation.
_KIND_WORDS: dict[MetricKind, str] = {
    "errors": r"err|errors?|fail\w*|faults?|exceptions?|timeouts?|(?:code|status) 5\d\d|5xx|dropped|rejected|错误|失败",
    "success": r"availability|success\w*|healthy|up|ready|可用|成功",
    "saturation": "|".join(_RESOURCES.values()),
    "latency": r"latency|duration|response ?time|rt|rtt|delay|elapsed|p\d\d\d?|延迟|耗时|响应时间",
    "traffic": r"requests?|reqs?|rps|qps|tps|ops|throughput|workload|traffic|calls|bytes|packets|syscall|请求|流量",
}
_UNIT_WORDS = {"%": r"%|percent|percentage|pct", "ms": r"ms|millis|milliseconds", "s": r"s|secs?|seconds"}
_UNIT_WORDS |= {"MiB": r"mi|mib", "MB": r"mb", "B": r"bytes"}


@lru_cache(maxsize=4096)
def mentions(name: str, pattern: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.sub(r"[^\w%]+|_", " ", spaced).replace("%", " % ")
    # Chinese has no spaces, so only Latin letters and digits can run on into another word.
    return re.search(rf"(?:(?<![a-z0-9])|(?![a-z0-9]))(?:{pattern})(?:(?![a-z0-9])|(?<![a-z0-9]))", words) is not None


def kind_of(metric: str, unit: str = "") -> MetricKind:
    for kind, pattern in _KIND_WORDS.items():
        if mentions(metric, pattern):
            return "latency" if kind == "traffic" and unit in ("ms", "s") else kind
    return "latency" if unit in ("ms", "s") else "other"


def resource_of(metric: str) -> str:
    return next((resource for resource, pattern in _RESOURCES.items() if mentions(metric, pattern)), "")


def unit_in_name(metric: str) -> str:
    bare = re.sub(r"\{.*", "", metric)
    if mentions(bare, r"per (?:s|sec|second)|total|count") or "/s" in bare:
        return ""
    return next((unit for unit, pattern in _UNIT_WORDS.items() if mentions(bare, pattern)), "")


def is_outbound(metric: str) -> bool:
    """Of the calls that a service makes, not of those that it answers."""
    return mentions(metric, "client|outbound|upstream|egress")


@lru_cache(maxsize=4096)
def tail_of(metric: str) -> float | None:
    """The share of requests above a percentile: 0.05 for p95. None for a mean."""
    found = re.search(r'(?:(?<![A-Za-z])[pP]|(?<=[a-z])P|quantile="0\.)([5-9][0-9]{0,2})(?![0-9])', metric)
    return round(1 - float(f"0.{found[1]}"), 3) if found else None
