"""How long the session list and its search take over a long history: `python -m benchmarks.search`."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from midwatch.accounts.access import load_caller
from midwatch.accounts.provision import NewMember, provision
from midwatch.db.migrate import open_database
from midwatch.events.types import Event, ModelMessage, Prose, ToolResult, TurnEnded, UserMessage
from midwatch.sessions import state
from midwatch.sessions.listing import list_sessions
from midwatch.sessions.schemas import ListSessionsRequest, NewSessionFields
from midwatch.sessions.service import create_session
from midwatch.settings import Settings

SESSIONS, CALLS, RUNS = 2000, 20, 5


def investigation(chance: random.Random) -> list[Event]:
    def words(count: int) -> str:
        return " ".join(f"{chance.getrandbits(24):06x}" for _ in range(count))

    results = [ToolResult(call_id=f"call_{n}", name="bash", status="ok", output=words(300)) for n in range(CALLS)]
    answer = ModelMessage(parts=(Prose(text=f"{words(200)} timeout"),))
    return [UserMessage(text=words(20)), *results, answer, TurnEnded(outcome="completed")]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database, chance = open_database(Settings.model_construct(data_dir=Path(folder))), random.Random(1)
        with database.writing() as tx:
            owner = provision(tx, NewMember(account="bench", email="owner@example.com", role="owner", team=[]), "")
            caller = load_caller(tx, owner.person_id)
            for _ in range(SESSIONS):
                state.append(tx, create_session(tx, caller, NewSessionFields()), "inv_1", investigation(chance))
        for label, keyword in {"no search": "", "in every session": "timeout", "in none": "kafka"}.items():
            times = []
            for _ in range(RUNS):
                began = time.perf_counter()
                with database.reading() as tx:
                    list_sessions(tx, caller, ListSessionsRequest(app_name="ai-sre", keyword=keyword))
                times.append(time.perf_counter() - began)
            print(f"{label}: {statistics.median(times) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
