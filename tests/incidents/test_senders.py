import pytest
from hypothesis import given
from hypothesis import strategies as st

from midwatch.incidents.senders import alertmanager, fields, generic, nightingale, signal
from tests.support.alerts import alert, group

MOMENT = 1_772_357_400_000


def facts(delivery, *names):
    return [[getattr(each, name) for name in names] for each in delivery.signals]


def test_grafana_adds_values_and_links_to_what_alertmanager_sends():
    sent = alert(owner="Blue") | {"values": {"B": 44.5}, "dashboardURL": "https://grafana.test/d/1", "panelURL": ""}
    first, second = (alertmanager.read_grafana(group(sent, orgId=org, state="alerting")) for org in (1, 2))
    annotations = {"summary": "Checkout is slow", "dashboard_url": "https://grafana.test/d/1"}
    assert facts(first, "value", "annotations", "team_names", "ended_at") == [['{"B": 44.5}', annotations, ["Blue"], 0]]
    assert facts(first, "group") != facts(second, "group")


def test_nightingales_repeat_and_recovery_are_of_the_same_alert_in_each_of_its_forms():
    fired = {
        "hash": "9f2c",
        "rule_id": 4,
        "rule_name": "磁盘使用率过高",
        "rule_note": "清理日志",
        "group_name": "DBA",
        "severity": 1,
        "prom_ql": "disk_used_percent > 90",
        "target_ident": "db-1",
        "tags": ["service=mysql", "path=/data=old"],
        "annotations": None,
        "trigger_value": "93.1",
        "trigger_time": MOMENT // 1000 + 3600,
        "first_trigger_time": MOMENT // 1000,
        "last_eval_time": MOMENT // 1000 + 3660,
        "is_recovered": False,
    }
    assert nightingale.read(fired) == nightingale.read([fired]) == nightingale.read({"events": [fired]})
    assert facts(nightingale.read(fired), "severity", "service", "host", "team_names", "labels", "expression") == [
        ["Critical", "mysql", "db-1", ["DBA"], {"service": "mysql", "path": "/data=old"}, "disk_used_percent > 90"]
    ]
    both = nightingale.read([fired, fired | {"is_recovered": True}])
    assert facts(both, "fingerprint", "status", "started_at", "ended_at") == [
        ["9f2c", "firing", MOMENT, 0],
        ["9f2c", "resolved", MOMENT, MOMENT + 3_660_000],
    ]


def test_generic_json_keeps_fields_that_it_does_not_know():
    read = generic.read([{"title_rule": "Queue", "alert_key": 7, "event_status": "Ok"}, {"depth": 9}, {"depth": 10}])
    assert facts(read, "rule", "status", "annotations") == [
        ["Queue", "resolved", {}],
        ["Unnamed alert", "firing", {"depth": "9"}],
        ["Unnamed alert", "firing", {"depth": "10"}],
    ]
    assert len({each.fingerprint for each in read.signals}) == 3


def test_times_and_hosts_are_read_however_they_are_written():
    spellings = ["2026-03-01T17:30:00.000000123+08:00", "2026-03-01 09:30", "2026-03-01t09:30:00z", str(MOMENT)]
    assert set(map(fields.moment, [*spellings, MOMENT / 1000, MOMENT * 1000, MOMENT * 10**6])) == {MOMENT}
    assert set(map(fields.moment, ["0001-01-01T00:00:00Z", "nan", -1, True, None, 10**400])) == {0}
    hosts = {"db-1:9100": "db-1", "[::1]:9100": "::1", "https://me:pw@shop.test/up": "shop.test", "fe80::1": "fe80::1"}
    assert {instance: signal.host_in({"instance": instance}) for instance in hosts} == hosts


FIELDS = "labels annotations tags status severity startsAt fingerprint generatorURL url hash title rule_name instance"
NAMES = st.sampled_from(FIELDS.split())
LEAVES = (
    st.none() | st.booleans() | st.floats() | st.text() | st.sampled_from(["http://[", "http://a:b/", "\x00\ud800"])
)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=4)


@pytest.mark.parametrize("sender", [alertmanager, nightingale, generic])
@given(sent=st.dictionaries(NAMES, VALUES, min_size=1, max_size=5))
def test_no_value_in_any_field_costs_an_alert(sender, sent):
    (read,) = sender.read({"alerts": [sent]} if sender is alertmanager else sent).signals
    assert read.rule
    assert read.fingerprint
    assert b"\x00" not in " ".join([read.rule, read.summary, read.host, read.fingerprint, *read.labels]).encode()
