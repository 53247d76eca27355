"""Where NumPy and SciPy do not do what a formula says: poles, overflow, cut-offs and the range of integers."""

import math
import tracemalloc

import mpmath as mp
import numpy as np
import pytest
import sympy as sp
from models.zoo import compiled, module_of
from models.zoo.parts import CLAIMS, n, scalars, total, with_gamma_prior
from scipy import stats

from workbench import Count, Family, Model, Real, Sample, Subsets, scalar
from workbench.codegen import module_source
from workbench.codegen.support import continuous_laws as laws
from workbench.codegen.support import count_laws
from workbench.codegen.support.quantiles import _level
from workbench.generated import erdos_renyi, gaussian_process, poisson_gamma

x, rate, p, q, r = scalars("x rate p q r")
k = scalar("k", Count)


@pytest.mark.parametrize(
    ("factor", "exact", "points"),
    [
        (sp.besseli(p, x), lambda z, a, b, c: mp.besseli(a, z), [(5000, 5000), (200, 900), (1e-5, 400), (2e9, 60)]),
        (sp.besselk(p, x), lambda z, a, b, c: mp.besselk(a, z), [(1e-308, 2.5), (1, 400.5), (2e9, 60.5)]),
        (
            sp.hyper([p], [q], x),
            lambda z, a, b, c: mp.hyp1f1(a, b, z),
            [(5000, 3, 1003), (800, 1000, 1.5), (900, 1, 2)],
        ),
        (sp.hyper([p], [q], -x), lambda z, a, b, c: mp.hyp1f1(a, b, -z), [(5000, 1000, 3000), (1e9, 1000, 1003)]),
        (sp.hyper([p, q], [r], -x), lambda z, *abc: mp.hyp2f1(*abc, -z), [(30, 30, 150, 400), (0.9, 700, 9, 10)]),
        (sp.hyper([p, q], [r], x), lambda z, *abc: mp.hyp2f1(*abc, z), [(0.95, 30, 2, 400), (0.95, 700, 150, 3.5)]),
    ],
)
def test_the_log_of_a_special_function_beyond_scipys_range(factor, exact, points):
    density = factor * rate * sp.exp(-rate * x) * p * q * r
    module = compiled(module_source(with_gamma_prior(x, rate, density, n, total(x)).spec))
    for point in points:
        z, a, b, c = (*point, 1, 1)[:4]
        wanted = float(mp.log(exact(z, a, b, c) * a * b * c * 1e-9) - 1e-9 * z)
        assert module.log_likelihood([z], rate=1e-9, p=a, q=b, r=c) == pytest.approx([wanted], rel=1e-9)


def test_a_quotient_by_gamma_is_zero_at_a_pole():
    spent = x + 1 / sp.factorial(k - 2) + sp.binomial(-1, k - 2) ** 2
    module = compiled(module_source(with_gamma_prior((x, k), rate, rate * sp.exp(-rate * spent), n, total(spent)).spec))
    assert module.update(([1, 1, 1], [0, 1, 4]), a=1, b=1).b == pytest.approx(1 + 3 + 1 / 2 + 1)


def test_a_normal_law_keeps_a_variance_far_below_the_others():
    deviations = np.array([1e-4, 100])
    law = gaussian_process.distributions(m=[0, 0], Sigma=np.diag(deviations**2))[0]
    assert law.logpdf([1e-4, 0]) == pytest.approx(stats.norm.logpdf([1e-4, 0], 0, deviations).sum())
    assert law.rvs(2000, random_state=0).std(0) == pytest.approx(deviations, rel=0.1)


def test_a_student_law_of_scale_zero():
    given = {"m": [3, 4], "V": np.diag([0.0, 1]), "a": 3, "b": 2}
    module = module_of("regression")
    assert module.variance(**given)[0].tolist() == pytest.approx([0, 1]) and module.quantile(0.1, **given)[0][0] == 3


def test_poisson_draws_with_a_vast_mean():
    module = module_of("poisson")
    draws = module.sample_likelihood(20_000, **{module.Parameters._fields[0]: 1e17}, rng=0)
    assert (draws - 10**17).var() == pytest.approx(1e17, rel=0.04)
    with pytest.raises(ValueError, match="x reaches .* too large for a 64-bit integer"):
        poisson_gamma.sample_predictive(3, a=5, b=1e-20, rng=0)


@np.errstate(all="ignore")
def test_summaries_at_extreme_parameters():
    found = count_laws._Poisson(np.float64(1e11)).quantile(_level(0.05))
    assert stats.poisson.cdf(found - 1, 1e11) < 0.05 <= stats.poisson.cdf(found, 1e11)
    assert count_laws._NegativeBinomial(1e17, math.log(1e-17)).variance() == pytest.approx(1)
    assert laws._LogNormal(-800.0, 1600.0).mean() == 1
    assert laws._Gamma(1.0, 1.0, -1).quantile(_level(1e-20)) == pytest.approx(1 / math.log(1e20))
    found = laws._Gamma(1e-3, 1.0, 100).quantile(_level(0.1))
    assert found == pytest.approx((0.1 * math.gamma(1.001)) ** 10, rel=1e-9, abs=0)


def test_a_narrow_integer_as_an_index():
    assert erdos_renyi.project_size(np.uint8(20), 435) == 190


def test_a_draw_by_nested_quadrature_takes_little_memory():
    D = Subsets()
    i, data = D.i, Sample()
    left = D.vector("left", Real)
    right = D.vector("right", sp.Interval.open(left[i], sp.oo))
    low, high = D.vector("low", sp.Interval.open(-sp.oo, left[i])), D.vector("high", sp.Interval.open(right[i], sp.oo))
    y = D.vector("y", sp.Interval.open(low[i], high[i]))
    prior = Family((low, high), D.prod(p * (p + 1) * (right[i] - left[i]) ** p / (high[i] - low[i]) ** (p + 2)))
    ends = {left[i]: sp.Min(left[i], data.min(y[i])), right[i]: sp.Max(right[i], data.max(y[i]))}
    model = Model(Family(y, D.prod(1 / (high[i] - low[i]))), prior, update={p: p + data.size} | ends)
    module = compiled(module_source(model.spec, claims=CLAIMS))
    tracemalloc.start()
    draws = module.sample_prior(500, left=np.zeros(4), right=np.ones(4), p=3, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert stats.kstest(1 - draws.low.ravel(), stats.pareto(3).cdf).pvalue > 0.01 and peak < 100e6
