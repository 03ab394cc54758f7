"""The same stitching work through each way in, per CPU-second of the whole proxy."""

import asyncio
import gzip
import random
import tempfile
import time
import uuid

import aiohttp
import grpc
import psutil

from bench.report import Row, show
from spanloom.otlp.json_out import to_json
from spanloom.otlp.signals import SIGNALS
from tests.support import spans
from tests.support.proxy import Proxy

SESSIONS = 500
PROTOBUF = {"Content-Type": "application/x-protobuf"}
JSON = {"Content-Type": "application/json"}


def events(count):
    """Tool calls' starts and ends, over interleaved sessions."""
    rng = random.Random(0)
    sessions = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(SESSIONS)]
    for number in range(count):
        step, session = divmod(number, SESSIONS)
        call = {"turn.id": f"turn-{step // 20}", "tool.call_id": f"call-{session}-{step // 2}"}
        call |= {"tool.name": ("Read", "Edit", "Bash")[step // 2 % 3], "input.value": f"file-{step // 2}.py"}
        yield spans.lifecycle(("tool.start", "tool.end")[step % 2], sessions[session], step, call)


def requests(count, size):
    made = list(events(count))
    return [spans.traces(made[at : at + size], {"service.name": "bench"}) for at in range(0, count, size)]


async def send(proxy, bodies, headers, connections):
    """Over gRPC if there are no headers."""
    waiting = iter(bodies)
    async with aiohttp.ClientSession() as client, grpc.aio.insecure_channel(proxy.grpc) as channel:
        export = channel.unary_unary(SIGNALS["traces"].grpc_method)

        async def post(body):
            async with client.post(proxy.http + "/v1/traces", data=body, headers=headers) as reply:
                return await reply.read()

        async def connection():
            for body in waiting:
                assert await (post if headers else export)(body) in (b"", b"{}")

        await asyncio.gather(*(connection() for _ in range(connections)))


def cpu_seconds(bodies, headers, connections):
    """After a warm-up of a tenth, until the last call is sealed and in history."""
    with tempfile.TemporaryDirectory() as folder:
        proxy = Proxy(folder, {"processors": {"stitch": {"settle": "1s"}}}).start()
        try:
            process, warm = psutil.Process(proxy.process.pid), len(bodies) // 10
            used = []
            for part in (bodies[:warm], bodies[warm:]):
                asyncio.run(send(proxy, part, headers, connections))
                time.sleep(2)
                used.append(sum(process.cpu_times()[:2]))
            return (used[1] - used[0]) * len(bodies) / (len(bodies) - warm)
        finally:
            proxy.kill()


def run():
    batches, singles = requests(512 * 100, 512), requests(15_000, 1)
    protobuf = cpu_seconds(batches, PROTOBUF, 4)
    as_json = cpu_seconds([to_json("traces", body) for body in batches], JSON, 4)
    zipped = cpu_seconds(list(map(gzip.compress, batches)), PROTOBUF | {"Content-Encoding": "gzip"}, 4)
    over_grpc = cpu_seconds(batches, None, 4)
    rows = [
        Row("512 events a request, HTTP and protobuf", 512 * 100 / protobuf, "events/CPU-s"),
        Row("OTLP/JSON, against that rate", protobuf / as_json, "x", 0.5, 0.8),
        Row("gzip, against that rate", protobuf / zipped, "x"),
        Row("gRPC, against that rate", protobuf / over_grpc, "x", 0.7, 0.9),
    ]
    for way, bodies, headers, *targets in [
        ("HTTP and protobuf", singles, PROTOBUF, 5_000, 10_000),
        ("HTTP and JSON", [to_json("traces", body) for body in singles], JSON),
        ("gRPC", singles[:5_000], None),
    ]:
        rate = len(bodies) / cpu_seconds(bodies, headers, 16)
        rows.append(Row(f"One event a request, 16 at once, {way}", rate, "events/CPU-s", *targets))
    return rows


if __name__ == "__main__":
    show(run())
