"""What is known of a generic coordinate must not be taken for more than it is."""

from fractions import Fraction

import pytest

from workbench.kernel.failures import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.evaluation import Observations
from workbench.kernel.lemmas.scope import Layout, Scope
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import OBSERVATION
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, LINE, Domain, Spec, Variable

X, W, A = t.at("x"), t.at("w"), t.var("a")
BEFORE, AFTER = (t.at("x", t.add(t.INDEX, t.num(shift))) for shift in (-1, 1))
SPEC = Spec(
    "Prefixes",
    (
        Variable("a", "scalar", LINE),
        Variable("w", "vector", HALF_LINE),
        Variable("x", "vector", HALF_LINE),
        Variable("below", "vector", Domain("real", t.ZERO, A, True, True)),
        Variable("share", "vector", Domain("real", t.ZERO, None, True, total=t.ONE)),
        Variable("walk", "vector", Domain("real", t.at("walk", BEFORE[2]), t.MINUS_ONE), start=2, initial=t.ZERO),
        Variable("M", "matrix", Domain("definite")),
    ),
    {},
)
NAMES = [variable.name for variable in SPEC.variables]
WEIGHTED = t.mul(W, X)


def declared(layout=None, classes=((),), point=None, **options):
    scope = Scope(SPEC, layout or Layout(1, 0, 1), point)
    scope.divide(list(classes))
    return Declaring(Reader(scope), NAMES, ["x", "share"], **options)


def may_tie(view, left, right):
    return all(view.number(t.sub(left, right), position).sign & s.NULL for position in view.generic)


AGGREGATES = {
    "sum": t.fold("sum", WEIGHTED),
    "product": t.fold("prod", t.power(X, W)),
    "partial sum": t.fold("sum", WEIGHTED, t.ONE, BEFORE[2]),
    "dot product": t.dot(t.column(W), t.mul(t.matrix("M"), t.column(X))),
    "entry": t.entry(t.mul(t.matrix("M"), t.column(X)), t.INDEX),
    "trace": t.trace(t.mul(t.matrix("M"), t.diag(X))),
    "function of a sum": t.log(t.fold("sum", WEIGHTED)),
}


@pytest.mark.parametrize("name", AGGREGATES)
@pytest.mark.parametrize("coordinate", [X, BEFORE, AFTER])
def test_a_coordinate_may_equal_an_aggregate_that_ranges_over_it(name, coordinate):
    assert may_tie(declared(Layout(0, 1)), coordinate, AGGREGATES[name])


def test_the_same_holds_in_each_class_and_for_a_second_copy():
    assert may_tie(declared(Layout(0, 1), classes=[(), (), ()]), BEFORE, AGGREGATES["sum"])
    assert may_tie(declared(Layout(0, 1), tag="other"), BEFORE, AGGREGATES["sum"])


@pytest.mark.parametrize("over", ["datasum", "datamax"])
def test_the_same_holds_under_a_sum_over_the_observations(over):
    view = declared(Layout(0, 1))
    view.scope.sample  # noqa: B018
    each = Declaring(view, ["x"], ["x"], tag="each", level=OBSERVATION)
    seeing = View(each, {}, sample=Observations(each))
    assert may_tie(seeing, BEFORE, (over, AGGREGATES["sum"]))
    assert may_tie(seeing, X, (over, X))


def test_ties_that_are_null_sets_are_still_seen():
    view = declared()
    assert not may_tie(view, X, BEFORE)
    assert not may_tie(view, BEFORE, t.fold("sum", W))
    assert (
        not view.number(t.sub(t.at("x", t.SIZE), t.fold("sum", WEIGHTED, t.ONE, t.add(t.SIZE, t.MINUS_ONE)))).sign & 2
    )


def test_a_range_of_a_rest_that_may_be_empty_says_nothing_of_a_scalar():
    view, below = declared(Layout(0, 0)), t.at("below")
    parts = [t.exp(t.log(t.sub(A, below))), t.exp(t.log(below))]
    assert view.number(t.add(*parts), view.generic[0]).sign == s.POSITIVE
    with pytest.raises(Unable):
        view.number(t.log(t.add(*parts)), view.generic[0])
    assert view.number(A).sign == s.ANY


def test_a_coordinate_past_the_end_has_no_empty_range():
    view = declared(Layout(1))
    assert view.number(t.at("walk", t.num(2))).sign == s.NONNEGATIVE


def test_the_diagonal_of_a_matrix_formula_is_not_assumed_positive():
    view = declared(Layout(1))
    scaled = View(view, {"M": lambda _: view.array(t.mul(A, t.matrix("M")))})
    assert scaled.number(t.at("M", t.ONE)).sign == s.ANY


def test_a_large_witness_does_not_give_the_shared_value_to_the_last_coordinate():
    point = {W: Fraction(1), t.at("w", t.num(20)): Fraction(5)}
    view = declared(Layout(12, 7, 1, exact=True), point=point)
    assert view.number(t.fold("sum", W)).constant == 24
    with pytest.raises(Unable):
        view.number(t.fold("sum", t.at("w", AFTER[2]), t.ONE, t.add(t.SIZE, t.MINUS_ONE)))


def test_a_large_witness_is_not_assumed_to_lie_on_the_simplex():
    view = declared(Layout(12, 10**6, 1, exact=True), point={t.at("share"): Fraction(1, 100)})
    with pytest.raises(Unable):
        view.in_domain("share")
