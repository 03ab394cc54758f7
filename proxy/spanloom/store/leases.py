"""One owner at a time for work that replicas must not do side by side."""

import time
import uuid

from spanloom.store.database import Database, Transaction

TERM = 10 * 10**9
RENEW_AFTER = 3 * 10**9


class Leases:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._owner = uuid.uuid4().hex
        self._renewed: dict[str, int] = {}

    async def holds(self, name: str) -> bool:
        """Take or renew the lease if that is possible. Ask at least every few seconds, to keep it."""
        if not self._db.shared or time.monotonic_ns() - self._renewed.get(name, -TERM) < RENEW_AFTER:
            return True
        asked = time.monotonic_ns()
        if not await self._db.write(lambda tx: self._take(tx, name)):
            return False
        self._renewed[name] = asked
        return True

    def _take(self, tx: Transaction, name: str) -> bool:
        now = time.time_ns()
        return bool(
            tx.execute(
                "INSERT INTO leases (name, owner, expires) VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE "
                "SET owner = excluded.owner, expires = excluded.expires "
                "WHERE leases.owner = excluded.owner OR leases.expires < ?",
                (name, self._owner, now + TERM, now),
            )
        )
