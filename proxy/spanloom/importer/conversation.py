"""Splits a session's rows into turns, and tells each under the session that it really belongs to.

A fork's transcript begins with a copy of its original. Those turns are left out where the original is
imported too. Where it is not, they go under the original's id with the original's turn ids, so they are
repeats of whatever the proxy has heard, or will hear, of that session.
"""

from collections import Counter, OrderedDict
from functools import lru_cache
from itertools import chain
from typing import Final

from spanloom.emit.hook import project_of
from spanloom.importer.calls import INTERRUPTED
from spanloom.importer.files import File, Session
from spanloom.importer.rows import Reader, Row
from spanloom.importer.spans import Attributes, Batcher
from spanloom.importer.work import Stage, Work

_COMMANDS: Final = ("<command-", "<local-command-", "<bash-")
_STILL_RUNNING: Final = 30 * 60 * 10**9  # the default `turn_idle`, which ends the turn if we were wrong
_REMEMBERED: Final = 20_000


class Importer:
    def __init__(
        self, sessions: dict[str, Session], reader: Reader, batcher: Batcher, project: str, now: int
    ) -> None:
        self.sessions = sessions
        self.reader = reader
        self.batcher = batcher
        self.now = now
        self.counts: Counter[str] = Counter()
        self.project_of = lru_cache(1024)(lambda folder: project_of(folder) or project)
        self._first_seen_in: OrderedDict[int, str] = OrderedDict()

    def run(self) -> None:
        for name, session in self.sessions.items():
            _Conversation(self, name, dict(session.agents)).tell(session.main)
        self.batcher.flush()

    def owner(self, answer: Row) -> str:
        """The session that paid for a turn's first answer. Older versions do not mark a copy as one."""
        if answer.request_session_id:
            return answer.request_session_id
        request = answer.request_id or answer.message.id
        if not request:
            return answer.session_id
        if len(self._first_seen_in) >= _REMEMBERED:
            self._first_seen_in.popitem(last=False)
        return self._first_seen_in.setdefault(hash((request, answer.timestamp)), answer.session_id)


class _Conversation:
    def __init__(self, importer: Importer, session: str, agents: dict[str, File]) -> None:
        self.importer = importer
        self.session = session
        self.agents = agents
        self.work: Work | None = None  # None also while passing over a copied turn
        self.latest: dict[str, Work] = {}  # each session's last turn
        self.last: Counter[str] = Counter()  # and its latest row, which may be an earlier turn's subagent's
        self.running = False
        self.opener: Row | None = None  # the first row of the current turn
        self.waiting: Row | None = None  # the first row of a turn that has had no answer yet

    def tell(self, files: list[File]) -> None:
        for row in chain.from_iterable(self.importer.reader.rows(file.path) for file in files):
            if row.type == "assistant":
                if self.waiting or not self.opener:
                    self._begin(self.waiting or row, self.importer.owner(row))
            elif not row.message.blocks("tool_result"):
                if self._may_open(row):
                    self._begin_unanswered()
                    self.waiting = row
                if self.waiting:
                    continue
            if self.work:
                self.work.take(row)
        self._begin_unanswered()
        if not files:
            self._begin_for_agents()
        self._end_turn(None)
        self.importer.counts["open sessions"] += self.running
        for name, work in self.latest.items():
            if not self.running:
                work.tell("session.end", str(self.last[name]), self.last[name], {"turn.id": None})
            self.importer.counts["sessions"] += name == self.session

    def _may_open(self, row: Row) -> bool:
        """Whether the row starts a turn, at least if the model answers it."""
        if row.is_sidechain or row.is_compact_summary or row.message.text().startswith(INTERRUPTED):
            return False
        current = self.waiting or self.opener
        if not current:
            return True
        mid_turn = not self.waiting and self.work is not None and self.work.outcome is None
        if _is_prompt(row):
            return not (mid_turn and _turn_id(row) == _turn_id(current))
        if row.turn_prompt_id:
            return row.turn_prompt_id != _turn_id(current)
        if row.prompt_id:
            return row.prompt_id != current.prompt_id
        return not row.is_meta and not mid_turn

    def _begin_unanswered(self) -> None:
        prompt, self.waiting = self.waiting, None
        if prompt and _is_prompt(prompt) and prompt.turn_prompt_id in (None, prompt.prompt_id):  # else a copy
            self._begin(prompt, prompt.session_id)

    def _begin_for_agents(self) -> None:
        """The main conversation is gone. A subagent's first row still names the turn that launched it."""
        for file in list(self.agents.values()):
            row = next(Reader().rows(file.path), None) if file.agent in self.agents else None
            if row and not (self.opener and _turn_id(self.opener) == _turn_id(row)):
                self._begin(row, self.session)

    def _begin(self, row: Row, owner: str) -> None:
        importer, time = self.importer, row.time
        self._end_turn(time)
        self.opener, self.waiting = row, None
        if owner != self.session and owner in importer.sessions and importer.sessions[owner].main:
            importer.counts["copied turns"] += 1
            return
        stage = Stage(
            owner,
            _turn_id(row),
            importer.project_of(row.cwd),
            importer.batcher,
            importer.reader,
            importer.counts,
            self.agents,
        )
        self.work = work = Work(stage, time)
        if owner not in self.latest:
            work.tell("session.start", "", time, {"turn.id": None})
        self.latest[owner] = work
        prompt = row.message.text() if row.type == "user" and not row.is_sidechain else ""
        work.tell("turn.start", stage.turn, time, {"input.value": prompt})
        importer.counts["turns"] += 1

    def _end_turn(self, following: int | None) -> None:
        """`following` is when the next turn starts. The subagents from before then were this turn's."""
        work, self.work = self.work, None
        if not work:
            return
        work.close()
        while self.agents and work.stage.session == self.session:
            file = next(iter(self.agents.values()))
            if following is not None and file.start >= following:
                break
            work.tell_agent(file)
        stage = work.stage
        self.last[stage.session] = max(self.last[stage.session], work.last, stage.last)
        still_open = following is None and not work.outcome and self._is_recent(work.last)
        self.running |= still_open or self._is_recent(stage.last_unfinished)
        if not still_open:
            told: Attributes = {"turn.outcome": work.outcome or "interrupted", "output.value": work.answer}
            work.tell("turn.end", f"{stage.turn}@{work.last}", work.last, told)

    def _is_recent(self, time: int) -> bool:
        """An end told too early would seal running calls as `incomplete` for good."""
        return 0 <= self.importer.now - time < _STILL_RUNNING


def _is_prompt(row: Row) -> bool:
    """Not a slash command, a shell escape or text that Claude Code added."""
    return not row.is_meta and not row.message.text().startswith(_COMMANDS)


def _turn_id(row: Row) -> str:
    return row.turn_prompt_id or row.prompt_id or row.uuid or str(row.time)
