"""Installed outside the checkout, with only the dependencies that it declares, the demo works."""

import subprocess
import sys
import venv

import pytest

from tests.support.programs import ROOT, need


@pytest.mark.timeout(600)
def test_from_a_git_url_by_way_of_a_wheel(tmp_path):
    need("git")
    need("npm")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, f"git+{ROOT.as_uri()}"], check=True)
    [wheel] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    install = [
        "--python",
        tmp_path / "env/bin/python",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        wheel,
    ]
    subprocess.run([*pip, *install], check=True)

    printed = subprocess.check_output(
        [tmp_path / "env/bin/spanloom", "demo", "--once"], cwd=tmp_path, text=True
    )
    assert printed.count("session summary") == 4
    assert "denied by rule" in printed
    assert list(tmp_path.glob("env/lib/*/site-packages/spanloom/admin/static/index.html"))
    hook = subprocess.run(
        [tmp_path / "env/bin/spanloom-hook", "claude-code"], input=b"{}", capture_output=True
    )
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, b"", b"")
