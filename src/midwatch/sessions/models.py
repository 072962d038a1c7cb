"""Tables of sessions, what hangs on them, and the nodes that run their turns."""

from typing import Annotated, Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, Text, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from midwatch.db.base import AccountId, Base, Serial
from midwatch.environments.interface import EnvironmentKind
from midwatch.ids import now_ms
from midwatch.sessions.schemas import EntryKind, Rating
from midwatch.shapes import Language

SessionId = Annotated[str, mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"))]
Count = Annotated[int, mapped_column(default=0)]
Blank = Annotated[str, mapped_column(default="")]

_IS_CHILD = text("root_id IS NOT NULL")


def _list_index(owner: str, order: str) -> Index:
    """It holds what the list filters by, so that counting reads no row."""
    filters = ("account_id", "person_id", "team_id", "root_id", "archived_at", "entry_kind", "incognito", "unlisted")
    columns = dict.fromkeys((owner, order, "id", *filters))
    return Index(f"ix_sessions_{owner}_{order}", *columns)


class SessionRow(Base):
    __tablename__ = "sessions"
    __table_args__ = (
        Index(None, "account_id", "updated_at"),
        _list_index("person_id", "updated_at"),
        _list_index("person_id", "created_at"),
        _list_index("team_id", "updated_at"),
        _list_index("team_id", "created_at"),
        Index(None, "root_id", sqlite_where=_IS_CHILD, postgresql_where=_IS_CHILD),
        Index(None, "turn_seq"),
        Index(None, "waiting_since"),
        Index(None, "incident_id"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    account_id: Mapped[AccountId]
    person_id: Mapped[int]
    """No foreign key: a team's session outlives its creator."""
    team_id: Mapped[int]
    name: Mapped[Blank]
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("sessions.id", ondelete="CASCADE"), index=True)
    root_id: Mapped[str | None]
    task_id: Mapped[Blank]
    """These three are set for a subagent's session."""
    incident_id: Mapped[Blank]
    """Of a root. No foreign key: incidents are built on sessions."""
    entry_kind: Mapped[EntryKind] = mapped_column(Text)
    incognito: Mapped[bool]
    unlisted: Mapped[bool] = mapped_column(default=False)
    """Not even its creator's list shows it, since a calling agent may begin hundreds."""
    open_to_account: Mapped[bool] = mapped_column(default=False)
    """Of a root with no team: members have the rights in it that they have in another team's session."""
    group_chat: Mapped[bool] = mapped_column(default=False)
    language: Mapped[Language] = mapped_column(Text)
    created_at: Mapped[int] = mapped_column(default=now_ms)
    updated_at: Mapped[int] = mapped_column(default=now_ms)
    archived_at: Mapped[Count]
    share_token: Mapped[Blank]
    """Kept as it is, since the link must stay the same. It opens nothing without a sign-in to this account."""
    share_version: Mapped[Count]
    shared_at: Mapped[Count]
    shared_by: Mapped[Count]

    # Of a root session, from its first message on.
    environment_kind: Mapped[EnvironmentKind | None] = mapped_column(Text)
    environment_id: Mapped[Blank]
    environment_name: Mapped[Blank]
    next_environment_id: Mapped[str | None]
    """Of a chat's session that switches once nothing runs. Blank is the default sandbox."""
    approved_patterns: Mapped[list[str]] = mapped_column(JSON, default=list)
    mounted_team_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    """Its subagents share these, and a rewind keeps them."""

    # Who may write.
    epoch: Mapped[Count]
    """Raised whenever a worker takes or ends a turn. An append with an older one is refused."""
    claims: Mapped[Count]
    """How often the turn has been taken up since it last made progress."""
    stop_requested: Mapped[bool] = mapped_column(default=False)

    # The rest follows from the log, and commits with it.
    last_seq: Mapped[Count]
    turn_seq: Mapped[Count]
    """The running turn's first event. 0 when idle."""
    turn_last_seq: Mapped[Count]
    """The last event that a turn wrote, as opposed to the queue."""
    invocation_id: Mapped[Blank]
    """Of the turn that runs or waits."""
    name_is_placeholder: Mapped[bool] = mapped_column(default=True)
    reply_seq: Mapped[Count]
    """The agent's latest news, for the unread dot."""
    compacted_seq: Mapped[Count]
    """The last event that a summary stands for."""
    waiting_since: Mapped[Count]
    turn_wait_ms: Mapped[Count]
    turn_started_at: Mapped[Count]
    turn_tokens: Mapped[Count]
    model_name: Mapped[Blank]
    context_window: Mapped[Count]
    context_tokens: Mapped[Count]
    input_tokens: Mapped[Count]
    cached_tokens: Mapped[Count]
    output_tokens: Mapped[Count]
    reasoning_tokens: Mapped[Count]

    @property
    def team_ids_in_reach(self) -> list[int]:
        """Of a root. The closest first, and 0 is the account."""
        return list(dict.fromkeys([self.team_id, 0, *self.mounted_team_ids]))


class Envelope(Base):
    """A message in a session's inbox. A person's stays after it is read, so that a repeat of it is recognised."""

    __tablename__ = "inbox"
    __table_args__ = (
        UniqueConstraint("person_id", "client_msg_id", "session_id"),
        Index(None, "session_id", "state", "seq"),
    )

    invocation_id: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[SessionId]
    account_id: Mapped[AccountId]
    person_id: Mapped[int]
    client_msg_id: Mapped[str | None]
    seq: Mapped[int]
    state: Mapped[Literal["waiting", "held", "consumed", "removed"]] = mapped_column(Text)
    """A held report begins no turn, but goes along with the next."""
    task_id: Mapped[Blank]
    """Of the task whose report this is."""
    message: Mapped[str]
    """The event that it will become, as JSON."""
    answer: Mapped[str | None]
    """A decision on an approval, or a question's result, which becomes the message instead if it comes too late."""


class Mark(Base):
    """What one member has made of a session."""

    __tablename__ = "session_marks"
    __table_args__ = (Index(None, "person_id", "pinned_at"),)

    session_id: Mapped[SessionId] = mapped_column(primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("members.id", ondelete="CASCADE"), primary_key=True)
    account_id: Mapped[AccountId]
    pinned_at: Mapped[Count]
    read_seq: Mapped[Count]
    rating: Mapped[Rating] = mapped_column(Text, default="none")
    reasons: Mapped[list[str]] = mapped_column(JSON, default=list)
    comment: Mapped[Blank]


class Passage(Base):
    """An event's words, or the session's name, folded for search. Making this table anew loses its text index."""

    __tablename__ = "passages"
    __table_args__ = (UniqueConstraint("session_id", "seq"),)

    id: Mapped[Serial]
    session_id: Mapped[SessionId]
    seq: Mapped[int]
    """0 for the name."""
    account_id: Mapped[AccountId]
    folded: Mapped[str]


class Attachment(Base):
    __tablename__ = "attachments"
    __table_args__ = (UniqueConstraint("session_id", "path"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    session_id: Mapped[SessionId]
    account_id: Mapped[AccountId]
    object_key: Mapped[str] = mapped_column(unique=True)
    filename: Mapped[str]
    mime: Mapped[str]
    size: Mapped[int]
    path: Mapped[str | None]
    """Given when it is first sent, so that a folder stays together and an unsent upload takes no name."""
    reading: Mapped[dict[str, Any]] = mapped_column(JSON, default=dict)
    created_at: Mapped[int] = mapped_column(default=now_ms)


class Node(Base):
    """A running server's heartbeat. It belongs to no account."""

    __tablename__ = "nodes"

    id: Mapped[str] = mapped_column(primary_key=True)
    heartbeat_at: Mapped[int]
