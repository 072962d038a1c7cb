from pathlib import Path

import pytest

from midwatch.rules.judge import judge
from midwatch.rules.paths import Place
from midwatch.rules.ruleset import BrokenRules, RuleSet, load_rules

LINES = Path(__file__).with_name("verdicts.txt").read_text().splitlines()
TABLE = [line.replace("⏎", "\n").split("  ", 1) for line in LINES if line and not line.startswith("#")]

RULES = """
permission:
  "kubectl *": ask
  "kubectl get *": allow
  "kubectl delete *": deny
  "rm *": deny
  "rm /tmp/scratch/*": allow
  "curl -s http://status.internal/*": allow
  "> /etc/*": deny
  "< /srv/app/*": deny
  "* --force*": deny
  "sudo *": allow
  uptime: deny
"""


@pytest.fixture
def place(tmp_path):
    (tmp_path / "work" / "one").mkdir(parents=True)
    return Place(tmp_path / "work" / "one", private=(tmp_path / "work",))


@pytest.mark.parametrize(("expected", "command"), TABLE)
def test_the_default_verdicts(place, expected, command):
    judgement = judge(command, RuleSet(), place)

    reasons = [finding.why for finding in judgement.findings]
    assert (judgement.verdict, reasons[:1]) == (("allow", []) if expected == "allow" else ("ask", [expected]))


@pytest.mark.parametrize(
    ("verdict", "command"),
    [
        ("allow", "kubectl get secret db"),
        ("allow", "rm /tmp/scratch/a"),
        ("allow", "curl -s 'http://status.internal/health' | grep ok"),
        ("allow", "sudo reboot"),
        ("allow", "df -h"),
        ("ask", "kubectl logs web"),
        ("ask", "kubectl"),
        ("ask", "reboot"),
        ("ask", "kubectl get pods > pods.txt"),
        ("ask", "curl -s http://status.internal/ ; curl http://elsewhere.example"),
        ("deny", "uptime"),
        ("deny", "rm"),
        ("deny", "ls | rm -rf /"),
        ("deny", "echo $(r'm' a)"),
        ("deny", "/bin/rm a"),
        ("deny", "sudo -u app rm a"),
        ("deny", "find . -exec rm {} +"),
        ("deny", "timeout 5 bash -c 'ls; sh -c \"rm a\"'"),
        ("deny", "kubectl -n shop delete pod web"),
        ("deny", "kubectl --kubeconfig other delete pod web"),
        ("deny", "kubectl 2>/dev/null delete pod web"),
        ("deny", "cat <<END\n$(rm a)\nEND"),
        ("deny", "echo ${x:-$(rm a)}"),
        ("deny", "echo x > /tmp/../etc/motd"),
        ("deny", "git push --force"),
        ("deny", "pidstat -e rm a"),
        ("deny", "cd /srv; head -n 1 app/settings"),
    ],
)
def test_the_longest_literal_prefix_wins_and_deny_sees_through_other_spellings(place, verdict, command):
    assert judge(command, load_rules(RULES), place).verdict == verdict


@pytest.mark.parametrize(
    ("catch_all", "verdicts"),
    [
        ("", ["allow", "allow", "deny", "ask", "ask"]),
        ("allow", ["allow", "allow", "deny", "ask", "ask"]),
        ("ask", ["allow", "ask", "deny", "ask", "ask"]),
        ("deny", ["allow", "deny", "deny", "deny", "deny"]),
    ],
)
def test_a_bare_star_comes_last_and_a_sandbox_allows_what_no_rule_names(catch_all, verdicts):
    rules = load_rules(
        "permission:\n" + f'  "*": {catch_all}\n' * bool(catch_all) + "  ls *: allow\n  helm delete *: deny"
    )
    commands = ["ls -l 2>/dev/null", "reboot", "helm delete shop", "helm $verb shop", "helm 'unclosed"]

    assert [judge(command, rules, None).verdict for command in commands] == verdicts


