"""Each function of the language, as the kernel reads it, against SymPy's own value."""

import mpmath as mp
import pytest
import sympy as sp
from soundness.precise import from_kernel, reader
from sympy import Rational as Q
from verdicts import assert_decided

from workbench import Family, Phi, Positive, Real, Unit, scalar, stirling1, stirling2
from workbench.kernel.failures import Unable
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.operators import FUNCTIONS

OF_ONE = "exp log gamma loggamma factorial Abs sign floor ceiling frac cos sin tan cot sec csc asin acos atan cosh sinh"
OF_ONE += " tanh coth sech csch asinh acosh atanh erf erfc zeta catalan Heaviside"
OF_TWO = "beta binomial rf ff KroneckerDelta Mod Max Min Pow besseli besselk zeta lowergamma uppergamma expint"
NUMBERS = [Q(-3), Q(-3, 2), Q(-1), Q(-1, 3), Q(0), Q(1, 2), Q(1), Q(2), Q(7, 2)]
A, B = scalar("a", Real), scalar("b", Real)
FORMULAS = [getattr(sp, name)(A) for name in OF_ONE.split()] + [getattr(sp, name)(A, B) for name in OF_TWO.split()]
FORMULAS += [1 / sp.gamma(A), 1 / sp.factorial(A), sp.hyper([A], [B], Q(-1, 2)), sp.hyper([Q(1, 3), A], [B], Q(-2))]
FORMULAS += [stirling1(A, B), stirling2(A, B), Phi(A)]
FORMULAS += [sp.betainc(A, B, 0, Q(1, 3)), sp.betainc_regularized(A, B, Q(1, 4), Q(2, 3))]
FORMULAS += [sp.Piecewise((A, A >= B), (A * B, A > 2 * B), (1, True))]


@pytest.mark.parametrize("formula", FORMULAS, ids=str)
def test_where_the_kernel_has_a_value_it_is_sympys(formula):
    term, compared = Translator()(formula), 0
    for a, b in ((a, b) for a in NUMBERS for b in (NUMBERS if formula.has(B) else NUMBERS[:1])):
        try:
            value = reader().number(t.replace(term, {("var", "a"): t.num(a), ("var", "b"): t.num(b)}))
        except Unable:
            continue
        expected = formula.xreplace({A: a, B: b}).evalf(20)
        assert mp.almosteq(from_kernel(value), complex(expected), 1e-10, 1e-10), (a, b)
        compared += 1
    assert compared >= 2


def test_a_truncated_beta_law_has_the_incomplete_beta_function_as_its_constant():
    a, b, c = scalar("a", Positive), scalar("b", Positive), scalar("c", Unit)
    x = scalar("x", sp.Interval.open(0, c))
    law = Family(x, x ** (a - 1) * (1 - x) ** (b - 1) / sp.betainc(a, b, 0, c))
    assert_decided(law, {"family.normalized": True})


def test_every_function_of_the_table_is_compared():
    compared = {t.tag(part) for formula in FORMULAS for part in t.walk(Translator()(formula))}
    assert set(FUNCTIONS) - compared == {"multigamma"}  # SymPy has none whose dimension is a symbol
