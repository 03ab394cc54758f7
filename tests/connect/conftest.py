import os
import shutil

import pytest

from spanloom.cli import main

OF_THE_MACHINE = ("OTEL_", "SPANLOOM_", "CLAUDE_", "CODEX_", "GEMINI_", "XDG_", "NODE_")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home folder, whose path needs quoting in a shell."""
    folder = tmp_path / "Ann O'Neil's home"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(OF_THE_MACHINE)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("LOGNAME", "ann")
    monkeypatch.setenv("SPANLOOM_STATE_DIR", str(tmp_path / "state"))
    yield folder
    shutil.rmtree(tmp_path / "state", ignore_errors=True)  # which ends any sender


@pytest.fixture
def spanloom(home, capsys):
    """Runs a command, checks its exit status, and returns all that it printed."""

    def run(*words, status=0):
        actual = main(list(map(str, words)))
        printed = "".join(capsys.readouterr())
        assert actual == status, printed
        return printed

    return run


@pytest.fixture
def write(home):
    def write(name, text, mode=0o644):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        path.chmod(mode)
        return path

    return write


@pytest.fixture
def snapshot(home):
    return lambda: {
        str(path.relative_to(home)): (path.read_bytes() if path.is_file() else None, path.lstat().st_mode)
        for path in home.rglob("*")
    }
