"""What an event costs on PostgreSQL, in the proxies and in the database, as replicas are added.

Requests are dealt out with no regard for sessions, so each replica must keep catching up on the others' work.
On a small machine this shows whether the cost stays level, and no speed-up.
"""

import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from bench import load, workloads
from bench.report import Row, show
from tests.support.postgres import Server
from tests.support.proxy import Proxy

EVENTS = 500 * 20 * 10  # whole turns
SINGLES = 500 * 20 * 2
SETTLE = 10


@contextlib.contextmanager
def replicas(server, count):
    storage = {"postgres": server.new_database()}
    with tempfile.TemporaryDirectory() as folder, load.NullSink() as sink, contextlib.ExitStack() as stack:
        changes = {
            "processors": {"stitch": {"settle": f"{SETTLE}s"}},
            "exporters": {"otlp_http": {"endpoint": sink.url, "compression": "none"}},
            "service": {"storage": storage},
        }
        proxies = []
        for number in range(count):
            proxies.append(Proxy(Path(folder) / str(number), changes).start())
            stack.callback(proxies[-1].kill)
        time.sleep(1)  # the price table loads behind the first requests
        yield proxies


def cost(server, count, bodies, events):
    """Microseconds of CPU for each event, until the last is delivered: the proxies', and the database's."""
    with replicas(server, count) as proxies:

        def spent():
            return sum(load.cpu(proxy.process.pid) for proxy in proxies), server.cpu()

        before = spent()
        load.send(proxies, bodies)
        load.drain(proxies[0], SETTLE)
        return [(after - start) * 1e6 / events for after, start in zip(spent(), before, strict=True)]


def run():
    bodies = workloads.requests(workloads.lifecycle_spans(EVENTS))
    singles = workloads.requests(workloads.lifecycle_spans(SINGLES), size=1)
    sqlite = load.rate(bodies, EVENTS, settle=SETTLE)
    rows = [Row("512-event requests on SQLite", sqlite, "events/CPU-s")]
    with Server(shared_buffers="512MB") as server:
        for work, requests, events in ("512-event", bodies, EVENTS), ("One-event", singles, SINGLES):
            for count in 1, 2, 4:
                proxies, database = cost(server, count, requests, events)
                rows += [
                    Row(f"{work} requests on PostgreSQL, {count} replica(s)", 1e6 / proxies, "events/CPU-s"),
                    Row("  in the proxies", proxies, "µs/event"),
                    Row("  in the database", database, "µs/event"),
                ]
                if count == 1:
                    alone = proxies
                    if requests is bodies:
                        rows.append(Row("  against SQLite", 1e6 / proxies / sqlite, "x", 0.5))
                else:
                    rows.append(Row("  the proxies' cost against one replica's", proxies / alone, "x"))
        with replicas(server, 1) as proxies:
            latencies = load.send(proxies, singles[:3000], connections=1)
    p99 = statistics.quantiles(latencies, n=100)[98] * 1000
    return [*rows, Row("Ack latency on PostgreSQL, one client, p99", p99, "ms", lower_is_better=True)]


if __name__ == "__main__":
    show(run())
