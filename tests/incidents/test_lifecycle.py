from datetime import timedelta
from zoneinfo import ZoneInfo

from tests.support.alerts import NOW, alert, deliver, ms_ago, timeline

MINUTE = 60_000


def test_any_member_can_take_an_incident_from_declared_to_resolved_and_back(either_server):
    owner = either_server.member(teams=["支付"])
    member = either_server.member(account=owner.account, role="member")
    (team_id,) = owner.member.team_ids
    declared = owner.call("incident/create", title="Überweisung 100% down", team_id=team_id)
    target = {"incident_id": declared["incident_id"]}
    for route, fields in [
        ("acknowledge", {}),
        ("acknowledge", {}),
        ("comment", {"text": "Looking"}),
        ("update", {"severity": "critical"}),
        ("resolve", {"conclusion": "An expired certificate"}),
        ("resolve", {"conclusion": "An expired certificate"}),
    ]:
        resolved = member.call(f"incident/{route}", **target, **fields)
    assert (resolved["status"], resolved["conclusion"]["text"]) == ("resolved", "An expired certificate")
    assert owner.call("incident/reopen", **target)["resolved_at"] == 0
    assert [(entry["kind"], entry["person_id"] == member.member.person_id) for entry in timeline(owner, **target)] == [
        ("declared", False),
        *((kind, True) for kind in ("acknowledged", "comment", "severity_changed", "conclusion", "resolved")),
        ("reopened", False),
    ]
    assert owner.error("incident/comment", **target, text="  ")[1].startswith("text:")
    assert "future" in owner.error("incident/create", title="Soon", started_at=ms_ago(-600))[1]

    deliver(owner, alert("db_7"))
    searches = {
        "ÜBERWEISUNG down": 1,
        "支付": 1,
        "%": 1,
        "db_7 checkout": 1,
        "db_7 down": 0,
        declared["incident_id"]: 1,
    }
    assert {query: member.call("incident/list", query=query)["total"] for query in searches} == searches
    owner.call("team/delete", team_id=team_id)
    assert owner.call("incident/list", team_ids=[0])["total"] == 2


def test_analytics_rules_hosts_and_likeness_follow_from_the_alerts(either_server):
    owner = either_server.member(teams=["Storage"])
    owner.call("me/update", timezone="Asia/Kathmandu")
    deliver(owner, alert(start=60_000, end=59_000))
    concluded = deliver(owner, alert(start=3000, end=2990))
    owner.call("incident/comment", incident_id=concluded, text="A cold cache", conclusion=True)
    flapped = deliver(owner, alert(start=1500, end=1498))
    disk = {"alertname": "DiskFull", "service": "db", "summary": "No room", "team": "Storage", "severity": "critical"}
    deliver(owner, alert(start=200, end=140, **disk))
    current = deliver(owner, alert(), alert("web-2"))

    found = owner.call("incident/analytics", days=7)
    assert (found["incident_count"], found["open_count"], found["alert_count"], len(found["days"])) == (4, 1, 5, 7)
    assert found["to_resolve"] == {"count": 3, "median_ms": 10 * MINUTE, "p90_ms": 60 * MINUTE}
    day = (NOW - timedelta(minutes=3000)).astimezone(ZoneInfo("Asia/Kathmandu")).date().isoformat()
    assert next(each for each in found["days"] if each["alert_count"]) == {
        "date": day,
        "incidents": {"Critical": 0, "Warning": 1, "Info": 0},
        "alert_count": 1,
        "median_resolve_ms": 10 * MINUTE,
    }
    counts = ("name", "alert_count", "firing_count", "incident_count", "brief_count", "mean_duration_ms")
    assert [[rule[name] for name in counts] for rule in found["rules"]] == [
        ["HighLatency", 4, 2, 3, 1, 6 * MINUTE],
        ["DiskFull", 1, 0, 1, 0, 60 * MINUTE],
    ]
    assert owner.call("alert/rule/list", days=7)["items"] == found["rules"]
    assert [host["name"] for host in owner.call("alert/host/list", query="WEB-2")["items"]] == ["web-2"]
    assert owner.call("incident/analytics", team_ids=owner.member.team_ids)["alert_count"] == 1

    similar = owner.call("incident/similar", incident_id=current)["incidents"]
    assert [(each["incident_id"], each["conclusion"]) for each in similar[:2]] == [
        (concluded, "A cold cache"),
        (flapped, ""),
    ]
    assert similar[0]["shared"] == ["HighLatency", "checkout", "web-1"]
    assert len(similar) == 3  # a host alone is not enough
