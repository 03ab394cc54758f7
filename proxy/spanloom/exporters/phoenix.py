"""OTLP over HTTP, paced to what Phoenix stores and read back before the cursor moves."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, ClassVar

from spanloom.exporters import batches
from spanloom.exporters.base import Turn
from spanloom.exporters.batches import Batch
from spanloom.exporters.failures import Expired
from spanloom.exporters.options import ExporterOptions
from spanloom.exporters.otlp_http import OtlpHttp, OtlpHttpOptions
from spanloom.exporters.phoenix_annotations import Annotations
from spanloom.exporters.phoenix_api import PhoenixApi
from spanloom.exporters.phoenix_confirming import Flight
from spanloom.store.log import Entry
from spanloom_processors.options import about

logger = logging.getLogger(__name__)


class PhoenixOptions(OtlpHttpOptions, frozen=True, kw_only=True):
    window: Annotated[int, about("The most spans that are sent and not yet read back.", ge=2)] = 1000
    max_tries: Annotated[int, about("Set a span aside once Phoenix has lost it this often.", ge=2)] = 3
    annotations: Annotated[bool, about("Show alerts as annotations on the turn and the session.")] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoding != "proto":
            raise ValueError("Phoenix takes only `encoding: proto`")


class Phoenix(OtlpHttp):
    options_type: ClassVar[type[ExporterOptions]] = PhoenixOptions
    signals = ("traces",)
    takes_alerts = True
    read_bytes = 512 * 2**10
    options: PhoenixOptions

    async def open(self) -> None:
        await super().open()
        self.api = PhoenixApi(self.client, self.options.endpoint or self.options.traces_endpoint)
        self._annotations = Annotations(self, self.api)
        self._warned = False

    async def export_alerts(self, entries: Sequence[Entry], turn: Turn) -> None:
        if self.options.annotations:
            await self._annotations.add(entries)

    def chores(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._annotations.run]

    async def finish(self) -> None:
        await self._annotations.try_due(at_most=2**31)

    async def send(self, batch: Batch) -> None:
        (await self.post(batch)).check_otlp()

    async def export(self, signal: str, entries: Sequence[Entry], turn: Turn) -> None:
        """Half the window is sent ahead while the other half is confirmed, so Phoenix never idles."""
        flights: deque[Flight] = deque()
        half = self.options.window // 2
        async for request in self.requests(signal, entries):
            for part in batches.cut(request, -(-request.items // half)):
                await turn()
                flights.append(Flight(self, self.api, part))
                await flights[-1].send()
                if len(flights) > 1:
                    await self._confirm(flights.popleft())
        while flights:
            await self._confirm(flights.popleft())

    async def _confirm(self, flight: Flight) -> None:
        if not flight.spans:
            return
        try:
            if await self.retrier.insist(self.api.is_there):
                await flight.confirm(self.options.max_tries)
            else:
                self._leave_unconfirmed(len(flight.spans))
        except Expired as why:
            await flight.give_up(why)

    def _leave_unconfirmed(self, spans: int) -> None:
        """Another OTLP backend, or a gateway that passes only traces, has nothing to read back from."""
        if not self._warned:
            message = "exporter %s: Phoenix's API is not at %s, so delivery cannot be confirmed"
            logger.warning(message, self.context.name, self.options.address)
            self._warned = True
        self.count("spanloom_exporter_unconfirmed_spans", spans)
        self.count_sent("traces", spans)
