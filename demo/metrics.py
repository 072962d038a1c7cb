"""A service's metrics, in Prometheus's text format."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

_BUCKET_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, float("inf"))


class Metrics:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counters: Counter[str] = Counter()
        self._seconds: dict[str, float] = {"http_request_duration_seconds_sum": 0.0}
        self._connections = 0
        self._counted_at = time.monotonic()

    def observe_request(self, seconds: float, *, failed: bool) -> None:
        with self._lock:
            self._seconds["http_request_duration_seconds_sum"] += seconds
            self._counters["http_request_duration_seconds_count"] += 1
            self._counters["http_request_errors_total"] += failed
            for bound in _BUCKET_SECONDS:
                self._counters[_bucket(bound)] += seconds <= bound

    def observe_call(self, callee: str, seconds: float) -> None:
        name, labels = "http_client_request_duration_seconds", f'{{peer_service="{callee}"}}'
        with self._lock:
            self._seconds[f"{name}_sum{labels}"] = self._seconds.get(f"{name}_sum{labels}", 0.0) + seconds
            self._counters[f"{name}_count{labels}"] += 1

    def report_pool(self, size: int) -> None:
        self._counters["db_pool_size"] = size
        self._seconds["db_pool_busy_seconds_total"] = 0.0

    @contextmanager
    def connection_in_use(self) -> Iterator[None]:
        self._count_connections(1)
        try:
            yield
        finally:
            self._count_connections(-1)

    def _count_connections(self, change: int) -> None:
        with self._lock:
            now = time.monotonic()
            if self._connections:
                self._seconds["db_pool_busy_seconds_total"] += self._connections * (now - self._counted_at)
            self._connections += change
            self._counted_at = now

    def exposition(self) -> str:
        self._count_connections(0)
        always = ["http_request_errors_total", *map(_bucket, _BUCKET_SECONDS), "http_request_duration_seconds_count"]
        with self._lock:
            samples = dict.fromkeys(always, 0.0) | dict(self._counters) | self._seconds
        samples["process_cpu_seconds_total"] = time.process_time()
        return "".join(f"{name} {value}\n" for name, value in samples.items())


def _bucket(bound: float) -> str:
    return f'http_request_duration_seconds_bucket{{le="{str(bound).replace("inf", "+Inf")}"}}'
