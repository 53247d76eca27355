"""The mass that each kind of base gives a block."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench.runtime import Measure, PartitionProcess, Posterior, TreeProcess

LISTED = stats.rv_discrete(values=([0, 1, 2], [0.25, 0.5, 0.25]))
COINS = stats.binom(2, 0.5)


def masses(base, **index):
    return PartitionProcess("dirichlet_process", a=Measure(base)).at(**index).hyperparameters.a


@pytest.mark.parametrize(
    ("base", "cut"),
    [
        (COINS, 1),
        (COINS.cdf, 1),
        (stats.binom(2, 0.5, loc=-1).cdf, 0),
        (lambda x: COINS.cdf(x), 1),
        (lambda x: COINS.cdf(x + 1), 0),
        (lambda x: COINS.cdf(x + 1000), -999),
        (lambda x: COINS.cdf(x - 1e15), 1e15 + 1),
        (stats.ecdf([0, 1e-30, 1e-30, 2e-30]).cdf.evaluate, 1e-30),
        (lambda x: np.clip(x, 0, 2) / 4 + (x >= 1) / 2, 1),
        (lambda x: np.clip(x, 0, 2) / 4 + (x > 1) / 2, 1),
        (LISTED, 1),
        (LISTED(loc=-1), 0),
        (LISTED(-1), 0),
        (stats.rv_discrete(values=([0, 0.7, 2], [0.25, 0.5, 0.25]))(loc=0.1), 0.8),
        (stats.Binomial(n=2, p=0.5), 1),
        ({0: 0.25, 1: 0.5, 2: 0.25}, 1),
        (pd.Series({2: 0.25, 0: 0.25, 1: 0.5}), 1),
    ],
)
def test_an_atom_at_a_cut_falls_to_its_right(base, cut):
    np.testing.assert_allclose(masses(base, cuts=[cut]), [0.25, 0.75], rtol=1e-12)


@pytest.mark.parametrize("function", [np.sqrt, np.log1p, lambda x: 1 - np.exp(-x), lambda x: 1 - (1 - x) ** 0.01])
def test_a_continuous_function_has_no_atoms(function):
    edges = np.array([0, 1e-9, 0.3, 1])
    found = PartitionProcess("gamma_poisson", a=Measure(function), b=1).at(edges=edges).hyperparameters.a
    np.testing.assert_allclose(found, np.diff(function(edges)), rtol=1e-5 if function(1e-9) < 1e-8 else 1e-12)


@pytest.mark.parametrize(
    ("base", "below"),
    [
        (stats.Normal(mu=5, sigma=2), stats.norm.cdf(-2.25)),
        (stats.truncate(stats.Normal(), 0, 1), stats.truncnorm(0, 1).cdf(0.5)),
        (stats.exp(stats.Normal()), stats.lognorm(1).cdf(0.5)),
        (abs(stats.Normal()), stats.halfnorm.cdf(0.5)),
        (stats.Mixture([stats.Normal(), stats.Uniform(a=0, b=1)]), (stats.norm.cdf(0.5) + 0.5) / 2),
    ],
)
def test_scipy_s_new_distributions(base, below):
    np.testing.assert_allclose(masses(base, cuts=[0.5]), [below, 1 - below])
    tree = TreeProcess("polya_tree", a=1, b=1).about(base).update([0.5])
    assert tree.at(1).hyperparameters.a == 1 + (below < 0.5)


def test_small_masses_keep_their_digits():
    assert masses(stats.norm(), cuts=[0, 1e-12])[1] == pytest.approx(1e-12 / np.sqrt(2 * np.pi), rel=1e-12, abs=0)
    rest = float(mpmath.gammainc(25, 0, 1, regularized=True))
    assert masses(stats.poisson(1), blocks=[range(25), ...])[1] == pytest.approx(rest, rel=1e-10, abs=0)
    np.testing.assert_allclose(masses(COINS, blocks=[np.array([0, 0.5, 7]), ...]), [0.25, 0.75])


def test_a_mass_too_small_for_a_float_is_not_called_impossible():
    far = PartitionProcess("dirichlet_process", a=stats.norm()).update([50]).at(cuts=[45])
    with pytest.raises(ValueError, match="the block of 50 is too small for a float"):
        _ = far.log_evidence
    assert PartitionProcess("dirichlet_process", a=stats.uniform()).update([50]).at(cuts=[45]).log_evidence == -np.inf


def test_a_tiny_summary_is_not_taken_for_a_null_block():
    assert Posterior("gamma_poisson", a=[1], b=1e305).mean().theta[0] == pytest.approx(1e-305, rel=1e-12, abs=0)
    assert PartitionProcess("gamma_poisson", a={"u": 1}, b=1e-20).at(blocks=["u", "v"]).mean().theta[1] == 0
