"""The contract between intake and an adapter."""

from typing import Any

from msgspec import Struct

from spanloom_processors.events import Event

Attributes = dict[str, Any]
"""Values are str, bool, int, float, list or dict. Bytes and empty values are left out."""


class BadItem(Exception):
    """This item cannot be used; the rest of its request is kept. Neither text may quote content."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason  # the counter's label


class Ignored(Exception):
    """This item is ours and means nothing to us. It is counted under the reason, and is no error."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


class Scope:
    """The resource and instrumentation scope that a run of items came under."""

    __slots__ = ("memo", "name", "resource")

    def __init__(self, resource: Attributes, name: str = "") -> None:
        self.resource = resource
        self.name = name
        self.memo: dict[Any, Any] = {}  # for adapters: what they worked out from it


class Item(Struct, gc=False):
    """A span or a log record."""

    scope: Scope
    name: str  # a log's is its `event.name` attribute, else its event name, else ""
    attributes: Attributes
    start: int  # never 0. A log has its time, else its observed time, else its arrival
    end: int  # never before `start`
    trace_id: bytes = b""
    span_id: bytes = b""
    parent_id: bytes = b""
    failed: bool = False  # status ERROR
    status_message: str = ""
    events: list[tuple[str, Attributes]] | None = None  # a span's events, by name


class Source:
    """A dialect that the proxy consumes: its items become events and are never forwarded."""

    span_prefixes: tuple[str, ...] = ()
    """It takes the spans whose names start with one of these."""
    log_prefixes: tuple[str, ...] = ()

    def owns(self, scope: Scope, signal: str) -> bool:
        """Whether it takes every item of this signal under this scope, whatever its name."""
        return False

    def span(self, item: Item) -> list[Event]:
        """May raise `BadItem` or `Ignored`, as may `log`."""
        raise Ignored("agent_internal")

    def log(self, item: Item) -> list[Event]:
        raise Ignored("agent_internal")
