"""Finds sources, processors and exporters by type name: ours, then other packages' entry points."""

from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal

Group = Literal["sources", "processors", "exporters"]

_BUILT_IN: dict[Group, dict[str, str]] = {
    "sources": {
        "lifecycle": "spanloom.sources.lifecycle:Lifecycle",
        "claude-code": "spanloom.sources.claude_native:ClaudeCode",
        "codex": "spanloom.sources.codex:Codex",
        "gemini-cli": "spanloom.sources.gemini:GeminiCli",
    },
    "processors": {
        "content_policy": "spanloom_processors.content_policy.processor:ContentPolicy",
        "stitch": "spanloom_processors.stitch.processor:Stitch",
        "outcomes": "spanloom_processors.outcomes:Outcomes",
        "cost": "spanloom_processors.cost:Cost",
        "summaries": "spanloom_processors.summaries:Summaries",
        "alerts": "spanloom_processors.alerts.processor:Alerts",
    },
    "exporters": {
        "otlp_http": "spanloom.exporters.otlp_http:OtlpHttp",
        "otlp_grpc": "spanloom.exporters.otlp_grpc:OtlpGrpc",
        "phoenix": "spanloom.exporters.phoenix:Phoenix",
        "file": "spanloom.exporters.file:File",
        "debug": "spanloom.exporters.debug:Debug",
        "webhook": "spanloom.exporters.webhook:Webhook",
    },
}
SPELLINGS: dict[Group, dict[str, str]] = {"exporters": {"otlphttp": "otlp_http", "otlp": "otlp_grpc"}}


@cache
def names(group: Group) -> dict[str, str]:
    """Each type name, with where its class is."""
    return {point.name: point.value for point in entry_points(group=f"spanloom.{group}")} | _BUILT_IN[group]


def find(group: Group, name: str) -> Any:
    """The class, or None."""
    name = SPELLINGS.get(group, {}).get(name, name)
    target = _BUILT_IN[group].get(name) or names(group).get(name)
    return resolve_name(target) if target else None
