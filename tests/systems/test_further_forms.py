"""Published constructions that need a form of their own, and their wrong twins. Each file argues its labels."""

import runpy

import pytest
from soundness.mutation import model_files
from verdicts import assert_decided

from workbench.audit import recheck
from workbench.theory.study import study


@pytest.mark.parametrize("path", model_files("tests/models/forms"), ids=lambda path: path.stem)
def test_each_claim_is_decided_and_confirmed(path):
    case = runpy.run_path(str(path))
    assert_decided(case["model"], case["expect"])
    for claim in case["expect"]:
        theorem = study(case["model"]).prover.decide(claim).theorem
        opinion = recheck(theorem.statement, theorem.finding)
        assert opinion.sizes and not opinion.objection, (claim, opinion)
