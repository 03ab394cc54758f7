"""Turns a request's unclaimed items into one log entry for each pipeline that exports them."""

from collections.abc import Mapping, Sequence
from operator import attrgetter, le
from typing import Any, Final

from msgspec import Struct

from spanloom.intake import limits, views
from spanloom.intake.claims import Run, count
from spanloom.intake.items import attributes_of, span_item
from spanloom.intake.lineage import Lineage
from spanloom.intake.repairs import NO_SPAN, NO_TRACE, Repairs
from spanloom.intake.screen import Screen
from spanloom.intake.split import Split
from spanloom.otlp.signals import Signal
from spanloom.sources import observed
from spanloom.sources.base import Attributes, BadItem
from spanloom.store.log import Entry
from spanloom_processors.content_policy.processor import ContentPolicy

SCREEN_FROM: Final = 3  # items; fewer are walked sooner than screened

_frame = attrgetter("trace_id", "span_id", "parent_span_id", "start_time_unix_nano", "end_time_unix_nano")


class Route(Struct):
    """Where one receiver's items of one signal go."""

    signal: Signal
    policies: Mapping[str, ContentPolicy]  # of the pipelines that export them, by name
    observing: bool
    screen: Screen
    lineage: Lineage


class Forwarding:
    """One request on its way: screen, repair, observe, then scrub for each pipeline.

    Items are numbered through all runs. The request is edited in place, and serialized only if it was.
    """

    def __init__(self, route: Route, request: Any, body: bytes, runs: list[Run], split: Split) -> None:
        self._route = route
        self._signal = route.signal
        self._request = request
        self._body = body
        self._runs = runs
        self._split = split
        self._items: list[Any] = []
        self._run_of: list[Run] = []
        for run in runs:
            self._items += run.items
            self._run_of += [run] * len(run.items)
        self._walked: dict[int, Attributes] = {}
        self._rejected: set[int] = set()
        self._observed = 0

    def finish(self, tenant: str) -> None:
        split, route = self._split, self._route
        if route.policies or route.observing:
            repaired = split.repairs.total()
            self._walk()
            edited = split.repairs.total() > repaired
        kept = self._items
        if self._rejected:
            kept = [item for number, item in enumerate(kept) if number not in self._rejected]
        total = count(self._signal, kept)
        if not route.policies:
            if total > self._observed:
                split.drops["no_exporter"] += total - self._observed
        elif kept:
            for pipeline, policy in route.policies.items():
                payload = self._payload(policy, tenant, edited or total != split.items)
                split.entries.append(Entry(pipeline, tenant, "otlp", total, payload))

    def _walk(self) -> None:
        items = self._items
        suspects = set(
            self._route.screen.suspects(self._raw()) if len(items) >= SCREEN_FROM else range(len(items))
        )
        repairs = Repairs(self._split.repairs)
        spans = self._signal.name == "traces"
        if spans:
            traces, ids, parents, starts, ends = zip(*map(_frame, items), strict=True)
            sound = _sound(traces, ids, parents, starts, ends)
            if not sound:
                suspects.update(n for n, span in enumerate(items) if not _sound(*zip(_frame(span))))
        for run in self._runs:
            self._check_envelope(run, repairs if spans else None)
        for number in sorted(suspects - self._rejected):
            try:
                repairs.span(items[number]) if spans else _check_limits(self._signal, items[number])
            except BadItem as error:
                self._reject([number], error)
            else:
                self._walked[number] = {}
        if spans:
            if sound and not self._rejected:
                self._break_cycles(items, ids, parents)
            else:
                kept = [span for number, span in enumerate(items) if number not in self._rejected]
                self._break_cycles(kept, [s.span_id for s in kept], [s.parent_span_id for s in kept])
        if self._signal.name != "metrics":
            for number in self._walked:
                self._walked[number] = (
                    self._observe(number) if spans else attributes_of(items[number].attributes)
                )

    def _raw(self) -> list[bytes]:
        blocks = getattr(views.skeleton(self._signal).FromString(self._body), self._signal.resources)
        raw: list[bytes] = []
        for run in self._runs:
            items = getattr(self._block(blocks, run), self._signal.items)[:]
            raw += items if len(items) == len(run.positions) else [items[p] for p in run.positions]
        return raw

    def _block(self, resource_blocks: Any, run: Run) -> Any:
        return getattr(resource_blocks[run.resource_index], self._signal.scopes)[run.scope_index]

    def _check_envelope(self, run: Run, repairs: Repairs | None) -> None:
        blocks = getattr(self._request, self._signal.resources)
        try:
            limits.check(self._block(blocks, run).scope.attributes)
        except BadItem as error:
            self._reject([number for number, owner in enumerate(self._run_of) if owner is run], error)
        if repairs:
            repairs.attributes(blocks[run.resource_index].resource.attributes)

    def _reject(self, numbers: list[int], error: BadItem) -> None:
        self._rejected.update(numbers)
        self._split.reject(error, count(self._signal, [self._items[number] for number in numbers]))

    def _break_cycles(self, spans: Sequence[Any], ids: Sequence[bytes], parents: Sequence[bytes]) -> None:
        for position in self._route.lineage.admit(ids, parents):
            spans[position].parent_span_id = b""
            self._split.repairs["parent_cycle"] += 1

    def _observe(self, number: int) -> Attributes:
        split, span = self._split, self._items[number]
        item = span_item(self._run_of[number].scope, span, span.name, split.now)
        if self._route.observing and not observed.MARKS.isdisjoint(item.attributes):
            self._observed += 1
            split.observed = True
            try:
                split.adapt(observed.events, item)
            except BadItem as error:  # it is still forwarded, so its sender has nothing to mend
                split.drops[error.reason] += 1
        return item.attributes

    def _payload(self, policy: ContentPolicy, tenant: str, edited: bool) -> bytes:
        signal, request = self._signal, self._request
        if len(self._route.policies) > 1:
            request = signal.request()
            request.CopyFrom(self._request)
        blocks = getattr(request, signal.resources)
        wanted: dict[int, dict[int, Sequence[int]]] = {}
        first, walked = 0, sorted(self._walked, reverse=True)
        for run in self._runs:
            block = self._block(blocks, run)
            scrubber = policy.scrubber(tenant, run.scope.resource, {})
            if run.resource_index not in wanted:
                scrubber.resource(blocks[run.resource_index])
            scrubber.scope(block)
            edited |= scrubber.changed
            items, end = getattr(block, signal.items), first + len(run.items)
            while walked and walked[-1] < end:
                number = walked.pop()
                scrubber = policy.scrubber(tenant, run.scope.resource, self._walked[number])
                scrubber.item(signal.name, items[run.positions[number - first]], self._walked[number])
                edited |= scrubber.changed
            positions = run.positions
            if self._rejected:
                positions = [p for n, p in enumerate(positions, first) if n not in self._rejected]
            wanted.setdefault(run.resource_index, {})[run.scope_index] = positions
            first = end
        edited |= _prune(signal, blocks, wanted)
        request.DiscardUnknownFields()  # nothing can say what they hold
        payload: bytes = request.SerializeToString()
        return payload if edited or len(payload) != len(self._body) else self._body


