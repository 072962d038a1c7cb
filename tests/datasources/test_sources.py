"""What holds for every type: credentials, the connection test, and which sources a session has."""

import base64
import json

import pytest

from midwatch.ids import now_ms
from tests.support.runner import audited
from tests.support.server import free_port
from tests.support.sources import Agent

SECRET = "correct-horse-battery"
BASIC = base64.b64encode(f"reader:{SECRET}".encode()).decode()
WAYS_IN = {
    "basic": ({"auth_type": "basic", "username": "reader", "password": SECRET}, {"Authorization": f"Basic {BASIC}"}),
    "bearer": ({"auth_type": "bearer", "token": SECRET}, {"Authorization": f"Bearer {SECRET}"}),
    "header": ({"headers": {"X-Key": SECRET, "X-Scope-OrgID": "shop-tenant"}}, {"X-Key": SECRET}),
}


def lines(*texts, app="cart"):
    return [(now_ms() - 60_000, {"app": app}, text) for text in texts]


def register(api, loki, name="logs", **fields):
    return api.call("datasource/create", name=name, type="loki", url=loki.url, **fields)["datasource_id"]


@pytest.mark.parametrize("way", WAYS_IN)
def test_secrets_are_sent_but_never_shown_or_stored_bare(way, api, agent, model, server, new_loki):
    fields, demanded = WAYS_IN[way]
    loki = new_loki(lines(f"shop-tenant gave {SECRET}", "x" * 380 + f" {SECRET} " + "y" * 99), headers=demanded)
    source_id = register(api, loki, **fields)
    output = agent.call("loki_query", query='{app="cart"}')
    assert "shop-tenant gave ****" in output
    seen = [agent.saved(output), api.post("datasource/get", datasource_id=source_id).text]

    loki.headers = dict.fromkeys(demanded, "another")
    refused = api.call("datasource/test", datasource_id=source_id)
    assert refused["status"] == "failed"
    assert refused["message"].endswith("**** is not allowed. Check the credentials.")
    assert "It answered 401" in agent.call("loki_query", query='{app="cart"}')

    seen += [json.dumps([request.body for request in model.requests]), json.dumps(audited(api)), server.output]
    seen += [path.read_bytes().decode("latin-1") for path in server.data_dir.glob("midwatch.sqlite3*")]
    assert len(seen) > 5
    assert not any(part in text for text in seen for part in (SECRET[:10], BASIC))


def test_a_saved_secret_is_kept_but_does_not_follow_a_new_url(either_api, new_loki):
    api, (fields, demanded) = either_api, WAYS_IN["bearer"]
    loki, other = new_loki(lines("hello"), headers=demanded), new_loki()
    source_id = register(api, loki, **fields)
    assert api.call("datasource/update", datasource_id=source_id, token="****", description="x")["token"] == "****"
    assert api.call("datasource/test", datasource_id=source_id)["services"] == ["cart"]
    for route in ("datasource/update", "datasource/test"):
        assert "enter it again" in api.error(route, datasource_id=source_id, url=other.url)[1]
    assert other.requests == []


def test_a_form_is_tested_before_it_is_saved(api, new_loki):
    loki = new_loki([line for number in range(40) for line in lines("hello", app=f"app-{number:02}")])
    result = api.call("datasource/test", type="loki", url=f"{loki.url}/")
    assert (result["status"], result["total_services"], len(result["services"])) == ("connected", 40, 30)
    assert api.call("datasource/list")["total"] == 0
    assert audited(api)[-1]["action"] == "data_source.tested"
    assert "Give a `datasource_id`" in api.error("datasource/test", url=loki.url)[1]


@pytest.mark.parametrize("kind", ["prometheus", "loki", "elasticsearch", "jaeger"])
def test_a_wrong_address_is_told_by_its_cause(kind, api, new_loki, new_site):
    def failure(url):
        result = api.call("datasource/test", type=kind, url=url)
        assert result["status"] == "failed"
        return result["message"]

    other = new_loki()
    assert "Connection refused" in failure(f"http://127.0.0.1:{free_port()}")
    assert "not JSON" in failure(new_site().url)
    assert failure(f"{other.url}/wrong").endswith("Check the type and the URL.")
    for body in ("[]", '{"version": 1}', '{"status": "success", "data": 1, "fields": 1}'):
        other.fault = lambda asked, body=body: (200, body)
        assert "not in the form" in failure(other.url)


def test_only_an_admin_can_point_the_server_at_a_private_address(server, new_loki):
    loki, owner = new_loki(), server.member()
    member = server.member("member", owner.account, teams=["shop"])
    source_id = register(member, loki, team_id=member.member.team_ids[0])
    assert "only an owner or admin" in member.call("datasource/test", datasource_id=source_id)["message"]
    assert loki.requests == []
    admin = server.member("admin", owner.account, teams=["shop"])
    admin.call("datasource/update", datasource_id=source_id, url=loki.url)
    assert member.call("datasource/test", datasource_id=source_id)["status"] == "connected"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"type": "graphite"}, "type: give one of"),
        ({"url": "http://loki:3100/?a=b"}, "with no ? or #"),
        ({"url": "http://me:pw@loki"}, "can't hold a user name"),
        ({"auth_type": "bearer"}, "token: bearer authentication needs one"),
        ({"password": "x"}, "auth_type: give"),
        ({"settings": {"index": "x"}}, "loki has no 'index'"),
        ({"settings": {"selector": "app=x"}}, "settings.selector: give a stream selector"),
        ({"type": "elasticsearch", "settings": {"index": "x/_delete_by_query"}}, "settings.index: give names"),
        ({"type": "elasticsearch", "settings": {"index": ".."}}, "settings.index: give names"),
    ],
)
def test_bad_fields_are_refused(api, fields, cause):
    code, message = api.error("datasource/create", **{"name": "x", "type": "loki", "url": "http://loki"} | fields)
    assert code == "InvalidParameter"
    assert cause in message


def test_a_session_has_its_teams_and_the_shared_ones(server, model, new_loki):
    api = server.member(teams=["shop", "bank"])
    api.add_model(model)
    shop, bank = api.member.team_ids
    agent = Agent(api, model, server, team_id=shop)
    assert "There is no tool" in agent.call("datasource_discover", what="services")

    shared = register(api, new_loki(lines("from all")), description="Everyone's logs")
    own = register(api, new_loki(lines("from the shop")), team_id=shop)
    hidden = register(api, new_loki(lines("from the bank")), name="vault", team_id=bank)

    def read(source):
        return agent.call("loki_query", source=source, query='{app="cart"}')

    assert read("Logs").endswith("from the shop")
    assert [name for name in model.requests[-1].tools if "_query" in name] == ["loki_query"]
    assert f"- {shared} (loki): Everyone's logs" in json.dumps(model.requests[-1].body)
    assert read(shared).endswith("from all")
    assert read(hidden) == read("vault") == read("") == f"As `source`, give one of: logs, {shared}."
    api.call("datasource/disable", datasource_id=own)
    assert read("").endswith("from all")
