"""Failures that callers are expected to handle."""


class UserError(Exception):
    """Something the operator can fix. Commands print the message, with no traceback, and exit 1."""


class Unavailable(Exception):
    """Nothing was stored, and the same request may succeed later: 503, or gRPC's UNAVAILABLE."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after
