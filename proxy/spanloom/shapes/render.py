"""From records to a serialized OTLP export request."""

from collections.abc import Iterable
from typing import Any, Literal

from spanloom.otlp.wire import varint
from spanloom.shapes import attributes
from spanloom.shapes.base import Shape
from spanloom.shapes.compact import Compact
from spanloom.shapes.kestrel import Kestrel
from spanloom.shapes.wire import field
from spanloom_processors.events import Origin

ShapeName = Literal["compact", "kestrel"]

_SHAPES: dict[ShapeName, Shape] = {"compact": Compact(), "kestrel": Kestrel()}
_SCOPE = field(1, field(1, b"spanloom"))


def render(records: Iterable[Any], shape: ShapeName, tenant: str) -> tuple[bytes, int]:
    """The request, and how many spans it holds. Requests may be joined end to end to make one."""
    drawers = _SHAPES[shape].draw
    by_origin: dict[Origin, list[bytes]] = {}
    for record in records:
        draw = drawers.get(type(record))
        if draw and not record.observed and (spans := draw(record, tenant)):
            by_origin.setdefault(record.origin, []).extend(spans)
    parts: list[bytes] = []
    for origin, spans in by_origin.items():  # lengths are worked out first, so that spans are copied once
        size = sum(map(len, spans))
        head = attributes.resource(origin) + b"\x12" + varint(len(_SCOPE) + size) + _SCOPE
        parts.append(b"\n" + varint(len(head) + size) + head)
        parts += spans
    return b"".join(parts), len(parts) - len(by_origin)
