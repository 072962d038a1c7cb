from collections import Counter

from midwatch.sample import sample_files, sample_question
from tests.triage.evidence import triage_files


def test_the_sample_leads_to_its_true_cause_with_a_chart(tmp_path):
    report = triage_files(tmp_path, dict(sample_files()))
    top, runner_up = report.suspects[:2]
    assert (top.service, report.skipped, report.notes) == ("inventory", [], [])
    assert top.score > 2 * runner_up.score
    assert all(len(evidence.chart.values) > 10 for evidence in top.evidence)


def test_neither_the_errors_nor_the_question_give_it_away():
    log = dict(sample_files())["shop.log"].decode()
    errors = Counter(line.split()[2] for line in log.splitlines() if " ERROR " in line)
    assert errors["[gateway]"] > errors["[inventory]"] == 0
    assert not any(word in sample_question("en") + sample_question("zh") for word in ("inventory", "库存"))


def test_the_sample_is_small():
    assert sum(len(content) for _, content in sample_files()) < 150_000
