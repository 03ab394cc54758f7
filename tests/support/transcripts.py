"""Writes Claude Code transcripts, with the fields that the real one writes."""

import json
from datetime import UTC, datetime, timedelta


class Transcript:
    """Each method appends a row, a second after the last. Ids start with the session's."""

    def __init__(self, session, start=datetime(2026, 11, 1, tzinfo=UTC), **common):
        self.session, self.time, self.common, self.rows = session, start, common, []
        self.prompt_id = None

    def row(self, kind, message, **fields):
        self.time += timedelta(seconds=1)
        row = {
            "parentUuid": self.rows[-1]["uuid"] if self.rows else None,
            "isSidechain": "agentId" in self.common,
            "type": kind,
            "message": {"role": kind, **message},
            "uuid": f"{self.session}-{self.common.get('agentId', 'row')}-{len(self.rows)}",
            "timestamp": self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": "/home/dev/demo-app",
            "sessionId": self.session,
            "version": "2.1.358",
            "gitBranch": "main",
        }
        self.rows.append(row | self.common | fields)
        return self

    def prompt(self, prompt_id, text="Do the work", **fields):
        self.prompt_id = prompt_id
        return self.row("user", {"content": text}, **{"promptId": prompt_id} | fields)

    def answer(self, message_id, block=None, usage=None, **fields):
        message = {
            "id": message_id,
            "type": "message",
            "model": "claude-sonnet-4-6",
            "content": [block or {"type": "text", "text": "Done."}],
            "usage": {"input_tokens": 100, "output_tokens": 10, "service_tier": "standard"} | (usage or {}),
        }
        return self.row("assistant", message, **fields)

    def use(self, call_id, name="Bash", arguments=None, **fields):
        block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments or {"command": call_id}}
        return self.answer(f"msg-{call_id}", block, **fields)

    def result(self, call_id, text="ok", is_error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}
        return self.row("user", {"content": [block]}, promptId=self.prompt_id, **fields)

    def save(self, folder, name=None):
        path = folder / f"{name or self.session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in self.rows))
        return path
