from contextlib import closing

import pytest

from spanloom.store.sqlite import Sqlite


@pytest.fixture
def db(tmp_path):
    with closing(Sqlite(tmp_path / "store", serving=True)) as store:
        yield store
