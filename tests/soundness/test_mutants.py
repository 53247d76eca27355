"""Verdicts against the second checker: on mutants of the true cases, and that checker itself on the labelled ones."""

import runpy
from collections import Counter
from dataclasses import replace

import pytest
from soundness.by_numbers import agrees, holds
from soundness.joint_mutation import joint_mutant
from soundness.mutation import hasty, model_files, mutant

from workbench import ModelError
from workbench.prover.systems.choice import prover_for

pytestmark = pytest.mark.slow
FILES, FURTHER, TRAPS = map(model_files, ("tests/models/cases", "tests/models/systems", "tests/models/traps"))
ARRAYS = [path for path in model_files("proofs") if path.stem.startswith(("matrix_normal", "multivariate_regression"))]
LABELLED = {
    "binary_sum_leaks", "cayley", "cayley_distance_over_size", "dirichlet_process", "frechet_sup_measure",
    "gain_in_wrong_order", "gamma_poisson_blockwise_rate", "gamma_poisson_exponent_slip", "gaussian_process",
    "geometric_counts", "ising_chain_in_field", "uniform_pareto_support_ignored", "wishart_shifted_dof",
    "geometric_closed_endpoint", "gamma_changed_on_null_set", "rounded_gaussian_constant",
}  # fmt: skip


@pytest.mark.parametrize(
    "path", [*TRAPS, *(p for p in FILES if p.stem in LABELLED), *FURTHER], ids=lambda path: path.stem
)
def test_the_second_checker_alone_finds_the_labelled_truth(path):
    """That no update exists is beyond it, and so is a listing's update, which is found index by index."""
    try:
        case = runpy.run_path(str(path))
    except ModelError:
        return  # a model that must be refused
    spec = case.get("reference", case["model"]).spec
    if "prior" in spec.laws and spec.update is None and case["expect"].get("update.conjugate") and not spec.listing:
        spec = replace(spec, update=prover_for(spec).derived_update)
    for claim, true in case["expect"].items():
        role, _, _ = claim.partition(".")
        if role in spec.laws or (claim in ("update.conjugate", "update.projective") and spec.update is not None):
            assert holds(spec, claim) == true, claim


@pytest.mark.parametrize(
    ("files", "count"), [(FILES, 48), (FURTHER, 32)], ids=["the paper's systems", "further systems"]
)
def test_verdicts_on_mutants_agree_with_the_numbers(files, count):
    agreed = Counter()
    for seed in range(count):
        case = mutant(seed, files)
        if theorem := hasty(case.spec, seconds=0.8).decide(case.claim).theorem:
            answer = agrees(theorem)
            assert answer is not False, (seed, theorem.verdict, case)
            agreed[theorem.verdict] += answer is True
    assert agreed["proved"] >= count / 5 and agreed["refuted"] >= count * 5 / 16


def test_verdicts_on_mutants_of_models_with_arrays_agree_with_the_numbers():
    agreed = Counter()
    for seed in range(16):
        case = mutant(seed, ARRAYS)
        if theorem := hasty(case.spec, seconds=0.8).decide(case.claim).theorem:
            answer = agrees(theorem)
            assert answer is not False, (seed, theorem.verdict, case)
            agreed[theorem.verdict] += answer is True
    assert agreed["proved"] >= 1 and agreed["refuted"] >= 6


def test_verdicts_on_mutants_of_joint_models_agree_with_the_numbers():
    files, agreed = model_files("tests/models/joint")[::3], Counter()
    for seed in range(30):
        case = joint_mutant(seed, files)
        if theorem := case.decided(seconds=0.1):
            answer = agrees(theorem)
            assert answer is not False, (seed, theorem.verdict, case)
            agreed[theorem.verdict] += answer is True
    assert agreed["proved"] >= 5 and agreed["refuted"] >= 8
