"""The settings that hold for one sender, and what they do to a text."""

from fnmatch import fnmatchcase
from typing import Any, Final

from spanloom_processors.content_policy.options import ContentPolicyOptions, Override
from spanloom_processors.content_policy.secrets import Masker
from spanloom_processors.events import WITHHELD

# A text needs some of these switches, and is kept only if all that it needs say `keep`.
PROMPTS: Final = 1
RESPONSES: Final = 2
TOOL_IO: Final = 4
ERRORS: Final = 8
OTHER: Final = 16
NEVER: Final = 32
CONTENT: Final = PROMPTS | RESPONSES | TOOL_IO

MAX_NAME_CHARS: Final = 256
MAX_ID_CHARS: Final = 512

_SWITCHES: Final = {
    "prompts": PROMPTS,
    "responses": RESPONSES,
    "tool_io": TOOL_IO,
    "errors": ERRORS,
    "other_attributes": OTHER,
}
_SETTINGS: Final = (*_SWITCHES, "max_chars", "max_tool_result_chars", "max_error_chars")


def cut(text: str, limit: int, original: int) -> str:
    """`text` within `limit` characters. `original` is its length as it was sent."""
    if len(text) <= limit:
        return text
    for marker in (f"…[truncated, {original} chars]", f"…[{original}]"):
        if len(marker) * 2 <= limit:
            break
    return text[: limit - len(marker)] + marker if len(marker) <= limit else text[: limit - 1] + "…"


class Rules:
    __slots__ = ("dropped", "mask", "max_chars", "max_error", "max_result")

    def __init__(self, settings: dict[str, Any], masker: Masker) -> None:
        self.dropped = NEVER | sum(bit for name, bit in _SWITCHES.items() if settings[name] == "drop")
        self.max_chars: int = settings["max_chars"]
        self.max_result: int = settings["max_tool_result_chars"]
        self.max_error: int = settings["max_error_chars"]
        self.mask = masker.mask

    def clean(self, text: str, limit: int) -> str:
        """Masking comes first: half a key would no longer look like one."""
        masked = self.mask(text)
        return masked if len(masked) <= limit else cut(masked, limit, len(text))

    def apply(self, text: str, needs: int, limit: int) -> str:
        return WITHHELD if needs & self.dropped else self.clean(text, limit)


def settings_for(options: ContentPolicyOptions, tenant: str, project: str, agent: str) -> dict[str, Any]:
    """An empty name is unknown: any override on it might apply, so it can only make a setting stricter."""
    settings = {name: getattr(options, name) for name in _SETTINGS}
    for override in options.overrides:
        selectors = _selectors(override, tenant, project, agent)
        if any(name and name != glob and not fnmatchcase(name, glob) for name, glob in selectors):
            continue
        certain = all(name for name, _ in selectors)
        for name in _SETTINGS:
            if (value := getattr(override, name)) is not None:
                settings[name] = value if certain else min(value, settings[name])  # "drop" < "keep"
    return settings


def _selectors(override: Override, tenant: str, project: str, agent: str) -> list[tuple[str, str]]:
    pairs = ((tenant, override.tenant), (project, override.project), (agent, override.agent))
    return [(name, glob) for name, glob in pairs if glob is not None]
