"""A sandbox's way out: an HTTP proxy that listens inside its network and connects from the server's."""

import asyncio
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

from midwatch.environments.addresses import Egress
from midwatch.environments.connections import Refused, SocketConnection, dial, splice
from midwatch.environments.interface import EnvironmentFault

PORT = 3128
MAX_CONNECTIONS = 64
MAX_NOTICES = 5

_LISTENER = Path(__file__).with_name("proxy_listener.py").read_text(encoding="utf-8")
_HOP_HEADERS = (b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"host")


def proxy_variables(egress: Egress) -> dict[str, str]:
    if egress.policy == "none":
        return {}
    listed = {entry.rpartition(":")[0] or entry for entry in egress.hosts}
    # A listed loopback name means the server's. Otherwise it means the sandbox's own.
    own = ",".join(name for name in ("localhost", "127.0.0.1") if name not in listed)
    variables = {"http_proxy": f"http://127.0.0.1:{PORT}", "https_proxy": f"http://127.0.0.1:{PORT}", "no_proxy": own}
    return variables | {name.upper(): value for name, value in variables.items()}


def _listen_inside(pid: int) -> socket.socket:
    """Blocks. Only a process with one thread can enter the sandbox's namespaces, so a small one does."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        arguments = [sys.executable, "-I", "-S", "-c", _LISTENER, str(pid), str(PORT)]
        done = subprocess.run(arguments, stdin=theirs.fileno(), capture_output=True, text=True, env={})
        if done.returncode:
            raise OSError(f"its proxy could not listen: {done.stderr.strip().rpartition(chr(10))[2]}")
        return socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])


@asynccontextmanager
async def proxy_for(pid: int, egress: Egress, tell: Callable[[str], None]) -> AsyncIterator[None]:
    """`tell` gets each refusal, since most clients show only its status."""
    clients: set[asyncio.Task[None]] = set()
    told: set[str] = set()

    def notice(refusal: str) -> None:
        if refusal not in told and len(told) < MAX_NOTICES:
            told.add(refusal)
            tell(refusal)

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(clients) >= MAX_CONNECTIONS:
            writer.close()
            return
        task = asyncio.create_task(_serve(SocketConnection(reader, writer), egress, notice))
        clients.add(task)
        task.add_done_callback(clients.discard)

    server = await asyncio.start_server(accept, sock=await asyncio.to_thread(_listen_inside, pid))
    try:
        yield
    finally:
        server.close()
        for client in clients:
            client.cancel()


async def _serve(client: SocketConnection, egress: Egress, notice: Callable[[str], None]) -> None:
    with closing(client), suppress(OSError, asyncio.IncompleteReadError):
        try:
            host, port, head = _read_request(await client.reader.readuntil(b"\r\n\r\n"))
            target = await dial(egress, host, port, "policy")
        except (ValueError, asyncio.LimitOverrunError):
            await client.send(_reply("400 Bad Request", "This is a proxy. It takes CONNECT, or an http:// URL."))
        except Refused as refusal:
            notice(str(refusal))
            await client.send(_reply("403 Forbidden", str(refusal)))
        except EnvironmentFault as fault:
            await client.send(_reply("502 Bad Gateway", str(fault)))
        else:
            with closing(target):
                await (target.send(head) if head else client.send(b"HTTP/1.1 200 Connected\r\n\r\n"))
                await splice(client, target)


def _read_request(head: bytes) -> tuple[str, int, bytes]:
    """Where it goes, and what to send there first. Whatever follows goes to the same place."""
    first, *headers = head.rstrip(b"\r\n").split(b"\r\n")
    method, target, version = first.decode("ascii").split(" ")
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    if not url.hostname or (method != "CONNECT" and url.scheme != "http"):
        raise ValueError(target)
    if method == "CONNECT":
        return url.hostname, url.port or 443, b""
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    lines = [f"{method} {path} {version}\r\nHost: {url.netloc.rpartition('@')[2]}\r\nConnection: close".encode()]
    lines += [line for line in headers if line.partition(b":")[0].lower() not in _HOP_HEADERS]
    return url.hostname, url.port or 80, b"\r\n".join([*lines, b"\r\n"])


def _reply(status: str, text: str) -> bytes:
    body = f"{text}\n".encode()
    return f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
