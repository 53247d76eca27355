"""Settings for the whole suite."""

import gc

import pytest


def pytest_collection_finish():
    """The collector need not pass over the libraries again and again. The command line spares it that too."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(autouse=True, scope="module")
def _spare_the_collector_what_a_file_has_cached():
    yield
    gc.collect()
    gc.freeze()
