"""The items of a request that no source claimed, numbered through all its resources and scopes."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from spanloom.intake import views
from spanloom.intake.split import Split
from spanloom.otlp.signals import Signal, count
from spanloom.sources.base import BadItem, Scope


class Run(Struct, gc=False):
    """The part of a batch that came under one instrumentation scope."""

    resource_index: int
    scope_index: int
    scope: Scope
    positions: Sequence[int]  # of its items in that scope
    numbers: range  # and in the batch


class Batch:
    def __init__(self, signal: Signal, request: Any, body: bytes, split: Split) -> None:
        self.signal = signal
        self.request = request
        self.body = body
        self.split = split
        self.runs: list[Run] = []
        self.items: list[Any] = []
        self.rejected: set[int] = set()
        self.edited = False  # `request` no longer says what `body` does
        self.vetted = False  # outside its items, `body` holds nothing that `request` does not show
        self.clean_envelopes = False  # its resources and scopes need neither repair nor scrubbing

    def add(
        self, resource: int, index: int, scope: Scope, items: list[Any], positions: Sequence[int]
    ) -> None:
        first = len(self.items)
        self.items += _pick(items, positions)
        self.runs.append(Run(resource, index, scope, positions, range(first, len(self.items))))

    def block(self, request: Any, run: Run) -> Any:
        """The run's scope and items, in this request or in a copy or view of it."""
        resource_block = getattr(request, self.signal.resources)[run.resource_index]
        return getattr(resource_block, self.signal.scopes)[run.scope_index]

    def raw_items(self) -> list[bytes]:
        skeleton = views.skeleton(self.signal).FromString(self.body)
        skeleton.DiscardUnknownFields()
        self.vetted = skeleton.ByteSize() == len(self.body)
        raw: list[bytes] = []
        for run in self.runs:
            raw += _pick(getattr(self.block(skeleton, run), self.signal.items)[:], run.positions)
        return raw

    def passes(self, check: Callable[[Any], None], number: int) -> bool:
        """Rejects the item if the check does."""
        if number not in self.rejected:
            try:
                check(self.items[number])
            except BadItem as error:
                self.reject([number], error)
        return number not in self.rejected

    def reject(self, numbers: Sequence[int], error: BadItem) -> None:
        self.rejected.update(numbers)
        self.split.reject(error, count(self.signal, [self.items[number] for number in numbers]))

    def kept(self) -> list[Any]:
        if not self.rejected:
            return self.items
        return [item for number, item in enumerate(self.items) if number not in self.rejected]

    def prune(self, request: Any) -> bool:
        """Leave only the kept items in the request, and no empty envelope. True if anything went."""
        wanted: dict[int, list[int]] = {}
        pruned = False
        for run in self.runs:
            positions = run.positions
            if self.rejected:
                positions = [p for n, p in zip(run.numbers, positions, strict=True) if n not in self.rejected]
            if positions:
                pruned |= _keep(getattr(self.block(request, run), self.signal.items), positions)
                wanted.setdefault(run.resource_index, []).append(run.scope_index)
        resource_blocks = getattr(request, self.signal.resources)
        for index, scopes in wanted.items():
            pruned |= _keep(getattr(resource_blocks[index], self.signal.scopes), scopes)
        return _keep(resource_blocks, list(wanted)) or pruned


def _pick(items: list[Any], positions: Sequence[int]) -> list[Any]:
    return items if len(positions) == len(items) else [items[position] for position in positions]


def _keep(repeated: Any, positions: Sequence[int]) -> bool:
    if len(positions) == len(repeated):
        return False
    kept = [repeated[position] for position in positions]
    del repeated[:]
    repeated.extend(kept)
    return True
