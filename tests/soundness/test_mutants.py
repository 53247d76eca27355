"""Verdicts against the numeric oracle: on mutants of the true cases, and the oracle itself on the labelled ones."""

import random
import runpy
from collections import Counter
from dataclasses import replace

import pytest
from soundness.agreement import agrees, indices, trial
from soundness.mutation import hasty, model_files, mutant
from sympy import Interval, exp, gamma

from workbench import Family, Positive, scalar
from workbench.prover.systems.choice import prover_for

FILES, FURTHER, TRAPS = map(model_files, ("tests/cases", "tests/systems/cases", "tests/soundness/traps"))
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
        answers = {trial(spec, size, rng).holds(claim) for size in sizes} - {None}
        assert answers and all(answers) == true, claim


def test_the_oracle_tells_an_infinite_node_from_an_infinite_mass():
    x, y = scalar("x", Interval.Lopen(0, 1)), scalar("y", Positive)
    laws = [(x, (1 - x) ** -0.25), (y, 2**y / gamma(y)), (y, exp(y)), (x, 1 / x)]
    found = [trial(Family(*law, normalize=True).spec, 1, random.Random(0)).holds("family.normalized") for law in laws]
    assert found == [True, True, False, False]


@pytest.mark.parametrize("path", FURTHER, ids=lambda path: path.stem)
def test_the_oracle_finds_the_labelled_truth_on_the_further_systems(path):
    """That no update exists is beyond it, and so is a listing's update, which is found index by index."""
    case, rng = runpy.run_path(str(path)), random.Random(0)
    spec = case["model"].spec
    if spec.update is None and case["expect"].get("update.conjugate") and not spec.listing:
        spec = replace(spec, update=prover_for(spec).derived_update)
    for claim, true in case["expect"].items():
        if spec.update is not None or not claim.startswith("update"):
            answers = {trial(spec, index, rng).holds(claim) for index in indices(spec, claim)} - {None}
            assert answers and all(answers) == true, claim


@pytest.mark.parametrize(
    ("files", "count"), [(FILES, 80), (FURTHER, 60)], ids=["the paper's systems", "further systems"]
)
def test_verdicts_on_mutants_agree_with_the_numbers(files, count):
    agreed = Counter()
    for seed in range(count):
        case = mutant(seed, files)
        if theorem := hasty(case.spec, seconds=0.1).decide(case.claim).theorem:
            answer = agrees(theorem)
            assert answer is not False, (seed, theorem.verdict, case)
            agreed[theorem.verdict] += answer is True
    assert agreed["proved"] >= 12 and agreed["refuted"] >= count * 5 / 16
