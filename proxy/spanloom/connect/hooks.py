"""Our entries in an agent's table of hooks: `hooks.<event>[].hooks[]` for all three agents."""

import re
from collections.abc import Iterator
from typing import Any

from spanloom.connect.formats import Document, Keys, lookup, table

# Known by its shape too, so that an entry is found after the settings were copied to another machine.
_WIRED = re.compile(r"spanloom/emit/hook_launcher\.py\b")
_BY_HAND = re.compile(r"\bspanloom-hook\b|spanloom/emit/hook\.py\b")


def commands(data: dict[str, Any], event: str) -> Iterator[tuple[Keys, str]]:
    """Each handler of the event that runs a command: its place, and the command."""
    for group_index, group in enumerate(_items(lookup(data, ("hooks", event)))):
        for index, handler in enumerate(_items(lookup(group, ("hooks",)))):
            if isinstance(command := lookup(handler, ("command",)), str):
                yield ("hooks", event, group_index, "hooks", index), command


def ours(data: dict[str, Any], event: str) -> list[Keys]:
    return [keys for keys, command in commands(data, event) if _WIRED.search(command)]


def by_hand(data: dict[str, Any], event: str) -> bool:
    """Whether the user runs `spanloom-hook` for the event. A second hook would tell it twice."""
    return any(_BY_HAND.search(command) for _, command in commands(data, event))


def remove(document: Document, handler: Keys) -> None:
    """With its group, unless the user has put a handler of their own there."""
    shared = len(lookup(document.data, handler[:-1])) > 1
    document.remove(handler if shared else handler[:-2])


def remove_all(document: Document) -> list[Keys]:
    """Returns the places that held one, outermost first."""
    places: list[Keys] = []
    for event in list(table(document.data.get("hooks"))):
        for handler in reversed(ours(document.data, event)):
            remove(document, handler)
            places += [("hooks",), ("hooks", event)]
    return places


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
