"""Modules for Levy densities, against the closed forms of their literature."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from models.zoo import compiled
from scipy import special, stats

from workbench import load
from workbench.codegen import source
from workbench.generated import beta_process

DISHES = np.array([[1, 0, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]])
PRIOR = {"a": [1.5, 0.5], "c": 2.5}


@cache
def module_of(case):
    return compiled(source(load(Path(__file__).parents[1] / "models" / "systems" / f"{case}.py")))


@pytest.mark.parametrize("c", [0.002, 1, 2.5, 1e6])
def test_the_indian_buffet(c):
    a, seen, blocks = np.array([1.5, 0.5]), DISHES.sum(0), [0, 1, 0]
    atoms = beta_process.posterior(DISHES, a=a, c=c, blocks=blocks)
    assert atoms.hyperparameters.c == c + 4
    np.testing.assert_allclose([atoms.hyperparameters.a, atoms.new_atoms()], [c * a / (c + 4)] * 2)
    np.testing.assert_allclose([np.exp(atoms.log_predictive(1)), atoms.mean()], [seen / (c + 4)] * 2, rtol=1e-7)
    jumps = stats.beta(seen, c + 4 - seen)
    np.testing.assert_allclose([atoms.variance(), atoms.quantile(0.3)], [jumps.var(), jumps.ppf(0.3)], rtol=1e-4)
    wanted = (np.log(c * a[blocks]) + special.betaln(seen, c + 4 - seen)).sum() - 2 * (c / (c + np.arange(4))).sum()
    assert beta_process.log_evidence(DISHES, a=a, c=c, blocks=blocks) == pytest.approx(wanted, abs=1e-8)


def test_weights_are_repeats_and_nothing_changes_nothing():
    options = PRIOR | {"blocks": [0, 1, 0]}
    wanted = beta_process.log_evidence(DISHES[[0, 0, 1]], **options)
    assert beta_process.log_evidence(DISHES, **options, weights=[2, 1, 0, 0]) == pytest.approx(wanted)
    assert beta_process.update([], **PRIOR).a.tolist() == PRIOR["a"] and beta_process.log_evidence([], **PRIOR) == 0
    assert beta_process.log_evidence(np.zeros((1, 0)), **PRIOR) == pytest.approx(-2)
    assert beta_process.project([[0, 1]], **PRIOR).a.tolist() == [2]


@pytest.mark.parametrize("sigma", [0.1, 0.5, 0.99])
def test_poisson_counts_under_a_generalized_gamma_measure(sigma):
    x, tau = np.array([[3, 0], [1, 40]]), 0.5
    atoms = module_of("generalized_gamma_poisson_process").posterior(x, a=[2], sigma=sigma, tau=tau)
    shape, rate = x.sum(0) - sigma, tau + 2

    def expected(start, n):
        return 2 * special.gamma(1 - sigma) / sigma * ((start + n) ** sigma - start**sigma)

    assert atoms.new_atoms(3) == pytest.approx(expected(rate, 3))
    np.testing.assert_allclose(atoms.log_predictive([0, 9]), stats.nbinom.logpmf([0, 9], shape, rate / (rate + 1)))
    seen = (np.log(2) + special.gammaln(shape) - shape * np.log(rate)).sum() - special.gammaln(x + 1).sum()
    assert atoms.log_evidence == pytest.approx(seen - expected(tau, 2))


def test_the_buffet_is_simulated():
    atoms, rng = beta_process.posterior(DISHES, a=[3000, 1000], c=2, blocks=[0, 1, 0]), np.random.default_rng(0)
    rows, blocks = atoms.sample_predictive(2, rng)
    assert blocks[:3].tolist() == [0, 1, 0] and rows[:, 3:].any(0).all()
    kinds = np.bincount(3 * blocks[3:] + rows[0, 3:] + 2 * rows[1, 3:] - 1)  # in the first row, the second, or both
    means = np.outer([3000, 1000], [2 / 7, 2 / 7, 2 / 6 / 7]).ravel()
    assert stats.chi2.sf(((kinds - means) ** 2 / means).sum(), 6) > 1e-3
    assert stats.kstest(atoms.sample(2000, rng)[:, 0], stats.beta(3, 3).cdf).pvalue > 1e-3


def test_new_atoms_get_counts_that_are_not_zero():
    atoms = module_of("beta_negative_binomial_process").posterior([], a=[3000], c=2, r=1.5)
    counts = np.bincount(np.minimum(atoms.sample_predictive(rng=0)[0][0], 6))
    z = np.arange(1, 6)
    means = 3000 * special.poch(1.5, z) / special.factorial(z) * special.beta(z, 3.5)
    assert counts[0] == 0 and stats.chi2.sf(((counts[1:6] - means) ** 2 / means).sum(), 5) > 1e-3


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1, 2]], {"blocks": 0}, r"x\[0, 1\] is 2, but must be at most 1"),
        ([[1, 0]], {"blocks": 0}, r"no observation counts the atom x\[:, 1\]"),
        ([[1, 1]], {}, "give blocks"),
        ([[1, 1]], {"blocks": [0, 2]}, r"blocks\[1\] is 2.0, but must be at most 1"),
        ([1, 1], {"blocks": 0}, r"x has shape \(2,\)"),
    ],
)
def test_bad_input_is_named(x, options, message):
    with pytest.raises(ValueError, match=message):
        beta_process.log_evidence(x, **PRIOR, **options)
