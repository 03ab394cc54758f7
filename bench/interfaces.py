"""The whole proxy on each source, encoding, shape and kind of content, delivering to a null sink."""

import gzip
import json
import random
import re

from bench import load, workloads
from bench.report import Row, show
from spanloom.config.defaults import CAPTURE
from spanloom.otlp.json_in import to_protobuf
from spanloom.otlp.json_out import to_json
from tests.support import recordings, spans

EVENTS = 60_000
SETTLE = 2
COPIES = 400
_IDS = re.compile(r"\b(?:[0-9a-f]{8}(?=-[0-9a-f]{4}-)|(?:toolu|req|call)_[0-9a-f]{8})")


def copies(name, hooks):
    """A real recording as many sessions, as {signal: bodies}, and the number of items in them."""
    source, bodies, items = name.partition("/")[0], {"traces": [], "logs": []}, 0
    lines = recordings.lines(name, "hooks.jsonl" if hooks else "otlp.jsonl")
    text = json.dumps([line for line in lines if line.get("signal") != "metrics"])
    for copy in range(COPIES * (5 if hooks else 1)):
        own = json.loads(_IDS.sub(lambda found, copy=copy: f"{found[0][:-5]}{copy:05}", text))
        if hooks:
            told = [spans.hook(source, line["payload"], line["received_unix_nano"]) for line in own]
            bodies["traces"].append(spans.traces(told))
            items += len(told)
        for line in () if hooks else own:
            bodies[line["signal"]].append(to_protobuf(line["signal"], json.dumps(line["body"]).encode()))
            [groups] = line["body"].values()
            scopes = [scope for group in groups for scope in group.get("scopeSpans") or group["scopeLogs"]]
            items += sum(len(scope.get("spans") or scope["logRecords"]) for scope in scopes)
    return bodies, items


def recorded_rate(name, hooks):
    bodies, items = copies(name, hooks)
    with load.serving({"processors": {"stitch": {"settle": f"{SETTLE}s"}}}) as proxy:
        before = load.cpu(proxy.process.pid)
        for signal, each in bodies.items():
            load.send([proxy], each, signal=signal)
        load.drain(proxy, SETTLE)
        return items / (load.cpu(proxy.process.pid) - before)


def lifecycle_rate(count=EVENTS, size=512, recode=bytes, shape=None, **how):
    bodies = workloads.requests(workloads.lifecycle_spans(count, **shape or {}), size)
    return load.rate(list(map(recode, bodies)), count, settle=SETTLE, **how)


def observed_rate():
    chance = random.Random(3)

    def model_span(number):
        told = {
            "openinference.span.kind": "LLM",
            "llm.model_name": "gpt-5.5",
            "session.id": f"s{number % 500}",
        }
        told |= {"llm.token_count.prompt": chance.randrange(9000), "input.value": "Where is my order?"}
        return spans.span("chat", told, trace_id=(number % 2000 + 1).to_bytes(16), parent_span_id=b"its root")

    return load.rate(workloads.requests(map(model_span, range(EVENTS))), EVENTS, settle=SETTLE)


def run():
    prompt = " ".join(random.Random(4).choices(["fix", "the", "failing", "test", "in", "cart.py"], k=4400))[
        :20_000
    ]
    captured = {"processors": {"content_policy": CAPTURE}}
    rates = {
        "Lifecycle spans": lifecycle_rate(),
        "  with model calls": lifecycle_rate(shape={"models": True}),
        "  gzip in and out": lifecycle_rate(
            recode=gzip.compress,
            headers=load.PROTOBUF | {"Content-Encoding": "gzip"},
            exporter={"compression": "gzip"},
        ),
        "  in the kestrel shape": lifecycle_rate(exporter={"shape": "kestrel"}),
        "  content kept, with a 20 KB prompt in each turn": lifecycle_rate(
            shape={"prompt": prompt}, changes=captured
        ),
        "  all in one session": lifecycle_rate(shape={"sessions": 1}),
        "  one a request, as JSON": lifecycle_rate(
            10_000, 1, lambda body: to_json("traces", body), headers=load.JSON
        ),
        "  one a request, over gRPC": lifecycle_rate(10_000, 1, headers=load.GRPC),
        "Observed model spans": observed_rate(),
    }
    for agent in ("claude-code", "codex", "gemini-cli"):
        rates[f"{agent}: hooks"] = recorded_rate(f"{agent}/tool_failure", hooks=True)
        rates[f"{agent}: its own logs and spans"] = recorded_rate(f"{agent}/tool_failure", hooks=False)
    return [Row(work, rate, "items/CPU-s") for work, rate in rates.items()]


if __name__ == "__main__":
    show(run())
