"""The real proxy, with the OpenTelemetry SDK's exporters and hand-written JSON in front of it."""

import json
from importlib import import_module

import grpc
import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from spanloom.otlp.signals import SIGNALS
from tests.support.proxy import Proxy
from tests.support.sink import Sink
from tests.support.waiting import until

EXPORTERS = {
    "traces": ("trace_exporter", "OTLPSpanExporter"),
    "logs": ("log_exporter", "OTLPLogExporter"),
    "metrics": ("metric_exporter", "OTLPMetricExporter"),
}
IDS = {"traceId": "5B8EFFF798038103D269B633813FC60C", "spanId": "EEE19B7EC3C1B174"}
TIMES = {"startTimeUnixNano": "1544712660000000000", "endTimeUnixNano": 1544712661000000000}


@pytest.fixture(scope="module")
def backend():
    sink = Sink()
    yield sink
    sink.close()


@pytest.fixture(scope="module")
def proxy(backend, tmp_path_factory):
    chain = {"receivers": ["otlp"], "processors": ["content_policy"], "exporters": ["otlp_http"]}
    changes = {
        "exporters": {"otlp_http": {"endpoint": backend.url}},
        "service": {"pipelines": {"logs": chain, "metrics": chain}},
    }
    started = Proxy(tmp_path_factory.mktemp("senders"), changes).start()
    yield started
    started.kill()


def arrived(backend, signal, name):
    names = SIGNALS[signal]
    return [
        item
        for body in backend.bodies(names.path)
        for resource in getattr(names.request.FromString(body), names.resources)
        for scope in getattr(resource, names.scopes)
        for item in getattr(scope, names.items)
        if (item.event_name if signal == "logs" else item.name) == name
    ]


@pytest.mark.parametrize("protocol", ["http", "grpc"])
@pytest.mark.parametrize("compressed", [False, True])
def test_the_sdks_exporters_deliver_all_three_signals(proxy, backend, protocol, compressed, caplog):
    def exporter(signal):
        module, kind = EXPORTERS[signal]
        kind = getattr(import_module(f"opentelemetry.exporter.otlp.proto.{protocol}.{module}"), kind)
        if protocol == "grpc":
            return kind(proxy.grpc, insecure=True, compression=grpc.Compression.Gzip if compressed else None)
        return kind(proxy.http + SIGNALS[signal].path, compression=Compression.Gzip if compressed else None)

    name = f"{protocol}.{compressed}".lower()
    traces, logs = TracerProvider(), LoggerProvider()
    traces.add_span_processor(SimpleSpanProcessor(exporter("traces")))
    logs.add_log_record_processor(SimpleLogRecordProcessor(exporter("logs")))
    metrics = MeterProvider([PeriodicExportingMetricReader(exporter("metrics"))])
    with traces.get_tracer("app").start_as_current_span(name) as sent:
        logs.get_logger("app").emit(event_name=name, body="hello")
        metrics.get_meter("app").create_counter(name).add(3)
    for provider in (traces, logs, metrics):
        provider.shutdown()

    [span], [log], [metric] = (until(lambda s=signal: arrived(backend, s, name)) for signal in SIGNALS)
    assert span.span_id == log.span_id == sent.get_span_context().span_id.to_bytes(8)
    assert metric.sum.data_points[0].as_int == 3
    assert not caplog.records


def as_json(signal, *items):
    keys = {
        "traces": ("resourceSpans", "scopeSpans", "spans"),
        "logs": ("resourceLogs", "scopeLogs", "logRecords"),
        "metrics": ("resourceMetrics", "scopeMetrics", "metrics"),
    }[signal]
    return {keys[0]: [{keys[1]: [{keys[2]: items}]}], "unknown": {"field": 1}}


def test_json_keeps_its_hex_ids(proxy, backend):
    span = IDS | TIMES | {"parentSpanId": "EEE19B7EC3C1B173", "name": "cut \ud83d", "kind": 2}
    reply = proxy.send(as_json("traces", span), headers={"Content-Type": "application/json; charset=utf-8"})
    [found] = until(lambda: arrived(backend, "traces", "cut \ufffd"))
    assert (reply, found.trace_id.hex()) == (b"{}", "5b8efff798038103d269b633813fc60c")
    assert (found.span_id.hex(), found.parent_span_id.hex()) == ("eee19b7ec3c1b174", "eee19b7ec3c1b173")


@pytest.mark.parametrize(
    ("signal", "good", "fault"),
    [
        ("traces", IDS | TIMES | {"name": "neighbour"}, {"traceId": "not hex"}),
        ("logs", {"eventName": "neighbour"}, {"traceId": "not hex"}),
        ("metrics", {"name": "neighbour", "gauge": {"dataPoints": [{"asInt": "1"}]}}, {"unit": 5}),
    ],
)
def test_one_unreadable_item_is_a_partial_success(proxy, backend, signal, good, fault):
    partial = json.loads(proxy.send(as_json(signal, good | fault, good), signal))["partialSuccess"]
    assert next(iter(fault)) in partial.pop("errorMessage")
    assert list(partial.values()) == ["1"]
    assert len(until(lambda: arrived(backend, signal, "neighbour"))) == 1
    assert not arrived(backend, signal, "")
