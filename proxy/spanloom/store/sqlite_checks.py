"""Finds damage in a SQLite store's files without changing them.

SQLite itself takes an empty file for a new database, skips a WAL that it cannot read, and meets a missing
page only when a query needs it. By then it has rewritten the files. See sqlite.org/fileformat2.html.
"""

import sqlite3
import struct
from pathlib import Path

_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16sH10xI68x")  # magic, page size, pages
_WAL_MAGIC = b"\x37\x7f\x06"
_WAL_HEADER = struct.Struct(">3s13x8s8x")  # magic, salt
_FRAME = struct.Struct(">II8s8x")  # page, the database's pages if this ends a commit, salt
_WAL_INDEX = struct.Struct("=16xI12x8s")  # committed frames, salt
_LOCK_BYTE = 2**30  # its page is never written


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def damage(path: Path) -> str:
    """What is wrong with the files, or "". A proxy that is writing to them may make it look so, briefly."""
    header = _start(path, _HEADER.size)
    if len(header) < _HEADER.size:
        return f"it has only {len(header)} bytes" if path.exists() else "only its -wal file is left"
    magic, page_size, pages = _HEADER.unpack(header)
    if magic != _MAGIC or page_size.bit_count() != 1:
        return "its header is not SQLite's"
    page_size = 65536 if page_size == 1 else page_size

    wal, salt = beside(path, "-wal"), b""
    if len(header := _start(wal, _WAL_HEADER.size + 1)) > _WAL_HEADER.size:
        magic, salt = _WAL_HEADER.unpack_from(header)
        if magic != _WAL_MAGIC:
            return "the header of its -wal file is not SQLite's"
        if len(index := _start(beside(path, "-shm"), _WAL_INDEX.size)) == _WAL_INDEX.size:
            frames, its_salt = _WAL_INDEX.unpack(index)
            if its_salt == salt and size_of(wal) < _WAL_HEADER.size + frames * (_FRAME.size + page_size):
                return "its -wal file is cut short"

    present = size_of(path) // page_size
    if present < pages:
        # A checkpoint that was interrupted leaves the file short too, but then the WAL has all the rest.
        logged, fewest = _logged_pages(wal, salt, page_size) if salt else (set(), pages)
        logged.add(_LOCK_BYTE // page_size + 1)
        if any(page not in logged for page in range(present + 1, min(pages, fewest) + 1)):
            return f"it is cut short, at {size_of(path):,} of {pages * page_size:,} bytes"
    return ""


def look(path: Path) -> sqlite3.Connection:
    """A connection that can read the store, and rewrites none of its files."""
    if not beside(path, "-wal").exists():
        how = "immutable=1"
    else:
        how = "mode=ro&readonly_shm=1" if beside(path, "-shm").exists() else "mode=ro"
    return sqlite3.connect(f"{path.as_uri()}?{how}", uri=True, timeout=10)


def _start(path: Path, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        return b""


def _logged_pages(wal: Path, salt: bytes, page_size: int) -> tuple[set[int], int]:
    """The pages that the WAL's commits wrote, and the fewest pages that any of them left the database."""
    committed: set[int] = set()
    pending: set[int] = set()
    fewest = 2**32
    with wal.open("rb") as file:
        file.seek(_WAL_HEADER.size)
        while len(frame := file.read(_FRAME.size + page_size)) == _FRAME.size + page_size:
            page, pages, its_salt = _FRAME.unpack_from(frame)
            if its_salt != salt:
                break
            pending.add(page)
            if pages:
                committed |= pending
                pending.clear()
                fewest = min(fewest, pages)
    return committed, fewest
