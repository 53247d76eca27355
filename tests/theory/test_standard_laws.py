"""Each recognised law is held against SciPy's density of that name: the two logs must differ by a constant."""

import numpy as np
import pytest
import sympy as sp
from scipy import stats

from workbench.algebra.standard_laws import standard_law
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Domain

X, A, B = (t.var(name) for name in "xab")
VALUES = {"a": 1.75, "b": 2.5}
COUNTS = Domain("integer", t.ZERO)
LOG_FACTORIAL = ("loggamma", t.add(X, t.ONE))
FUNCTIONS = {"add": sp.Add, "mul": sp.Mul, "pow": sp.Pow, "abs": abs}
LAWS = {
    "Normal": lambda mean, variance: stats.norm(mean, variance**0.5).logpdf,
    "LogNormal": lambda mean, variance: stats.lognorm(variance**0.5, scale=np.exp(mean)).logpdf,
    "Gamma": lambda a, rate, power: stats.gengamma(a, power, scale=rate ** (-1 / power)).logpdf,
    "GeneralizedInverseGaussian": lambda p, a, b: stats.geninvgauss(p, 2 * (a * b) ** 0.5, scale=(b / a) ** 0.5).logpdf,
    "Beta": lambda a, b: stats.beta(a, b).logpdf,
    "Odds": lambda a, b, f, k: lambda y: stats.betaprime(a, b).logpdf(f * y**k) + (k - 1) * np.log(y),
    "VonMises": lambda c, s: stats.vonmises(np.hypot(c, s), np.arctan2(s, c)).logpdf,
    "Poisson": lambda mean: stats.poisson(mean).logpmf,
    "NegativeBinomial": lambda r, log_q: stats.nbinom(r, -np.expm1(log_q)).logpmf,
    "Binomial": lambda n, log_odds: stats.binom(round(n), 1 / (1 + np.exp(-log_odds))).logpmf,
    "Geometric": lambda log_q: lambda k: k * log_q,
}


def value(term, **values):
    match term:
        case ("num", top, bottom):
            return top / bottom
        case ("var", name):
            return (VALUES | values)[name]
        case (tag, *parts):
            return float((FUNCTIONS.get(tag) or getattr(sp, tag))(*(value(part, **values) for part in parts)))


def less(first, *others):
    return t.sub(first, t.add(*others))


def recognised(kernel, domain):
    return standard_law(kernel, X, domain, lambda term: term in (A, B))


@pytest.mark.parametrize(
    ("name", "kernel", "domain"),
    [
        ("Normal", less(X, t.mul(A, t.power(t.sub(X, B), t.num(2)))), LINE),
        ("LogNormal", less(t.log(X), t.mul(A, t.power(t.log(X), t.num(2)))), HALF_LINE),
        ("Gamma", less(t.mul(A, t.log(X)), t.mul(B, X), X), HALF_LINE),
        ("Gamma", less(t.ZERO, t.mul(A, t.log(X)), t.div(B, X)), HALF_LINE),
        ("Gamma", less(t.log(X), t.mul(t.add(A, B), t.power(X, A))), HALF_LINE),
        ("Gamma", t.mul(A, X), Domain("real", None, t.num(9))),
        ("Gamma", less(t.neg(X), t.exp(t.div(t.sub(A, X), B))), LINE),
        ("GeneralizedInverseGaussian", less(t.log(X), t.mul(A, X), t.div(B, X)), HALF_LINE),
        ("Beta", t.add(t.mul(A, t.log(X)), t.mul(B, t.log(t.sub(t.num(9), X)))), Domain("real", t.ZERO, t.num(9))),
        ("Odds", t.mul(t.neg(B), t.log(X)), Domain("real", t.HALF)),
        ("Odds", less(X, t.mul(B, t.log(t.add(A, t.exp(t.mul(A, X)))))), LINE),
        ("VonMises", t.mul(A, ("cos", t.sub(X, B))), Domain("real", t.ZERO, t.mul(t.num(2), t.PI))),
        ("Poisson", less(t.mul(X, t.log(A)), LOG_FACTORIAL), COUNTS),
        ("NegativeBinomial", less(("loggamma", t.add(X, A)), t.mul(B, X), LOG_FACTORIAL), COUNTS),
        ("NegativeBinomial", t.neg(t.mul(B, X)), Domain("integer", t.ONE)),
        ("Binomial", less(X, LOG_FACTORIAL, ("loggamma", t.sub(t.num(8), X))), Domain("integer", t.ZERO, t.num(7))),
        ("Geometric", t.mul(A, X), Domain("integer", t.ONE, t.num(7))),
    ],
)
def test_a_law_has_the_kernel_that_it_was_read_from(name, kernel, domain):
    law, points = recognised(kernel, domain), np.array([1.0, 2.0, 3.0, 5.0])
    assert law.name == name
    log_density = LAWS[name](*map(value, law.parameters))
    scaled = (points - value(law.shift)) / value(law.scale)
    expected = log_density(np.exp(points)) + points if law.logged else log_density(scaled)
    assert np.ptp(expected - [value(kernel, x=x) for x in points]) < 1e-9


@pytest.mark.parametrize(
    ("kernel", "domain"),
    [
        (t.mul(A, t.eq(X, t.ZERO)), Domain("integer", t.ZERO, t.num(7))),  # it differs from a constant at one end
        (less(t.mul(A, t.gt(X, t.ZERO)), LOG_FACTORIAL), COUNTS),
        (less(X, LOG_FACTORIAL), Domain("integer", t.ZERO, t.num(7))),  # a Poisson law that is cut off
        (less(t.ZERO, X, t.power(X, t.num(2))), HALF_LINE),
        (t.neg(t.power(X, t.num(4))), LINE),
        (t.neg(("abs", X)), LINE),
        (t.log(t.add(X, t.ONE)), Domain("real", t.ZERO, t.ONE)),
        (less(t.ZERO, X, t.log(t.add(X, t.ONE))), HALF_LINE),
    ],
)
def test_a_near_miss_is_no_standard_law(kernel, domain):
    assert recognised(kernel, domain) is None
