"""`spanloom-hook`."""

import os
import sys


def state_dir() -> str:
    """`SPANLOOM_STATE_DIR`, else Spanloom's folder in the platform's place for a user's state."""
    if chosen := os.environ.get("SPANLOOM_STATE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
    elif sys.platform == "darwin":
        base = os.path.expanduser("~/Library/Application Support")
    else:
        base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(base, "spanloom")
