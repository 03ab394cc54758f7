"""CPU for each event at ten times the usual size, against the usual size."""

import statistics
import tempfile
from pathlib import Path

from bench import history_data, load, workloads
from bench.report import Row, show
from tests.support.proxy import free_port

EVENTS = 200_000
SETTLE = 2


def rate(changes=None, count=EVENTS, **shape):
    return load.rate(
        workloads.requests(workloads.lifecycle_spans(count, **shape)), count, changes, settle=SETTLE
    )


def over_sessions(sessions):
    return statistics.median(rate(sessions=sessions) for _ in range(3))


def with_history(calls):
    with tempfile.TemporaryDirectory() as folder:
        history_data.fill(Path(folder), calls, per_session=100)
        return rate({"service": {"storage": {"path": folder}}})


def behind(megabytes):
    """The backend is down, and this much waits for it."""
    changes = {"processors": {"stitch": {"settle": f"{SETTLE}s"}}}
    waiting = workloads.requests(workloads.plain_spans(25_600))
    bodies = workloads.requests(workloads.lifecycle_spans(EVENTS))
    with load.serving(changes, {"endpoint": f"http://127.0.0.1:{free_port()}"}) as proxy:
        load.send([proxy], waiting * (megabytes * 10**6 // sum(map(len, waiting))))
        before = load.cpu(proxy.process.pid)
        load.send([proxy], bodies)
        load.drain(proxy, SETTLE, delivered=False)
        return EVENTS / (load.cpu(proxy.process.pid) - before)


def run():
    sizes = {
        "calls in a turn: 19 and 199": (lambda calls: rate(calls=calls), 19, 199),
        "turns in a session: 10 and 100": (lambda turns: rate(sessions=100, turns=turns), 10, 100),
        "open sessions: 500 and 5,000": (over_sessions, 500, 5_000),
        "history: 100,000 and 1,000,000 calls": (with_history, 100_000, 1_000_000),
        "backlog: 100 MB and 1 GB": (behind, 100, 1_000),
    }
    return [
        Row(f"Cost of an event by {work}", measure(usual) / measure(large), "x", 1.5, lower_is_better=True)
        for work, (measure, usual, large) in sizes.items()
    ]


if __name__ == "__main__":
    show(run())
