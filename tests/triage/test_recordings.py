"""Each recording is the unedited output of `python -m demo record FOLDER --fault NAME`, gzipped."""

import gzip
import random
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demo.shop import FAULTS
from midwatch.sample import sample_files
from tests.triage.evidence import names, triage_files

INJECTED_AT = datetime(2026, 12, 29, 4, 45, 19, tzinfo=UTC)
SERVICES = ["gateway", "catalog", "checkout", "inventory", "payments"]


def recording(fault):
    if fault == "lock":
        return dict(sample_files())
    folder = Path(__file__).with_name("recordings") / fault
    return {path.stem: gzip.decompress(path.read_bytes()) for path in folder.iterdir()}


def seconds_late(seconds):
    return None if seconds is None else (INJECTED_AT + timedelta(seconds=seconds)).isoformat()


@pytest.mark.parametrize("late", [None, 0, 60])
@pytest.mark.parametrize("fault", ["cpu", "errors", "delay"])
def test_the_faulty_service_comes_first(tmp_path, fault, late):
    report = triage_files(tmp_path, recording(fault), at=seconds_late(late), alert_service="gateway")
    assert names(report)[0] == FAULTS[fault]
    assert report.suspects[0].evidence[0].chart.values
    assert abs(report.onset_ms / 1000 - INJECTED_AT.timestamp() - (late or 0)) <= 10


@pytest.mark.parametrize("late", [None, -60, 0, 60])
def test_nothing_stands_out_in_a_healthy_shop(tmp_path, late):
    alert = {"alert_service": "gateway", "alert_metric": "latency_ms"}
    report = triage_files(tmp_path, recording("none"), at=seconds_late(late), **alert)
    assert (report.anomalous, len(report.sources)) == (False, 3)


def scores_of(files):
    with tempfile.TemporaryDirectory() as folder:
        return {suspect.service: suspect.score for suspect in triage_files(Path(folder), files).suspects}


@pytest.mark.parametrize("fault", ["lock", "cpu", "errors", "delay"])
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(new_names=st.permutations(["alpha", "cpu-hog", "Zed", "error-page", "mike"]), seed=st.integers())
def test_renaming_services_and_shuffling_rows_changes_nothing(fault, new_names, seed):
    renamed = dict(zip(SERVICES, new_names, strict=True))
    original = {name: content.decode() for name, content in recording(fault).items()}
    changed = {}
    for name, text in original.items():
        for old, new in renamed.items():
            for form in ('"{}"', ",{},", "[{}]"):
                text = text.replace(form.format(old), form.format(new))
        first, *rest = text.splitlines()
        random.Random(seed).shuffle(rest)
        changed[name] = "\n".join([first, *rest])
    expected = {renamed[service]: score for service, score in scores_of(original).items()}
    assert scores_of(changed) == expected != {}
