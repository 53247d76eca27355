import runpy
from pathlib import Path

import pytest
from verdicts import assert_decided

from workbench import ModelError

MODELS = Path(__file__).parents[1] / "models"
CASES = sorted([*MODELS.glob("cases/*.py"), *MODELS.glob("proofs/*.py")])  # all model-labelled


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    try:
        case = runpy.run_path(str(path))
    except ModelError:
        assert "refusing the" in path.read_text(encoding="utf-8").lower()
        return
    assert_decided(case["model"], case["expect"])
    if case.get("reference", case["model"]) is not case["model"]:
        assert_decided(case["reference"], {"update.conjugate": True})
