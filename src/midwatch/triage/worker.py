"""The child process of `analyse_isolated`."""

import sys

from midwatch.isolation.child import serve
from midwatch.triage.report import TriageError
from midwatch.triage.request import TriageRequest


def _work(request: bytes) -> bytes:
    from midwatch.triage.analysis import analyse  # by now, under the memory cap

    return analyse(TriageRequest.model_validate_json(request)).model_dump_json().encode()


if __name__ == "__main__":
    sys.exit(serve(_work, TriageError))
