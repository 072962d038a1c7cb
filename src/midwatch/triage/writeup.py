"""A report in words: Markdown for a person, and plain text for a model. Light to import."""

import re

from midwatch.triage.report import Evidence, Language, Report, Suspect
from midwatch.triage.wording import one_line, say
from midwatch.triage.zones import format_time

_EVIDENCE_SHOWN = 3
_OTHERS_SHOWN = 3
_CAVEATS_SHOWN = 6
_CLOSE_SCORE = 0.8
# Renderers link bare addresses even when their punctuation is escaped, so those go in code spans.
_LINKABLE = re.compile(r"(\S*(?:://|www\.|@)\S*)", re.IGNORECASE)
_NOT_PLAIN = re.compile(r"\S*(?:://|www\.|@)\S*|[\\*\[\]<>&~|$`\n]|(?<![^\W_])_|_(?![^\W_])", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]<>&~|$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=\d)[.)](?=\s)")


def write_up(report: Report, language: Language, source: int = 0) -> str:
    """With a source, each piece of evidence cites the output of `describe_for_model` by that number."""
    caveats = [say(language, "skipped", name=_code(item.name), reason=_text(item.reason)) for item in report.skipped]
    caveats += [_text(note) for note in report.notes]
    if len(caveats) > _CAVEATS_SHOWN:
        caveats[_CAVEATS_SHOWN:] = [say(language, "and_more", count=len(caveats) - _CAVEATS_SHOWN)]
    if report.anomalous and report.suspects:
        top, *others = report.suspects
        blocks = [
            _conclusion(report, language),
            _section(
                language, "evidence", [_evidence_item(top, item, source) for item in top.evidence[:_EVIDENCE_SHOWN]]
            ),
            _section(language, "other_suspects", [_suspect_item(other, source) for other in others[:_OTHERS_SHOWN]]),
        ]
        was_changed = any(item.kind == "change" for item in top.evidence)
        caveats.insert(0, say(language, "not_proven" if was_changed else "not_why", service=_code(top.service)))
    else:
        blocks = [f"**{say(language, 'nothing_stands_out')}** {say(language, 'nothing_advice')}"]
    blocks += [_section(language, "unknown", caveats), say(language, "zone_used", zone=_text(report.timezone))]
    return "\n\n".join(block for block in blocks if block)


def describe_onset(report: Report, language: Language) -> str:
    time = f"{format_time(report.onset_ms, report.timezone)} ({report.timezone})"
    return say(language, "onset_given" if report.onset_given else "onset_found", time=time)


def describe_for_model(report: Report) -> str:
    lines = [describe_onset(report, "en") if report.anomalous else say("en", "nothing_stands_out")]
    for rank, suspect in enumerate(report.suspects, 1):
        lines.append(f"{rank}. {suspect.service} (score {suspect.score:g})")
        for evidence in suspect.evidence[: None if rank == 1 else 2]:
            lines.append(f"  - {evidence.kind} in {evidence.source}, {_claim(suspect, evidence)}")
            if evidence.sample:
                label = "line" if evidence.kind == "log" else "trace"
                lines.append(f"    {label}: {one_line(evidence.sample, 400 if rank == 1 else 200)}")
    read = [
        f"{source.name} ({'baseline ' if source.baseline else ''}{source.kind}, {source.rows} rows)"
        for source in report.sources
    ]
    lines.append("Read: " + ", ".join(_at_most(read, 12)))
    lines += _at_most([f"Skipped {item.name}: {item.reason}" for item in report.skipped], _CAVEATS_SHOWN)
    lines += _at_most([f"Note: {note}" for note in report.notes], _CAVEATS_SHOWN)
    lines.append(say("en", "zone_used", zone=report.timezone))
    return "\n".join(lines)


def _at_most(items: list[str], limit: int) -> list[str]:
    return items if len(items) <= limit else [*items[:limit], say("en", "and_more", count=len(items) - limit)]


def _conclusion(report: Report, language: Language) -> str:
    top, *others = report.suspects
    sentences = [_text(describe_onset(report, language))]
    if others and others[0].score >= _CLOSE_SCORE * top.score:
        sentences.append(say(language, "close_call", service=_code(others[0].service)))
    return f"**{say(language, 'likely_cause', service=_code(top.service))}**\n\n{' '.join(sentences)}"


def _section(language: Language, heading: str, items: list[str]) -> str:
    return f"**{say(language, heading)}**\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _claim(suspect: Suspect, evidence: Evidence) -> str:
    """With the service, since two may have the same summary and a quote must lead to the right one."""
    return f"{suspect.service}: {evidence.summary}"


def _citation(suspect: Suspect, evidence: Evidence, source: int) -> str:
    """Quotes the longest stretch that no renderer takes for markup, since names come from the user's files."""
    quote = max(_NOT_PLAIN.split(_claim(suspect, evidence)[:400]), key=len).strip()
    return f" [[{source}: {quote}]]" if source and quote else ""


def _evidence_item(suspect: Suspect, evidence: Evidence, source: int) -> str:
    item = f"{_text(evidence.summary)} ({_code(evidence.source)}){_citation(suspect, evidence, source)}"
    return f"{item}  \n  {_code(evidence.sample)}" if evidence.kind == "log" and evidence.sample else item


def _suspect_item(suspect: Suspect, source: int) -> str:
    item = _code(suspect.service)
    for evidence in suspect.evidence[:1]:
        item += f": {_text(evidence.summary)}" + (f" {_code(evidence.subject)}" if evidence.kind == "log" else "")
        item += _citation(suspect, evidence, source)
    return item


def _code(text: str) -> str:
    # With no backtick inside, even a renderer that repairs half-streamed Markdown can't end the span early.
    return "`" + (one_line(text, 300).replace("`", "'") or " ") + "`"


def _text(text: str) -> str:
    pieces = _LINKABLE.split(one_line(text, 600).replace("`", "'"))
    return "".join(_code(piece) if index % 2 else _MARKUP.sub(r"\\\g<0>", piece) for index, piece in enumerate(pieces))
