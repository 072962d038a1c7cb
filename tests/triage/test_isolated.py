import asyncio
import subprocess
import sys

import pytest

from midwatch.triage.isolated import analyse_isolated
from midwatch.triage.report import TriageError
from midwatch.triage.request import TriageRequest
from tests.triage.evidence import metric_rows, table, triage_files

FILES = {"指标.csv": table(metric_rows({("db", "latency_ms"): (10, 900)}))}


@pytest.fixture
def incident(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return TriageRequest(paths=list(FILES), root=tmp_path, language="zh")


@pytest.fixture
def children(monkeypatch):
    """Each child process that is started, with the options that it was started with."""
    started = asyncio.Queue()
    create = asyncio.create_subprocess_exec

    async def create_and_record(*command, **options):
        child = await create(*command, **options)
        started.put_nowait((child, options))
        return child

    monkeypatch.setattr(asyncio, "create_subprocess_exec", create_and_record)
    return started


def test_the_child_gives_the_same_report_and_trusts_nothing_around_it(tmp_path, incident, children, monkeypatch):
    for module in ("polars", "midwatch", "sitecustomize"):
        (tmp_path / f"{module}.py").write_text("import os; os._exit(9)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MIDWATCH_MODEL_API_KEY", "secret")
    assert asyncio.run(analyse_isolated(incident)) == triage_files(tmp_path, FILES, language="zh")
    assert "secret" not in children.get_nowait()[1]["env"].values()


def test_the_childs_refusal_is_passed_on(incident):
    with pytest.raises(TriageError, match="无法识别时区"):
        asyncio.run(analyse_isolated(incident.model_copy(update={"timezone": "Mars"})))


@pytest.mark.parametrize(("cap", "cause"), [({"timeout_seconds": 0}, "超过 0 秒"), ({"memory_limit_mb": 1}, "1 MB")])
def test_a_cap_ends_the_child_and_is_named(incident, children, cap, cause):
    with pytest.raises(TriageError, match=cause):
        asyncio.run(analyse_isolated(incident, **cap))
    assert children.get_nowait()[0].returncode not in (None, 0)


def test_cancelling_kills_the_child(incident, children):
    async def cancel_once_started():
        task = asyncio.create_task(analyse_isolated(incident))
        child, _ = await children.get()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return child.returncode

    assert asyncio.run(cancel_once_started()) == -9


def test_what_the_server_imports_is_light():
    modules = "midwatch.triage.isolated, midwatch.triage.writeup, midwatch.sample, midwatch.cli.triage"
    code = f"import sys, {modules}; print({{'polars', 'numpy'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
