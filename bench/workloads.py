"""What the benchmarks send. Each is seeded, and none repeats an id."""

import itertools
import json
import random
import uuid

from tests.support import spans

TOOLS = ("Read", "Edit", "Bash", "Grep")


def _session_events(chance, calls, turns, models, prompt):
    """One seat's events for ever, as (kind, attributes): turns of calls, in sessions of `turns` turns."""
    while True:
        session = {"session.id": str(uuid.UUID(int=chance.getrandbits(128)))}
        for _ in range(turns):
            turn = session | {"turn.id": chance.randbytes(8).hex()}
            yield "turn.start", turn | {"input.value": prompt}
            for _ in range(calls):
                if models:
                    usage = {
                        "llm.token_count.prompt": chance.randrange(9000),
                        "llm.token_count.completion": 90,
                    }
                    yield "llm.call", turn | usage | {"llm.model_name": "claude-sonnet-4-6"}
                call = turn | {
                    "tool.name": chance.choice(TOOLS),
                    "tool.call_id": "call_" + chance.randbytes(8).hex(),
                }
                yield (
                    "tool.start",
                    call | {"input.value": f'{{"path": "src/file_{chance.randrange(999)}.py"}}'},
                )
                yield "tool.end", call | {"tool.success": chance.random() > 0.05}
            yield "turn.end", turn
        yield "session.end", session


def raw_events(count, sessions=500, calls=9, turns=10**6, models=False, prompt="Fix the failing test"):
    """(kind, attributes, seconds) over interleaved sessions. A tool event has five attributes."""
    chance = random.Random(1)
    seats = itertools.cycle([_session_events(chance, calls, turns, models, prompt) for _ in range(sessions)])
    for number in range(count):
        yield *next(next(seats)), number / 1000


def lifecycle_spans(count, **shape):
    return (
        spans.span(f"lifecycle.{kind}", told, spans.at(time))
        for kind, told, time in raw_events(count, **shape)
    )


_HOOKS = {
    "turn.start": "UserPromptSubmit",
    "tool.start": "PreToolUse",
    "tool.end": "PostToolUse",
    "turn.end": "Stop",
}


def hook_payloads(count, **shape):
    """The same events as Claude Code's hooks tell them, each with its time."""
    for kind, told, time in raw_events(count, **shape):
        payload = {
            "session_id": told["session.id"],
            "prompt_id": told["turn.id"],
            "hook_event_name": _HOOKS[kind],
        }
        payload |= {
            "cwd": "/",
            "transcript_path": f"/home/dev/.claude/projects/app/{told['session.id']}.jsonl",
        }
        if kind == "turn.start":
            payload["prompt"] = told["input.value"]
        elif kind != "turn.end":
            payload |= {"tool_name": told["tool.name"], "tool_use_id": told["tool.call_id"]}
            payload["tool_input"] = json.loads(told.get("input.value", "{}"))
        yield payload, time


def plain_spans(count):
    """An ordinary application's spans: ten attributes, about 390 bytes."""
    chance = random.Random(2)
    for number in range(count):
        if number % 8 == 0:
            trace, root = chance.randbytes(16), b""
        attributes = {
            "http.request.method": "GET",
            "http.route": "/orders/{id}",
            "url.path": f"/orders/{chance.randrange(10**6)}",
            "http.response.status_code": 200,
            "server.address": "shop.internal",
            "server.port": 8080,
            "network.protocol.version": "1.1",
            "client.address": f"10.0.{chance.randrange(256)}.{chance.randrange(256)}",
            "user_agent.original": "shop-app/4.2 (Linux)",
            "request.id": chance.randbytes(12).hex(),
        }
        span = spans.span(
            "GET /orders/{id}", attributes, spans.at(1), spans.at(1.02), trace_id=trace, parent_span_id=root
        )
        root = root or span.span_id
        yield span


def requests(items, size=512, pack=spans.traces, service="bench"):
    items = iter(items)
    batches = iter(lambda: list(itertools.islice(items, size)), [])
    return [pack(batch, {"service.name": service}) for batch in batches]
