"""Where Spanloom keeps things when nobody says otherwise."""

from pathlib import Path

from spanloom.emit.hook import state_dir


def default_store() -> Path:
    return Path(state_dir()) / "store"
