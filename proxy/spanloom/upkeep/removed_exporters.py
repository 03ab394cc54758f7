"""Accounts for what an exporter had still to deliver when it left the config."""

import contextlib
import logging
from collections import Counter
from functools import partial

from spanloom.errors import Unavailable
from spanloom.runtime import Runtime
from spanloom.store import arrears
from spanloom.store.database import Row, Transaction

_log = logging.getLogger(__name__)


def cursors(tx: Transaction) -> list[Row]:
    return tx.query("SELECT consumer, stream, position FROM cursors")


async def write_off(runtime: Runtime, earlier_cursors: list[Row]) -> None:
    lost = await runtime.db.read(partial(_undelivered, earlier=earlier_cursors))
    with contextlib.suppress(Unavailable):  # they wait for the next start
        lost += await runtime.db.write(partial(_drop_annotations, kept=set(runtime.config.exporters)))
    for exporter, items in lost.items():
        runtime.counters.drop("exporter_removed", items)
        _log.warning(
            "the exporter `%s` has left the config or a pipeline, with %d items undelivered. Until retention "
            "takes them, they are sent if it comes back, and `spanloom resend` can send them elsewhere",
            exporter,
            items,
        )


def _undelivered(tx: Transaction, earlier: list[Row]) -> Counter[str]:
    claimed = set(tx.query(f"SELECT a.consumer, a.stream FROM {arrears.CLAIMED}"))
    lost: Counter[str] = Counter()
    sql = (
        f"SELECT COALESCE(SUM(items), 0) FROM arrears a JOIN log ON {arrears.ENTRIES} "
        "WHERE a.consumer = ? AND a.stream = ? AND a.position >= ?"
    )
    for cursor in earlier:
        if cursor[:2] not in claimed:
            lost[cursor[0]] += int(tx.query(sql, cursor)[0][0])
    return +lost


def _drop_annotations(tx: Transaction, kept: set[str]) -> Counter[str]:
    kept = kept | {cursor[0] for cursor in cursors(tx)}  # another replica's config may list them
    gone = {name for (name,) in tx.query("SELECT DISTINCT exporter FROM waiting_annotations")} - kept
    sql = "DELETE FROM waiting_annotations WHERE exporter = ?"
    return Counter({name: tx.execute(sql, (name,)) for name in gone})
