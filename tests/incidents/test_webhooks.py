from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.alerts import ago, alert, deliver, group, kinds, ms_ago, timeline
from tests.support.api import Api, failure_of


@pytest.fixture
def owner(either_server):
    return either_server.member(teams=["Payments"])


def state(api, incident_id):
    found = api.call("incident/get", incident_id=incident_id)
    return found["status"], found["alert_count"], found["firing_count"]


def test_repeats_make_one_incident_which_resolves_with_its_last_alert(owner):
    first = deliver(owner, alert(team="payments"))
    assert deliver(owner, alert(team="payments")) == first
    assert deliver(owner, alert(), alert("web-2", start=12, severity="critical")) == first
    found = owner.call("incident/get", incident_id=first)
    assert [found[name] for name in ("title", "severity", "team_name", "service", "started_at")] == [
        *("HighLatency: Checkout is slow", "Critical", "Payments", "checkout", ms_ago(12))
    ]
    deliver(owner, alert(end=5), alert("web-2", start=12, severity="critical"))
    assert state(owner, first) == ("open", 2, 1)
    for _ in range(2):
        assert deliver(owner, alert("web-2", start=12, end=4)) == first
    assert deliver(owner, alert()) == first  # a retry that was overtaken
    assert state(owner, first) == ("resolved", 2, 0)
    assert owner.call("incident/get", incident_id=first)["resolved_at"] == ms_ago(4)
    assert kinds(owner, first) == [
        *("alerts_fired", "alerts_fired", "severity_changed", "alerts_resolved", "alerts_resolved", "resolved")
    ]
    (kept,) = owner.call("alert/list", host="web-1")["alerts"]
    events = owner.call("alert/get", alert_id=kept["alert_id"])["events"]
    assert [(each["status"], each["at"]) for each in events] == [("resolved", ms_ago(5)), ("firing", ms_ago(10))]

    second = deliver(owner, alert(start=2))
    deliver(owner, alert(end=5))  # of the spell before
    assert second != first
    assert state(owner, second) == ("open", 1, 1)


def test_a_lone_resolution_is_kept_and_its_late_firing_opens_nothing(owner):
    lone = deliver(owner, alert(end=5), alert("web-2", end=5))
    assert deliver(owner, alert(end=5)) == deliver(owner, alert()) == lone
    assert state(owner, lone) == ("resolved", 2, 0)
    for _ in range(2):
        owner.call("alert/generic", title="Backup failed", status="resolved")
    assert [each["status"] for each in owner.call("incident/list")["incidents"]] == ["resolved", "resolved"]


def test_deliveries_at_the_same_moment_make_one_incident(owner):
    hosts = [f"web-{number % 4}" for number in range(12)]
    with ThreadPoolExecutor(len(hosts)) as threads:
        (opened,) = set(threads.map(lambda host: deliver(owner, alert(host)), hosts))
        assert state(owner, opened) == ("open", 4, 4)
        assert set(threads.map(lambda host: deliver(owner, alert(host, end=1)), hosts)) == {opened}
    assert state(owner, opened) == ("resolved", 4, 0)
    assert sorted(kinds(owner, opened)) == [*["alerts_fired"] * 4, *["alerts_resolved"] * 4, "resolved"]


def test_odd_fields_lose_no_alert(owner):
    body = (
        '{"groupKey": 7, "truncatedAlerts": "many", "status": null, "alerts": [null, "just words",'
        '{"labels": {"alertname": "Nul\\u0000 \\ud800", "severity": 1, "code": 503, "nested": {"a": [NaN]}},'
        ' "annotations": null, "startsAt": "yesterday", "endsAt": {}, "generatorURL": "javascript:alert(1)"},'
        '{"labels": ["alertname=Listed"], "status": "FIRING", "startsAt": "2099-01-01T00:00:00Z"},'
        f'{{"labels": {{"alertname": "{"长" * 9000}"}}, "fingerprint": "{"f" * 9000}", "startsAt": 1e999}}]}}'
    )
    receipts = [owner.http.post("alert/alertmanager", content=body).json()["data"] for _ in range(2)]
    assert receipts[0] == receipts[1]
    assert state(owner, *receipts[0]["incident_ids"]) == ("open", 4, 4)
    alerts = {each["rule"]: each for each in owner.call("alert/list")["alerts"]}
    assert alerts.keys() == {"Unnamed alert", "Nul\ufffd \ufffd", "Listed", "长" * 199 + "…"}
    odd = alerts["Nul\ufffd \ufffd"]
    assert (odd["severity"], odd["labels"]["code"], odd["generator_url"]) == ("Critical", "503", "")
    assert alerts["Listed"]["started_at"] == odd["started_at"]  # both when they arrived


