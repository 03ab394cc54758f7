"""A backend that is away for ten minutes under steady load: `python -m bench.outage [SECONDS]`."""

import statistics
import sys
import tempfile
import time
from contextlib import closing

from bench import workloads
from bench.load import megabytes
from bench.report import Row, show
from tests.support import spans
from tests.support.proxy import Proxy, free_port
from tests.support.sink import Sink
from tests.support.waiting import until

BATCH = 50
RATE = 500  # events a second, over 50 sessions at a time


def run(seconds=600):
    port, memory, acks, tools = free_port(), [], [], set()
    changes = {
        "processors": {"stitch": {"settle": "10s"}},
        "exporters": {"otlp_http": {"endpoint": f"http://127.0.0.1:{port}"}},
    }
    events = workloads.raw_events(seconds * RATE, sessions=50, turns=5, models=True)
    with tempfile.TemporaryDirectory() as folder:
        proxy = Proxy(folder, changes).start()
        try:
            began, pid = time.monotonic(), proxy.process.pid
            for number in range(seconds * RATE // BATCH):
                batch = [next(events) for _ in range(BATCH)]
                tools.update(told["tool.call_id"] for kind, told, _ in batch if kind == "tool.end")
                body = spans.traces([spans.span(f"lifecycle.{kind}", told) for kind, told, _ in batch])
                time.sleep(max(0, began + number * BATCH / RATE - time.monotonic()))
                sent = time.monotonic()
                assert proxy.send(body) == b""
                acks.append(time.monotonic() - sent)
                memory.append(megabytes(pid))
            backlog = proxy.api("/api/health")["exporters"][0]["backlog"]
            time.sleep(11)
            with closing(Sink(port)) as sink:
                draining = []

                def drained():
                    draining.append(megabytes(pid))
                    return not proxy.api("/api/health")["exporters"][0]["backlog"]

                until(drained, "the backlog to clear", 600)
                missing = tools - {span["tool.call_id"] for span in sink.spans}
        finally:
            proxy.kill()
    tenth = len(memory) // 10
    course = [statistics.median(memory[at * tenth : (at + 1) * tenth]) for at in range(10)]
    by_tenth = "MB in each tenth: " + " ".join(f"{size:.0f}" for size in course)
    return [
        Row(f"Backlog after {seconds} s without a backend, at {RATE} events a second", backlog, "items"),
        Row("Memory gained in its second half", course[-1] - course[4], "MB", 5, None, True, by_tenth),
        Row("Most memory while the backlog drained", max(draining), "MB", 200, None, True),
        Row("Median ack in its last tenth", statistics.median(acks[-tenth:]) * 1000, "ms"),
        Row(f"Tool calls missing, of {len(tools):,}", len(missing), "calls", 0, None, True),
    ]


if __name__ == "__main__":
    show(run(*map(int, sys.argv[1:])))
