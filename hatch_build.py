"""Builds the dashboard into the package, so that a wheel needs no Node.

The proxy works without its dashboard, so a machine that cannot build it gets a warning, not a failure.
"""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OUTPUT = "proxy/spanloom/admin/static"
_PATIENCE = 300  # seconds for each step
# npm's own retries take minutes to find that there is no network.
_INSTALL = ["ci", "--omit=dev", "--ignore-scripts", "--fetch-retries=1", "--fetch-retry-mintimeout=1000"]


class DashboardHook(BuildHookInterface):
    def initialize(self, version, build_data):
        source, output = Path(self.root, "dashboard"), Path(self.root, OUTPUT)
        if not _is_fresh(output / "index.html", source) and (trouble := _build(source)):
            state = "an older dashboard" if (output / "index.html").exists() else "no dashboard"
            self.app.display_warning(f"Spanloom will have {state}: {trouble}")
        build_data["artifacts"].append(f"/{OUTPUT}")


def _is_fresh(page, source):
    inputs = [*source.glob("*"), *source.glob("src/**/*")]
    newest = max((path.stat().st_mtime for path in inputs if path.is_file()), default=0)
    return page.exists() and page.stat().st_mtime >= newest


def _build(source):
    """Why it could not be built, or None."""
    npm = shutil.which("npm")
    if not npm:
        return "building it needs Node 20.19 or later, and npm is not on PATH."
    installed = source / "node_modules" / ".package-lock.json"
    lock = source / "package-lock.json"
    current = installed.exists() and installed.stat().st_mtime >= lock.stat().st_mtime
    for step in ([] if current else [_INSTALL]) + [["run", "build"]]:
        try:
            subprocess.run([npm, *step], cwd=source, check=True, capture_output=True, timeout=_PATIENCE)
        except subprocess.CalledProcessError as error:
            return f"`npm {step[0]}` failed.\n{error.stderr.decode(errors='replace')[-2000:]}"
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    return None
