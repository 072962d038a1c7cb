"""Files as people attach them, analysed with no model."""

from datetime import datetime

import pytest

from midwatch.triage.report import TriageError
from tests.support.api import of_kind
from tests.support.documents import image, pdf, workbook
from tests.triage.evidence import metric_rows, names, table, triage_files

ROWS = metric_rows({("订单库", "latency_ms"): (10, 900), ("web", "latency_ms"): (20, 20)})
CELLS = [ROWS[0], *([datetime.fromisoformat(time[:19]), *rest] for time, *rest in ROWS[1:])]
AS_EXCEL_SAVES = table([["延迟报表", "", "", ""], *ROWS], ";").replace("\n", "\r\n")


def test_what_excel_saves_gives_the_same_result_as_a_clean_file(server):
    api = server.member()

    def report(files):
        return of_kind(api.ask("What broke?", files), "tool_result")[-1]["detail"]["triage"]

    def finding(report):
        return report["onset_ms"], [(suspect["service"], suspect["score"]) for suspect in report["suspects"]]

    clean = finding(report({"metrics.csv": table(ROWS).encode()}))
    assert clean[1][0][0] == "订单库"
    for encoding in ("utf-16", "gbk"):
        assert finding(report({"metrics.csv": AS_EXCEL_SAVES.encode(encoding)})) == clean
    mixed = report({"metrics.xlsx": workbook(Data=CELLS), "graph.png": image(), "notes.pdf": pdf("09:26 ERROR web")})
    assert finding(mixed) == clean
    assert [source["name"] for source in mixed["sources"]] == ["attachments/metrics.xlsx"]
    assert [skipped["reason"][:14] for skipped in mixed["skipped"]] == ["It is an image", "It is a docume"]


def test_each_sheet_is_a_source_and_an_extracted_copy_is_not(tmp_path):
    files = {
        "in/all.xlsx": workbook(Notes=[["Exported by hand"]], Data=CELLS, Blank=[]),
        "in/all.xlsx.extracted.txt": table(metric_rows({("decoy", "latency_ms"): (1, 9000)})),
        "in/cut.xlsx": workbook(Data=CELLS)[:999],
    }

    report = triage_files(tmp_path, files, paths=["in"])

    assert (names(report), [source.name for source in report.sources]) == (["订单库"], ["in/all.xlsx [Data]"])
    assert [skipped.name for skipped in report.skipped] == ["in/cut.xlsx", "in/all.xlsx [Notes]"]


def test_a_baseline_that_is_an_image_is_refused_by_name(tmp_path):
    files = {"now.csv": table(ROWS), "before.png": image()}
    with pytest.raises(TriageError, match=r"before\.png: It is an image"):
        triage_files(tmp_path, files, paths=["now.csv"], baseline=["before.png"])
