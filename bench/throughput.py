"""The headline rates, each beside its peer, per CPU-second of the process under test."""

import statistics

from bench import load, peers, workloads
from bench.report import Row, show
from spanloom.otlp.json_out import to_json

ROUNDS = 3
SPANS = 512 * 1000
EVENTS = 500 * 20 * 20  # whole turns
SINGLES = 500 * 20 * 3


def medians(**measures):
    """Interleaved, so that a busy minute on the machine costs all of them alike."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return [statistics.median(figures[name] for figures in rounds) for name in measures]


def forwarding():
    bodies = workloads.requests(workloads.plain_spans(SPANS))
    ours, rotel = medians(
        ours=lambda: load.rate(bodies, SPANS, settle=0), rotel=lambda: peers.rotel(bodies, SPANS)
    )
    return [
        Row("Forward 512-span requests: Rotel", rotel, "spans/CPU-s"),
        Row("Forward 512-span requests", ours, "spans/CPU-s"),
        Row("  against Rotel", ours / rotel, "x", 1, 2),
    ]


def stitching():
    bodies = workloads.requests(workloads.lifecycle_spans(EVENTS))
    singles = workloads.requests(workloads.lifecycle_spans(SINGLES), size=1)
    as_json = [to_json("traces", body) for body in bodies]
    kestrel, batched, single, over_json, over_grpc = medians(
        kestrel=peers.kestrel_handler,
        batched=lambda: load.rate(bodies, EVENTS),
        single=lambda: load.rate(singles, SINGLES),
        json=lambda: load.rate(as_json, EVENTS, headers=load.JSON),
        grpc=lambda: load.rate(bodies, EVENTS, headers=load.GRPC),
    )
    with load.serving({"processors": {"stitch": {"settle": "1s"}}}) as proxy:
        latencies = load.send([proxy], singles[:10_000], connections=1)
    p99 = statistics.quantiles(latencies, n=100)[98] * 1000
    return [
        Row("Stitch: the Kestrel handler in a loop", kestrel, "events/CPU-s"),
        Row("Stitch 512-event requests, 500 sessions, with history", batched, "events/CPU-s"),
        Row("  against that handler", batched / kestrel, "x", 60, 120),
        Row("One event a request, 16 connections", single, "events/CPU-s"),
        Row("  against that handler", single / kestrel, "x", 15, 30),
        Row("Ack latency, one client, p99", p99, "ms", 10, 5, lower_is_better=True),
        Row("OTLP/JSON, against our protobuf rate", over_json / batched, "x", 0.5, 0.8),
        Row("gRPC, against our HTTP rate", over_grpc / batched, "x", 0.7, 0.9),
    ]


def run():
    return forwarding() + stitching()


if __name__ == "__main__":
    show(run())
