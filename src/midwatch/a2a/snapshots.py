"""A remote task as far as it is known, and what it has to say. Slow to import: see `features.load`."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

from a2a import types
from a2a.types import TaskState
from google.protobuf.json_format import MessageToDict

from midwatch.a2a.faults import RemoteFault
from midwatch.a2a.remote import MAX_MESSAGE_BYTES
from midwatch.text import with_integers

ENDED = {
    TaskState.TASK_STATE_COMPLETED,
    TaskState.TASK_STATE_FAILED,
    TaskState.TASK_STATE_CANCELED,
    TaskState.TASK_STATE_REJECTED,
}
WAITING = {TaskState.TASK_STATE_INPUT_REQUIRED, TaskState.TASK_STATE_AUTH_REQUIRED}


@dataclass
class Snapshot:
    task: types.Task = field(default_factory=types.Task)
    _bytes: int = 0
    _places: dict[str, int] = field(default_factory=dict)

    @property
    def state(self) -> str:
        """Such as `input_required`."""
        known = self.task.status.state in TaskState.values()
        return TaskState.Name(self.task.status.state).removeprefix("TASK_STATE_").lower() if known else "unspecified"

    @property
    def has_ended(self) -> bool:
        return self.task.status.state in ENDED

    @property
    def waits(self) -> bool:
        return self.task.status.state in WAITING

    @property
    def mark(self) -> str:
        """Of its status."""
        return hashlib.sha256(self.task.status.SerializeToString(deterministic=True)).hexdigest()

    @property
    def remark(self) -> str:
        return text_of(self.task.status.message.parts)

    @property
    def has_results(self) -> bool:
        return bool(self.task.artifacts or self.task.status.message.parts)

    def take(self, event: types.StreamResponse) -> None:
        match event.WhichOneof("payload"):
            case "task":
                self.task, self._bytes = event.task, 0
                self._places = {artifact.artifact_id: at for at, artifact in enumerate(self.task.artifacts)}
            case "message" if self.task.id:
                self._remember(event.message)
            case "message":  # an agent may answer with no task
                self.task.status.CopyFrom(types.TaskStatus(state=TaskState.TASK_STATE_COMPLETED, message=event.message))
            case "status_update":
                self.task.id, self.task.context_id = event.status_update.task_id, event.status_update.context_id
                self.task.status.CopyFrom(event.status_update.status)
                self._remember(self.task.status.message)
            case "artifact_update":
                self._add(event.artifact_update)

    def _count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_MESSAGE_BYTES:
            raise RemoteFault(f"Its results are over {MAX_MESSAGE_BYTES // 1024**2} MB.")

    def _remember(self, message: types.Message) -> None:
        if message.parts:
            self._count(message.ByteSize())
            self.task.history.append(message)

    def _add(self, update: types.TaskArtifactUpdateEvent) -> None:
        self.task.id, self.task.context_id = update.task_id, update.context_id
        self._count(update.ByteSize())
        place = self._places.setdefault(update.artifact.artifact_id, len(self.task.artifacts))
        if place == len(self.task.artifacts):
            self.task.artifacts.append(update.artifact)
        elif update.append:
            self.task.artifacts[place].parts.extend(update.artifact.parts)
        else:
            self.task.artifacts[place].CopyFrom(update.artifact)

    def results(self) -> list[str]:
        """The text of its artifacts. That runs on, since a stream cuts it anywhere and agents store the pieces."""
        return [text for artifact in self.task.artifacts if (text := text_of(artifact.parts, between=""))]

    def answer(self) -> str:
        """Agents put it in artifacts, in their last status, in both, or only in what they said on the way."""
        texts = self.results()
        texts += [self.remark] if self.remark and self.remark not in texts else []
        said = list(takewhile(lambda each: each.role != types.Role.ROLE_USER, reversed(self.task.history)))
        return "\n\n".join(texts) or text_of(part for each in reversed(said) for part in each.parts)

    def files(self) -> list[tuple[str, types.Part]]:
        """Each with its name, which may be blank. The pieces of a file that was streamed are joined."""
        found: list[tuple[str, list[types.Part]]] = []
        for name, parts in [
            *((each.name, each.parts) for each in self.task.artifacts),
            ("", self.task.status.message.parts),
        ]:
            first = len(found)
            for part in (each for each in parts if each.WhichOneof("content") in ("raw", "url")):
                if found[first:] and part.filename in ("", found[-1][0]) and _continues(found[-1][1][0], part):
                    found[-1][1].append(part)
                else:
                    found.append((part.filename or name, [part]))
        return [(name, _joined(pieces)) for name, pieces in found]


def _continues(first: types.Part, part: types.Part) -> bool:
    """A stored task doesn't say which parts were appended, but a second picture begins as the first does."""
    is_another = first.media_type.startswith(("image/", "application/pdf")) and part.raw[:3] == first.raw[:3]
    return bool(first.raw and part.raw) and part.media_type in ("", first.media_type) and not is_another


def _joined(pieces: list[types.Part]) -> types.Part:
    return (
        pieces[0]
        if len(pieces) == 1
        else types.Part(raw=b"".join(each.raw for each in pieces), media_type=pieces[0].media_type)
    )


def text_of(parts: Iterable[types.Part], between: str = "\n") -> str:
    pieces = (
        f"\n{json.dumps(with_integers(MessageToDict(part.data)), ensure_ascii=False)}\n"
        if part.HasField("data")
        else part.text
        for part in parts
    )
    return between.join(filter(None, pieces)).strip()
