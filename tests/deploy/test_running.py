"""The deployments' own config files and environments, as plain processes."""

import contextlib
import json
import os
import re
import subprocess
import sys

import grpc
import pytest

from spanloom.otlp.signals import SIGNALS
from tests.support import phoenix as real
from tests.support.loom import event
from tests.support.programs import ROOT, need
from tests.support.proxy import free_port, request
from tests.support.recordings import check_trees
from tests.support.spans import span, traces
from tests.support.waiting import until

PROTOBUF = {"Content-Type": "application/x-protobuf"}


def bearer(service, name):
    return {"authorization": f"Bearer {service['environment'][name]}"}


@pytest.mark.xdist_group("phoenix")
def test_a_connected_hook_reaches_phoenix_and_nothing_else_can(rendered, serve, tmp_path):
    need(real.PROGRAM, real.HINT)
    services = rendered("compose.yaml")
    service, phoenix = services["spanloom"], real.Phoenix(tmp_path / "phoenix")
    phoenix._env |= services["phoenix"]["environment"] | {"PHOENIX_WORKING_DIR": str(phoenix.folder)}
    phoenix.headers = bearer(service, "PHOENIX_ADMIN_SECRET")
    proxy = serve(service, PHOENIX_URL=phoenix.url)

    (tmp_path / "token").write_text(service["environment"]["SPANLOOM_TOKEN"] + "\n")
    (tmp_path / "home").mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "SPANLOOM_PROJECT": "shop"}
    env["SPANLOOM_STATE_DIR"] = os.environ["SPANLOOM_STATE_DIR"]
    flags = ["--endpoint", f"http://{proxy.http}", "--token-file", tmp_path / "token", "--user", "ann"]
    subprocess.run([sys.executable, "-m", "spanloom", "connect", "claude-code", *flags], env=env, check=True)
    hooks = json.loads((tmp_path / "home/.claude/settings.json").read_text())["hooks"]
    for name in ("UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"):
        payload = {"session_id": "s", "hook_event_name": name, "tool_name": "Bash", "tool_use_id": "t"}
        command = hooks[name][0]["hooks"][0]["command"]
        subprocess.run(command, shell=True, input=json.dumps(payload).encode(), env=env, check=True)

    with phoenix:  # it starts after the proxy, as it would in compose
        spans = until(lambda: len(found := phoenix.spans("shop")) == 3 and found, "the turn", 120)
        check_trees(spans)
        assert {(seen.name, seen["user.id"]) for seen in spans} == {
            (name, "ann") for name in ("claude-code turn 1", "Bash", "turn 1 summary")
        }
        for url in (phoenix.url, f"http://{proxy.http}"):
            assert request(f"{url}/v1/traces", traces([span("stray")]), PROTOBUF)[0] == 401
        password = services["phoenix"]["environment"]["PHOENIX_DEFAULT_ADMIN_INITIAL_PASSWORD"]
        login = json.dumps({"email": "admin@localhost", "password": password}).encode()
        assert request(f"{phoenix.url}/auth/login", login, {"Content-Type": "application/json"})[0] == 204
    assert request(f"http://{proxy.admin}/metrics", headers=bearer(service, "SPANLOOM_READ_TOKEN"))[0] == 200
    health_check = json.loads(re.search(r"^  CMD (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.M)[1])
    words = [word.replace("127.0.0.1:8888", proxy.admin) for word in health_check[1:]]
    subprocess.run([sys.executable, *words], check=True)


def test_haproxy_spreads_http_and_grpc_and_outlives_a_replica(
    deploy, rendered, serve, start_process, postgres
):
    service = rendered("compose.replicas.yaml")["spanloom-1"]
    env = {"SPANLOOM_POSTGRES": postgres.new_schema(), "PHOENIX_URL": f"http://127.0.0.1:{free_port()}"}
    replicas = {name: serve(service, **env) for name in ("ONE", "TWO")}
    ports = ("grpc", "http", "admin")
    front = {port: f"127.0.0.1:{free_port()}" for port in ports}
    addresses = {f"LISTEN_{port.upper()}": front[port] for port in ports} | {
        f"{name}_{port.upper()}": getattr(replica, port)
        for name, replica in replicas.items()
        for port in ports
    }
    program = need("/usr/sbin/haproxy" if os.path.exists("/usr/sbin/haproxy") else "haproxy")
    start_process([program, "-db", "-f", deploy / "haproxy.cfg"], addresses)
    ingest, read = bearer(service, "SPANLOOM_TOKEN"), bearer(service, "SPANLOOM_READ_TOKEN")

    def ready():
        with contextlib.suppress(OSError):
            return request(f"http://{front['admin']}/readyz")[0] == 200

    def post(body):
        return request(f"http://{front['http']}/v1/traces", body, PROTOBUF | ingest)

    def call(number):
        return traces([event("tool.end", number, tool__call_id=number, input__value="x" * 300_000)])

    def accepted(replica):
        text = request(f"http://{replica.admin}/metrics", headers=read)[2].decode()
        return float(re.search(r"^otelcol_receiver_accepted_spans_total\S* (\S+)", text, re.M)[1])

    until(ready, "HAProxy")
    with grpc.insecure_channel(front["grpc"], [("grpc.enable_http_proxy", 0)]) as channel:
        export = channel.unary_unary(SIGNALS["traces"].grpc_method)

        def send_both_ways(first):
            for number in range(first, first + 4):
                assert export(call(number), metadata=list(ingest.items()), timeout=30) == b""
                assert post(call(number + 4))[0] == 200

        send_both_ways(0)
        assert [accepted(replica) for replica in replicas.values()] == [4, 4]
        assert export.future(b"").code() == grpc.StatusCode.UNAUTHENTICATED
        replicas["ONE"].process.kill()
        replicas["ONE"].process.wait()
        send_both_ways(8)
        [session] = json.loads(request(f"http://{front['admin']}/api/sessions", headers=read)[2])["items"]
        assert (session["session_id"], accepted(replicas["TWO"])) == ("s", 12)
        replicas["TWO"].process.kill()
        replicas["TWO"].process.wait()
        status, headers, _ = post(call(99))
        assert (status, headers["Retry-After"]) == (503, "5")
        assert export.future(b"", metadata=list(ingest.items())).code() == grpc.StatusCode.UNAVAILABLE
