"""Gemini CLI: hooks and `telemetry` in settings.json, which may have comments."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spanloom.connect.agents.base import Agent, Setting, Settings, folder_from
from spanloom.connect.formats import table
from spanloom.connect.formats.env_text import EnvDocument
from spanloom.connect.formats.json_text import CommentedJsonDocument
from spanloom.connect.link import Link

FILE, ENV = "settings.json", ".env"
CERTIFICATE = "OTEL_EXPORTER_OTLP_CERTIFICATE"
HOOK_NAME = "spanloom"
# Each outranks settings.json.
_OVERRIDES = ("GEMINI_TELEMETRY_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT", "GEMINI_TELEMETRY_OUTFILE")


class GeminiCli(Agent):
    name = "gemini-cli"
    title = "Gemini CLI"
    files = {FILE: CommentedJsonDocument, ENV: EnvDocument}  # noqa: RUF012
    hooks_file = FILE
    events = ("SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")

    def folder(self) -> Path:
        return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"

    def handler(self, command: str) -> dict[str, Any]:
        return {"name": HOOK_NAME, **super().handler(command)}  # shown in place of the command

    def telemetry(self, link: Link) -> Iterator[Setting]:
        yield Setting(FILE, ("telemetry", "enabled"), True)
        yield Setting(FILE, ("telemetry", "target"), "local")
        yield Setting(FILE, ("telemetry", "otlpEndpoint"), link.endpoint)
        yield Setting(FILE, ("telemetry", "otlpProtocol"), "http")
        yield Setting(FILE, ("telemetry", "logPrompts"), link.capture, optional=True)  # on unless set
        if link.token_file:
            yield Setting(FILE, ("telemetry", "otlpHeaders"), {"Authorization": f"Bearer {link.token()}"})
        # Gemini reads only the first .env that it finds, so a new one here would hide the one at home.
        hides = (self.folder().parent / ENV).exists() and not (self.folder() / ENV).exists()
        if link.ca_file and not hides:
            yield Setting(ENV, (CERTIFICATE,), link.ca_file, optional=True)

    def other_exports(self, theirs: Settings, link: Link) -> Iterator[str]:
        for place, variables in (("your shell", os.environ), (ENV, theirs[ENV])):
            for name in _OVERRIDES:
                if variables.get(name) and not link.leads_to(variables[name]):
                    yield f"{name} in {place}"
        telemetry = table(theirs[FILE].get("telemetry"))
        if telemetry.get("outfile"):
            yield "telemetry.outfile"
        if not link.leads_to(telemetry.get("otlpEndpoint")):
            yield from (f"telemetry.{key}" for key in ("otlpEndpoint", "otlpHeaders") if telemetry.get(key))
            if telemetry.get("enabled") is True:
                yield "telemetry.enabled"

    def hooks_off(self, settings: Settings) -> str | None:
        config = table(settings[FILE].get("hooksConfig"))
        if config.get("enabled") is False:
            return "hooksConfig.enabled"
        disabled = config.get("disabled")
        return "hooksConfig.disabled" if isinstance(disabled, list) and HOOK_NAME in disabled else None

    def advice(self, settings: Settings, link: Link, new_hooks: bool) -> Iterator[str]:
        if link.ca_file and not os.environ.get(CERTIFICATE):
            yield (
                "Gemini CLI has no setting for a private CA, and reads only the first .env that it finds. "
                f"To have token counts in every project, set {CERTIFICATE}={link.ca_file} in your shell."
            )
