"""Clears ordinary items in bulk, so that only the others are walked attribute by attribute.

It may suspect an item for nothing. It must never clear one that the walk would change, refuse or observe.
"""

import math
from collections.abc import Sequence
from typing import Any, Final

from google.protobuf.unknown_fields import UnknownFieldSet

from spanloom.intake import views
from spanloom.intake.limits import MAX_ATTRIBUTES, MAX_NESTING
from spanloom.intake.repairs import PLAIN_KEYS
from spanloom.otlp.signals import Signal
from spanloom.sources.observed import MARKS
from spanloom_processors.content_policy.processor import ContentPolicy
from spanloom_processors.content_policy.rules import OTHER

_BATCH: Final = 128  # items screened at once; a batch that fails is screened again in parts
_PARTS: Final = 8
_SMALLEST_ATTRIBUTE: Final = 2  # bytes


class Columns:
    """The strings of many items."""

    __slots__ = ("keys", "odd", "statuses", "texts")

    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.texts: list[str] = []
        self.statuses: list[str] = []
        self.odd = False  # holds something that only the walk can judge

    def gather(self, message: Any, depth: int = 0, in_array: bool = False) -> None:
        if depth > MAX_NESTING or len(UnknownFieldSet(message)):
            self.odd = True
            return
        for field, value in message.ListFields():
            name = field.name
            if name == "key":
                self.keys.update(value[:])
            elif field.message_type:
                self.gather(value, depth + 1, in_array or name == "array_value")
            elif field.type == field.TYPE_STRING:
                texts = value[:]
                self.texts += texts
                if name == "message":
                    self.statuses += texts
                elif in_array and any(text.startswith("--") for text in texts):
                    self.odd = True
            elif name == "bytes_value" or (name == "double_value" and not math.isfinite(sum(value))):
                self.odd = True


class Screen:
    def __init__(self, signal: Signal, policies: Sequence[ContentPolicy]) -> None:
        self._request_view, self._item_view = views.columns(signal, True), views.columns(signal, False)
        self._policies = policies
        self._max_size = min(
            [MAX_ATTRIBUTES * _SMALLEST_ATTRIBUTE, *(p.strictest.max_chars for p in policies)]
        )
        self._drops_bodies = signal.name == "logs" and any(p.strictest.dropped & OTHER for p in policies)

    def clears_whole(self, body: bytes) -> bool:
        """For a small request: its items, resources and scopes at one look."""
        return len(body) <= self._max_size and self._clears(self._request_view.FromString(body))

    def suspects(self, items: Sequence[bytes]) -> list[int]:
        """The positions of the items that must be walked."""
        return self._among(items, 0, len(items), _BATCH)

    def _among(self, items: Sequence[bytes], start: int, end: int, step: int) -> list[int]:
        found: list[int] = []
        for first in range(start, end, step):
            last = min(first + step, end)
            part = items[first:last]
            if max(map(len, part)) <= self._max_size and self._clears(
                self._item_view.FromString(b"".join(part))
            ):
                continue
            if step < _PARTS or (len(found) >= 2 * step and found[-2 * step] == first - 2 * step):
                found += range(first, last)  # after a run of suspects, looking closer is wasted
            else:
                found += self._among(items, first, last, step // _PARTS)
        return found

    def _clears(self, merged: Any) -> bool:
        if self._drops_bodies:
            return False
        columns = Columns()
        columns.gather(merged)
        keys, statuses = columns.keys, columns.statuses
        if columns.odd or not MARKS.isdisjoint(keys) or not all(map(PLAIN_KEYS.__getitem__, keys)):
            return False
        if statuses and not keys.isdisjoint(("kestrel.tool_outcome", "tool.denied_by")):
            return False
        texts = "\n".join(columns.texts)
        return "\0" not in texts and all(p.leaves_alone(keys, texts, statuses) for p in self._policies)
