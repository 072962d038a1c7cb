import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from midwatch.rules.judge import judge
from midwatch.rules.paths import Place
from midwatch.rules.ruleset import RuleSet
from midwatch.skills import builtin
from midwatch.skills.archive import unpack
from midwatch.skills.builtin import builtin_skills
from tests.support.skills import skill_md

BUNDLED = Path(builtin.__file__).with_name("bundled")
NAMES = ["alert-noise-review", "host-health", "incident-investigation", "kubernetes", "postmortem", "skill-authoring"]
PACK, SUMMARIZE = "skill-authoring/scripts/pack.py", "alert-noise-review/scripts/summarize.py"


def run(script, *arguments, cwd):
    """With nothing but the standard library, as in a sandbox."""
    return subprocess.run(
        [sys.executable, "-IS", BUNDLED / script, *arguments], cwd=cwd, capture_output=True, text=True
    )


def test_each_is_short_valid_and_names_only_files_that_it_has():
    assert list(builtin_skills()) == NAMES
    for name, skill in builtin_skills().items():
        assert len(skill.manifest.description) <= 110
        assert unpack(skill.archive) == skill.files
        assert not re.search(r"\$(\d|ARGUMENTS)", skill.manifest.body), "a slash command would replace it"
        named = set(re.findall(rf"skills/{name}/([\w./-]*\w)", skill.manifest.body))
        assert named | {"SKILL.md"} == {file.path for file in skill.files}


@pytest.mark.parametrize("name", ["kubernetes", "host-health"])
def test_a_runner_runs_their_commands_without_asking(tmp_path, name):
    blocks = re.findall(r"```sh\n(.*?)```", builtin_skills()[name].content, re.DOTALL)
    commands = "".join(blocks).replace("PID", "4242").splitlines()
    assert len(commands) > 15
    assert [command for command in commands if judge(command, RuleSet(), Place(tmp_path)).verdict != "allow"] == []


def test_the_packer_reports_mistakes_and_then_makes_an_archive_that_is_accepted(tmp_path):
    draft = tmp_path / "drafts" / "lag"
    (draft / "scripts" / "__pycache__").mkdir(parents=True)
    (draft / "scripts" / "__pycache__" / "a.pyc").touch()
    (draft / "link").symlink_to("SKILL.md")
    (draft / "SKILL.md").write_text(skill_md("lag", "Run skills/lag/scripts/check.sh.", description="a <b>"))
    refused = run(PACK, "drafts/lag", cwd=tmp_path)
    assert refused.returncode == 1
    assert all(cause in refused.stderr for cause in ("angle brackets", "link is not a plain", "names scripts/check.sh"))

    (draft / "link").unlink()
    (draft / "SKILL.md").write_text("---\nname: 'lag'\ndescription: >-\n  Finds lag.\n---\nskills/lag/scripts/check.sh")
    (draft / "scripts" / "check.sh").write_text("#!/bin/sh\n")
    assert run(PACK, "drafts/lag", cwd=tmp_path).stdout == "Wrote lag.skill: SKILL.md, scripts/check.sh\n"
    assert [file.path for file in unpack((tmp_path / "lag.skill").read_bytes())] == ["SKILL.md", "scripts/check.sh"]


def test_the_summary_of_alerts_is_the_same_from_prometheus_and_from_a_table(tmp_path):
    midnight = 1_767_225_600
    minutes = {"Flapping": [(0, 3), (10, 13), (20, 23)], "Echo": [(1, 21), (600, 640)], "Stuck": [(480, 1080)]}
    rows = [f"{name},{midnight + 60 * a},{midnight + 60 * b}" for name, spans in minutes.items() for a, b in spans]
    (tmp_path / "all.csv").write_text("\n".join(["name,start,end", *rows]).replace(str(midnight), "2026-01-01T00:00Z"))
    (tmp_path / "excel.csv").write_text("\r\n".join(["\ufeffName, Start, End", " ", ",,", *rows]).replace(",", ";"))
    for filename, part in {"one.json": range(621), "two.json": range(620, 1440)}.items():
        series = [
            {
                "metric": {"alertname": name, "alertstate": "firing"},
                "values": [[midnight + 60 * at, "1"] for a, b in spans for at in range(a, b) if at in part],
            }
            for name, spans in minutes.items()
        ]
        (tmp_path / filename).write_text(json.dumps({"data": {"result": series}}))

    for files in (["all.csv"], ["excel.csv"], ["one.json", "two.json"]):
        assert run(SUMMARIZE, "--timezone", "UTC", *files, cwd=tmp_path).stdout.splitlines()[4:] == [
            "| Flapping | 3 | 1 | 3 | 100% | 67% | 100% | 0.1 |  |",
            "| Echo | 2 | 1 | 30 | 0% | 0% | 50% | 1.0 |  |",
            "| Stuck | 1 | 1 | 600 | 0% | 0% | 0% | 10.0 |  |",
        ]
    (tmp_path / "other.csv").write_text("alert,when\na,b")
    assert "a CSV of name,start,end" in run(SUMMARIZE, "other.csv", cwd=tmp_path).stderr
