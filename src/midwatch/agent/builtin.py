"""Built-in analysis: what a turn does when no model is there to do it. It takes the same path as a model's calls."""

import json
import re
from collections.abc import Sequence
from typing import Any

from midwatch.agent.citations import with_citations
from midwatch.agent.wording import phrase
from midwatch.events.history import attached_files, current_turn, latest, of_kind
from midwatch.events.types import Event, Failure, ModelMessage, Prose, ToolCall, ToolResult, UserMessage
from midwatch.ids import new_id
from midwatch.shapes import Language
from midwatch.text import code_block
from midwatch.triage.report import Report
from midwatch.triage.writeup import write_up

_TIME = (
    r"(?<![\d:])(?P<time>(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M(?![A-Z]))?"
    r"(?: ?(?:Z|UTC)(?![A-Z])| ?[+-]\d\d:?\d\d(?!\d))?)(?!\d)"
)
# Only a time that is called the beginning: that of a deploy or a ticket would hide the real onset.
_ONSET_PHRASES = [
    re.compile(rf"(?:\b(?:since|beg[aiu]n|start|onset)|自|从|始于)[^\d.?!。？]{{0,25}}{_TIME}", re.IGNORECASE),
    re.compile(rf"{_TIME}[^\d,，.。]{{0,4}}(?:开始|起|以来)", re.IGNORECASE),
]


def builtin_reply(events: Sequence[Event], language: Language) -> ModelMessage:
    turn = current_turn(events)
    footer = phrase("models_down" if latest(turn, Failure) else "add_model", language)
    if not attached_files(events):
        return _answer(phrase("nothing_to_analyse", language), footer)
    own_calls = {call.call_id for message in of_kind(turn, ModelMessage) if message.builtin for call in message.calls}
    results = [result for result in of_kind(turn, ToolResult) if result.call_id in own_calls]
    report = triage_report(results[-1]) if results else None
    if not (report and report.anomalous):
        attempts = _triage_attempts(events)
        if len(results) < len(attempts):
            arguments = json.dumps(attempts[len(results)], ensure_ascii=False)
            call = ToolCall(call_id=new_id("call"), name="triage", arguments=arguments)
            return ModelMessage(parts=(call,), builtin=True)
    if report is None:
        return _answer(phrase("triage_failed", language), code_block(results[-1].output), footer)
    if (stated := _stated_onset(events)) and not report.onset_given:
        report = report.model_copy(
            update={"notes": [phrase("onset_unused", language).format(time=stated), *report.notes]}
        )
    source = of_kind(events, ToolResult).index(results[-1]) + 1
    return with_citations(_answer(write_up(report, language, source), footer), events)


def triage_report(result: ToolResult) -> Report | None:
    return Report.model_validate(result.display["triage"]) if "triage" in result.display else None


def _answer(*paragraphs: str) -> ModelMessage:
    return ModelMessage(parts=(Prose(text="\n\n".join(paragraph.strip() for paragraph in paragraphs)),), builtin=True)


def _triage_attempts(events: Sequence[Event]) -> list[dict[str, Any]]:
    """A time in the question is tried first. It may not be the onset, so the search for one comes next."""
    # A file sent again under the same name replaces the earlier one, unless both came together.
    newest: dict[str, list[str]] = {}
    for message in of_kind(events, UserMessage):
        for name in {file.filename for file in message.files}:
            newest[name] = [file.path for file in message.files if file.filename == name]
    paths = sorted(path for same_name in newest.values() for path in same_name)
    baseline = [path for path in paths if "baseline" in path.lower()]
    arguments: dict[str, Any] = {"paths": paths}
    if 0 < len(baseline) < len(paths):
        arguments = {"paths": [path for path in paths if path not in baseline], "baseline": baseline}
    stated = _stated_onset(events)
    return [{**arguments, "at": stated}, arguments] if stated else [arguments]


def _stated_onset(events: Sequence[Event]) -> str:
    question = of_kind(events, UserMessage)[-1].text
    return next((found["time"] for onset in _ONSET_PHRASES if (found := onset.search(question))), "")
