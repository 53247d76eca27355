"""Tidying a formula for display must not change its value. SymPy evaluates both forms."""

import math
import random
from fractions import Fraction
from statistics import NormalDist
from xml.etree import ElementTree

import pytest
import sympy
from report.examples import example

from workbench import Count, Family, Positive, Prefixes, scalar
from workbench.algebra.gathering import gathered
from workbench.algebra.quoting import quote
from workbench.algebra.simplifying import apart, divided_out, simplified
from workbench.kernel.normal_form.values import Value
from workbench.language.rendering import Renderer
from workbench.report.formulas.breaking import Breaker, width
from workbench.report.formulas.mathml import MATHML
from workbench.report.formulas.normal_tails import with_normal_tails
from workbench.report.formulas.notation import Notation
from workbench.report.formulas.tex import TEX, tex_lines
from workbench.report.formulas.text import text
from workbench.syntax import terms as t

D = Prefixes()
a, b, x = scalar("a", Positive), scalar("b", Positive), D.vector("x", Positive)
SPEC = Family(x, D.prod(x[D.i] * a * b * D.vector("k", Count)[D.i])).spec
A, B, X, K = ("var", "a"), ("var", "b"), ("at", "x", t.INDEX), ("at", "k", t.INDEX)


def value(term, index=None):
    """By an evaluator of its own, at size 4, with a fixed number for each leaf."""
    op, parts = term[0], term[1:]
    if op == "num":
        return sympy.Rational(*parts)
    if op in ("i", "size", "pi", "n") or term == t.sym("m"):
        return {"i": index, "size": sympy.Integer(4), "pi": sympy.pi, "n": sympy.Integer(1)}.get(op, sympy.Integer(2))
    if op in ("sum", "prod"):
        span = range(value(parts[1], index), value(parts[2], index) + 1)
        return (sympy.Add if op == "sum" else sympy.Mul)(*(value(parts[0], sympy.Integer(k)) for k in span))
    if op in ("var", "at", "sym", "bound", "copy"):
        bare = parts[-1] if op in ("bound", "copy") else term
        draw = random.Random(f"{op} {bare[1]} {bare[0] == 'at' and value(bare[2], index)}")
        return sympy.Integer(draw.randint(1, 2)) if bare[1] == "k" else sympy.Rational(draw.randint(5, 20), 100)
    values = [value(part, index) for part in parts]
    named = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "datasum": sympy.Add, "eq": sympy.KroneckerDelta}
    return 1 - sympy.KroneckerDelta(*values) if op == "ne" else named.get(op, getattr(sympy, op, None))(*values)


def same(first, second):
    return abs(sympy.N(first - second, 30)) <= 1e-20 * (1 + abs(sympy.N(first)))


def random_term(draw, depth, bound=False):
    leaves = [A, B, t.num(Fraction(draw.randint(1, 4), draw.randint(1, 2))), ("at", "x", t.SIZE), ("pi",)]
    if not depth:
        return draw.choice(leaves + [X, X, K] * bound)
    parts = [random_term(draw, depth - 1, bound) for _ in range(2)]
    small, body = random_term(draw, 0, bound), random_term(draw, depth - 1, True)
    last = t.add(t.SIZE, t.MINUS_ONE)
    return draw.choice(
        [
            t.add(*parts),
            ("exp", t.mul(B, t.add(small, ("sum", t.add(t.mul(A, ("log", body)), X), t.ONE, last)))),
            t.mul(*parts),
            t.div(*parts),
            t.div(("prod", body, t.ONE, last), ("prod", X, t.ONE, last)),
            t.div(("pow", parts[0], small), parts[0]),
            t.mul(("exp", t.neg(small)), t.add(parts[0], ("exp", small))),
            t.div(t.mul(("gamma", small), ("gamma", A)), ("gamma", t.add(small, A))),
            t.add(("sum", body, t.ONE, last), t.at_index(body, t.SIZE), t.mul(A, ("sum", X, t.ONE, last))),
            t.mul(("prod", body, t.num(2), last), t.at_index(body, t.SIZE), ("exp", ("sum", X, t.num(2), last))),
            t.mul(
                parts[0], ("prod", t.add(("exp", X), t.INDEX), t.ONE, t.SIZE), ("exp", t.neg(("sum", X, t.ONE, t.SIZE)))
            ),
        ]
    )


def test_random_terms_keep_their_values():
    draw, changed = random.Random(0), 0
    for term in (random_term(draw, 2) for _ in range(200)):
        tidied = simplified(SPEC, term)
        changed += tidied != term
        assert same(value(term), value(tidied)), (term, tidied)
    assert changed > 150


@pytest.mark.parametrize("name", ["dirichlet_process", "cayley", "gamma_poisson", "gaussian_sequence"])
def test_the_values_of_a_proof_keep_their_values(name):
    report, checked = example(name).report, 0
    for step in (
        step for claim in ("likelihood.projective", "prior.projective") for step in report[claim].theorem.steps
    ):
        for term in (quote(shown) for shown in vars(step).values() if isinstance(shown, Value)):
            tidied, checked = simplified(report.spec, term), checked + 1
            if "x" not in t.names(term) or name == "gaussian_sequence":
                assert same(value(term), value(tidied))
            if hasattr(step, "span") and "x" not in t.names(term):
                constant, rest = apart(tidied, step.variable)
                assert same(value(term), value(constant) * value(rest))
                assert step.variable not in t.walk(constant)
    assert checked > 10


