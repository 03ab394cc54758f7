"""Lifecycle spans, gathered into OTLP requests."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Final

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import ScopeSpans

Attributes = dict[str, str | int | bool | None]
"""None and "" are left out."""

# A live request waits for at most one of these, so they are small.
_BATCH_SPANS: Final = 512
_BATCH_CHARS: Final = 2**20
_LONGEST_VALUE: Final = 2**20  # far past any policy's cut, so that the proxy masks before it cuts


class Batcher:
    def __init__(self, send: Callable[[bytes], None], user: str) -> None:
        self._send = send
        self._user = user
        self._begin()

    def _begin(self) -> None:
        self._request = ExportTraceServiceRequest()
        self._scopes: dict[str, ScopeSpans] = {}
        self._spans = self._chars = 0

    def add(self, project: str, event: str, key: str, start: int, end: int, attributes: Attributes) -> None:
        """`key` tells this event from others of its kind in the session: the same one gives the same id."""
        digest = blake2b(f"{attributes['session.id']}\0{event}\0{key}".encode(), digest_size=16).digest()
        scope = self._scopes.get(project) or self._scope(project)
        add = scope.spans.add(
            trace_id=digest,
            span_id=digest[:8],
            name="lifecycle." + event,
            start_time_unix_nano=start,
            end_time_unix_nano=end,
        ).attributes.add
        for name, value in attributes.items():
            if isinstance(value, str):
                if value:
                    add(key=name).value.string_value = text = value[:_LONGEST_VALUE]
                    self._chars += len(text)
            elif isinstance(value, bool):
                add(key=name).value.bool_value = value
            elif value is not None:
                add(key=name).value.int_value = value
        self._spans += 1
        if self._spans >= _BATCH_SPANS or self._chars >= _BATCH_CHARS:
            self.flush()

    def flush(self) -> None:
        if self._spans:
            self._send(self._request.SerializeToString())
            self._begin()

    def _scope(self, project: str) -> ScopeSpans:
        resource_spans = self._request.resource_spans.add()
        resource = {
            "service.name": "claude-code",
            "spanloom.import": "claude-code",
            "openinference.project.name": project,
            "user.id": self._user,
        }
        for name, value in resource.items():
            if value:
                resource_spans.resource.attributes.add(key=name).value.string_value = value
        self._scopes[project] = scope = resource_spans.scope_spans.add()
        return scope
