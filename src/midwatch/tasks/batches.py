"""When a command's output is passed on, and how much of it."""

from dataclasses import dataclass

WINDOW_SECONDS = 0.5
BURST = 5
REFILL_SECONDS = 30
LONGEST_HELD_LINE = 64 * 1024


@dataclass
class Pace:
    """A token bucket: a few batches can follow each other quickly, and after that one every REFILL_SECONDS."""

    full_at: float = 0

    def delay(self, now: float) -> float:
        """How long to gather output that has just begun to arrive."""
        return max(WINDOW_SECONDS, self.full_at - (BURST - 1) * REFILL_SECONDS - now)

    def spend(self, now: float) -> None:
        self.full_at = max(self.full_at, now) + REFILL_SECONDS


def whole_lines(output: bytes, *, still_growing: bool) -> bytes:
    """Half a line could hold half a secret, which can't be recognised. It waits, unless no more of it comes."""
    lines, newline, rest = output.rpartition(b"\n")
    return lines + newline if still_growing and len(rest) < LONGEST_HELD_LINE else output
