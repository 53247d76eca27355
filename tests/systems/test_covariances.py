import numpy as np
import pytest
import sympy as sp
from sympy import Abs, Min, cos, exp, pi, sqrt

from systems.deciding import judged
from workbench import Family, Positive, Prefixes, Real, det, dot, scalar
from workbench.theory.study import study

FUNCTIONS = {  # whether each is positive semidefinite, and whether it is definite at distinct positive sites
    "gaussian": (lambda u, v, c: c * exp(-((u - v) ** 2) / c), True, True),
    "exponential": (lambda u, v, c: exp(-Abs(u - v) / c), True, True),
    "brownian": (lambda u, v, c: c * Min(u, v), True, True),
    "rational quadratic": (lambda u, v, c: (1 + (u - v) ** 2 / c) ** -c, True, True),
    "matern": (lambda u, v, c: (1 + sqrt(3) * Abs(u - v) / c) * exp(-sqrt(3) * Abs(u - v) / c), True, True),
    "damped": (lambda u, v, c: u * v * exp(-Abs(u - v)) + cos(c * (u - v)), True, True),
    "polynomial": (lambda u, v, c: (c + u * v) ** 2, True, False),
    "cosine": (lambda u, v, c: cos(c * (u - v)), True, False),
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
