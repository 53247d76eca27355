"""Every function, subscript and matrix operation of the language, against 50-digit evaluation."""

import numpy as np
import pytest
import sympy as sp
from codegen import laws
from models.zoo import compiled
from models.zoo.parts import CLAIMS, n, normal, scalars, total, with_gamma_prior
from scipy import stats
from sympy.combinatorics import Permutation

from workbench import (
    Count,
    Family,
    Model,
    Permutations,
    Positive,
    PositiveDefinite,
    Prefixes,
    Rankings,
    Real,
    Subsets,
    det,
    dot,
    multigamma,
    scalar,
    stirling1,
    stirling2,
    trace,
)
from workbench.codegen import module_source
from workbench.syntax.terms import FUNCTIONS, walk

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
    x ** sp.Rational(-2, 3), 1 + sp.Mod(k, 2), 1e-7 * x, (-1) ** k + 2, sp.expint(1, x), sp.expint(k + 2, x),
    stirling1(k + 2, 2), stirling2(k + 3, 2),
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


@pytest.mark.parametrize("system", [Permutations, Rankings])
def test_inversions_and_cycles_of_either_code(system):
    D = system()
    code = D.permutation("k") if system is Permutations else D.ranking("k")
    spent = D.inversions(code) + 100 * D.cycles(code)
    model = with_gamma_prior(code, rate, sp.exp(-rate * spent), 0, total(spent))
    agrees(model)
    module = compiled(module_source(model.spec))
    for row in ([0, 1, 2, 3], [2, 0, 3, 1], [3, 2, 1, 0]):
        assert module.update([row], a=1, b=1).b == 1 + Permutation(row).inversions() + 100 * Permutation(row).cycles


def test_a_walk_that_starts_at_the_parameter():
    D, (start, m), (v,) = Prefixes(), scalars("start m", Real), scalars("v")
    y = D.vector("y", Real, initial=start)
    update = {v: 1 / (1 / v + n), m: (m / v + total(y[1])) / (1 / v + n)}
    model = Model(Family(y, D.prod(normal(y[D.i], y[D.i - 1], 1))), Family(start, normal(start, m, v)), update)
    module = compiled(module_source(model.spec, claims=CLAIMS))
    wanted = stats.norm.logpdf(3, 1, np.sqrt(3)) + stats.norm.logpdf([2, -1]).sum()
    assert module.log_evidence([[3, 5, 4]], m=1, v=2) == pytest.approx(wanted)
    assert module.log_predictive([[3, 5, 4]], m=1, v=2) == pytest.approx(wanted)
    walks = module.sample_likelihood(2000, start=7, size=3, rng=0)
    assert stats.kstest(np.diff(walks, prepend=7).ravel(), "norm").pvalue > 1e-3
