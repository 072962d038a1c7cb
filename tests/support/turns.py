"""For tests that drive the inbox themselves, with no server to start its turns."""

from midwatch.sessions.inbox import TurnKey
from midwatch.sessions.models import SessionRow


def running_turn(tx, session_id):
    seq = tx.get(SessionRow, session_id).turn_seq
    return TurnKey(session_id, seq) if seq else None
