"""Picks the database that the config names."""

from pathlib import Path

from spanloom.paths import default_store
from spanloom.store.database import Database
from spanloom.store.options import StorageOptions
from spanloom.store.sqlite import Sqlite


def open_database(options: StorageOptions, *, serving: bool) -> Database:
    return Sqlite(Path(options.path) if options.path else default_store(), serving=serving)
