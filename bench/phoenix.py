"""What confirming costs a real Phoenix: the same spans, posted straight to it and sent by `phoenix`."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from bench.report import Row, show
from spanloom.shapes.render import render
from spanloom_processors.events import Origin
from tests.support import drawing
from tests.support.phoenix import Phoenix
from tests.support.proxy import Proxy, request
from tests.support.spans import read_spans

TURNS = 150
PAIRS = 5  # of runs, side by side, so that a change in the machine's load hits both alike


def turns(name, count=TURNS):
    """Ten spans a turn, over a few projects."""
    records = []
    for number in range(count):
        whose = {"session": f"{name}-{number}", "origin": Origin("helper", f"acme/{number % 5}", "ada")}
        records += [drawing.llm(f"r{call}", **whose) for call in range(3)]
        records += [drawing.tool(f"c{call}", **whose) for call in range(5)]
        records.append(drawing.turn(**whose))
    return render(records, "compact", "default")[0]


def cost(phoenix, work):
    """Phoenix's CPU seconds, and the wall time."""
    process = psutil.Process(phoenix.process.pid)
    before, started = sum(process.cpu_times()[:2]), time.monotonic()
    work()
    return sum(process.cpu_times()[:2]) - before, time.monotonic() - started


def straight(phoenix, body):
    last = read_spans(body)[-1].span_id
    request(phoenix.url + "/v1/traces", body, {"Content-Type": "application/x-protobuf"})
    while not phoenix.graphql(f'{{s: getSpanByOtelId(spanId: "{last}") {{id}}}}')["s"]:
        time.sleep(0.5)


def confirmed(proxy, body):
    proxy.send(body)
    while proxy.api("/api/health")["exporters"][0]["backlog"]:
        time.sleep(0.1)


def measure(phoenix, folder):
    proxy = Proxy(folder, {"exporters": {"phoenix": {"endpoint": phoenix.url}}}).start()
    plain, ours, name = [], [], time.time_ns()
    try:
        straight(phoenix, turns(f"warm{name}", 20))
        for run in range(PAIRS):
            plain.append(cost(phoenix, lambda run=run: straight(phoenix, turns(f"plain{name}{run}"))))
            ours.append(cost(phoenix, lambda run=run: confirmed(proxy, turns(f"ours{name}{run}"))))
    finally:
        proxy.stop()
    rates = [10 * TURNS / statistics.median(wall for _, wall in runs) for runs in (plain, ours)]
    cpu, wall = (
        100 * statistics.median(1 - a[at] / b[at] for a, b in zip(plain, ours, strict=True)) for at in (0, 1)
    )
    return [
        Row("Phoenix ingest, posted straight to it", rates[0], "spans/s"),
        Row("Phoenix ingest, confirmed", rates[1], "spans/s"),
        Row("Confirming: Phoenix's rate lost", wall, "%", 20, lower_is_better=True),
        Row("Confirming: share of Phoenix's CPU", cpu, "%", 20, lower_is_better=True),
    ]


def run():
    with tempfile.TemporaryDirectory() as scratch, Phoenix(Path(scratch) / "phoenix") as phoenix:
        return measure(phoenix, Path(scratch) / "proxy")


if __name__ == "__main__":
    show(run())
