"""The error of an argument in which terms cancel must reach the bound of every function of the language.

A routine without a rule in lower/error_bounds.py passes on nothing, and its guard would trust a wrong number.
"""

import mpmath
import pytest
from models.zoo import ZOO

from workbench.algebra.sign_bounds import Signs
from workbench.codegen.lower.identifiers import Names
from workbench.codegen.lower.lowering import Lowering
from workbench.generated import polya_tree
from workbench.syntax import terms as t
from workbench.syntax.operators import OPERATORS

STEPS = {"sign", "floor", "eq", "gt", "ge"}  # their slope is 0 wherever they have one
OF_WHOLE_NUMBERS = {"stirling1", "stirling2"}
A, B = t.var("a"), t.var("b")
CANCELLING = t.sub(t.power(t.add(A, t.ONE), t.HALF), t.power(A, t.HALF))


def passes_on_error(term):
    spec = ZOO["poisson"]().spec
    lower = Lowering(Signs(spec), Names(variable.name for variable in spec.variables))
    value, argument, bounds = lower(term), lower(CANCELLING), lower.formula().bounds
    (error,) = bounds(argument)
    return any(error in part.walk({argument}) for part in bounds(value))


@pytest.mark.parametrize("function", sorted(set(t.FUNCTIONS) - STEPS - OF_WHOLE_NUMBERS))
def test_a_function_and_its_log_pass_on_the_error_of_each_argument(function):
    places = range(OPERATORS[function].arity)
    for place in places:
        term = t.node(function, *(CANCELLING if other == place else B for other in places))
        assert passes_on_error(term) and passes_on_error(t.log(term))


def test_a_routine_without_a_rule_is_noticed():
    assert not passes_on_error(t.call("_sine_integral", CANCELLING))


@pytest.mark.parametrize("a, b", [(1e308, 1e308), (5e-324, 1e308), (1e300, 1e-300), (1e300, 1e288)])
def test_logs_that_are_left_out_of_a_bound_keep_the_promise_at_the_ends_of_the_floats(a, b):
    depth, share = 12, mpmath.log(mpmath.mpf(a) / (mpmath.mpf(a) + b))
    leftmost = polya_tree.log_predictive([0], a=a, b=b, size=2**depth - 1)
    assert leftmost == pytest.approx([float(depth * share)], rel=1e-9, abs=1e-9)
