"""What an approval for the rest of a session would cover. Two steps with the same pattern pass on one approval."""

import re
import shlex
from collections.abc import Sequence

from midwatch.rules.options import read_arguments
from midwatch.rules.parsing import Step

MAX_CHARACTERS = 300

_KUBECTL_FLAGS = "-n= --namespace= --context= --to-revision= --replicas="
_CHANGES_ONE_OBJECT = re.compile(
    r"(?P<verb>(?:rollout (?:undo|restart|pause|resume)|scale|delete) [a-z][a-z.]*[ /])[a-z0-9][a-z0-9.-]*"
)


def pattern_of(step: Step, moves: Sequence[Step]) -> str:
    """`moves` are the changes of folder before it, which decide what its paths mean. Blank if there is none."""
    if not all(word.is_literal for each in (*moves, step) for word in each.words):
        return ""
    pattern = _any_one_object(step) or "; ".join(map(_exactly, (*moves, step)))
    return pattern if len(pattern) <= MAX_CHARACTERS else ""


def _exactly(step: Step) -> str:
    return step.lead + shlex.join(word.text for word in step.words)


def _any_one_object(step: Step) -> str:
    """The same change to one object of the same kind, in the same namespace and cluster."""
    if step.kind != "run" or step.words[0].text != "kubectl":
        return ""
    arguments = read_arguments(step.words[1:], _KUBECTL_FLAGS)
    change = _CHANGES_ONE_OBJECT.fullmatch(shlex.join(word.text for word in arguments.operands))
    if arguments.unknown or not change:
        return ""
    where = {"-n" if flag == "--namespace" else flag: value for flag, value in arguments.flags}
    flags = [word for flag in ("--context", "-n") if flag in where for word in (flag, where[flag])]
    return f"{shlex.join(['kubectl', *flags])} {change['verb']}*"
