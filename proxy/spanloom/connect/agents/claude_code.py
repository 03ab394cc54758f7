"""Claude Code: hooks and `env` in the user's settings.json. It ignores telemetry in a project's."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from spanloom.connect.agents.base import Agent, Setting, Settings, folder_from
from spanloom.connect.formats import table
from spanloom.connect.formats.json_text import JsonDocument
from spanloom.connect.link import Link

FILE = "settings.json"
ENABLE = "CLAUDE_CODE_ENABLE_TELEMETRY"
ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
HEADERS = "OTEL_EXPORTER_OTLP_HEADERS"
RESOURCE = "OTEL_RESOURCE_ATTRIBUTES"
EXTRA_CA = "NODE_EXTRA_CA_CERTS"  # OTEL_EXPORTER_OTLP_CERTIFICATE has no effect
CONTENT = ("USER_PROMPTS", "ASSISTANT_RESPONSES", "TOOL_DETAILS", "TOOL_CONTENT")
_EXPORTERS = ("OTEL_LOGS_EXPORTER", "OTEL_TRACES_EXPORTER", "OTEL_METRICS_EXPORTER")
# These outrank the general variables, so they would take our token, or our records, elsewhere.
_FOR_ONE_SIGNAL = re.compile(r"OTEL_EXPORTER_OTLP_(LOGS|TRACES|METRICS)_(ENDPOINT|HEADERS|PROTOCOL)")


class ClaudeCode(Agent):
    name = "claude-code"
    title = "Claude Code"
    files = {FILE: JsonDocument}  # noqa: RUF012
    hooks_file = FILE
    events = (
        "SessionStart",
        "SessionEnd",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "PermissionDenied",
        "Stop",
        "StopFailure",
        "Interrupt",
        "SubagentStart",
        "SubagentStop",
    )

    def folder(self) -> Path:
        return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")

    def telemetry(self, link: Link) -> Iterator[Setting]:
        def variable(name: str, value: str, optional: bool = False) -> Setting:
            return Setting(FILE, ("env", name), value, optional)

        yield variable(ENABLE, "1")
        yield variable("OTEL_LOGS_EXPORTER", "otlp")
        yield variable("CLAUDE_CODE_ENHANCED_TELEMETRY_BETA", "1", optional=True)
        yield variable("OTEL_TRACES_EXPORTER", "otlp", optional=True)
        yield variable("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
        yield variable(ENDPOINT, link.endpoint)
        if link.token_file:
            yield variable(HEADERS, f"Authorization=Bearer {link.token()}")
        # Settings outrank the shell, whose values of these two would be lost. The hooks carry the name too.
        if link.ca_file and os.environ.get(EXTRA_CA, link.ca_file) == link.ca_file:
            yield variable(EXTRA_CA, link.ca_file, optional=True)
        if link.user and not os.environ.get(RESOURCE):
            yield variable(RESOURCE, f"user.id={quote(link.user, safe='@')}", optional=True)
        if link.capture:
            yield from (variable(f"OTEL_LOG_{content}", "1", optional=True) for content in CONTENT)

    def other_exports(self, theirs: Settings, link: Link) -> Iterator[str]:
        saved = table(theirs[FILE].get("env"))
        exporting = str(saved.get(ENABLE, os.environ.get(ENABLE, ""))).lower() not in ("", "0", "false")
        for place, variables in (("`env`", saved), ("your shell", os.environ)):
            for name, value in variables.items():
                in_use = name == ENDPOINT and (exporting or variables is saved)
                if value and (_FOR_ONE_SIGNAL.fullmatch(name) or in_use) and not link.leads_to(value):
                    yield f"{name} in {place}"
        if exporting and ENDPOINT not in (merged := {**os.environ, **saved}):  # to OTLP's default address
            yield from (name for name in _EXPORTERS if "otlp" in str(merged.get(name)))
        if not link.leads_to(saved.get(ENDPOINT)):
            if HEADERS in saved:
                yield f"{HEADERS} in `env`"
            if theirs[FILE].get("otelHeadersHelper"):
                yield "otelHeadersHelper"

    def hooks_off(self, settings: Settings) -> str | None:
        return "disableAllHooks" if settings[FILE].get("disableAllHooks") is True else None

    def advice(self, settings: Settings, link: Link, new_hooks: bool) -> Iterator[str]:
        bundle = table(settings[FILE].get("env")).get(EXTRA_CA) or os.environ.get(EXTRA_CA)
        if link.ca_file and bundle and bundle != link.ca_file:
            yield f"Your {EXTRA_CA} is {bundle}. For token counts, its file must also hold {link.ca_file}."
