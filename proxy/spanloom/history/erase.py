"""Removes whole sessions from history."""

from collections.abc import Sequence

from spanloom.history import rollups
from spanloom.store.database import Transaction

_TABLES = ("units", "turn_rollups", "session_totals", "alerts", "stops")
_AT_ONCE = 1000


def erase(tx: Transaction, session_nos: Sequence[int]) -> None:
    """Their rows go, and every total reads as if they had never been. The engine's own tables are left."""
    tx.lock(["history"])
    for done in range(0, len(session_nos), _AT_ONCE):
        which = f"session_no IN ({', '.join(f'{no:d}' for no in session_nos[done : done + _AT_ONCE])})"
        rollups.subtract(tx, which)
        for table in _TABLES:
            tx.execute(f"DELETE FROM {table} WHERE {which}")
