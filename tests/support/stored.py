"""Everything that a store holds, for tests that look for what must not be in it."""

import sqlite3
from contextlib import closing

from spanloom.store.packing import unpack


def stored_bytes(store):
    """Its files as they are, and its log and state unpacked."""
    files = [path.read_bytes() for path in store.iterdir() if path.is_file()]
    with closing(sqlite3.connect(f"file:{store / 'spanloom.db'}?mode=ro", uri=True)) as db:
        entries = [
            unpack(data)
            for (data,) in db.execute("SELECT payload FROM log UNION ALL SELECT data FROM session_state")
        ]
    return b"\n".join(files + entries)
