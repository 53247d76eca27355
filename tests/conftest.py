"""Settings for the whole suite."""

import gc


def pytest_collection_finish():
    """The collector need not pass over the libraries again and again. The command line spares it that too."""
    gc.freeze()
    gc.set_threshold(200_000)
