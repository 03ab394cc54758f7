"""The policy on items that are forwarded: every place in a span, log record or metric that can hold text."""

from collections.abc import Mapping
from typing import Any

from spanloom_processors.content_policy.attributes import AttributeScrubber
from spanloom_processors.content_policy.families import EVENTS, Family, Form
from spanloom_processors.content_policy.rules import MAX_NAME_CHARS, OTHER


class Scrubber(AttributeScrubber):
    def item(self, signal: str, item: Any, attributes: Mapping[str, Any]) -> None:
        self._facts = attributes
        {"traces": self._span, "logs": self._log, "metrics": self._metric}[signal](item)

    def resource(self, block: Any) -> None:
        self._names(block, "schema_url")
        self._attributes(block.resource.attributes)
        for entity in block.resource.entity_refs[:]:
            self._names(entity, "schema_url", "type")
            for keys in (entity.id_keys, entity.description_keys):
                for index, key in enumerate(keys):
                    if (shown := self._keys.shown[key]) != key:
                        keys[index], self.changed = shown, True

    def scope(self, block: Any) -> None:
        self._names(block, "schema_url")
        self._names(block.scope, "name", "version")
        self._attributes(block.scope.attributes)

    def _span(self, span: Any) -> None:
        self._names(span, "name", "trace_state")
        self._attributes(span.attributes)
        if message := span.status.message:
            cleaned = self.rules.apply(message, self._error_needs(), self.rules.max_error)
            self._set(span.status, "message", cleaned)
        for event in span.events[:]:
            self._attributes(event.attributes, event.name)
            self._names(event, "name")
        for link in span.links[:]:
            self._names(link, "trace_state")
            self._attributes(link.attributes)

    def _log(self, log: Any) -> None:
        event = log.event_name if log.event_name in EVENTS else str(self._facts.get("event.name"))
        self._names(log, "severity_text", "event_name")
        self._attributes(log.attributes, event)
        self._value(log.body, Family(EVENTS[event], Form.MESSAGES) if event in EVENTS else Family(OTHER))

    def _metric(self, metric: Any) -> None:
        self._names(metric, "name", "description", "unit")
        self._attributes(metric.metadata)
        if kind := metric.WhichOneof("data"):
            for point in getattr(metric, kind).data_points:
                self._attributes(point.attributes)
                for exemplar in getattr(point, "exemplars", ()):
                    self._attributes(exemplar.filtered_attributes)

    def _names(self, message: Any, *fields: str) -> None:
        limit = max(self.rules.max_chars, MAX_NAME_CHARS)
        for field in fields:
            if text := getattr(message, field):
                self._set(message, field, self.rules.clean(text, limit))
