"""`list`, search, a member's own marks, and the pages of `get`."""

from tests.support.script import bash, say


def names(api, **filters):
    return [session["session_name"] for session in api.call("session/list", app_name="ai-sre", **filters)["sessions"]]


def test_filters_order_and_pages(either_server):
    api = either_server.member(teams=["db"])
    (team,) = api.member.team_ids
    sessions = {}
    for name, fields in {
        "Ärger im DNS": {},
        "slow db": {"team_id": team},
        "from a script": {"entry_kind": "api"},
    }.items():
        sessions[name] = api.new_session(**fields)
        api.ask(name, session_id=sessions[name])
    api.ask("and now?", session_id=sessions["Ärger im DNS"])

    assert names(api) == ["Ärger im DNS", "from a script", "slow db"]
    assert names(api, orderby="created_at", asc=True) == list(sessions)
    assert names(api, scope="team") == names(api, team_ids=[team]) == ["slow db"]
    assert names(api, scope="personal") == ["Ärger im DNS", "from a script"]
    assert names(api, entry_kinds=["api"]) == ["from a script"]
    assert names(api, keyword="äRGER") == ["Ärger im DNS"]
    assert names(api, keyword="%") == names(api, status="archived") == []
    page = api.call("session/list", app_name="ai-sre", p=2, limit=2)
    assert (page["total"], [session["team_name"] for session in page["sessions"]]) == (3, ["db"])


def test_an_unknown_entry_kind_is_web(api):
    assert api.call("session/create", app_name="ai-sre", entry_kind="fax")["entry_kind"] == "web"


def test_pages_of_events_join_up(either_api, model):
    model.script(*(bash(f"echo {number}") for number in range(5)))
    events = either_api.ask("Go")
    session_id, pages, cursor = events[0]["session_id"], [], ""

    while not pages or pages[0]["has_more_older"]:
        pages.insert(0, either_api.get(session_id, limit=4, search_after_ctx=cursor))
        cursor = pages[0]["search_after_ctx"]

    assert [len(page["events"]) for page in pages] == [3, 4, 4, 4]
    assert [event for page in pages for event in page["events"]] == events


def info(api, session_id):
    """As the list shows it, which unlike `get` doesn't count as reading."""
    listed = api.call("session/list", app_name="ai-sre", status="all")["sessions"]
    return next(session for session in listed if session["session_id"] == session_id)


def start(api, query, **fields):
    session_id = api.new_session(**fields)
    api.send(session_id, query)
    with api.stream(session_id) as stream:
        stream.to_end()
    return session_id


def test_a_pin_is_personal_and_an_archive_is_everyones(either_server):
    api = either_server.member(teams=["db"])
    teammate = either_server.member("member", api.account, ["db"])
    outsider = either_server.member("member", api.account)
    old, new = (start(api, name, team_id=api.member.team_ids[0]) for name in ("old", "new"))

    api.call("session/pin", session_id=old, pinned=True)
    outsider.call("session/pin", session_id=new, pinned=True)
    assert (names(api), names(teammate), names(outsider)) == (["old", "new"], ["new", "old"], ["new"])
    api.call("session/pin", session_id=old, pinned=False)
    assert (names(api), info(api, old)["pinned_at"]) == (["new", "old"], 0)

    teammate.call("session/archive", session_id=new, archived=True)
    assert (names(api), names(api, status="archived"), names(api, status="all")) == (["old"], ["new"], ["new", "old"])
    assert names(api, status="all", updated_after=info(api, old)["updated_at"]) == ["new"]
    api.ask("It is back", session_id=new)
    assert (names(api), info(api, new)["archived_at"]) == (["new", "old"], 0)


