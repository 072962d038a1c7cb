"""What every service has: an HTTP server, calls to others, metrics, a log and spans."""

import json
import secrets
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from demo.metrics import Metrics

HOST = "127.0.0.1"
_NETWORK_DELAY_SECONDS = 0.3


class CallFailed(Exception):
    pass


def fetch(port: int, path: str, *, timeout: float, method: str = "GET", traceparent: str = "") -> str:
    connection = HTTPConnection(HOST, port, timeout=timeout)
    try:
        connection.request(method, path, headers={"traceparent": traceparent} if traceparent else {})
        response = connection.getresponse()
        body = response.read().decode()
    except TimeoutError:
        raise CallFailed(f"timed out after {timeout * 1000:.0f} ms") from None
    except (OSError, HTTPException) as error:
        raise CallFailed(type(error).__name__) from None
    finally:
        connection.close()
    if response.status != HTTPStatus.OK:
        raise CallFailed(f"{response.status} {response.reason}")
    return body


class Service:
    def __init__(self, name: str, ports: dict[str, int]) -> None:
        self.name = name
        self.ports = ports
        self.routes: dict[str, Callable[[Request], HTTPStatus]] = {}
        self.metrics = Metrics()
        self.fault = "none"
        self._fault_changed = threading.Condition()
        self._printing = threading.Lock()

    def inject(self, fault: str) -> None:
        with self._fault_changed:
            self.fault = fault
            self._fault_changed.notify_all()

    def wait_for_fault(self, fault: str) -> None:
        with self._fault_changed:
            self._fault_changed.wait_for(lambda: self.fault == fault)

    def emit(self, **event: object) -> None:
        with self._printing:
            sys.stdout.write(json.dumps({"service": self.name, **event}) + "\n")
            sys.stdout.flush()

    def log(self, level: str, message: str) -> None:
        self.emit(time=time.time(), level=level, message=message)

    def handle(self, path: str, traceparent: str) -> HTTPStatus:
        if self.fault == "delay":
            # Before the span starts, as on a slow link: the service itself sees nothing wrong.
            time.sleep(_NETWORK_DELAY_SECONDS)
        _, trace_id, parent_id, flags = traceparent.split("-")
        request = Request(self, path, trace_id, parent_id, sampled=flags == "01")
        start = time.monotonic()
        with request.span(f"GET {path}"):
            try:
                status = self.routes[path](request)
            except Exception as error:
                request.log("ERROR", f"unhandled {type(error).__name__} in {path}: {error}")
                status = HTTPStatus.INTERNAL_SERVER_ERROR
            request.failed = status != HTTPStatus.OK
        self.metrics.observe_request(time.monotonic() - start, failed=status != HTTPStatus.OK)
        return status

    def listen(self) -> ThreadingHTTPServer:
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                if self.path == "/metrics":
                    self._answer(HTTPStatus.OK, service.metrics.exposition())
                elif self.path in service.routes:
                    self._answer(service.handle(self.path, self.headers["traceparent"] or new_trace(sampled=False)))
                else:
                    self._answer(HTTPStatus.NOT_FOUND)

            def do_POST(self) -> None:
                is_fault = self.path.startswith("/fault/")
                if is_fault:
                    service.inject(self.path.removeprefix("/fault/"))
                self._answer(HTTPStatus.OK if is_fault else HTTPStatus.NOT_FOUND)

            def _answer(self, status: HTTPStatus, body: str = "") -> None:
                with suppress(ConnectionError):  # The caller may have timed out and left.
                    self.send_response(status)
                    self.send_header("Content-Type", "text/plain; version=0.0.4")
                    self.send_header("Content-Length", str(len(body)))
                    self.end_headers()
                    self.wfile.write(body.encode())

            def log_message(self, format: str, *args: object) -> None:
                """Spans take the place of an access log."""

        return _Server((HOST, 0), Handler)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


def new_trace(*, sampled: bool) -> str:
    return f"00-{secrets.token_hex(8)}--{sampled:02d}"


@dataclass
class Request:
    service: Service
    path: str
    trace_id: str
    span_id: str
    sampled: bool
    failed: bool = False

    def log(self, level: str, message: str) -> None:
        self.service.log(level, message)

    @contextmanager
    def span(self, operation: str) -> Iterator[None]:
        parent_id, self.span_id = self.span_id, secrets.token_hex(4)
        started_at, start = time.time(), time.monotonic()
        raised = True
        try:
            yield
            raised = False
        finally:
            if self.sampled:
                self.service.emit(
                    time=started_at,
                    trace_id=self.trace_id,
                    span_id=self.span_id,
                    parent_id=parent_id,
                    operation=operation,
                    duration_ms=round((time.monotonic() - start) * 1000, 1),
                    status="error" if raised or self.failed else "ok",
                )
            self.span_id = parent_id

    def call(self, callee: str, path: str, *, timeout: float) -> None:
        with self.span(f"call {callee}"):
            traceparent = f"00-{self.trace_id}-{self.span_id}-{self.sampled:02d}"
            start = time.monotonic()
            try:
                fetch(self.service.ports[callee], path, timeout=timeout, traceparent=traceparent)
            finally:
                self.service.metrics.observe_call(callee, time.monotonic() - start)
