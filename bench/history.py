"""The API and the commands over a month of history, while ingest goes on."""

import http.client
import json
import multiprocessing
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from bench.history_data import fill
from bench.report import Row, show
from tests.support.proxy import Proxy, request
from tests.support.spans import span, traces

SIZES = (100_000, 1_000_000)
EVENTS_A_SECOND = 2000
REPEATS = 20


def ingest(url, acknowledged):
    """Requests of 100 events over 50 sessions, at a steady rate."""
    began = time.monotonic()
    for number in count():
        events = [
            span(
                f"lifecycle.tool.{phase}",
                {"session.id": f"live-{n}", "tool.name": f"tool-{number % 7}", "tool.call_id": str(number)},
            )
            for phase in ("start", "end")
            for n in range(50)
        ]
        if number % 20 == 0:
            events[:0] = [span("lifecycle.turn.start", {"session.id": f"live-{n}"}) for n in range(50)]
        status, _, _ = request(url + "/v1/traces", traces(events), {"Content-Type": "application/x-protobuf"})
        acknowledged.value += len(events) * (status == 200)
        time.sleep(max(0, began + (number + 1) * 100 / EVENTS_A_SECOND - time.monotonic()))


def questions(proxy):
    largest = proxy.api("/api/sessions?sort=tokens&limit=1")["items"][0]
    session, turn = f"/api/sessions/{largest['session_id']}", max(1, largest["turns"] // 2)
    span_id = proxy.api(f"{session}/events?turn={turn}")["items"][-1]["span_id"]
    alert = proxy.api("/api/alerts?until=1d")["items"][0]["id"]
    project, user = f"project={largest['project']}", f"user={largest['user']}"
    groupings = ("session", "agent", "model", "user", "project")
    return largest, [
        *("/api/health", "/api/settings", "/api/set-aside", "/metrics", "/api/recent", "/api/sessions"),
        *(
            f"/api/sessions?{query}"
            for query in ("sort=cost", "sort=start", "status=active", "search=absent")
        ),
        *(f"/api/sessions?{query}" for query in (user, f"{project}&since=7d", "subagent=Explore")),
        *(
            session + tail
            for tail in ("", "/turns", "/events", f"/events?turn={turn}", "/events?failed=true")
        ),
        *(f"/api/spans/{span_id}", "/api/alerts", f"/api/alerts?{user}", f"/api/alerts/{alert}"),
        *(f"/api/cost?by={by}{since}" for by in (*groupings, "day") for since in ("", "&since=29d")),
        *(f"/api/cost?by=model&{user}", f"/api/cost?by=session&{project}", "/api/cost?since=today"),
        *(f"/api/cost/series?by={by}&since=29d" for by in groupings),
        "/api/cost/series?by=user&step=hour&since=48h",
        *(f"/api/tools?{query}" for query in ("", "since=24h", "since=29d", project, user)),
        *(
            f"/api/tree?level={level}"
            for level in ("tenant", "project", "user", f"agent&{project}", "subagent")
        ),
        *("/api/timeline?since=30m", "/api/timeline?since=48h&until=24h"),
    ]


def p95(proxy, path):
    connection, times = http.client.HTTPConnection(proxy.admin.removeprefix("http://")), []
    for _ in range(REPEATS):
        began = time.perf_counter()
        connection.request("GET", path)
        reply = connection.getresponse()
        body = reply.read()
        times.append(time.perf_counter() - began)
        assert reply.status == 200, body
    connection.close()
    return 1000 * sorted(times)[round(0.95 * REPEATS) - 1]


def command_times(proxy, largest):
    commands = [
        ["sessions"],
        ["sessions", "--sort", "cost", "--csv"],
        *(["cost", "--by", by, "--since", "29d"] for by in ("day", "user", "session")),
        ["replay", largest["session_id"], "--turn", "1"],
        ["stop", largest["session_id"]],
        ["replay", largest["session_id"]],
    ]
    for words in commands:
        began = time.perf_counter()
        command = [sys.executable, "-m", "spanloom", *words, "--store", str(proxy.store)]
        subprocess.run(command, check=True, capture_output=True)
        yield time.perf_counter() - began, " ".join(words).replace(largest["session_id"], "ID")


def feed_delay(proxy):
    """From a request's ack until its news is read from the live feed, at worst."""
    connection, worst = http.client.HTTPConnection(proxy.admin.removeprefix("http://"), timeout=30), 0
    connection.request("GET", "/api/live")
    feed = connection.getresponse()
    for number in range(REPEATS):
        name = f"probe-{number}"
        proxy.send(traces([span("lifecycle.tool.start", {"session.id": "probe", "tool.name": name})]))
        acknowledged = time.perf_counter()
        while json.dumps(name).encode() not in feed.readline():
            pass
        worst = max(worst, time.perf_counter() - acknowledged)
    connection.close()
    return 1000 * worst


def measure(folder, label):
    proxy = Proxy(folder, {"processors": {"stitch": {"settle": "2s"}}}).start()
    acknowledged = multiprocessing.Value("q")
    sender = multiprocessing.Process(target=ingest, args=(proxy.http, acknowledged), daemon=True)
    sender.start()
    began = time.monotonic()
    try:
        time.sleep(3)  # until calls are sealed as fast as they come
        largest, paths = questions(proxy)
        calls = sorted((p95(proxy, path), path.replace(largest["session_id"], "ID")) for path in paths)
        *commands, whole = command_times(proxy, largest)
        delay = feed_delay(proxy)
        rate = acknowledged.value / (time.monotonic() - began)
    finally:
        sender.kill()
        proxy.stop()
    if "--all" in sys.argv:
        print(*(f"{took:8.1f} ms  {path}" for took, path in calls), sep="\n")
    size = f"{largest['tools']['calls']:,} tool calls"
    figures = [
        (f"slowest of {len(calls)} API calls, p95", calls[-1][0], "ms", 100, calls[-1][1]),
        ("median API call, p95", calls[len(calls) // 2][0], "ms", 100, f"beside {rate:,.0f} events/s"),
        ("slowest command", max(commands)[0], "s", 1, max(commands)[1]),
        ("replay of a whole session", whole[0], "s", 1, size),
        ("ack to live feed, worst", delay, "ms", 500, ""),
    ]
    return [
        Row(f"{label}: {work}", value, unit, must, lower_is_better=True, note=note)
        for work, value, unit, must, note in figures
    ]


def run():
    rows = []
    for calls in SIZES:
        for sessions in (10, calls // 10):
            label = f"{calls:,} calls, {sessions:,} sessions"
            with tempfile.TemporaryDirectory() as folder:
                first, last = fill(Path(folder) / "store", calls, calls // sessions)
                note = f"{first:.3g} in the first tenth"
                rows.append(
                    Row(f"{label}: writing history", last, "CPU µs/call", lower_is_better=True, note=note)
                )
                rows += measure(folder, label)
    return rows


if __name__ == "__main__":
    show(run())