@pytest.mark.parametrize(
    ("term", "plain", "tex"),
    [
        (t.sub(t.ONE, t.add(A, B)), "1 - (a + b)", "1 - {(a + b)}"),
        (t.div(A, t.mul(t.num(2), B)), "a/(2*b)", r"\frac{a}{2 b}"),
        (("pow", t.neg(A), t.num(2)), "(-a)**2", "{{({-} a)}}^{2}"),
        (("pow", ("pow", A, B), A), "(a**b)**a", "{{(a^{b})}}^{a}"),
        (("pow", A, t.div(B, t.add(A, B))), "a**(b/(a + b))", "a^{b / {(a + b)}}"),
        (("pow", B, t.div(A, t.mul(A, B))), "b**(a/(a*b))", r"b^{a / {(a \, b)}}"),
    ],
)
def test_brackets_stand_where_they_are_needed(term, plain, tex):
    shown = Notation(SPEC)(term)
    assert (text(shown), TEX(shown)) == (plain, tex)


def test_a_sum_that_is_not_the_last_factor_is_closed_off():
    total = ("sum", X, t.ONE, t.SIZE)
    assert TEX(Notation(SPEC)(t.mul(total, total))).count(r"\left(") == 1
    assert TEX(Notation(SPEC)(("pow", total, t.num(2)))).count(r"\left(") == 1


def test_long_formulas_break_into_pieces_that_fit():
    long = t.add(*(t.mul(t.num(k), ("pow", A, t.num(k)), ("gamma", t.add(B, t.num(k)))) for k in range(2, 30)))
    shown = Notation(SPEC)(t.div(("exp", long), ("pow", long, ("num", 1, 2))))
    pieces = Breaker(MATHML, 33)(shown)
    assert width(shown) > 300 and max(piece.width for piece in pieces) <= 33
    assert all(ElementTree.fromstring(piece.source) is not None for piece in pieces)
    assert all(
        line.count("{") == line.count("}") and line.count(r"\left") == line.count(r"\right")
        for line in tex_lines(shown)
    )


def test_letters_avoid_the_models_own_names():
    i, d = scalar("i", Positive), scalar("d", Positive)
    spec = Family(x, D.prod(x[D.i] * i * d)).spec
    assert text(Notation(spec)(spec.laws["family"].density)) == "prod(x[j]*d*i, j = 1..N)"


def test_the_terms_of_a_proof_have_sympy_forms():
    cell, other = ("cell", "x", t.ONE, t.sym("m")), ("copy", "other", A)
    integral = (
        "integral",
        t.mul(other, ("hyperu", A, B, ("bound", t.sym("u")))),
        ("bound", t.sym("u")),
        t.ZERO,
        ("infinite",),
    )
    assert str(Renderer(SPEC)(integral)) == "Integral(a^(other)*U(a, b, u), (u, 0, oo))"
    assert str(Renderer(SPEC)(("novel", cell, 2))) == "novel(x[1, m], 2)"


@pytest.mark.parametrize("seed", range(30))
def test_an_update_is_divided_out_without_changing_its_value(seed):
    draw = random.Random(seed)
    whole, rest, first, second = (random_term(draw, draw.randint(0, 1)) for _ in range(4))
    top = t.add(t.mul(whole, first), t.mul(t.num(draw.randint(1, 2)), whole, second), rest)
    term = t.div(top, t.add(first, second))
    assert same(value(term), value(divided_out(simplified(SPEC, term))))


def test_an_update_shows_the_old_value_plus_a_correction():
    n, pi = t.SAMPLE_SIZE, ("pi",)
    rule = t.div(t.add(t.mul(B, A), t.mul(n, B), pi), t.add(A, n))
    assert text(Notation(SPEC).rule("b", rule)) == "b' = b + pi/(a + n)"


@pytest.mark.parametrize("formula", ["1/2 + erf(x/sqrt(2))/2", "1 - erf(x)", "x - 3 - 3*erf(2*x)"])
def test_a_normal_tail_is_written_with_its_distribution_function(formula):
    def value(term):
        tag, *parts = term
        if tag in ("num", "sym"):
            return parts[0] / parts[1] if tag == "num" else 0.3
        operations = {"add": sum, "mul": math.prod, "pow": lambda pair: pair[0] ** pair[1]}
        operations |= {"erf": lambda one: math.erf(*one), "normal_cdf": lambda one: NormalDist().cdf(*one)}
        return operations[tag]([value(part) for part in parts])

    written = t.formula(formula)
    shown = with_normal_tails(t.bottom_up(written, gathered))
    assert not t.contains(shown, "erf")
    assert value(shown) == pytest.approx(value(written))
