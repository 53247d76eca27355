"""Numbers whose digits are easily lost: far ends, ends at 0, hidden spikes and nearly dependent columns."""

from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest
from models.zoo import compiled, module_of
from models.zoo.parts import n, normal, scalars, total
from scipy import stats
from sympy import FiniteSet, Interval, Range, S, beta, binomial, exp, gamma, log, oo

from workbench import (
    Binary,
    Count,
    Family,
    Model,
    MultivariateNormal,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    Unit,
    dot,
    scalar,
)
from workbench.codegen import module_source, source
from workbench.runtime import Posterior
from workbench.theory.derivation import derive

mp = mpmath.MPContext()
mp.dps = 120
a, b, v, s = scalars("a b v s")
x, m, low = (scalar(name, Real) for name in ("x", "m", "low"))
high = scalar("high", Interval.open(low, oo))
DOMAINS = {"above": Interval.open(low, oo), "between": Interval.open(low, high), "whole": S.Integers, "line": Real}


def module(likelihood, prior, update=None):
    model = Model(likelihood, prior, update)
    return compiled(module_source(model.spec if update else derive(model).spec))


@cache
def normal_mean(domain):
    theta = scalar("theta", DOMAINS[domain])
    return module(Family(x, normal(x, theta, s)), Family(theta, exp(-((theta - m) ** 2) / (2 * v)), normalize=True))


def normal_evidence(data, mean, variance, noise):
    covariance = noise * mp.eye(len(data)) + variance * mp.ones(len(data))
    gaps = mp.matrix([mp.mpf(value) - mean for value in data])
    return float(-(mp.fdot(gaps, mp.lu_solve(covariance, gaps)) + mp.log(mp.det(2 * mp.pi * covariance))) / 2)


@pytest.mark.parametrize(
    ("data", "prior", "noise", "end"),
    [
        ([9.8101, 9.8102, 9.8099], (10, 1), 1e-8, -273.15),
        ([299792.45, 299792.47, 299792.46], (299792, 1), 1e-4, 0),
        ([1.7e9 + 0.125, 1.7e9 + 0.375, 1.7e9 + 0.25], (1.7e9, 100), 0.01, 0),
    ],
)
def test_a_far_end_does_not_change_the_evidence(data, prior, noise, end):
    given, expected = {"m": prior[0], "v": prior[1], "s": noise, "low": end}, normal_evidence(data, *prior, noise)
    assert normal_mean("above").log_evidence(data, **given) == pytest.approx(expected, rel=1e-8)
    assert Posterior(normal_mean("above"), **given).update(data).log_evidence == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("end", [1e3, 1e9, 1e12])
def test_two_far_ends_do_not_change_the_evidence(end):
    data = [9.79, 9.81, 9.83]
    found = normal_mean("between").log_evidence(data, m=10, v=1, s=4e-4, low=-end, high=2 * end)
    assert found == pytest.approx(normal_evidence(data, 10, 1, 4e-4), rel=1e-6)


def test_the_evidence_of_a_threshold_far_from_zero():
    top, rate = scalar("top", Real), scalar("rate", Positive)
    theta = scalar("theta", Interval.open(-oo, top))
    y = scalar("y", Interval.open(theta, oo))
    shifted = module(Family(y, rate * exp(-rate * (y - theta))), Family(theta, a * exp(a * (theta - top))))
    data = [mp.mpf(1.7e9 + gap) for gap in (1e-3, 3e-3, 2.1e-3)]
    expected = 3 * mp.log(1000) - mp.log(3001) + (data[0] - 1.7e9 - 5) - 1000 * (sum(data) - 3 * data[0])
    found = shifted.log_evidence([float(value) for value in data], top=1.7e9 + 5, a=1, rate=1000)
    assert found == pytest.approx(float(expected), abs=3 * 1000 * np.spacing(1.7e9))  # what rounding the data does


def test_a_small_mean_on_a_wide_interval():
    given = {"m": 0.0026, "v": 1.06e8, "low": -3.76e9}
    assert normal_mean("between").mean(**given, high=7.49e8).theta == pytest.approx(0.0026, rel=1e-6)
    assert normal_mean("above").mean(**given).theta == pytest.approx(0.0026, rel=1e-6)


def test_a_lattice_far_from_zero():
    lattice, centre = normal_mean("whole"), 3e7 + 0.25
    steps = np.arange(-40, 41)
    chances = np.exp(-((steps - 0.25) ** 2) / 0.8)
    chances /= chances.sum()
    assert lattice.mean(m=centre, v=0.4).theta == pytest.approx(3e7 + chances @ steps, rel=1e-14)
    assert lattice.variance(m=centre, v=0.4).theta == pytest.approx(chances @ steps**2 - (chances @ steps) ** 2)
    expected = np.log(chances @ stats.norm.pdf(steps - 0.25))
    assert lattice.log_predictive([centre], m=centre, v=0.4, s=1) == pytest.approx([expected], rel=1e-6)


