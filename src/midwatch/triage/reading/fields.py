"""What a column or a JSON key means, under the names that tools and people give it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Within a role, an earlier name wins.
_NAMES = {
    "time": "time timestamp ts datetime starttime start startedat starttimeunixnano timeunixnano eventtime logtime "
    "asctime timeiso8601 timelocal timemillis createdat created epoch unixtime t when "
    "时间 时间戳 日期时间 开始时间 采集时间",
    "date": "date day 日期",
    "service": "service servicename svc app application appname resourceservicename localendpointservicename "
    "kuberneteslabelsapp appkubernetesioname k8sapp kubernetescontainername deployment workload container "
    "containername job component pod podname 服务 服务名 服务名称 应用 应用名",
    "host": "instance host hostname node server 主机 实例",
    "metric": "metric metricname series seriesname measurement kpi kpiname indicator 指标 指标名 指标名称",
    "value": "value val metricvalue reading 值 数值 指标值",
    "unit": "unit units 单位",
    "message": "message msg log line logmessage body text content event textpayload m 消息 内容 日志 日志内容",
    "level": "level severity loglevel levelname severitytext lvl l 级别 日志级别",
    "error": "error err exception errormessage errmessage exceptionmessage excinfo stacktrace stack",
    "status": "status statuscode httpstatus httpstatuscode httpresponsestatuscode otelstatuscode 状态 状态码",
    "path": "path route url uri request requesturi",
    "trace_id": "traceid trace 链路id",
    "span_id": "spanid span",
    "parent_id": "parentid parentspanid parent parentspan",
    "operation": "operation operationname spanname op endpoint 操作 接口",
    "duration": "duration elapsed latency dur 耗时",
    "caller": "caller callerservice client source src from parentservice upstream 调用方",
    "callee": "callee calleeservice target destination dst to child childservice downstream 被调用方 被调方",
    "change": "change changes changedescription changesummary deploy 变更 变更内容",
    "name": "name",
    "id": "id",
}
_ROLES = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_UNIT_ENDING = re.compile(r"(?<=[a-z耗时])(ms|millis|milliseconds|us|micros|ns|nanos?|s|secs?|seconds|utc)$")
_UNIT_NAMES = {"millis": "ms", "milliseconds": "ms", "micros": "us", "nano": "ns", "nanos": "ns"}
_UNIT_NAMES |= {"secs": "s", "seconds": "s"}


def find_roles(names: Iterable[str]) -> dict[str, str]:
    """From each role that is present to the name that has it."""
    ranked = sorted((meaning[1], name, meaning[0]) for name in names if (meaning := _meaning(name)))
    return {role: name for _, name, role in reversed(ranked)}


def duration_unit(name: str) -> str:
    ending = _UNIT_ENDING.search(_squeeze(name.replace("µ", "u")))
    return _UNIT_NAMES.get(ending[1], ending[1]) if ending else "ms"


@lru_cache(maxsize=4096)
def _meaning(name: str) -> tuple[str, int] | None:
    if meaning := _ROLES.get(_squeeze(re.sub(r"[(\[（][^)\]）]{0,40}[)\]）]", "", name))):
        return meaning
    meaning = _ROLES.get(_UNIT_ENDING.sub("", _squeeze(name)))
    return meaning if meaning and meaning[0] in ("time", "duration") else None


def _squeeze(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name[:500]).lower())
