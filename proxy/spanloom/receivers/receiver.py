"""What one receiver's HTTP and gRPC listeners share."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from spanloom.intake.intake import Intake, Receipt
from spanloom.receivers.counting import check_item_count
from spanloom.receivers.density import ALWAYS_FITS, check_density
from spanloom.receivers.in_flight import InFlight
from spanloom.receivers.replies import Failure, failure
from spanloom.runtime import Runtime


@dataclass(frozen=True)
class Receiver:
    runtime: Runtime
    name: str
    intake: Intake
    in_flight: InFlight

    def accept(self, signal: str, body: bytes, tenant: str) -> Awaitable[Receipt]:
        check_item_count(body)
        if len(body) > ALWAYS_FITS:
            return self._accept_large(signal, body, tenant)
        return self.intake.accept(signal, body, tenant)

    async def _accept_large(self, signal: str, body: bytes, tenant: str) -> Receipt:
        async with self.in_flight.parsing:
            await asyncio.to_thread(check_density, signal, body)
            return await self.intake.accept(signal, body, tenant)

    def failure(self, error: BaseException, transport: str) -> Failure:
        """Count a request that was not taken, and say why."""
        failed = failure(error, self.name)
        labels = {"receiver": self.name, "transport": transport, "reason": failed.reason}
        self.runtime.counters.add("spanloom_receiver_refused_requests", 1, **labels)
        return failed
