import numpy as np
import pytest
import sympy as sp
from sympy import Abs, Min, cos, exp, pi, sqrt

from systems.deciding import judged
from workbench import Family, Model, Positive, Prefixes, Real, Sample, det, dot, scalar
from workbench.theory.study import study

FUNCTIONS = {  # whether each is positive semidefinite, and whether it is definite at distinct positive sites
    "gaussian": (lambda u, v, c: c * exp(-((u - v) ** 2) / c), True, True),
    "exponential": (lambda u, v, c: exp(-Abs(u - v) / c), True, True),
    "brownian": (lambda u, v, c: c * Min(u, v), True, True),
    "rational quadratic": (lambda u, v, c: (1 + (u - v) ** 2 / c) ** -c, True, True),
    "matern": (lambda u, v, c: (1 + sqrt(3) * Abs(u - v) / c) * exp(-sqrt(3) * Abs(u - v) / c), True, True),
    "damped": (lambda u, v, c: u * v * exp(-Abs(u - v)) + cos(c * (u - v)), True, True),
    "powered": (lambda u, v, c: exp(-sqrt(Abs(u - v)) / c), True, True),
    "fractional": (lambda u, v, c: sqrt(u) + sqrt(v) - sqrt(Abs(u - v)), True, True),
    "locally periodic": (lambda u, v, c: cos(u - v) * exp(-((u - v) ** 2)), True, True),
    "damped matern": (lambda u, v, c: (1 + Abs(u - v)) * exp(-Abs(u - v)) * cos(u - v), True, True),
    "warped": (lambda u, v, c: exp(-((u**2 - 2 * u - v**2 + 2 * v) ** 2)), True, False),
    "periodic": (lambda u, v, c: exp(-(sp.sin(pi * (u - v)) ** 2)), True, False),
    "vanishing at a site": (lambda u, v, c: (u - 1) * (v - 1) * exp(-Abs(u - v)), True, False),
    "rank one": (lambda u, v, c: exp(-u - v), True, False),
    "fractional at its end": (lambda u, v, c: u**2 + v**2 - (u - v) ** 2, True, False),
    "polynomial": (lambda u, v, c: (c + u * v) ** 2, True, False),
    "cosine": (lambda u, v, c: cos(c * (u - v)), True, False),
    "no difference": (lambda u, v, c: exp(-((u - v) ** 2) * (u * v) ** 2 / 8), False, False),
    "matern, squared polynomial": (
        lambda u, v, c: (1 + Abs(u - v)) * (1 + 2 * Abs(u - v)) * exp(-Abs(u - v)),
        False,
        False,
    ),
    "cubic": (lambda u, v, c: exp(-(Abs(u - v) ** 3)), False, False),
    "quartic": (lambda u, v, c: exp(-((u - v) ** 4)), False, False),
    "growing": (lambda u, v, c: exp((u - v) ** 2 / c), False, False),
    "largest": (lambda u, v, c: sp.Max(u, v), False, False),
    "negative part": (lambda u, v, c: exp(-Abs(u - v)) - c * u * v, False, False),
    "too flat": (lambda u, v, c: (1 + 2 * Abs(u - v)) * exp(-Abs(u - v)), False, False),
    "sum of sites": (lambda u, v, c: cos(u + v), False, False),
}


def process(function, nugget, increasing=False, scale=lambda D: 1):
    D = Prefixes()
    f, c = D.vector("f", Real), scalar("c", Positive)
    domain = (lambda s: sp.Interval.open(s[D.i - 1], sp.oo)) if increasing else Positive
    sites = D.vector("s", domain, initial=0 if increasing else None)
    K = D.covariance(lambda u, v: function(u, v, c), sites, nugget)
    return Family(f, scale(D) * exp(-dot(f, K**-1 * f) / 2) / sqrt((2 * pi) ** D.size * det(K)))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_only_definite_functions_give_proofs(name):
    function, semidefinite, definite = FUNCTIONS[name]
    sites = sp.Rational(1, 2) * np.arange(1, 9)
    least = np.linalg.eigvalsh([[float(function(u, v, sp.Rational(3, 4))) for u in sites] for v in sites])[0]
    assert (least > -1e-9, least > 1e-9) == (semidefinite, definite)
    for model, expected in (
        (process(function, scalar("noise", Positive)), semidefinite),
        (process(function, 0, increasing=True), definite),
        (process(function, 0), False),  # two sites may coincide
    ):
        assert bool(study(model).prover.prove("family.projective")) == expected


def test_a_wrong_constant_is_refuted():
    function = FUNCTIONS["brownian"][0]
    judged(process(function, 1), True, True)
    judged(process(function, 1, scale=lambda D: D.size), False, False)


@pytest.mark.parametrize(("domain", "proved"), [(sp.Interval(1, 2), True), (sp.Interval(-1, 2), False)])
def test_a_function_is_read_on_the_range_of_its_sites(domain, proved):
    D = Prefixes()
    f, K = D.vector("f", Real), D.covariance(Min, D.vector("s", domain), 1)
    assert bool(study(Family(f, exp(-dot(f, K**-1 * f)), normalize=True)).prover.prove("family.projective")) == proved


def test_an_update_may_not_change_what_a_covariance_is_made_of():
    """With the matrix held fixed, any update of its length would pass."""
    D, data = Prefixes(), Sample()
    x, f, m, length, weight = (
        *(D.vector(name, Real) for name in "xfm"),
        scalar("length", Positive),
        scalar("weight", Positive),
    )
    site = D.vector("site", Real)
    K = D.covariance(lambda u, v: exp(-Abs(u - v) / length), site, 1)
    likelihood = Family(x, D.prod(exp(-(x[D.i] ** 2))) / sqrt(pi) ** D.size)
    prior = Family(f, exp(-weight * dot(f - m, K**-1 * (f - m))), normalize=True)
    for update, proved in (({weight: weight}, True), ({length: length + data.size}, False)):
        assert bool(study(Model(likelihood, prior, update)).prover.prove("update.conjugate")) == proved
