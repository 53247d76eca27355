"""Every function, subscript and matrix operation of the language, against 50-digit evaluation."""

from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from codegen import laws
from codegen.oracle import cases
from codegen.zoo import ZOO, compiled, module_of
from codegen.zoo.parts import n, scalars, total, with_gamma_prior
from scipy import integrate, special, stats

from workbench import (
    Count,
    Family,
    Model,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Subsets,
    Unit,
    det,
    dot,
    multigamma,
    scalar,
    trace,
)
from workbench.codegen import module_source
from workbench.language.terms import FUNCTIONS, mul, walk
from workbench.runtime import load_module

x, rate = scalars("x rate")
k = scalar("k", Count)
FACTORS = [
    sp.exp(x), sp.log(1 + x), sp.gamma(x), sp.loggamma(x + 3), sp.factorial(k), sp.Abs(x - 1), sp.sign(x) + 1,
    sp.floor(x + 1), sp.cos(x) + 2, sp.sin(x) + 2, sp.atan(x), sp.erf(x), sp.beta(x, 2 * x), sp.binomial(k + 4, k),
    sp.binomial(-2, k) ** 2, sp.binomial(x - 7, k) ** 2, sp.rf(x, k), sp.rf(x - 9, k) ** 2, sp.ff(k + 5, k),
    sp.ff(-k - 1, k) ** 2, sp.Max(x, 2), sp.Min(x, 2), 1 + sp.KroneckerDelta(k, 1), sp.besseli(k, x),
    sp.Piecewise((x, x > 2), (2 * x, x >= 1), (3, True)), sp.Piecewise((2, (x > 1) & (k < 3)), (x, True)),
    sp.besselk(k, x), sp.zeta(x + 1, k + 1), sp.lowergamma(k + 1, x), sp.hyper([x], [k + 1], x / 2),
    sp.hyper([1, x], [k + 1], -x), sp.cosh(x), sp.tanh(x), 1 - sp.exp(-x), x**x, 2**-k, (x - 5) ** 2, sp.sqrt(x) / 3,
    x ** sp.Rational(-2, 3), 1 + sp.Mod(k, 2), 1e-7 * x, (-1) ** k + 2,
]  # fmt: skip


def agrees(model):
    module = compiled(module_source(model.spec))
    laws.formulas_agree(model.spec, module)
    laws.batch_stream_and_shards_agree(model.spec, module)


def exponential_with(*factors):
    """Each factor as a factor, where its log is taken, and in the statistic, where its value is."""
    spent = x + sum(sp.atan(factor) ** 2 for factor in factors)
    density = sp.Mul(*factors) * rate * sp.exp(-rate * spent)
    return with_gamma_prior((x, k), rate, density, n, total(spent))


@pytest.mark.parametrize("first", range(0, len(FACTORS), 3))
def test_functions(first):
    agrees(exponential_with(*FACTORS[first : first + 3]))


def test_the_functions_above_are_all_there_are():
    used = {part[0] for factor in FACTORS for term in exponential_with(factor).spec.terms() for part in walk(term)}
    assert set(FUNCTIONS) - used == {"multigamma"}


def test_subscripts_and_partial_sums():
    D = Prefixes()
    i, y, rate = D.i, D.vector("y", Positive, initial=2), scalar("rate", Positive)
    late = D.vector("late", Positive, start=3, initial=sp.Rational(1, 2))
    spent = (
        D.sum(y[i] * y[i - 1] / i)
        + D.sum(late[i] * late[i - 1] * y[i - 2], start=3)
        + D.sum(y[i + 1] * D.prod(y[i], stop=i) / (1 + D.sum(i * y[i], start=2, stop=i - 1)), stop=D.size - 1)
        + D.prod(y[i] / D.sum(y[i]), start=2)
        + y[1] * y[D.size] * y[D.size - 1] / D.size
    )
    agrees(with_gamma_prior(y, rate, rate * sp.exp(-rate * spent), n, total(spent)))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_sizes_at_which_a_range_is_empty(size):
    D = Prefixes()
    i, y, rate = D.i, D.vector("y", Positive), scalar("rate", Positive)
    spent = y[1] + D.sum(y[i] * y[2] / (D.size - 1), start=3)
    module = compiled(module_source(with_gamma_prior(y, rate, rate * sp.exp(-rate * spent), n, total(spent)).spec))
    assert module.update([[2.0, 3.0, 5.0][:size]], a=1, b=1).b == [3, 3, 10.5][size - 1]


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_subscripts_that_exist_only_under_a_condition(size):
    D = Prefixes()
    i, y, w = D.i, D.vector("y", Positive), D.vector("w", Positive, start=2)
    spent = D.sum(sp.Piecewise((w[i], i > 1), (1000, True)) * y[i] + sp.Piecewise((y[i - 2], i > 2), (0, True)))
    module = compiled(module_source(with_gamma_prior(y, rate, rate * sp.exp(-rate * spent), n, total(spent)).spec))
    found = module.update([[2, 3, 5, 7][:size]], a=1, b=1, w=[10, 20, 30][: size - 1])
    assert found.b == 1 + sum([2000, 30, 100 + 2, 210 + 3][:size])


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


