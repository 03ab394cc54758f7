"""What an agent waits for: the hook beside Kestrel's, and the tracker."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench.report import Row, show
from spanloom import ObservabilityTracker
from spanloom.emit import hook
from tests.emit.support import CONSOLE_SCRIPT, Hanging, Receiver
from tests.support import recordings
from tests.support.proxy import Proxy, free_port
from tests.support.sink import Sink
from tests.support.waiting import until

KESTREL = Path(__file__).parents[1] / ".venv-peers" / "bin" / "kestrel-obs-claude-hook"
PAYLOADS = [line["payload"] for line in recordings.lines("claude-code/loop", "hooks.jsonl")]
CALL = next(payload for payload in PAYLOADS if payload["hook_event_name"] == "PreToolUse")
KESTREL_EVENTS = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"}


def wall_ms(command, payload, **env):
    """Until it has exited and closed its pipes, as an agent waits."""
    stdin, env = json.dumps(payload).encode(), os.environ | env
    began = time.perf_counter()
    done = subprocess.run(command, input=stdin, capture_output=True, env=env, check=True)
    took = time.perf_counter() - began
    assert done.stdout == b""
    return took * 1000


def ours(url, *flags, command=None):
    return [*(command or hook.command()), "claude-code", "--endpoint", url, "--user", "ann", *flags]


def settle():
    """So that no sender competes with what is timed next."""
    until(lambda: not any(spool.entries() for spool in hook.spools()), "the spools to empty")


def without_a_sender(url, payload):
    """Another token has another spool. Deleting that ends its sender."""
    token = os.urandom(4).hex()
    folder = hook.Spool.of(hook.Target(url, token)).folder
    os.makedirs(folder)
    took = wall_ms(ours(url), payload, SPANLOOM_TOKEN=token)
    settle()
    shutil.rmtree(folder)
    return took


def beside_kestrel(folder, url):
    sink = Sink()
    kestrel = {"OTEL_EXPORTER_OTLP_ENDPOINT": sink.url, "KESTREL_OBS_CLAUDE_STATE_DIR": f"{folder}/kestrel"}
    payloads = [payload for payload in PAYLOADS if payload["hook_event_name"] in KESTREL_EVENTS]
    ways = {
        "script": lambda payload: wall_ms(ours(url, command=CONSOLE_SCRIPT), payload),
        "wired": lambda payload: wall_ms(ours(url), payload),
        "shell": lambda payload: wall_ms(["sh", "-c", shlex.join(ours(url))], payload),
        "cold": lambda payload: without_a_sender(url, payload),
        "enforce": lambda _: wall_ms(ours(url, "--enforce"), CALL),
        "large": lambda _: wall_ms(ours(url), CALL | {"tool_input": {"content": "x" * 1_000_000}}),
        "python": lambda payload: wall_ms([sys.executable, "-I", "-S", "-c", ""], payload),
    }
    if KESTREL.exists():
        ways["kestrel"] = lambda payload: wall_ms([KESTREL], payload, **kestrel)
    times = {way: [] for way in ways}
    for payload in payloads * 2:
        for way, measure in ways.items():
            times[way].append(measure(payload))
            settle()
    assert sink.requests or "kestrel" not in ways
    sink.close()
    ms = {way: statistics.median(taken) for way, taken in times.items()}

    names = {
        "kestrel": "Kestrel's hook",
        "python": "Python doing nothing (-I -S)",
        "script": "hook as a console script",
        "wired": "hook as connect wires it",
        "shell": "hook as wired, started by sh -c",
        "cold": "hook as wired, starting its sender",
        "enforce": "hook as wired, with --enforce",
        "large": "hook as wired, 1 MB payload",
    }
    rows = [Row(f"{name}: wall time", ms[way], "ms") for way, name in names.items() if way in ms]
    for way, must in (("script", 10), ("wired", 20), ("cold", 20)):
        if "kestrel" in ms:
            rows.append(Row(f"{names[way]}, against Kestrel's", ms["kestrel"] / ms[way], "x faster", must))
    return rows


def in_an_outage(trouble):
    hanging = Hanging() if trouble == "hanging" else None
    port = hanging.port if hanging else free_port()
    url = f"http://127.0.0.1:{port}"
    slowest = max(wall_ms(ours(url, command=CONSOLE_SCRIPT), payload) for payload in PAYLOADS)
    enforcing = [wall_ms(ours(url, "--enforce"), CALL) for _ in range(9)]
    if hanging:
        hanging.close()
    back, receiver = time.perf_counter(), Receiver(port)
    settle()
    took = time.perf_counter() - back
    receiver.close()
    arrived = 100 * len({span.span_id for span in receiver.spans}) / (len(PAYLOADS) + len(enforcing))
    return [
        Row(f"hook, proxy {trouble}: slowest", slowest, "ms", 250, lower_is_better=True),
        Row(f"hook with --enforce, proxy {trouble}", statistics.median(enforcing), "ms", 100, None, True),
        Row(f"hook, proxy {trouble}: events that arrive later", arrived, "%", 100, note=f"in {took:.1f} s"),
    ]


def tracker_calls(url):
    """Bursts, with the writer thread running, so its share of the interpreter is in the figure."""
    tracker = ObservabilityTracker(endpoint=url)
    small, large = {"path": "test.txt"}, {"path": "test.txt", "content": "x" * 20_000}

    def scope():
        with tracker.tool_call("read_file", small) as call:
            call.result = "..."

    calls = {
        "log_tool_call": (lambda: tracker.log_tool_call(1, "read_file", small, "...", 150), 20),
        "log_tool_call, 20 KB": (lambda: tracker.log_tool_call(1, "write", large, "...", 150), None),
        "log_llm_completion": (lambda: tracker.log_llm_completion(1, 500, 200, cost_cents=0.003), 20),
        "with tool_call, start and end": (scope, 20),
    }
    rows = []
    for name, (call, must) in calls.items():
        bursts, cpu = [], time.process_time()
        for _ in range(15):
            began = time.perf_counter()
            for _ in range(200):
                call()
            bursts.append((time.perf_counter() - began) / 200 * 1e6)
            tracker.flush(0)
        note = f"{(time.process_time() - cpu) / 3000 * 1e6:.0f} µs of CPU with encoding and spooling"
        rows.append(Row(f"tracker: {name}", statistics.median(bursts), "µs", must, None, True, note))
        assert tracker.flush(120)
    tracker.close()
    return rows


def run():
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in before:
            if name.startswith(("SPANLOOM_", "OTEL_", "KESTREL_")):
                del os.environ[name]
        os.environ["SPANLOOM_STATE_DIR"] = f"{folder}/state"
        proxy = Proxy(f"{folder}/proxy").start()
        try:
            rows = beside_kestrel(folder, proxy.http) + tracker_calls(proxy.http)
            return rows + in_an_outage("down") + in_an_outage("hanging")
        finally:
            proxy.stop()
            os.environ.clear()
            os.environ.update(before)


if __name__ == "__main__":
    show(run())
