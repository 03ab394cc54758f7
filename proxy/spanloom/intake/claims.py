"""Hands each source the items that it claims, and leaves the rest to be forwarded."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from spanloom.intake.batch import Batch
from spanloom.intake.items import attributes_of, log_item, span_item
from spanloom.intake.split import Split, adapter_bug
from spanloom.otlp.signals import Signal, count, points
from spanloom.sources.base import BadItem, Scope, Source
from spanloom_processors.content_policy.memo import Memo

_name = attrgetter("name")


class Claims:
    def __init__(self, sources: Sequence[Source], stitching: bool) -> None:
        self._sources = sources
        self._stitching = stitching
        self._span_prefixes = tuple(prefix for source in sources for prefix in source.span_prefixes)
        self._log_prefixes = [prefix.encode() for source in sources for prefix in source.log_prefixes]
        self._by_span_name: Memo[str, Source | None] = Memo(
            lambda name: next((s for s in sources if name.startswith(s.span_prefixes)), None)
        )
        self._by_log_name: Memo[str, Source | None] = Memo(
            lambda name: next((s for s in sources if name.startswith(s.log_prefixes)), None)
        )

    def consume(self, batch: Batch) -> None:
        """Adapt what is claimed in the batch's request, and add the rest to the batch."""
        signal, split = batch.signal, batch.split
        # A log's name is among its attributes, which are costly to read for nothing.
        named = signal.name == "logs" and any(prefix in batch.body for prefix in self._log_prefixes)
        for resource_index, resource_block in enumerate(getattr(batch.request, signal.resources)[:]):
            blocks = getattr(resource_block, signal.scopes)[:]
            try:
                resource = attributes_of(resource_block.resource.attributes)
            except BadItem as error:
                total = sum(count(signal, getattr(block, signal.items)) for block in blocks)
                split.items += total
                split.reject(error, total)
                continue
            for scope_index, block in enumerate(blocks):
                scope, items = Scope(resource, block.scope.name), getattr(block, signal.items)[:]
                split.items += count(signal, items)
                if left := self._unclaimed(signal, scope, items, named, split):
                    batch.add(resource_index, scope_index, scope, items, left)

    def _unclaimed(
        self, signal: Signal, scope: Scope, items: list[Any], named: bool, split: Split
    ) -> Sequence[int]:
        if signal.name == "metrics":
            return self._metrics(items, split)
        try:
            owner = next((source for source in self._sources if source.owns(scope, signal.name)), None)
        except Exception as error:
            split.reject(adapter_bug(error), len(items))
            return ()
        if signal.name == "traces":
            return self._spans(scope, owner, items, split)
        return self._logs(scope, owner, items, named, split)

    def _spans(self, scope: Scope, owner: Source | None, spans: list[Any], split: Split) -> Sequence[int]:
        names = list(map(_name, spans))
        if owner is None and not any(name.startswith(self._span_prefixes) for name in set(names)):
            return range(len(spans))
        left = []
        for position, name in enumerate(names):
            source = self._by_span_name[name] or owner
            if source is None:
                left.append(position)
            elif not self._stitching:
                split.drops["no_stitching_pipeline"] += 1
            else:
                try:
                    split.adapt(source.span, span_item(scope, spans[position], name, split.now))
                except BadItem as error:
                    split.reject(error)
        return left

    def _logs(
        self, scope: Scope, owner: Source | None, logs: list[Any], named: bool, split: Split
    ) -> Sequence[int]:
        left = []
        for position, log in enumerate(logs):
            try:
                if len(log.trace_id) not in (0, 16) or len(log.span_id) not in (0, 8):
                    raise BadItem("bad_id", "a log record's trace id has 16 bytes and its span id 8, or none")
                if owner is None and not named:
                    left.append(position)
                    continue
                item = log_item(scope, log, split.now)
                source = self._by_log_name[item.name] or owner
                if source is None:
                    left.append(position)
                elif self._stitching:
                    split.adapt(source.log, item)
                else:
                    split.drops["no_stitching_pipeline"] += 1
            except BadItem as error:
                split.reject(error)
        return left

    def _metrics(self, metrics: list[Any], split: Split) -> Sequence[int]:
        for metric in metrics:
            if not metric.name:
                split.reject(BadItem("unnamed_metric", "a metric needs a name"), points(metric))
        return [position for position, metric in enumerate(metrics) if metric.name]
