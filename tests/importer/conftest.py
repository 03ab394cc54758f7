import pytest

from spanloom.cli import main
from tests.support.spans import read_spans


@pytest.fixture(autouse=True)
def claude_home(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return tmp_path / "claude"


@pytest.fixture
def run_import(capsys):
    """Returns the exit status and all that was printed."""

    def run(endpoint, *words):
        where = ["--endpoint", endpoint] if endpoint else []
        status = main(["import", "claude-code", *map(str, words), *where])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def sent(sink, run_import):
    """The lifecycle spans that an import of these paths sends."""

    def run(*words):
        before = len(sink.requests)
        status, output = run_import(sink.url, *words)
        assert status == 0, output
        return [span for _, _, body in sink.requests[before:] for span in read_spans(body)]

    return run
