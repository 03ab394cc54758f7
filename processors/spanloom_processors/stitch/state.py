"""What the stitcher remembers of a session. `born`, `heard`, `since` and `due` are on our clock."""

from bisect import bisect_left, insort
from collections.abc import Mapping
from heapq import heappush
from typing import Annotated, Any, Final, cast

from msgspec import Struct

from spanloom_processors import ids
from spanloom_processors.events import (
    HOOK,
    NOBODY,
    AgentEvent,
    Ids,
    LlmEvent,
    Origin,
    ToolEvent,
    TurnEnded,
    TurnStarted,
)
from spanloom_processors.options import Duration, Options, about
from spanloom_processors.processor import State, Tombstones
from spanloom_processors.records import Dropped

# Keys of the items that are not units
HEAD: Final = ""
PROMPT: Final = "p:"  # apart from its turn, which is written at every event, since it may be large
LOOSE_END: Final = "e:"
LAUNCHER: Final = "l:"

REPEAT: Final = Dropped("repeat")


class StitchOptions(Options, frozen=True):
    settle: Annotated[
        Duration, about("How long a finished unit waits for other sources' accounts of it.")
    ] = Duration(10)
    turn_idle: Annotated[Duration, about("Silence that ends a turn with no call running.")] = Duration(1800)
    session_idle: Annotated[Duration, about("Silence that ends a session, and all in it.")] = Duration(21600)
    max_open_calls: Annotated[int, about("Calls that one session may have running at once.", ge=1)] = 10_000
    max_open_units: Annotated[int, about("Unsealed calls, subagents and turns in one session.", ge=1)] = (
        200_000
    )
    max_open_sessions: Annotated[int, about("Sessions that may be open at once.", ge=1)] = 1_000_000

    def __post_init__(self) -> None:
        if not self.turn_idle or not self.session_idle:
            raise ValueError("turn_idle and session_idle must be above 0")


class Head(Struct, array_like=True, tag="h"):
    origin: Origin = NOBODY
    origin_ranks: dict[str, tuple[int, int]] = {}  # of the event that gave each field
    start: int = 0
    last: int = 0
    last_start: int = 0  # the latest beginning of anything; after `ended`, the session was resumed
    ended: int = 0
    heard: int = 0
    due: int | None = None  # no later than the next deadline; None while closed
    turns: int = 0  # numbers given out
    summaries: int = 0
    last_turn: tuple[str, int, int] = ("", 0, 0)  # key, number and end of the one that the summary hangs in
    unsummarized: bool = True
    has_sealed: bool = False
    announced: bool = False
    imported: bool = False
    ours: bool = False  # some of it is not observed
    prompted: bool = False  # a source names its turns, so weaker hints of a turn are not needed
    hooked: bool = False  # hooks create its calls without ids, so logs only enrich them
    logged_until: int = 0  # calls without ids were sealed from logs alone up to here
    abandoned: list[tuple[str, str, int]] = []  # name, agent and start of such calls sealed unfinished


class OpenTurn(Struct, array_like=True, gc=False, tag="u", eq=False):
    """Stays for a while after it is sealed, to place late work."""

    key: str
    trace_id: bytes
    start: int = 0  # its prompt's time, else its earliest work's; 0 until one of them makes it real
    prompted: int = 0
    first: int = 0  # the earliest start of a call in it, which a reported duration may put before `start`
    last: int = 0
    last_start: int = 0
    born: int = 0
    heard: int = 0
    number: int = 0
    live: bool = False  # it has a deadline
    exported: bool = False
    announced: bool = False
    guessed: bool = False  # opened for want of a better word, and withdrawn if one comes before its number
    implied: bool = False  # guessed from work alone
    hinted: bool = False  # and all of that work is told only by telemetry
    alias: str = ""  # what other events may call it
    end: TurnEnded | None = None
    answer: tuple[int, str] = (0, "")  # the latest output, with its time: a later end may have none
    observed: Ids | None = None
    cut_short: bool = False
    last_work: tuple[int, int] = (0, 0)  # start and end of the main agent's latest call that hooks told


class OpenAgent(Struct, array_like=True, gc=False, tag="a", eq=False):
    id: str
    time: int  # its start
    turn: str = ""  # as its earliest event says; later ones may name a newer turn
    turn_time: int = 0
    within: str = ""
    home: str = ""  # the key of its turn, once a child has been sealed there
    name: str = ""
    call_id: str = ""
    origin: Origin = NOBODY
    last: int = 0
    last_start: int = 0
    heard: int = 0
    background: bool = False
    exported: bool = False
    end: AgentEvent | None = None

    @property
    def real(self) -> bool:
        """False for a nameless end with nothing before it, as follows a compaction."""
        return bool(self.name or self.last_start or self.home or self.call_id)


class Open(Struct, array_like=True, gc=False, eq=False):
    """A call, with where its parts say that it belongs."""

    key: str
    span_id: bytes
    time: int
    turn: str
    agent: str
    within: str
    born: int
    since: int = 0  # when its first result was heard, which starts its wait; 0 until then
    home: str = ""  # the key of its turn, once a marker or a subagent has been drawn there
    told: int = 0  # the Activity sent: 1 for its start, 2 for its result


class OpenCall(Open, tag="t"):
    parts: list[ToolEvent] = []
    launched: bool = False  # a subagent has been hung under it
    announced: bool = False


class OpenLlm(Open, tag="m"):
    parts: list[LlmEvent] = []


class LooseEnd(Struct, array_like=True, gc=False, tag="e"):
    """An end without the id of its turn or subagent. It waits, since the start may still be on the way."""

    event: TurnEnded | AgentEvent
    since: int


class Launcher(Struct, array_like=True, gc=False, tag="l"):
    """A sealed call that a subagent may yet be hung under."""

    key: str
    time: int
    agent: str
    home: str
    handle: str = ""
    turn: str = ""
    end: int = 0


Item = Head | OpenTurn | OpenAgent | OpenCall | OpenLlm | LooseEnd | Launcher | TurnStarted


SKEW: Final = 2 * 10**9  # a hook and a log of one moment are stamped no further apart


def reach(part: ToolEvent) -> int:
    """The latest time at which an event without a call id could change how this one is paired."""
    return part.time if part.rank == HOOK else part.time + SKEW


class Rules:
    """The options, in nanoseconds."""

    def __init__(self, options: StitchOptions) -> None:
        self.options = options
        self.settle = options.settle.ns
        self.session_idle = options.session_idle.ns
        self.turn_idle = min(options.turn_idle.ns, self.session_idle)
        self.markers = False  # some shape draws starts
        self.marker_delay = min(self.settle, 500_000_000)  # lets a start that was overtaken catch up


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
