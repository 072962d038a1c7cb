import gzip
import json
from datetime import timedelta

import pytest

from tests.triage.evidence import ONSET, ONSET_MS, metric_rows, moments, names, span_rows, table, triage_files

HEADER = ["time", "service", "metric", "value"]


def rows(time=lambda moment: moment.isoformat(), number=str):
    return [
        [time(moment), service, "latency_ms", number(1800.5 if service == "支付" and moment >= ONSET else 40.25)]
        for moment in moments()
        for service in ("支付", "网关", "web")
    ]


def assert_read_correctly(report):
    evidence = report.suspects[0].evidence[0]
    assert (names(report), report.onset_ms) == (["支付"], ONSET_MS)
    assert (evidence.before, evidence.after, evidence.unit) == (40.25, 1800, "ms")
    assert report.sources[0].rows == 90


CLEAN = table([HEADER, *rows()])
SAVED = {
    "clean": CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "utf-16": CLEAN.encode("utf-16"),
    "gbk": CLEAN.encode("gbk"),
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "tabs": table([HEADER, *rows()], "\t"),
    "decimal comma": table([HEADER, *rows(number=lambda value: str(value).replace(".", ","))], ";"),
    "thousands": table([HEADER, *rows(number=lambda value: f"{value:,}")]),
    "full-width digits": CLEAN.replace("1800", "１８００"),
    "title block": "Latency report,,,\nDate,2025-03-14,,\n,,,\n" + CLEAN + ",,,\n",
    "other names": table([["Timestamp (UTC)", " Service Name", "KPI", "Reading"], *rows()]),
    "chinese names": table([["时间", "服务", "指标", "数值"], *rows()]).encode("gbk"),
    "date and time apart": "Date,Time,Service,Metric,Value\n" + table(rows(lambda t: f"{t:%F|%T}")).replace("|", ","),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    assert_read_correctly(triage_files(tmp_path, {"export.dat": SAVED[way]}))


SPELLINGS = {
    "seconds": lambda time: int(time.timestamp()),
    "milliseconds": lambda time: int(time.timestamp()) * 1000,
    "nanoseconds": lambda time: int(time.timestamp()) * 10**9,
    "spreadsheet days": lambda time: f"{time.timestamp() / 86400 + 25569:.10f}",
    "offset": lambda time: f"{time + timedelta(hours=5.5):%F %T} +0530",
    "zone name": lambda time: f"{time - timedelta(hours=7):%F %T} PDT",
    "american": lambda time: f"{time:%m/%d/%Y %I:%M %p}",
    "european": lambda time: f"{time:%d.%m.%y %H:%M}",
    "chinese": lambda time: f"{time.year}年{time.month}月{time.day}日 {time:%T}",
    "kibana": lambda time: f"{time:%b %d, %Y @ %T}.000",
    "http": lambda time: f"{time:%a, %d %b %Y %T} GMT",
    "compact": lambda time: f"{time:%Y%m%d%H%M%S}",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_times_are_read_in_any_spelling(tmp_path, spelling):
    assert_read_correctly(triage_files(tmp_path, {"m.csv": table([HEADER, *rows(SPELLINGS[spelling])])}))


@pytest.mark.parametrize("zone", ["Asia/Shanghai", "asia/shanghai", "+08:00", "UTC+8"])
def test_times_with_no_zone_take_the_given_one(tmp_path, zone):
    local = table([HEADER, *rows(lambda time: f"{time + timedelta(hours=8):%F %T}")])
    report = triage_files(tmp_path, {"m.csv": local}, timezone=zone)
    assert_read_correctly(report)
    assert report.timezone == zone


def test_an_ambiguous_date_follows_the_other_files_and_is_noted(tmp_path):
    ambiguous = table([HEADER, *rows(lambda time: f"03/04/2025 {time:%T}")])
    for month, day in ((3, 4), (4, 3)):
        log = f"2025-0{month}-0{day} 09:10:00 INFO started\n"
        report = triage_files(tmp_path, {"m.csv": ambiguous, "web.log": log})
        assert report.onset_ms == ONSET.replace(month=month, day=day).timestamp() * 1000
        assert f"taken as 2025-0{month}-0{day}" in report.notes[0]


@pytest.mark.parametrize(
    ("opening", "separator", "encoding"), [("", ",", "utf-8-sig"), ("sep=;\r\n", ";", "utf-8"), ("", "\t", "utf-16")]
)
def test_a_grafana_export_with_formatted_values(tmp_path, opening, separator, encoding):
    header = ["Time", '{job="db", quantile="0.99"}', '{job="web", quantile="0.99"}']
    body = [[f"{time:%F %T}", "1.20 s" if time >= ONSET else "95 ms", "980 µs"] for time in moments()]
    body[3][1], body[4][1] = "NaN", ""
    content = (opening + table([header, *body], separator)).encode(encoding)
    report = triage_files(tmp_path, {"Latency-data-as-joinbyfield-2025-03-14 09_31_02.csv": content})
    evidence = report.suspects[0].evidence[0]
    assert names(report) == ["db"]
    assert evidence.summary == 'Latency{quantile="0.99"} rose from 95 ms to 1,200 ms.'
    assert evidence.chart.values[2:6] == [95, None, None, 95]


@pytest.mark.parametrize(
    ("file", "broken", "healthy", "service"),
    [
        ("CPU usage-data-2025-03-14 09_31_02.csv", "queue-worker", "web", "queue-worker"),
        ("m.csv", "cart-api p99 latency", "web p99 latency", "cart-api"),
        ("m.csv", "latency - cart", "latency - web", "cart"),
        ("m.csv", "cart.latency_ms", "web.latency_ms", "cart"),
        ("m.csv", "cart_api_latency_ms", "web_latency_ms", "cart_api"),
        ("m.csv", 'latency{pod="cart-7d4b9c8f6d-x2x9z"}', 'latency{pod="web-0"}', "cart"),
        ("cart.csv", "http_latency_ms", "cpu", "cart"),
        ("cart.csv", "latency", "latency", "cart"),
    ],
)
def test_the_service_is_found_in_a_series_name(tmp_path, file, broken, healthy, service):
    body = [[int(time.timestamp()) * 1000, 900 if time >= ONSET else 20, 20] for time in moments()]
    assert names(triage_files(tmp_path, {file: table([["Time", broken, healthy], *body])})) == [service]


@pytest.mark.parametrize("columns", [["metric", "value"], ["latency_ms"]])
def test_a_further_text_column_keeps_series_apart(tmp_path, columns):
    body = [
        [
            time.isoformat(),
            "api",
            zone,
            *["latency_ms"][: len(columns) - 1],
            900 if zone == "c" and time >= ONSET else 9,
        ]
        for time in moments()
        for zone in "abc"
    ]
    report = triage_files(tmp_path, {"m.csv": table([["time", "service", "zone", *columns], *body])})
    assert report.suspects[0].evidence[0].subject == 'latency_ms{zone="c"}'


def test_series_that_cannot_be_told_apart_are_noted(tmp_path):
    report = triage_files(tmp_path, {"m.csv": table([row[0], *row[2:]] for row in [HEADER, *rows()])})
    assert "names the service missing" in report.notes[0]


def test_span_durations_take_their_unit_from_the_header(tmp_path):
    header, *body = span_rows(db_work=(5, 700))
    header[-1] = "Duration (µs)"
    report = triage_files(tmp_path, {"s.csv": table([header, *([*row[:-1], row[-1] * 1000] for row in body)])})
    assert report.suspects[0].evidence[0].after == 700


def test_a_column_of_remarks_does_not_turn_metrics_into_a_log(tmp_path):
    body = [[time.isoformat(), 900 if time >= ONSET else 20, "deploy" if time == ONSET else ""] for time in moments()]
    assert names(triage_files(tmp_path, {"m.csv": table([["time", "db latency", "event"], *body])})) == ["db"]


def test_metrics_may_be_json_lines(tmp_path):
    lines = [json.dumps({"ts": t.isoformat(), "service": "db", "cpu_pct": 95 if t >= ONSET else 9}) for t in moments()]
    assert names(triage_files(tmp_path, {"m.jsonl": "\n".join(lines)})) == ["db"]


@pytest.mark.parametrize(("name", "encoding"), [("支付", "gbk"), ("缓存", "gbk"), ("Prüfung", "cp1252")])
def test_a_name_survives_a_legacy_encoding(tmp_path, name, encoding):
    text = CLEAN.replace("支付", name).replace("网关", "gateway")
    assert names(triage_files(tmp_path, {"m.csv": text.encode(encoding)})) == [name]


@pytest.mark.parametrize("spelling", ["API", "api.", "ａｐｉ", "api\0"])
def test_a_service_is_the_same_however_a_call_graph_spells_it(tmp_path, spelling):
    metrics = table(metric_rows({("web", "latency_ms"): (20, 1500), ("api", "latency_ms"): (20, 900)}))
    calls = "caller,callee\nweb,{}\nweb,catalogue\ncatalogue,catalogue-db\n"
    clean, typed = (
        triage_files(tmp_path, {"m.csv": metrics, "calls.csv": calls.format(name)}) for name in ("api", spelling)
    )
    assert names(typed) == ["api", "web"]
    assert typed == clean


@pytest.mark.parametrize("wide", [False, True])
def test_values_that_are_not_numbers_are_noted_but_gaps_are_not(tmp_path, wide):
    cells = [*[20] * 20, "over 900", "#DIV/0!", "", "NaN", "n/a", "-", "+Inf", 900, 900, 900]
    header, keys = (["time", "remark", "db latency"], ["fine"]) if wide else (HEADER, ["db", "latency"])
    body = [[time.isoformat(), *keys, cell] for time, cell in zip(moments(), cells, strict=True)]
    report = triage_files(tmp_path, {"m.csv": table([header, *body])})
    assert report.notes == [
        'm.csv: 2 of its values could not be read as numbers and were left out, such as "over 900".'
    ]


def test_a_call_graph_with_an_empty_column_says_so(tmp_path):
    report = triage_files(tmp_path, {"m.csv": CLEAN, "calls.csv": "caller,callee\nweb,\napi,\n"})
    assert report.skipped[0].reason == "No row has both a caller and a callee."


@pytest.mark.parametrize("spelling", ["call\u00a0db", "call\tdb", "call db\0", "call\u3000db"])
def test_an_odd_space_makes_no_new_operation(tmp_path, spelling):
    clean = table(span_rows(db_work=(1, 700)))
    expected = triage_files(tmp_path, {"s.csv": clean.replace("query", "call db")}).suspects
    assert triage_files(tmp_path, {"s.csv": clean.replace("query", spelling)}).suspects == expected != []
