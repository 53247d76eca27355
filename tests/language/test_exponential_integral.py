"""The exponential integral: its defining integral, its domain, the conditions of its moments, and its symbol."""

import pytest
from sympy import Interval, Rational, exp, expint, oo
from verdicts import assert_decided

from workbench import Family, Positive, Real, scalar
from workbench.report.formulas.notation import Notation
from workbench.report.symbol_notes import _keys
from workbench.theory.study import study

MASS = "family.normalized"
x, b, p = scalar("x", Positive), scalar("b", Positive), scalar("p", Real)


def test_expint_is_the_constant_of_its_defining_integral():
    u = scalar("u", Interval.open(1, oo))
    assert_decided(Family(u, exp(-b * u) / (u * expint(1, b))), {MASS: True})
    assert_decided(Family(u, exp(-b * u) / (u * expint(2, b))), {MASS: False})


@pytest.mark.parametrize(
    "density",
    [
        p * expint(p, x),  # near 0 it grows as x**(p - 1), so the mass is infinite for p < 0
        Rational(-1, 3) * expint(Rational(-1, 3), x),
        -b * expint(1, -b * x),  # the defining integral diverges
    ],
    ids=str,
)
def test_a_moment_of_expint_is_not_used_outside_its_conditions(density):
    assert study(Family(x, density), seconds=2).prover.decide(MASS).verdict != "proved"


def test_the_note_on_expint_is_not_the_note_on_a_mean():
    spec = Family(x, expint(1, x)).spec
    keys = set(_keys(Notation(spec)(spec.laws["family"].density)))
    assert ("expint",) in keys and ("word", "E") not in keys