@pytest.mark.parametrize(("domain", "width"), [("line", 1e-4), ("above", 1e-7), ("whole", 2.0)])
def test_a_narrow_spike_beside_a_wide_mode(domain, width):
    theta, place = scalar("theta", DOMAINS[domain]), scalar("place", Real)
    kernel = normal(theta, 0, b) + normal(theta, place, a)
    y = scalar("y", Binary)
    mixed = module(Family(y, S.Half), Family(theta, kernel, normalize=True), {a: a})
    ends = {"low": -1e6} if domain == "above" else {}
    given = {"a": width**2, "b": 1e4, "place": 7013.0 if domain == "whole" else 70.13, **ends}
    assert mixed.mean(**given).theta == pytest.approx(given["place"] / 2, rel=1e-6)
    assert mixed.log_prior(theta=0, **given) == pytest.approx(stats.norm(0, 100).logpdf(0) - np.log(2), rel=1e-6)


def test_a_beta_law_that_ends_at_zero():
    y, theta = scalar("y", Binary), scalar("theta", Interval.open(-1, 0))
    prior = Family(theta, (1 + theta) ** (a - 1) * (-theta) ** (b - 1) / beta(a, b))
    shifted = module(Family(y, (1 + theta) ** y * (-theta) ** (1 - y)), prior, {a: a + total(y), b: b + n - total(y)})
    for first, second in (5, 0.1), (100, 0.2), (1e7, 0.5):
        expected = -stats.beta(second, first).ppf(0.025)
        assert shifted.quantile(0.975, a=first, b=second).theta == pytest.approx(expected, rel=1e-8, abs=0)
    assert shifted.mean(a=1e12, b=3).theta == pytest.approx(-3 / (1e12 + 3), rel=1e-12, abs=0)
    assert shifted.sample_prior(4000, a=1e20, b=3, rng=0).theta.mean() == pytest.approx(-3e-20, rel=0.05, abs=0)


def test_a_binomial_law_that_ends_at_zero():
    y, theta = scalar("y", Binary), scalar("theta", Range(-9, 1))
    shifted = module(Family(y, S.Half), Family(theta, binomial(9, theta + 9) * a ** (theta + 9) / (1 + a) ** 9), {a: a})
    assert shifted.mean(a=1e13).theta == pytest.approx(-9 / (1 + 1e13), rel=1e-10, abs=0)


@pytest.mark.parametrize("rises", [False, True])
def test_a_chance_of_survival_under_a_vague_prior(rises):
    y, theta = scalar("y", Positive), scalar("theta", Unit)
    left = 1 - theta if rises else theta
    prior = Family(theta, (-log(left)) ** (a - 1) * left ** (b - 1) * b**a / gamma(a))
    survival = module(Family(y, -log(left) * left**y), prior, {a: a + n, b: b + total(y)})
    first, second = (0.01 / 1.01) ** 0.01, (0.01 / 2.01) ** 0.01
    assert survival.mean(a=0.01, b=0.01).theta == pytest.approx(1 - first if rises else first, rel=1e-10)
    assert survival.variance(a=0.01, b=0.01).theta == pytest.approx(second - first**2, rel=1e-10)
    hazard = stats.gamma(0.01, scale=100).ppf(0.975)
    expected = -np.expm1(-hazard) if rises else np.exp(-hazard)
    assert survival.quantile(0.975 if rises else 0.025, a=0.01, b=0.01).theta == pytest.approx(expected, rel=1e-8)


def test_a_sum_of_signs_is_exact():
    y, theta = scalar("y", FiniteSet(-1, 1)), scalar("theta", Interval.open(-1, 1))
    likelihood = Family(y, ((1 + theta) / 2) ** ((1 + y) / 2) * ((1 - theta) / 2) ** ((1 - y) / 2))
    prior = Family(theta, (1 + theta) ** (a - 1) * (1 - theta) ** (b - 1) / beta(a, b) / 2 ** (a + b - 1))
    found = module(likelihood, prior).update([1, 1, 1], a=9.09e8, b=3.31e-10)
    assert found == pytest.approx((9.09e8 + 3, 3.31e-10), rel=1e-10, abs=0)


@cache
def regression():
    system = Subsets()
    z, w, centre = (system.vector(name, Real) for name in ("z", "w", "m"))
    spread = system.matrix("V", PositiveDefinite)
    return module(Family(x, normal(x, dot(z, w), s)), Family(w, MultivariateNormal(w, centre, covariance=spread)))


def cubic_in_the_year(count):
    return np.vander(1990.0 + np.arange(count) % 30, 4)


