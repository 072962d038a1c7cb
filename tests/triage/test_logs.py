import json
from datetime import timedelta

import pytest

from midwatch.triage.reading import lines
from tests.triage.evidence import ONSET, ONSET_MS, START, log_text, moments, names, table, triage_files


def level(failing):
    return "ERROR" if failing else "INFO"


def words(time, failing):
    return f"connection to 10.0.0.{time.minute} refused" if failing else f"served order {time:%M%S}"


NAMING_THE_SERVICE = {
    "bracketed": lambda t, s, f: f"{t:%F %T},000 {level(f):5} [{s}] {words(t, f)}",
    "python": lambda t, s, f: f"{t:%F %T},000 - {s} - {level(f)} - {words(t, f)}",
    "bare": lambda t, s, f: f"{t:%FT%TZ} {level(f)} {s} {words(t, f)}",
    "logfmt": lambda t, s, f: f'ts={t:%FT%TZ} level={level(f).lower()} service={s} msg="{words(t, f)}"',
    "compose": lambda t, s, f: f"{s}-1  | \x1b[32m{t:%F %T}\x1b[0m {level(f)} {words(t, f)}",
    "kubectl": lambda t, s, f: f"[pod/{s}-0/{s}] {t:%FT%T}.000000000Z {level(f)} {words(t, f)}",
    "syslog": lambda t, s, f: f"{t:%FT%T}+00:00 host1 {s}[12]: {words(t, f)}",
    "spring": lambda t, s, f: f"{t:%FT%T}.000Z {level(f)} 1 --- [{s}] [nio-8080-exec-1] c.e.Orders : {words(t, f)}",
    "json": lambda t, s, f: json.dumps({"ts": t.timestamp(), "level": level(f), "app": s, "msg": words(t, f)}),
    "pino": lambda t, s, f: json.dumps(
        {"time": int(t.timestamp()) * 1000, "level": 50 if f else 30, "service": s, "msg": words(t, f)}
    ),
    "ecs": lambda t, s, f: json.dumps(
        {"@timestamp": t.isoformat(), "log": {"level": level(f)}, "service": {"name": s}, "message": words(t, f)}
    ),
}
NOT_NAMING_IT = {
    "logback": lambda t, s, f: f"{t:%F %T}.000 [http-nio-8080-exec-{t.minute}] {level(f)} c.e.Orders - {words(t, f)}",
    "thread": lambda t, s, f: f"{t:%F %T} {level(f)} [main] {words(t, f)}",
    "sentences": lambda t, s, f: f"[{t:%F %T}] {level(f)} {words(t, f)}",
    "level first": lambda t, s, f: f"{level(f)} {t:%F %T} {words(t, f)}",
    "go": lambda t, s, f: f"{t:%Y/%m/%d %T} {words(t, f)}",
    "nginx error": lambda t, s, f: f"{t:%Y/%m/%d %T} [{level(f).lower()}] 7#7: *{t.minute} {words(t, f)}",
    "access": lambda t, s, f: (
        f'10.0.0.{t.minute} - - [{t:%d/%b/%Y:%T} +0000] "GET /pay?n={t.second} HTTP/1.1" {502 if f else 200} 51 "-" "x"'
    ),
    "redis": lambda t, s, f: f"1:M {t:%d %b %Y %T}.000 * {words(t, f)}",
    "epoch": lambda t, s, f: f"{t.timestamp():.3f} {level(f)} {words(t, f)}",
    "docker json": lambda t, s, f: json.dumps({"log": f"{level(f)} {words(t, f)}\n", "time": t.isoformat()}),
    "access json": lambda t, s, f: json.dumps({"time": t.isoformat(), "path": "/pay", "status": 502 if f else 200}),
}
LACKING_A_FULL_DATE = {
    "syslog": lambda t, s, f: f"{t:%b %e %T} host1 {s}[12]: {words(t, f)}",
    "klog": lambda t, s, f: f"{level(f)[0]}{t:%m%d %T}.000000       1 main.go:{7 + f}] {s} did something",
    "clock only": lambda t, s, f: f"{t:%T}.000 {level(f)} [{s}] {words(t, f)}",
}


def assert_billing_broke(report):
    evidence = report.suspects[0].evidence[0]
    assert (names(report), report.onset_ms) == (["billing"], ONSET_MS)
    assert evidence.summary == "A new error appears in the log: 30 since the onset, none before."
    assert sum(evidence.chart.values) == 30


@pytest.mark.parametrize("style", NAMING_THE_SERVICE)
def test_a_lone_log_names_the_service_on_its_lines(tmp_path, style):
    report = triage_files(tmp_path, {"export.txt": log_text(NAMING_THE_SERVICE[style])})
    assert_billing_broke(report)
    assert "connection to 10.0.0.20 refused" in report.suspects[0].evidence[0].sample


@pytest.mark.parametrize("style", ["bracketed", "json"])
@pytest.mark.parametrize("length", [1, 200])
def test_no_line_is_lost_between_batches(tmp_path, monkeypatch, style, length):
    monkeypatch.setattr(lines, "_BATCH_LENGTH", length)
    report = triage_files(tmp_path, {"export.txt": log_text(NAMING_THE_SERVICE[style]).replace("\n", "\n\n", 7)})
    assert_billing_broke(report)
    assert (report.sources[0].rows, report.notes) == (180, [])


@pytest.mark.parametrize("style", NOT_NAMING_IT)
def test_otherwise_the_file_name_does(tmp_path, style):
    assert_billing_broke(triage_files(tmp_path, {"billing-2025-03-14.log.1": log_text(NOT_NAMING_IT[style])}))


