"""Members' own secrets."""

import json

import pytest

from tests.support.api import answers, of_kind
from tests.support.mcp import search, use
from tests.support.runner import audited, await_approval, begin, decide, outputs
from tests.support.script import call, say
from tests.support.stdio import register_program
from tests.support.tasks import await_reports, await_tasks, cast, dispatch

SCHEMA = {"header_name": "X-Key", "help_url": "https://example.com/keys"}
OWN_SECRET = {"auth_mode": "per_user_secret", "secret_schema": json.dumps(SCHEMA)}
ADA, BOB = "ada-5be1c0d2a7", "bob-93f04e6b1c"


@pytest.fixture
def peer(new_mcp):
    started = new_mcp()
    started.keys = {ADA, BOB}
    return started


def give(api, server_id, secret, **fields):
    api.call("credential/secret/put", resource_id=server_id, secret=secret, **fields)


def test_a_saved_secret_resumes_the_call_and_a_refused_or_revoked_one_is_asked_for_again(either_api, model, peer):
    api, server_id = either_api, peer.register(either_api, **OWN_SECRET)
    model.script(search("who is calling"), use("whoami"), say("Done."))
    session_id = begin(api, "")

    need = await_approval(api, session_id)["authorization"]
    assert (need["method"], need["resource_name"], need["help_url"]) == ("secret", "Ops", SCHEMA["help_url"])
    assert (need["destination"], need["rejected"], peer.requests) == (peer.origin.removeprefix("http://"), False, [])
    give(api, server_id, "a-wrong-key")
    again = await_approval(api, session_id)
    assert (again["number"], again["authorization"]["rejected"]) == (2, True)
    assert api.call("mcp/server/get", server_id=server_id)["credential_status"] == "expired"
    give(api, server_id, f" {ADA}\n", session_id=session_id)
    events = api.settle(session_id)
    assert (outputs(events)[1], answers(events)) == ("You are ada, with **** and []", ["Done."])

    api.call("credential/revoke", resource_id=server_id)
    model.script(use("whoami"), say("Without it."))
    api.send(session_id, "again")
    assert "denied it" in outputs(decide(api, session_id, approved=False))[-1]
    assert [each["action"] for each in audited(api, action="credential")] == ["credential.given"] * 2 + [
        "credential.revoked"
    ]


def test_one_members_credential_is_never_used_for_another(server, model, peer):
    ada = server.member(teams=["Payments"])
    bob = server.member("member", ada.account, teams=["Payments"])
    ada.add_model(model)
    server_id = peer.register(ada, **OWN_SECRET)
    give(ada, server_id, ADA)
    model.script(
        search("whoami mcp__Ops__whoami restart_service"), use("whoami"), say("Done."), use("whoami"), say("Done.")
    )
    session_id = begin(ada, "", team_id=ada.member.team_ids[0])
    ada.settle(session_id)

    bob.send(session_id, "me too")
    asked = await_approval(bob, session_id)
    assert asked["authorization"]["person_id"] == bob.member.person_id
    give(ada, server_id, ADA, session_id=session_id)
    assert (
        ada.error("session/answer", session_id=session_id, call_id=asked["call_id"], approved=True)[0] == "AccessDenied"
    )
    give(bob, server_id, BOB)
    assert [output[:11] for output in outputs(bob.settle(session_id))[1:]] == ["You are ada", "You are bob"]

    # Nor can Bob steer or approve a call that would be made as Ada.
    question = call("ask_user", questions=[{"question": "Which?"}])
    model.script(use("restart_service", service="a"), question, use("whoami"), say("Done."))
    ada.send(session_id, "restart it")
    asked = await_approval(ada, session_id)
    assert (
        bob.error("session/answer", session_id=session_id, call_id=asked["call_id"], approved=True)[0] == "AccessDenied"
    )
    asked = of_kind(decide(ada, session_id), "asked")[-1]["detail"]
    bob.call("session/answer", session_id=session_id, call_id=asked["call_id"], answers=[["Mine"]])
    assert outputs(bob.settle(session_id))[-1].startswith("You are bob")


def test_a_call_waits_for_a_credential_and_then_for_approval(api, model, peer):
    server_id = peer.register(api, **OWN_SECRET)
    give(api, server_id, ADA)
    model.script(search("restart"), say("Found."), use("restart_service", service="a"), say("Done."))
    session_id = api.ask("go")[0]["session_id"]
    api.call("credential/revoke", resource_id=server_id)
    api.send(session_id, "restart it")
    first = await_approval(api, session_id)
    give(api, server_id, ADA)

    second = await_approval(api, session_id)
    assert (second["call_id"], second["number"], second["approval"]["kind"]) == (first["call_id"], 2, "tool")
    late = api.error("session/answer", session_id=session_id, call_id=first["call_id"], approved=True, number=1)
    assert (late[0], peer.restarted) == ("InvalidParameter", [])
    decide(api, session_id, number=2)
    assert peer.restarted == ["a"]


def test_a_subagents_request_shows_in_the_root_and_resumes_it(api, model, peer):
    server_id = peer.register(api, **OWN_SECRET)
    cast(model, go=[dispatch("Ask")], Ask=[search("whoami"), use("whoami"), lambda request: say(request.results[-1])])
    session_id = begin(api, "")

    (task,) = await_tasks(api, session_id, "awaiting_authorization")
    assert task["question"]["authorization"]["resource_id"] == server_id
    give(api, server_id, ADA, session_id=session_id)

    assert await_reports(api, session_id, 1)[0]["text"].startswith("You are ada")


def test_an_unattended_session_reports_what_it_lacks(api, model, peer):
    peer.register(api, **OWN_SECRET)
    model.script(search("whoami"), say("Blocked."))

    events = api.settle(begin(api, "", entry_kind="automation"))

    assert ("Ops needs a credential" in outputs(events)[0], of_kind(events, "asked")) == (True, [])


def test_a_server_that_needs_a_person_holds_up_only_searches_that_need_it(api, model, peer):
    peer.register(api, "Vault", **OWN_SECRET)
    own_variable = {**OWN_SECRET, "secret_schema": json.dumps({"header_name": "OPS_VALUE"})}
    give(api, register_program(api, **own_variable), ADA)
    register_program(api, "Absent", command="no-such-program", args=[])
    model.script(search("look"), use("look"), search("absent files"), search("vault"))
    session_id = begin(api, "")

    assert await_approval(api, session_id)["authorization"]["resource_name"] == "Vault"
    found, looked, failed = outputs(api.get(session_id)["events"])
    assert ("Vault was not searched" in found, "Absent failed" in failed) == (True, True)
    assert (json.loads(looked)["value"], json.loads(looked)["length"]) == ("****", len(ADA))


def test_a_card_takes_no_key_for_another_destination_than_it_shows(api, model, peer):
    server_id = peer.register(api, **OWN_SECRET)
    model.script(search("whoami"))
    await_approval(api, session_id := begin(api, ""))
    api.call("mcp/server/update", server_id=server_id, url="http://127.0.0.1:1/mcp")

    refusal = api.error("credential/secret/put", resource_id=server_id, secret=ADA, session_id=session_id)

    assert ("now leads to 127.0.0.1:1" in refusal[1], api.call("credential/list")["total"]) == (True, 0)
