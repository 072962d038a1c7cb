"""What needs a clock that can be moved, or a feature that reacts."""

from types import SimpleNamespace

import pytest
from sqlalchemy import event

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.db.migrate import open_database
from midwatch.features import feature_modules
from midwatch.ids import now_ms
from midwatch.incidents import analytics, intake, lifecycle, schemas, service, spells
from midwatch.incidents.senders import alertmanager, generic, nightingale
from midwatch.incidents.similar import find_similar
from midwatch.settings import Settings
from tests.support.alerts import alert, group


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    feature_modules("models")
    opened = open_database(Settings.model_construct(data_dir=tmp_path_factory.mktemp("intake")))
    yield opened
    opened.close()


@pytest.fixture
def owner(database, request):
    with database.writing() as tx:
        new = NewMember(account=request.node.name[-60:], email="a@example.com", role="owner", team=[])
        made = provision(tx, new, "")
        return load_caller(tx, made.person_id)


@pytest.fixture
def deliver(database, owner):
    def receive(*alerts):
        with database.writing() as tx:
            (incident_id,) = intake.receive(tx, owner.account_id, alertmanager.read(group(*alerts))).incident_ids
            return incident_id, service.find_incident(tx, owner.account_id, incident_id).status

    return receive


@pytest.fixture
def announced(monkeypatch):
    """For each call of the hook, the number of alerts that it could see."""
    counts = []
    reaction = SimpleNamespace(incident_opened=lambda tx, each: counts.append(len(service.alerts_of(tx, each))))
    monkeypatch.setattr(lifecycle, "feature_modules", {"reactions": [reaction]}.get)
    return counts


SENDERS = {
    "alertmanager": lambda name, over: alertmanager.read(group(alert(alertname=name, end=1 if over else None))),
    "grafana": lambda name, over: alertmanager.read_grafana(
        {"status": "resolved" if over else "firing", "alerts": [{"labels": {"alertname": name}}]}
    ),
    "nightingale": lambda name, over: nightingale.read({"rule_name": name, "is_recovered": over}),
    "generic": lambda name, over: generic.read({"title": name, "status": "resolved" if over else None}),
}


@pytest.mark.parametrize("sender", SENDERS)
def test_two_firings_two_resolutions_and_a_lone_one_are_announced_once(sender, database, owner, announced):
    for name, over in [("Slow", False), ("Slow", False), ("Slow", True), ("Slow", True), ("Lone", True)]:
        with database.writing() as tx:
            intake.receive(tx, owner.account_id, SENDERS[sender](name, over))
    with database.writing() as tx:
        kept = service.list_incidents(tx, owner.account_id, schemas.ListIncidentsRequest()).incidents
    assert sorted((each.title[:4], each.status, each.alert_count) for each in kept) == [
        ("Lone", "resolved", 1),
        ("Slow", "resolved", 1),
    ]
    assert announced == [1]


def test_a_resolution_that_proves_wrong_reopens_without_a_second_announcement(
    database, owner, deliver, announced, monkeypatch
):
    opened, _ = deliver(alert(), alert("web-2"))
    deliver(alert(), alert("web-2"))
    deliver(alert(end=2), alert("web-2", end=2))
    assert deliver(alert()) == (opened, "resolved")
    monkeypatch.setattr(intake, "now_ms", lambda: now_ms() + spells.ECHO_MS + 1)
    assert deliver(alert()) == (opened, "open")
    with database.writing() as tx:
        lifecycle.declare(tx, lifecycle.Author(owner), schemas.DeclareRequest(title="By hand"))
    assert announced == [2, 0]


def test_an_incident_that_never_resolves_does_not_swallow_its_groups_later_alerts(deliver, monkeypatch):
    chronic = deliver(alert())
    monkeypatch.setattr(intake, "now_ms", lambda: now_ms() + intake.JOINS_FOR_MS + 1)
    assert deliver(alert()) == chronic
    assert deliver(alert("web-2")) != chronic


def test_a_storm_takes_no_more_statements_than_a_pair(database, owner):
    def statements(count):
        run = []
        delivery = generic.read([{"title": f"Rule {number} of {count}"} for number in range(count)])
        with database.writing() as tx:
            event.listen(tx.connection(), "before_execute", lambda *_: run.append(1))
            assert len(intake.receive(tx, owner.account_id, delivery).incident_ids) == count
        return len(run)

    assert statements(300) == statements(2)


def test_no_work_grows_faster_than_the_number_of_incidents(database, owner):
    """Counted in steps of SQLite's virtual machine, which shows a join that it has planned badly."""

    def steps(first, last):
        taken, account_id = [], owner.account_id
        sent = [{"title": "Slow", "service": "cart", "group": number, "host": number} for number in range(first, last)]
        with database.writing() as tx:
            connection = tx.connection().connection.driver_connection
            connection.set_progress_handler(lambda: taken.append(1), 100)
            intake.receive(tx, account_id, generic.read(sent))
            (newest,) = intake.receive(tx, account_id, generic.read({"title": f"No host, {last}"})).incident_ids
            find_similar(tx, account_id, newest)
            service.get_incident(tx, account_id, newest)
            service.list_incidents(tx, account_id, schemas.ListIncidentsRequest(query="slow"))
            analytics.analyze(tx, account_id, "UTC", schemas.AnalyticsRequest(team_ids=[0]))
            connection.set_progress_handler(None, 0)
        return len(taken)

    few = steps(1, 101)
    assert steps(101, 601) < 8 * few
