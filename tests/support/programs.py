"""Programs that some tests need from the system."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def need(program, hint=""):
    """The program's path. Without it the test is skipped, except in CI, where it fails."""
    found = shutil.which(str(program))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed. {hint}".strip())
    return found
