import pytest

from tests.support.api import failure_of

# Who, then what they may do in a personal session and in a team's: r(ead), c(ontinue), m(anage), and see it l(isted).
RIGHTS = [
    ("creator", "rcml", "rcml", "owner"),
    ("teammate", "", "rcml", "team_member"),
    ("other member", "", "rc", "participant"),
    ("admin", "", "rcm", "participant"),
    ("owner", "", "rcm", "participant"),
]


@pytest.mark.parametrize(("who", "personal", "of_team", "source"), RIGHTS, ids=[row[0] for row in RIGHTS])
def test_who_may_read_continue_and_manage(server, who, personal, of_team, source):
    creator = server.member("member", teams=["db"])
    role = who if who in ("admin", "owner") else "member"
    actor = (
        creator if who == "creator" else server.member(role, creator.account, ["db" if who == "teammate" else "web"])
    )

    for team_id, expected in ((0, personal), (creator.member.team_ids[0], of_team)):
        session = {"session_id": creator.new_session(team_id=team_id)}
        listed = session["session_id"] in str(actor.call("session/list", app_name="ai-sre"))
        if expected:
            info = actor.get(**session)["session"]
            assert (info["access_source"], info["can_manage"]) == (source, "m" in expected)
        responses = [
            ("r", actor.post("session/get", **session)),
            ("r", actor.post("session/subscribe", **session)),
            ("c", actor.post("session/message", query="Hi", **session)),
            ("c", actor.try_upload(session["session_id"], "a.log", b"x")),
            ("c", actor.post("session/message/clear", **session)),
            ("c", actor.post("session/interrupt", **session)),
            ("m", actor.post("session/delete", **session)),
        ]
        assert listed == ("l" in expected)
        for right, response in responses:
            assert response.is_success == (right in expected), response.url
            assert response.is_success or failure_of(response)[0] == "AccessDenied"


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
