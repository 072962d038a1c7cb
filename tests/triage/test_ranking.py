from datetime import timedelta

import pytest

from tests.triage.evidence import ONSET, ONSET_MS, log_text, metric_rows, moments, names, span_rows, table, triage_files

CHAIN = "caller,callee\nweb,api\napi,db\n"
CASCADE = {("web", "latency_ms"): (50, 3000), ("api", "latency_ms"): (30, 1500), ("db", "latency_ms"): (10, 300)}


def test_the_deepest_slow_service_outranks_its_louder_callers(tmp_path):
    metrics = table(metric_rows(CASCADE))
    assert names(triage_files(tmp_path, {"m.csv": metrics, "c.csv": CHAIN}))[0] == "db"
    without_graph = triage_files(tmp_path, {"m.csv": metrics})
    assert names(without_graph)[0] == "web"
    assert "no call graph" in without_graph.notes[0]


def test_saturation_outranks_latency(tmp_path):
    levels = {("web", "latency_ms"): (50, 3000), ("db", "cpu_percent"): (20, 95)}
    assert names(triage_files(tmp_path, {"m.csv": table(metric_rows(levels))}))[0] == "db"


@pytest.mark.parametrize(
    ("metric", "before", "after", "is_bad"),
    [
        ("latency_ms", 900, 30, False),
        ("cpu_percent", 0.2, 3, False),
        ("availability", 100, 96, True),
        ("availability", 90, 100, False),
        ("memory_free_mb", 4000, 60, True),
        ("error_percent", 0, 12, True),
        ("requests_per_second", 100, 300, False),
        ("widgets", 500, 10, True),
        ("内存使用率(%)", 40, 97, True),
    ],
)
def test_only_a_change_for_the_worse_stands_out(tmp_path, metric, before, after, is_bad):
    metrics = table(metric_rows({("api", metric): (before, after)}, noise=0))
    assert triage_files(tmp_path, {"m.csv": metrics}).anomalous == is_bad


@pytest.mark.parametrize("at", [None, "09:20"])
@pytest.mark.parametrize("seed", range(4))
def test_nothing_stands_out_in_noise_even_with_an_alert(tmp_path, seed, at):
    levels = {(f"s{n}", metric): (30, 30) for n in range(20) for metric in ("latency_ms", "cpu_percent", "errors")}
    metrics = table(metric_rows(levels, seed, noise=0.25))
    report = triage_files(tmp_path, {"m.csv": metrics}, at=at, alert_service="s1", alert_metric="latency_ms")
    assert (report.anomalous, report.suspects) == (False, [])


def test_a_single_spike_is_not_an_incident(tmp_path):
    rows = [["time", "api latency"], *([time.isoformat(), 5000 if time == ONSET else 30] for time in moments())]
    assert not triage_files(tmp_path, {"m.csv": table(rows)}).anomalous


@pytest.mark.parametrize(
    ("last", "stands_out"), [([150, 10], False), ([10, 150], False), ([150, 10, 150], False), ([10, 150, 150], True)]
)
def test_latency_by_the_minute_must_be_high_twice_in_a_row(tmp_path, last, stands_out):
    times = moments()[: 20 + len(last)]
    rows = [[time.isoformat(), value] for time, value in zip(times, [10] * 20 + last, strict=True)]
    report = triage_files(tmp_path, {"m.csv": table([["time", "api latency ms"], *rows])}, at="09:20")
    assert report.anomalous == stands_out


def test_a_counter_is_judged_by_its_rate_across_a_reset(tmp_path):
    def report(rate_after):
        total, rows = 0, [["time", 'errors_total{service="api"}']]
        for time in moments():
            total = (0 if time.minute == 10 else total) + 60 * (rate_after if time >= ONSET else 1)
            rows.append([time.isoformat(), total])
        return triage_files(tmp_path, {"m.csv": table(rows)})

    assert not report(1).anomalous
    assert report(50).suspects[0].evidence[0].summary == "errors_total rose from 1/s to 50/s."


@pytest.mark.parametrize(
    ("fault", "service", "summary"),
    [
        ({"db_work": (5, 700)}, "db", "query spends 700 ms in the service itself, up from 5 ms."),
        ({"api_work": (3, 700)}, "api", "GET /items/* spends 700 ms in the service itself, up from 3 ms."),
        ({"db_transit": (1, 700)}, "db", "Calls from api lose 700 ms on the way in or out, up from 1 ms."),
        ({"api_calls_db": (True, False)}, "api", "GET /items/* now calls db in 0% of its runs, against 100% before."),
    ],
)
def test_spans_show_where_a_request_changed(tmp_path, fault, service, summary):
    report = triage_files(tmp_path, {"s.csv": table(span_rows(**fault))})
    evidence = report.suspects[0].evidence[0]
    assert (names(report), evidence.summary, report.onset_ms) == ([service], summary, ONSET_MS)
    assert evidence.sample.startswith("t")
    assert evidence.chart.values[0] != evidence.chart.values[-1]


