"""The calls to Phoenix that are not OTLP. Each tries once, and raises as a send does."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from spanloom.exporters.failures import Refused, TryLater
from spanloom.exporters.otlp_http import below

if TYPE_CHECKING:
    from spanloom.exporters.http import Client, Reply

LOOKUPS = 50  # Phoenix's limit on aliases in a query
_JSON = {"Content-Type": "application/json"}


class PhoenixApi:
    def __init__(self, client: "Client", base: str) -> None:
        self._client = client
        self._base = base

    async def _call(self, method: str, path: str, body: bytes | None = None, query: str = "") -> "Reply":
        url = below(self._base, path)
        if query:
            url += ("&" if "?" in url else "?") + query
        return await self._client.request(method, url, body, _JSON if body else None)

    async def is_there(self) -> bool:
        """False if whatever answers at the endpoint is not Phoenix's API."""
        reply = await self._call("GET", "/arize_phoenix_version")
        if reply.status in (401, 403, 408, 429, 502, 503, 504):
            reply.check()
        return reply.status == 200 and bool(re.match(rb"\d+\.\d+", reply.body))

    async def absent(self, span_ids: Sequence[bytes]) -> list[bytes]:
        """Which of these, `LOOKUPS` at most, Phoenix does not hold.

        Span ids are unique in Phoenix, so this is right whichever project a trace went to.
        """
        fields = (
            f's{n}:getSpanByOtelId(spanId:"{span_id.hex()}"){{id}}' for n, span_id in enumerate(span_ids)
        )
        reply = await self._call(
            "POST", "/graphql", msgspec.json.encode({"query": f"{{{' '.join(fields)}}}"})
        )
        try:
            reply.check(retry_server_errors=True)
            answer = msgspec.json.decode(reply.body)
            if answer.get("errors"):
                raise Refused("errors")
            return [span_id for n, span_id in enumerate(span_ids) if answer["data"][f"s{n}"] is None]
        except (Refused, msgspec.DecodeError, AttributeError, LookupError, TypeError):
            raise TryLater(
                f"{reply.server} would not say which spans it holds (HTTP {reply.status})"
            ) from None

    async def delete_trace(self, trace_id: bytes) -> None:
        await self._call("DELETE", f"/v1/traces/{trace_id.hex()}")

    async def annotate(self, target: str, annotation: bytes) -> bool:
        """False if the trace or session is not there yet. Repeating an annotation changes nothing."""
        body = b'{"data":[' + annotation + b"]}"
        reply = await self._call("POST", f"/v1/{target}_annotations", body, "sync=true")
        if reply.status == 404:
            return False
        reply.check(retry_server_errors=True)
        return True
