"""Keys and ids. An id is a hash of tenant, session and a natural key, never of a turn number."""

from hashlib import blake2b
from typing import Final

# A unit's key is one of these, then the emitter's id for it.
TOOL: Final = "t:"
LLM: Final = "m:"
AGENT: Final = "a:"
TURN: Final = "u:"
SUMMARY: Final = "s:"
UNNAMED: Final = "~"  # follows the prefix where the emitter gave no id and we made one


def scope(tenant: str, session: str) -> str:
    return f"{len(tenant)}:{tenant}{len(session)}:{session}"


def span_id(scope: str, key: str) -> bytes:
    return blake2b((scope + key).encode(), digest_size=8).digest()


def trace_id(scope: str, key: str) -> bytes:
    return blake2b((scope + key).encode(), digest_size=16).digest()


def turn_root(trace_id: bytes) -> bytes:
    """The span id of a turn's root, which anything in its trace can work out."""
    return trace_id[8:]


def beside(span_id: bytes, role: bytes) -> bytes:
    """The id of a span that a shape draws for a unit besides its own, such as a marker or a summary."""
    return blake2b(span_id + role, digest_size=8).digest()


def session_root(tenant: str, session: str) -> tuple[bytes, bytes]:
    """Trace and span id of the session marker in the `kestrel` shape."""
    trace = trace_id(scope(tenant, session), "session")
    return trace, turn_root(trace)


def turn_label(session: str, key: str, number: int) -> str:
    """The emitter's own id for a turn, else `<session>#<n>`."""
    return f"{session}#{number}" if key.startswith(TURN + UNNAMED) else key[len(TURN) :]
