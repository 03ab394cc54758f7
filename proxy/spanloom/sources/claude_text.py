"""Reads a call's fate from the text that Claude Code gave the model, where nothing else tells it."""

import re

_ERROR = re.compile(r"\s*<tool_use_error>(.*?)(?:</tool_use_error>\s*)?", re.DOTALL)
_REFUSALS = (
    (
        re.compile(
            r"(?:PreToolUse|PermissionRequest):\S+ hook (?:blocking )?error|Hook PreToolUse:\S+ denied"
        ),
        "hook",
    ),
    (re.compile(r"Permission to use .* has been denied", re.DOTALL), "rule"),
    (re.compile(r"Claude requested permissions to "), "rule"),
    (re.compile(r"The user doesn't want to (?:proceed with this tool use|take this action)"), "user"),
    (
        re.compile(r"Auto mode is unavailable|Permission for this action (?:has been|was) denied"),
        "classifier",
    ),
)
LAUNCHERS = frozenset({"Agent", "Task"})


def refusal(result: str) -> str | None:
    """Who refused the call, if this text is a refusal."""
    if error := _ERROR.fullmatch(result):
        return "rule" if "denied by your permission settings" in error[1] else None
    return next((who for pattern, who in _REFUSALS if pattern.match(result)), None)


def tool_error(result: str) -> str | None:
    """The message of a call that failed before it ran, as with bad arguments. Never a refusal's text."""
    error = _ERROR.fullmatch(result)
    return error[1] if error and not refusal(result) else None
