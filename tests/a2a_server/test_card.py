import httpx2
import pytest

from tests.support.a2a_caller import PATH, A2aCaller, message, outline
from tests.support.api import Api
from tests.support.proxy import Proxy


def test_the_card_needs_no_key_is_strict_and_can_be_cached(server):
    from a2a.types import AgentCard
    from a2a.utils.proto_utils import validate_proto_required_fields
    from google.protobuf.json_format import ParseDict

    url = server.member().call("server/info")["agent_card_url"]
    with httpx2.Client(trust_env=False, verify=False) as http:
        response = http.get(url)
        unchanged = http.get(url, headers={"If-None-Match": f'"old", W/{response.headers["etag"]}'})
        assert http.get(f"{server.url}/.well-known/agent-card.json").content == response.content

    card = ParseDict(response.json(), AgentCard())  # refuses any field that 1.0 doesn't have
    validate_proto_required_fields(card)
    assert [skill.id for skill in card.skills] == ["investigate_incident", "analyze_logs", "analyze_metrics"]
    assert [name for each in card.security_requirements for name in each.schemes] == sorted(card.security_schemes)
    assert [each.required for each in card.capabilities.extensions] == [False]
    assert (unchanged.status_code, unchanged.content) == (304, b"")
    assert "max-age" in response.headers["cache-control"] == unchanged.headers["cache-control"]


@pytest.mark.servers
def test_behind_a_proxy_the_cards_urls_come_from_the_public_url(start_server):
    proxy = Proxy("/sre")
    server = start_server(MIDWATCH_PUBLIC_URL=proxy.url, MIDWATCH_MAX_MESSAGE_MB=1)
    proxy.target_port = server.port
    api = Api(proxy.url, (direct := server.member()).member)
    forwarded = {"X-Forwarded-Host": "elsewhere.example", "X-Forwarded-Proto": "https"}

    for proxy.strips_path in (True, False):
        card = api.http.get(api.call("server/info")["agent_card_url"], headers=forwarded).json()
        assert api.http.get(f"{server.url}/.well-known/agent-card.json").json() == card
        for interface in card["supportedInterfaces"]:
            assert interface["url"] == proxy.url + PATH
            caller = A2aCaller(api, interface["protocolBinding"])
            with caller.stream("SendStreamingMessage", message=message("Why?")) as events:
                assert next(events)["task"]["metadata"]["sessionUrl"].startswith(f"{proxy.url}/sessions/")
                assert outline(events)[-1] == "completed"
    proxy.close()

    caller = A2aCaller(direct)
    too_large = caller.http.send(caller.request("SendMessage", message=message({"raw": "eHh4" * 1_000_000})))
    assert (too_large.status_code, too_large.json()["error"]["code"]) == (413, -32602)
