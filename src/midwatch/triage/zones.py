"""Time zones as people name them, and times as people read them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import tzlocal

from midwatch.triage.wording import Problem

_OFFSET = re.compile(r"(?:UTC|GMT)?\s*([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)


def find_zone(name: str) -> tzinfo:
    name = name.strip()
    if offset := _OFFSET.fullmatch(name):
        distance = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(distance if offset[1] == "+" else -distance)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower():
                return ZoneInfo(known)
        raise Problem("unknown_zone", zone=name) from None


def machine_zone() -> str:
    try:
        name = tzlocal.get_localzone_name()
    except (LookupError, ValueError):
        name = None
    # A TZ such as "CST-8" has an offset but no name.
    now = datetime.now().astimezone()
    return name or (f"{now:%z}" if now.utcoffset() else "UTC")


def format_time(time_ms: int, zone_name: str) -> str:
    return f"{datetime.fromtimestamp(time_ms / 1000, find_zone(zone_name)):%Y-%m-%d %H:%M:%S}"
