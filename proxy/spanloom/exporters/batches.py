"""Export requests as bytes: joined without parsing, and parsed only to be cut."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spanloom.otlp.signals import SIGNALS, count


@dataclass
class Batch:
    tenant: str
    signal: str
    items: int  # spans, log records or metric points
    body: bytes


def join(batches: list[Batch]) -> Batch:
    """Protobuf reads messages set end to end as one."""
    first = batches[0]
    items = sum(batch.items for batch in batches)
    return Batch(first.tenant, first.signal, items, b"".join(batch.body for batch in batches))


def walk(batch: Batch) -> Iterator[tuple[Any, Any, Any]]:
    """Each scope's resource, the scope, and its items."""
    signal = SIGNALS[batch.signal]
    for resource in getattr(signal.request.FromString(batch.body), signal.resources):
        for scope in getattr(resource, signal.scopes):
            yield resource, scope, getattr(scope, signal.items)


def span_ids(batch: Batch) -> list[tuple[bytes, bytes]]:
    if batch.signal != "traces":
        return []
    return [(span.trace_id, span.span_id) for _, _, spans in walk(batch) for span in spans]


def cut(batch: Batch, parts: int) -> list[Batch]:
    """About that many batches, of equally many items. A metric stays whole, with all its points."""
    signal = SIGNALS[batch.signal]
    scopes = list(walk(batch))
    each = max(1, -(-sum(len(items) for _, _, items in scopes) // max(1, parts)))
    groups: list[list[Batch]] = []
    room = 0
    for resource, scope, items in scopes:
        done = 0
        while done < len(items):
            if not room:
                groups.append([])
                room = each
            taken = items[done : done + room]
            request = signal.request()
            under = getattr(request, signal.resources).add(
                resource=resource.resource, schema_url=resource.schema_url
            )
            getattr(under, signal.scopes).add(
                scope=scope.scope, schema_url=scope.schema_url, **{signal.items: taken}
            )
            groups[-1].append(
                Batch(batch.tenant, batch.signal, count(signal, taken), request.SerializeToString())
            )
            done += len(taken)
            room -= len(taken)
    return [join(group) for group in groups]
