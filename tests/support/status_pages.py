"""A status page, as the person who keeps it, the agent and a customer each reach it."""

import json
import secrets
import time
from types import SimpleNamespace

import httpx2
from sqlalchemy import text

from midwatch.accounts.access import load_caller
from midwatch.statuspage import drafts
from tests.support.api import Api, results
from tests.support.script import Reply, say, tool_call

HOUR = 3600
SCOPED_STATUS_PAGES = SimpleNamespace(
    prefix="status-page",
    key="page_id",
    items="pages",
    create=lambda api, team_id, name: api.post("status-page/create", name=name, team_id=team_id),
    changes=[("status-page/update", {"description": "new"}), ("status-page/disable", {})],
)


def signed_in(api):
    """The same member with a cookie, and no key. A member can join only once."""
    person = Api(api.url)
    token = api.member.invite_url.partition("#token=")[2]
    person.call("auth/join", token=token, name="On call", password="a long enough password")
    return person


def window(start_in=HOUR, end_in=2 * HOUR):
    now = int(time.time())
    return {"start_at_seconds": now + start_in, "end_at_seconds": now + end_in}


class StatusPage:
    """`person` publishes. It may be left out if nothing is."""

    def __init__(self, api, person=None, **fields):
        self.api, self.person = api, person
        fields = {
            "name": "Acme",
            "url_name": f"acme-{secrets.token_hex(4)}",
            "components": [{"name": "Checkout"}, {"name": "Search"}],
            **fields,
        }
        self.info = api.call("status-page/create", **fields)
        self.id = self.info["page_id"]
        self.component_ids = {each["name"]: each["component_id"] for each in self.info["components"]}

    def affecting(self, **statuses):
        return [{"component_id": self.component_ids[name], "status": status} for name, status in statuses.items()]

    def statuses(self):
        components = self.api.call("status-page/get", page_id=self.id)["components"]
        return {each["name"]: each["status"] for each in components}

    def events(self, **filters):
        return self.api.call("status-page/change/list", page_id=self.id, **filters)["changes"]

    def incident_fields(self, **fields):
        return {"page_id": self.id, "type": "incident", "title": "Payments fail", "message": "We are on it.", **fields}

    def maintenance_fields(self, **fields):
        return self.incident_fields(**{"type": "maintenance", "title": "Database upgrade", **window(), **fields})

    def incident(self, **fields):
        return self.person.call("status-page/change/create", **self.incident_fields(**fields))

    def maintenance(self, **fields):
        return self.person.call("status-page/change/create", **self.maintenance_fields(**fields))

    def change(self, route, event, **fields):
        return self.person.call(f"status-page/change/{route}", page_id=self.id, change_id=event["change_id"], **fields)

    def update(self, event, **fields):
        return self.change("timeline/create", event, **{"message": "There is news.", **fields})

    def visit(self, path=""):
        return httpx2.get(self.info["public_url"] + path, trust_env=False)


def drafting(*arguments):
    return Reply(calls=[tool_call("statuspage_draft", **each) for each in arguments])


def draft(api, model, *arguments, **session):
    """Has the agent call the tool with each. Gives each result: its JSON, or the text of its error."""
    model.script(drafting(*arguments), say("Drafted."))
    events = api.ask("Tell the customers", session_id=api.new_session(**session))
    return [json.loads(each["output"]) if each["status"] == "ok" else each["error"] for each in results(events)]


def draft_info(api, draft_id):
    return api.http.get(f"{api.url}/status-page/draft/info", params={"draft_id": draft_id})


def refuse_drafts(server, page):
    """Makes SQLite fail to save this page's."""
    when = f"BEFORE INSERT ON status_drafts WHEN new.page_id = '{page.id}'"
    with server.database() as database, database.writing() as tx:
        tx.execute(text(f"CREATE TRIGGER fail_{page.id} {when} BEGIN SELECT RAISE(ABORT, 'disk full'); END"))


def status_page_ids(server, api, name):
    """One of each kind, with no model."""
    page = StatusPage(api, signed_in(api), name=name)
    with server.database() as database, database.writing() as tx:
        caller = load_caller(tx, api.member.person_id)
        composed = drafts.compose(tx, caller, drafts.DraftArguments(**page.incident_fields(message=name)))
        draft_id = drafts.save(tx, caller, composed)
    return {"page_id": page.id, "draft_id": draft_id, "update_id": page.incident()["updates"][0]["update_id"]}
