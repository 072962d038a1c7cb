import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from midwatch.cli.triage import triage
from tests.triage.evidence import ONSET_MS, log_text


def run(*arguments):
    app = typer.Typer()
    app.command()(triage)
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


@pytest.fixture
def log(tmp_path):
    error = "[/bold] [red]x\x1b]0;title\x07 :smile:"
    path = tmp_path / "app.log"
    path.write_text(log_text(lambda t, s, f: f"{t:%F %T} " + (f"ERROR [{s}] {error}" if f else f"INFO [{s}] ok")))
    return path


def test_json_has_the_ranked_suspects(log):
    report = json.loads(run(log, "--json", "--at", "09:20", "--timezone", "UTC", "--alert-service", "shop").stdout)
    assert (report["anomalous"], report["onset_ms"]) == (True, ONSET_MS)
    assert report["suspects"][0]["service"] == "billing"


def test_text_from_a_file_is_printed_as_it_is_but_without_escapes(log):
    output = run(log).stdout
    assert output.startswith("Most likely cause: billing")
    assert "[/bold] [red]x ]0;title :smile:" in output
    assert "\x07" not in output


def test_the_zone_defaults_to_the_machines(log, monkeypatch):
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Shanghai")
    report = json.loads(run(log, "--json").stdout)
    assert (report["timezone"], report["onset_ms"]) == ("Asia/Shanghai", ONSET_MS - 8 * 3_600_000)


def test_an_error_is_one_message_on_stderr(tmp_path):
    result = run(tmp_path / "gone.csv", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.count("\n") == 1
    assert "gone.csv: There is no such file" in result.stderr


@pytest.mark.parametrize(("setting", "zone"), [("CST-8", "+0800"), ("UTC0", "UTC")])
def test_a_machine_zone_with_no_name_is_used_by_its_offset(log, setting, zone):
    code = "import tzlocal; tzlocal.get_localzone_name = lambda: None; from midwatch.cli.main import main; main()"
    output = subprocess.check_output([sys.executable, "-c", code, "triage", log, "--json"], env={"TZ": setting})
    assert json.loads(output)["timezone"] == zone
