import time


def until(check, what="the condition", timeout=60):
    """Poll until `check()` gives something true, and return that. The limit only ends a test that hangs."""
    deadline = time.monotonic() + timeout
    while not (found := check()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return found
