from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from midwatch.datasources import times
from midwatch.datasources.times import Period, moment
from midwatch.tools.spec import ToolError
from tests.support.sources import START


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-01T12:00:00Z", "2025-03-01 12:00 UTC", "2025-03-01T13:00+01:00", " 2025-03-01 20:00 "),
        *("1740830400", "1740830400.0", "1740830400000", "1740830400000000000"),
        *("now-1h30m", "now - 90m", "-1.5h", "90m ago"),
    ],
)
def test_spellings_of_one_moment(text, monkeypatch):
    monkeypatch.setattr(times, "now_ms", lambda: START + 90 * times.MINUTE_MS)
    assert moment(text, "Asia/Shanghai") == START


def test_a_time_of_day_is_the_latest_one():
    for hour in range(24):
        read = moment(f"{hour}:26", "Asia/Shanghai")
        assert times.iso(read, "Asia/Shanghai")[11:] == f"{hour:02}:26:00+08:00"
        assert -6 * times.MINUTE_MS < times.now_ms() - read < times.DAY_MS


@given(
    st.lists(st.sampled_from([*"019:.-+ TZmw²\0", "now", "99999999", "2025-03-01", "0001-01-01"]), max_size=8).map(
        "".join
    )
)
def test_any_text_is_a_time_or_a_clear_error(text):
    try:
        assert times.iso(moment(text, "Europe/Berlin"), "Europe/Berlin") > "1970"
    except ToolError as error:
        assert "is not a time" in str(error)


@given(st.integers(1, 10**9), st.integers(1, 100))
def test_slices_are_about_equal_and_cover_the_period(length, count):
    slices = Period(START, START + length).slices(count)
    assert 1 <= len(slices) <= count
    assert all(each.start_ms % 1000 == 0 < each.length_ms for each in slices)
    assert all(abs(each.length_ms - slices[0].length_ms) <= 1000 for each in slices)
    assert all(first.end_ms == second.start_ms for first, second in pairwise(slices))
    assert (slices[0].start_ms, slices[-1].end_ms) == (START, START + length)
