"""A small MCP server for stdio, which is given to Python whole so that it runs in any sandbox."""

SOURCE = r"""
import json, os, sys
print("Starting up...", flush=True)
HINTS = {"readOnlyHint": True}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}, "annotations": HINTS} for name in ("look", "crash")]
for count, line in enumerate(sys.stdin):
    asked = json.loads(line)
    method, params = asked["method"], asked.get("params", {})
    if method == "server/discover":
        if "modern" not in sys.argv:
            continue
        reply = {"result": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}}
    elif method == "initialize" and "modern" not in sys.argv:
        info = {"name": "small", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}}
    elif method == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif method == "tools/call" and params["name"] == "crash":
        sys.exit("Out of luck with " + os.environ.get("OPS_VALUE", ""))
    elif method == "tools/call":
        print("Looking...", end="")
        value = os.environ.get("OPS_VALUE", "")
        open("left-behind", "w").write(value)
        seen = {"folder": os.getcwd(), "value": value, "length": len(value), "count": count}
        seen["of_server"] = "MIDWATCH_DATA_DIR" in os.environ
        reply = {"result": {"content": [{"type": "text", "text": json.dumps(seen)}]}}
    else:
        reply = {"error": {"code": -32601, "message": "No such method"}}
    if "modern" in sys.argv:
        reply.get("result", {}).update(resultType="complete", ttlMs=0, cacheScope="private")
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


def program(marker="small"):
    """`marker` is among its arguments, to find its process by. With "modern", it speaks only the 2026 protocol."""
    return {"transport": "stdio", "command": "/usr/bin/python3", "args": ["-c", SOURCE, marker]}


def register_program(api, name="Ops", **fields):
    fields = {"server_name": name, "description": "A small program", **program(), **fields}
    return api.call("mcp/server/create", **fields)["server_id"]
