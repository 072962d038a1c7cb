"""Saving servers, and Test connection."""

import json

import pytest

from midwatch.mcp.target import secrets_among
from tests.support.stdio import program, register_program

HTTP = {"server_name": "Ops", "description": "d", "transport": "streamable-http", "url": "http://127.0.0.1:1/mcp"}
OWN_SECRET = {"auth_mode": "per_user_secret", "secret_schema": json.dumps({"header_name": "X-Key"})}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"url": ""}, "url: the transport streamable-http needs one"),
        ({"url": "ftp://host/"}, "not an http"),
        ({"transport": "stdio"}, "command: the transport stdio needs one"),
        ({"transport": "stdio", "command": "run 'open"}, "No closing quotation"),
        ({"transport": "stdio", "command": "run", "env": {"A;B": "x"}}, "not a variable's name"),
        ({"transport": "stdio", "command": "run", "auth_mode": "per_user_oauth"}, "OAuth needs a URL"),
        ({"transport": "stdio", "command": "run", **OWN_SECRET}, "gets the secret in a variable"),
        ({"headers": {"X-Key": "a\r\nHost: b"}}, "on one line"),
        ({"headers": {"Host": "b"}}, "can't be set"),
        ({"headers": {"X-Key": "****"}}, "no saved value"),
        ({"auth_mode": "per_user_secret"}, "header_name"),
        ({"secret_schema": "{"}, "secret_schema: Invalid JSON"),
        ({"secret_schema": '{"header_name": "K", "help_url": "javascript:alert(1)"}'}, "help_url"),
        ({"oauth_client": {"client_id": "a"}}, "needs its issuer"),
        ({"description": " "}, "description"),
    ],
)
def test_bad_fields_are_refused_with_their_cause(api, fields, cause):
    code, message = api.error("mcp/server/create", **HTTP | fields)

    assert (code, cause in message, api.call("mcp/server/list")["total"]) == ("InvalidParameter", True, 0)


def test_secrets_are_kept_until_the_destination_changes(either_api, new_mcp):
    api, peer, other = either_api, new_mcp(), new_mcp()
    server_id = peer.register(api, headers={"X-Shared": "first-value", "X-Old": "gone"}, **OWN_SECRET)
    api.call("credential/secret/put", resource_id=server_id, secret="ada-key")

    for headers in ({"X-Shared": "****"}, {"X-Shared": ""}, None):
        saved = api.call("mcp/server/update", server_id=server_id, url=peer.url, headers=headers, call_timeout=0)
        assert (saved["headers"], saved["credential_status"], saved["call_timeout"]) == (
            {"X-Shared": "****"},
            "connected",
            60,
        )
    assert api.call("mcp/server/test", server_id=server_id)["status"] == "connected"
    assert [peer.requests[-1].headers.get(name) for name in ("x-shared", "x-key", "x-old")] == [
        "first-value",
        "ada-key",
        None,
    ]

    for route in ("mcp/server/update", "mcp/server/test"):
        for kept in ({"headers": {"X-Shared": "****"}}, {}):
            assert (
                "headers.X-Shared: the destination has changed"
                in api.error(route, server_id=server_id, url=other.url, **kept)[1]
            )
    moved = {"server_id": server_id, "url": other.url, "headers": {"X-Shared": "second"}}
    assert api.call("mcp/server/test", **moved)["status"] == "needs_credential"
    assert api.call("mcp/server/get", server_id=server_id)["url"] == peer.url
    assert api.call("mcp/server/update", **moved)["credential_status"] == "none"
    assert (other.requests, api.call("credential/list")["total"]) == ([], 0)


def test_a_form_is_tried_before_it_is_saved(api, server, new_mcp, new_site):
    peer, site = new_mcp(), new_site()

    def tried(**fields):
        return api.call("mcp/server/test", **{"transport": "streamable-http", **fields})

    tools = {tool["name"]: tool["read_only"] for tool in tried(url=peer.url)["tools"]}
    assert (tools["echo"], tools["restart_service"]) == (True, False)
    before = set((server.data_dir / "sandboxes").glob("*"))
    assert [tool["name"] for tool in tried(**program())["tools"]] == ["look", "crash"]
    assert len(tried(**program("modern"))["tools"]) == 2
    assert set((server.data_dir / "sandboxes").glob("*")) == before
    assert "whether its transport is SSE" in tried(url=f"{peer.origin}/sse")["message"]
    assert tried(url=site.url, transport="sse")["status"] == "failed"
    redirected = tried(url=f"{site.url}/to?{peer.url}", transport="sse", headers={"X-Key": "for-the-first-alone"})
    assert (redirected["status"], [each for each in peer.requests if "x-key" in each.headers]) == ("failed", [])
    peer.keys = set()
    assert "HTTP 401 Unauthorized: Who are you. Check the server's headers" in tried(url=peer.url)["message"]
    assert "did not connect in 1 s" in tried(transport="stdio", command="sleep 60", connect_timeout=1)["message"]
    assert api.call("mcp/server/list")["total"] == 0


@pytest.mark.parametrize(
    ("name", "value", "hidden"),
    [
        ("AWS_REGION", "us-east-1", False),
        ("NAMESPACE", "kube-system", False),
        ("PGHOST", "db-primary.internal", False),
        ("GRAFANA_URL", "https://grafana.eu-1.example.com:3000/sre-team", False),
        ("ANYTHING", "production", False),
        ("PGPASSWORD", "production", True),
        ("ANYTHING", "plain-words-here", True),
        ("DATABASE_URL", "postgres://ro:letmein@db/app", True),
        ("SERVER_URL", "https://example.com/s/9f8a7b6c5d4e3f2a", True),
    ],
)
def test_settings_are_not_masked_in_output_and_the_rest_is(name, value, hidden):
    assert (value in secrets_among({name: value})) == hidden


def test_the_same_variable_again_revokes_nothing_and_a_reader_is_not_shown_a_password(api, server):
    own = {**OWN_SECRET, "secret_schema": json.dumps({"header_name": "KEY"})}
    server_id = register_program(api, env={"LEVEL": "info"}, args=["postgresql://ro:letmein99@db/app"], **own)
    api.call("credential/secret/put", resource_id=server_id, secret="ada-key")

    statuses = [
        api.call("mcp/server/update", server_id=server_id, env={"LEVEL": level})["credential_status"]
        for level in ("info", "debug")
    ]

    assert statuses == ["connected", "none"]
    assert server.member("member", api.account).call("mcp/server/get", server_id=server_id)["args"] == [
        "postgresql://ro:****@db/app"
    ]
