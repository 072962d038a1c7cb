"""What a customer sees, with no key and no cookie."""

import re
from datetime import datetime
from urllib.parse import urlsplit

from lxml import etree, html

from midwatch.statuspage import history
from midwatch.statuspage.models import PageRow
from tests.support.status_pages import HOUR, StatusPage, window

ATOM = {"a": "http://www.w3.org/2005/Atom"}
MARKUP = '<img src=x> & "quotes" ]]> {count}'


def document(page, path=""):
    response = page.visit(path)
    assert response.status_code == 200, response.text
    return html.fromstring(response.text)


def section(root, name):
    return "".join(root.xpath("//section[@aria-label=$name]//text()", name=name))


def banner(page):
    return document(page).xpath("string(//h2)")


def valid_feed(page):
    """Held to RFC 4287, sections 3.3, 4.1.1 and 4.1.2."""
    response = page.visit("/feed.atom")
    assert response.headers["content-type"] == "application/atom+xml; charset=utf-8"
    feed = etree.fromstring(response.content)
    assert feed.tag == f"{{{ATOM['a']}}}feed"
    assert values(feed, "a:author/a:name/text()")
    assert values(feed, "a:link[@rel='self']/@href") == [page.info["feed_url"]]
    assert not values(feed, "a:entry/following-sibling::*[not(self::a:entry)]")
    for element in (feed, *values(feed, "a:entry")):
        for once in ("a:id", "a:title", "a:updated", "a:link[@rel='alternate']"):
            assert len(values(element, once)) == 1
    for time in values(feed, "//a:updated/text() | //a:published/text()"):
        assert re.fullmatch(r"[\d-]{10}T[\d:]{8}Z", time)
        assert datetime.fromisoformat(time) <= datetime.fromisoformat(values(feed, "string(a:updated)"))
    ids = values(feed, "//a:id/text()")
    assert len(set(ids)) == len(ids)
    assert all(urlsplit(address).scheme for address in ids + values(feed, "//a:link/@href"))
    return feed


def values(element, path):
    return element.xpath(path, namespaces=ATOM)


def test_the_page_follows_an_incident_and_maintenance(either_acme):
    acme = either_acme
    assert banner(acme) == "All systems are operational"

    event = acme.incident()
    assert banner(acme) == "We are working on an incident"
    acme.update(event, message="The cause is **known**.", affected_components=acme.affecting(Checkout="full_outage"))
    acme.maintenance()
    front = document(acme)
    assert banner(acme) == "Some systems are down"
    assert "The cause is known." in section(front, "Happening now")
    assert "Database upgrade" in section(front, "Scheduled maintenance")
    assert "CheckoutFull outage" in section(front, "Components")

    acme.update(event, status="resolved")
    assert banner(acme) == "All systems are operational"
    assert "Payments fail" in section(document(acme), "Past events")
    whole = document(acme, f"/events/{event['change_id']}")
    assert whole.xpath("//ol/li/@class") == ["resolved", "investigating", "investigating"]
    assert "On call" not in whole.text_content()

    acme.maintenance(**window(-HOUR, HOUR))
    assert banner(acme) == "Maintenance is under way"


def test_the_feed_has_each_update_once_and_none_ahead_of_its_time(either_acme):
    acme = either_acme
    assert values(valid_feed(acme), "a:entry") == []
    acme.maintenance()
    event = acme.incident(affected_components=acme.affecting(Search="degraded"))
    acme.update(event, status="resolved", message="All is *well*.")

    feed = valid_feed(acme)
    titles = ["Resolved: Payments fail", "Investigating: Payments fail", "Scheduled: Database upgrade"]
    assert values(feed, "a:entry/a:title/text()") == titles
    assert values(feed, "a:entry/a:content[@type='html']/text()")[0] == (
        "<p>All is <em>well</em>.</p><p>Affected: Search (Operational)</p>"
    )

    acme.info = acme.api.call(
        "status-page/update", page_id=acme.id, url_name=f"{acme.info['url_name']}-2", language="zh"
    )
    moved = valid_feed(acme)
    assert values(moved, "//a:id/text()") == values(feed, "//a:id/text()")
    assert values(moved, "a:entry/a:title/text()")[0] == "已解决: Payments fail"


def test_text_stays_text_on_every_page_and_in_the_feed(acme):
    components = [{"name": MARKUP, "description": MARKUP}]
    page = StatusPage(acme.api, acme.person, name=MARKUP, description=f"{MARKUP}\x01", components=components)
    fields = {"title": MARKUP, "message": f"{MARKUP}\x00\x1b\uffff"}
    event = page.incident(**fields, affected_components=page.affecting(**{MARKUP: "degraded"}))
    page.incident(**fields, status="resolved")

    feed = valid_feed(page)
    contents = [html.fromstring(text) for text in values(feed, "a:entry/a:content/text()")]
    for root in (
        document(page),
        document(page, "/history"),
        document(page, f"/events/{event['change_id']}"),
        *contents,
    ):
        assert root.xpath("//img") == []
        assert MARKUP in root.text_content()
    assert values(feed, "a:title/text()") == [MARKUP]


def test_a_disabled_page_looks_like_none_and_events_keep_to_their_page(either_acme):
    acme, other = either_acme, StatusPage(either_acme.api, name="Other")
    event_path = f"/events/{acme.incident()['change_id']}"
    assert [other.visit(path).status_code for path in ("/", event_path, "/events/%00")] == [200, 404, 404]

    acme.api.call("status-page/disable", page_id=acme.id)
    unknown = acme.visit("-unknown%00")
    for path in ("", "/history", "/feed.atom", event_path):
        assert (acme.visit(path).status_code, acme.visit(path).text) == (404, unknown.text)


def test_older_events_are_a_link_away(acme):
    for number in range(21):
        acme.incident(title=f"Outage {number}", status="resolved")

    pages = [document(acme, path) for path in ("", "/history", "/history?p=2")]
    titles = [page.xpath("//ul/li/a/text()") for page in pages]
    assert ([len(each) for each in titles], len({*titles[1], *titles[2]})) == ([5, 20, 1], 21)
    assert [page.xpath("//div[@class='pager']/a/text()") for page in pages] == [
        ["Older events"],
        ["Older events"],
        ["Newer events"],
    ]


def test_the_bars_show_each_day_of_trouble(server, acme):
    ended = acme.incident(affected_components=acme.affecting(Checkout="full_outage"))
    acme.update(ended, status="resolved")
    lasting = acme.incident(affected_components=acme.affecting(Search="degraded"))
    now = lasting["created_at"]

    def days(later):
        with server.database() as database, database.reading() as tx:
            found = history.troubled_days(tx, tx.get(PageRow, acme.id), now + later * history.DAY_MS)
        return {name: list(found.get(key, {}).values()) for name, key in acme.component_ids.items()}

    assert days(2)["Search"] == ["degraded"] * 3
    assert set(days(2)["Checkout"]) == {"full_outage"}
    assert days(200) == {"Checkout": [], "Search": ["degraded"] * 90}
