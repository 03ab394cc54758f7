"""A session's items in memory, with the indexes that the other modules work through."""

from bisect import bisect_left, insort
from collections.abc import Mapping
from heapq import heappush
from typing import Any, cast

from spanloom_processors import ids
from spanloom_processors.events import (
    AgentEvent,
    Origin,
    TurnEnded,
)
from spanloom_processors.processor import State, Tombstones
from spanloom_processors.stitch.options import Rules
from spanloom_processors.stitch.state import (
    HEAD,
    LOOSE_END,
    PROMPT,
    Head,
    Item,
    Launcher,
    LooseEnd,
    Open,
    OpenAgent,
    OpenCall,
    OpenTurn,
    reach,
)


class Book:
    """A session's items, with the indexes over them and the run in hand."""

    __slots__ = (
        "agents", "aliases", "changed", "head", "items", "launchers", "launching", "live", "now", "order",
        "origin_seen", "out", "queue", "rules", "running", "scope", "sealed", "session", "tenant", "unnamed",
        "unnamed_until", "unnumbered",
    )  # fmt: skip

    def __init__(self, state: State[Item], rules: Rules) -> None:
        self.rules = rules
        self.tenant = state.tenant
        self.session = state.session
        self.scope = ids.scope(state.tenant, state.session)
        self.items = cast(dict[str, Any], state.items)  # a key's prefix gives its item's type
        self.changed = state.changed
        self.items.setdefault(HEAD, Head())
        self.head: Head = self.items[HEAD]
        self.now = 0
        self.out: list[Any] = []
        self.sealed: Tombstones = {}
        self.origin_seen: Origin | None = None

        self.queue: list[tuple[int, str]] = []  # a heap of (since, key); entries may be stale
        self.running: dict[str, OpenCall] = {}
        self.launching: dict[str, OpenCall] = {}
        self.launchers: dict[str, Launcher] = {}
        self.unnamed: dict[str, OpenCall] = {}  # calls without ids, under the id of each of their parts
        self.unnamed_until = 0
        self.agents: dict[str, OpenAgent] = {}
        self.live: dict[str, OpenTurn] = {}
        self.aliases: dict[str, OpenTurn] = {}
        self.order: list[tuple[int, str]] = []  # (start, key) of the real turns that we draw
        self.unnumbered: list[tuple[int, str]] = []
        for key, item in self.items.items():
            self._index(key, item)

    def follow(self, changes: Mapping[str, Item | None]) -> bool:
        """Index what another replica changed, at a cost that does not grow with the rest of the session."""
        items = self.items
        if len(self.queue) > 2 * len(items) + 16:  # only the replica that runs the timers pops stale entries
            return False
        for key in items.keys() & changes.keys():
            self._unindex(items[key])
        for key, item in changes.items():
            if type(item) is Head:
                self.head, self.origin_seen = item, None
            elif item is not None:
                self._index(key, item)
        return True

    def _unindex(self, item: Item) -> None:
        if type(item) is OpenCall:
            self._unindex_call(item)
        elif type(item) is OpenTurn:
            self._unindex_turn(item)
        elif type(item) is OpenAgent:
            del self.agents[item.id]
        elif type(item) is Launcher:
            del self.launchers[item.key]

    def _index(self, key: str, item: Item) -> None:
        if isinstance(item, (Open, LooseEnd)) and item.since:
            heappush(self.queue, (item.since, key))
        if isinstance(item, OpenCall):
            if not item.since:
                self.running[key] = item
            for part in item.parts:
                if part.launches and not item.launched:
                    self.launching[key] = item
                if not part.call_id:
                    self.unnamed[part.id] = item
                    self.unnamed_until = max(self.unnamed_until, reach(part))
        elif isinstance(item, OpenTurn):
            if item.live:
                self.live[key] = item
            if item.alias:
                self.aliases[item.alias] = item
            self.enter_order(item)
        elif isinstance(item, OpenAgent):
            self.agents[item.id] = item
        elif isinstance(item, Launcher):
            self.launchers[item.key] = item

    @property
    def settle(self) -> int:
        only_imported = self.head.imported and self.now >= self.head.heard_live + self.rules.settle
        return self.rules.import_settle if only_imported else self.rules.settle

    def put(self, key: str, item: Item) -> None:
        self.items[key] = item
        self.changed.add(key)

    def remove(self, key: str) -> Any:
        item = self.items.pop(key, None)
        if item is not None:
            self.changed.add(key)
        return item

    def defer(self, event: TurnEnded | AgentEvent) -> bool:
        """False if this end is waiting already."""
        key = LOOSE_END + event.id
        if key in self.items:
            return False
        self.put(key, LooseEnd(event, self.now))
        heappush(self.queue, (self.now, key))
        return True

    def remove_call(self, call: OpenCall) -> None:
        self.remove(call.key)
        self._unindex_call(call)

    def _unindex_call(self, call: OpenCall) -> None:
        self.running.pop(call.key, None)
        if self.launching:
            self.launching.pop(call.key, None)
        if self.unnamed:
            for part in call.parts:
                if not part.call_id:
                    del self.unnamed[part.id]

    def remove_turn(self, turn: OpenTurn) -> None:
        self.remove(turn.key)
        self.remove(PROMPT + turn.key)
        self._unindex_turn(turn)

    def _unindex_turn(self, turn: OpenTurn) -> None:
        self.leave_order(turn)
        self.live.pop(turn.key, None)
        self.aliases.pop(turn.alias, None)

    def enter_order(self, turn: OpenTurn) -> None:
        if turn.start and not turn.observed:
            insort(self.order, (turn.start, turn.key))
        if turn.start and not turn.number:
            insort(self.unnumbered, (turn.start, turn.key))

    def leave_order(self, turn: OpenTurn) -> None:
        entry = (turn.start, turn.key)
        for entries in (self.order, self.unnumbered):
            at = bisect_left(entries, entry)
            if at < len(entries) and entries[at] == entry:
                del entries[at]

    def stir(self, turn: OpenTurn) -> None:
        """Restart the turn's wait."""
        turn.heard = self.now
        turn.live = True
        self.live[turn.key] = turn
        self.changed.add(turn.key)
