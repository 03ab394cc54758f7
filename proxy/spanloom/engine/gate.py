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
        self._reported = False
        self._review_at = max_backlog
        self.logged = 0  # bytes, since the start
        self.disk_full = False
        self.closed = ""  # the reason

    @property
    def review_due(self) -> bool:
        """So much has been logged that a backlog may have reached the cap."""
        return self.logged >= self._review_at

    async def review(self, *, afresh: bool = False) -> None:
        """Cheap, unless there is cause to add up the backlogs."""
        self.disk_full = not self._db.has_room()
        if not (afresh or self.disk_full or self.closed or self.review_due or self._db.shared):
            return
        if self.disk_full and not self.closed:
            self.closed = self._reason("", 0)  # at once, or new data would take the space just released
        with contextlib.suppress(Unavailable):
            logged, backlogs = self.logged, await self._db.read(log.backlogs)
            size, holder = max(((own.size, name) for name, own in backlogs.items()), default=(0, ""))
            self._capped = size >= self._cap * (_REOPEN_AT if self._capped else 1)
            self._review_at = logged + max(self._cap - size, math.ceil(self._cap / 100))
            self.closed = self._reason(holder, size)
        if self.closed and not self._reported:
            _log.error("new data is refused: %s", self.closed)
        elif self._reported and not self.closed:
            _log.info("there is room for new data again")
        self._reported = bool(self.closed)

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