def test_alerts_that_the_sender_left_out_keep_an_incident_open_until_their_group_resolves(owner):
    opened = deliver(owner, alert(), truncatedAlerts=2)
    deliver(owner, alert(end=6), truncatedAlerts=2, status="firing")
    assert state(owner, opened) == ("open", 1, 0)
    deliver(owner, alert("web-2"), truncatedAlerts=1)
    deliver(owner, alert("web-3", end=3), truncatedAlerts=1)
    assert state(owner, opened) == ("resolved", 3, 0)
    assert next(entry["count"] for entry in timeline(owner, opened) if entry["kind"] == "alerts_truncated") == 2


def test_an_incident_that_a_person_resolved_stays_so_until_its_alert_starts_anew(owner):
    opened = deliver(owner, alert())
    owner.call("incident/resolve", incident_id=opened)
    assert deliver(owner, alert()) == opened
    assert state(owner, opened) == ("resolved", 1, 0)
    assert owner.call("incident/reopen", incident_id=opened)["firing_count"] == 1
    owner.call("incident/resolve", incident_id=opened)
    assert deliver(owner, alert(start=1)) != opened


def test_a_key_for_alerts_reaches_every_sender_from_a_header_or_the_query(server):
    owner = server.member()
    key = owner.call("key/create", name="monitoring", purpose="alerts")["app_key"]
    http, bearer = Api(server.url).http, {"Authorization": f"Bearer {key}"}
    http.post("alert/alertmanager", json=group(alert()), headers=bearer)
    http.post("alert/grafana", json=group(alert()), headers=bearer)
    http.post(f"alert/nightingale?app_key={key}", json=[{"rule_name": "Disk", "hash": "h"}])
    http.post("alert/generic", json={"title": "Backup failed"}, headers={"Fd-App-Key": key})
    sources = {each["source"] for each in owner.call("alert/list")["alerts"]}
    assert sources == {"alertmanager", "grafana", "nightingale", "generic"}
    listed = owner.call("key/list")["keys"][0]
    assert (listed["purpose"], listed["last_used_at"] > 0) == ("alerts", True)
    assert key not in server.output


def test_a_body_that_is_not_the_senders_is_refused_with_the_reason(server):
    owner = server.member()
    assert "list called alerts" in owner.error("alert/grafana", title="Legacy")[1]
    assert "describes an alert" in failure_of(owner.http.post("alert/generic", json="words"))[1]
    assert "not valid JSON" in failure_of(owner.http.post("alert/nightingale", content="{"))[1]
    assert owner.error("alert/generic", alerts=[{"title": "x"}] * 5001) == (
        *("EntityTooLarge", "The body has 5,001 alerts. Send at most 5,000 at a time."),
    )
    assert owner.call("incident/list")["total"] == 0


def test_a_change_is_recorded_once_and_shows_beside_the_incidents_near_it(owner):
    deploy = {"title": "Deploy 1.4", "service": "checkout", "at": ago(15), "link": "https://ci.test/7"}
    recorded = owner.call("change/create", **deploy)
    assert owner.call("change/create", **deploy | {"at": ms_ago(15) // 1000}) == recorded
    old = owner.call("change/create", title="Migration", at=ago(3000), key=7)
    assert owner.call("change/create", title="Migration, retried", key=7) == old
    assert owner.error("change/create", title="Deploy", at="noon")[1].startswith("at: write the time")
    assert owner.error("change/create", title="Deploy", link="javascript:1")[1].startswith("link:")

    opened = deliver(owner, alert())
    assert owner.call("incident/get", incident_id=opened)["changes"] == [recorded]
    for _ in range(2):
        linked = owner.call("incident/link-change", incident_id=opened, change_id=old["change_id"])
    assert (linked["changes"], linked["linked_change_ids"]) == ([recorded, old], [old["change_id"]])
    assert owner.call("change/list", query="CHECKOUT deploy")["changes"] == [recorded]
