"""One exporter's reading of one stream of the log."""

import asyncio
import contextlib
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from spanloom.config.model import type_of
from spanloom.errors import Unavailable
from spanloom.exporters.base import Exporter, Turn
from spanloom.store import arrears, log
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
        self._repaid: dict[tuple[str, str, int], int] = {}  # the same, for arrears
        self.finishing = False

    @property
    def destination(self) -> str:
        """The same for a lane that differs only in its exporter's or its pipeline's name."""
        options = self.exporter.options
        pipeline, _, kind = self.stream.partition("#")
        facts = (
            type_of(pipeline),
            kind,
            options.address or self.exporter.context.name,
            getattr(options, "endpoint", ""),
            sorted(getattr(options, "headers", {}).items()),  # they choose the account
            sorted(options.tenants),
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    async def run(self) -> None:
        """Deliver for ever, or once `finishing` is set, until nothing is left."""
        while True:
            await self._turn()
            finishing, seen = self.finishing, self._bell.count([self.stream])
            owed, stored, entries, more = await self._db.read(self._next)
            for arrear in owed:
                await self._repay(arrear)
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

    async def _repay(self, arrear: arrears.Arrear) -> None:
        place = max(arrear.position, self._repaid.get(arrear[:3], 0))
        while True:
            read = partial(log.read, stream=arrear.stream, after=place, max_bytes=self.exporter.read_bytes)
            if entries := [entry for entry in await self._db.read(read) if entry.id <= arrear.last_id]:
                self._caught_up.clear()
                await self._export(for_tenants(self.exporter, entries), self._turn)
            place = self._repaid[arrear[:3]] = entries[-1].id if entries else arrear.last_id
            with contextlib.suppress(Unavailable):
                await self._db.write(partial(arrears.advance, arrear=arrear, to=place))
            if not entries:
                return

    def finish(self) -> None:
        self.finishing = True
        self._bell.ring(self.stream)

    async def _turn(self) -> None:
        if self._behind:
            await self._behind._caught_up.wait()

    def _next(self, tx: Transaction) -> tuple[list[arrears.Arrear], int, list[log.Entry], bool]:
        stored = log.position(tx, *self.cursor)
        entries = log.read(tx, self.stream, max(stored, self._delivered), self.exporter.read_bytes)
        further = "SELECT 1 FROM log WHERE stream = ? AND id > ? LIMIT 1"
        more = bool(entries and tx.query(further, (self.stream, entries[-1].id)))
        return arrears.claimed_by(tx, *self.cursor), stored, entries, more


def for_tenants(exporter: Exporter, entries: Sequence[log.Entry]) -> Sequence[log.Entry]:
    tenants = exporter.options.tenants
    return [entry for entry in entries if entry.tenant in tenants] if tenants else entries
