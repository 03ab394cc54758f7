"""The tracker's context managers: a turn, a tool call and a subagent.

Work finds its turn and subagent through a context variable, which asyncio tasks inherit. A new thread does
not, so each scope can also open scopes and log calls itself.
"""

import math
import time
from contextvars import ContextVar
from types import TracebackType
from typing import Self

from spanloom.emit.lifecycle import Attributes, text_of
from spanloom.emit.outbox import quietly
from spanloom.emit.session import Session, new_id

_current: ContextVar["Scope | None"] = ContextVar("spanloom_scope", default=None)


def _described(error: BaseException | str | None) -> str | None:
    if not isinstance(error, BaseException):
        return text_of(error)
    try:
        return text_of(f"{type(error).__name__}: {error}".removesuffix(": "))
    except Exception:  # its `__str__` is the caller's code
        return type(error).__name__


def _started(now: int, duration_ms: float | None) -> int:
    return now - int(duration_ms * 1_000_000) if duration_ms and 0 < duration_ms * 1_000_000 < now else now


class Recorder:
    """What a tracker and each of its scopes can do."""

    _session: Session

    def _scope(self) -> "Scope | None":
        """The innermost open scope of this session."""
        scope = _current.get()
        while scope and scope._session is not self._session:
            scope = scope._outer
        return scope

    def _placed(self, turn: int | str | None, start: int, now: int) -> Attributes:
        scope = self._scope()
        place = dict(scope._inside) if scope else {}
        if turn is not None and "turn.id" not in place:
            place["turn.id"] = self._session.turn_id(turn, start, now)
        return place

    def tool_call(self, tool_name: str, params: object = None) -> "ToolCall":
        """Times a tool call. Set `.result` on it; an exception makes it a failure."""
        return ToolCall(self, tool_name, params)

    def subagent(self, name: str, task: object = None) -> "Subagent":
        """Nests the calls made inside it. Set `.response` on it; an exception makes it a failure."""
        return Subagent(self, name, task)

    @quietly
    def log_tool_call(
        self,
        turn: int | str | None = None,
        tool_name: str = "",
        params: object = None,
        result: object = None,
        duration_ms: float | None = None,
        *,
        error: BaseException | str | None = None,
        success: bool | None = None,
    ) -> None:
        """Records a call that has just finished. It failed if it has an `error`, or `success` is false."""
        now = time.time_ns()
        given, got = text_of(params), text_of(result)
        took = None if duration_ms is None else float(duration_ms)
        facts = self._placed(turn, _started(now, took), now)
        facts["tool.name"] = str(tool_name)
        facts["tool.call_id"] = new_id()
        facts["input.value"] = given
        facts["output.value"] = got
        facts["tool.success"] = not error if success is None else bool(success)
        if error:
            facts["tool.error"] = _described(error)
        if took is not None:
            facts["tool.duration_ms"] = took
        self._session.emit("lifecycle.tool.end", facts, len(given or "") + len(got or ""), end=now)
        self._session.add(tool_calls=1)

    @quietly
    def log_llm_completion(
        self,
        turn: int | str | None = None,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        cached_tokens: int | None = None,
        cost_cents: float | None = None,
        model: str | None = None,
        *,
        provider: str | None = None,
        cache_write_tokens: int | None = None,
        duration_ms: float | None = None,
        error: BaseException | str | None = None,
    ) -> None:
        """Records a model call that has just finished. `input_tokens` includes cache reads and writes."""
        now = time.time_ns()
        read, written = int(cached_tokens or 0), int(cache_write_tokens or 0)
        prompt, completion = int(input_tokens or 0), int(output_tokens or 0)
        if prompt < read + written:  # so it cannot include them: Anthropic's count, passed as it came
            prompt += read + written
        cents = None if cost_cents is None or not math.isfinite(cost_cents) else float(cost_cents)
        start = _started(now, duration_ms)
        facts = self._placed(turn, start, now)
        facts["llm.request_id"] = new_id()
        facts["llm.model_name"] = model and str(model)
        facts["llm.provider"] = provider and str(provider)
        if prompt or completion or input_tokens is not None:
            facts["llm.token_count.prompt"] = prompt
            facts["llm.token_count.completion"] = completion
            facts["llm.token_count.prompt_details.cache_read"] = read or None
            facts["llm.token_count.prompt_details.cache_write"] = written or None
        if cents is not None:
            facts["llm.cost.total"] = cents / 100
        if error:
            facts["llm.error"] = _described(error)
        self._session.emit("lifecycle.llm.call", facts, start=start, end=now)
        self._session.add(tokens=prompt + completion, cents=cents or 0.0)


