"""The verdict on a whole script: the strictest of its steps'."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from midwatch.rules.options import read_arguments
from midwatch.rules.parsing import Script, Step, parse
from midwatch.rules.paths import Place
from midwatch.rules.programs import PROGRAMS, WRAPPERS
from midwatch.rules.read_only import has_risky_flag, is_plain_cd, objection
from midwatch.rules.ruleset import Rule, RuleSet
from midwatch.rules.verdicts import Finding, Judgement
from midwatch.rules.words import Word
from midwatch.text import shorten

MAX_FINDINGS = 20
PART_CHARACTERS = 300
WRAPPED_WORDS = 32
WRAPPED_DEPTH = 3

_SUBCOMMAND = re.compile(r"[a-z][\w.-]*")


def judge(text: str, rules: RuleSet, place: Place | None) -> Judgement:
    """With a place, a step that no rule matches must be read-only there. Without, it is allowed, as in a sandbox."""
    if not rules.restrictions and (place is None or rules.catch_all):
        return Judgement()
    script = parse(text)
    findings, lost = [], False
    for step in script.steps:
        if finding := _judge_step(step, rules, place):
            findings.append(finding)
        if place and step.kind == "run" and step.words[0].text in ("cd", "pushd"):
            moved = place.after_cd(step.words[1]) if is_plain_cd(step.words) and not step.in_loop else None
            place, lost = moved or place, lost or moved is None
    if script.doubt or lost:
        findings.insert(0, _unparsed(script.doubt or text, rules))
    unique = sorted(dict.fromkeys(findings), key=lambda finding: finding.verdict != "deny")
    if len(unique) > MAX_FINDINGS:  # what is left out must not pass for approved
        unique[MAX_FINDINGS - 1 :] = [Finding("ask", "unparsed", "…")]
    return Judgement(tuple(unique))


def _unparsed(part: str, rules: RuleSet) -> Finding:
    if rules.catch_all and rules.catch_all.verdict == "deny":
        return Finding("deny", "unparsed", shorten(part, PART_CHARACTERS), "*")
    return Finding("ask", "unparsed", shorten(part, PART_CHARACTERS))


def _judge_step(step: Step, rules: RuleSet, place: Place | None) -> Finding | None:
    if step.text == "> /dev/null":
        return None
    part, direct = shorten(step.text, PART_CHARACTERS), rules.match(step.text)
    # Another spelling can only make the verdict stricter.
    others = (rules.match(text) for text in _spellings(step, place, WRAPPED_DEPTH)) if rules.restrictions else ()
    matched = [direct, *(rule for rule in others if rule and rule.glob != "*")]
    for verdict in ("deny", "ask"):
        if rule := next((rule for rule in matched if rule and rule.verdict == verdict), None):
            return Finding(rule.verdict, "rule", part, rule.glob, _pattern(step))
    if rule := _rule_that_may_match(step, rules, direct):
        return Finding("ask", "dynamic", part, rule.glob)
    if direct is None and place and (why := objection(step, place)):
        return Finding("ask", why, part, pattern=_pattern(step))
    return None


def _rule_that_may_match(step: Step, rules: RuleSet, direct: Rule | None) -> Rule | None:
    """`kubectl $verb` could turn out to be `kubectl delete`."""
    known = step.lead
    for word in step.words:
        if not word.is_literal:
            known += re.split(r"[*?[]", word.text if word.known is None else word.known)[0]
            stronger = (rule for rule in rules.restrictions if direct is None or rule.rank > direct.rank)
            return next((rule for rule in stronger if rule.literal.startswith(known)), None)
        known += f"{word.text} "
    return None


def _spellings(step: Step, place: Place | None, depth: int) -> Iterator[str]:
    if step.kind == "run":
        yield from _command_spellings(step.words, place, depth)
    elif step.kind != "set":
        targets = [step.words[0].text, *map(str, (place and place.paths(step.words[0])) or ())]
        yield from (lead + target for target in targets for lead in (step.lead, ""))


def _command_spellings(words: Sequence[Word], place: Place | None, depth: int) -> Iterator[str]:
    yield from _plain_spellings(words)
    if not depth or PurePosixPath(words[0].text).name not in WRAPPERS:
        return
    for start, word in enumerate(words[1:WRAPPED_WORDS], 1):
        yield from _plain_spellings(words[start:])
        inner = parse(word.text) if re.search(r"[\s;|&<>]", word.text) else Script()
        for step in inner.steps:
            yield from _spellings(step, place, depth - 1)


def _plain_spellings(words: Sequence[Word]) -> Iterator[str]:
    """Without the program's folder, and without the flags that come before a subcommand."""
    name = PurePosixPath(words[0].text).name
    yield " ".join([name, *(word.text for word in words[1:])])
    if name in PROGRAMS and PROGRAMS[name].has_subcommands:
        arguments = read_arguments(words[1:], PROGRAMS[name].flags)
        # An unknown flag's value looks like an operand.
        for skipped in range(min(len(arguments.unknown), WRAPPED_WORDS) + 1):
            yield " ".join([name, *(word.text for word in arguments.operands[skipped:])])


def _pattern(step: Step) -> str:
    """A subcommand with any further operands and known flags, or else this very step."""
    if not all(word.is_literal for word in step.words):
        return ""
    name = step.words[0].text
    if step.kind == "run" and name in PROGRAMS and PROGRAMS[name].has_subcommands:
        arguments = read_arguments(step.words[1:], f"{PROGRAMS[name].flags} --to-revision= --replicas=")
        leading = [word.text for word in arguments.operands[:2]]
        leading[1:] = [word.partition("/")[0] + "/" * ("/" in word) for word in leading[1:]]
        plain = len(leading) == 2 and all(_SUBCOMMAND.fullmatch(word.rstrip("/")) for word in leading)
        if plain and leading[0] not in ("exec", "run", "debug", "cp") and not has_risky_flag(name, arguments):
            return f"{name} {' '.join(leading)}{'*' if leading[1].endswith('/') else ' *'}"
    exact = step.lead + shlex.join(word.text for word in step.words)
    return exact if len(exact) <= PART_CHARACTERS else ""
