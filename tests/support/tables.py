"""Reads a running proxy's history with plain SQL."""

import sqlite3
from contextlib import closing

from spanloom.store.sqlite import FILE_NAME
from tests.support.waiting import until


def select(proxy, query, *values):
    with closing(sqlite3.connect(f"file:{proxy.store / FILE_NAME}?mode=ro", uri=True)) as store:
        return store.execute(query, values).fetchall()


def wait_for_rows(proxy, rows, query, *values):
    until(lambda: select(proxy, query, *values) == rows, f"{rows} from {query}", timeout=20)
