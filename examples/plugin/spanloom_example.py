"""One source, one processor and one exporter, added to Spanloom through entry points."""

from typing import Annotated

from spanloom.exporters.options import OtlpOptions
from spanloom.exporters.otlp import OtlpExporter
from spanloom.shapes.tree import spans_of
from spanloom.sources.base import Source
from spanloom.sources.fields import origin_of, session_id
from spanloom_processors.events import ToolEvent
from spanloom_processors.options import Duration, Options, about
from spanloom_processors.processor import Processor
from spanloom_processors.records import ToolCall


class Jobs(Source):
    """A span named `job.<name>` is a finished tool call, and its queue is the session."""

    span_prefixes = ("job.",)

    def span(self, item):
        span_id = item.span_id.hex()
        call = ToolEvent(session_id(item.attributes.get("job.queue")), item.end, span_id, origin_of(item))
        call.call_id, call.name = span_id, item.name.removeprefix("job.")
        call.fate, call.duration = "failed" if item.failed else "succeeded", item.end - item.start
        return [call]


class TooSlowOptions(Options, frozen=True):
    limit: Annotated[Duration, about("A call that takes longer has failed.")] = Duration(60)


class TooSlow(Processor):
    options_type = TooSlowOptions

    def process(self, state, records, now):
        for record in records:
            if isinstance(record, ToolCall) and (record.duration or 0) > self.options.limit.ns:
                record.fate, record.error = "failed", f"it took over {self.options.limit}"
        return records


class NamesOptions(OtlpOptions, frozen=True, kw_only=True):
    prefix: Annotated[str, about("Starts each line.")] = ""


class Names(OtlpExporter):
    options_type = NamesOptions
    signals = ("traces",)

    async def send(self, batch):
        for span in spans_of(batch.body):
            print(f"{self.options.prefix}{span.name!r} {span.status.message!r}", flush=True)