def all_dummies(count):
    return np.c_[np.ones(count), np.eye(3)[np.arange(count) % 3], 1e5 * (1990.0 + np.arange(count))]


@pytest.mark.parametrize("count", [30, 300])
@pytest.mark.parametrize("columns", [cubic_in_the_year, all_dummies])
def test_nearly_dependent_columns_under_a_vague_prior(columns, count):
    design, response = columns(count), 1e4 + np.random.default_rng(0).normal(size=count)
    z, size = mp.matrix(design.tolist()), design.shape[1]
    mean = mp.lu_solve(z.T * z + mp.eye(size) / 10**12, z.T * mp.matrix(response.tolist()))
    expected = np.array([float(entry) for entry in mean])
    prior = stepwise = Posterior(regression(), m=0, V=1e12 * np.eye(size), s=1)
    for rows in np.array_split(np.arange(count), 30):
        stepwise = stepwise.update(response[rows], z=design[rows])
    for posterior in (prior.update(response, z=design), stepwise):
        assert posterior.hyperparameters.m == pytest.approx(expected, abs=1e-8 * abs(expected).max())
        assert type(posterior.hyperparameters.m) is np.ndarray


def test_a_residual_that_the_rounding_of_huge_responses_would_swamp():
    design = np.array([[3.48e16, -6.67e16], [3.12, 2.47], [-1.92, -1.53], [8.17e16, 5.94e16]])
    centre = np.array([5.55e16, -3.79e16])
    response = design @ centre
    z = mp.matrix(design.tolist())
    gaps = mp.matrix(response.tolist()) - z * mp.matrix(centre.tolist())
    expected = 1 + mp.fdot(gaps, mp.lu_solve(mp.eye(4) + z * z.T, gaps)) / 2
    found = module_of("regression").update(response, z=design, m=centre, V=np.eye(2), a=1, b=1)
    assert found.b == pytest.approx(float(expected), rel=1e-8)


def test_a_total_of_rounded_log_coefficients_under_huge_weights():
    counts, shapes = [417, 14269973, 738594, 73984007], [41.348064, 1397714.728272, 71991.926609, 7233879.633218]
    weights = [5086518296, 12406, 1884111899, 61147936585]
    logs = [mp.log(mp.binomial(mp.mpf(shape) + count - 1, count)) for count, shape in zip(counts, shapes, strict=True)]
    expected = mp.fdot(weights, logs) + mp.log(mp.beta(1 + mp.fdot(weights, shapes), 1 + mp.fdot(weights, counts)))
    y, shape, chance = scalar("y", Count), scalar("shape", Positive), scalar("chance", Unit)
    likelihood = Family(y, gamma(y + shape) / gamma(shape) / gamma(y + 1) * chance**shape * (1 - chance) ** y)
    prior = Family(chance, chance ** (a - 1) * (1 - chance) ** (b - 1) / beta(a, b))
    found = module(likelihood, prior).log_evidence(counts, shape=shapes, weights=weights, a=1, b=1)
    assert found == pytest.approx(float(expected), rel=1e-8)


def test_an_autoregression_that_fits_almost_exactly_is_not_refused():
    x = 1e9 * 0.5 ** np.arange(5) + np.array([0, 1, -1, 2, 0]) / 8
    before, after = (np.array([Fraction(value) for value in part]) for part in (x[:-1], x[1:]))
    wanted = 1 + (after @ after - (before @ after) ** 2 / (Fraction(1, 1024) + before @ before)) / 2
    prior = {"m": 0, "kappa": 1 / 1024, "a": 1, "b": 1}
    rows, module = np.array([x, x * 1e-3]), module_of("autoregression")
    assert module.update(rows[:1], **prior).b == pytest.approx(float(wanted), 1e-9)
    before, after = (np.array([Fraction(value) for value in part.ravel()]) for part in (rows[:, :-1], rows[:, 1:]))
    wanted = 1 + (after @ after - (before @ after) ** 2 / (Fraction(1, 1024) + before @ before)) / 2
    with pytest.raises(ValueError, match="large terms cancel"):
        module.update_from(module.statistic(rows), **prior)
    assert module.update(rows, **prior).b == pytest.approx(float(wanted), 1e-9)
    assert Posterior(module, **prior).update(rows).hyperparameters.b == pytest.approx(float(wanted), 1e-9)


def test_a_mean_beside_an_extreme_of_the_same_data_is_not_taken_as_exact():
    m = scalar("m", Real)
    start = scalar("start", Interval.open(-oo, m))
    x, (a, s) = scalar("x", Interval.open(start, oo)), scalars("a s")
    model = Model(Family(x, s * exp(-s * (x - start))), Family(start, a * exp(a * (start - m))))
    assert "log_evidence" not in compiled(source(model)).MODEL["unavailable"]
