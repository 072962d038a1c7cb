"""Members' OAuth grants, against a real authorization server."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest
from mcp.shared.auth import OAuthClientInformationFull
from sqlalchemy import select

from midwatch.accounts.secrets import Vault
from midwatch.credentials.store import OWN, Locker
from midwatch.events.models import EventRow
from midwatch.settings import Settings
from tests.support.api import of_kind
from tests.support.mcp import authorize, consent, search, use
from tests.support.runner import await_approval, begin, decide, outputs
from tests.support.script import say
from tests.support.tasks import await_reports, await_tasks, cast, dispatch
from tests.support.waiting import eventually

pytestmark = pytest.mark.servers


def test_the_flow_from_a_card_waits_for_continue_and_then_resumes(either_api, either_server, model, new_mcp):
    api, peer = either_api, new_mcp(oauth=True)
    server_id, other = peer.register(api), either_server.member("member", api.account)
    model.script(search("whoami"), use("whoami"), say("Done."))
    session_id = begin(api, "")
    assert await_approval(api, session_id)["authorization"]["method"] == "oauth"

    link = api.call("credential/oauth/start", resource_id=server_id, session_id=session_id)["url"]
    asked = parse_qs(urlsplit(link).query)
    assert (asked["code_challenge_method"], asked["resource"]) == (["S256"], [peer.url])
    assert list(peer.authority.clients) == asked["client_id"]
    callback = consent(link)
    assert "isn't yours" in other.error("credential/oauth/finish", callback_url=callback)[1]
    assert api.call("credential/oauth/finish", callback_url=callback)["status"] == "connected"
    assert api.get(session_id)["session"]["needs_input"]
    assert outputs(decide(api, session_id))[1] == "You are ada, with None and ['****']"

    model.script(search("whoami"))
    assert await_approval(other, begin(other, ""))["authorization"]["person_id"] == other.member.person_id

    api.call("credential/revoke", resource_id=server_id)
    model.script(use("whoami"))
    api.send(session_id, "again")
    assert await_approval(api, session_id)["authorization"]["rejected"] is False
    assert set(peer.authority.revoked) == {"ada"}


def test_a_subagent_over_sse_on_a_runner(api, model, new_mcp, new_runner):
    peer, runner = new_mcp("sse", oauth=True), new_runner(api).start()
    server_id = peer.register(api)
    cast(model, go=[dispatch("Ask")], Ask=[search("whoami"), use("whoami"), lambda request: say(request.results[-1])])
    session_id = begin(api, runner.id)
    (task,) = await_tasks(api, session_id, "awaiting_authorization")

    authorize(api, server_id, session_id=session_id)
    api.call("session/answer", session_id=session_id, call_id=task["question"]["call_id"], approved=True)

    assert await_reports(api, session_id, 1)[0]["text"].startswith("You are ada")


def test_the_flow_runs_from_the_chosen_environment(server, new_mcp, new_runner):
    member, peer = server.member("member", server.member().account, teams=["Payments"]), new_mcp(oauth=True)
    (team_id,) = member.member.team_ids
    server_id = peer.register(member, team_id=team_id)

    assert "egress policy allows no host" in member.error("credential/oauth/start", resource_id=server_id)[1]
    assert (
        authorize(member, server_id, environment_id=new_runner(member, team_id=team_id).start().id)["status"]
        == "connected"
    )


def test_a_link_expires_and_a_refusal_is_explained(api, server, model, new_mcp):
    server_id = new_mcp(oauth=True).register(api)
    model.script(search("whoami"))
    session_id = begin(api, "")
    asked = await_approval(api, session_id)
    link = api.call("credential/oauth/start", resource_id=server_id, session_id=session_id)["url"]
    assert "access_denied" in api.error("credential/oauth/finish", callback_url=consent(link, "ada&deny=1"))[1]

    with server.database() as database, database.writing() as tx:
        row = tx.scalars(select(EventRow).where(EventRow.session_id == session_id, EventRow.kind == "asked")).one()
        row.data = row.data.replace(str(asked["authorization"]["expires_at"]), "1")

    assert "has expired" in api.error("credential/oauth/start", resource_id=server_id, session_id=session_id)[1]
    assert of_kind(decide(api, session_id), "asked")[-1]["detail"]["authorization"]["expires_at"] > 1


def test_a_client_that_was_registered_by_hand(api, new_mcp):
    peer = new_mcp(oauth=True)
    client = {"issuer": peer.origin, "client_id": "by-hand", "client_secret": "client-secret-4c1d"}
    server_id = peer.register(api, oauth_client=client)
    link = api.call("credential/oauth/start", resource_id=server_id)["url"]
    peer.authority.clients["by-hand"] = OAuthClientInformationFull(
        client_id="by-hand",
        client_secret=client["client_secret"],
        token_endpoint_auth_method="client_secret_post",
        redirect_uris=parse_qs(urlsplit(link).query)["redirect_uri"],
    )
    saved = api.call("mcp/server/update", server_id=server_id, oauth_client=client | {"client_secret": "****"})

    assert api.call("credential/oauth/finish", callback_url=consent(link))["status"] == "connected"
    assert (saved["oauth_client"]["client_secret"], list(peer.authority.clients)) == ("****", ["by-hand"])


def test_a_refused_token_is_refreshed_and_a_lost_grant_is_asked_for_again(api, model, new_mcp):
    peer = new_mcp(oauth=True)
    server_id = peer.register(api)
    authorize(api, server_id)
    peer.authority.expire_access_tokens()
    model.script(search("whoami"), use("whoami"), say("Done."), use("whoami"))
    events = api.ask("go")
    assert (outputs(events)[1][:11], len(peer.authority.refreshes)) == ("You are ada", 1)

    peer.authority.forget_grants()
    api.send(events[0]["session_id"], "again")
    assert await_approval(api, events[0]["session_id"])["authorization"]["rejected"] is True
    assert api.call("credential/list")["credentials"][0]["status"] == "expired"


def test_after_a_restart_three_calls_on_two_nodes_spend_the_refresh_token_once(start_server, postgres, model, new_mcp):
    setting = {"MIDWATCH_DATABASE_URL": postgres.new_database()}
    first, peer = start_server(**setting), new_mcp(oauth=True)
    api = first.member()
    api.add_model(model)
    server_id = peer.register(api)
    authorize(api, server_id)
    first.stop()
    peer.authority.expire_access_tokens()
    locker = Locker(Vault(Settings.model_construct(data_dir=first.data_dir)), server_id, api.member.person_id)
    with first.database() as database, database.writing() as tx:
        stored = json.loads(locker.get(tx))
        stored["tokens"] |= {"issued_at": 1, "expires_at": 2}
        locker.put(tx, OWN, json.dumps(stored))
    nodes = [api.through(first.start()), api.through(start_server(**setting))]
    for node in nodes:  # so that neither is still importing the SDK when the other is done
        node.call("mcp/server/test", transport="sse", url="http://127.0.0.1:1/")
    cast(model, go=[search("whoami"), use("whoami")])
    peer.authority.may_refresh = lambda: False

    with ThreadPoolExecutor(3) as threads:
        turns = [threads.submit(node.ask, "go") for node in [*nodes, nodes[0]]]
        eventually(lambda: len(model.requests) == 3 and peer.authority.refreshes, "all three to need a token")
        peer.authority.may_refresh = lambda: True

    assert [outputs(turn.result())[1][:11] for turn in turns] == ["You are ada"] * 3
    assert (len(peer.authority.refreshes), peer.authority.logins) == (1, ["ada"])
