"""OTLP over HTTP, read back from Phoenix before the cursor moves.

Phoenix answers 200 on putting spans in a queue in its memory, which it works through in order. So once the
last span of a request can be read, the others have been stored or lost, and one look at each tells which.
A span is held to be lost only when a probe that was sent after it has been stored: a Phoenix that is slow,
hung or storing nothing at all is waited for, however long that takes.
"""

import asyncio
import contextlib
import logging
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, ClassVar

from spanloom.exporters import batches
from spanloom.exporters.base import Turn
from spanloom.exporters.batches import Batch
from spanloom.exporters.failures import Expired, NotStored, Refused, TryLater
from spanloom.exporters.options import ExporterOptions
from spanloom.exporters.otlp_http import OtlpHttp, OtlpHttpOptions
from spanloom.exporters.phoenix_annotations import Annotations
from spanloom.exporters.phoenix_api import LOOKUPS, PhoenixApi
from spanloom.shapes import wire
from spanloom.store.log import Entry
from spanloom_processors.options import about

logger = logging.getLogger(__name__)

_PATIENCE = 1.5  # seconds to wait for a request's last span, and for each span before it:
_PATIENCE_PER_SPAN = 0.04
_PROBE_PATIENCE = 5.0
_FIRST_LOOK, _SLOWEST_LOOK = 0.15, 1.0

Spans = dict[bytes, Batch]  # by span id, each as a request of its own


class PhoenixOptions(OtlpHttpOptions, frozen=True, kw_only=True):
    window: Annotated[int, about("The most spans that are sent and not yet read back.", ge=2)] = 200
    max_tries: Annotated[int, about("Set a span aside once Phoenix has lost it this often.", ge=2)] = 3
    annotations: Annotated[bool, about("Show alerts as annotations on the turn and the session.")] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.encoding != "proto":
            raise ValueError("Phoenix takes only `encoding: proto`")


@dataclass
class _Flight:
    spans: Spans
    failures: int  # the retrier's count once they were sent; a higher one means Phoenix was away since


