"""Turns new data away while there is no room for it, since undelivered data is never evicted."""

import contextlib
import logging
import math

from spanloom.errors import Unavailable
from spanloom.store import log
from spanloom.store.database import Database

RETRY_AFTER = 5
_REOPEN_AT = 0.9  # of the cap, so that readiness does not change with every batch
_log = logging.getLogger(__name__)


class Gate:
    def __init__(self, db: Database, max_backlog: int) -> None:
        self._db = db
        self._cap = max_backlog
        self._capped = False
        self.allowance = max_backlog  # bytes that may be logged before a backlog can have reached the cap
        self.disk_full = False
        self.closed = ""  # the reason

    async def review(self, *, afresh: bool = False) -> None:
        """Cheap, unless there is cause to add up the backlogs."""
        was_closed = bool(self.closed)
        self.disk_full = not self._db.has_room()
        if afresh or self.disk_full or was_closed or self.allowance <= 0 or self._db.shared:
            if self.disk_full and not was_closed:
                self.closed = self._reason("", 0)  # at once, or new data would take the space just released
            with contextlib.suppress(Unavailable):
                backlogs = await self._db.read(log.backlogs)
                size, holder = max(((own.size, name) for name, own in backlogs.items()), default=(0, ""))
                self._capped = size >= self._cap * (_REOPEN_AT if self._capped else 1)
                self.allowance = max(self._cap - size, math.ceil(self._cap / 100))
                self.closed = self._reason(holder, size)
        if self.closed and not was_closed:
            _log.error("new data is refused: %s", self.closed)
        elif was_closed and not self.closed:
            _log.info("there is room for new data again")

    def _reason(self, holder: str, size: int) -> str:
        backlog = f"the exporter `{holder}` has {size:,} bytes still to deliver"
        ways_on = "mend its backend, or take it out of the config to give that data up"
        if self.disk_full:
            full = f"the disk of {self._db.location} is full or cannot be written"
            if size:
                return f"{full}, and {backlog}. Free some space, {ways_on}"
            return f"{full}. Free some space, or lower service.storage.retention.history_size"
        if self._capped:
            return f"{backlog}, and service.storage.max_backlog is {self._cap}. Raise that, {ways_on}"
        return ""
