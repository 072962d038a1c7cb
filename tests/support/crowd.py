"""An account with very many sessions. A few are written as real ones are, and the database copies those."""

import json
import random

from sqlalchemy import Column, MetaData, Table, Text, insert, select

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.events.models import EventRow
from midwatch.events.types import ModelMessage, Prose, ToolCall, ToolResult, TurnEnded, UserMessage
from midwatch.ids import new_id, now_ms
from midwatch.sessions import state
from midwatch.sessions.models import Mark, Passage, SessionRow
from midwatch.sessions.schemas import NewSessionFields
from midwatch.sessions.service import create_session
from midwatch.sessions.task_models import TaskRow
from midwatch.sessions.tree import child_id

MEMBERS, TEAMS, ORIGINALS, PINS = 20, 5, 50, 5
CALLS, LOG_LINES = 4, 12
SUBAGENT_EVERY = 10
BATCH, CACHE_KB = 10_000, 400_000
MINUTE_MS = 60_000

SERVICES = ("checkout", "cart", "payments", "search", "gateway", "inventory", "shipping", "accounts")
TROUBLES = ("timeout", "connection refused", "pool exhausted", "slow query", "retrying request", "cache miss")
COMMON_WORD, RARE_WORD, MISSING_WORD, CHINESE_WORD = "timeout", "segfault", "kafka", "连接"
TRACE_ID = "5f0c9a7be3d14862"
"""It is rare, but each of its trigrams is in other traces."""

_COPIES = Table("copies", MetaData(), Column("id", Text), Column("original", Text), prefixes=["TEMPORARY"])


def _investigation(chance, chinese):
    service = chance.choice(SERVICES)

    def line():
        stamp = f"2026-03-{chance.randint(10, 28)}T{chance.randint(10, 23)}:{chance.randint(10, 59)}:00Z"
        return (
            f"{stamp} WARN {service}-{chance.randint(0, 9)} {chance.choice(TROUBLES)} trace={chance.getrandbits(64):x}"
        )

    events = [UserMessage(text=f"{service} 的连接池为什么满了" if chinese else f"Why is {service} slow?")]
    for number in range(CALLS):
        command = json.dumps({"command": f"kubectl logs {service}-{number} --since 1h"})
        call = ToolCall(call_id=f"call_{number}", name="bash", arguments=command)
        output = "\n".join(line() for _ in range(LOG_LINES))
        events += [
            ModelMessage(parts=(call,)),
            ToolResult(call_id=call.call_id, name="bash", status="ok", output=output),
        ]
    answer = " ".join(f"The logs of {service} show {chance.choice(TROUBLES)} since the deploy." for _ in range(8))
    return [*events, ModelMessage(parts=(Prose(text=answer),)), TurnEnded(outcome="completed")]


class Crowd:
    """Each member is in one team, but for `reader`, who is in two, and `newcomer`, who has no team and no session."""

    def __init__(self, database, account="crowd", originals=ORIGINALS):
        self._database, self._chance = database, random.Random(1)
        self.size = 0

        def member(tx, name, teams, role="member"):
            return provision(
                tx, NewMember(account=account, email=f"{name}@{account}.example", role=role, team=teams), ""
            )

        with database.writing() as tx:
            self.reader = member(tx, "reader", ["team-0", "team-1"], "owner")
            self.newcomer = member(tx, "newcomer", [])
            others = [member(tx, f"member-{n}", [f"team-{n % TEAMS}"]) for n in range(1, MEMBERS)]
            self._callers = [load_caller(tx, each.person_id) for each in (self.reader, *others)]
            self._originals = [self._original(tx, chinese=n % 10 == 9) for n in range(originals)]

    def _original(self, tx, chinese):
        session = create_session(tx, self._callers[-1], NewSessionFields())
        state.append(tx, session, "inv_first", _investigation(self._chance, chinese))
        tx.flush()
        return {column.key: getattr(session, column.key) for column in SessionRow.__table__.columns}

    def grow_to(self, size):
        """The first call also pins a few of the reader's sessions, and puts the rare word in them."""
        began_empty = not self.size
        while self.size < size:
            count = min(BATCH, size - self.size)
            with self._database.writing() as tx:
                if self._database.is_sqlite:  # or the indexes' pages are written many times over
                    tx.connection().exec_driver_sql(f"PRAGMA cache_size = -{CACHE_KB}")
                self._add(tx.connection(), count)
            self.size += count
        if began_empty:
            with self._database.writing() as tx:
                self._single_out(tx)

    def _add(self, connection, count):
        chance, rows, copies = self._chance, [], []
        for number in range(self.size, self.size + count):
            original, caller = chance.choice(self._originals), chance.choice(self._callers)
            created_at = now_ms() - (number + 1000) * MINUTE_MS
            row = original | {
                "id": new_id("s"),
                "person_id": caller.person_id,
                "team_id": chance.choice(sorted(caller.team_ids)) if chance.random() < 0.7 else 0,
                "entry_kind": chance.choice(("web", "web", "im", "automation")),
                "created_at": created_at,
                "updated_at": created_at + chance.randrange(1000 * MINUTE_MS),
                "archived_at": created_at if chance.random() < 0.1 else 0,
            }
            if number % SUBAGENT_EVERY == 1 and rows:
                root, task_id = rows[-1], new_id("tsk")
                row |= {key: root[key] for key in ("person_id", "team_id", "entry_kind")}
                row |= {"id": child_id(task_id), "task_id": task_id, "parent_id": root["id"], "root_id": root["id"]}
            rows.append(row)
            copies.append({"id": row["id"], "original": original["id"]})
        connection.execute(insert(SessionRow), rows)
        connection.execute(insert(TaskRow), [_task(row) for row in rows if row["root_id"]])
        connection.execute(insert(Mark), [_mark(row) for row in rows if not row["root_id"]])
        _COPIES.create(connection)
        connection.execute(insert(_COPIES), copies)
        for table in (EventRow.__table__, Passage.__table__):
            names = [column.key for column in table.columns if column is not table.autoincrement_column]
            columns = [_COPIES.c.id if name == "session_id" else table.c[name] for name in names]
            copied = select(*columns).join_from(_COPIES, table, table.c.session_id == _COPIES.c.original)
            connection.execute(insert(table).from_select(names, copied))
        _COPIES.drop(connection)

    def _single_out(self, tx):
        own = select(Mark).where(Mark.person_id == self.reader.person_id).limit(PINS)
        for mark in tx.scalars(own).all():
            mark.pinned_at = now_ms()
            finding = ModelMessage(parts=(Prose(text=f"A {RARE_WORD} ended the worker in trace {TRACE_ID}."),))
            state.append(tx, tx.get_one(SessionRow, mark.session_id), "inv_first", [finding])


def _mark(row):
    return {"session_id": row["id"], "read_seq": row["last_seq"]} | {
        key: row[key] for key in ("person_id", "account_id")
    }


def _task(child):
    return {
        "id": child["task_id"],
        "root_id": child["root_id"],
        "session_id": child["root_id"],
        "child_session_id": child["id"],
        "account_id": child["account_id"],
        "person_id": child["person_id"],
        "seq": 2,
        "kind": "agent",
        "description": child["name"],
        "invocation_id": "inv_first",
        "root_invocation_id": "inv_first",
        "call_id": "call_0",
        "lineage": [],
        "timezone": "UTC",
        "status": "completed",
        "ended_at": child["updated_at"],
    }
