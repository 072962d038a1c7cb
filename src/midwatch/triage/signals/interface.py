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


class Signal(Protocol):
    def likely_onsets(self) -> list[int]:
        """The few times at which this signal looks most like something beginning."""

    def compare(self, starts: list[int]) -> Finding | None:
        """The strongest change from normal that begins at one of these times."""


def strongest(findings: list[Finding | None]) -> Finding | None:
    return max((found for found in findings if found), key=lambda found: found.strength, default=None)
