import pytest


@pytest.fixture
def storage(new_storage):
    return new_storage()


@pytest.fixture
def db(new_database, storage):
    return new_database(storage)
