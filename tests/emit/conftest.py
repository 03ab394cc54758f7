import os
import shutil

import pytest

from spanloom.emit import hook
from tests.emit.support import Receiver


@pytest.fixture(autouse=True)
def no_sender_left(own_state_folder, monkeypatch):
    for name in [name for name in os.environ if name.startswith("KESTREL_")]:
        monkeypatch.delenv(name)
    folder = hook.state_dir()
    yield
    shutil.rmtree(folder, ignore_errors=True)  # which ends any sender


@pytest.fixture
def closing():
    """`closing(server)` returns it, and closes it after the test."""
    servers = []
    yield lambda server: servers.append(server) or server
    for server in servers:
        server.close()


@pytest.fixture
def receiver(closing):
    return closing(Receiver())


@pytest.fixture
def proxy(start_proxy, sink):
    """The real one, keeping content and exporting to `sink`."""
    keep = dict.fromkeys(("prompts", "responses", "tool_io"), "keep")
    return start_proxy(
        {"exporters": {"otlp_http": {"endpoint": sink.url}}, "processors": {"content_policy": keep}}
    )
