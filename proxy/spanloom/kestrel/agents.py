"""What a Kestrel agent says about itself. The SDK promises none of it, so each answer may be ""."""

import os
from collections.abc import Mapping, Sequence


def _ask(agent: object, method: str) -> object:
    try:
        return getattr(agent, method)()
    except Exception:  # absent from this host, or the host's own fault
        return None


def _word(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _field(frame: object, key: str) -> str:
    return _word(frame.get(key) if isinstance(frame, Mapping) else getattr(frame, key, None))


def name(agent: object) -> str:
    return _field(agent, "agent_name") or "kestrel-agent"


def did(agent: object) -> str:
    return _field(agent, "agent_id") or _field(agent, "did")


def turn_id(agent: object) -> str:
    return _word(_ask(agent, "get_current_turn_id"))


def orchestrator(agent: object) -> str:
    """Who drives this turn: the agent before it in the chain of causes, else its parent, else itself."""
    chain = _ask(agent, "get_current_causation_chain")
    frames = chain if isinstance(chain, Sequence) else ()
    if len(frames) > 1:
        return _field(frames[-2], "agent_id")
    if frames and _field(frames[0], "source").startswith("a2a."):
        return ""  # another agent, which the chain does not name
    known = hasattr(agent, "get_current_causation_chain")
    return (
        _word(_ask(agent, "get_verified_parent_did"))
        or _word(os.environ.get("KESTREL_ORCHESTRATOR"))
        or (did(agent) if known else "")
    )
