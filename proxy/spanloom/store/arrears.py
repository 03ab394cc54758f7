"""The backlogs of cursors that have left the config.

A cursor with the same name, or the same destination, takes such a backlog on. Until one does, it holds up
neither senders nor retention. What was logged in between is not owed: nobody asked for it to be exported.
"""

from typing import NamedTuple

from spanloom.store.database import Transaction

CLAIMED = (
    "arrears a JOIN cursors c ON (c.consumer = a.consumer AND c.stream = a.stream) "
    "OR (c.destination = a.destination AND a.destination <> '')"
)
ENTRIES = "log.stream = a.stream AND log.id > a.position AND log.id <= a.last_id"


class Arrear(NamedTuple):
    consumer: str
    stream: str
    last_id: int
    position: int


def leave(tx: Transaction, consumer: str, stream: str, end: int) -> None:
    """Call it before the cursor is deleted."""
    tx.execute(
        "INSERT INTO arrears SELECT consumer, stream, destination, position, CAST(? AS BIGINT) FROM cursors "
        "WHERE consumer = ? AND stream = ? AND position < ?",
        (end, consumer, stream, end),
    )


def prune(tx: Transaction) -> None:
    tx.execute(f"DELETE FROM arrears AS a WHERE NOT EXISTS (SELECT 1 FROM log WHERE {ENTRIES})")


def claimed_by(tx: Transaction, consumer: str, stream: str) -> list[Arrear]:
    rows = tx.query(
        f"SELECT a.consumer, a.stream, a.last_id, a.position FROM {CLAIMED} "
        "WHERE c.consumer = ? AND c.stream = ? ORDER BY a.last_id",
        (consumer, stream),
    )
    return [Arrear(*row) for row in rows]


def advance(tx: Transaction, arrear: Arrear, to: int) -> None:
    where = "consumer = ? AND stream = ? AND last_id = ? AND position < ?"
    tx.execute(f"UPDATE arrears SET position = ? WHERE {where}", (to, *arrear[:3], to))
    prune(tx)