@pytest.mark.parametrize(("transit", "suspects"), [(2000, ["s0"]), (120, [])])
def test_a_link_that_is_slow_from_the_start_is_compared_with_the_others(tmp_path, transit, suspects):
    rows = span_rows()[:1]
    for number, time in enumerate(moments()):
        trace, callee = [time.isoformat(), f"t{number}"], f"s{number % 6}"
        call = 5 + (transit if callee == "s0" else 2)
        rows += [[*trace, "a", "", "web", callee, call], [*trace, "b", "a", "web", "call", call]]
        rows += [[*trace, "c", "b", callee, "serve", 5]]
    assert names(triage_files(tmp_path, {"s.csv": table(rows)})) == suspects


def test_a_slow_network_is_inferred_from_callers_that_all_wait(tmp_path):
    levels = {(service, "requests_per_second"): (50, 50) for service in ("web", "api", "batch", "db", "cache")}
    levels |= {(caller, "client_latency_ms"): (20, 600) for caller in ("web", "api")}
    calls = "caller,callee\nweb,db\napi,db\nweb,cache\nbatch,cache\n"
    report = triage_files(tmp_path, {"m.csv": table(metric_rows(levels)), "c.csv": calls})
    assert names(report)[0] == "db"
    assert report.suspects[0].evidence[0].summary.startswith("In its caller")


def test_a_baseline_of_any_date_serves_when_there_is_no_time_before(tmp_path):
    files = {
        "now.csv": table(metric_rows({("db", "latency_ms"): (900, 900)})),
        "good/then.csv": table(metric_rows({("db", "latency_ms"): (10, 10)})).replace("2025", "2026"),
    }
    assert not triage_files(tmp_path, files, paths=["now.csv"]).anomalous
    report = triage_files(tmp_path, files, paths=["."], baseline=["good"])
    assert names(report) == ["db"]
    assert [(source.name, source.baseline) for source in report.sources] == [
        ("now.csv", False),
        ("good/then.csv", True),
    ]


def test_an_exception_that_the_baseline_has_in_another_service_is_no_news(tmp_path):
    def line(time, service, failing):
        return f"{time:%F %T} " + (f"ERROR service={service} TimeoutError" if failing else f"INFO service={service} ok")

    files = {"now.log": log_text(line), "then.log": log_text(line).replace("billing", "mail")}
    assert names(triage_files(tmp_path, files, paths=["now.log"])) == ["billing"]
    assert not triage_files(tmp_path, files, paths=["now.log"], baseline=["then.log"]).anomalous


def test_an_incident_in_progress_outranks_one_that_is_over(tmp_path):
    rows = [["time", "old cpu %", "new cpu %"]]
    rows += [[time.isoformat(), 99 if 8 <= time.minute < 12 else 10, 90 if time >= ONSET else 10] for time in moments()]
    report = triage_files(tmp_path, {"m.csv": table(rows)})
    assert (names(report), report.onset_ms) == (["new"], ONSET_MS)
    assert "old changed clearly, at 2025-03-14 09:08:00" in report.notes[0]
    assert names(triage_files(tmp_path, {"m.csv": table(rows)}, at="09:08"))[0] == "old"


def test_a_calm_given_time_points_to_the_change_elsewhere(tmp_path):
    report = triage_files(tmp_path, {"m.csv": table(metric_rows(CASCADE)), "c.csv": CHAIN}, at="09:03")
    assert not report.anomalous
    assert "db changed clearly, at 2025-03-14 09:20:00" in report.notes[0]


def test_the_alert_favours_what_its_service_depends_on(tmp_path):
    levels = {("db", "latency_ms"): (10, 200), ("mail", "latency_ms"): (10, 300)}
    files = {"m.csv": table(metric_rows(levels)), "c.csv": CHAIN}
    assert names(triage_files(tmp_path, files))[0] == "mail"
    assert names(triage_files(tmp_path, files, alert_service="WEB"))[0] == "db"
    assert "nowhere" in triage_files(tmp_path, files, alert_service="nowhere").notes[0]


@pytest.mark.parametrize("at", ["17:20", "5:20 pm", "2025-03-14 17:20", "2025-03-14T09:20:00Z", str(ONSET_MS)])
def test_the_onset_may_be_given_as_people_type_it(tmp_path, at):
    report = triage_files(tmp_path, {"m.csv": table(metric_rows(CASCADE))}, at=at, timezone="Asia/Shanghai")
    assert (report.anomalous, report.onset_given, report.onset_ms) == (True, True, ONSET_MS)


def test_a_file_from_another_time_is_pointed_out(tmp_path):
    log = f"{ONSET + timedelta(hours=8):%F %T} INFO fine\n"
    report = triage_files(tmp_path, {"m.csv": table(metric_rows(CASCADE)), "web.log": log})
    assert "web.log has nothing from around the onset" in report.notes[0]


def test_a_report_stays_small(tmp_path):
    kinds = ("latency_ms", "cpu_percent", "errors", "widgets", "queue")
    rows = [["time", *(f"s{number} {kind}" for number in range(8) for kind in kinds)]]
    rows += [[time.isoformat(), *[(90 if time >= ONSET else 1) + time.second / 77] * 40] for time in moments(2)]
    report = triage_files(tmp_path, {"m.csv": table(rows)})
    assert len(report.model_dump_json()) < 60_000
    assert max(len(evidence.chart.values) for suspect in report.suspects for evidence in suspect.evidence) <= 120
