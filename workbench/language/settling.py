"""Guards on SymPy's formulas, which stop Python and SymPy from settling a condition whose value they cannot see.

To Python `k == 0` is plain False and `k` is true, so `if` takes one branch and a Piecewise drops a piece. In a model
file, `rewriting.py` turns most comparisons into conditions. These guards refuse the rest, there and in a session.
"""

import sys
from collections.abc import Callable, Sequence
from numbers import Number
from types import FrameType
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean, BooleanFunction

from workbench.language.callers import COMPARE, is_library, is_users
from workbench.language.symbols import Coordinate, Declared, RealNode, is_ours
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Variable

_COUNTABLE = ("integer", "finite", "label")  # among the kinds of domain


def unseen(blind: str, formula: object) -> ModelError:
    return ModelError(
        f"{blind} cannot see the value of {formula}. Write a Piecewise, with conditions such as Eq(k, 0) "
        "joined by & and |. To see which variable an argument is, or whether it was given, write `is`"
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


def has_point_masses(formula: sp.Expr) -> bool:
    """Whether it uses a variable for which single values matter, such as a count, a label or one with atoms."""
    variables = [symbol.meaning for symbol in formula.atoms(Declared) if isinstance(symbol.meaning, Variable)]
    return bool(formula.is_integer) or any(each.domain.kind in _COUNTABLE or each.domain.atoms for each in variables)


def asks_which_is_which(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether two formulas are variables that almost never tie. Counts, entries and sites may, and so may an atom."""
    variables = [side.meaning for side in (left, right) if isinstance(getattr(side, "meaning", None), Variable)]
    may_tie = any(each.domain.atoms for each in variables) or (has_point_masses(left) and has_point_masses(right))
    return len(variables) == 2 and not may_tie


def _truth(formula: sp.Basic) -> bool:
    """To Python a formula or a compound condition is always true. A user who tests one means its value."""
    if is_users(sys._getframe(1)) and is_ours(formula) and not _is_never_zero(formula):
        raise unseen("Python's if, not, and, or", formula)
    return True


def _is_never_zero(formula: sp.Basic) -> bool:
    """Of a real vector or matrix, a test asks whether it was given. SymPy does not know the domain of a variable."""
    variable = getattr(formula.args[0] if isinstance(formula, Coordinate) else formula, "meaning", None)
    if isinstance(variable, Variable) and not variable.domain.atoms and not variable.initial:
        least = t.number(variable.domain.low) if variable.domain.low else None
        return least is not None and (least > 0 or (least == 0 and variable.domain.low_open))
    if not isinstance(formula, sp.Expr):
        return False
    return not has_point_masses(formula) if formula.is_Matrix else formula.is_zero is False


def _means_values(formula: sp.Expr, other: Any, caller: FrameType) -> bool:
    """Whether Python would call two things different that may be equal.

    A session may still compare the spelling of compound formulas, as in `simplify(a - b) == 0`.
    """
    is_compound = not isinstance(formula, Declared | RealNode)
    if not isinstance(other, Number):
        return not is_compound and is_formula(other) and formula != other and not asks_which_is_which(formula, other)
    if formula.is_Matrix or (is_compound and COMPARE not in caller.f_globals):
        return has_point_masses(formula) and is_ours(formula)
    return is_ours(formula) and sp.Eq(formula, other) is not sp.false


def _refuse_comparing_values(comparison: str) -> None:
    """No rewriting reaches `match`, NumPy, or a session. There a count would equal nothing but itself."""
    by_spelling = getattr(sp.Expr, comparison)

    def checked(formula: sp.Expr, other: object) -> object:
        answer = by_spelling(formula, other)
        if is_users(caller := sys._getframe(1)) and _means_values(formula, other, caller):
            raise unseen("Python's ==, != and `match`", formula)
        return answer

    setattr(sp.Expr, comparison, checked)


def equal_values(left: Any, right: Any) -> sp.Basic:
    """That two sides are equal, where a condition counts as 1 if it holds and as 0 if not."""
    if not (is_condition(left) or is_condition(right)):
        return sp.Eq(left, right)

    def has_value(side: Any, number: int) -> sp.Basic:
        if not is_condition(side):
            return sp.Eq(side, number)
        return sp.sympify(side) if number else sp.Not(side)

    return sp.Or(*(sp.And(has_value(left, number), has_value(right, number)) for number in (1, 0)))


def _compare_unlike_kinds(relation: type) -> None:
    """SymPy takes a number to differ from any condition, and from any vector."""
    original = relation.__new__

    def made(kind: type, lhs: Any, rhs: Any, **options: object) -> object:
        if is_users(sys._getframe(1)) and has_formula([lhs, rhs]):
            if is_condition(lhs) or is_condition(rhs):
                equal = equal_values(lhs, rhs)
                return equal if relation is sp.Eq else ~equal
            if any(getattr(side, "is_Matrix", False) for side in (lhs, rhs)):
                raise ModelError("a condition compares numbers, such as x[i] or D.sum(x[i]), and not whole vectors")
        return original(kind, lhs, rhs, **options)

    relation.__new__ = made  # type: ignore[assignment]


def refuse_settled_conditions() -> None:
    """Refuse a condition that Python or SymPy would settle for a formula, or may have settled."""
    for kind in (sp.Expr, BooleanFunction, sp.Contains):
        kind.__bool__ = _truth
    for comparison in ("__eq__", "__ne__"):
        _refuse_comparing_values(comparison)
    for relation in (sp.Eq, sp.Ne):
        _compare_unlike_kinds(relation)
    _refuse_when(sp.Piecewise, "__new__", _has_a_settled_piece)
    for connective in (sp.And, sp.Or):
        _refuse_when(connective, "__new__", _has_a_plain_truth)
    for method in ("__and__", "__rand__", "__or__", "__ror__"):
        _refuse_when(Boolean, method, _has_a_plain_truth)


def _refuse_when(kind: type, method: str, is_settled: Callable[[Sequence[object]], bool]) -> None:
    original = getattr(kind, method)

    def checked(first: object, *parts: object, **options: object) -> object:
        if is_settled(parts) and _may_have_compared_formulas(sys._getframe(1)):
            raise ModelError(
                "a condition here is plain True or False: Python's ==, != and `in` only test whether "
                "two formulas are spelled alike. Write Eq(a, b) and Ne(a, b), and join conditions by & and |"
            )
        return original(first, *parts, **options)

    setattr(kind, method, checked)


def _has_a_settled_piece(pieces: Sequence[object]) -> bool:
    conditions = [piece[-1] for piece in pieces if isinstance(piece, tuple | list) and piece]
    return any(each is False for each in conditions) or any(each is True for each in conditions[:-1])


def _has_a_plain_truth(conditions: Sequence[object]) -> bool:
    return any(isinstance(each, bool) for each in conditions)


def _may_have_compared_formulas(caller: FrameType) -> bool:
    """A model file knows. In a session, that is any code of the user's which names a formula."""
    if COMPARE in caller.f_globals:
        return bool(caller.f_globals[COMPARE].left_to_python)
    if is_library(caller):
        return False
    code, values = caller.f_code, caller.f_globals | dict(caller.f_locals)
    return any(has_formula(values.get(name)) for name in (*code.co_names, *code.co_varnames, *code.co_freevars))
