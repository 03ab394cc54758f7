"""Model names as agents, gateways and instrumentations write them."""

import re
from collections.abc import Iterator
from typing import Final

_CONTEXT_SUFFIX: Final = re.compile(r"\[\w+\]$")
_BEDROCK: Final = re.compile(r"(?:^|\.)anthropic\.")
_VERSION: Final = re.compile(r"[-.][1-9]\d?(?:[-@]\d{8})?")
_SELF_HOSTED: Final = frozenset({"ollama", "vllm", "lmstudio", "lm_studio", "llama.cpp", "llamacpp", "local"})


def bare(model: str) -> str:
    """Without the `[1m]` that Claude Code adds to ask for a long context. It is the same model."""
    return _CONTEXT_SUFFIX.sub("", model.strip().lower())


def readings(model: str, provider: str) -> Iterator[tuple[str, str | None, bool]]:
    """Where to look in the table, best first: a name, a provider, and whether that ignores the one told."""
    model, provider = bare(model).removeprefix("models/"), provider.strip().lower()
    prefix, _, rest = model.partition("/")
    if provider in _SELF_HOSTED or prefix in _SELF_HOSTED:
        return  # a hosted copy's price says nothing about the operator's own machine
    if provider:
        yield model, provider, False
        yield model, provider.replace("_", "-"), False
    if _BEDROCK.search(model):
        yield model, "aws", False
    if rest:
        yield rest, prefix, provider not in ("", prefix)
    yield model, None, bool(provider)


def is_later_version(model: str, known: str) -> bool:
    """Whether the name is the known one with one more version number, like `known-5`. A date is none."""
    return model.startswith(known) and _VERSION.fullmatch(model, len(known)) is not None