def _sound(
    traces: Sequence[bytes],
    ids: Sequence[bytes],
    parents: Sequence[bytes],
    starts: Sequence[int],
    ends: Sequence[int],
) -> bool:
    return (
        set(map(len, traces)) == {16}
        and set(map(len, ids)) == {8}
        and set(map(len, parents)) <= {0, 8}
        and NO_TRACE not in traces
        and NO_SPAN not in ids
        and NO_SPAN not in parents
        and all(map(le, starts, ends))
    )


def _check_limits(signal: Signal, item: Any) -> None:
    if signal.name == "logs":
        limits.leaves(item.body)
        return
    limits.check(item.metadata)
    for point in getattr(item, kind).data_points if (kind := item.WhichOneof("data")) else ():
        limits.check(point.attributes, *(e.filtered_attributes for e in getattr(point, "exemplars", ())))


def _prune(signal: Signal, resource_blocks: Any, wanted: dict[int, dict[int, Sequence[int]]]) -> bool:
    """Delete all items but the wanted ones, and the envelopes that this empties. True if any went."""
    pruned = False
    for resource_index, scopes in wanted.items():
        blocks = getattr(resource_blocks[resource_index], signal.scopes)
        for scope_index, positions in scopes.items():
            pruned |= _keep(getattr(blocks[scope_index], signal.items), positions)
        pruned |= _keep(blocks, [index for index, positions in scopes.items() if positions])
    return (
        _keep(resource_blocks, [index for index, scopes in wanted.items() if any(scopes.values())]) | pruned
    )


def _keep(repeated: Any, positions: Sequence[int]) -> bool:
    if len(positions) == len(repeated):
        return False
    kept = [repeated[position] for position in positions]
    del repeated[:]
    repeated.extend(kept)
    return True
