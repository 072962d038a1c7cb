"""The verdict on a whole script: the strictest of its steps'."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from midwatch.rules.options import read_arguments
from midwatch.rules.parsing import Script, Step, parse
from midwatch.rules.paths import Place
from midwatch.rules.patterns import pattern_of
from midwatch.rules.programs import PROGRAMS, WRAPPERS
from midwatch.rules.read_only import is_plain_cd, objection
from midwatch.rules.ruleset import Rule, RuleSet
from midwatch.rules.verdicts import Finding, Judgement
from midwatch.rules.words import Word
from midwatch.text import shorten

MAX_STEPS = 2000
MAX_FINDINGS = 20
PART_CHARACTERS = 300
WRAPPED_WORDS = 32
WRAPPED_DEPTH = 3
MAX_MOVES = 100
"""More than fit in a pattern."""


def judge(text: str, rules: RuleSet, place: Place | None) -> Judgement:
    """With a place, a step that no rule matches must be read-only there. Without, it is allowed, as in a sandbox."""
    if not rules.restrictions and (place is None or rules.catch_all):
        return Judgement()
    script = parse(text)
    findings, lost = [], False
    moves: list[Step] = []
    doubt = script.doubt or (text if len(script.steps) > MAX_STEPS else "")
    for step in script.steps[:MAX_STEPS]:
        if finding := _judge_step(step, moves, rules, place):
            findings.append(finding)
        if step.kind == "run" and step.words[0].text in ("cd", "pushd"):
            moves = [*moves[-MAX_MOVES:], step]
            if place:
                moved = place.after_cd(step.words[1]) if is_plain_cd(step.words) and not step.in_loop else None
                place, lost = moved or place, lost or moved is None
    allows_the_rest = rules.catch_all.verdict == "allow" if rules.catch_all else place is None
    if lost or (doubt and (not allows_the_rest or _names_a_restriction(text, rules))):
        findings.insert(0, _unparsed(doubt or text, rules))
    unique = sorted(dict.fromkeys(findings), key=lambda finding: finding.verdict != "deny")
    if len(unique) > MAX_FINDINGS:  # what is left out must not pass for approved
        unique[MAX_FINDINGS - 1 :] = [Finding("ask", "unparsed", "…")]
    return Judgement(tuple(unique))


def _names_a_restriction(text: str, rules: RuleSet) -> bool:
    """Whether what wasn't understood could hold something that a rule stops."""
    bare = re.sub(r"""\\\n|[\\'"]""", "", text)
    for rule in rules.restrictions:
        first, space, _ = rule.literal.partition(" ")
        if re.search(rf"(?<!\w){first}(?!\w)" if space and first.isalnum() else re.escape(first), bare):
            return True
    return False


def _unparsed(part: str, rules: RuleSet) -> Finding:
    if rules.catch_all and rules.catch_all.verdict == "deny":
        return Finding("deny", "unparsed", shorten(part, PART_CHARACTERS), "*")
    return Finding("ask", "unparsed", shorten(part, PART_CHARACTERS))


def _judge_step(step: Step, moves: Sequence[Step], rules: RuleSet, place: Place | None) -> Finding | None:
    if step.text == "> /dev/null":
        return None
    part, direct = shorten(step.text, PART_CHARACTERS), rules.match(step.text)
    # Another spelling can only make the verdict stricter.
    others = (rules.match(text) for text in _spellings(step, place, WRAPPED_DEPTH)) if rules.restrictions else ()
    matched = [direct, *(rule for rule in others if rule and rule.glob != "*")]
    for verdict in ("deny", "ask"):
        if rule := next((rule for rule in matched if rule and rule.verdict == verdict), None):
            return Finding(rule.verdict, "rule", part, rule.glob, pattern_of(step, moves))
    if rule := _rule_that_may_match(step, rules, direct):
        return Finding("ask", "dynamic", part, rule.glob)
    if direct is None and place and (why := objection(step, place)):
        return Finding("ask", why, part, pattern=pattern_of(step, moves))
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
        program = PROGRAMS.get(PurePosixPath(step.words[0].text).name)
        if program and program.reads_files:
            yield from (f"< {target}" for word in step.words[1:] for target in _targets(word, place))
    elif step.kind != "set":
        yield from (lead + target for target in _targets(step.words[0], place) for lead in (step.lead, ""))


def _targets(word: Word, place: Place | None) -> list[str]:
    return [word.text, *map(str, (place and place.paths(word)) or ())]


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
