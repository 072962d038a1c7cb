"""What ranking needs from a signal, whatever it is measured from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from midwatch.triage.report import Evidence, Language

Times = NDArray[np.int64]
Values = NDArray[np.float64]
Flags = NDArray[np.bool_]

Family = Literal["saturation", "latency", "outbound", "errors", "steps", "own_time", "transit", "change", "other"]

INCIDENT_MS = 15 * 60_000
"""How much of what follows the onset is taken as the incident, unless samples are too far apart for that."""
LEADS_MS = (0, 30_000, 60_000, 90_000)
"""Trouble starts a little before anyone notes the time, and reaches each signal at its own pace."""
LONGEST_LEAD_MS = 5 * 60_000
_LONGEST_LAG_MS = 2 * 60_000


@dataclass(frozen=True)
class Delay:
    """How much slower something became."""

    amount: float
    unit: str
    """Either "ms" or, where the unit is not known, nothing."""
    tail: float | None = None
    """For a percentile, the share of requests above it."""

    @staticmethod
    def of(amount: float, unit: str, tail: float | None = None) -> "Delay":
        return Delay(amount * (1000 if unit == "s" else 1), "ms" if unit in ("ms", "s") else "", tail)


@dataclass(frozen=True)
class Finding:
    service: str
    family: Family
    strength: float
    """About 1 for a change that is just clear, and up to about 5."""
    start_ms: int
    describe: Callable[[Language], Evidence]
    from_metric: bool = False
    fleeting: bool = False
    """Back to normal before the evidence ends, or seen in its last sample only."""
    caller: str = ""
    """For transit time, the other end."""
    delay: Delay | None = None


class Signal(Protocol):
    def likely_onsets(self) -> list[int]:
        """The few times at which this signal looks most like something beginning."""

    def compare(self, starts: list[int]) -> Finding | None:
        """The strongest change from normal that begins at one of these times."""

    def starts_near(self, at_ms: int) -> list[int]:
        """The starts worth trying when somebody gives this time."""
        own = [onset for onset in self.likely_onsets() if -LONGEST_LEAD_MS <= onset - at_ms <= _LONGEST_LAG_MS]
        return [at_ms - lead for lead in LEADS_MS] + own


def strongest(findings: list[Finding | None]) -> Finding | None:
    return max((found for found in findings if found), key=lambda found: found.strength, default=None)
