"""A real Phoenix, as a process, from its own environment in `.venv-phoenix`.

`python -m tests.support.phoenix COMMAND...` starts one, then runs the command with its URL added.
"""

import http.client
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from tests.support.proxy import free_port, request
from tests.support.spans import Seen
from tests.support.waiting import until

PROGRAM = Path(__file__).parents[2] / ".venv-phoenix" / "bin" / "phoenix"
HINT = "`make test` installs it."


class Phoenix:
    """With `auth`, `headers` holds a key that it takes. A restart keeps the ports and the data."""

    def __init__(self, folder, auth=False, port=None):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        port = port or free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.headers = {}
        self.process = None
        self._env = {
            key: value for key, value in os.environ.items() if not key.startswith(("PHOENIX_", "OTEL_"))
        }
        self._env |= {
            "PHOENIX_HOST": "127.0.0.1",
            "PHOENIX_PORT": str(port),
            "PHOENIX_GRPC_PORT": str(free_port()),  # its default, 4317, is the proxy's
            "PHOENIX_WORKING_DIR": str(self.folder),
            "PHOENIX_TELEMETRY_ENABLED": "false",
            "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
            "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
            "PHOENIX_ENABLE_MCP_SERVER": "false",
        }
        if auth:
            key = "a1" + secrets.token_hex(20)
            self.headers = {"Authorization": f"Bearer {key}"}
            self._env |= {
                "PHOENIX_ENABLE_AUTH": "true",
                "PHOENIX_SECRET": "b2" + secrets.token_hex(20),
                "PHOENIX_ADMIN_SECRET": key,
            }

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()

    def start(self):
        log = self.folder / "phoenix.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen([PROGRAM, "serve"], stdout=output, stderr=output, env=self._env)

        def ready():
            assert self.process.poll() is None, log.read_text()
            return self.healthy()

        until(ready, "Phoenix to start", 200)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def healthy(self):
        """`/readyz` asks the database, so it fails while ingest hangs."""
        try:
            return request(self.url + "/readyz")[0] == 200
        except (OSError, http.client.HTTPException):
            return False

    def get(self, path):
        status, _, body = request(self.url + path, headers=self.headers)
        assert status == 200, body
        return json.loads(body)

    def graphql(self, query):
        headers = self.headers | {"Content-Type": "application/json"}
        answer = json.loads(request(self.url + "/graphql", json.dumps({"query": query}).encode(), headers)[2])
        assert not answer.get("errors"), answer
        return answer["data"]

    def project_id(self, name):
        """REST cannot find a project by a name that holds a slash."""
        project = self.graphql(f"{{getProjectByName(name: {json.dumps(name)}) {{id}}}}")["getProjectByName"]
        return project and project["id"]

    def spans(self, project="default"):
        found, project_id, page = [], self.project_id(project), ""
        while project_id:
            answer = self.get(f"/v1/projects/{quote(project_id)}/spans?limit=1000{page}")
            found += map(_seen, answer["data"])
            if not answer["next_cursor"]:
                break
            page = f"&cursor={quote(answer['next_cursor'])}"
        return found


def _seen(span):
    start, end = (
        round(datetime.fromisoformat(span[key]).timestamp() * 1e9) for key in ("start_time", "end_time")
    )
    attributes = span["attributes"] | {"openinference.span.kind": span["span_kind"]}
    ids = span["context"]["trace_id"], span["context"]["span_id"], span["parent_id"] or ""
    return Seen(span["name"], *ids, start, end, span["status_code"] == "ERROR", attributes, {})


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting Phoenix, which takes about 20 seconds.", flush=True)
    with tempfile.TemporaryDirectory() as scratch, Phoenix(scratch) as phoenix:
        print(f"Phoenix is at {phoenix.url}", flush=True)
        with subprocess.Popen([*sys.argv[1:], phoenix.url]) as command:
            try:
                command.wait()
            except KeyboardInterrupt:
                command.terminate()
    sys.exit(command.returncode)
