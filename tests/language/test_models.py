"""What a model file may say, what SymPy makes of it, and what is refused."""

from dataclasses import replace
from functools import reduce

import pytest
import sympy as sp
from verdicts import assert_decided

from workbench import (
    Binary,
    Count,
    Family,
    ModelError,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Sample,
    Subsets,
    det,
    dot,
    load,
    multigamma,
    scalar,
)
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.validation import validate


def test_a_piecewise_stays_inside_a_sum_that_stands_in_a_condition():
    D = Subsets()
    x = D.vector("x", Binary)
    heads = D.sum(sp.Piecewise((1, x[D.i] > 0), (0, True)))
    not_all_tails = sp.Piecewise((1, heads > 0), (0, True))
    count = ("sum", ("if", ("gt", ("at", "x", t.INDEX), t.ZERO), t.ONE, t.ZERO), t.ONE, t.SIZE)
    assert Translator()(not_all_tails) == ("if", ("gt", count, t.ZERO), t.ONE, t.ZERO)
    assert heads.is_integer
    assert_decided(Family(x, not_all_tails / 2**D.size), {"family.normalized": False})


def test_a_piecewise_may_stand_in_a_condition():
    x = scalar("x", Real)
    distance = sp.Piecewise((x, x > 0), (-2 * x, True))
    assert_decided(Family(x, sp.Piecewise((sp.Rational(2, 3), distance < 1), (0, True))), {"family.normalized": True})


def test_the_value_before_a_vector_of_counts_need_not_be_whole():
    D = Prefixes()
    half, one = (D.vector("x", Count, initial=initial) for initial in (sp.Rational(1, 2), 1))
    assert isinstance(sp.floor(half[D.i - 1]), sp.floor) and sp.floor(one[D.i - 1]) == one[D.i - 1]


def test_a_float_of_any_precision_is_the_decimal_that_it_prints_as():
    assert {Translator()(sp.Float("0.1", digits)) for digits in (3, 15, 30)} == {("num", 1, 10)}


@pytest.mark.parametrize("number", [(2 * sp.pi) ** -0.5, (2 * sp.pi) ** -1.5, sp.Float(3**0.5)])
def test_a_rounded_root_is_refused_with_its_exact_spelling(number):
    with pytest.raises(ModelError, match=r"is not exactly the root of .*: write sqrt\(Rational"):
        Translator()(number)


def test_a_formula_is_typeset_while_it_is_being_built():
    D = Subsets()
    x, A, i = D.vector("x", Real), D.matrix("A", PositiveDefinite), D.i
    assert sp.latex(D.prod(x[i] ** 2 + 1)) == r"\left(\prod_{i=1}^{size} \left({x}_{i}^{2} + 1\right)\right)"
    others = [
        dot(x, A * x),
        D.diag(x),
        Sample().max(x[i]),
        multigamma(3, D.size),
        D.sum(sp.Piecewise((1, x[i] > 0), (0, True))),
    ]
    assert not any(name in sp.latex(e) for e in others for name in ("Over", "Inner", "Coordinate", "Pieces"))


def doubled(function, times):
    return reduce(lambda e, _: function(e), range(times), scalar("y", Real))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (lambda x: sp.Add(*[x**k for k in range(4000)]), "more than 10,000"),
        (lambda x: doubled(lambda e: sp.Add(sp.Pow(e, 2, evaluate=False), e, evaluate=False), 40), "more than 10,000"),
        (lambda x: doubled(lambda e: sp.cosh(e, evaluate=False), 30), "more than 10,000"),
        (lambda x: doubled(lambda e: sp.sin(e, evaluate=False), 160), "more than 150 deep"),
        (lambda x: sp.Piecewise((1, x), (0, True)), "no comparison"),
        (lambda x: sp.Determinant(x * sp.Identity(3)), "D.eye"),
    ],
)
def test_a_formula_without_a_meaning_or_past_the_limits_is_refused(formula, cause):
    x = scalar("x", Positive)
    with pytest.raises(ModelError, match=cause):
        Family(x, formula(x))


def test_the_value_before_the_first_is_the_same_at_every_index():
    D = Prefixes()
    x = D.vector("x", Real, initial=det(D.diag(D.i)))
    with pytest.raises(ModelError, match="the same at every index"):
        Family(x, D.prod(x[D.i - 1]))


FIVE, SIMPLEX = t.num(5), Domain("real", t.ZERO, None, True, total=t.ONE)


@pytest.mark.parametrize(
    "domain",
    [
        Domain("finite", t.ZERO, t.ZERO, values=(t.ZERO, FIVE)),
        Domain("finite", FIVE, t.ZERO, values=(FIVE, t.ZERO)),
        Domain("finite"),
        Domain("integer", t.ZERO, t.ONE, values=(t.ZERO, FIVE)),
        Domain("integer", t.ZERO, low_open=True),
        Domain("complex"),
        replace(SIMPLEX, low=None),
        replace(SIMPLEX, low_open=False),
    ],
)
def test_a_domain_that_no_declaration_makes_is_refused(domain):
    validate(Spec("Subsets", (Variable("a", "vector", SIMPLEX),), {}))
    with pytest.raises(ModelError, match="no declaration"):
        validate(Spec("Subsets", (Variable("a", "vector", domain),), {}))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("wide.py", "model = 1".encode("utf-16"), "save the file as UTF-8"),
        ("proof.json", b"{}", "workbench replay"),
        ("deep.py", b"def f(): return f()\nf()", "nested too deeply"),
    ],
)
def test_a_file_that_is_no_model_gets_a_hint(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        load(tmp_path / name)
