"""What `connect` must know about an agent."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from spanloom.connect.formats import Document, Keys
from spanloom.connect.link import Link

Settings = Mapping[str, dict[str, Any]]
"""Each file's content, by the file's name."""


class Setting(NamedTuple):
    file: str
    keys: Keys
    value: Any
    optional: bool = False  # telemetry still arrives if the user has another value here


class Agent(ABC):
    name: str  # also the hook's source
    title: str
    files: Mapping[str, Callable[[str], Document]]
    hooks_file: str
    events: tuple[str, ...]

    @abstractmethod
    def folder(self) -> Path:
        """Where the user's own settings are."""

    @abstractmethod
    def telemetry(self, link: Link) -> Iterator[Setting]:
        """The settings that send the agent's own telemetry along the link."""

    @abstractmethod
    def other_exports(self, theirs: Settings, link: Link) -> Iterator[str]:
        """What, in the user's own settings or shell, shows that telemetry goes somewhere else."""

    @abstractmethod
    def hooks_off(self, settings: Settings) -> str | None:
        """The setting that keeps our hooks from running, if there is one."""

    def advice(self, settings: Settings, link: Link, new_hooks: bool) -> Iterator[str]:
        """What is left for the user to do."""
        return iter(())

    def handler(self, command: str) -> dict[str, Any]:
        # Not `async`: an agent that exits drops such hooks, and the order of events with them.
        return {"type": "command", "command": command}


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
