"""Differences of weighted counts, where one row's fractional weight is far above the others'."""

import pickle

import mpmath
import numpy as np
import pytest
from models.zoo import ZOO, compiled, module_of
from models.zoo.parts import beta_density, total
from scipy import special
from sympy import KroneckerDelta

from workbench import Family, Model, OneHot, Partitions, Positive, Unit
from workbench.codegen import module_source
from workbench.codegen.support.tree_paths import _passing_by
from workbench.codegen.verify.module_audit import faults
from workbench.generated import bernoulli_beta, beta_process, cayley, dirichlet_process, erdos_renyi
from workbench.runtime import Posterior, SurvivalProcess

mp = mpmath.MPContext()
mp.dps = 60
HEAVY, LIGHT = WEIGHTS = [1e9 + 0.1, 1e-3]
PRIOR = {"a": 1, "b": 1e-3}


def log_beta_ratio(a, b, successes, failures):
    a, b = mp.mpf(a), mp.mpf(b)
    return float(mp.log(mp.beta(a + successes, b + failures) / mp.beta(a, b)))


def exactly(value):
    return pytest.approx(value, rel=1e-10, abs=0)


def test_a_light_failure_among_heavy_successes_by_every_route():
    evidence = log_beta_ratio(1, 1e-3, HEAVY, LIGHT)
    assert bernoulli_beta.update([1, 0], **PRIOR, weights=WEIGHTS).b == exactly(2e-3)
    assert bernoulli_beta.log_evidence([1, 0], **PRIOR, weights=WEIGHTS) == exactly(evidence)
    prior = Posterior(bernoulli_beta, **PRIOR)
    shards = [bernoulli_beta.statistic([x], weights=[weight]) for x, weight in zip([1, 0], WEIGHTS, strict=True)]
    for posterior in (
        prior.update([1], weights=[HEAVY]).update([0], weights=[LIGHT]),
        prior.update_from(bernoulli_beta.merge(*shards)),
        prior.update([1, 0, 1], weights=[*WEIGHTS, 2], by=["one", "one", "other"])["one"],
    ):
        assert posterior.hyperparameters.b == exactly(2e-3) and posterior.log_evidence == exactly(evidence)
        assert posterior.log_predictive([0])[0] == exactly(np.log(2e-3 / (1 + HEAVY + 2e-3)))


def test_a_discounted_failure_long_ago():
    weights = 0.9 ** np.arange(500.0)[::-1]
    found = Posterior(bernoulli_beta, a=1, b=1e-30).update([0] + [1] * 499, weights=weights).update([1, 1])
    assert found.hyperparameters.b == exactly(1e-30 + 0.9**499)


def test_labels_pairs_and_permutations():
    evidence = log_beta_ratio(1, 1e-3, HEAVY, LIGHT)
    counted = dirichlet_process.statistic([0, 1], weights=WEIGHTS, size=2)
    assert dirichlet_process.log_evidence_from(counted, a=[1, 1e-3]) == exactly(evidence)
    assert erdos_renyi.update([[1, 1, 1], [0, 1, 0]], **PRIOR, weights=WEIGHTS).b == exactly(3e-3)
    moved = cayley.statistic([[0, 1], [1, 0]], weights=WEIGHTS)
    assert cayley.update_from(moved, lam=1.25, gamma=-0.25).gamma == exactly([-0.25 - LIGHT])
    assert cayley.log_evidence_from(moved, lam=1.25, gamma=-0.25) == exactly(log_beta_ratio(1, 0.25, HEAVY, LIGHT))


def test_a_light_row_that_leaves_the_total_weight_whole():
    """The evidence of these permutations of two items is that of a coin, and is written with their total weight."""
    module, rows, weights = module_of("code_is_one"), [[1, 0], [0, 1]], [2.0**42, 1e-4]
    evidence = log_beta_ratio(1, 1e-3, *weights)
    shards = [module.statistic([row], weights=[weight]) for row, weight in zip(rows, weights, strict=True)]
    assert module.merge(*shards).n == weights[0]
    assert module.log_evidence(rows, **PRIOR, weights=weights) == exactly(evidence)
    assert Posterior(module, **PRIOR).update(rows, weights=weights).log_evidence == exactly(evidence)
    with pytest.raises(ValueError, match="known only as a float"):
        module.log_evidence_from(module.merge(*shards), **PRIOR)
    table = module.group_statistic(rows, [0, 0], 1, weights=weights)
    with pytest.raises(ValueError, match="known only as a float"):
        module.group_log_evidence(table, **PRIOR, size=2)


def test_whole_weights_keep_their_counts_exact():
    module, rows, weights = module_of("code_is_one"), [[1, 0], [0, 1]], [2.0**42, 1]
    found = module.log_evidence_from(module.statistic(rows, weights=weights), **PRIOR)
    assert found == exactly(log_beta_ratio(1, 1e-3, *weights))


def test_the_weight_of_the_rows_without_a_label():
    D = Partitions()
    i, x, p = D.i, D.vector("x", OneHot), D.vector("p", Unit)
    a, b, absent = D.vector("a", Positive), D.vector("b", Positive), KroneckerDelta(x[i], 0)
    likelihood = Family(x, D.prod(p[i] ** x[i] * (1 - p[i]) ** absent))
    update = {a[i]: a[i] + total(x[i]), b[i]: b[i] + total(absent)}
    module = compiled(module_source(Model(likelihood, Family(p, D.prod(beta_density(p[i], a[i], b[i]))), update).spec))
    assert module.update([0, 1], **PRIOR, weights=WEIGHTS, size=2).b == exactly([2e-3, HEAVY + 1e-3])
    assert _passing_by(*np.array([[HEAVY, 1e9, LIGHT], [LIGHT, 0.1, 0]])) == exactly([0, LIGHT, HEAVY])


def test_the_weight_that_misses_an_atom():
    atoms = beta_process.posterior([[1], [0]], a=[1], c=1e-3, weights=WEIGHTS)
    assert atoms.log_predictive(0) == pytest.approx([np.log(2e-3 / (HEAVY + 2e-3))], abs=1e-6)


def test_the_weight_at_risk_before_a_heavy_subject_enters():
    hazards = SurvivalProcess("beta_hazards", a=1, b=1e-3).update([5, 5], [0, 0], entry=[3, 0], weights=WEIGHTS)
    assert hazards.at(2).hyperparameters.b.ravel() == exactly([2e-3, 2e-3])


def test_a_statistic_that_the_first_release_pickled():
    digest = bernoulli_beta.DIGEST.encode()
    old = pickle.loads(b"cworkbench.generated.bernoulli_beta\nStatistic\n(V" + digest + b"\nI1\nF5.0\nF2.0\ntR.")
    both = bernoulli_beta.merge(old, bernoulli_beta.statistic([0], weights=[0.5]))
    assert bernoulli_beta.update_from(old, a=1, b=1) == (3, 4) and bernoulli_beta.update_from(both, a=1, b=1) == (
        3,
        4.5,
    )
    assert bernoulli_beta.log_evidence_from(old, a=1, b=1) == exactly(special.betaln(3, 4))


def test_the_audit_finds_a_difference_of_rounded_counts():
    text, right = module_of("bernoulli").__source__, "b + statistic.difference_x"
    wrong = text.replace(right, "b + (statistic.n - statistic.total_x)")
    assert right in text and "update" in faults(ZOO["bernoulli"]().spec, wrong)
