"""The fixed words of the public page and the feed."""

from midwatch.shapes import Language

_WORDS = {
    "investigating": ("Investigating", "调查中"),
    "identified": ("Identified", "已定位"),
    "monitoring": ("Monitoring", "观察中"),
    "resolved": ("Resolved", "已解决"),
    "scheduled": ("Scheduled", "已计划"),
    "ongoing": ("Ongoing", "进行中"),
    "completed": ("Completed", "已完成"),
    "operational": ("Operational", "运行正常"),
    "under_maintenance": ("Under maintenance", "维护中"),
    "degraded": ("Degraded", "性能下降"),
    "partial_outage": ("Partial outage", "部分中断"),
    "full_outage": ("Full outage", "完全中断"),
    "incident": ("Incident", "故障"),
    "maintenance": ("Maintenance", "维护"),
    "overall_operational": ("All systems are operational", "所有系统运行正常"),
    "overall_under_maintenance": ("Maintenance is under way", "正在进行维护"),
    "overall_degraded": ("Some systems are degraded", "部分系统性能下降"),
    "overall_partial_outage": ("Some systems are partly down", "部分系统出现中断"),
    "overall_full_outage": ("Some systems are down", "部分系统不可用"),
    "overall_incident": ("We are working on an incident", "我们正在处理一起故障"),
    "automatic_ongoing": ("The maintenance has begun, as scheduled.", "维护已按计划开始。"),
    "automatic_completed": ("The maintenance window has ended.", "维护窗口已结束。"),
    "as_of": ("As of ", "截至 "),
    "window": ("Scheduled for ", "计划时间："),
    "affected": ("Affected: ", "受影响的组件："),
    "edited": ("edited", "已编辑"),
    "earlier": ("All {count} updates", "全部 {count} 条更新"),
    "current": ("Happening now", "当前事件"),
    "upcoming": ("Scheduled maintenance", "计划维护"),
    "components": ("Components", "组件"),
    "days_ago": ("{count} days ago", "{count} 天前"),
    "today": ("Today", "今天"),
    "troubled_days": ("Days with an incident or maintenance: {count}", "有故障或维护的天数：{count}"),
    "past": ("Past events", "历史事件"),
    "no_past": ("There have been no past incidents or maintenance.", "暂无历史故障或维护。"),
    "older": ("Older events", "更早的事件"),
    "newer": ("Newer events", "较新的事件"),
    "back": ("Current status", "当前状态"),
    "subscribe": ("Atom feed", "Atom 订阅"),
    "missing": ("There is no status page at this address", "此地址没有状态页"),
    "missing_event": ("This event is no longer on the page", "此事件已不在状态页上"),
}


def phrase(key: str, language: Language) -> str:
    return _WORDS[key][language == "zh"]
