"""Token counts of an observed model span, whichever way its instrumentation spells and defines them."""

from typing import Final

from spanloom.sources.base import Attributes
from spanloom.sources.fields import count, token_usage, usage
from spanloom_processors.events import Usage


def _keys(*names: str) -> tuple[str, ...]:
    return tuple(f"gen_ai.usage.{name}" for name in names)


_INPUT: Final = _keys("input_tokens", "prompt_tokens")
_OUTPUT: Final = _keys("output_tokens", "completion_tokens")
_TOTAL: Final = (*_keys("total_tokens"), "llm.usage.total_tokens")
_REASONING: Final = _keys("reasoning.output_tokens", "reasoning_tokens", "output_tokens.reasoning")
_ANTHROPIC_NAMES: Final = _keys("cache_read_input_tokens", "cache_creation_input_tokens")
_CACHE_READ: Final = _keys("cache_read.input_tokens", "cache_read_input_tokens", "input_tokens.cached")
_CACHE_WRITE: Final = _keys(
    "cache_write.input_tokens",
    "cache_creation.input_tokens",
    "cache_creation_input_tokens",
    "cache_write_input_tokens",
    "input_tokens.cache_write",
)


def usage_of(attributes: Attributes, provider: str) -> Usage | None:
    """Both conventions count the cache within input, and reasoning within output.

    Some instrumentations copy a provider's raw figures instead, where Anthropic leaves the cache out and
    Google leaves reasoning out. A part is added only where the span itself shows that it was left out.
    """
    if told := token_usage(attributes):
        return told
    if not any(key in attributes for key in _INPUT + _OUTPUT):
        return None
    prompt, completion = _count(attributes, _INPUT), _count(attributes, _OUTPUT)
    read, write = _count(attributes, _CACHE_READ), _count(attributes, _CACHE_WRITE)
    reasoning, total = _count(attributes, _REASONING), _count(attributes, _TOTAL)

    if total:
        cache_apart = total == prompt + completion + read + write
    else:
        cache_apart = "anthropic" in provider.lower() and any(key in attributes for key in _ANTHROPIC_NAMES)
    if cache_apart:
        prompt += read + write
    if total == prompt + completion + reasoning:
        completion += reasoning
    return usage(prompt, completion, read, write, reasoning=reasoning)


def _count(attributes: Attributes, keys: tuple[str, ...]) -> int:
    return next((count(attributes[key]) or 0 for key in keys if key in attributes), 0)
