import json
from datetime import timedelta

import pytest

from midwatch.triage.report import TriageError
from tests.triage.evidence import ONSET, metric_rows, moments, names, span_rows, table, triage_files


def nanoseconds(time):
    return int(time.timestamp()) * 10**9


def attributes(pairs):
    return [{"key": key, "value": {"stringValue": value}} for key, value in pairs.items()]


def otlp(signal, items_name, service, items, instance="1"):
    resource = {"attributes": attributes({"service.name": service, "service.instance.id": instance})}
    return {f"resource{signal}": [{"resource": resource, f"scope{signal}": [{items_name: items}]}]}


def json_lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def summaries(report):
    return [
        (suspect.service, suspect.score, [item.summary for item in suspect.evidence]) for suspect in report.suspects
    ]


def test_otlp_and_jaeger_traces_give_what_the_same_spans_give_as_csv(tmp_path):
    rows = span_rows(db_transit=(1, 700))
    batches, traces = [], {}
    for time, trace, span, parent, service, operation, duration in rows[1:]:
        start = nanoseconds(ONSET.fromisoformat(time))
        item = {"traceId": trace, "spanId": span, "parentSpanId": parent, "name": operation, "status": {}}
        item |= {"startTimeUnixNano": str(start), "endTimeUnixNano": str(start + duration * 10**6)}
        batches.append(otlp("Spans", "spans", service, [item]))
        item = {"traceID": trace, "spanID": span, "operationName": operation, "processID": service, "tags": []}
        item["references"] = [{"refType": "CHILD_OF", "traceID": trace, "spanID": parent}] if parent else None
        whole = traces.setdefault(trace, {"traceID": trace, "spans": [], "processes": {}})
        whole["spans"].append(item | {"startTime": start // 1000, "duration": duration * 1000})
        whole["processes"][service] = {"serviceName": service}
    expected = summaries(triage_files(tmp_path, {"s.csv": table(rows)}))
    assert expected[0][0] == "db"
    one_document = {"resourceSpans": [batch["resourceSpans"][0] for batch in batches]}
    jaeger = {"data": list(traces.values()), "total": 0, "errors": None}
    for text in (json_lines(batches), json.dumps(one_document, indent=2), json.dumps(jaeger, indent=1)):
        assert summaries(triage_files(tmp_path, {"s.json": text})) == expected


def test_one_otlp_file_may_hold_logs_and_metrics(tmp_path):
    documents = []
    for time in moments(20):
        record = {"observedTimeUnixNano": str(nanoseconds(time)), "severityNumber": 9, "body": {"stringValue": "paid"}}
        if time >= ONSET:
            record |= {"severityNumber": 17, "attributes": attributes({"exception.type": "KeyError"})}
        point = {"timeUnixNano": nanoseconds(time), "asDouble": 0.95 if time >= ONSET else 0.1}
        gauge = {"name": "process.cpu.utilization", "unit": "1", "gauge": {"dataPoints": [point]}}
        documents += [otlp("Logs", "logRecords", "billing", [record]), otlp("Metrics", "metrics", "billing", [gauge])]
    report = triage_files(tmp_path, {"all.json": json_lines(documents)})
    assert [(source.kind, source.rows) for source in report.sources] == [("logs", 90), ("metrics", 90)]
    assert {item.summary for item in report.suspects[0].evidence} == {
        "process.cpu.utilization rose from 10% to 95%.",
        "A new error appears in the log: 30 since the onset, none before.",
    }


def requests_served(*, cumulative):
    """Each minute an instance serves 60 requests in 50 ms, and after the onset in 500 ms with half failing.

    Gives a time, an instance, a status, and the counts of the buckets up to 0.1 s, up to 1 s and above.
    """
    for instance, delay in (("a", 0), ("b", 7)):
        for status in ("200", "500"):
            counts = [0, 0, 0]
            for time in moments():
                restarted = instance == "a" and time.minute == 10
                counts = list(counts) if cumulative and not restarted else [0, 0, 0]
                counts[time >= ONSET] += 30 if time >= ONSET else 60 * (status == "200")
                yield time + timedelta(seconds=delay), instance, status, counts


def changes_seen(report):
    return {item.subject: (item.before, item.after, item.unit) for item in report.suspects[0].evidence}


@pytest.mark.parametrize("temporality", [1, 2, "AGGREGATION_TEMPORALITY_DELTA"])
def test_otlp_histograms_become_latency_and_a_share_of_errors(tmp_path, temporality):
    documents = []
    for time, instance, status, counts in requests_served(cumulative=temporality == 2):
        point = {"startTimeUnixNano": str(nanoseconds(time) - 60 * 10**9), "timeUnixNano": str(nanoseconds(time))}
        point |= {"count": str(sum(counts)), "sum": counts[0] * 0.05 + counts[1] * 0.5, "explicitBounds": [0.1, 1]}
        point |= {"bucketCounts": list(map(str, counts)), "attributes": attributes({"http.status_code": status})}
        histogram = {"aggregationTemporality": temporality, "dataPoints": [point]}
        metric = {"name": "http.server.request.duration", "unit": "s", "histogram": histogram}
        documents.append(otlp("Metrics", "metrics", "api", [metric], instance))
    assert changes_seen(triage_files(tmp_path, {"m.json": json_lines(documents)})) == {
        "http.server errors": (0, 50, "%"),
        "http.server.request.duration mean": (50, 500, "ms"),
        "http.server.request.duration p95": (95, 955, "ms"),
    }


def test_prometheus_counters_and_buckets_are_read_across_a_reset(tmp_path):
    series = {}
    for time, instance, status, counts in requests_served(cumulative=True):
        samples = [("http_request_duration_seconds_bucket", le, sum(counts[:n])) for n, le in ((1, "0.1"), (2, "1"))]
        samples += [("http_request_duration_seconds_bucket", "+Inf", sum(counts))]
        samples += [("http_requests_total", "", sum(counts)), ("queue_depth", "", "NaN")]
        for name, le, value in samples:
            labels = {"__name__": name, "job": "shop", "app": "api", "instance": instance, "code": status}
            labels |= {"le": le} if le else {}
            series.setdefault(str(labels), {"metric": labels, "values": []})["values"] += [
                [time.timestamp(), str(value)]
            ]
    answer = json.dumps({"status": "success", "data": {"resultType": "matrix", "result": list(series.values())}})
    report = triage_files(tmp_path, {"m.json": answer})
    assert (names(report), report.notes) == (["api"], [])
    assert changes_seen(report) == {"http errors": (0, 50, "%"), "http_request_duration_seconds p95": (95, 955, "ms")}
    assert not triage_files(tmp_path, {"m.json": answer}, at="09:03").anomalous
    results = [dict(reversed(each.items())) for each in series.values()]
    reordered = json.dumps({"data": {"result": results, "resultType": "matrix"}})
    assert triage_files(tmp_path, {"m.json": reordered}).suspects == report.suspects


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"resourceSpans": []}', "JSON from OTLP with nothing"),
        ('{"resourceLogs": [{"scopeLogs": [7]}]}', "JSON from OTLP, but a field"),
        ('{"resourceLogs": []}\n{"resourceLogs": [', "malformed at line 2"),
        ('{"data": [{"spans": [{"spanID": "a"}]}]}', "JSON from Jaeger, but a field"),
        ('{"data": {"resultType": "matrix", "result": []}}', "JSON from Prometheus with nothing"),
        ('{"resultType": "matrix", "result": [{"metric": {}, "values": [[1e30, "1"]]}]}', "JSON from Prometheus"),
    ],
)
def test_an_unusable_export_names_its_format(tmp_path, text, cause):
    with pytest.raises(TriageError, match=cause):
        triage_files(tmp_path, {"e.json": text})


def test_a_recent_change_adds_to_a_service_that_shows_something_and_to_no_other(tmp_path):
    def report(levels, *changes, **request):
        rows = [{"time": f"2025-03-14T{time}Z", "service": service, "change": "Deploy v2"} for time, service in changes]
        return triage_files(tmp_path, {"m.csv": table(metric_rows(levels)), "c.jsonl": json_lines(rows)}, **request)

    calm = {("mail", "latency_ms"): (10, 10)}
    levels = {("db", "latency_ms"): (10, 200), ("api", "latency_ms"): (10, 300), **calm}
    changed = report(levels, ("09:17", "DB"), ("09:18", "mail"))
    assert names(changed) == ["db", "api"]
    assert changed.suspects[0].evidence[1].kind == "change"
    assert changed.suspects[0].evidence[1].summary == 'It was changed at 2025-03-14 09:17:00: "Deploy v2".'
    assert changed.notes[0].startswith("mail was changed at 2025-03-14 09:18:00")
    assert names(report(levels, ("07:00", "db"), ("09:25", "db"))) == ["api", "db"]
    alone = report(calm, ("09:18", "mail"), at="09:20")
    assert (alone.anomalous, len(alone.notes)) == (False, 1)
