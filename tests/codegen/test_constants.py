"""Normalising constants that have no closed form."""

import math
from dataclasses import replace

import numpy as np
import pytest
import sympy as sp
from codegen.oracle import cases
from models.zoo import ZOO, compiled
from models.zoo.parts import gamma_density, n, scalars, total
from mpmath import fp, mp
from scipy import optimize, stats

from workbench import Count, Family, Model, Positive, Subsets, Unit, scalar
from workbench.codegen import module_source
from workbench.runtime import load_module
from workbench.syntax.terms import mul


def test_constants_by_quadrature_in_one_variable():
    x, p, (a, b) = scalar("x", sp.Range(0, 4)), scalar("p", Unit), scalars("a b")
    likelihood = Family(x, sp.binomial(3, x) * p**x * (1 - p) ** (3 - x) * 7, normalize=True)
    prior = Family(p, p ** (a - 1) * (1 - p) ** (b - 1), normalize=True)
    module = compiled(module_source(Model(likelihood, prior, {a: a + total(x), b: b + total(3 - x)}).spec))
    for shapes in [(2.5, 1.5), (0.05, 3), (3, 0.1), (1e-3, 1e-3), (4e6, 1e6)]:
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
    x, shape, rate, sum_ = scalars("x shape rate q")
    prior = Family((shape, rate), sp.exp(-sum_ * rate) * rate**shape / sp.gamma(shape), normalize=True)
    module = compiled(module_source(Model(Family(x, gamma_density(x, shape, rate)), prior, {}).spec))
    with pytest.raises(ValueError, match="diverges"):  # the prior is proper for q > 1
        module.log_prior(shape=1, rate=1, q=q)


def log_gamma_mass(k, s, q):
    """The rate is integrated by hand, and the log of the shape by mpmath."""

    def kernel(u):
        shape = mp.exp(u)
        return u + s * shape + mp.loggamma(k * shape + 1) - (k * shape + 1) * mp.log(q) - k * mp.loggamma(shape)

    with mp.workdps(20):
        peak = optimize.minimize_scalar(lambda u: -float(kernel(u)), bounds=(-20, 20)).x
        top, width = kernel(peak), 1 / mp.sqrt(-mp.diff(kernel, peak, 2))
        return top + mp.log(mp.quad(lambda u: mp.exp(kernel(u) - top), [peak + width * j for j in (-60, -6, 0, 12)]))


@pytest.mark.parametrize(
    ("k", "excess", "shape", "scale", "count"),
    [(0.01, 2, 2, 1, 5), (1, 1.0001, 0.05, 1, 50), (1, 2, 3000, 1e7, 50), (2, 2, 3, 1e-7, 100_000)],
)
def test_the_evidence_of_gamma_shape_and_rate(k, excess, shape, scale, count):
    x, s, q = np.random.default_rng(0).gamma(shape, scale, count), k * np.log(scale), k * scale * excess
    module, logs = load_module("gamma_shape_and_rate"), np.log(x)
    before = log_gamma_mass(k, s, q)
    wanted = log_gamma_mass(k + count, s + logs.sum(), q + x.sum()) - before - logs.sum()
    assert module.log_evidence(x, k=k, s=s, q=q) == pytest.approx(float(wanted), rel=1e-11)
    wanted = log_gamma_mass(k + 1, s + logs[0], q + x[0]) - before - logs[0]
    assert module.log_predictive(x[:3], k=k, s=s, q=q)[0] == pytest.approx(float(wanted), rel=1e-10)


def test_the_evidence_of_beta_shapes():
    def log_mass(k, s, t):
        def kernel(a, b):
            return fp.exp(s * a + t * b + k * (math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)))

        return math.log(fp.quad(kernel, [1e-9, 8, 300], [1e-9, 8, 300], maxdegree=5))

    x, module, prior = np.array([0.2, 0.7, 0.45]), load_module("beta_shapes"), {"k": 2, "s": -2, "t": -2.5}

    def evidence(x):
        logs = np.log(x).sum(), np.log1p(-x).sum()
        return log_mass(2 + len(x), -2 + logs[0], -2.5 + logs[1]) - log_mass(**prior) - sum(logs)

    assert module.log_evidence(x, **prior) == pytest.approx(evidence(x), abs=1e-7)
    assert module.log_predictive(x[:2], **prior)[0] == pytest.approx(evidence(x[:1]), abs=1e-7)


def test_a_series_that_falls_too_slowly_is_refused():
    y, x, c = scalar("y", sp.S.Naturals), scalar("x", Unit), scalar("c", Positive)
    module = compiled(module_source(Model(Family(x, 1), Family(y, y**-c, normalize=True), {}).spec))
    with pytest.raises(ValueError, match="too many values"):
        module.sample_prior(1, c=2)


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
