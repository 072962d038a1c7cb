from tests.support.api import tokens
from tests.support.script import Hold, say


def test_the_link_is_stable_until_it_is_revoked_and_then_never_returns(either_server):
    api = either_server.member()
    reader = either_server.member("member", api.account)
    session = {"session_id": api.ask("Private")[0]["session_id"]}

    link = api.call("session/share/enable", **session)
    assert api.call("session/share/enable", **session) == link
    assert link["share_url"] == f"{api.url}/sessions/{session['session_id']}#share_token={link['share_token']}"
    seen = reader.get(**session, share_token=link["share_token"])
    assert (seen["session"]["share_version"], seen["session"]["shared_by"]) == (1, api.member.person_id)
    assert link["share_token"] not in str(seen) + either_server.output
    other = {"session_id": api.new_session()}
    for target, token in ((session, ""), (session, "shr_猜"), (other, link["share_token"]), (other, "")):
        assert reader.error("session/get", **target, share_token=token)[0] == "AccessDenied"

    api.call("session/share/revoke", **session)
    assert not api.get(**session)["session"]["share_enabled"]
    renewed = api.call("session/share/enable", **session)
    assert reader.error("session/get", **session, share_token=link["share_token"])[0] == "AccessDenied"
    assert reader.get(**session, share_token=renewed["share_token"])["session"]["share_version"] == 2


def test_revoking_cuts_an_open_stream(either_api, either_server, model):
    api, hold = either_api, Hold()
    reader = either_server.member("member", api.account)
    model.script(say("public words secret words", holds={2: hold}))
    session_id = api.new_session()
    token = api.call("session/share/enable", session_id=session_id)["share_token"]
    api.send(session_id, "Go")

    with reader.stream(session_id, share_token=token, follow=True) as stream:
        stream.until_tokens("public words")
        api.call("session/share/revoke", session_id=session_id)
        hold.release()
        frames = stream.to_end()

    assert (tokens(frames), frames[-1]["payload"]["code"]) == ("public words", "AccessDenied")


def test_a_removed_members_links_end_with_them(either_server):
    owner = either_server.member()
    leaver = either_server.member("member", owner.account)
    session = {"session_id": leaver.new_session()}
    token = leaver.call("session/share/enable", **session)["share_token"]
    assert owner.get(**session, share_token=token)["session"]["can_view"]

    owner.call("member/delete", person_id=leaver.member.person_id)

    assert owner.error("session/get", **session, share_token=token)[0] == "AccessDenied"
