"""What may import what."""

import ast
import subprocess
import sys

from tests.support.programs import ROOT


def test_processors_do_no_io_and_read_no_clock():
    imported = set()
    for path in (ROOT / "processors").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert "msgspec" in imported
    assert not imported & {
        "spanloom",
        "time",
        "os",
        "pathlib",
        "socket",
        "asyncio",
        "sqlite3",
        "aiohttp",
        "grpc",
    }


def test_help_loads_no_library():
    code = "import sys, spanloom.cli\ntry: spanloom.cli.main(['--help'])\nfinally: print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "spanloom.cli" in printed
    assert not {"aiohttp", "grpc", "google.protobuf", "msgspec", "yaml"} & set(printed)
