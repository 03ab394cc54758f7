import shutil

import pytest

pytest.register_assert_rewrite("tests.support")

from spanloom.store.sqlite import Sqlite  # noqa: E402
from tests.support.loom import Loom  # noqa: E402
from tests.support.proxy import Proxy  # noqa: E402
from tests.support.sink import Sink  # noqa: E402


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    """No test touches the state or the proxy of the user who runs it."""
    for name in ("ENDPOINT", "TOKEN", "TOKEN_FILE", "CA_FILE", "USER", "PROJECT"):
        monkeypatch.delenv(f"SPANLOOM_{name}", raising=False)
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("SPANLOOM_STATE_DIR", str(folder))
    yield
    shutil.rmtree(folder, ignore_errors=True)  # a sender that is still retrying ends with its spool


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


@pytest.fixture
def new_database(tmp_path_factory):
    """Makes an empty store each time that it is called."""
    opened = []

    def make():
        opened.append(Sqlite(tmp_path_factory.mktemp("store"), serving=True))
        return opened[-1]

    yield make
    for db in opened:
        db.close()


@pytest.fixture
def make_loom(new_database):
    """`make_loom({"stitch": {"settle": "1s"}}, shape="kestrel")`; see `tests.support.loom`."""
    made = []

    def make(processors=None, shape="compact"):
        made.append(Loom(new_database(), processors, shape))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def loom(make_loom):
    return make_loom()
