"""Guards on SymPy's formulas, which stop Python and SymPy from settling a condition whose value they cannot see.

To Python `k == 0` is plain False and `k` is true, so `if` takes one branch and a Piecewise drops a piece. In a model
file, `rewriting.py` turns most comparisons into conditions. These guards refuse the rest, there and in a session.
"""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from types import FrameType
from typing import Any

import sympy as sp
from sympy.core.assumptions import _assume_defined
from sympy.logic.boolalg import Boolean, BooleanFunction

from workbench.language.guards.callers import COMPARE, is_library, is_users
from workbench.language.guards.python_arithmetic import compute
from workbench.language.guards.ties import (
    equal_values,
    has_formula,
    has_point_masses,
    is_condition,
    is_formula,
    means_values,
    unseen,
)
from workbench.language.symbols import Coordinate, is_ours
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Variable


def _truth(formula: sp.Basic) -> bool:
    """To Python a formula or a compound condition is always true. A user who tests one means its value."""
    if is_users(sys._getframe(1)) and is_ours(formula) and not _is_never_zero(formula):
        raise unseen("Python's if, not, and, or", formula)
    return not isinstance(formula, sp.MatrixBase) or len(formula) > 0


def _is_never_zero(formula: sp.Basic) -> bool:
    """Of a real vector or matrix, a test asks whether it was given. SymPy does not know the domain of a variable."""
    variable = getattr(formula.args[0] if isinstance(formula, Coordinate) else formula, "meaning", None)
    if isinstance(variable, Variable) and not variable.domain.atoms and not variable.initial:
        least = t.number(variable.domain.low) if variable.domain.low else None
        return least is not None and (least > 0 or (least == 0 and variable.domain.low_open))
    if not isinstance(formula, sp.Expr):
        return False
    return not has_point_masses(formula) if formula.is_Matrix else formula.is_zero is False


def _refuse_comparing_values(comparison: str, if_equal: bool, blind: str = "Python's ==, != and `match`") -> None:
    """No rewriting reaches `match`, NumPy, or a session. There a count would equal nothing but itself."""
    by_spelling = getattr(sp.Expr, comparison)

    @wraps(by_spelling)
    def checked(formula: sp.Expr, other: object, *options: object, **named: object) -> object:
        answer = by_spelling(formula, other, *options, **named)
        if answer is not if_equal and is_users(caller := sys._getframe(1)) and means_values(formula, other, caller):
            raise unseen(blind, formula)
        return answer

    setattr(sp.Expr, comparison, checked)


def _refuse_open_questions(name: str) -> None:
    """SymPy's `k.is_even` is None where it depends on the value, and Python takes that for False."""
    ask = getattr(sp.Basic, name).fget

    def checked(formula: sp.Basic) -> bool | None:
        answer = ask(formula)
        if answer is None and is_users(sys._getframe(1)) and is_formula(formula):
            raise unseen(f"SymPy's {name}", formula)
        return answer

    setattr(sp.Basic, name, property(checked))


def _compare_unlike_kinds(relation: type) -> None:
    """SymPy takes a number to differ from any condition, and from any vector."""
    original: Callable[..., object] = relation.__new__

    def made(kind: type, lhs: Any, rhs: Any, **options: object) -> object:
        if is_users(sys._getframe(1)) and has_formula([lhs, rhs]):
            if is_condition(lhs) or is_condition(rhs):
                equal = equal_values(lhs, rhs)
                return equal if relation is sp.Eq else ~equal
            _refuse_whole_vectors(lhs, rhs)
        return original(kind, lhs, rhs, **options)

    relation.__new__ = made  # type: ignore[assignment]


def _refuse_whole_vectors(*sides: object) -> None:
    if any(getattr(side, "is_Matrix", False) for side in sides) and has_formula(sides):
        raise ModelError("a condition compares numbers, such as x[i] or D.sum(x[i]), and not whole vectors")


def _compare_only_numbers(kind: type, method: str) -> None:
    """SymPy takes a vector to differ from any other, and to lie in no set."""
    original = getattr(kind, method)

    @wraps(original)
    def checked(first: object, *parts: object, **options: object) -> object:
        _refuse_whole_vectors(*parts)
        return original(first, *parts, **options)

    setattr(kind, method, checked)


def refuse_settled_conditions() -> None:
    """Refuse a condition that Python or SymPy would settle for a formula, or may have settled."""
    for kind in (sp.Expr, BooleanFunction, sp.Contains):
        kind.__bool__ = _truth
    _refuse_comparing_values("__eq__", if_equal=True)
    _refuse_comparing_values("__ne__", if_equal=False)
    _refuse_comparing_values("equals", if_equal=True, blind="SymPy's `equals`")
    for fact in _assume_defined:
        _refuse_open_questions(f"is_{fact}")
    for relation in (sp.Eq, sp.Ne):
        _compare_unlike_kinds(relation)
    for kind in (sp.KroneckerDelta, sp.Contains):
        _compare_only_numbers(kind, "__new__")
    for method in ("contains", "__contains__"):
        _compare_only_numbers(sp.Set, method)
    _refuse_when(sp.Piecewise, "__new__", _has_a_settled_piece)
    for connective in (sp.And, sp.Or):
        _refuse_when(connective, "__new__", _has_a_plain_truth)
    for method in ("__and__", "__rand__", "__or__", "__ror__"):
        _refuse_when(Boolean, method, _has_a_plain_truth)


def _refuse_when(kind: type, method: str, is_settled: Callable[[Sequence[object]], bool]) -> None:
    original = getattr(kind, method)

    @wraps(original)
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
    if caller.f_code is compute.__code__ and caller.f_back:  # it applies `&` on the file's behalf
        caller = caller.f_back
    if COMPARE in caller.f_globals:
        return bool(caller.f_globals[COMPARE].left_to_python)
    if is_library(caller):
        return False
    code, values = caller.f_code, caller.f_globals | dict(caller.f_locals)
    return any(has_formula(values.get(name)) for name in (*code.co_names, *code.co_varnames, *code.co_freevars))