def test_in_a_sandbox_what_cannot_be_parsed_asks_only_if_a_rule_may_be_in_it():
    verdicts = {
        "export A=1; echo $((1 + 2)) ${#A} ${x:-format}": "allow",
        "cat > notes <<END\nfirmware\nEND": "allow",
        "bash <<END\nr'm' a\nEND": "ask",
        "$'\\x72m' a": "ask",
        "tidy() { rm a; }": "deny",
    }

    assert {
        command: judge(command, load_rules("permission:\n  rm *: deny"), None).verdict for command in verdicts
    } == verdicts


def test_files_are_judged_by_where_they_lead_and_who_may_read_them(place, tmp_path):
    for name, mode in (("open.conf", 0o644), ("closed.conf", 0o600), ("work/other.log", 0o644)):
        (tmp_path / name).touch(mode)
    (place.workspace / "innocent.log").symlink_to(tmp_path / "closed.conf")
    (place.workspace / "own.log").touch(0o600)
    verdicts = {
        f"cat {tmp_path}/open.conf own.log": "allow",
        f"cat {tmp_path}/closed.conf": "ask",
        f"cat {tmp_path}/*.conf": "ask",
        "cat innocent.log": "ask",
        "cat ../other.log": "ask",
    }

    assert {command: judge(command, RuleSet(), place).verdict for command in verdicts} == verdicts


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        ("kubectl -n shop rollout undo deploy/web --to-revision=3", ["kubectl -n shop rollout undo deploy/*"]),
        ("kubectl delete pod web-1 --namespace=a --context b", ["kubectl --context b -n a delete pod *"]),
        (
            "kubectl scale deploy/web --replicas 3 && systemctl restart x",
            ["kubectl scale deploy/*", "systemctl restart x"],
        ),
        ("kubectl delete pod/a deploy/b", ["kubectl delete pod/a deploy/b"]),
        ("kubectl delete pod -A -l app", ["kubectl delete pod -A -l app"]),
        ("kubectl get secret db", ["kubectl get secret db"]),
        ("docker compose exec web ls", ["docker compose exec web ls"]),
        ("cd /etc; echo hi > hosts", ["cd /etc; > hosts"]),
        ("kubectl rollout undo deploy/web --kubeconfig mine", ["kubectl rollout undo deploy/web --kubeconfig mine"]),
        ("kubectl exec web ls", ["kubectl exec web ls"]),
        ("rm '*' 'a b'", ["rm '*' 'a b'"]),
        ("cat /etc/shadow > copy", ["cat /etc/shadow", "> copy"]),
        ("rm *", [""]),
        ("rm $file", [""]),
    ],
)
def test_a_pattern_for_the_session_is_never_wider_than_one_object_of_a_kind(place, command, patterns):
    assert [finding.pattern for finding in judge(command, RuleSet(), place).findings] == patterns


@pytest.mark.parametrize("command", ["$(" * 50_000, "ls;" * 20_000, "(" * 5000 + "ls" + ")" * 5000, "sudo " * 40_000])
def test_the_largest_commands_are_judged(place, command):
    findings = judge(command, load_rules(RULES + '  "sudo sudo *": ask'), place).findings

    assert 0 < len(findings) <= 20


def test_findings_that_are_left_out_cannot_be_approved_by_pattern(place):
    findings = judge("; ".join(f"rm {number}" for number in range(30)), RuleSet(), place).findings

    assert [finding.pattern for finding in findings[-2:]] == ["rm 18", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rules_are_read_as_people_save_them(encoding):
    saved = RULES.replace("deny", "Deny  # why").replace("rm *", "rm  *").replace("\n", "\r\n").encode(encoding)

    assert load_rules(saved) == load_rules(RULES) != load_rules("permission:\n") == load_rules("# none yet")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("permission:\n  *: ask", "line 2.*needs quotes"),
        ("permissions:\n  ls: allow", "one top-level key"),
        ("permission:\n  - ls", "must map globs"),
        ("permission:\n  ls: yes", "Line 2: the verdict for 'ls'"),
        ("permission:\n  rm *: deny\n  rm *: allow", "Line 3 gives 'rm \\*' a second verdict"),
        ("permission:\n  “rm *”: deny", "curly quotes"),
        ("#" * 70_000, "over 64 KB"),
        ("[" * 5000, "not valid YAML"),
    ],
)
def test_broken_rules_name_their_fault(text, complaint):
    with pytest.raises(BrokenRules, match=complaint):
        load_rules(text)
