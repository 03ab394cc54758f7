"""Real agents' output, as requests, and the check of a result against its `expected.json`."""

import json
from collections import Counter
from pathlib import Path

from spanloom.otlp.json_in import to_protobuf
from tests.support.spans import hook, traces

ROOT = Path(__file__).parents[1] / "recordings"
ALL = sorted(str(path.parent.relative_to(ROOT)) for path in ROOT.glob("*/*/expected.json"))
CLAUDE = [name for name in ALL if name.startswith("claude-code/")]


def lines(name, file):
    return [json.loads(line) for line in (ROOT / name / file).read_text().splitlines()]


def expected(name):
    return json.loads((ROOT / name / "expected.json").read_text())


def requests(name, hooks=True, signals=("traces", "logs", "metrics")):
    """(time of arrival, signal, protobuf body), in order of arrival. `name` may be any folder's path."""
    source, found = Path(name).parent.name, []
    for line in lines(name, "hooks.jsonl") if hooks else ():
        time = line["received_unix_nano"]
        found.append(
            (time, "traces", traces([hook(source, line["payload"], time)], {"service.name": source}))
        )
    for line in lines(name, "otlp.jsonl"):
        if line["signal"] in signals:
            body = to_protobuf(line["signal"], json.dumps(line["body"]).encode())
            found.append((line["received_unix_nano"], line["signal"], body))
    return sorted(found, key=lambda request: request[0])


def outline(spans):
    return sorted(
        (s.span_id, s.trace_id, s.parent_id, s.name, s.start, s.end, s.failed, sorted(_rounded(s)))
        for s in spans
    )


def _rounded(span):
    """A sum of costs depends on its order, in the last bits."""
    return [
        (key, round(value, 9) if isinstance(value, float) else value)
        for key, value in span.attributes.items()
    ]


def check_trees(spans):
    """Ids are unique, each trace has one root, and every parent resolves within its trace."""
    ids = {(span.trace_id, span.span_id) for span in spans}
    assert len({span.span_id for span in spans}) == len(spans)
    assert [
        span.name for span in spans if span.parent_id and (span.trace_id, span.parent_id) not in ids
    ] == []
    assert Counter(span.trace_id for span in spans if not span.parent_id) == dict.fromkeys(
        {s.trace_id for s in spans}, 1
    )
    assert all(span["session.id"] for span in spans)


def check(name, spans, hooks_alone=False):
    """`spans` are in the compact shape."""
    want = expected(name)
    check_trees(spans)
    by_id = {span.span_id: span for span in spans}
    turns = want.get("turns_from_hooks_alone", want["turns"]) if hooks_alone else want["turns"]
    assert sum(not span.parent_id for span in spans) == turns
    assert sum(span.name.startswith("turn ") and span.kind == "CHAIN" for span in spans) == turns

    def told(span):
        in_subagent = bool(by_id[span.parent_id].parent_id)
        return (
            span["tool.call_id"],
            span["kestrel.tool_outcome"],
            span["tool.success"],
            span["tool.denied_by"],
            in_subagent,
        )

    keys = ("id", "outcome", "success", "denied_by", "in_subagent")
    calls = Counter(told(span) for span in spans if span.kind == "TOOL")
    assert calls == Counter(tuple(call[key] for key in keys) for call in want["tool_calls"])
    if want["usage"] and not hooks_alone:
        answered = [span for span in spans if span.kind == "LLM" and not span.failed]
        assert want["usage"] == {
            "model_calls": len(answered),
            "prompt_tokens": sum(span["llm.token_count.prompt"] for span in answered),
            "completion_tokens": sum(span["llm.token_count.completion"] for span in answered),
        }
