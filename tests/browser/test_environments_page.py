"""Settings → Environments."""

import os
import re
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import test_accessibility
from tests.browser.console import button, confirm, dialog, field, link, region, row
from tests.browser.sidebar import PHONE, new_team
from tests.support.runner import audited, begin, outputs
from tests.support.script import PATIENCE_SECONDS, call, say
from tests.support.server import MIDWATCH, clean_environment

pytestmark = pytest.mark.servers

audit = test_accessibility.audit

HOSTILE = "<img src=x onerror=alert(1)> {{name}} $t(common.save) **" + "W" * 40


@pytest.fixture
def paste(tmp_path):
    """Runs a command as if it were pasted into a shell on another machine."""
    shells = []

    def run(command):
        environment = clean_environment(HOME=tmp_path, PATH=f"{Path(MIDWATCH).parent}:{os.environ['PATH']}")
        shells.append(subprocess.Popen(["bash", "-c", command], env=environment, start_new_session=True))
        return shells[-1]

    yield run
    for shell in shells:
        if shell.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
        shell.wait(PATIENCE_SECONDS)


def from_menu(page, name, item):
    button(row(page, name), "More actions").click()
    page.get_by_role("menuitem", name=item, exact=True).click()


def copied_command(page):
    button(dialog(page), "Copy").click()
    expect(button(dialog(page), "Copied")).to_be_visible()
    command = page.evaluate("navigator.clipboard.readText()")
    assert command == dialog(page).locator("code").text_content()
    return command


def variable(page, number):
    return dialog(page).get_by_role("group", name=f"Variable {number}", exact=True)


def add_variable(page, name, value):
    button(page, "Add variable").click()
    expect(field(page, "Variable name").last).to_be_focused()
    field(page, "Variable name").last.fill(name)
    field(page, "Value").last.fill(value)


def refused(page, words):
    """The field that the complaint stands under."""
    return dialog(page).get_by_role("group", name=re.compile(words))


def stored(api):
    (only,) = api.call("environment/list")["environments"]
    return only


def expect_names(page, *names):
    expect(row(page, "")).to_have_text([re.compile(f"^{name}") for name in names])


def fits_the_screen(page):
    return page.evaluate(
        """[...document.querySelectorAll('main *, [role=dialog] *')]
            .every(element => element.getBoundingClientRect().right <= document.documentElement.clientWidth + 1)"""
    )


def test_a_runner_s_life_from_the_command_that_the_page_shows(api, open_console, paste, audit):
    page = open_console(api, permissions=["clipboard-read", "clipboard-write"])
    link(page, "Settings").click()
    link(page, "Environments").click()
    expect(region(page, "Runners")).to_contain_text("No runners yet")
    audit(page, "no environments")
    button(page, "New runner").click()
    field(page, "Name").fill("prod-eu")
    button(dialog(page), "Create").click()
    command = copied_command(page)
    expect(dialog(page)).to_contain_text("Waiting for the runner")
    expect(dialog(page)).to_contain_text("only on the server's own machine")
    audit(page, "the command")
    first = paste(command)
    expect(dialog(page)).to_contain_text(f"on {socket.gethostname()}.")
    confirm(page, "Done")
    expect(row(page, "prod-eu")).to_contain_text(re.compile("Online.*Shared.*Linux.*Version .*Default rules"))
    assert "mwr_" in command
    assert "mwr_" not in page.content()
    audit(page, "a runner")

    button(page, "Rename").click()
    field(page, "Name").fill("prod-us")
    confirm(page, "Save")
    from_menu(page, "prod-us", "Rotate token")
    button(dialog(page), "Rotate token").click()
    rotated = copied_command(page)
    assert first.wait(PATIENCE_SECONDS) == 1
    expect(dialog(page)).to_contain_text("Waiting for the runner")
    second = paste(rotated)
    expect(dialog(page)).to_contain_text("Online, as")
    confirm(page, "Done")

    from_menu(page, "prod-us", "Revoke token")
    confirm(page, "Revoke token")
    assert second.wait(PATIENCE_SECONDS) == 1
    expect(row(page, "prod-us")).to_contain_text(re.compile("Offline.*Token revoked.*Last seen"))
    expect(button(page, "More actions")).to_be_focused()
    from_menu(page, "prod-us", "New token")
    button(dialog(page), "New token").click()
    assert copied_command(page) not in (command, rotated)
    confirm(page, "Done")

    from_menu(page, "prod-us", "Delete")
    confirm(page, "Delete")
    expect(region(page, "Runners")).to_contain_text("No runners yet")


