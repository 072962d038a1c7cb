"""What needs a clock that can be moved, or a feature that reacts."""

from types import SimpleNamespace

import pytest
from sqlalchemy import event

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.db.migrate import open_database
from midwatch.features import feature_modules
from midwatch.ids import now_ms
from midwatch.incidents import intake, lifecycle, schemas, service, spells
from midwatch.incidents.senders import alertmanager, generic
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
        new = NewMember(account=request.node.name[:60], email="a@example.com", role="owner", team=[])
        made = provision(tx, new, "")
        return load_caller(tx, made.person_id)


@pytest.fixture
def deliver(database, owner):
    def receive(*alerts):
        with database.writing() as tx:
            (incident_id,) = intake.receive(tx, owner.account_id, alertmanager.read(group(*alerts))).incident_ids
            return incident_id, service.find_incident(tx, owner.account_id, incident_id).status

    return receive


def test_an_opening_is_announced_once_even_if_its_resolution_proves_wrong(database, owner, deliver, monkeypatch):
    announced = []
    reaction = SimpleNamespace(incident_opened=lambda tx, each: announced.append(len(service.alerts_of(tx, each))))
    monkeypatch.setattr(lifecycle, "feature_modules", {"reactions": [reaction]}.get)
    deliver(alert(alertname="Lone", end=1))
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
