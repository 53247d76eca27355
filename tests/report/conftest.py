from functools import cache
from pathlib import Path

import pytest

import workbench

CASES = Path(__file__).parents[1] / "models" / "cases"


@pytest.fixture(scope="session")
def model():
    """A bundled model, or one of the cases as "cases/name"; each is loaded, and so checked, once."""
    return cache(lambda name: workbench.load(CASES / f"{name[6:]}.py" if name.startswith("cases/") else name))