class Scope(Recorder):
    """For `with` and `async with`. It never swallows an exception of the code inside."""

    def __init__(self, parent: Recorder, given: object) -> None:
        self._session = parent._session
        self._parent: Scope | None = parent._scope()
        self._around: Attributes = self._parent._inside if self._parent else {}
        self._inside: Attributes = self._around
        self._outer: Scope | None = None
        self._given = given
        self.id = new_id()

    def _scope(self) -> "Scope":
        """The innermost open scope within this one; in another thread, this one."""
        innermost = scope = _current.get()
        while scope and scope is not self:
            scope = scope._parent
        return innermost if scope and innermost else self

    def _tell(self, name: str, facts: Attributes, key: str = "", content: object = None) -> None:
        if text := text_of(content):
            facts[key] = text
        self._session.emit(name, facts, len(text or ""))

    def _begin(self) -> None:
        raise NotImplementedError

    def _finish(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._outer = _current.get()
        _current.set(self)
        self._begin()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if _current.get() is self:  # a generator may be closed from another context
            _current.set(self._outer)
        clean_exit = isinstance(error, SystemExit) and not error.code
        self._finish(None if clean_exit else error)

    async def __aenter__(self) -> Self:
        return self.__enter__()

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.__exit__(kind, error, trace)


class Turn(Scope):
    response: object = None

    def __init__(self, parent: Recorder, prompt: object) -> None:
        super().__init__(parent, prompt)
        self._inside = {"turn.id": self.id}

    @quietly
    def _begin(self) -> None:
        self._tell("lifecycle.turn.start", {**self._inside}, "input.value", self._given)

    @quietly
    def _finish(self, error: BaseException | None) -> None:
        # Cancellation and Ctrl-C are no `Exception`.
        outcome = (
            "completed" if error is None else "failed" if isinstance(error, Exception) else "interrupted"
        )
        facts = {**self._inside, "turn.outcome": outcome}
        self._tell("lifecycle.turn.end", facts, "output.value", self.response)


class ToolCall(Scope):
    result: object = None
    error: BaseException | str | None = None
    """Set it for a failure that raises nothing."""

    def __init__(self, parent: Recorder, tool_name: str, params: object) -> None:
        super().__init__(parent, params)
        self._name = tool_name
        self._denied_by: str | None = None
        self._began = 0

    def deny(self, by: str = "user") -> None:
        """The call was refused, by `user`, `rule`, `hook` or `classifier`. A refusal is not an error."""
        self._denied_by = by

    def _facts(self) -> Attributes:
        return {**self._around, "tool.name": str(self._name), "tool.call_id": self.id}

    @quietly
    def _begin(self) -> None:
        self._tell("lifecycle.tool.start", self._facts(), "input.value", self._given)
        self._began = time.perf_counter_ns()

    @quietly
    def _finish(self, error: BaseException | None) -> None:
        facts = self._facts()
        if self._denied_by is not None:
            facts["tool.denied_by"] = str(self._denied_by)
            self._tell("lifecycle.tool.denied", facts)
            return
        failure = self.error if error is None else error
        facts["tool.duration_ms"] = (time.perf_counter_ns() - self._began) / 1e6
        facts["tool.success"] = failure is None
        facts["tool.error"] = _described(failure)
        self._tell("lifecycle.tool.end", facts, "output.value", self.result)
        self._session.add(tool_calls=1)


class Subagent(Scope):
    """A subagent's outcome is that of the call that launched it. Outside a tool call it brings its own."""

    response: object = None

    def __init__(self, parent: Recorder, name: str, task: object) -> None:
        super().__init__(parent, task)
        self._name = name
        self._inside = {**self._around, "agent.id": self.id}
        self._launcher = (
            self._parent if isinstance(self._parent, ToolCall) else ToolCall(parent, "Agent", task)
        )

    def _facts(self) -> Attributes:
        return {**self._inside, "agent.name": str(self._name), "tool.call_id": self._launcher.id}

    @quietly
    def _begin(self) -> None:
        if self._launcher is not self._parent:
            self._launcher._begin()
        self._tell("lifecycle.agent.start", self._facts())

    @quietly
    def _finish(self, error: BaseException | None) -> None:
        self._tell("lifecycle.agent.end", self._facts(), "output.value", self.response)
        if self._launcher is not self._parent:
            self._launcher.result = self.response
            self._launcher._finish(error)
        elif error is not None:
            self._launcher.error = error
