"""`service.storage`."""

from typing import Annotated

from spanloom_processors.options import Options, about


class StorageOptions(Options, frozen=True):
    path: Annotated[str, about("Folder of the SQLite store. Empty: `store` in the user's state folder.")] = ""
    postgres: Annotated[str, about("A PostgreSQL URL, in place of `path`. Needs the extra `postgres`.")] = ""

    def __post_init__(self) -> None:
        if self.path and self.postgres:
            raise ValueError("give either `path` or `postgres`, not both")
