"""Resident memory, and how long it takes to start."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench import load, workloads
from bench.report import Row, show
from tests.support.proxy import free_port, request


def seconds(work, before=lambda: None):
    def once():
        before()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(5))


def start_to_ready(proxy):
    def start():
        assert request(proxy.start().admin + "/readyz")[0] == 200

    return seconds(start, proxy.kill)


def with_open_sessions(count):
    """Each is in its second turn with a call running, and all that has a result is sealed."""
    with load.serving() as proxy:
        load.send([proxy], workloads.requests(workloads.lifecycle_spans(count * 10, sessions=count, calls=3)))
        load.drain(proxy, 10)
        return load.megabytes(proxy.process.pid)


def run():
    with load.serving() as proxy:
        time.sleep(2)
        idle, empty = load.megabytes(proxy.process.pid), start_to_ready(proxy)
    with load.serving(exporter={"endpoint": f"http://127.0.0.1:{free_port()}"}) as proxy:
        bodies = workloads.requests(workloads.plain_spans(51_200))
        load.send([proxy], bodies * (10**9 // sum(map(len, bodies)) + 1))
        behind = start_to_ready(proxy)
    command = [Path(sys.executable).with_name("spanloom"), "--help"]
    usage = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    return [
        Row("Resident memory, idle", idle, "MB", 150, 100, lower_is_better=True),
        Row(
            "Resident memory, 10,000 open sessions",
            with_open_sessions(10_000),
            "MB",
            300,
            200,
            lower_is_better=True,
        ),
        Row("Resident memory, 100,000 open sessions", with_open_sessions(100_000), "MB"),
        Row("Start to ready", empty, "s", 2, 1, lower_is_better=True),
        Row("Start to ready, with a 1 GB backlog", behind, "s", 2, 1, lower_is_better=True),
        Row("spanloom --help", usage, "s", 0.2, 0.1, lower_is_better=True),
    ]


if __name__ == "__main__":
    show(run())
