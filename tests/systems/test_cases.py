"""Models that a researcher would try on these systems. The oracle checks their labels, in soundness/test_mutants.py."""

import runpy

import pytest
from soundness.mutation import model_files
from verdicts import assert_decided, assert_not_wrong


@pytest.mark.parametrize("path", model_files("tests/models/systems"), ids=lambda path: path.stem)
def test_case(path):
    case = runpy.run_path(str(path))
    undecided = {claim: case["expect"].pop(claim) for claim in case.get("undecided", ())}
    assert_decided(case["model"], case["expect"])
    assert_not_wrong(case["model"], undecided)
