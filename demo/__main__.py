"""python -m demo: run the shop, or record an incident in it."""

import argparse
import json
import threading
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from demo.recorder import record
from demo.service import HOST
from demo.shop import FAULTS
from demo.system import customers, running_system


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--fault", choices=[*FAULTS, "none"], default="none")
    shared.add_argument("--rate", type=float, default=5, help="customers a second")
    parser = argparse.ArgumentParser(prog="python -m demo", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("run", parents=[shared], help="serve under load, and print the scrape targets")
    recording = commands.add_parser("record", parents=[shared], help="write metrics, a log and spans")
    recording.add_argument("folder", type=Path)
    recording.add_argument("--before", type=float, default=140, help="healthy seconds")
    recording.add_argument("--during", type=float, default=70, help="seconds after the injection")
    recording.add_argument("--step", type=float, default=5, help="seconds between scrapes")
    recording.add_argument("--traced", type=float, default=0.1, help="the share of requests that leave spans")
    options = parser.parse_args()

    if options.command == "record":
        injected_at = record(
            options.folder,
            options.fault,
            before=options.before,
            during=options.during,
            step=options.step,
            per_second=options.rate,
            traced_share=options.traced,
        )
        print(f"Injected {options.fault} at {datetime.fromtimestamp(injected_at, UTC):%Y-%m-%dT%H:%M:%SZ}")
        return
    with running_system() as system, customers(system, per_second=options.rate, traced_share=0):
        system.inject(options.fault)
        # The form of Prometheus's file-based service discovery.
        targets = [{"targets": [f"{HOST}:{port}"], "labels": {"service": name}} for name, port in system.ports.items()]
        print(json.dumps(targets), flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


if __name__ == "__main__":
    main()
