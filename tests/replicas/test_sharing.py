"""What one replica is told, every replica knows."""

import json
import urllib.request

import pytest

from spanloom.cli import main
from tests.support.loom import event
from tests.support.proxy import request
from tests.support.spans import span, traces
from tests.support.waiting import until


@pytest.fixture
def start_replica(postgres, start_proxy):
    storage = {"postgres": postgres.new_schema()}
    return lambda exporters: start_proxy({"exporters": exporters, "service": {"storage": storage}})


def test_the_feed_fingerprints_stop_marks_and_an_exporters_trouble_are_shared(start_replica, sink, capsys):
    sink.answer = lambda *_: (401, {}, b"")
    replicas = first, second = [start_replica({"otlp_http": {"endpoint": sink.url}}) for _ in range(2)]
    same = {"tool__name": "Bash", "input__value": "ls", "output__value": "a"}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(second.admin + "/api/live", timeout=60) as feed:
        first.send(traces([event("tool.end", 0, tool__call_id="c0", **same)]))
        assert any(b'"name":"Bash"' in line for line in feed)
    for number in range(1, 5):
        replicas[number % 2].send(traces([event("tool.end", number, tool__call_id=f"c{number}", **same)]))
    assert main(["stop", "s", "--config", str(first.config)]) == 0
    for replica in replicas:
        assert "no_progress" in [alert["rule"] for alert in replica.api("/api/alerts")["items"]]
        assert json.loads(request(replica.http + "/v1/stop?session=s")[2])["stopped"]
        until(lambda replica=replica: "401" in replica.api("/api/health")["exporters"][0]["error"])


def test_a_replica_without_an_exporter_leaves_its_backlog_alone_and_feeds_it(start_replica, sink):
    sink.answer = lambda *_: (503, {}, b"")
    old = start_replica({"otlp_http": {"endpoint": sink.url}})
    old.send(traces([span("waiting")]))
    old.stop()
    new = start_replica({})
    new.send(traces([event("turn.start", 0), event("turn.end", 1)]))
    until(lambda: new.api("/api/sessions")["items"][0]["turns"], "the turn to be sealed")
    sink.answer = None
    old.start()
    assert "waiting" in [span.name for span in sink.wait_for("turn 1 summary")]
