import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from midwatch.triage.report import Evidence, Report, Skipped, Suspect
from midwatch.triage.writeup import describe_for_model, write_up
from tests.triage.evidence import ONSET_MS, log_text, metric_rows, table, triage_files

FILES = {
    "m.csv": table(metric_rows({("billing", "cpu_percent"): (20, 95), ("shop", "latency_ms"): (20, 400)}, noise=0)),
    "app.log": log_text(lambda t, s, f: f"{t:%FT%TZ} " + (f"ERROR [{s}] pool is empty" if f else f"INFO [{s}] ok")),
    "notes.txt": "",
}


@pytest.mark.parametrize(
    ("language", "in_order"),
    [
        (
            "en",
            ["Most likely cause: `billing`", "17:20:00", "from 20% to 95%", "`shop`", "It is empty", "Asia/Shanghai"],
        ),
        ("zh", ["最可能的根因：`billing`", "17:20:00", "从 20% 升至 95%", "`shop`", "文件为空", "Asia/Shanghai"]),
    ],
)
def test_the_conclusion_comes_first(tmp_path, language, in_order):
    text = write_up(triage_files(tmp_path, FILES, language=language, timezone="Asia/Shanghai"), language)
    positions = [text.rindex(part) for part in in_order]
    assert positions == sorted(positions)
    assert "pool is empty" in text


def test_a_calm_report_says_so(tmp_path):
    report = triage_files(tmp_path, {"m.csv": table(metric_rows({("db", "cpu_percent"): (20, 20)}))})
    assert write_up(report, "en").startswith("**Nothing stands out.**")
    assert describe_for_model(report).startswith("Nothing stands out.")


def test_the_model_gets_the_evidence_without_chart_points(tmp_path):
    text = describe_for_model(triage_files(tmp_path, FILES))
    assert all(part in text for part in ("1. billing", "2. shop", "pool is empty", "Skipped notes.txt", "UTC"))
    assert len(text) < 1000


def report_with(text):
    evidence = Evidence(kind="log", subject=text, summary=f"{text} rose.", source=text, sample=text)
    return Report(
        anomalous=True,
        suspects=[Suspect(service=text, score=2, evidence=[evidence])] * 2,
        onset_ms=ONSET_MS,
        onset_given=False,
        timezone="UTC",
        sources=[],
        skipped=[Skipped(name=text, reason=text)],
        notes=[text],
    )


def markup_of(markdown):
    """The structure of the rendered page, apart from text and code spans, and the text outside those spans."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    tokens = [token for block in blocks for token in [block, *(block.children or [])]]
    structure = [token.type for token in tokens if token.type not in ("text", "code_inline")]
    return structure, " ".join(token.content for token in tokens if token.type == "text")


HOSTILE = ["![a](//e.test/i)", "[a](b)", "<script>", "<img src=x>", "http://e.test", "www.e.test", "a@e.test", "&lt;"]
HOSTILE += ["`", "``", "```", "\n", "\n\n# ", "\\", "*", "**", "_", "~~", "|", " ", "- ", "1. ", "> ", "---", "\x1b[2J"]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(HOSTILE), max_size=6).map("".join), st.sampled_from(["en", "zh"]))
def test_text_from_files_stays_text(hostile, language):
    markdown = write_up(report_with(hostile + "x"), language)
    structure, prose = markup_of(markdown)
    assert structure == markup_of(write_up(report_with("x"), language))[0]
    assert not any(part in prose for part in ("://", "www.", "@", "`"))
    assert "\x1b" not in markdown
