"""What an event costs on PostgreSQL, in the proxies and in the database, as replicas are added.

Each replica has 16 connections. "By session" is what senders that keep their connection give. "At random"
is the worst case: every replica hears from every session in every commit, and must catch up on all the
others' work. On a small machine this shows whether the cost stays level, and no speed-up.
"""

import contextlib
import signal
import statistics
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from bench import load, workloads
from bench.report import Row, show
from tests.support.postgres import Server
from tests.support.proxy import Proxy
from tests.support.waiting import until

EVENTS = 500 * 20 * 10  # whole turns
SINGLES = 500 * 20 * 2
LONE = 3000
SETTLE = 10


class Cost(NamedTuple):
    """In microseconds of CPU, but for `size`."""

    proxies: float
    database: float
    later: float  # the part of both that came after the last ack
    size: float  # bytes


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
            time.sleep(1.5)  # the price table loads, and the first replica takes the leases
        yield proxies


def cost(server, shares, events):
    """For each event, until the last is delivered. `shares` has each replica's requests."""
    with replicas(server, len(shares)) as proxies, ThreadPoolExecutor(len(shares)) as senders:

        def spent():
            return sum(load.cpu(proxy.process.pid) for proxy in proxies), server.cpu()

        before = spent()
        list(senders.map(lambda proxy, own: load.send([proxy], own), proxies, shares))
        acknowledged = spent()
        load.drain(proxies[0], SETTLE)
        after = spent()
        name = proxies[0].settings["service"]["storage"]["postgres"].rpartition("/")[2]
        [(size,)] = server.sql(f"SELECT pg_database_size('{name}') - pg_database_size('template0')")
    seconds = after[0] - before[0], after[1] - before[1], sum(after) - sum(acknowledged)
    return Cost(*(1e6 * part / events for part in seconds), size / events)


def takeover(server, how):
    """Seconds until another replica has all the leases of one that got this signal."""
    with replicas(server, 2) as (owner, _):
        name = owner.settings["service"]["storage"]["postgres"].rpartition("/")[2]

        def owners():
            return set(server.sql("SELECT owner FROM leases", name))

        first, began = owners(), time.monotonic()
        assert len(first) == 1
        owner.process.send_signal(how)
        until(lambda: not owners() & first)
        return time.monotonic() - began


def at_random(bodies, count):
    """The replicas draw on one queue."""
    return [iter(bodies)] * count


def by_session(spans, count):
    def replica(span):
        return zlib.crc32(span.attributes[0].value.string_value.encode()) % count

    return [workloads.requests(span for span in spans if replica(span) == own) for own in range(count)]


def run():
    spans = list(workloads.lifecycle_spans(EVENTS))
    batches, singles = workloads.requests(spans), workloads.requests(spans[:SINGLES], size=1)
    sqlite = load.rate(batches, EVENTS, settle=SETTLE)
    rows = [Row("512-event requests on SQLite", sqlite, "events/CPU-s")]
    with Server(shared_buffers="512MB") as server:

        def measure(work, shares, events, alone=None):
            proxies, database, later, size = cost(server, shares, events)
            note = f"{proxies / alone:.2f}x one replica's" if alone else f"{1e6 / proxies:,.0f} events/CPU-s"
            rows.append(Row(f"{work}: in the proxies", proxies, "µs/event", note=note))
            rows.append(Row("  in the database", database, "µs/event"))
            if events == EVENTS:
                rows.append(Row("  of both, after the last ack: sealing and delivering", later, "µs/event"))
            if not alone:
                rows.append(Row("  stored, before any vacuum", size, "bytes/event"))
            return proxies

        alone = measure("512-event requests, 1 replica", [batches], EVENTS)
        rows.append(Row("  the proxy's rate against SQLite's", 1e6 / alone / sqlite, "x", 0.5))
        for count in 2, 4:
            work = f"512-event requests, {count} replicas"
            measure(f"{work}, by session", by_session(spans, count), EVENTS, alone)
            measure(f"{work}, at random", at_random(batches, count), EVENTS, alone)
        alone = measure("One event a request, 1 replica", [singles], SINGLES)
        for count in 2, 4:
            measure(
                f"One event a request, {count} replicas, at random", at_random(singles, count), SINGLES, alone
            )
        with replicas(server, 1) as proxies:
            before = load.cpu(proxies[0].process.pid), server.cpu()
            latencies = load.send(proxies, singles[:LONE], connections=1)
            rows += [
                Row(work, (now - then) * 1e6 / LONE, "µs/event")
                for work, then, now in (
                    (
                        "One event a commit, until its ack: in the proxy",
                        before[0],
                        load.cpu(proxies[0].process.pid),
                    ),
                    ("  in the database", before[1], server.cpu()),
                )
            ]
        for fault, how in ("death", signal.SIGKILL), ("freeze", signal.SIGSTOP):
            rows.append(
                Row(f"Leases pass on after a {fault}", takeover(server, how), "s", 15, lower_is_better=True)
            )
    p99 = statistics.quantiles(latencies, n=100)[98] * 1000
    return [*rows, Row("Ack latency on PostgreSQL, one client, p99", p99, "ms")]


if __name__ == "__main__":
    show(run())
