"""Times the session API as the data grows tenfold, and prints Markdown tables.

Run `.venv/bin/python -m benchmarks.scale`, with `--postgresql` for that database. It needs up to 4 GB of disk.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sqlalchemy import select

from midwatch.sessions.erasure_models import Erasure
from tests.support.api import Api
from tests.support.crowd import CHINESE_WORD, COMMON_WORD, MISSING_WORD, RARE_WORD, TRACE_ID, Crowd
from tests.support.long_session import seed_long_session
from tests.support.postgres import Postgres
from tests.support.server import MIDWATCH, Server

SESSIONS, EVENTS = (10_000, 100_000), (500, 5_000)
RUNS = 5


def timed(api, route, **body):
    """Milliseconds until the last byte, and the response."""
    began = time.perf_counter()
    response = api.post(route, **body)
    took = (time.perf_counter() - began) * 1000
    assert response.is_success, response.text
    return took, response


def median(api, route, **body):
    timed(api, route, **body)
    return statistics.median(timed(api, route, **body)[0] for _ in range(RUNS))


def copying(api, session_id):
    forks = [timed(api, "session/fork", session_id=session_id, team_id=0, environment_kind="auto") for _ in range(RUNS)]
    deletions = [timed(api, "session/delete", **response.json()["data"]) for _, response in forks]
    return {
        label: (statistics.median(took for took, _ in runs), "")
        for label, runs in {"Fork": forks, "Delete": deletions}.items()
    }


def one_session(api, session_id):
    return {
        "Get, newest 100 events": (median(api, "session/get", session_id=session_id), ""),
        "Export": (median(api, "session/export", session_id=session_id), ""),
        **copying(api, session_id),
    }


def many_sessions(reader, newcomer):
    def listing(api=reader, **filters):
        body = {"app_name": "ai-sre", **filters}
        return median(api, "session/list", **body), f" ({api.call('session/list', **body)['total']:,})"

    session_id = reader.call("session/list", app_name="ai-sre", p=2)["sessions"][0]["session_id"]
    return {
        "List": listing(),
        "List, page 20": listing(p=20),
        "List, oldest created first": listing(orderby="created_at", asc=True),
        "List, personal": listing(scope="personal"),
        "List, one team": listing(team_ids=reader.member.team_ids[:1]),
        "List, archived": listing(status="archived"),
        "List, with subagents": listing(include_subagent_sessions=True),
        "List, waiting for a person": listing(needs_input=True),
        "List of a new member": listing(newcomer),
        "Search, common word": listing(keyword=COMMON_WORD),
        "Search, rare word": listing(keyword=RARE_WORD),
        "Search, missing word": listing(keyword=MISSING_WORD),
        "Search, two Chinese characters": listing(keyword=CHINESE_WORD),
        "Search, trace id": listing(keyword=TRACE_ID),
        "Search, two common words that never meet": listing(keyword=f"cart {CHINESE_WORD}"),
        "List, no exact total": listing(exact_total=False),
        "List, page 20, no exact total": listing(p=20, exact_total=False),
        "Search, common word, no exact total": listing(keyword=COMMON_WORD, exact_total=False),
        "Search, two Chinese characters, no exact total": listing(keyword=CHINESE_WORD, exact_total=False),
        "Get": (median(reader, "session/get", session_id=session_id), ""),
        **copying(reader, session_id),
    }


def print_table(unit, sizes, columns):
    print(f"\n| Median of {RUNS} | {' | '.join(f'{size:,} {unit}' for size in sizes)} | Growth |\n|---|---|---|---|")
    for label in columns[0]:
        small, large = (column[label] for column in columns)
        cells = " | ".join(f"{took:.1f} ms{total}" for took, total in (small, large))
        print(f"| {label} | {cells} | {large[0] / small[0]:.1f} |", flush=True)


def await_erasures(database):
    """A minute or two after a deletion, the server rewrites the text index in the background."""
    while database.is_sqlite:
        with database.reading() as tx:
            if not tx.scalar(select(Erasure.id)):
                return
        time.sleep(1)


def measure(server):
    api = server.member()
    print_table("events", EVENTS, [one_session(api, seed_long_session(server, api, events)) for events in EVENTS])
    with server.database() as database:
        crowd, columns = Crowd(database), []
        for size in SESSIONS:
            await_erasures(database)
            crowd.grow_to(size)
            if not database.is_sqlite:  # as autovacuum would have, had they come over months
                with database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                    connection.exec_driver_sql("VACUUM ANALYZE")
            columns.append(many_sessions(Api(server.url, crowd.reader), Api(server.url, crowd.newcomer)))
    print_table("sessions", SESSIONS, columns)
    print("\nA list gives 20 sessions, and its `total` is in brackets.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="on a PostgreSQL of its own, instead of SQLite")
    with ExitStack() as stack:
        settings = {}
        if parser.parse_args().postgresql:
            postgres = Postgres()
            stack.callback(postgres.close)
            settings["MIDWATCH_DATABASE_URL"] = postgres.new_database()
        server = Server(Path(stack.enter_context(tempfile.TemporaryDirectory())), MIDWATCH, **settings)
        stack.callback(server.stop)
        measure(server.start())


if __name__ == "__main__":
    main()
