"""From a fault in the demo shop, through Prometheus and Alertmanager, to its cause on the screen, with no model."""

import json
from contextlib import ExitStack, closing

import httpx2
import pytest
from playwright.sync_api import expect

from demo.shop import FAULTS
from demo.system import customers, running_system
from tests.browser.console import answers, button, link, region
from tests.support.alertmanager import Alertmanager
from tests.support.prometheus import Prometheus
from tests.support.waiting import eventually

# Other tests would take the shop's CPU, and triage would rightly say so.
pytestmark = [pytest.mark.servers, pytest.mark.alone]

HEALTHY_SAMPLES = 45
CASES = ("none", "errors", "lock", "delay", "cpu")


def at_the_gateway(metric):
    return f'sum by (env, service) (rate(http_request_{metric}{{service="gateway"}}[5s]))'


REQUESTS = at_the_gateway("duration_seconds_count")
RULES = [
    {
        "alert": "CustomersSuffer",
        "expr": f"{at_the_gateway('errors_total')} > 0 or {at_the_gateway('duration_seconds_sum')} / {REQUESTS} > 0.04",
        "for": "12s",
    },
    {"alert": "CriesWolf", "expr": f'count_over_time(up{{env="none", service="gateway"}}[1h]) > {HEALTHY_SAMPLES}'},
]


@pytest.fixture
def owner(server):
    return server.member()


@pytest.fixture
def page(open_console, owner):
    return open_console(owner)


@pytest.fixture
def shops(tmp_path, owner, page):
    """A shop for each case, so that they pass their healthy time together. `env` tells them apart."""
    with ExitStack() as stack:
        systems = {case: stack.enter_context(running_system()) for case in CASES}
        for system in systems.values():
            stack.enter_context(customers(system, per_second=6, traced_share=0))
        key = owner.call("key/create", name="Alertmanager", purpose="alerts")["app_key"]
        alertmanager = Alertmanager(tmp_path / "alerts", f"{owner.url}/safari/alert/alertmanager", key, ["env"])
        stack.callback(alertmanager.close)
        labelled = [rule | {"annotations": {"summary": "in the shop called {{ $labels.env }}"}} for rule in RULES]
        (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "shop", "rules": labelled}]}))
        targets = [
            {"targets": [f"127.0.0.1:{port}"], "labels": {"env": case, "service": service}}
            for case, system in systems.items()
            for service, port in system.ports.items()
        ]
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(tmp_path / "rules.yml")],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]},
            "scrape_configs": [{"job_name": "shop", "static_configs": targets}],
        }
        prometheus = stack.enter_context(closing(Prometheus(tmp_path / "metrics", config=config)))
        prometheus.register(owner)
        for samples in range(5, HEALTHY_SAMPLES, 5):
            query = {"query": f"min(count_over_time(up[1h])) >= {samples}"}
            url = f"{prometheus.url}/api/v1/query"
            eventually(lambda: httpx2.get(url, params=query, trust_env=False).json()["data"]["result"])  # noqa: B023
        yield systems


def incident_in_shop(owner, case):
    query = f"called {case}"
    (incident,) = eventually(lambda: owner.call("incident/list", query=query)["incidents"], f"the {case} shop's alert")
    return incident


@pytest.mark.timeout(600)
def test_an_alert_opens_an_incident_and_investigate_names_the_faulty_service(shops, owner, page):
    for case, shop in shops.items():
        shop.inject(case)
        incident = incident_in_shop(owner, case)

        page.goto(f"incidents/{incident['incident_id']}")
        link(page, "Investigate").click()
        button(page, "Send").click()

        findings = region(page, "Findings")
        if case == "none":
            expect(findings).to_contain_text("Nothing in this evidence stands out")
        else:
            first = findings.get_by_role("listitem").first
            expect(first.get_by_role("button").first).to_contain_text(f"{FAULTS[case]}Most likely")
            expect(first.get_by_role("img").first).to_be_visible()
            expect(answers(page)).to_contain_text(FAULTS[case])
        shop.inject("none")
