"""Quantiles, moments and draws of the closed-form laws, from vague to huge parameters."""

import math
import pickle
import re
import tracemalloc
from collections import Counter

import mpmath as mp
import numpy as np
import pytest
from codegen.high_precision import beta_tails, gamma_tails
from scipy import optimize, special, stats

from workbench.codegen.emit.copied_support import _sources
from workbench.codegen.support import continuous_laws, count_laws, derived_laws
from workbench.codegen.support.continuous_laws import _Beta
from workbench.codegen.support.enumerated_laws import _Enumerated
from workbench.codegen.support.laws_with_atoms import _WithAtoms
from workbench.codegen.support.quadrature_laws import _Numeric
from workbench.codegen.support.quantiles import _level
from workbench.runtime import Posterior, load_module

LEVELS = [1e-200, 1e-12, 0.025, 0.5, 0.975, 1 - 1e-12]


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


def brackets(log_tails, quantile, level):
    """Whether the exact distribution function crosses the level within 1e-9 of the quantile."""
    side, target = (0, math.log(level)) if level <= 0.5 else (1, math.log(1 - level))
    if quantile < 1e-300:
        return log_tails(1e-300)[0] > math.log(level)
    ends = sorted(log_tails(quantile * factor)[side] for factor in (1 - 1e-9, 1 + 1e-9))
    return ends[0] <= target <= ends[1]


@pytest.mark.parametrize("level", LEVELS)
def test_gamma_and_beta_quantiles(level):
    a = 10 ** np.random.default_rng(LEVELS.index(level)).uniform(-4, 15, 8)
    for shape, found in zip(a, continuous_laws._Gamma(a, 1.0, 1).quantile(_level(level)), strict=True):
        assert brackets(lambda x, shape=shape: gamma_tails(shape, x), found, level), shape
    a = np.r_[a[:4], 1000, 1000]
    b = np.maximum(a, 100) * np.array([3, 1e3, 1e6, 20, 9.09, 1e6])
    for *shapes, found in zip(a, b, continuous_laws._Beta(a, b).quantile(_level(level)), strict=True):
        assert brackets(lambda x, shapes=shapes: beta_tails(*shapes, x), found, level), shapes


@pytest.mark.parametrize(("a", "level"), [(0.05, 1e-10), (0.5, 1e-200), (2.5, 0.3), (1e-3, 0.6), (40, 0.5 + 1e-12)])
def test_student_quantiles(a, level):
    found = float(continuous_laws._Student(0.0, 1.0, a, a).quantile(_level(level)))
    with mp.workdps(50):
        share = 2 * a / (2 * a + mp.mpf(found) ** 2)
        tail = mp.betainc(a, 0.5, 0, share, regularized=True) / 2
        assert float(tail) == pytest.approx(min(level, 1 - level), rel=1e-9, abs=0)
        assert float(0.5 - tail) == pytest.approx(abs(level - 0.5), rel=1e-8, abs=0)
    assert (found < 0) == (level < 0.5)


def test_a_student_law_with_huge_freedom_is_normal_and_has_its_median_at_the_mean():
    law = continuous_laws._Student(3.0, 1.0, 1e15, 1e15)
    assert law.quantile(_level(0.975)) == pytest.approx(3 + stats.norm.ppf(0.975), rel=1e-10)
    assert law.quantile(_level(0.5)) == 3


@pytest.mark.parametrize("level", [1e-9, 0.025, 0.6, 1 - 1e-9])
def test_quantiles_of_counts(level):
    laws = [
        (count_laws._Poisson(np.array([1e-3, 7.5, 1e4])), stats.poisson([1e-3, 7.5, 1e4])),
        (count_laws._NegativeBinomial(np.array([1e-2, 30]), math.log(0.99)), stats.nbinom([1e-2, 30], 0.01)),
        (count_laws._Binomial(np.array([0, 1, 500]), special.logit(0.3)), stats.binom([0, 1, 500], 0.3)),
    ]
    for law, reference in laws:
        assert law.quantile(_level(level)).tolist() == reference.ppf(level).tolist()
    found = float(count_laws._Poisson(1e13).quantile(_level(level)))
    assert gamma_tails(found, 1e13)[1] < math.log(level) <= gamma_tails(found + 1, 1e13)[1]


def test_counts_whose_probability_rounds_to_one():
    assert count_laws._Binomial(1e3, 50.0).variance() == pytest.approx(1e3 * math.exp(-50), rel=1e-12, abs=0)
    assert count_laws._NegativeBinomial(2.0, -1e-18).mean() == pytest.approx(2e18)


def test_a_mirrored_law_keeps_a_tiny_level_and_its_draws_miss_the_end():
    assert derived_laws._Affine(continuous_laws._Gamma(1.0, 1.0, 1), 0, -1).quantile(_level(1e-40)) == pytest.approx(
        math.log(1e-40)
    )
    law = derived_laws._Affine(continuous_laws._Beta(1e-3, 1e-3), 2.0, 3.0)
    draws = law.sample(np.random.default_rng(0), (1000,))
    assert draws.min() > 2 and draws.max() < 5


