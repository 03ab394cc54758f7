"""The rows of a Claude Code transcript, read one at a time. Only the fields named here are decoded."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Raw, Struct

from spanloom.sources.fields import parse_json

LONGEST_ROW: Final = 64 * 2**20
_YEARS: Final = range(1971, 2262)  # what a span's time can hold
_BOOKKEEPING: Final = frozenset(
    {
        "ai-title",
        "api-request",
        "api-request-blob",
        "api-request-route",
        "api-request-shape",
        "atis-latch",
        "attachment",
        "call-started",
        "cost-state",
        "custom-title",
        "declined-call",
        "file-history-snapshot",
        "last-prompt",
        "mode",
        "permission-mode",
        "progress",
        "queue-operation",
        "summary",
        "system",
        "tools-used",
    }
)

Tokens = Annotated[int, Meta(ge=0, le=2**40)] | None


class CacheWrites(Struct, gc=False):
    ephemeral_5m_input_tokens: Tokens = 0
    ephemeral_1h_input_tokens: Tokens = 0


class OutputDetails(Struct, gc=False):
    thinking_tokens: Tokens = 0


class Usage(Struct, gc=False):
    input_tokens: Tokens = 0  # without the cache
    output_tokens: Tokens = 0
    cache_read_input_tokens: Tokens = 0
    cache_creation_input_tokens: Tokens = 0
    cache_creation: CacheWrites | None = None
    output_tokens_details: OutputDetails | None = None
    service_tier: str | None = None
    speed: str | None = None


class Text(Struct, gc=False):
    text: str = ""


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw()
    tool_use_id: str = ""
    content: str | list[Text] | Text | None = None
    is_error: bool | None = None

    def result(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content if isinstance(self.content, str) else ""


class Message(Struct, gc=False):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    usage: Usage | None = None

    def blocks(self, kind: str) -> list[Block]:
        return (
            [] if isinstance(self.content, str) else [block for block in self.content if block.type == kind]
        )

    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join([block.text for block in self.content if block.text])


class Decision(Struct, rename="camel", gc=False):
    decision: str = ""
    source: str = ""
    reason_type: str = ""


class Row(Struct, rename="camel", gc=False):
    """A `user` or `assistant` row. A tool's result is a `user` row."""

    type: str
    session_id: str
    timestamp: datetime
    message: Message
    uuid: str = ""
    cwd: str = ""
    prompt_id: str | None = None  # a fork overwrites it in the rows that it copies
    turn_prompt_id: str | None = None  # on a prompt; a fork keeps it
    agent_id: str | None = None
    attribution_agent: str | None = None
    request_id: str | None = None
    request_session_id: str | None = None  # on a copied answer: the session that paid for it
    prompt_cache_requested: str | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    permission_decision: Decision | None = None
    tool_denial_by_person: bool = False
    tool_call_ended: str | None = None
    tool_use_result: Raw = Raw()

    @property
    def time(self) -> int:
        moment = self.timestamp if self.timestamp.tzinfo else self.timestamp.replace(tzinfo=UTC)
        return round(moment.timestamp() * 1e6) * 1000


class _Kind(Struct, gc=False):
    type: str = ""


_decode_row: Final = msgspec.json.Decoder(Row, strict=False).decode
_decode_kind: Final = msgspec.json.Decoder(_Kind).decode


@dataclass
class Reader:
    """Yields the conversation rows of files, and counts what it cannot use by reason."""

    advance: Callable[[int], object] = lambda size: None
    skipped: Counter[str] = field(default_factory=Counter)

    def rows(self, path: Path) -> Iterator[Row]:
        unreported = 0
        try:
            with path.open("rb", buffering=2**16) as file:
                while line := file.readline(LONGEST_ROW):
                    unreported += len(line)
                    if len(line) == LONGEST_ROW and not line.endswith(b"\n"):
                        while line and not line.endswith(b"\n"):
                            unreported += len(line := file.readline(2**20))
                        self.skipped["rows over 64 MiB"] += 1
                    elif row := self._parse(line):
                        yield row
                    if unreported > 2**20:
                        self.advance(unreported)
                        unreported = 0
        except OSError as error:
            self.skipped[f"unreadable files ({error.strerror})"] += 1
        self.advance(unreported)

    def _parse(self, line: bytes) -> Row | None:
        try:
            return self._decode(line)
        except (ValueError, RecursionError):
            # The slow way also takes a BOM, and text that JavaScript cut in the middle of a character.
            if isinstance(value := parse_json(line.decode(errors="replace")), dict):
                return self._decode(msgspec.json.encode(value))
        if not line.isspace():
            self.skipped["torn or unreadable lines"] += 1
        return None

    def _decode(self, line: bytes) -> Row | None:
        try:
            kind = _decode_kind(line).type
            if kind in _BOOKKEEPING:
                return None
            if kind in ("user", "assistant"):
                row = _decode_row(line)
                if row.session_id and row.timestamp.year in _YEARS:
                    return row
        except msgspec.ValidationError:
            pass
        self.skipped["unknown rows"] += 1
        return None
