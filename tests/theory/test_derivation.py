"""Derived formulas, against sums and integrals taken numerically."""

from itertools import product
from math import exp

import mpmath
import pytest
import sympy
from sympy import Rational

from workbench import Family, Model, Positive, derive, load, scalar
from workbench.language.rendering import Renderer
from workbench.syntax import terms as t


def value(derivation, term, size, **values):
    show = Renderer(derivation.spec)
    expression = show(term).subs(show.size, size).doit()
    known = {a: values[a.base.name][a.indices[0]] for a in expression.atoms(sympy.Indexed)}
    expression = expression.xreplace(known)
    return float(expression.xreplace({symbol: values[symbol.name] for symbol in expression.free_symbols}))


def test_cayley():
    cayley, theta = derive("cayley"), {2: 0.3, 3: -1.1, 4: 0.7}
    codes = product(*(range(1, j + 1) for j in theta))
    mass = sum(exp(-sum(theta[j] for j, k in zip(theta, code, strict=True) if k != j)) for code in codes)
    assert value(cayley, cayley.constants["likelihood"], 4, theta=theta) == pytest.approx(mass)

    lam, gamma = Rational(5, 2), {2: Rational(-1, 2), 3: Rational(-3, 4)}
    line = [-mpmath.inf, 0, mpmath.inf]
    first, second = (
        mpmath.quad(lambda x, j=j: mpmath.exp(float(gamma[j]) * x) / (1 + (j - 1) * mpmath.exp(-x)) ** 2.5, line)
        for j in gamma
    )
    assert value(cayley, cayley.constants["prior"], 3, lam=lam, gamma=gamma) == pytest.approx(float(first * second))

    domain = cayley.spec["gamma"].domain
    assert (domain.low, domain.high, domain.low_open, domain.high_open) == (t.neg(("var", "lam")), t.ZERO, True, True)
    assert cayley.spec.update["lam"] == t.add(("var", "lam"), t.SAMPLE_SIZE)


def test_the_canonical_prior_ranges_wherever_it_is_proper():
    """The integral of rate**lam * exp(gamma*rate) is finite exactly for lam > -1 and gamma < 0."""
    x, rate = scalar("x", Positive), scalar("rate", Positive)
    spec = derive(Model(Family(x, rate * sympy.exp(-rate * x)))).spec
    assert (spec["lam"].domain.low, spec["lam"].domain.high) == (t.MINUS_ONE, None)
    assert (spec["gamma"].domain.low, spec["gamma"].domain.high) == (None, t.ZERO)


def test_a_refuted_update_is_not_handed_on():
    model = load("dirichlet_update_as_printed")
    derivation = derive(model)
    assert "the claimed update is refuted" in derivation.notes
    assert derivation.spec.update == derive(Model(model.likelihood, model.prior)).spec.update != model.spec.update


RELEASED_HASHES = {  # as the first release derived them
    "cayley": "dd56b908d8233a202ad741ead1d66898375e88240bb28db515abeb978b07ef18",
    "erdos_renyi": "75fe2ef5ec768c3a77f243e44f5cfd2d54180edc10fbe8c7b442e98235b6a2b8",
    "log_normal": "68d1775cfa83a0077c6fddf5a00580dbdfd4de249c8466e8fd3730b7f17ad612",
}


@pytest.mark.parametrize("name", RELEASED_HASHES)
def test_a_completed_model_keeps_its_released_hash(name):
    assert derive(name).spec.digest == RELEASED_HASHES[name]
