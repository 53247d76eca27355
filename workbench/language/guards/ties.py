"""When two formulas that are spelled differently may have the same value. The guards share these tests."""

from numbers import Number
from types import FrameType
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from workbench.language.guards.callers import COMPARE
from workbench.language.symbols import Array, Declared, RealNode, is_ours, symbol_of
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Variable

_COUNTABLE = ("integer", "finite", "label")  # among the kinds of domain


def unseen(blind: str, formula: object) -> ModelError:
    return ModelError(
        f"{blind} cannot see the value of {formula}. Write a Piecewise, with conditions such as Eq(k, 0) "
        "joined by & and |. To see which variable an argument is, or whether it was given, write `is`; "
        "to see whether a formula uses a variable, write formula.has(k)"
    )


def is_formula(value: object) -> bool:
    """Whether it is one number, written in declared variables."""
    return isinstance(value, sp.Expr) and not value.is_Matrix and is_ours(value)


def is_condition(value: object) -> bool:
    """Whether it is true or false. To SymPy, a bare symbol may be that too."""
    return isinstance(value, bool | Boolean) and not isinstance(value, sp.Expr)


def has_formula(value: object) -> bool:
    """Whether it is written in declared variables, or is a tuple, list or explicit matrix with something that is."""
    if isinstance(value, tuple | list | sp.MatrixBase):
        return any(map(has_formula, value))
    return isinstance(value, sp.Basic) and is_ours(value)


def has_number(value: object) -> bool:
    return any(map(has_number, value)) if isinstance(value, tuple) else isinstance(value, Number)


def has_point_masses(formula: sp.Expr) -> bool:
    """Whether it uses a variable for which single values matter, such as a count, a label or one with atoms."""
    variables = [symbol.meaning for symbol in formula.atoms(Declared) if isinstance(symbol.meaning, Variable)]
    return bool(formula.is_integer) or any(each.domain.kind in _COUNTABLE or each.domain.atoms for each in variables)


def asks_which_is_which(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether two formulas are variables that almost never tie. Counts, entries and sites may, and so may an atom."""
    symbols = map(symbol_of, (left, right))
    variables = [each.meaning for each in symbols if isinstance(each, Declared) and not each.hides]
    domains = [each.domain for each in variables if isinstance(each, Variable)]
    may_tie = any(each.atoms for each in domains) or (has_point_masses(left) and has_point_masses(right))
    return len(domains) == 2 and not may_tie


def means_values(formula: sp.Expr, other: Any, caller: FrameType) -> bool:
    """Whether Python would call two things different that may be equal.

    A session may still compare the spelling of compound formulas in real variables, as in `simplify(a - b) == 0`.
    """
    is_compound = not isinstance(formula, Declared | RealNode | Array)
    if not isinstance(other, Number):
        if not (isinstance(other, sp.Expr) and is_ours(formula) and is_ours(other)) or formula == other:
            return False
        may_tie = not is_compound or isinstance(other, Array) or has_point_masses(formula) or has_point_masses(other)
        return may_tie and not asks_which_is_which(formula, other)
    if formula.is_Matrix or (is_compound and COMPARE not in caller.f_globals):
        return has_point_masses(formula) and is_ours(formula)
    return is_ours(formula) and sp.Eq(formula, other) is not sp.false


def equal_values(left: Any, right: Any) -> sp.Basic:
    """That two sides are equal, where a condition counts as 1 if it holds and as 0 if not."""
    if not (is_condition(left) or is_condition(right)):
        return sp.Eq(left, right)

    def has_value(side: Any, number: int) -> sp.Basic:
        if not is_condition(side):
            return sp.Eq(side, number)
        return sp.sympify(side) if number else sp.Not(side)

    return sp.Or(*(sp.And(has_value(left, number), has_value(right, number)) for number in (1, 0)))
