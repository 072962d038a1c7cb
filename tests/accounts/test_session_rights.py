import pytest

from tests.support.a2a_caller import A2aCaller
from tests.support.api import failure_of, parts
from tests.support.files import fetch, present
from tests.support.script import say

READ = {"read", "pin", "fork", "download"}
TAKE_PART = READ | {"continue", "export"}
MANAGE = TAKE_PART | {"manage"}
ALL = MANAGE | {"listed"}

# Who, what they may do in a personal session and in a team's, and the access_source of each.
MATRIX = [
    ("creator", ALL, ALL, "owner", "owner"),
    ("teammate", set(), ALL, None, "team_member"),
    ("other member", set(), TAKE_PART, None, "participant"),
    ("admin", set(), MANAGE, None, "participant"),
    ("owner", set(), MANAGE, None, "participant"),
    ("link holder", READ, TAKE_PART, "share_link", "participant"),
    ("another account", set(), set(), None, None),
]


# A session that a calling agent has opened to the account is like the session of a team that nobody else is in.
CASES = [(scope, row) for scope in ("personal", "team") for row in MATRIX]
CASES += [("account", row) for row in MATRIX if row[0] in ("other member", "admin", "another account")]


@pytest.mark.parametrize(("scope", "row"), CASES, ids=[f"{scope}-{row[0]}" for scope, row in CASES])
def test_the_permission_matrix(server, model, row, scope):
    who, *rights = row
    allowed, source = rights[0::2] if scope == "personal" else rights[1::2]
    owner = server.member()
    owner.add_model(model)
    creator = server.member("member", owner.account, ["db"])
    others = {"creator": creator, "owner": owner, "another account": server.member()}
    actor = others.get(who) or server.member(
        "admin" if who == "admin" else "member", owner.account, ["db" if who == "teammate" else "web"]
    )
    team_id = creator.member.team_ids[0] if scope == "team" else 0
    opened = None
    if scope == "account":
        model.script(say("Hello"))
        opened = A2aCaller(creator).send("Hi", metadata={"visibility": "account", "incognito": False})["contextId"]
    session_id, files = present(creator, model, {"report.md": "# Cause"}, opened, team_id=team_id)
    token = creator.call("session/share/enable", session_id=session_id)["share_token"]
    events = creator.get(session_id)["events"]
    turn, call_id = events[0]["invocation_id"], parts(events, "function_call")[0]["id"]
    held = {"session_id": session_id, "share_token": token if who in ("link holder", "another account") else ""}

    assert (session_id in str(actor.call("session/list", app_name="ai-sre"))) == ("listed" in allowed)
    if allowed:
        info = actor.get(**held)["session"]
        flags = [info[f"can_{right}"] for right in ("continue", "manage", "fork")]
        assert (info["access_source"], flags) == (
            source,
            [right in allowed for right in ("continue", "manage", "fork")],
        )
    signed = actor.post("artifact/sign", file_id=files["report.md"]["file_id"], **held)
    assert not signed.is_success or fetch(signed.json()["data"]["download_url"]).text == "# Cause"
    responses = [
        ("download", signed),
        ("read", actor.post("session/get", **held)),
        ("read", actor.post("session/subscribe", **held)),
        ("read", actor.post("session/output", call_id=call_id, **held)),
        ("read", actor.post("session/read", **held)),
        ("pin", actor.post("session/pin", pinned=True, **held)),
        ("fork", actor.post("session/fork", team_id=0, environment_kind="auto", **held)),
        ("export", actor.post("session/export", **held)),
        ("continue", actor.post("session/rewind", invocation_id=turn, **held)),
        ("continue", actor.post("session/message", query="Hi", **held)),
        ("continue", actor.try_upload(session_id, "a.log", b"x")),
        ("continue", actor.post("session/message/clear", **held)),
        ("continue", actor.post("session/interrupt", **held)),
        ("continue", actor.post("feedback/create", rating="like", **held)),
        ("manage", actor.post("session/rename", session_name="Mine", **held)),
        ("manage", actor.post("session/archive", archived=True, **held)),
        ("manage", actor.post("session/share/enable", **held)),
        ("manage", actor.post("session/share/revoke", **held)),
    ]
    refusal = "ResourceNotFound" if who == "another account" else "AccessDenied"
    no_such_question = actor.error("session/answer", call_id="none", answers=[], **held)[0]
    assert no_such_question == ("ResourceNotFound" if "continue" in allowed else refusal)
    for right, response in [*responses, ("manage", actor.post("session/delete", **held))]:
        assert response.is_success == (right in allowed), (response.url, response.text)
        assert response.is_success or failure_of(response)[0] == refusal


def test_a_member_starts_sessions_only_in_their_own_teams(server):
    owner = server.member(teams=["db"])
    member = server.member("member", owner.account, ["web"])

    assert member.error("session/create", app_name="ai-sre", team_id=owner.member.team_ids[0])[0] == "AccessDenied"
    assert owner.new_session(team_id=member.member.team_ids[0])


def test_a_removed_member_loses_an_open_stream(server):
    owner = server.member(teams=["db"])
    member = server.member("member", owner.account, ["db"])
    session_id = member.new_session(team_id=member.member.team_ids[0])
    member.ask("First", session_id=session_id)

    with member.stream(session_id, follow=True) as stream:
        stream.until_type("session_turn_settled")
        owner.call("member/delete", person_id=member.member.person_id)
        owner.send(session_id, "After they left")
        frames = stream.to_end()

    assert frames[-1]["payload"]["code"] == "Unauthorized"
    assert "After they left" not in str(frames)