class Phoenix(OtlpHttp):
    options_type: ClassVar[type[ExporterOptions]] = PhoenixOptions
    signals = ("traces",)
    takes_alerts = True
    read_bytes = 256 * 2**10
    options: PhoenixOptions

    async def open(self) -> None:
        await super().open()
        self.api = PhoenixApi(self.client, self.options.endpoint or self.options.traces_endpoint)
        self._annotations = Annotations(self, self.api)
        self._recognised = self._warned = False

    async def export_alerts(self, entries: Sequence[Entry], turn: Turn) -> None:
        if self.options.annotations:
            await self._annotations.add(entries)

    def chores(self) -> list[Callable[[], Awaitable[None]]]:
        return [self._annotations.run]

    async def finish(self) -> None:
        await self._annotations.try_due(at_most=2**31)

    async def send(self, batch: Batch) -> None:
        (await self.post(batch)).check(retry_server_errors=True)  # Phoenix ignores a span that it has

    async def export(self, signal: str, entries: Sequence[Entry], turn: Turn) -> None:
        """Half the window is sent ahead while the other half is confirmed, so Phoenix never idles."""
        flights: deque[_Flight] = deque()
        half = self.options.window // 2
        async for request in self.requests(signal, entries):
            for part in batches.cut(request, -(-request.items // half)):
                await turn()
                singles = batches.cut(part, part.items)
                spans = {batches.span_ids(single)[0][1]: single for single in reversed(singles)}
                if len(spans) < len(singles):  # Phoenix keeps the first span of an id
                    self.context.counters.drop("export_repeated_span_id", len(singles) - len(spans))
                flights.append(
                    _Flight(await self._send(dict(reversed(spans.items()))), self.retrier.failures)
                )
                if len(flights) > 1:
                    await self._confirm(flights.popleft())
        while flights:
            await self._confirm(flights.popleft())

    async def _send(self, spans: Spans) -> Spans:
        """Return those that Phoenix acknowledged. The others are set aside."""
        request = batches.join(list(spans.values()))
        try:
            await self.retrier.insist(partial(self.send, request))
        except Refused as why:
            if len(spans) == 1 or isinstance(why, Expired):
                await self.give_up(request, why)
                return {}
            pairs, middle = list(spans.items()), len(spans) // 2
            return await self._send(dict(pairs[:middle])) | await self._send(dict(pairs[middle:]))
        return spans

    async def _confirm(self, flight: _Flight) -> None:
        try:
            if flight.spans and await self._can_confirm(flight):
                await self._see_stored(flight)
        except Expired as why:
            await self.give_up(batches.join(list(flight.spans.values())), why)

    async def _can_confirm(self, flight: _Flight) -> bool:
        """Another OTLP backend, or a gateway that passes only traces, has nothing to read back from."""
        if not self._recognised:
            self._recognised = await self.retrier.insist(self.api.is_there)
        if not self._recognised:
            if not self._warned:
                message = "exporter %s: Phoenix's API is not at %s, so delivery cannot be confirmed"
                logger.warning(message, self.context.name, self.options.address)
                self._warned = True
            self.context.counters.add(
                "spanloom_exporter_unconfirmed_spans", len(flight.spans), exporter=self.context.name
            )
            self.count_sent("traces", len(flight.spans))
        return self._recognised

    async def _see_stored(self, flight: _Flight) -> None:
        losses = 0
        while flight.spans:
            await self._watch(flight)
            if flight.spans and self.retrier.failures == flight.failures:
                await self._pass_probe(next(iter(flight.spans.values())).tenant)
                await self._strike_stored(flight)
            if not flight.spans:
                return
            losses += self.retrier.failures == flight.failures  # a restart is not the span's fault
            if losses >= self.options.max_tries:
                why = NotStored(f"Phoenix acknowledged it {losses} times and did not store it")
                return await self.give_up(batches.join(list(flight.spans.values())), why)
            self.context.counters.add(
                "spanloom_exporter_resent_spans", len(flight.spans), exporter=self.context.name
            )
            # A span that Phoenix cannot decode takes the rest of its request with it, so suspects go alone.
            groups = [{key: span} for key, span in flight.spans.items()] if losses else [flight.spans]
            flight.spans = {key: span for group in groups for key, span in (await self._send(group)).items()}
            flight.failures = self.retrier.failures

    async def _watch(self, flight: _Flight) -> None:
        """Strike spans off for as long as Phoenix goes on storing them."""
        while before := len(flight.spans):
            await self._wait_for(next(reversed(flight.spans)), _PATIENCE + _PATIENCE_PER_SPAN * before)
            await self._strike_stored(flight)
            if len(flight.spans) == before:
                return

    async def _wait_for(self, span_id: bytes, patience: float) -> bool:
        deadline, pause = time.monotonic() + patience, _FIRST_LOOK
        while time.monotonic() < deadline:
            await asyncio.sleep(pause)
            if not await self._absent([span_id]):
                return True
            pause = min(pause * 1.5, _SLOWEST_LOOK)
        return False

    async def _absent(self, span_ids: list[bytes]) -> list[bytes]:
        absent = []
        for start in range(0, len(span_ids), LOOKUPS):
            absent += await self.retrier.insist(partial(self.api.absent, span_ids[start : start + LOOKUPS]))
        return absent

    async def _strike_stored(self, flight: _Flight) -> None:
        absent = await self._absent(list(flight.spans))
        if len(absent) < len(flight.spans):
            self.count_sent("traces", len(flight.spans) - len(absent))
            flight.spans = {span_id: flight.spans[span_id] for span_id in absent}

    async def _pass_probe(self, tenant: str) -> None:
        """Return when Phoenix has dealt with all that it was sent so far."""
        trace_id, span_id, now = os.urandom(16), os.urandom(8), time.time_ns()
        span = wire.span(trace_id, span_id, b"", now, now, wire.name("spanloom probe"))
        probe = Batch(tenant, "traces", 1, wire.field(1, wire.field(2, span)))

        async def attempt() -> None:
            with contextlib.suppress(Refused):
                await self.send(probe)
            deadline = time.monotonic() + _PROBE_PATIENCE
            while time.monotonic() < deadline:
                await asyncio.sleep(2 * _FIRST_LOOK)
                if not await self.api.absent([span_id]):
                    return
            raise TryLater(f"{self.options.address} acknowledges spans but is not storing them")

        await self.retrier.insist(attempt)
        with contextlib.suppress(TryLater):
            await self.api.delete_trace(trace_id)
