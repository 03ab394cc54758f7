"""Alerts, as the exporters that deliver them read them from the log."""

from collections.abc import Iterator, Sequence

from spanloom.store.log import Entry, decode_records
from spanloom_processors import ids
from spanloom_processors.records import Alert


def alerts_in(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Alert]]:
    for entry in entries:
        for record in decode_records(entry.payload):
            if isinstance(record, Alert):
                yield entry, record


def alert_id(tenant: str, alert: Alert) -> str:
    """The same on every delivery, so that a receiver can tell a repeat."""
    key = f"{alert.rule} {alert.level} {alert.time} {alert.span_id.hex()}"
    return ids.span_id(ids.scope(tenant, alert.session), key).hex()
