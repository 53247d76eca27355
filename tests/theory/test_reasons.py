"""An unknown gives a true reason, in the user's terms, and a hard model gets less time."""

import pytest
from sympy import exp, log

from workbench import Family, ModelError, Positive, check, scalar
from workbench.kernel.failures import Unable
from workbench.prover.attempts import as_unable
from workbench.prover.budgets import Budget
from workbench.syntax import terms as t
from workbench.theory.reasons import why_undecided


def test_a_finite_integral_is_not_called_infinite():
    x = scalar("x", Positive)
    claim = check(Family(x, (1 - exp(-x)) ** 2 / (x**2 * 2 * log(2))), seconds=0.3)["family.normalized"]  # mass 1
    assert claim.verdict == "unknown"
    assert "no closed form" in claim.reason and "infinite" not in claim.reason


@pytest.mark.parametrize("error", [KeyError("TupleArg"), ModelError("'integral' is not part of the model language")])
def test_no_internal_name_reaches_the_user(error):
    assert not {"'", "("} & set(why_undecided(as_unable(error)))


def test_a_failure_in_a_case_that_may_be_empty_asserts_nothing():
    failure = Unable("the update takes a out of its domain")
    failure.case = ((t.var("a"), 1),)
    assert why_undecided(failure).startswith("a case could not be ruled out")


def test_time_is_cut_only_after_it_was_wasted():
    assert Budget(3, spent=20, overruns=1).stage == 3
    assert Budget(3, wasted=7).stage < Budget(3, wasted=4).stage == Budget(3, overruns=2).stage < 3