def test_a_row_follows_its_runner_and_the_switch_disables_it(api, page, new_runner):
    runner = new_runner(api, name="edge", rules='permission:\n  "rm *": deny\n  "uptime": allow\n')
    page.goto("settings/environments")
    expect(row(page, "edge")).to_contain_text(re.compile("Pending.*never connected"))
    runner.start()
    expect(row(page, "edge")).to_contain_text(re.compile("Online.*2 rules"))
    runner.stop()
    expect(row(page, "edge")).to_contain_text(re.compile("Offline.*Last seen"))

    switch = page.get_by_role("switch", name="Enable edge")
    switch.click()
    expect(row(page, "edge")).to_contain_text("Disabled")
    assert not stored(api)["enabled"]
    expect(switch).not_to_be_checked()
    switch.press("Space")
    expect(row(page, "edge")).not_to_contain_text("Disabled")
    assert stored(api)["enabled"]


def test_a_url_is_checked_from_a_runner(api, page, new_runner, new_site, audit):
    runner, site = new_runner(api, name="edge").start(), new_site()
    page.goto("settings/environments")
    from_menu(page, "edge", "Check a URL")

    def check(url):
        field(page, "URL").fill(url)
        expect(dialog(page)).not_to_contain_text("It answered with")
        field(page, "URL").press("Enter")

    check(f"{site.url}/ready")
    expect(dialog(page)).to_contain_text("It answered with status 200")
    assert site.visits == ["/ready"]
    audit(page, "a check")
    check(f"ftp://{site.host}")
    expect(field(refused(page, "not an http"), "URL")).to_be_focused()
    check(f"https://{site.host}")
    expect(dialog(page).get_by_role("alert")).to_contain_text("It can't be reached")
    runner.stop()
    runner.await_status("offline")
    check(site.url)
    expect(dialog(page).get_by_role("alert")).to_contain_text("is offline")


def test_a_template_reaches_a_session_and_keeps_its_secret_through_an_edit(api, model, page):
    secret = "first line of the key\nsecond line"
    page.goto("settings/environments")
    button(page, "New template").click()
    field(page, "Name").fill("Tools")
    field(page, "Egress policy").select_option(label="Listed hosts")
    field(page, "Hosts").fill("https://Example.com/\n*.example.org, example.net:8443\n")
    add_variable(page, "SIGNING", secret)
    add_variable(page, "REGION", "eu")
    field(variable(page, 2), "Secret").uncheck()
    add_variable(page, "", "")
    field(page, "Setup script").fill("echo prepared > note")
    field(page, "Command rules").fill('permission:\n  "rm *": deny')
    confirm(page, "Create")
    expect(row(page, "Tools")).to_contain_text("3 hosts · 2 variables · Setup script · Command rules")

    button(page, "Edit").click()
    expect(field(page, "Hosts")).to_have_value("example.com\n*.example.org\nexample.net:8443")
    expect(field(variable(page, 1), "Value")).to_have_attribute("placeholder", "****")
    assert "first line" not in page.content()
    field(variable(page, 1), "Secret").uncheck()
    button(page, "Save").click()
    expect(refused(page, "value of SIGNING again")).to_be_visible()
    field(variable(page, 1), "Secret").check()
    field(variable(page, 2), "Value").fill("us")
    environment_id = stored(api)["environment_id"]
    api.call("environment/update", environment_id=environment_id, setup_script="echo changed meanwhile > note")
    confirm(page, "Save")
    assert audited(api)[-1]["detail"]["fields"] == ["variables"]

    model.script(call("bash", command='echo $REGION $(printf %s "$SIGNING" | wc -c) $(cat note)'), say("Done."))
    assert f"us {len(secret)} changed meanwhile" in outputs(api.settle(begin(api, environment_id)))[0]


def test_the_server_s_complaints_stand_at_their_fields(api, page, audit):
    api.call("environment/create", kind="cloud", name="Taken")
    page.goto("settings/environments")
    button(page, "New template").click()
    field(page, "Name").fill("taken")
    field(page, "Egress policy").select_option(label="Listed hosts")
    field(page, "Hosts").fill("example.com/path")
    add_variable(page, "PATH", "/opt")
    field(page, "Command rules").fill("permission:\n  rm *: never")
    button(page, "Create").click()
    expect(field(refused(page, "is not a host"), "Hosts")).to_be_focused()
    expect(field(refused(page, "PATH can't be set"), "Value")).to_have_value("/opt")
    expect(field(refused(page, "^Line 2: the verdict"), "Command rules")).to_be_visible()
    audit(page, "a refused template")

    field(page, "Egress policy").select_option(label="All public hosts")
    button(variable(page, 1), "Remove").click()
    field(page, "Command rules").fill("")
    expect(dialog(page).get_by_role("alert")).to_have_count(0)
    button(page, "Create").click()
    expect(field(refused(page, "Another environment"), "Name")).to_be_focused()
    field(page, "Name").fill("Open")
    confirm(page, "Create")
    expect(row(page, "Open")).to_contain_text("All public hosts")


