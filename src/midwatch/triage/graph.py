"""Who calls whom."""

from collections import defaultdict
from collections.abc import Iterable


class CallGraph:
    def __init__(self, calls: Iterable[tuple[str, str]]) -> None:
        self.callees: defaultdict[str, set[str]] = defaultdict(set)
        self.callers: defaultdict[str, set[str]] = defaultdict(set)
        for caller, callee in calls:
            if caller != callee:
                self.callees[caller].add(callee)
                self.callers[callee].add(caller)
        self.services = frozenset(self.callees) | frozenset(self.callers)

    def below(self, service: str) -> set[str]:
        """All that a service depends on, directly or not."""
        found: set[str] = set()
        waiting = [service]
        while waiting:
            fresh = self.callees[waiting.pop()] - found
            found |= fresh
            waiting += fresh
        return found - {service}
