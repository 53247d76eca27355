"""Verdicts against the numeric oracle: on mutants of the true cases, and the oracle itself on the labelled ones."""

import random
import runpy
from collections import Counter

import pytest
from soundness.mutation import Hasty, model_files, mutant
from soundness.oracle import Trial, agrees

FILES, TRAPS = model_files("tests/cases"), model_files("tests/soundness/traps")
LABELLED = {
    "binary_sum_leaks", "cayley", "cayley_distance_over_size", "dirichlet_process", "frechet_sup_measure",
    "gain_in_wrong_order", "gamma_poisson_blockwise_rate", "gamma_poisson_exponent_slip", "gaussian_process",
    "geometric_counts", "ising_chain_in_field", "uniform_pareto_support_ignored", "wishart_shifted_dof",
}  # fmt: skip


@pytest.mark.parametrize("path", TRAPS + [path for path in FILES if path.stem in LABELLED], ids=lambda path: path.stem)
def test_the_oracle_finds_the_labelled_truth(path):
    case, rng = runpy.run_path(str(path)), random.Random(0)
    spec = case.get("reference", case["model"]).spec
    for claim, true in case["expect"].items():
        sizes = (2, 2, 3, 3) if claim.endswith("projective") else (1, 1, 2, 3)
        answers = {Trial(spec, size, rng).holds(claim) for size in sizes} - {None}
        assert answers and all(answers) == true, claim


def test_verdicts_on_mutants_agree_with_the_numbers():
    agreed = Counter()
    for seed in range(80):
        case = mutant(seed, FILES)
        if theorem := Hasty(case.spec, seconds=0.1).decide(case.claim).theorem:
            answer = agrees(theorem)
            assert answer is not False, (seed, theorem.verdict, case)
            agreed[theorem.verdict] += answer is True
    assert agreed["proved"] >= 12 and agreed["refuted"] >= 25
