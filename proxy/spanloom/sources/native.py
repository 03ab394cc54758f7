"""What Codex's and Gemini CLI's telemetry have in common: no ids for events, and a timestamp in text."""

from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from spanloom.sources.base import Item
from spanloom.sources.fields import origin_of, session_id
from spanloom.sources.hooks import E
from spanloom_processors.events import LOG
from spanloom_processors.ids import span_id

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def log_event(kind: type[E], item: Item, agent: str, session_key: str) -> E:
    """Its id is its time and a hash of its attributes, since parallel calls are logged in one instant."""
    session = session_id(item.attributes.get(session_key) or item.scope.resource.get(session_key))
    digest = span_id(item.name, msgspec.json.encode(item.attributes, order="sorted").decode()).hex()
    return kind(session, item.end, f"{item.end}.{digest}", replace(origin_of(item), agent=agent), LOG)


def parse_time(value: Any) -> int | None:
    try:
        time = (datetime.fromisoformat(value) - _EPOCH) // timedelta(microseconds=1) * 1000
    except (TypeError, ValueError):
        return None
    return time if 0 < time < 2**62 else None
