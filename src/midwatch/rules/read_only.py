"""Whether a step is on the built-in list of read-only diagnostics, and if not, why."""

import re
from collections.abc import Sequence
from itertools import takewhile

from midwatch.rules.options import Arguments, read_arguments
from midwatch.rules.parsing import Step
from midwatch.rules.paths import Place
from midwatch.rules.programs import FIND_TESTS, FIND_WORDS, HARMLESS_WITH_ANY_ARGUMENTS, PROGRAMS, Program
from midwatch.rules.verdicts import Objection
from midwatch.rules.words import Word

_PLAIN_VARIABLES = {"?", "HOME", "PWD", "USER", "HOSTNAME", "PATH", "SECONDS"}
_HARMLESS_SETTING = re.compile(r"(TZ|LANG|LC_ALL|LC_TIME)=\w[\w/.+-]*|(?![a-z_]*proxy=)[a-z][a-z_]*=(?s:.*)")
_SETS_A_VARIABLE = re.compile(r"^-|%[^%a-zA-Z]*+[hjlLtz]*+n")
# Others render a template from a file.
_KUBECTL_OUTPUT = re.compile(r"wide|name|json|yaml|(jsonpath|jsonpath-as-json|custom-columns|go-template)=(?s:.*)")


def objection(step: Step, place: Place) -> Objection | None:
    first = step.words[0]
    if any(name not in _PLAIN_VARIABLES and not name.islower() for word in step.words for name in word.variables):
        return "dynamic"
    if step.kind == "set":
        return None if _HARMLESS_SETTING.fullmatch(first.text) else "sets_variable"
    if step.kind == "write":
        return None if first.text == "/dev/null" else "writes_file"
    if step.kind == "read":
        return _reading(step.words, place)
    return _running(step.words, place)


def _running(words: Sequence[Word], place: Place) -> Objection | None:
    name, rest = words[0].text, words[1:]
    if name in HARMLESS_WITH_ANY_ARGUMENTS:
        return None
    if name == "printf":
        return None if rest and rest[0].is_literal and not _SETS_A_VARIABLE.search(rest[0].text) else "flag"
    if name not in (*PROGRAMS, "find", "timeout", "cd", "test", "command"):
        return "not_read_only"
    if any(word.is_dynamic or word.may_become_flag for word in rest):
        return "dynamic"
    if name == "command":  # unless -v comes first, it runs its operand
        return None if rest[:1] == [Word("-v")] and all(word.is_literal for word in rest) else "not_read_only"
    if name == "test":  # -v evaluates a subscript, which can hold a command
        return None if all(word.is_literal and word.text not in ("-v", "-R") for word in rest) else "flag"
    if name == "cd":
        return None if is_plain_cd(words) else "dynamic"
    if name == "timeout":
        plain = len(rest) > 1 and re.fullmatch(r"[\d.]+[smh]?", rest[0].text) and rest[1].text not in ("timeout", "cd")
        return _running(rest[1:], place) if plain else "flag"
    if name == "find":
        return _finding(rest)
    arguments = read_arguments(rest, PROGRAMS[name].flags)
    if _has_risky_flag(name, arguments):
        return "flag"
    return _with_operands(name, PROGRAMS[name], arguments, place)


def is_plain_cd(words: Sequence[Word]) -> bool:
    return len(words) == 2 and words[1].is_literal and not words[1].text.startswith("-")


def _has_risky_flag(name: str, arguments: Arguments) -> bool:
    if name == "set":  # alone it prints every variable, and other options change how what follows is read
        options = {value for flag, value in arguments.flags if flag == "-o"}
        return bool(arguments.unknown or not arguments.flags or options - {"pipefail", "errexit", "nounset"})
    if arguments.unknown or name != "kubectl":
        return bool(arguments.unknown)
    outputs = [value for flag, value in arguments.flags if flag in ("-o", "--output")]
    names_a_file = arguments.has("-f", "-p") and [word.text for word in arguments.operands[:1]] != ["logs"]
    return names_a_file or not all(map(_KUBECTL_OUTPUT.fullmatch, outputs))


def _with_operands(name: str, program: Program, arguments: Arguments, place: Place) -> Objection | None:
    given, files = arguments.operands, []
    if program.reads_files:
        leading = int(bool(program.operands) and not arguments.has("-e"))
        given, files = given[:leading], given[leading:]
    if any(word.is_glob for word in given) and name != "du":
        return "dynamic"
    if not re.fullmatch(program.operands, "\n".join(word.text for word in given)):
        return "not_read_only"
    recursively = (name.endswith("grep") and arguments.has("-r", "--recursive")) or name == "diff"
    if name == "diff" and not any(path.is_dir() for file in files for path in place.paths(file) or ()):
        recursively = False
    return _reading(files or [Word(".")] * recursively, place, recursively=recursively)


def _reading(files: Sequence[Word], place: Place, *, recursively: bool = False) -> Objection | None:
    if any(place.paths(file) is None for file in files):
        return "dynamic"
    return None if all(place.may_read(file, recursively=recursively) for file in files) else "sensitive_file"


def _finding(words: Sequence[Word]) -> Objection | None:
    starts = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!")), words))
    rest = iter(words[len(starts) :])
    if any(word.is_glob and word not in starts for word in words):
        return "dynamic"
    for word in rest:
        if word.text in FIND_TESTS:
            next(rest, None)
        elif word.text not in (*FIND_WORDS, "(", ")", "!"):
            return "flag"
    return None
