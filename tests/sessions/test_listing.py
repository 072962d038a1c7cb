"""`list` and the pages of `get`."""

from tests.support.script import bash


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
