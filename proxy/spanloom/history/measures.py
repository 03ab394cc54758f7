"""What history adds up, each as the SQL that gives one unit's share."""

from collections.abc import Iterable
from typing import Final


def _one_if(condition: str) -> str:
    return f"CASE WHEN {condition} THEN 1 ELSE 0 END"


TOOLS: Final = {
    "tool_calls": "1",
    "tool_failures": _one_if("status = 'failed'"),
    "denied": _one_if("status = 'denied'"),
    "incomplete": _one_if("status = 'incomplete'"),
    "idle": _one_if("status = 'idle'"),
}
_TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens")
USAGE: Final = {
    "llm_calls": "1",
    "llm_failures": _one_if("status = 'failed'"),
    **{column: f"COALESCE({column}, 0)" for column in (*_TOKENS, "cost")},
    "priced": _one_if("cost IS NOT NULL"),
    "unpriced": "unpriced",
    "estimated": "estimated",
}
LATENCY_BOUNDS_MS: Final = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
LATENCY: Final = {
    "timed": _one_if("duration_ms IS NOT NULL"),
    "total_ms": "COALESCE(duration_ms, 0)",
    **{f"over_{bound}": _one_if(f"duration_ms > {bound}") for bound in LATENCY_BOUNDS_MS},
}


def sums(terms: Iterable[str]) -> list[str]:
    return [f"SUM({term})" for term in terms]


def adding(table: str, columns: Iterable[str]) -> str:
    """The SET list of an upsert that adds to what is there."""
    return ", ".join(f"{column} = {table}.{column} + excluded.{column}" for column in columns)


def widening(table: str, low: str, high: str) -> str:
    """The SET list of an upsert that stretches a period."""
    return ", ".join(
        f"{column} = CASE WHEN excluded.{column} {beyond} {table}.{column} "
        f"THEN excluded.{column} ELSE {table}.{column} END"
        for column, beyond in ((low, "<"), (high, ">"))
    )
