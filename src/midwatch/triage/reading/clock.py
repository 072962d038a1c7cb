"""Reads times in their many spellings, a column at once."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import polars as pl

from midwatch.triage.wording import one_line

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NUMBERS = {name: str(number) for number, name in enumerate(_MONTHS, 1)}
# CST, IST and BST each name several zones, so they are read in the user's zone.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9}
_ZONE_HOURS |= {"KST": 9, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_MONTH = rf"(?P<month>(?i:{'|'.join(_MONTHS)}))[A-Za-z]{{0,6}}\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{4})"
_ANY_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
_THEN = r"(?:[Tt_:]|,? +(?:at |@ |- )?)"
_ZONE = (
    r"(?: ?(?:UTC|GMT)?(?P<sign>[+-])(?P<zone_hour>[01][0-9]|[0-9]\b):?(?P<zone_minute>[0-5][0-9])?\b"
    rf"| ?(?P<zone>{'|'.join(_ZONE_HOURS)}|z|CST|IST|BST)\b)?"
)
_CLOCK = (
    r"(?P<half_first>上午|下午)? ?(?P<hour>[0-9]{1,2})[:时](?P<minute>[0-9]{2})分?"
    r"(?::?(?P<second>[0-9]{2})秒?(?:[.,:](?P<fraction>[0-9]{1,9}))?)?"
    r"(?:[ \u202f\u00a0]?(?P<half>[AaPp])\.?[Mm]\b\.?)?" + _ZONE
)
_YEAR_FIRST = rf"{_YEAR}[-/.年](?P<month>[0-9]{{1,2}})[-/.月]{_DAY}"
_YEAR_LAST = rf"(?P<first>[0-9]{{1,2}})(?P<mark>[-/.])(?P<middle>[0-9]{{1,2}})[-/.]{_ANY_YEAR}"

DATED_LAYOUTS = (
    rf"{_YEAR_FIRST}(?:日 ?|{_THEN}){_CLOCK}",
    rf"{_WEEKDAY}{_DAY}[-/ ]{_MONTH}[-/ ]{_ANY_YEAR}{_THEN}{_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +{_DAY},? {_YEAR}{_THEN}{_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +{_DAY},? {_CLOCK}(?: (?P<year>20[0-9]{{2}})\b)?",
    rf"{_YEAR_LAST}{_THEN}{_CLOCK}",
    rf"(?P<year>20[0-9]{{2}})(?P<month>[01][0-9])(?P<day>[0-3][0-9])[T _-]?"
    rf"(?P<hour>[0-2][0-9]):?(?P<minute>[0-5][0-9]):?(?P<second>[0-5][0-9])(?:\.(?P<fraction>[0-9]+))?{_ZONE}",
    rf"(?P<month>[01][0-9])[-/]?(?P<day>[0-3][0-9]) {_CLOCK}",
)
CLOCK_LAYOUT = _CLOCK
EPOCH_LAYOUT = r"1[0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?\b"
_LAYOUTS = (*DATED_LAYOUTS, CLOCK_LAYOUT, rf"{_YEAR_FIRST}日?")
_PARTS = {name for layout in _LAYOUTS for name in re.findall(r"\?P<(\w+)>", layout)}

_MINUTE_MS = 60_000
_DAY_MS = 86_400_000
_SPREADSHEET_DAYS_TO_1970 = 25_569
_YEAR_2100_MS = 4_102_444_800_000


def without_groups(layout: str) -> str:
    return re.sub(r"\?P<\w+>", "?:", layout)


@dataclass
class Clock:
    zone: tzinfo
    near_ms: int = field(default_factory=lambda: int(datetime.now(UTC).timestamp() * 1000))
    """Settles what a time leaves open: its year, its date, or the order of day and month."""
    assumption: tuple[str, dict[str, str]] | None = None
    """The note to give, once something had to be settled that way."""

    def read(self, texts: pl.Series) -> pl.Series:
        """Unix milliseconds, and null for what is not a time."""
        texts = texts.str.strip_chars(" \t\u00a0'\"[]")
        times = texts.str.to_datetime("%+", strict=False, time_unit="ms", time_zone="UTC").dt.epoch("ms")
        for read_quickly in (self._read_local_iso, self._read_numbers):
            if times.null_count() > texts.null_count():
                times = times.fill_null(read_quickly(texts))
        for layout in _LAYOUTS:
            pending = texts.filter(times.is_null()).drop_nulls().unique(maintain_order=True)
            if pending.is_empty():
                break
            matching = pending.filter(pending.str.contains(f"^{layout}$"))
            if not matching.is_empty():
                read = self._read_layout(matching, layout)
                times = times.fill_null(texts.replace_strict(matching, read, default=None, return_dtype=pl.Int64))
        # Placeholders such as 0001-01-01 and 1970-01-01 would stretch the evidence over decades.
        return pl.select(pl.when(times.is_between(_DAY_MS, _YEAR_2100_MS)).then(times)).to_series()

    def _read_local_iso(self, texts: pl.Series) -> pl.Series:
        """The commonest spelling in logs, at a fraction of the cost of the general layouts."""
        spaced = texts.str.replace("T", " ", literal=True).str.replace(",", ".", literal=True)
        wall = spaced.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False, time_unit="ms", cache=False)
        return pl.select(pl.when(wall.dt.year() >= 1970).then(self._from_local(pl.lit(wall)))).to_series()

    def _read_numbers(self, texts: pl.Series) -> pl.Series:
        number = pl.col("number")
        digits = texts.str.replace_all(r"[, ]([0-9]{3})\b", "$1").str.replace(",", ".", literal=True)
        # A spreadsheet shows long numbers as 1.7E+12, which has lost the time.
        rounded = texts.str.contains(r"^[0-9][.,][0-9]{0,6}[Ee]")
        epochs = [
            pl.when(number.is_between(9e8 * per_second, 4e9 * per_second)).then(number * (1000 / per_second))
            for per_second in (1, 1e3, 1e6, 1e9)
        ]
        days = pl.when(number.is_between(36_000, 70_000)).then((number - _SPREADSHEET_DAYS_TO_1970) * _DAY_MS)
        spreadsheet = self._from_local(days.round().cast(pl.Int64).cast(pl.Datetime("ms")))
        time = pl.coalesce(pl.coalesce(epochs).round().cast(pl.Int64), spreadsheet)
        numbers = pl.DataFrame({"number": digits.cast(pl.Float64, strict=False), "rounded": rounded})
        return numbers.select(pl.when(~pl.col("rounded")).then(time)).to_series()

    def _read_layout(self, texts: pl.Series, layout: str) -> pl.Series:
        parts = texts.str.extract_groups(f"^{layout}$").struct.unnest()
        parts = parts.with_columns(pl.lit(None, pl.String).alias(name) for name in _PARTS - set(parts.columns))
        near = datetime.fromtimestamp(self.near_ms / 1000, self.zone)
        year = pl.when(_number("year") < 100).then(_number("year") + 2000).otherwise(_number("year"))
        month = pl.col("month").str.to_lowercase().replace(_MONTH_NUMBERS).cast(pl.Int64)
        note = "date_assumed"
        if parts["mark"].null_count() == 0:
            note = "date_order_assumed"
            dates = [_date(year, _number("middle"), _number("first"))]
            if parts["mark"][0] != "." and (parts["first"] != parts["middle"]).any():
                dates.append(_date(year, _number("first"), _number("middle")))
        elif parts["day"].null_count():
            # Only the clock is given, so a jump back of half a day means that midnight passed.
            midnights = (_number("hour").diff().fill_null(0) < -12).cum_sum()
            dates = [pl.lit(near.date()) + pl.duration(days=midnights + shift) for shift in (0, -1, 1)]
        elif parts["year"].null_count():
            new_years = (month.diff().fill_null(0) < -6).cum_sum()
            dates = [_date(new_years + near.year + shift, month, _number("day")) for shift in (0, -1)]
        else:
            dates = [_date(year, month, _number("day"))]
        readings = [parts.select(self._combine(date)).to_series() for date in dates]
        best = min(readings, key=self._implausibility)
        if sum(reading.null_count() == best.null_count() < len(best) for reading in readings) > 1:
            first = best.is_not_null().arg_max() or 0
            date = f"{datetime.fromtimestamp(best[first] / 1000, self.zone):%Y-%m-%d}"
            self.assumption = note, {"example": one_line(texts[first], 40), "date": date}
        return best

    def _implausibility(self, times: pl.Series) -> tuple[int, int, int]:
        known = times.drop_nulls().sort()
        if known.is_empty():
            return len(times), 0, 0
        weeks_covered = (known[-1] - known[0]) // (7 * _DAY_MS)
        return times.null_count(), weeks_covered, abs(known[len(known) // 2] - self.near_ms)

    def _combine(self, date: pl.Expr) -> pl.Expr:
        half = pl.coalesce(pl.col("half").str.to_lowercase(), pl.col("half_first"))
        hour = _number("hour").fill_null(0)
        hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * half.is_in(["p", "下午"]))
        minute, second = _number("minute").fill_null(0), _number("second").fill_null(0)
        fraction = pl.col("fraction").str.pad_end(3, "0").str.head(3).cast(pl.Int64).fill_null(0)
        wall_ms = date.cast(pl.Datetime("ms")).dt.epoch("ms") + (hour * 60 + minute) * _MINUTE_MS + second * 1000
        wall_ms = pl.when(hour <= 24, minute < 60, second <= 60).then(wall_ms + fraction)
        distance = _number("zone_hour") * 60 + _number("zone_minute").fill_null(0)
        offset_minutes = pl.coalesce(
            pl.when(pl.col("sign") == "-").then(-distance).otherwise(distance),
            pl.col("zone").str.to_uppercase().replace_strict(_ZONE_HOURS, default=None, return_dtype=pl.Int64) * 60,
        )
        return pl.coalesce(wall_ms - offset_minutes * _MINUTE_MS, self._from_local(wall_ms.cast(pl.Datetime("ms"))))

    def _from_local(self, wall: pl.Expr) -> pl.Expr:
        if isinstance(self.zone, ZoneInfo):
            return wall.dt.replace_time_zone(self.zone.key, ambiguous="earliest", non_existent="null").dt.epoch("ms")
        return wall.dt.epoch("ms") - (self.zone.utcoffset(None) or timedelta()) // timedelta(milliseconds=1)


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64)


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    # Through text, since pl.date raises on an impossible date where null is wanted.
    return pl.format("{}-{}-{}", year, month, day).str.to_date("%Y-%m-%d", strict=False)
