"""The default store: one file, in WAL mode, synced at every commit."""

import asyncio
import fcntl
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any

from spanloom.errors import Unavailable, UserError
from spanloom.store import migrations
from spanloom.store.database import Database, Row, T, Transaction

FILE_NAME = "spanloom.db"
DIALECT = {
    "serial": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "blob": "BLOB",
    "without_rowid": "WITHOUT ROWID",
    "row_key": "INTEGER PRIMARY KEY",
    "iso_open": "strftime('%Y-%m-%dT%H:%M:%fZ', ",
    "iso_close": " / 1000000 / 1e3, 'unixepoch')",
    "json_rows": "json_group_array",
    "json_row": "json_array",
}
# Statements come in a few sizes, so that they are prepared once and then found in the cache.
_CHUNKS = (256, 32, 4, 1)
_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


@lru_cache(maxsize=512)
def _values(width: int, count: int) -> str:
    return "VALUES " + ",".join(["(" + ",".join("?" * width) + ")"] * count)


class _Transaction(Transaction):
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def query(self, sql: str, params: Sequence[Any] = ()) -> list[Row]:
        return self.connection.execute(sql, params).fetchall()

    def execute(self, sql: str, params: Sequence[Any] = ()) -> int:
        return self.connection.execute(sql, params).rowcount

    def insert(self, table: str, columns: str, rows: Sequence[Row], on_conflict: str = "") -> None:
        tail = f" ON CONFLICT {on_conflict}" if on_conflict else ""
        self._in_chunks(f"INSERT INTO {table} ({columns}) ", rows, tail)

    def query_each(self, sql: str, rows: Sequence[Row]) -> list[Row]:
        columns = ",".join("abcd"[: len(rows[0])]) if rows else ""
        return self._in_chunks(f"WITH wanted({columns}) AS (", rows, f") {sql}")

    def _in_chunks(self, head: str, rows: Sequence[Row], tail: str) -> list[Row]:
        found: list[Row] = []
        done = 0
        for size in _CHUNKS:
            while len(rows) - done >= size:
                params: list[Any] = []
                for row in rows[done : done + size]:
                    params += row
                found += self.connection.execute(head + _values(len(rows[0]), size) + tail, params)
                done += size
        return found

    def lock(self, names: Iterable[str]) -> None:
        """SQLite has one writer at a time."""

    def foreign_writes(self) -> int | None:
        return int(self.query("PRAGMA data_version")[0][0])


class Sqlite(Database):
    shared = False

    def __init__(self, folder: Path, *, serving: bool) -> None:
        """A serving process creates the store and has it to itself; commands may open it beside one."""
        self.path = folder.expanduser().absolute() / FILE_NAME
        self.location = str(self.path)
        self._open = ExitStack()
        self._readers = threading.local()
        self._pool = ThreadPoolExecutor(4, "store-read")
        try:
            if serving:
                self._claim()
            elif not self.path.exists():
                raise UserError(f"there is no store at {self.path}. `spanloom serve` creates it.")
            self._writer = self._connect()
            self._prepare()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError | sqlite3.OperationalError | Unavailable):
                raise UserError(f"cannot open the store {self.path}: {error}") from error
            if isinstance(error, sqlite3.DatabaseError):
                raise self._damaged(str(error)) from error
            raise

    def _damaged(self, cause: str) -> UserError:
        return UserError(
            f"the store {self.path} is damaged ({cause}) and was left untouched. Restore it from a backup, "
            f"salvage it with `sqlite3 {self.path} .recover`, or move {self.path.parent} away to start anew."
        )

    def _claim(self) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = os.open(self.path.with_suffix(".lock"), os.O_CREAT | os.O_RDWR, 0o600)
        self._open.callback(os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"another Spanloom process is serving from {self.path}. Stop it, or give this one its own "
                "service.storage.path. Replicas can share only PostgreSQL."
            ) from None
        if not self.path.exists():
            self.path.touch(0o600)  # SQLite gives its -wal and -shm files the same mode

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=10, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        self._open.callback(connection.close)
        return connection

    def _prepare(self) -> None:
        tx = _Transaction(self._writer)
        tables = {name for (name,) in tx.query("SELECT name FROM sqlite_master")}
        if tables and "settings" not in tables:
            raise self._damaged("it is not a Spanloom store")
        version = migrations.stored_version(tx) if tables else 0
        migrations.refuse_newer(version, self.location)
        if not tables:
            tx.execute("PRAGMA auto_vacuum = INCREMENTAL")
        for pragma in (
            "journal_mode = WAL",
            "synchronous = FULL",
            "cache_size = -16000",
            "temp_store = MEMORY",
        ):
            tx.query(f"PRAGMA {pragma}")
        tx.query("PRAGMA wal_autocheckpoint = 8000")
        if version < migrations.VERSION:
            self.write_now(lambda tx: migrations.upgrade(tx, version, DIALECT))

    def write_now(self, work: Callable[[Transaction], T]) -> T:
        return self._run(self._writer, "BEGIN IMMEDIATE", work)

    def read_now(self, work: Callable[[Transaction], T]) -> T:
        if not hasattr(self._readers, "connection"):
            self._readers.connection = self._connect()
        return self._run(self._readers.connection, "BEGIN", work)

    def _run(self, connection: sqlite3.Connection, begin: str, work: Callable[[Transaction], T]) -> T:
        try:
            with connection:  # commits, or rolls back
                connection.execute(begin)
                return work(_Transaction(connection))
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _PASSING:
                raise Unavailable(f"the store {self.path} cannot be used now: {error}", 5) from error
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise Unavailable(str(self._damaged(str(error))), 30) from error
            raise

    async def write(self, work: Callable[[Transaction], T]) -> T:
        # On the loop's own thread: requests that arrive meanwhile wait in their sockets and share the next
        # commit, and no GIL changes hands.
        return self.write_now(work)

    async def read(self, work: Callable[[Transaction], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, self.read_now, work)

    def close(self) -> None:
        self._pool.shutdown()
        self._open.close()
