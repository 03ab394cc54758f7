"""The system's Chromium, for the dashboard's tests and benchmarks."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
PROGRAM = next(filter(shutil.which, NAMES), NAMES[0])
LAPTOP = {"width": 1366, "height": 768}


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(PROGRAM))
