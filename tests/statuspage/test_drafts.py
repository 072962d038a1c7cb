"""The agent drafts, and a person publishes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from midwatch.statuspage.models import DraftRow
from tests.support.api import failure_of
from tests.support.script import call, say
from tests.support.status_pages import HOUR, StatusPage, draft, draft_info, refuse_drafts, window

CREATE, APPEND = "status-page/change/create", "status-page/change/timeline/create"


def listed_pages(model):
    return json.loads(model.requests[-1].last.text.splitlines()[0])["pages"]


def test_a_draft_is_kept_with_every_field_and_publishes_nothing(either_acme, model):
    acme = either_acme
    affected = [acme.affecting(Checkout="partial_outage")[0] | {"name": "A wrong name"}]
    fields = acme.incident_fields(message="# Cards\n\nSome `visa` cards fail.", status="identified")

    (result,) = draft(acme.api, model, fields | {"affected_components": affected, "page_name": "Another wrong name"})

    info = draft_info(acme.api, result["draft_id"]).json()["data"]
    assert info["draft"] == result["draft"]
    assert info["draft"] == fields | {
        "page_name": "Acme",
        "change_id": "",
        "affected_components": [affected[0] | {"name": "Checkout"}],
        "start_at_seconds": 0,
        "end_at_seconds": 0,
        "dropped_markdown": ["heading", "inline_code"],
    }
    assert "drop this formatting: heading, inline_code" in result["next"]
    assert (info["status"], acme.events()) == ("pending", [])
    assert "Payments fail" not in acme.visit().text + acme.visit("/feed.atom").text


def test_the_four_review_urls_and_the_check_for_an_active_event(acme, model):
    new = [acme.incident_fields(), acme.maintenance_fields()]
    made = draft(acme.api, model, *new)
    incident_id, maintenance_id = acme.incident()["change_id"], acme.maintenance()["change_id"]
    updates = [
        acme.incident_fields(change_id=incident_id, title="Ignored", status="monitoring"),
        acme.incident_fields(change_id=maintenance_id, type="maintenance", status="ongoing"),
    ]

    *more, second_incident, second_maintenance, unrelated = draft(
        acme.api, model, *updates, *new, new[0] | {"separate_event": True}
    )

    queries = [
        "menu=incidents&incident=new",
        "menu=maintenance&maintenance=new",
        f"menu=incidents&incident={incident_id}&action=add-update",
        f"menu=maintenance&maintenance={maintenance_id}&action=add-update",
    ]
    for result, query in zip([*made, *more], queries, strict=True):
        assert result["review_url"] == f"{acme.api.url}/status-page/{acme.id}?{query}&draft={result['draft_id']}"
    assert [result["draft"]["title"] for result in more] == ["Payments fail", "Database upgrade"]
    assert f"already has an active incident: 'Payments fail' (change_id {incident_id})" in second_incident
    assert maintenance_id in second_maintenance
    assert unrelated["draft"]["change_id"] == ""


def test_each_wrong_argument_is_named(acme, model):
    incident, maintenance = acme.incident_fields, acme.maintenance_fields
    closed = acme.incident(status="resolved")["change_id"]
    cases = [
        (incident(page_id=None), "page_id: Field required"),
        (incident(page_id="page_1"), "no status page with the id"),
        (incident(type="outage"), "type: Input should be"),
        (incident(title="题" * 256), "title: String should have at most 255"),
        (incident(message=None), "message: Field required"),
        (incident(message="  "), "message: it has no words"),
        (incident(status="completed"), "one of investigating, identified, monitoring, resolved"),
        (incident(change_id="event_1"), "no incident or maintenance with the id"),
        (incident(change_id=closed, type="maintenance"), "type: that event's is incident"),
        (incident(affected_components=[{"component_id": "Search", "status": "degraded"}]), "(Search)"),
        (incident(affected_components=acme.affecting(Search="degraded") * 2), "Search is listed twice"),
        (incident(affected_components=acme.affecting(Search="under_maintenance")), "one of operational, degraded"),
        (incident(**window()), "only new maintenance takes a window"),
        (maintenance(status="scheduled"), "leave it out for new maintenance"),
        (maintenance(affected_components=acme.affecting(Search="degraded")), "one of operational, under_maintenance"),
        (maintenance(start_at_seconds=1_900_000_000_000), "looks like milliseconds"),
        (maintenance(end_at_seconds="2030-01-01T00:00:00Z"), "not a date in text"),
        (maintenance(start_at_seconds=-1), "between the years"),
        (maintenance(**window(2 * HOUR, HOUR)), "the end must come after the start"),
    ]

    for (_, cause), error in zip(cases, draft(acme.api, model, *(fields for fields, _ in cases)), strict=True):
        assert cause in error


def test_a_title_and_a_window_may_be_left_to_the_reviewer(acme, model):
    bare = {"page_id": acme.id, "type": "maintenance", "message": "Soon."}

    unset, past = draft(acme.api, model, bare, bare | window(-2 * HOUR, -HOUR) | {"title": "题" * 255})

    assert [unset["draft"][name] for name in ("title", "start_at_seconds", "end_at_seconds")] == ["", 0, 0]
    assert "already ended" in past["next"]


@pytest.mark.parametrize(
    ("entry_kind", "by_link"), [("web", False), ("automation", False), ("im", True), ("api", True)]
)
def test_where_no_card_shows_the_reply_is_to_begin_with_a_link(api, model, entry_kind, by_link):
    (result,) = draft(api, model, StatusPage(api).incident_fields(), entry_kind=entry_kind)

    assert (f"Begin your reply with exactly [Review & publish]({result['review_url']})" in result["next"]) == by_link


def test_a_draft_that_cannot_be_saved_falls_back_to_a_summary(server, api, model):
    page = StatusPage(api)
    refuse_drafts(server, page)

    (result,) = draft(api, model, page.incident_fields(), entry_kind="im")

    assert "review_url" not in result
    assert result["next"].endswith(f"publish it by hand at {api.url}/status-page/{page.id}")


def test_a_secret_does_not_reach_a_draft(api, model):
    message = f'We changed "token=a1b2c3d4e5f6"\nand {model.api_key}.'

    (result,) = draft(api, model, StatusPage(api).incident_fields(message=message))

    assert (
        draft_info(api, result["draft_id"]).json()["data"]["draft"]["message"] == 'We changed "token=****"\nand ****.'
    )


@pytest.mark.parametrize("route", [CREATE, APPEND])
def test_of_many_who_publish_a_draft_at_once_only_one_does(either_acme, model, route):
    acme = either_acme
    fields = acme.incident_fields(change_id=acme.incident()["change_id"] if route == APPEND else "", message="Once")
    draft_id = draft(acme.api, model, fields)[0]["draft_id"]
    assert acme.api.error(route, **fields, draft_id=draft_id)[0] == "AccessDenied"
    assert "no words" in acme.person.error(route, **fields | {"message": ""}, draft_id=draft_id)[1]

    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: acme.person.post(route, **fields, draft_id=draft_id), range(8)))

    refusals = [failure_of(response)[1] for response in responses if not response.is_success]
    assert ["published already" in refusal for refusal in refusals] == [True] * 7
    (event,) = acme.events()
    assert [each["message"] for each in event["updates"]].count("Once") == 1
    info = draft_info(acme.api, draft_id).json()["data"]
    assert (info["status"], info["published_change_id"]) == ("published", event["change_id"])

    acme.change("delete", event)
    assert not acme.person.post(route, **fields, draft_id=draft_id).is_success


def test_a_draft_is_for_its_own_event_its_own_account_and_a_week(server, acme, model):
    draft_id = draft(acme.api, model, acme.incident_fields())[0]["draft_id"]
    assert failure_of(draft_info(server.member(), draft_id))[0] == "ResourceNotFound"
    for elsewhere in (acme.maintenance_fields(), StatusPage(acme.api, name="Other").incident_fields()):
        assert "another page or event" in acme.person.error(CREATE, **elsewhere, draft_id=draft_id)[1]

    with server.database() as database, database.writing() as tx:
        tx.execute(update(DraftRow).where(DraftRow.id == draft_id).values(expires_at=1))

    assert failure_of(draft_info(acme.api, draft_id))[0] == "ResourceNotFound"
    assert "expired" in acme.person.error(CREATE, **acme.incident_fields(), draft_id=draft_id)[1]


def test_the_agent_gets_two_tools_once_there_is_a_page_and_sees_what_its_member_sees(server, api, model):
    def offered():
        return [name for name in model.requests[-1].tools if "status" in name]

    api.ask("Hello")
    assert offered() == []
    keeper, member = server.member("member", api.account, teams=["Payments"]), server.member("member", api.account)
    shared, private = StatusPage(api), StatusPage(keeper, team_id=keeper.member.team_ids[0])

    model.script(call("statuspage_list"), say("Listed."))
    member.ask("Which pages are there?")

    assert offered() == ["statuspage_list", "statuspage_draft"]
    assert [page["page_id"] for page in listed_pages(model)] == [shared.id]
    assert "this status page" in draft(member, model, private.incident_fields())[0]
    theirs = draft(keeper, model, private.incident_fields())[0]["draft_id"]
    assert failure_of(draft_info(member, theirs))[0] == "AccessDenied"


def test_the_list_gives_what_an_update_needs(acme, model):
    event = acme.maintenance(**window(-HOUR, HOUR), affected_components=acme.affecting(Search="under_maintenance"))
    model.script(call("statuspage_list", page_id=acme.id), say("Listed."))

    acme.api.ask("What is going on?")

    (page,) = listed_pages(model)
    assert [each["status"] for each in page["components"]] == ["operational", "under_maintenance"]
    (listed,) = page["active_events"]
    assert (listed["change_id"], listed["status"]) == (event["change_id"], "ongoing")
    assert listed["latest_message"] == "We are on it."
