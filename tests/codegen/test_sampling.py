"""Samplers and summaries, from the shape of a density."""

import numpy as np
import pytest
import sympy as sp
from codegen.oracle import ranking
from models.zoo import compiled
from models.zoo.parts import CLAIMS, normal, total, with_gamma_prior
from mpmath import mp
from scipy import stats

from workbench import Count, Family, Model, Positive, Prefixes, Rankings, Real, Unit, scalar
from workbench.codegen import module_source
from workbench.codegen.support import continuous_laws as laws
from workbench.codegen.support import inversion_codes
from workbench.runtime import load_module

rate = scalar("rate", Positive)
D = Prefixes()
i, y = D.i, D.vector("y", Real)


def likelihood_module(drawn, density):
    return compiled(module_source(with_gamma_prior(drawn, rate, density, 0, 0).spec, claims=CLAIMS))


def running_mean(x):
    return x[:, :-1].cumsum(1) / np.arange(1, x.shape[1])


@pytest.mark.parametrize(
    ("start", "mean", "by_numpy"),
    [
        (2, D.sum(y[i], stop=i - 1) / (i - 1), running_mean),
        (3, y[i - 2] / 2 + y[1], lambda x: x[:, :-2] / 2 + x[:, :1]),
        (2, D.sum(i, stop=i) + y[i - 1] / 2, lambda x: np.arange(1, 41).cumsum()[1:] + x[:, :-1] / 2),
        (
            2,
            D.sum(D.prod(sp.cos(y[i]), stop=i), start=2, stop=i - 1),
            lambda x: np.cos(x).cumprod(1).cumsum(1)[:, :-1] - np.cos(x[:, :1]),
        ),
    ],
)
def test_each_coordinate_is_drawn_given_the_earlier_ones(start, mean, by_numpy):
    first = D.prod(normal(y[i], 0, rate)) / D.prod(normal(y[i], 0, rate), start=start)
    module = likelihood_module(y, first * D.prod(normal(y[i], mean, rate), start=start))
    x = module.sample_likelihood(300, rate=4, size=40, rng=0)
    noise = np.c_[x[:, : start - 1], x[:, start - 1 :] - by_numpy(x)]
    assert stats.kstest(noise.ravel() / 2, "norm").pvalue > 1e-3


def test_a_chain_reads_each_coordinate_a_fixed_number_of_times(monkeypatch):
    module, read = likelihood_module(y, D.prod(normal(y[i], D.sum(y[i], stop=i - 1) / i, rate))), []
    gather = module._gather
    monkeypatch.setattr(module, "_gather", lambda *given: read.append(gather(*given).size) or gather(*given))
    module.sample_likelihood(1, rate=1, size=1000, rng=0)
    assert sum(read) == 999 and not hasattr(module, "_Numeric")


@pytest.mark.parametrize("a", [0.5, 4])
def test_a_variable_whose_marginal_is_an_integral_with_a_heavy_tail(a):
    low, high, x = (
        scalar("low", sp.Interval.open(-sp.oo, 0)),
        scalar("high", sp.Interval.open(1, sp.oo)),
        scalar("x", Unit),
    )
    prior = Family((low, high), rate * (rate + 1) * (high - low) ** (-rate - 2))
    draws = compiled(module_source(Model(Family(x, 1), prior, {}).spec)).sample_prior(3000, rate=a, rng=0)
    assert stats.kstest(1 - draws.low, stats.pareto(a).cdf).pvalue > 1e-3


@pytest.mark.parametrize("slope", [-2.0, 0.0, 1e-12, 0.3])
def test_rankings_are_drawn_under_kendall_s_distance(slope):
    R, theta = Rankings(), scalar("theta", Real)
    module = likelihood_module(r := R.ranking("r"), sp.exp(theta * R.inversions(r)) * rate)
    rows = module.sample_likelihood(6000, rate=1, theta=slope, size=4, rng=0)
    distinct, counts = np.unique(rows, axis=0, return_counts=True)
    weights = np.exp(slope * np.triu(distinct[:, :, None] > distinct[:, None, :]).sum((1, 2)))
    assert stats.chisquare(counts, 6000 * weights / weights.sum()).pvalue > 1e-3


@pytest.mark.parametrize(("count", "size"), [(50, 1), (50, 7), (9, 256), (3, 257), (2, 1500), (0, 4), (0, 300)])
def test_inversions_are_found_at_every_shape(count, size):
    codes = np.random.default_rng(size).integers(0, np.arange(1, size + 1), (count, size))
    codes[:1] = np.arange(size)
    rows = np.array([ranking(code) for code in codes], int).reshape(codes.shape)
    assert np.array_equal(inversion_codes._inversion_code("x", rows, 0), codes)
    assert np.array_equal(inversion_codes._from_inversions(codes), rows)


