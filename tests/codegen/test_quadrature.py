"""Quadrature against closed forms: narrow, several and heavy-tailed peaks, and what must be refused."""

import math

import mpmath as mp
import numpy as np
import pytest
from scipy import special, stats

from workbench.codegen.support.enumerated_laws import _Enumerated
from workbench.codegen.support.quadrature import _log_integral, _log_mean
from workbench.codegen.support.quadrature_laws import _Numeric, _VonMises
from workbench.codegen.support.quantiles import _level


@pytest.fixture(autouse=True)
def _quiet():
    with np.errstate(all="ignore"):
        yield


def close(expected, relative=1e-6):
    return pytest.approx(np.asarray(expected, float), rel=relative, abs=0)


def gamma_kernel(a, rate):
    return lambda y, *_: (a - 1) * np.log(y) - rate * y


def test_a_gamma_kernel_from_vague_to_huge_shapes():
    a = 10.0 ** np.arange(-8, 16)
    rate = 10 ** np.random.default_rng(0).uniform(-20, 20, len(a))
    expected = special.gammaln(a) - a * np.log(rate)
    assert _log_integral(gamma_kernel(a, rate), 0, None) == pytest.approx(expected, rel=1e-7, abs=1e-7)
    law = _Numeric(gamma_kernel(a, rate), 0, None)
    assert law.mean() == close(a / rate) and law.variance() == close(a / rate**2)


@pytest.mark.parametrize("level", [1e-100, 1e-6, 0.025, 0.5, 0.975, 1 - 1e-12])
def test_quantiles_far_into_both_tails(level):
    a, b = np.array([0.5, 1, 3, 40, 1e4, 0.7]), np.array([0.5, 1000, 2, 1e6, 3, 1e9])
    law = _Numeric(lambda y, rest, _: (a - 1) * np.log(y) + (b - 1) * np.log(rest), 0, 1)
    found = law.quantile(_level(level))
    below, above = found * (1 - 1e-6), np.minimum(found * (1 + 1e-6), 1)
    if level < 0.5:
        assert (special.betainc(a, b, below) < level).all() and (special.betainc(a, b, above) > level).all()
    else:
        assert (special.betaincc(a, b, below) > 1 - level).all() and (special.betaincc(a, b, above) < 1 - level).all()


@pytest.mark.parametrize(
    ("means", "deviations"),
    [((-3, 40), (1e-3, 1e-5)), ((0, 0.3), (1, 1e-3)), ((1e6, 1e6 + 1), (1e-2, 1e-2)), ((-1e4, 2, 5), (1, 1e-3, 0.1))],
)
def test_every_peak_of_a_mixture_is_found(means, deviations):
    def kernel(y, *_):
        return special.logsumexp([stats.norm.logpdf(y, *pair) for pair in zip(means, deviations, strict=True)], 0)

    law = _Numeric(kernel, None, None)
    assert _log_integral(kernel, None, None) == close([math.log(len(means))])
    assert law.mean() == close([np.mean(means)])
    assert law.variance() == close([np.var(means) + np.mean(np.square(deviations))])


def test_a_kink_and_a_jump():
    assert _log_integral(lambda y, *_: -abs(y - 0.7) - 3 * (y > 2), None, None) == close(
        [math.log(2 - math.exp(-1.3) * (1 - math.exp(-3)))]
    )


@pytest.mark.parametrize(("freedom", "has_mean", "has_variance"), [(0.2, 0, 0), (1, 0, 0), (2, 1, 0), (2.2, 1, 1)])
def test_heavy_tails_and_infinite_moments(freedom, has_mean, has_variance):
    law = _Numeric(lambda y, *_: -(freedom + 1) / 2 * np.log1p((y - 5) ** 2 / freedom), None, None)
    assert law.quantile(_level(0.999)) == close([5 + stats.t.ppf(0.999, freedom)])
    for exists, moment, expected in [(has_mean, law.mean, 5), (has_variance, law.variance, 11)]:
        if exists:
            assert moment() == close([expected])
        else:
            with pytest.raises(ValueError, match="diverges"):
                moment()


@pytest.mark.parametrize("kernel", [lambda y, *_: -np.log1p(y), lambda y, *_: -y - np.log(y), lambda y, *_: y])
def test_a_divergent_integral_is_refused(kernel):
    with pytest.raises(ValueError, match="diverges"):
        _log_integral(kernel, 0, None)


def test_a_kernel_that_is_unknown_where_it_has_mass_is_refused():
    with pytest.raises(ValueError, match="could not be computed"):
        _log_integral(lambda y, *_: np.where(y < 2, -y, np.nan), 0, None)


def test_a_predictive_density_does_not_inherit_the_rounding_of_two_integrals():
    a, rate, count = 3e12, 1e12, np.array([0.0, 3, 40])
    found = _log_mean(gamma_kernel(a, rate), lambda y, *_: count * np.log(y) - y, 0, None)
    with mp.workdps(50):
        expected = [mp.log(mp.rf(a, k)) + a * mp.log(rate) - (a + k) * mp.log(rate + 1) for k in map(mp.mpf, count)]
    assert found == close(expected)


def test_the_variance_of_a_concentrated_angle():
    assert _VonMises(1e12 * math.cos(1), 1e12 * math.sin(1), -math.pi).variance() == close([1e-12])
    assert _VonMises(1e6, 0.0, 0.0).mean() == close([math.pi])  # the cut splits the peak in two


def test_draws_follow_the_law_and_stay_inside_its_support():
    draws = _Numeric(gamma_kernel(np.array([1e-3, 0.5, 1e9]), 1), 0, None).sample(np.random.default_rng(0), (4000, 3))
    assert (draws > 0).all() and np.mean(draws[:, 0] < 1e-100) == pytest.approx(10**-0.1, abs=0.03)
    assert all(stats.kstest(draws[:, k], stats.gamma(a).cdf).pvalue > 1e-3 for k, a in [(1, 0.5), (2, 1e9)])


def test_enumeration_reaches_a_second_mode_and_refuses_an_infinite_moment():
    law = _Enumerated(lambda k: np.logaddexp(stats.poisson.logpmf(k, 2), stats.poisson.logpmf(k, 5000)), 0, None)
    assert law.mean() == close([2501], 1e-9) and law.quantile(_level(0.75)) == [5000]
    with pytest.raises(ValueError, match="diverges"):
        _Enumerated(lambda k: -3 * np.log(k), 1, None).variance()


def test_a_kernel_that_is_0_over_0_at_its_peak():
    assert _log_integral(lambda y, *_: np.log(y / np.sinh(y)), None, None) == close([math.log(math.pi**2 / 2)])
