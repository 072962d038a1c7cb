"""Where the model finds what it is told of the account and of teams.

A team that is mounted is told of in the conversation, which leaves the request's prefix as it was. A compaction changes
that anyway, and moves it to the system prompt.
"""

from collections.abc import Sequence

from midwatch.agent.referenced import standing_incident
from midwatch.events.team_context import Briefed, SkillLoaded
from midwatch.events.types import Compacted, Event


def _last_compaction(events: Sequence[Event]) -> int:
    return next((at for at in reversed(range(len(events))) if isinstance(events[at], Compacted)), -1)


def standing_briefings(events: Sequence[Event]) -> list[str]:
    compacted_at = _last_compaction(events)
    standing = (
        each for at, each in enumerate(events) if isinstance(each, Briefed) and (at < compacted_at or not each.mounted)
    )
    texts = [text for _, text in sorted({each.team_id: each.text for each in standing}.items())]
    return [*texts, incident] if (incident := standing_incident(events)) else texts


def asides(events: Sequence[Event]) -> dict[int, str]:
    """By position, what is added to the message or the results before it."""
    compacted_at = _last_compaction(events)
    return {
        at: event.text
        for at, event in enumerate(events)
        if isinstance(event, SkillLoaded) or (isinstance(event, Briefed) and event.mounted and at > compacted_at)
        if event.text
    }
