import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.support.programs import ROOT


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("--version", 0, f"spanloom {version('spanloom')}"),
        ("", 2, "run the proxy"),
        ("validate config/phoenix.yaml", 0, "is valid"),
        ("validate", 1, "--config FILE"),
        ("import claude-code --endpoint http://127.0.0.1:1 absent.jsonl", 1, "absent.jsonl is not a file"),
        ("--config c.yaml sessions", 2, "spanloom sessions ..."),
        ("sessions --colour", 2, "usage: spanloom sessions"),
        ("doctor --config c.yaml", 1, "takes no config"),
        ("try tests/recordings/claude-code/simple", 1, "PYTHONUTF8=1"),
    ],
)
def test_a_likely_spelling_works_or_leads_to_the_one_that_does(line, status, said, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "spanloom", *line.split()],
        cwd=ROOT,
        env=os.environ | {"HOME": str(tmp_path), "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stderr
