"""OTLP's protobuf encoding of the few things that our spans hold.

A span is a join of byte strings, most of them constant or cached, which is several times quicker than
building messages. Whatever a record holds, the result is a span that Phoenix can store.
"""

import math
import struct
from collections.abc import Callable
from functools import lru_cache

from spanloom.otlp.wire import delimited, varint

_CACHED_BELOW = 2048
_MAX_TIME = 2**63 - 1
_MAX_COUNT = 2**40  # Phoenix's sums of token counts overflow at 2**63

# Trace id, span id, kind INTERNAL, start and end, each after its tag; then the parent's id.
_ROOT = struct.Struct("<2s16s2s8s3sQ1sQ").pack
_CHILD = struct.Struct("<2s16s2s8s3sQ1sQ2s8s").pack
_DOUBLE = struct.Struct("<d").pack


def field(number: int, content: bytes) -> bytes:
    """A string, or a message within a message."""
    return delimited(varint(number << 3 | 2), content)


class _Table(dict[int, bytes]):
    """Remembers a function's results for small numbers."""

    def __init__(self, make: Callable[[int], bytes]) -> None:
        self._make = make

    def __missing__(self, number: int) -> bytes:
        made = self._make(number)
        if 0 <= number < _CACHED_BELOW:
            self[number] = made
        return made


def utf8(text: str) -> bytes:
    return text.replace("\0", "\ufffd").encode()  # PostgreSQL, under Phoenix, cannot store a NUL


def _attribute(key: str, value: bytes, number: int = 9) -> bytes:
    return field(number, field(1, key.encode()) + field(2, value))


def resource_text(key: str, value: str) -> bytes:
    return _attribute(key, field(1, utf8(value)), 1) if value else b""


def flag(key: str, value: bool) -> bytes:
    return _attribute(key, b"\x10\x01" if value else b"\x10\x00")


@lru_cache(maxsize=256)
def text(key: str) -> Callable[[str], bytes]:
    """Makes the encoder of one string attribute, which leaves an empty value out."""
    heads = _Table(lambda size: _attribute(key, field(1, bytes(size)))[:-size])

    def encode(value: str) -> bytes:
        if not value:
            return b""
        data = utf8(value)
        return heads[len(data)] + data

    return encode


def count(key: str) -> Callable[[int], bytes]:
    heads = _Table(lambda size: _attribute(key, b"\x18" + bytes(size))[:-size])

    def encode(value: int) -> bytes:
        data = varint(value if 0 <= value <= _MAX_COUNT else max(0, min(value, _MAX_COUNT)))
        return heads[len(data)] + data

    return _Table(encode).__getitem__


def real(key: str) -> Callable[[float], bytes]:
    head = _attribute(key, b"\x21" + bytes(8))[:-8]
    return lambda value: head + _DOUBLE(value) if math.isfinite(value) else b""


def name(value: str) -> bytes:
    return field(5, utf8(value))


OK = field(15, b"\x18\x01")


def error(message: str) -> bytes:
    return field(15, field(2, utf8(message)) + b"\x18\x02")


_SPAN = _Table(lambda size: b"\x12" + varint(size))


def span(trace_id: bytes, span_id: bytes, parent_id: bytes, start: int, end: int, rest: bytes) -> bytes:
    """One of a scope's spans. `rest` is its name, attributes and status."""
    if not 0 <= start <= end <= _MAX_TIME:
        start = max(0, min(start, _MAX_TIME))
        end = max(start, min(end, _MAX_TIME))
    if parent_id and parent_id != span_id:
        head = _CHILD(
            b"\n\x10", trace_id, b"\x12\x08", span_id, b"0\x019", start, b"A", end, b'"\x08', parent_id
        )
    else:
        head = _ROOT(b"\n\x10", trace_id, b"\x12\x08", span_id, b"0\x019", start, b"A", end)
    return _SPAN[len(head) + len(rest)] + head + rest
