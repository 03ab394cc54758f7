"""Bounds the requests that a receiver has in hand, and knows when the last has finished."""

import asyncio
from contextlib import suppress

from spanloom.errors import Unavailable
from spanloom.receivers.options import ReceiverOptions


class InFlight:
    def __init__(self, options: ReceiverOptions) -> None:
        self.options = options
        self.requests = 0
        self.size = 0
        self.parsing = asyncio.Lock()  # large bodies take turns, since parsing one takes many times its size
        self.drained: asyncio.Event | None = None  # exists once shutdown has begun

    async def drain(self, seconds: float) -> None:
        """Take no more requests, and give those in hand this long to finish."""
        self.drained = asyncio.Event()
        if self.requests:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.drained.wait(), seconds)


class Share:
    """One request's part of the limits, for the length of a `with` block. Raises Unavailable past them."""

    __slots__ = ("_all", "_size")

    def __init__(self, in_flight: InFlight) -> None:
        self._all = in_flight
        self._size = 0

    def __enter__(self) -> "Share":
        if self._all.drained:
            raise Unavailable("the proxy is shutting down")
        if self._all.requests >= self._all.options.max_requests_in_flight:
            raise Unavailable(f"{self._all.requests} requests are in flight, which is max_requests_in_flight")
        self._all.requests += 1
        return self

    def grow(self, size: int) -> None:
        self._size += size
        self._all.size += size
        # A request that is alone always fits, or it would be retried for ever.
        if self._all.size > (limit := self._all.options.max_bytes_in_flight) and self._all.size > self._size:
            raise Unavailable(f"more than {limit} of requests are in flight, which is max_bytes_in_flight")

    def __exit__(self, *_: object) -> None:
        self._all.size -= self._size
        self._all.requests -= 1
        if self._all.drained and not self._all.requests:
            self._all.drained.set()
