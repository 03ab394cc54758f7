"""Keeps a cursor for each lane that a config lists, and puts the backlog of the others by.

Replicas' configs differ during a rolling change, so there a cursor goes only when none has listed it for
a while.
"""

import asyncio
import time
from collections.abc import Mapping
from functools import partial

from spanloom.errors import Unavailable
from spanloom.runtime import Runtime
from spanloom.store import log
from spanloom.store.database import Database, Row
from spanloom.upkeep.removed_exporters import write_off

GRACE = 120.0  # seconds


async def register(
    db: Database, wanted: Mapping[tuple[str, str], str], grace: float | None = None
) -> list[Row]:
    now = db.now()
    unlisted_since = (now - int(grace * 1e9) if grace else -1) if db.shared else None
    return await db.write(partial(log.register, wanted=wanted, now=now, unlisted_since=unlisted_since))


async def keep_registered(runtime: Runtime, wanted: Mapping[tuple[str, str], str]) -> None:
    since = last = time.monotonic()
    while runtime.db.shared:
        await asyncio.sleep(GRACE / 12)
        if time.monotonic() - last > GRACE / 4:  # what kept us from the store may have kept the others too
            since = time.monotonic()
        try:
            if gone := await register(
                runtime.db, wanted, GRACE if time.monotonic() - since > GRACE else None
            ):
                await write_off(runtime, gone)
        except Unavailable:
            continue
        last = time.monotonic()
