"""Counts committed records for `/metrics`."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from typing import Final

from spanloom.counters import Counters
from spanloom.history.rows import MOST_DOLLARS, STATUS_OF, turn_status
from spanloom_processors.records import Alert, LlmCall, Record, ToolCall, Turn

MAX_NAMES: Final = 100  # of tools, and of models; the rest share one label
MAX_NAME_CHARS: Final = 100
OTHER: Final = "(other)"
BOUNDS: Final = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800)  # seconds
_BOUNDS_NS = [round(bound * 1e9) for bound in BOUNDS]
BUCKETS = [(("le", str(bound)),) for bound in (*BOUNDS, "+Inf")]

# Counters hold whole numbers. These suffixes tell `/metrics` how to present them.
NANOS: Final = "#nanos"  # billionths of the unit in the name
HISTOGRAM: Final = "#histogram"  # a count for each bucket, and the sum in nanoseconds under no label
NAMES: Final = "#names"  # not a metric: the label values that are in use


def tally(counters: Counters, records: Iterable[Record]) -> None:
    tools: dict[tuple[str, str], int] = {}
    durations = []
    for record in records:
        if type(record) is ToolCall:
            key = record.name, STATUS_OF[record.fate][record.outcome]
            tools[key] = tools.get(key, 0) + 1
            if record.duration is not None:
                durations.append(record.duration)
        elif type(record) is LlmCall:
            _model_call(counters, record)
        elif type(record) is Turn:
            counters.add("spanloom_turns", outcome=_outcome(turn_status(record)))
            _observe(counters, "spanloom_turn_duration_seconds", [record.end - record.start])
        elif type(record) is Alert:
            counters.add("spanloom_alerts", rule=record.rule, level=record.level)
    for (name, status), count in tools.items():
        counters.add(
            "spanloom_tool_calls", count, tool=_bounded(counters, "tool", name), outcome=_outcome(status)
        )
    if durations:
        _observe(counters, "spanloom_tool_duration_seconds", durations)


def _outcome(status: str) -> str:
    return "completed" if status == "ok" else status


def _model_call(counters: Counters, call: LlmCall) -> None:
    values, model = counters.values, ("model", _bounded(counters, "model", call.name))
    values["spanloom_llm_calls"][model, ("outcome", "failed" if call.error else "completed")] += 1
    _observe(counters, "spanloom_llm_duration_seconds", [call.end - call.start])
    if usage := call.usage:
        tokens = values["spanloom_tokens"]
        tokens[model, ("kind", "input")] += usage.prompt
        tokens[model, ("kind", "output")] += usage.completion
        tokens[model, ("kind", "cache_read")] += usage.cache_read
        tokens[model, ("kind", "cache_write")] += usage.cache_write
        tokens[model, ("kind", "reasoning")] += usage.reasoning
    if call.cost is not None and 0 <= call.cost <= MOST_DOLLARS:
        values["spanloom_cost_usd" + NANOS][model,] += round(call.cost * 1e9)
    elif call.unpriced:
        values["spanloom_unpriced_llm_calls"][model,] += 1


def _bounded(counters: Counters, label: str, name: str) -> str:
    known: Counter[tuple[tuple[str, str], ...]] = counters.values[label + NAMES]
    key = ((label, name),)
    if key not in known:
        if len(known) >= MAX_NAMES or len(name) > MAX_NAME_CHARS:
            return OTHER
        known[key] = 1
    return name


def _observe(counters: Counters, name: str, durations: list[int]) -> None:
    buckets = counters.values[name + HISTOGRAM]
    for duration in durations:
        buckets[BUCKETS[bisect_left(_BOUNDS_NS, duration)]] += 1
    buckets[()] += sum(durations)
