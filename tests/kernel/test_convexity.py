"""Priors on a curved region: Diaconis-Ylvisaker and Jensen's inequality, on true models and on near misses."""

import json
from dataclasses import replace

import mpmath as mp
import pytest
from sympy import Interval, Rational, beta, exp, gamma, log, oo
from verdicts import establish

from workbench import Family, Model, Positive, Real, Unit, derive, scalar
from workbench.kernel.certificates import certify, replay
from workbench.kernel.failures import Unable
from workbench.kernel.theorems import recheck
from workbench.language.rendering import Renderer
from workbench.prover.search import Prover
from workbench.rules.rare.hulls import W, X
from workbench.syntax import terms as t

a, b, k = (scalar(name, Positive) for name in "abk")
x, u = scalar("x", Positive), scalar("u", Unit)
GAMMA = Family(x, b**a * x ** (a - 1) * exp(-b * x) / gamma(a))
BETA = Family(u, u ** (a - 1) * (1 - u) ** (b - 1) / beta(a, b))


def gamma_model(region, weight=k, likelihood=GAMMA):
    s = scalar("s", Real)
    q = scalar("q", region(k * exp(s / k)))
    return Model(likelihood, Family((a, b), exp(s * a - q * b) * (b**a / gamma(a)) ** weight, normalize=True)).spec


def beta_model(end):
    s = scalar("s", Interval.open(-oo, 0))
    r = scalar("r", Interval.open(-oo, k * end(s / k)))
    return Model(BETA, Family((a, b), exp(s * a + r * b) / beta(a, b) ** k, normalize=True)).spec


def above(curve):
    return Interval.open(curve, oo)


def exact(mean):
    return log(1 - exp(mean))


@pytest.mark.parametrize("spec", [gamma_model(above), beta_model(exact)], ids=["gamma", "beta"])
def test_the_region_inside_the_hull_is_proper_and_kept(spec):
    proper, kept = (recheck(Prover(spec).prove(claim)) for claim in ("prior.normalized", "update.conjugate"))
    assert "cite" in [step.rule for step in proper.steps] and "jensen" in [step.rule for step in kept.steps]
    for theorem in (proper, kept):
        assert replay(json.loads(json.dumps(certify(theorem, "model")))).verdict == "proved"


@pytest.mark.parametrize(
    "spec",
    [
        gamma_model(lambda curve: above(curve * Rational(99, 100))),
        gamma_model(lambda curve: Interval(curve, oo)),
        gamma_model(lambda curve: Interval.open(0, curve)),
        gamma_model(above, weight=-k),
        beta_model(lambda mean: exact(mean) / 2),
        beta_model(lambda mean: -exp(mean)),
    ],
)
def test_a_region_that_leaves_the_hull_is_not_proved_proper(spec):
    assert Prover(spec, 1).prove("prior.normalized") is None


@pytest.mark.parametrize(
    "spec",
    [
        gamma_model(lambda curve: above(2 * curve)),  # x = 1 adds 1 to q, and up to 2 to the end
        gamma_model(lambda curve: Interval.open(0, curve)),
        beta_model(lambda mean: 2 * exact(mean)),
    ],
)
def test_a_region_that_an_observation_leaves_is_not_proved_conjugate(spec):
    assert Prover(spec, 1).prove("update.conjugate") is None


@pytest.mark.parametrize(
    "change",
    [
        {"path": t.div(t.ONE, W)},
        {"path": t.neg(W)},
        {"weight": t.ONE},
        {"centre": t.ONE},
        {"excess": t.MINUS_ONE},
        {"statistics": [("log", X), t.neg(t.mul(X, X))]},
        {"order": ("b", "a")},
    ],
)
def test_each_part_of_the_hull_is_checked(change):
    found = Prover(gamma_model(above)).prove("prior.normalized")
    with pytest.raises(Unable):
        establish(found.statement.model, "prior.normalized", replace(found.rule, **change))


def test_the_likelihood_must_have_mass_one():
    """Without gamma(a) it is no cumulant, and the prior grows with a wherever b > 1."""
    s = scalar("s", Real)
    q = scalar("q", above(k * exp(s / k)))
    prior = Family((a, b), exp(s * a - q * b) * b ** (a * k), normalize=True)
    spec = Model(Family(x, b**a * x ** (a - 1) * exp(-b * x)), prior).spec
    method = Prover(gamma_model(above)).prove("prior.normalized").rule
    with pytest.raises(Unable):
        establish(spec, "prior.normalized", method)


def test_a_canonical_prior_ends_where_its_density_stops_falling():
    """Far along the ridge, the log density falls for a mean just inside the end, and rises for one outside."""
    spec = derive(Model(GAMMA)).spec
    (last,) = [v for v in spec.variables if len(t.names(v.domain.high or t.ONE)) == 2]
    end = Renderer(spec)(last.domain.high)
    end = float(end.subs({symbol: 2 if symbol.name == "lam" else 1 for symbol in end.free_symbols}))

    def log_density(gamma2, shape=10**6):
        rate = 2 * shape / -gamma2
        return shape + gamma2 * rate + 2 * (shape * mp.log(rate) - mp.loggamma(shape))

    assert log_density(end - 0.01) < -1000 and log_density(end + 0.01) > 1000
