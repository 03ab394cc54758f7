"""A `.env` file: one `NAME=value` a line."""

import re
from typing import Any

from spanloom.connect.formats import Keys

_ASSIGNMENT = r"(?m)^[ \t]*(?:export[ \t]+)?({name})[ \t]*=(.*)\n?"


class EnvDocument:
    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def data(self) -> dict[str, Any]:
        found = re.findall(_ASSIGNMENT.format(name=r"\w+"), self.text)
        return {name: value.strip().strip("'\"") for name, value in found}

    def put(self, keys: Keys, value: Any) -> None:
        self.remove(keys)
        if self.text and not self.text.endswith("\n"):
            self.text += "\n"
        self.text += f"{keys[0]}='{value}'\n"

    def remove(self, keys: Keys) -> None:
        self.text = re.sub(_ASSIGNMENT.format(name=keys[0]), "", self.text)
