"""Adding a data source, and the charts of its queries."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import button, confirm, dialog, field, link, region, row, send, transcript
from tests.support.prometheus import Prometheus, openmetrics
from tests.support.script import call, say

pytestmark = pytest.mark.servers

audit = test_accessibility.audit

HOSTILE = "<img src=x>"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    times = range(int(time.time()) - 3600, int(time.time()) + 1800, 30)
    services = [HOSTILE, *(f"shop-{number}" for number in range(9))]
    series = {
        f'queue_depth{{service="{service}"}}': [
            (moment, "NaN" if 40 < at < 50 else 100 - 10 * number + at % 7) for at, moment in enumerate(times)
        ]
        for number, service in enumerate(services)
    }
    server = Prometheus(tmp_path_factory.mktemp("prometheus"), history=openmetrics(series))
    yield server
    server.close()


def open_form(page):
    link(page, "Plugins").click()
    link(page, "Data sources").click()
    button(page, "Add data source").click()
    field(page, "Name").fill("metrics")
    field(page, "Scope").select_option("0")


def test_a_source_is_tested_added_and_charted(api, page, model, prometheus, audit):
    open_form(page)
    outcome = region(page, "Connection test")
    field(page, "URL").fill(f"{prometheus.url}/wrong")
    button(page, "Test connection").click()
    expect(outcome).to_contain_text(re.compile("Couldn't connect.*404", re.S))
    field(page, "URL").fill(prometheus.url)
    expect(outcome).not_to_contain_text("404")
    button(page, "Test connection").click()
    expect(outcome).to_contain_text(re.compile(f"data of 10 services.*{HOSTILE}, shop-0"))
    audit(page, "a data source's form")
    confirm(page, "Create")
    expect(row(page, "metrics")).to_contain_text(f"Prometheus · {prometheus.url}")
    audit(page, "data sources")

    model.script(call("prometheus_query", query="queue_depth"), say("All queues are level."))
    link(page, "New chat").click()
    send(page, "How are the queues?")
    expect(transcript(page)).to_contain_text("All queues are level.")
    chart = transcript(page).get_by_role("figure")
    expect(chart.get_by_role("img", name="queue_depth").locator("canvas")).to_be_visible()
    expect(chart).to_contain_text("8 of 10 series are drawn.")
    expect(chart.locator("img")).to_have_count(0)
    line = chart.get_by_role("button", name=HOSTILE)
    expect(line).to_contain_text(re.compile(r"10\d$"))
    audit(page, "a chart")
    line.click()
    expect(line).to_have_attribute("aria-pressed", "true")
    page.reload()
    expect(chart.locator("canvas")).to_be_visible()


def test_a_secret_is_kept_and_a_refusal_stands_by_its_field(api, page):
    open_form(page)
    field(page, "Type").select_option("Loki")
    field(page, "URL").fill("http://loki.invalid")
    field(page, "Stream selector").fill("shop")
    field(page, "Authentication").select_option("Bearer token")
    field(page, "Token").fill("a token of some length")
    button(dialog(page), "Create").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a stream selector")
    field(page, "Stream selector").fill('{namespace="shop"}')
    confirm(page, "Create")

    button(page, "metrics").click()
    expect(field(page, "Type")).to_be_disabled()
    field(page, "Description").fill("The shop's logs")
    confirm(page, "Save")
    [saved] = api.call("datasource/list")["datasources"]
    assert (saved["token"], saved["settings"]) == ("****", {"selector": '{namespace="shop"}'})

    button(page, "metrics").click()
    field(page, "URL").fill("http://elsewhere.invalid")
    expect(field(page, "Token")).to_have_attribute("placeholder", "Enter it again")
    button(dialog(page), "Save").click()
    expect(page.get_by_role("alert")).to_be_visible()
    assert api.call("datasource/list")["datasources"] == [saved]