@pytest.mark.parametrize("style", LACKING_A_FULL_DATE)
def test_a_missing_year_or_date_comes_from_the_other_files(tmp_path, style):
    metrics = table([["time", "cpu"], *([time.isoformat(), 5] for time in moments())])
    report = triage_files(tmp_path, {"billing.log": log_text(LACKING_A_FULL_DATE[style]), "m.csv": metrics})
    assert_billing_broke(report)
    assert "taken as 2025-03-14" in report.notes[0]


def test_among_several_logs_the_file_name_outranks_a_module_name(tmp_path):
    files = {
        f"{service}.log": "".join(
            f"{time:%F %T} {level(service == 'billing' and time >= ONSET)} [db] {service}\n" for time in moments(20)
        )
        for service in ("billing", "shop")
    }
    assert_billing_broke(triage_files(tmp_path, files))


@pytest.mark.parametrize(
    "trace",
    [
        "x.WrapperException: no\n\tat a.B.c(B.java:1)\nCaused by: x.PoolError: empty\n\t... 3 more",
        'Traceback (most recent call last):\n  File "a.py", line 1, in b\n    c()\nx.PoolError: empty',
    ],
)
def test_a_stack_trace_belongs_to_the_line_above_it(tmp_path, trace):
    text = log_text(lambda t, s, f: f"{t:%F %T} {level(f)} [{s}] " + (f"request failed\n{trace}" if f else "fine"))
    report = triage_files(tmp_path, {"app.log": text})
    assert_billing_broke(report)
    assert report.sources[0].rows == 180
    assert "PoolError: empty" in report.suspects[0].evidence[0].sample


def test_a_date_quoted_in_a_stack_trace_starts_no_entry(tmp_path):
    trace = "request failed\nx.TokenError: expired at 2024-01-01 10:00:00"
    text = log_text(lambda t, s, f: f"{t:%F %T} {level(f)} [{s}] " + (trace if f else "fine"))
    assert_billing_broke(triage_files(tmp_path, {"app.log": text}))


def test_a_json_array_reads_like_json_lines(tmp_path):
    records = [json.loads(line) for line in log_text(NAMING_THE_SERVICE["json"]).splitlines()]
    assert_billing_broke(triage_files(tmp_path, {"logs.json": json.dumps({"hits": records}, indent=2)}))


def test_a_json_line_cut_short_is_left_out_and_noted(tmp_path):
    report = triage_files(tmp_path, {"logs.json": '"msg": "x"}\n' + log_text(NAMING_THE_SERVICE["json"]) + '{"ts": 17'})
    assert_billing_broke(report)
    assert "2 of its rows" in report.notes[0]


@pytest.mark.parametrize("stray", [b"\xff\xfe\x81 garbage\n", b"\x00" * 4000, "数据".encode()[:-1]])
def test_a_few_stray_bytes_do_not_spoil_a_log(tmp_path, stray):
    text = log_text(lambda t, s, f: f"{t:%F %T} {level(f)} [{s}] 订单 {words(t, f)}")
    assert_billing_broke(triage_files(tmp_path, {"app.log": text.encode() + stray}))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_a_chinese_log_keeps_its_words(tmp_path, encoding):
    text = log_text(lambda t, s, f: f"{t:%F %T} {level(f)} [{s}] " + ("连接失败" if f else "ok"))
    report = triage_files(tmp_path, {"app.log": text.encode(encoding)})
    assert report.suspects[0].evidence[0].sample.endswith("连接失败")


def test_a_log_of_nothing_but_errors_is_still_a_finding(tmp_path):
    text = "".join(f"{time:%F %T} ERROR disk quota exceeded\n" for time in moments())
    report = triage_files(tmp_path, {"store.log": text})
    assert names(report) == ["store"]
    assert "may have begun earlier" in report.notes[0]


def test_one_fatal_line_is_a_finding(tmp_path):
    text = "".join(f"{time:%F %T} {'FATAL out of memory' if time == ONSET else 'INFO ok'}\n" for time in moments())
    report = triage_files(tmp_path, {"store.log": text})
    assert (names(report), report.onset_ms) == (["store"], ONSET_MS)


def test_a_steady_trickle_of_errors_is_mentioned_but_not_blamed(tmp_path):
    text = "".join(f"{t:%F %T} {'ERROR bad coupon' if t.second == 30 else 'INFO ok'}\n" for t in moments(5))
    report = triage_files(tmp_path, {"shop.log": text})
    assert not report.anomalous
    assert "bad coupon" in report.notes[0]


def test_a_short_burst_is_found_in_a_day_of_log(tmp_path):
    burst = START + timedelta(hours=13)
    lines = [f"{time:%F %T} {'ERROR timeout' if time.minute == 7 else 'INFO ok'}\n" for time in moments(60, 1440)]
    lines += [f"{burst + timedelta(seconds=second):%F %T} ERROR timeout\n" for second in range(120)]
    report = triage_files(tmp_path, {"shop.log": "".join(sorted(lines))})
    assert report.onset_ms == burst.timestamp() * 1000
    assert "rose from" in report.suspects[0].evidence[0].summary


@pytest.mark.parametrize(
    "entry",
    [
        lambda t, s, ms: f"{t:%F %T} INFO [{s}] served in {ms} ms",
        lambda t, s, ms: f"{t:%F %T} service={s} request_time={ms / 1000}",
        lambda t, s, ms: json.dumps({"time": t.isoformat(), "service": s, "msg": "served", "duration_ms": ms}),
    ],
)
def test_durations_in_a_log_show_slowness_without_any_error(tmp_path, entry):
    report = triage_files(tmp_path, {"app.log": log_text(lambda t, s, failing: entry(t, s, 2500 if failing else 40))})
    assert names(report) == ["billing"]
    assert report.suspects[0].evidence[0].summary == "Latency in the log rose from 40 ms to 2,500 ms."