def test_scope_and_search_narrow_both_lists(api, page):
    payments = new_team(api, "Payments")
    api.call("team/create", team_name="Storage", person_ids=[])
    api.call("environment/create", name="eu-runner")
    api.call("environment/create", name="us-runner", team_id=payments)
    api.call("environment/create", name="eu-tools", kind="cloud", team_id=payments)
    page.goto("settings/environments")
    expect_names(page, "eu-runner", "us-runner", "eu-tools")
    search = page.get_by_role("searchbox", name="Search environments")
    search.fill("EU")
    expect_names(page, "eu-runner", "eu-tools")

    def narrow(current, scope):
        button(page, current).click()
        page.get_by_role("menuitemradio", name=scope).click()

    narrow("All scopes", "Shared")
    expect_names(page, "eu-runner")
    expect(region(page, "Sandbox templates")).to_contain_text("None match")
    narrow("Shared", "Payments")
    expect_names(page, "eu-tools")

    button(page, "Edit").click()
    field(dialog(page), "Scope").select_option(label="Storage")
    confirm(page, "Save")
    expect_names(page)
    button(page, "New template").click()
    field(page, "Name").fill("spare")
    confirm(page, "Create")
    expect_names(page, "eu-runner", "us-runner", "spareShared")
    narrow("All scopes", "Storage")
    expect_names(page, "eu-toolsStorage")


def test_a_member_changes_only_what_is_their_team_s(server, api, open_console, audit):
    member = server.member("member", api.account)
    api.call("environment/create", name="common-runner")
    api.call("environment/create", name="common-tools", kind="cloud", variables=[{"name": "KEY", "value": "hidden"}])
    api.call("environment/create", name="their-runner", team_id=new_team(api, "Storage"))
    page = open_console(member)
    page.goto("settings/environments")
    expect_names(page, "common-runner", "common-tools")
    expect(page.get_by_role("main")).to_contain_text("you need to be in a team")
    expect(region(page, "Runners").locator("button")).to_have_count(0)
    expect(region(page, "Sandbox templates").locator("button")).to_have_text(["View"])
    button(page, "View").click()
    expect(field(page, "Variable name")).to_have_value("KEY")
    expect(dialog(page).locator(":is(input, textarea, select, button):enabled")).to_have_text(["Close"])
    audit(page, "a read-only template")

    new_team(api, "Payments", member)
    page.reload()
    button(page, "New runner").click()
    expect(field(dialog(page), "Scope").locator("option")).to_have_text(["Payments"])
    field(page, "Name").fill("our-runner")
    button(dialog(page), "Create").click()
    confirm(page, "Done")
    expect(row(page, "our-runner")).to_contain_text("Payments")
    button(row(page, "our-runner"), "More actions").click()
    expect(page.get_by_role("menuitem")).to_have_text(["Check a URL", "Rotate token", "Revoke token", "Delete"])


def test_hostile_names_stay_text_and_fit_a_phone(api, open_console, audit):
    team_id = new_team(api, HOSTILE)
    api.call("environment/create", name=HOSTILE, team_id=team_id)
    api.call("environment/create", name=HOSTILE, kind="cloud", variables=[{"name": "A", "value": HOSTILE}])
    page = open_console(api, **PHONE)
    page.goto("settings/environments")
    expect(row(page, HOSTILE)).to_have_count(2)
    assert fits_the_screen(page)
    audit(page, "a phone")
    button(page, "Edit").click()
    expect(field(page, "Name")).to_have_value(HOSTILE)
    assert fits_the_screen(page)
    confirm(page, "Cancel")
    button(region(page, "Runners"), "More actions").click()
    page.get_by_role("menuitem", name="Rotate token").click()
    button(dialog(page), "Rotate token").click()
    expect(dialog(page).get_by_role("heading")).to_have_text(f"Start {HOSTILE}")
    assert fits_the_screen(page)
    expect(page.locator("img[src=x]")).to_have_count(0)