def test_matrix_operations():
    D = Subsets()
    i, y, u, rate = D.i, D.vector("y", Real), D.vector("u", Positive), scalar("rate", Positive)
    A, B = D.matrix("A", PositiveDefinite), D.matrix("B", PositiveDefinite)
    spent = (
        dot(y, (A + D.diag(u)) ** -1 * y)
        + dot(A * B * y, B**-1 * D.diag(u) * y - u) ** 2
        + trace(A * B**-1 + y * y.T * A) ** 2
        + det(A * B + D.eye) / det(A + y * y.T)
        + dot(y, (A * B + D.eye) ** -1 * y) ** 2
        + dot(y, (A - 2 * B) ** -1 * y) ** 2
        + D.sum(A[i, i] * y[i] ** 2)
        + multigamma(D.size + dot(u, u), D.size) ** -1
    )
    density = det(A + D.diag(u)) * det(A * B + D.eye) * rate * sp.exp(-rate * spent)
    agrees(with_gamma_prior(y, rate, density, n, total(spent)))


def test_a_claimed_update_with_hyperparameters_inside_its_sums():
    angle, mu, at = scalars("angle mu at", sp.Interval.Ropen(0, 2 * sp.pi))
    c, s = scalars("c s", Real)
    likelihood = Family(angle, sp.exp(sp.cos(angle - mu)) / (2 * sp.pi * sp.besseli(0, 1)))
    prior = Family(
        mu, sp.exp(c * sp.cos(mu - at) + s * sp.sin(mu - at)) / (2 * sp.pi * sp.besseli(0, sp.sqrt(c**2 + s**2)))
    )
    agrees(Model(likelihood, prior, {c: c + total(sp.cos(angle - at)), s: s + total(sp.sin(angle - at))}))


def test_constants_by_quadrature_in_one_variable():
    x, p, (a, b) = scalar("x", sp.Range(0, 4)), scalar("p", Unit), scalars("a b")
    likelihood = Family(x, sp.binomial(3, x) * p**x * (1 - p) ** (3 - x) * 7, normalize=True)
    prior = Family(p, p ** (a - 1) * (1 - p) ** (b - 1), normalize=True)
    module = compiled(module_source(Model(likelihood, prior, {a: a + total(x), b: b + total(3 - x)}).spec))
    for shapes in [(2.5, 1.5), (0.05, 3), (3, 0.1), (4e6, 1e6)]:
        found = module.log_predictive([0, 1, 2, 3], a=shapes[0], b=shapes[1])
        np.testing.assert_allclose(found, stats.betabinom.logpmf(range(4), 3, *shapes), atol=1e-7)


@pytest.mark.parametrize("name", ["normal_inverse_wishart", "normal_wishart"])
def test_constants_of_tied_coordinates(name):
    spec = ZOO[name]().spec
    prior = spec.laws["prior"]
    scaled = replace(prior, density=mul(("var", "kappa"), prior.density), normalize=True)
    module = compiled(module_source(replace(spec, laws=spec.laws | {"prior": scaled})))
    for case in cases(spec, module):
        assert module.log_evidence(case.x(), **case.everything()) == pytest.approx(case.log_evidence())
        found = module.log_prior(**case.given(case.latent + spec.parameters("prior")))
        assert found == pytest.approx(float(case.log_prior()))


@pytest.mark.parametrize("q", [0.5, 0.99, 1])
def test_a_constant_that_diverges_is_an_error(q):
    with pytest.raises(ValueError, match="diverges"):  # the prior is proper for q > 1
        load_module("gamma_shape_and_rate").log_prior(shape=1, rate=1, k=1, s=0, q=q)


def test_constants_by_quadrature_in_two_variables():
    def log_mass(p, q, r):  # the rate is integrated by hand
        def kernel(s):
            return np.exp(p * (s - 1) + special.gammaln(s * r + 1) - (s * r + 1) * np.log(q) - r * special.gammaln(s))

        return np.log(integrate.quad(kernel, 0, 400, points=[1, 10])[0])

    data, prior = np.array([0.7, 2.1, 1.3]), {"p": -1.0, "q": 2.0, "r": 1.5}
    wanted = log_mass(-1 + np.log(data).sum(), 2 + data.sum(), 4.5) - log_mass(**prior)
    assert module_of("gamma_shape_and_rate").log_evidence(data, **prior) == pytest.approx(wanted, abs=1e-7)


def test_a_constant_that_cannot_be_computed_leaves_the_update():
    D = Subsets()
    i, y, theta, a = D.i, D.vector("y", Count), D.vector("theta", Positive), D.vector("a", Positive)
    b = scalar("b", Positive)
    likelihood = Family(y, D.prod(theta[i] ** y[i] * sp.exp(-theta[i]) / sp.factorial(y[i])))
    prior = Family(theta, D.prod(theta[i] ** a[i]) * sp.exp(-b * D.sum(theta[i]) - D.prod(theta[i])), normalize=True)
    module = compiled(module_source(Model(likelihood, prior, {a[i]: a[i] + total(y[i]), b: b + n}).spec))
    assert module.update([[1, 2]], a=1, b=1).a.tolist() == [2, 3]
    with pytest.raises(NotImplementedError, match="constant has no closed form.*not independent"):
        module.log_evidence([[1, 2]], a=1, b=1)
    with pytest.raises(NotImplementedError, match="no known kernel in theta"):
        module.sample_prior(1, a=[1, 1], b=1)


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
