"""What the shop's services do.

gateway ─┬─ catalog ───── inventory
         └─ checkout ─┬─ inventory
                      └─ payments
"""

import hashlib
import json
import random
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from http import HTTPStatus

from demo.service import CallFailed, Request, Service

_PRODUCTS = 200
_POOL_SIZE = 4
_DISK_SECONDS = 0.004
_UNCACHED_CPU_SECONDS = 0.2
_RESERVE_TIMEOUT_SECONDS = 0.4
_RESERVE_TRIES = 2


def gateway(service: Service) -> None:
    def forward(upstream: str) -> Callable[[Request], HTTPStatus]:
        def handle(request: Request) -> HTTPStatus:
            try:
                request.call(upstream, request.path, timeout=3)
            except CallFailed as failure:
                request.log("ERROR", f"upstream {upstream} failed for {request.path}: {failure}")
                return HTTPStatus.BAD_GATEWAY
            return HTTPStatus.OK

        return handle

    service.routes = {"/products": forward("catalog"), "/orders": forward("checkout")}


def catalog(service: Service) -> None:
    def hash_page() -> None:
        hashlib.pbkdf2_hmac("sha256", b"product page", b"etag", 500)

    def products(request: Request) -> HTTPStatus:
        try:
            request.call("inventory", "/stock", timeout=1)
        except CallFailed as failure:
            request.log("WARN", f"showing products without stock levels: {failure}")
        # A cache that is switched off makes every request compute what it used to look up.
        # That is set in CPU time, not rounds, so that a fast processor suffers as much as a slow one.
        busy_until = time.thread_time() + (_UNCACHED_CPU_SECONDS if service.fault == "cpu" else 0)
        hash_page()
        while time.thread_time() < busy_until:
            hash_page()
        return HTTPStatus.OK

    service.routes = {"/products": products}


def checkout(service: Service) -> None:
    def reserve(request: Request, order: int) -> None:
        for attempt in range(1, _RESERVE_TRIES):
            try:
                return request.call("inventory", "/reserve", timeout=_RESERVE_TIMEOUT_SECONDS)
            except CallFailed as failure:
                request.log("WARN", f"retrying order {order} after attempt {attempt}: {failure}")
        return request.call("inventory", "/reserve", timeout=_RESERVE_TIMEOUT_SECONDS)

    def orders(request: Request) -> HTTPStatus:
        order = random.randrange(100_000, 1_000_000)
        try:
            reserve(request, order)
            request.call("payments", "/charge", timeout=1)
        except CallFailed as failure:
            request.log("ERROR", f"order {order} failed: {failure}")
            return HTTPStatus.SERVICE_UNAVAILABLE
        request.log("INFO", f"order {order} placed")
        return HTTPStatus.OK

    service.routes = {"/orders": orders}


def payments(service: Service) -> None:
    def charge(request: Request) -> HTTPStatus:
        # A configuration that has lost a key.
        limits = json.loads('{"USD": 500}' if service.fault == "errors" else '{"USD": 500, "EUR": 450}')
        currency, amount = random.choice(["USD", "EUR", "EUR"]), random.randrange(5, 470)
        if amount > limits[currency]:
            request.log("WARN", f"charge of {amount} {currency} held for review")
        return HTTPStatus.OK

    service.routes = {"/charge": charge}


def inventory(service: Service) -> None:
    database = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
    database.execute("CREATE TABLE stock (product INTEGER PRIMARY KEY, count INTEGER)")
    database.executemany("INSERT INTO stock VALUES (?, 1000000)", [(product,) for product in range(_PRODUCTS)])
    pool, writing = threading.Semaphore(_POOL_SIZE), threading.Lock()
    service.metrics.report_pool(_POOL_SIZE)

    def run(request: Request, operation: str, statement: str, lock: AbstractContextManager[object]) -> HTTPStatus:
        if not pool.acquire(timeout=0.5):
            return HTTPStatus.SERVICE_UNAVAILABLE
        try:
            with service.metrics.connection_in_use(), request.span(operation), lock:
                database.execute(statement, (random.randrange(_PRODUCTS),)).fetchall()
                time.sleep(_DISK_SECONDS)
        finally:
            pool.release()
        return HTTPStatus.OK

    def recount() -> None:
        """A batch job that keeps the table's write lock, and lets go only between batches."""
        while True:
            service.wait_for_fault("lock")
            service.log("INFO", "stock recount started")
            while service.fault == "lock":
                with writing:
                    database.execute("UPDATE stock SET count = count + 1")
                    time.sleep(1.5)
                time.sleep(0.05)

    threading.Thread(target=recount, daemon=True).start()
    service.routes = {
        "/stock": lambda request: run(
            request, "SELECT stock", "SELECT count FROM stock WHERE product = ?", nullcontext()
        ),
        "/reserve": lambda request: run(
            request, "UPDATE stock", "UPDATE stock SET count = count - 1 WHERE product = ?", writing
        ),
    }


SERVICES = {build.__name__: build for build in (inventory, payments, catalog, checkout, gateway)}
"""Each after those that it calls."""

FAULTS = {"lock": "inventory", "cpu": "catalog", "errors": "payments", "delay": "payments"}
"""The service that each fault is injected into."""
