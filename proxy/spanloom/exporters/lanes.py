"""One exporter's reading of one stream of the log."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence

from spanloom.errors import Unavailable
from spanloom.exporters.base import Exporter, Turn
from spanloom.store import log
from spanloom.store.database import Transaction

Export = Callable[[Sequence[log.Entry], Turn], Awaitable[None]]


class Lane:
    def __init__(
        self, exporter: Exporter, stream: str, export: Export, bell: log.Bell, behind: "Lane | None" = None
    ) -> None:
        """A lane sends only while the one that it is `behind` has caught up."""
        self.exporter = exporter
        self.stream = stream
        self.cursor = (exporter.context.name, stream)
        self._export = export
        self._bell = bell
        self._behind = behind
        self._db = exporter.context.db
        self._linger: float = exporter.options.sending_queue.batch.flush_timeout
        self._caught_up = asyncio.Event()
        self._delivered = 0  # ahead of the stored cursor while the store cannot be written
        self.finishing = False

    async def run(self) -> None:
        """Deliver for ever, or once `finishing` is set, until nothing is left."""
        while True:
            await self._turn()
            finishing, seen = self.finishing, self._bell.count([self.stream])
            stored, entries, more = await self._db.read(self._next)
            if entries:
                self._caught_up.clear()
                await self._export(for_tenants(self.exporter, entries), self._turn)
                self._delivered = entries[-1].id
            if self._delivered > stored:
                with contextlib.suppress(Unavailable):  # on a full disk, delivering is what frees it
                    await self._db.write(lambda tx: log.advance(tx, *self.cursor, self._delivered))
            if not more:
                self._caught_up.set()
                if finishing:
                    return
                await self._bell.wait([self.stream], seen)
                if not self.finishing:
                    await asyncio.sleep(self._linger)

    def finish(self) -> None:
        self.finishing = True
        self._bell.ring(self.stream)

    async def _turn(self) -> None:
        if self._behind:
            await self._behind._caught_up.wait()

    def _next(self, tx: Transaction) -> tuple[int, list[log.Entry], bool]:
        stored = log.position(tx, *self.cursor)
        entries = log.read(tx, self.stream, max(stored, self._delivered), self.exporter.read_bytes)
        further = "SELECT 1 FROM log WHERE stream = ? AND id > ? LIMIT 1"
        return stored, entries, bool(entries and tx.query(further, (self.stream, entries[-1].id)))


def for_tenants(exporter: Exporter, entries: Sequence[log.Entry]) -> Sequence[log.Entry]:
    tenants = exporter.options.tenants
    return [entry for entry in entries if entry.tenant in tenants] if tenants else entries