@pytest.mark.parametrize("failures", [9089, 10**9])
def test_an_interval_at_a_shape_of_exactly_1000(failures):
    found = Posterior("bernoulli_beta", a=1, b=1).update([1, 0], weights=[999, failures]).interval(0.95)[0]
    expected = [
        optimize.brentq(lambda q, p: special.betainc(1000, failures + 1, q) - p, 0, 1, (p,), xtol=1e-22)
        for p in (0.025, 0.975)
    ]
    assert found == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("normal_inverse_gamma", {"m": 0, "k": 1e-3, "a": 1e-3, "b": 1e-3}),
        ("linear_regression", {"m": 0, "V": 1e6 * np.eye(2), "a": 1e-3, "b": 1e-3}),
        ("normal_inverse_wishart", {"m": 0, "k": 1e-3, "delta": 1e-3, "Psi": np.eye(3)}),
    ],
)
def test_textbook_vague_priors_can_be_drawn_from(name, values):
    prior = Posterior(name, **values)
    for draws in prior.sample(2000, 0):
        assert np.isfinite(draws).all() and (draws.ndim < 3 or np.linalg.cholesky(draws).any())
    assert any(np.all(part == np.inf) and name in ("mu", "w") for name, part in prior.quantile(0.975)._asdict().items())


def test_quantiles_of_many_atoms():
    atoms = load_module("beta_process").posterior([[1] * 300, [0] * 300], weights=[1, 999], a=[2.0], c=1)
    for level in (1e-6, 0.025):
        assert atoms.quantile(level) == pytest.approx(-math.expm1(math.log1p(-level) / 1000), rel=1e-6, abs=0)


def test_moments_by_quadrature_after_much_data():
    posterior = Posterior("gamma_known_rate", k=1e5, s=1e5 * math.log(1e7), rate=1)
    assert posterior.mean().shape == pytest.approx(1e7 + 0.5, rel=1e-9)  # digamma(shape) = log(1e7)
    assert posterior.variance().shape == pytest.approx(100, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "values"), [("dirichlet_process", {"a": np.ones(5000)}), ("polya_tree", {"a": np.ones(4095), "b": 1})]
)
def test_labels_are_drawn_without_a_vector_for_each(name, values):
    prior = Posterior(name, **values)
    tracemalloc.start()
    prior.sample_predictive(1, n=5000, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6


@pytest.mark.parametrize("size", [1, 5, 7])
def test_drawn_cells_of_a_tree_follow_their_likelihood(size):
    module, theta = load_module("polya_tree"), np.random.default_rng(size).uniform(0.2, 0.8, size)
    counts = np.bincount(module.sample_likelihood(5000, theta=theta, rng=0), minlength=size + 1)
    assert stats.chisquare(counts, 5000 * np.exp(module.log_likelihood(range(size + 1), theta=theta))).pvalue > 1e-3


def test_ranges_that_differ_only_in_their_end_share_one_table():
    """So are the items of a ranking drawn, whatever the kernel: here its weights are 1/(k + 1)."""
    ends, evaluations = np.arange(30_000.0), []
    law = _Enumerated(lambda k: evaluations.append(np.size(k)) or -np.log1p(k), 0, ends)
    draws = law.sample(np.random.default_rng(0), (len(ends),))
    below, at = (special.digamma(draws + shift) + np.euler_gamma for shift in (1, 2))
    levels = np.random.default_rng(1).uniform(below, at) / (special.digamma(ends + 2) + np.euler_gamma)
    assert stats.kstest(levels, "uniform").pvalue > 1e-3 and sum(evaluations) < 2 * len(ends)


def test_no_two_copied_routines_share_a_name():
    names = Counter(name for source in _sources() for name in re.findall(r"^(?:def |class )?(_\w+)", source, re.M))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("level", [1e-12, 0.1, 0.45, 0.7, 1 - 1e-9])
@pytest.mark.parametrize("by_quadrature", [False, True])
def test_quantiles_of_a_law_with_several_atoms(level, by_quadrature):
    shares = np.array([[0.5, 0.2, 0.1, 0.2], [0.97 - 1e-13, 1e-13, 0.03, 0.0], [0.05, 0.05, 0.8, 0.1]])
    atoms, spread = [1.0, 0.0, 0.4], _Beta(2.0, 3.0)
    if by_quadrature:
        spread = _Numeric(lambda y, rest, _: np.log(y * rest**2) + np.zeros(3), 0, 1)
    with np.errstate(all="ignore"):
        weighted = [part for pair in zip([spread, *atoms], np.log(shares.T), strict=True) for part in pair]
        found = _WithAtoms(*weighted).quantile(_level(level))[:, None]
    smooth = shares[:, 0] * special.betainc(2, 3, found[:, 0])
    below, up_to = (smooth + (shares[:, 1:] * passed).sum(1) for passed in (found > atoms, found >= atoms))
    room = 1e-6 * min(level, 1 - level) + 1e-15 * level
    assert (below <= level + room).all() and (up_to >= level - room).all()


def test_a_scipy_object_has_the_checked_quantiles():
    law = pickle.loads(pickle.dumps(Posterior("bernoulli_beta", a=1000, b=9090).distributions().p))
    levels = np.array([0.025, 0.5, 0.975])
    assert special.betainc(1000, 9090, law.ppf(levels)) == pytest.approx(levels, 1e-8)
    assert law.isf(levels) == pytest.approx(law.ppf(levels)[::-1]) and law.ppf([0, 1]).tolist() == [0, 1]
    student = continuous_laws._Student(1.0, 2.0, 1.5, 3.0).frozen(())
    assert student.ppf(levels) == pytest.approx(stats.t(3, 1, 2).ppf(levels))