def test_a_reply_is_unread_for_each_member_until_they_open_it(either_server):
    api = either_server.member(teams=["db"])
    teammate = either_server.member("member", api.account, ["db"])
    assert not info(api, api.new_session())["has_unread"]
    session_id = start(api, "Why?", team_id=api.member.team_ids[0])

    def unread():
        return [info(member, session_id)["has_unread"] for member in (api, teammate)]

    api.get(session_id, mark_read=False)
    assert unread() == [True, True]
    api.get(session_id)
    assert unread() == [False, True]
    teammate.call("session/read", session_id=session_id)
    api.call("session/rename", session_id=session_id, session_name="No news")
    assert unread() == [False, False]
    api.ask("More", session_id=session_id)
    assert unread() == [False, True]


def test_search_finds_words_inside_the_members_own_list(either_server, model):
    api = either_server.member(teams=["db"])
    api.add_model(model)
    teammate = either_server.member("member", api.account, ["db"])
    outsider = either_server.member("admin", api.account)
    model.script(
        bash(r"printf 'ERR_\x50OOL on pg-07\0'"),
        say(
            "Some preamble that goes on for a while. "
            "The **Connection**  `Pool` was exhausted [[1: pg-07]]: 连接池耗尽, 100% full."
        ),
    )
    shared = start(api, "Checkout is down", team_id=api.member.team_ids[0])
    start(api, "My own pool notes")

    for keyword in (
        "connection pool",
        '"connection pool was"',
        "err_pool PG-07",
        "池耗",
        "100%",
        "checkout ｅｘｈａｕｓｔｅｄ",
    ):
        assert names(teammate, keyword=keyword) == ["Checkout is down"], keyword
    for keyword in ('"pool connection"', "pool kafka", "err%pool", "p_ol", "notes"):
        assert names(teammate, keyword=keyword) == [], keyword
    assert names(outsider, keyword="pool") == names(either_server.member(), keyword="pool") == []

    by_name, inside = api.call("session/list", app_name="ai-sre", keyword="pool")["sessions"]
    assert (by_name["match"], inside["session_id"]) == (None, shared)
    (found,) = api.call("session/list", app_name="ai-sre", keyword="EXHAUSTED")["sessions"]
    assert found["match"]["snippet"].startswith("…")
    assert "The Connection Pool was exhausted [1]" in found["match"]["snippet"]
    assert found["match"]["invocation_id"] == api.get(shared)["events"][0]["invocation_id"]


def test_an_incognito_session_is_not_shared_searched_or_listed_for_others(server):
    api = server.member(teams=["db"])
    teammate = server.member("member", api.account, ["db"])
    session_id = start(api, "Quiet", team_id=api.member.team_ids[0], incognito=True)
    api.ask("a rare word", session_id=session_id)

    assert (names(api), names(api, keyword="rare"), names(teammate)) == (["Quiet"], [], [])
    assert "incognito" in api.error("session/share/enable", session_id=session_id)[1]
    fork = api.call("session/fork", session_id=session_id, team_id=0, environment_kind="auto")
    assert api.get(**fork)["session"]["incognito"]


def test_feedback_is_each_members_own_and_comes_back(either_server):
    api = either_server.member(teams=["db"])
    teammate = either_server.member("member", api.account, ["db"])
    session = {"session_id": start(api, "Why?", team_id=api.member.team_ids[0])}
    given = {"rating": "dislike", "reasons": ["wrong_diagnosis", "off_topic"], "comment": "It was DNS."}
    nothing = {"rating": "none", "reasons": [], "comment": ""}

    api.call("feedback/create", **session, **given)
    assert (api.get(**session)["feedback"], teammate.get(**session)["feedback"]) == (given, nothing)
    assert api.error("feedback/create", **session, rating="meh")[0] == "InvalidParameter"
    api.call("feedback/create", **session, **{**given, "rating": "none"})
    assert api.get(**session)["feedback"] == nothing


def test_search_reads_escaped_arguments_and_needs_every_term(api, model):
    model.script(bash("true 磁盘"))
    start(api, "a" + "\u0301" * 90_000 + "\u0316" * 90_000)

    assert [len(names(api, keyword=keyword)) for keyword in ("磁盘", "**", "t r u e tr ru ue tru rue true zz")] == [
        1,
        0,
        0,
    ]
