"""Codex CLI: hooks in hooks.json, telemetry under `[otel]` in config.toml."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spanloom.connect import hooks
from spanloom.connect.agents.base import Agent, Setting, Settings, folder_from
from spanloom.connect.formats import lookup, table
from spanloom.connect.formats.json_text import JsonDocument
from spanloom.connect.formats.toml_text import TomlDocument
from spanloom.connect.link import Link

HOOKS, CONFIG = "hooks.json", "config.toml"


class Codex(Agent):
    name = "codex"
    title = "Codex"
    files = {HOOKS: JsonDocument, CONFIG: TomlDocument}  # noqa: RUF012
    hooks_file = HOOKS
    events = ("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")

    def folder(self) -> Path:
        return folder_from("CODEX_HOME", Path.home() / ".codex")

    def telemetry(self, link: Link) -> Iterator[Setting]:
        exporter: dict[str, Any] = {"endpoint": f"{link.endpoint}/v1/logs", "protocol": "binary"}
        if link.token_file:
            exporter["headers"] = {"Authorization": f"Bearer {link.token()}"}
        if link.ca_file:
            exporter["tls"] = {"ca-certificate": link.ca_file}
        yield Setting(CONFIG, ("otel", "exporter"), {"otlp-http": exporter})
        if link.capture:
            yield Setting(CONFIG, ("otel", "log_user_prompt"), True, optional=True)

    def other_exports(self, theirs: Settings, link: Link) -> Iterator[str]:
        otel = table(theirs[CONFIG].get("otel"))
        if link.leads_to(lookup(otel, ("exporter", "otlp-http", "endpoint"))):
            return
        if otel.get("exporter", "none") != "none":
            yield "otel.exporter"
        if otel.get("headers_helper"):
            yield "otel.headers_helper"

    def hooks_off(self, settings: Settings) -> str | None:
        return "features.hooks" if lookup(settings[CONFIG], ("features", "hooks")) is False else None

    def advice(self, settings: Settings, link: Link, new_hooks: bool) -> Iterator[str]:
        # Trust is kept under `<hooks.json>:<event>:<group>:<handler>`, for one hash of the handler.
        state = table(lookup(settings[CONFIG], ("hooks", "state")))
        trusted = {
            key.rpartition(HOOKS)[2].replace("_", "") for key in state if lookup(state, (key, "trusted_hash"))
        }
        ours = {
            f":{event.lower()}:{group}:{handler}"
            for event in self.events
            for _, _, group, _, handler in hooks.ours(settings[HOOKS], event)
        }
        if new_hooks or not ours <= trusted:
            yield "Codex silently skips new or changed hooks: start `codex`, and trust them when it asks."
