"""Real instrumentation, through the real proxy: forwarded as it was, and counted once."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import recordings
from tests.support.programs import ROOT, need
from tests.support.sink import Sink
from tests.support.tables import select, wait_for_rows
from tests.support.waiting import until

APPLICATION = """
import json, sys
import openai
from openinference.instrumentation import using_session
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

provider, made = TracerProvider(), InMemorySpanExporter()
for exporter in (made, OTLPSpanExporter(sys.argv[1]), OTLPSpanExporter(sys.argv[1])):  # each span twice
    provider.add_span_processor(SimpleSpanProcessor(exporter))
OpenAIInstrumentor().instrument(tracer_provider=provider)
client = openai.OpenAI(base_url=sys.argv[2], api_key="none")
messages = [{"role": "user", "content": "PROMPT_CANARY"}]
span = provider.get_tracer("app").start_as_current_span

def kind(name):
    return {"openinference.span.kind": name, "session.id": "chat"}

with using_session("chat"), span("agent", attributes=kind("AGENT") | {"llm.token_count.prompt": 2000}):
    for _ in range(2):
        client.chat.completions.create(model="gpt-4o", messages=messages)
    with span("look", attributes=kind("TOOL")):
        pass
print(json.dumps([[s.name, f"{s.context.span_id:016x}"] for s in made.get_finished_spans()]))
"""
COMPLETION = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1,
    "model": "gpt-4o-2024-08-06",
    "choices": [
        {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "ANSWER_CANARY"}}
    ],
    "usage": {
        "prompt_tokens": 1000,
        "completion_tokens": 50,
        "total_tokens": 1050,
        "prompt_tokens_details": {"cached_tokens": 800},
    },
}
# The hook's own entry point, once a payload, without a Python start-up for each.
KESTREL = """
import io, sys
from kestrel_obs_claude_hook import main
for line in list(sys.stdin):
    sys.stdin = io.StringIO(line)
    main()
"""


@pytest.fixture
def proxy(start_proxy, sink):
    return start_proxy(
        {"exporters": {"otlp_http": {"endpoint": sink.url}}, "processors": {"stitch": {"settle": "1s"}}}
    )


def test_the_openai_instrumentation(proxy, sink):
    model = Sink()
    model.answer = lambda *_: (200, {"Content-Type": "application/json"}, json.dumps(COMPLETION).encode())
    try:
        command = [sys.executable, "-c", APPLICATION, f"{proxy.http}/v1/traces", model.url]
        made = json.loads(subprocess.check_output(command, env=os.environ | {"NO_PROXY": "*"}))
    finally:
        model.close()
    totals = "SELECT session_id, total_turns, total_llm_calls, total_tool_calls, total_tokens FROM sessions"
    wait_for_rows(proxy, [("chat", 1, 2, 1, 2100)], totals)
    cents = (200 * 2.5 + 800 * 1.25 + 50 * 10) / 10_000
    assert (
        select(proxy, "SELECT cached_tokens, cost_cents FROM llm_completions")
        == [(800, pytest.approx(cents))] * 2
    )
    spans = sink.wait_for("agent")
    assert {(span.name, span.span_id) for span in spans} == set(map(tuple, made))
    assert "CANARY" not in str(spans)


def test_the_kestrel_hook(proxy, sink, tmp_path):
    python = need(ROOT / ".venv-peers/bin/python", "`make test` builds it.")
    names = [f"claude-code/{name}" for name in ("auto_mode_denied", "guard_block", "subagent")]
    payloads = [line["payload"] for name in names for line in recordings.lines(name, "hooks.jsonl")]
    env = {
        "OTEL_EXPORTER_OTLP_ENDPOINT": proxy.http,
        "KESTREL_OBS_CLAUDE_STATE_DIR": str(tmp_path / "kestrel"),
    }
    subprocess.run(
        [python, "-c", KESTREL], input="\n".join(map(json.dumps, payloads)), text=True, env=env, check=True
    )

    wait_for_rows(proxy, [("completed", 1)] * 3, "SELECT status, total_turns FROM sessions")
    spans = sink.wait_for("session summary", 3)
    assert all(
        span["kestrel.agent_name"] and not any("spanloom.t" in key for key in span.attributes)
        for span in spans
    )
    assert sum(span.name == "session summary" for span in spans) == 3

    keys = ("span_id", "tool.call_id", "kestrel.tool_outcome", "tool.success")
    told = {(s.span_id, *map(s.__getitem__, keys[1:])) for s in spans if s["kestrel.tool_outcome"]}
    assert {call[2:] for call in told} == {
        ("completed", True),
        ("completed", False),
        ("denied", False),
        ("incomplete", False),
    }
    calls = until(lambda: select(proxy, "SELECT span_id, call_id, outcome, success FROM tool_calls"))
    assert sorted(calls) == sorted(told)
    extents = [(span.parent_id, span.start, span.end) for span in spans if span.name == "turn 1 summary"]
    assert sorted(
        select(proxy, "SELECT span_id, start_time, end_time FROM units WHERE kind = 'turn'")
    ) == sorted(extents)
