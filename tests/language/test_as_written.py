"""Neither SymPy nor Python changes a formula before it arrives. Plain numbers give the expected values."""

from fractions import Fraction
from itertools import product

import pytest
from sympy import Abs, Interval, KroneckerDelta, Max, Min, Mod, Piecewise, Rational, floor, oo, sign

from workbench import (
    Bernoulli,
    Binary,
    Conditional,
    Expectation,
    Family,
    Graphs,
    Joint,
    ModelError,
    Pareto,
    Positive,
    Prefixes,
    Total,
    Uniform,
    check,
    scalar,
)

HEAD = """from sympy import Piecewise, Heaviside, Rational as Q, exp
from workbench import *
j, k, x = scalar("j", Binary), scalar("k", Binary), scalar("x", Positive)
"""


def checked(tmp_path, body):
    (path := tmp_path / "model.py").write_text(HEAD + body)
    return check(path)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (lambda q: Min(1, q), lambda q: min(1, q)),
        (lambda q: Max(1, q), lambda q: max(1, q)),
        (lambda q: Abs(q - 1), lambda q: abs(q - 1)),
        (lambda q: sign(1 - q), lambda q: (q < 1) - (q > 1)),
        (floor, lambda q: q // 1),
        (lambda q: Piecewise((1, q > Rational(1, 2)), (0, True)), lambda q: int(2 * q > 1)),
    ],
)
@pytest.mark.parametrize(
    "quotient", [lambda a, b: 4 / (a + b), lambda a, b: 3 / (a * b), lambda a, b: 9 / (a + b) ** 2]
)
def test_a_quotient_of_two_indices_is_not_taken_at_its_first_value(written, meant, quotient):
    D = Prefixes()
    formula = written(quotient(D.i, D.size))
    for i, size in product((1, 2, 7), (1, 3, 9)):
        assert formula.subs({D.i: i, D.size: size}) == meant(quotient(Fraction(i), size))


@pytest.mark.parametrize("ratio", [Fraction(-1, 2), Fraction(-7, 3), Fraction(5, 2), Fraction(-2)])
def test_the_remainder_of_a_multiple(ratio):
    length = scalar("length", Positive)
    assert Mod(Rational(ratio) * length, length).subs(length, 6) == (ratio * 6) % 6


def test_a_named_law_keeps_its_support_in_a_claim():
    """By Bayes' rule, the conditional is the prior times the likelihood, and is 0 below the observation."""
    a, end = scalar("a", Positive), scalar("end", Interval(1, oo))
    x = scalar("x", Interval(0, end))
    prior, likelihood = Pareto(end, a, least=1), Uniform(x, 0, end)
    claims = {
        "bayes": Conditional(end, prior * likelihood, normalize=True),
        "no_support": Conditional(end, prior / end, normalize=True),
    }
    report = check(Joint(Family(end, prior), Family(x, likelihood), observed=[x], claims=claims))
    assert [report[f"claim.{key}"].verdict for key in claims] == ["proved", "refuted"]
    assert Family(x, likelihood).spec.digest == Family(x, 1 / end).spec.digest


@pytest.mark.parametrize(
    ("density", "cause"),
    [
        ("Q(1, 8) if j else Q(3, 8)", "cannot see the value of j"),
        ("Piecewise((Q(1, 8), not j), (Q(3, 8), True))", "cannot see the value of j"),
        ("Piecewise((1, j and k > 0), (0, True))", "cannot see the value of j"),
        ("Piecewise((Q(1, 3), (j, k) < (1, 1)), (0, True))", "entry by entry"),
        ("0.25000000000000001", "model.py:4: .*Python rounds 0.25000000000000001 to 0.25"),
        ("0.1234567890123456789 * j", "looks rounded"),
        ("(1 + 1e-20) / 4", "model.py:4: .*Python drops 1e-20"),
    ],
)
def test_what_python_would_settle_is_refused(tmp_path, density, cause):
    with pytest.raises(ModelError, match=cause):
        checked(tmp_path, f"model = Family((j, k), {density})")


def test_an_optional_real_argument_may_be_tested_for_truth(tmp_path):
    body = "rate = scalar('rate', Positive)\nmodel = Family(x, Exponential(x, rate=rate or 1))"
    assert checked(tmp_path, body)["family.normalized"].verdict == "proved"


def test_a_sum_over_the_data_is_compared_by_value(tmp_path):
    body = """a, b, r, y, data = *(scalar(name, Positive) for name in "abr"), scalar("y", Count), Sample()
count = Piecewise((0, data.sum(1) == 2), (data.sum(1), True))
model = Model(Family(y, Poisson(y, r)), Family(r, Gamma(r, a, rate=b)), {a: a + data.sum(y), b: b + count})"""
    assert checked(tmp_path, body)["update.conjugate"].verdict == "refuted"


def test_no_claim_is_made_of_a_size_that_no_graph_has():
    D, x = Graphs(), scalar("x", Binary)
    claim = Expectation(x * (1 + KroneckerDelta(D.size, 2)), Rational(1, 2))
    with pytest.raises(ModelError, match="Graphs has only some"):
        check(Family(x, Bernoulli(x, Rational(1, 2)), claims={"mean": claim}))


def test_no_counts_have_a_negative_total():
    with pytest.raises(ModelError, match="not negative"):
        Prefixes().vector("k", Total(-1))