def test_a_path_is_drawn_by_the_turns_at_its_parents():
    t = np.array([0.2, 0.7, 0.4, 0.9, 0.35])  # the chance of a left turn at nodes 1 to 5
    left, right = t[0] * t[1], t[0] * (1 - t[1])
    masses = [left * t[3], left * (1 - t[3]), right * t[4], right * (1 - t[4]), 0.8 * t[2], 0.8 * (1 - t[2])]
    module = load_module("polya_tree")
    np.testing.assert_allclose(np.exp(module.log_likelihood(range(6), theta=t)), masses)
    cells = module.sample_likelihood(20_000, theta=t, rng=0)
    assert stats.chisquare(np.bincount(cells), 20_000 * np.array(masses)).pvalue > 1e-3


@pytest.mark.parametrize("spike", [0, 1, 3, 4, 7])
def test_a_law_that_tells_one_value_from_the_others(spike):
    x, at = scalar("x", sp.Range(1, 5)), scalar("at", Count)
    hit = sp.KroneckerDelta(x, at)
    module = compiled(module_source(with_gamma_prior(x, rate, sp.exp(-rate * hit), 0, total(hit)).spec))
    weights = np.where(np.arange(1, 5) == spike, np.exp(-1.5), 1)
    counts = np.bincount(module.sample_likelihood(8000, rate=1.5, at=spike, rng=0))
    assert counts[0] == 0 and stats.chisquare(counts[1:], 8000 * weights / weights.sum()).pvalue > 1e-3


@pytest.mark.parametrize(
    ("domain", "kernel", "law"),
    [
        (Positive, lambda y, c: y**2 * sp.exp(-c * y**2), stats.maxwell(scale=0.5)),
        (Positive, lambda y, c: y ** (c - 1) * sp.exp(-((y / 3) ** c)), stats.weibull_min(2, scale=3)),
        (Positive, lambda y, c: (3 + y) ** (-3 * c), stats.lomax(5, scale=3)),
        (Positive, lambda y, c: sp.exp(-c * sp.log(y) ** 2) / y, stats.lognorm(0.5)),
        (Positive, lambda y, c: sp.exp(-c * (y + 1 / y)), stats.geninvgauss(1, 4)),
        (sp.Interval(1, 4), lambda y, c: (4 - y) ** c, stats.beta(1, 3, 1, 3)),
        (sp.Interval(0, 1), lambda y, c: sp.exp(-c * y), stats.truncexpon(2, scale=0.5)),
        (Real, lambda y, c: sp.cosh(y / c) ** -2, stats.logistic()),
        (Real, lambda y, c: sp.exp(-c * y - sp.exp(-c * y)), stats.gumbel_r(scale=0.5)),
        (Real, lambda y, c: (1 + y**2 / 7) ** (-2 * c), stats.t(7)),
        (Count, lambda y, c: c**y / sp.gamma(y + 1), stats.poisson(2)),
        (sp.S.Naturals, lambda y, c: c**-y / y, stats.logser(0.5)),
        (sp.S.Integers, lambda y, c: sp.exp(-c * sp.Abs(y)), stats.dlaplace(2)),
        (sp.Range(0, 6), lambda y, c: sp.binomial(5, y) * sp.binomial(7, 7 - y) * c, stats.hypergeom(12, 5, 7)),
    ],
)
def test_a_kernel_gives_its_sampler_and_moments(domain, kernel, law):
    y, c, x = scalar("y", domain), scalar("c", Positive), scalar("x", Unit)
    module = compiled(module_source(Model(Family(x, 1), Family(y, kernel(y, c), normalize=True), {}).spec))
    found = [module.mean(c=2).y, module.variance(c=2).y, module.quantile(0.3, c=2).y]
    np.testing.assert_allclose(found, [law.mean(), law.var(), law.ppf(0.3)], rtol=1e-4, atol=1e-9)
    draws, spread = module.sample_prior(3000, c=2, rng=0).y, np.random.default_rng(1).random(3000)
    below = law.cdf(draws - 1) if hasattr(law.dist, "pmf") else law.cdf(draws)
    assert stats.kstest(below + spread * (law.cdf(draws) - below), "uniform").pvalue > 1e-3


@pytest.mark.parametrize(
    ("a", "power"), [(0.5, -1.5), (1, -1.5), (3, -1), (1e-9, 1), (2500, 2), (1e13, 2), (1e7, -0.5)]
)
def test_the_moments_of_a_power_of_a_gamma_variable(a, power):
    with mp.workdps(60):
        first, second = (mp.rf(a, k / mp.mpf(power)) / mp.mpf(3) ** (k / mp.mpf(power)) for k in (1, 2))
        wanted = [first if a + 1 / power > 0 else np.inf, second - first**2 if a + 2 / power > 0 else np.inf]
    with np.errstate(all="ignore"):
        law = laws._Gamma(np.float64(a), 3.0, power)
        np.testing.assert_allclose([law.mean(), law.variance()], list(map(float, wanted)), rtol=1e-9)
