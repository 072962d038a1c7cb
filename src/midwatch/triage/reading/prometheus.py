"""Reads the answer of Prometheus's /api/v1/query_range, or of /api/v1/query with a range."""

import math
import re
from collections.abc import Iterable
from typing import Any

from midwatch.triage.reading.instruments import Instruments, Part, Reckoning
from midwatch.triage.reading.series_names import take_service
from midwatch.triage.telemetry import Table

_PARTS: dict[str, Part] = {"bucket": "bucket", "sum": "sum", "count": "count"}


def read_prometheus(documents: Iterable[Any], title: str) -> list[Table]:
    results = [result for document in documents for result in document.get("data", document)["result"]]
    names = {result["metric"].get("__name__") for result in results}
    instruments = Instruments()
    for result in results:
        labels = {key: str(value) for key, value in result["metric"].items()}
        # A function such as rate() drops the name, so the file's name has to serve.
        reckoning: Reckoning = "cumulative" if "__name__" in labels else "per_second"
        name = labels.pop("__name__", title)
        service = take_service(labels) or title
        stem, _, ending = name.rpartition("_")
        bound = float(labels.pop("le")) if "le" in labels else None
        if labels.get("mode") == "idle" or (ending == "created" and names & {f"{stem}_total", f"{stem}_count"}):
            continue
        if bound is not None:
            name = name.removesuffix("_bucket")
            reckoning = "per_second" if re.search(r":i?rate\d", name) else reckoning
            numbers = [instruments.series(service, name, "", labels, "bucket", reckoning, bound)]
            if bound == math.inf and f"{name}_count" not in names:
                numbers.append(instruments.series(service, name, "", labels, "count", reckoning))
        elif ending in _PARTS and {f"{stem}_sum", f"{stem}_count"} <= names:
            numbers = [instruments.series(service, stem, "", labels, _PARTS[ending])]
        else:
            is_counter = ending == "total" and reckoning == "cumulative"
            numbers = [instruments.series(service, name, "", labels, "counter" if is_counter else "gauge")]
        samples = result.get("values") or ([result["value"]] if "value" in result else [])
        instruments.samples += (
            (number, round(float(time) * 1000), float(value)) for time, value in samples for number in numbers
        )
    return [instruments.table()]
