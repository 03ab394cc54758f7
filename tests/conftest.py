import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.proxy import Proxy  # noqa: E402
from tests.support.sink import Sink  # noqa: E402


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """No test touches the state or the proxy of the user who runs it."""
    monkeypatch.setenv("SPANLOOM_STATE_DIR", str(tmp_path_factory.mktemp("state")))
    monkeypatch.delenv("SPANLOOM_ENDPOINT", raising=False)
    monkeypatch.delenv("SPANLOOM_TOKEN", raising=False)


@pytest.fixture
def sink():
    backend = Sink()
    yield backend
    backend.close()


@pytest.fixture
def start_proxy(tmp_path):
    """`start_proxy({"exporters": {"otlp_http": {"endpoint": sink.url}}})` changes the defaults."""
    started = []

    def start(changes=None, env=None):
        started.append(Proxy(tmp_path / f"proxy{len(started)}", changes, env))
        return started[-1].start()

    yield start
    for proxy in started:
        if proxy.process:
            proxy.kill()
