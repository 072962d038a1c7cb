"""Pages, and what people publish on them."""

from midwatch.statuspage import changes
from midwatch.statuspage.models import ChangeRow
from tests.support.status_pages import HOUR, StatusPage, signed_in, window

CREATE = "status-page/change/create"


def timeline(event):
    return [update["status"] for update in reversed(event["updates"])]


def test_an_address_comes_from_the_name_and_is_unique_on_the_server(either_server, either_api):
    name, other = f"Acme & Co {either_api.account}", either_server.member()
    first = either_api.call("status-page/create", name=name)

    assert first["public_url"] == f"{either_server.url}/status/acme-co-{either_api.account}"
    assert other.call("status-page/create", name=name)["url_name"].startswith(f"{first['url_name']}-")
    assert other.call("status-page/create", name="支付平台")["url_name"].startswith("page-")
    assert "another status page" in other.error("status-page/create", name="B", url_name=first["url_name"].upper())[1]
    assert "url_name" in other.error("status-page/create", name="B", url_name="../x")[1]
    assert other.call("status-page/list")["total"] == 2


def test_components_keep_their_ids_and_an_event_keeps_one_that_is_removed(acme):
    event = acme.incident(affected_components=acme.affecting(Checkout="degraded", Search="full_outage"))
    renamed = {"component_id": acme.component_ids["Checkout"], "name": "Payments"}

    acme.api.call("status-page/update", page_id=acme.id, components=[{"name": "API"}, renamed])

    assert list(acme.statuses().items()) == [("API", "operational"), ("Payments", "degraded")]
    updated = acme.update(event, affected_components=acme.affecting(Search="degraded"))
    assert [each["name"] for each in updated["affected_components"]] == ["Payments", "Search"]
    for components, cause in (([{"name": "a"}, {"name": "A"}], "two are called"), ([renamed] * 2, "listed twice")):
        assert cause in acme.api.error("status-page/update", page_id=acme.id, components=components)[1]


def test_a_component_has_the_worst_status_of_the_active_events(either_acme):
    acme, quiet = either_acme, StatusPage(either_acme.api, name="Quiet")
    slow = acme.incident(affected_components=acme.affecting(Checkout="degraded", Search="degraded"))
    down = acme.incident(affected_components=acme.affecting(Checkout="full_outage"))
    assert acme.statuses() == {"Checkout": "full_outage", "Search": "degraded"}
    listed = {page["page_id"]: page for page in acme.api.call("status-page/list")["pages"]}
    assert (listed[acme.id]["status"], listed[acme.id]["active_incidents"]) == ("full_outage", 2)
    assert (listed[quiet.id]["status"], listed[quiet.id]["active_incidents"]) == ("operational", 0)

    acme.update(down, status="resolved")
    slow = acme.update(slow, affected_components=acme.affecting(Search="operational"))
    assert acme.statuses() == {"Checkout": "degraded", "Search": "operational"}
    assert timeline(slow) == ["investigating", "investigating"]
    assert [event["change_id"] for event in acme.events(active=False)] == [down["change_id"]]

    acme.update(down, status="identified", affected_components=acme.affecting(Checkout="partial_outage"))
    assert (acme.statuses()["Checkout"], len(acme.events(active=True))) == ("partial_outage", 2)


def test_maintenance_follows_its_schedule_only_if_asked(either_server, either_acme):
    acme = either_acme
    fields = {"affected_components": acme.affecting(Search="under_maintenance"), **window()}
    automatic, manual = acme.maintenance(**fields), acme.maintenance(**fields, auto_advance=False)
    start, end = fields["start_at_seconds"] * 1000, fields["end_at_seconds"] * 1000

    def status(event, at):
        with either_server.database() as database, database.reading() as tx:
            return changes.describe(tx, [tx.get(ChangeRow, event["change_id"])], at)[0].status

    assert acme.statuses()["Search"] == "operational"
    assert [status(automatic, at) for at in (start - 1, start, end - 1, end)] == [
        "scheduled",
        "ongoing",
        "ongoing",
        "completed",
    ]
    assert status(manual, end) == "scheduled"

    begun = acme.change("update", automatic, **window(-HOUR, 3 * HOUR))
    assert (timeline(begun), status(automatic, end)) == (["scheduled", "ongoing"], "ongoing")
    assert acme.statuses()["Search"] == "under_maintenance"

    early = acme.update(automatic, status="completed")
    assert (timeline(early), acme.statuses()["Search"]) == (["scheduled", "ongoing", "completed"], "operational")


def test_a_bad_event_is_refused_by_name_and_publishes_nothing(acme):
    for fields, cause in [
        (acme.incident_fields(title=" "), "title"),
        (acme.incident_fields(message=""), "message"),
        (acme.incident_fields(message="x" * 10_001), "message"),
        (acme.incident_fields(status="ongoing"), "status"),
        (acme.incident_fields(**window()), "start_at_seconds"),
        (acme.maintenance_fields(end_at_seconds=0), "end_at_seconds"),
        (acme.maintenance_fields(**window(-2 * HOUR, -HOUR)), "end_at_seconds"),
    ]:
        code, message = acme.person.error(CREATE, **fields)
        assert (code, message.partition(":")[0]) == ("InvalidParameter", cause)
    assert acme.events() == []


def test_no_key_changes_an_event_not_even_beside_a_cookie(acme):
    event = acme.incident()
    address = {"page_id": acme.id, "change_id": event["change_id"], "message": "By a program"}
    writes = {
        "create": acme.incident_fields(),
        "update": address | {"title": "By a program"},
        "delete": address,
        "timeline/create": address,
        "timeline/update": address | {"update_id": event["updates"][0]["update_id"]},
    }
    paths = acme.api.http.get(f"{acme.api.url}/openapi.json").json()["paths"]
    routes = {path.partition("/status-page/change/")[2] for path in paths}
    assert routes - {"", "get", "list"} == set(writes)

    acme.api.http.cookies = acme.person.http.cookies
    for route, fields in writes.items():
        code, message = acme.api.error(f"status-page/change/{route}", **fields)
        assert (code, "signed in" in message) == ("AccessDenied", True)
    assert acme.events() == [event]


def test_publishing_takes_the_right_to_change_the_page(server):
    owner = server.member()
    member = server.member("member", owner.account, teams=["Payments"])
    person = signed_in(member)
    shared, own = StatusPage(owner), StatusPage(member, person, team_id=member.member.team_ids[0])

    assert person.error(CREATE, **shared.incident_fields())[0] == "AccessDenied"
    event = own.incident()
    assert member.error("status-page/change/get", page_id=shared.id, change_id=event["change_id"])[0] == (
        "ResourceNotFound"
    )


def test_corrections_and_withdrawals_show_and_are_audited(either_acme):
    acme = either_acme
    event = acme.incident(affected_components=acme.affecting(Search="full_outage"))

    acme.change("update", event, title="Search\nfails")
    acme.change("timeline/update", event, update_id=event["updates"][0]["update_id"], message="It is **search**.")
    assert all(text in acme.visit().text for text in ("Search fails", "<strong>search</strong>", "edited"))

    acme.change("delete", event)
    assert (acme.events(), acme.statuses()["Search"]) == ([], "operational")
    assert acme.visit(f"/events/{event['change_id']}").status_code == 404
    acme.incident()
    acme.api.call("status-page/delete", page_id=acme.id)
    actions = [entry["action"] for entry in reversed(acme.api.call("audit/list", resource_id=acme.id)["entries"])]
    done = ["created", "published", "corrected", "corrected", "withdrawn", "published", "deleted"]
    assert actions == [f"status_page.{how}" for how in done]
