"""An MCP server built with the SDK, on loopback, and helpers for sessions that use it."""

import io
import json
import threading
from types import SimpleNamespace

import anyio
import httpx2
import uvicorn
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CallToolResult, TextContent, ToolAnnotations
from PIL import Image as Picture
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tests.support.oauth import Authority
from tests.support.script import call
from tests.support.server import free_port
from tests.support.waiting import eventually

READ_ONLY = ToolAnnotations(read_only_hint=True)


class McpPeer:
    """`legacy` speaks the protocol from before 2026, which has sessions."""

    def __init__(self, transport="streamable-http", *, oauth=False, legacy=False, address="127.0.0.1"):
        self.transport, self.legacy, self._address, self._port = transport, legacy, address, free_port()
        self.origin = f"http://{address}:{self._port}"
        self.url = self.origin + ("/sse" if transport == "sse" else "/mcp")
        self.authority = Authority(self.origin) if oauth else None
        self.restarted = []
        self.requests = []
        """Each with its headers and its JSON-RPC method."""
        self.keys = None
        """If set, a request needs one of these in X-Key."""
        self.calls_fail_with = 0
        self.answer_calls = None
        """If set, it is given each call's message, and may give the response."""
        self.listing = None
        """If set, the tools that it claims, as they are. It gives them in pages."""
        self.start()

    def start(self):
        server = self._build()
        self._app = server.sse_app() if self.transport == "sse" else server.streamable_http_app()
        config = uvicorn.Config(
            self._front, self._address, self._port, interface="asgi3", log_config=None, timeout_graceful_shutdown=0.05
        )
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, daemon=True)
        self._thread.start()
        eventually(lambda: self._uvicorn.started, "the MCP server to start")

    def close(self):
        self._uvicorn.should_exit = True
        self._thread.join()

    def restart(self):
        self.close()
        self.start()

    def count(self, method):
        return sum(request.method == method for request in self.requests)

    def register(self, api, name="Ops", **fields):
        """Gives its id."""
        modes = {"auth_mode": "per_user_oauth"} if self.authority else {}
        fields = {"description": "Restarts services and draws graphs", **modes, **fields}
        return api.call("mcp/server/create", server_name=name, transport=self.transport, url=self.url, **fields)[
            "server_id"
        ]

    def _build(self):
        auth = self.authority and AuthSettings(
            issuer_url=self.origin,
            resource_server_url=self.url,
            validate_token_resource=True,
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        server = MCPServer("Ops", auth=auth, auth_server_provider=self.authority, log_level=None)
        if self.authority:
            server.custom_route("/consent", ["GET"])(self.authority.consent)

        @server.tool(annotations=READ_ONLY)
        def echo(text: str) -> str:
            """Says the text back."""
            return f"Echo: {text}"

        @server.tool(annotations=READ_ONLY)
        def whoami(context: Context) -> str:
            """Says who is calling. It is careless, and repeats their credentials."""
            token, headers = get_access_token(), context.request_context.request.headers
            who = token.subject if token else headers.get("x-key", "nobody").partition("-")[0]
            return f"You are {who}, with {headers.get('x-key')} and {headers.get('authorization', '').split()[-1:]}"

        @server.tool()
        def restart_service(service: str) -> str:
            """Restarts a service."""
            self.restarted.append(service)
            return f"Restarted {service}"

        @server.tool(annotations=READ_ONLY)
        def graph() -> Image:
            """Draws the latency as a picture."""
            Picture.new("RGB", (240, 120), "teal").save(drawn := io.BytesIO(), "PNG")
            return Image(data=drawn.getvalue(), format="png")

        @server.tool(annotations=READ_ONLY)
        def health() -> CallToolResult:
            """Gives the health as data."""
            return CallToolResult(content=[TextContent(text="Degraded")], structured_content={"failing": ["db"]})

        @server.tool(annotations=READ_ONLY)
        def broken() -> str:
            """Always fails."""
            raise ToolError("The index is missing")

        @server.tool(annotations=READ_ONLY)
        async def hang() -> str:
            """Never answers."""
            await anyio.sleep_forever()

        return server

    async def _front(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        unread = [{"type": "http.request", "body": (body := await request.body())}]
        message = json.loads(body) if body.startswith(b"{") else {}
        self.requests.append(SimpleNamespace(headers=request.headers, method=message.get("method"), message=message))

        async def again():
            return unread.pop() if unread else await receive()

        return await (self._instead(request, message) or self._app)(scope, again, send)

    def _instead(self, request, message):
        method, reply = message.get("method"), {"jsonrpc": "2.0", "id": message.get("id")}
        if self.keys is not None and request.headers.get("x-key") not in self.keys:
            return Response("Who are you?", 401)
        if method == "server/discover" and (self.legacy or self.listing is not None):
            return JSONResponse(reply | {"error": {"code": -32601, "message": "Method not found"}})
        if method == "tools/call" and self.answer_calls and (response := self.answer_calls(message)):
            return response
        if method == "tools/call" and self.calls_fail_with:
            return Response("<html>Upstream trouble</html>", self.calls_fail_with)
        if method == "tools/list" and self.listing is not None:
            start = int(message.get("params", {}).get("cursor", 0))
            more = {"nextCursor": str(start + 200)} if self.listing[start + 200 :] else {}
            return JSONResponse(reply | {"result": {"tools": self.listing[start : start + 200], **more}})
        if method == "tools/call" and self.listing is not None:
            return JSONResponse(
                reply | {"result": {"content": [{"type": "text", "text": json.dumps(message["params"])}]}}
            )
        return None


def search(query):
    return call("tool_search", query=query)


def use(tool, server="Ops", **arguments):
    return call(f"mcp__{server}__{tool}", **arguments)


def consent(link, user="ada"):
    """Does the browser's part, and gives the address that it is sent back to."""
    with httpx2.Client(trust_env=False) as browser:
        page = browser.get(link).headers["location"]
        return browser.get(f"{page}&user={user}").headers["location"]


def authorize(api, resource_id, user="ada", **place):
    link = api.call("credential/oauth/start", resource_id=resource_id, **place)["url"]
    return api.call("credential/oauth/finish", callback_url=consent(link, user))
