"""Comparisons in a model file, as conditions on values. To Python itself, `k == 0` is plain False.

Python keeps the answer only where it must have one, as in `if variable == x`. The guards of `settling.py` then apply.
"""

import operator
import sys
from collections.abc import Callable, Collection, Mapping, Set
from numbers import Number
from typing import Any

import sympy as sp

from workbench.language.guards import containers
from workbench.language.guards.callers import for_the_user
from workbench.language.guards.ties import (
    asks_which_is_which,
    equal_values,
    has_formula,
    is_condition,
    is_formula,
    unseen,
)
from workbench.language.guards.variables_used import FreeSymbols
from workbench.language.symbols import Declared
from workbench.syntax.errors import ModelError

IN_PYTHON: dict[str, Callable[[Any, Any], object]] = {
    "Eq": lambda a, b: for_the_user(operator.eq, a, b),
    "NotEq": lambda a, b: for_the_user(operator.ne, a, b),
    "In": lambda a, b: for_the_user(operator.contains, b, a),
    "NotIn": lambda a, b: not for_the_user(operator.contains, b, a),
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
_BY_IDENTITY = {"Eq", "NotEq", "In", "NotIn"}


class Comparisons:
    """What a rewritten model file calls. It gives a condition where formulas are compared."""

    left_to_python = False  # whether it has answered for a formula outside a test, as it must for a matrix
    calling = staticmethod(containers.calling)
    counted = staticmethod(containers.counted)
    table = staticmethod(containers.table)

    def __call__(self, signs: str, is_test: bool, left: Any, right: Any, *later: Callable[[], Any]) -> object:
        """As in Python, the `later` sides of a chain are evaluated only while no link is plainly false."""
        first, *others = signs.split()
        answers = [self._one(first, left, right, is_test)]
        for sign, side in zip(others, later, strict=True):
            if not isinstance(answers[-1], sp.Basic) and not answers[-1]:
                return answers[-1]
            left, right = right, side()
            answers.append(self._one(sign, left, right, is_test))
        if len(answers) == 1:
            return answers[0]
        return sp.And(*answers) if any(isinstance(answer, sp.Basic) for answer in answers) else all(answers)

    def _one(self, sign: str, left: Any, right: Any, is_test: bool) -> object:
        if isinstance(right, FreeSymbols):
            return IN_PYTHON[sign](left, right)
        if isinstance(right, Set | Mapping) and not has_formula(left):
            containers.refuse_ties("A set or dict", left if isinstance(left, Set) else [left], right)
        if not (has_formula(left) or has_formula(right)):
            return IN_PYTHON[sign](left, right)
        if sign not in _BY_IDENTITY:
            if isinstance(left, tuple | list):
                raise ModelError(
                    "Python orders two tuples by how their formulas are spelled: compare them entry by entry"
                )
            return IN_PYTHON[sign](left, right)
        options = [right] if sign in ("Eq", "NotEq") else _members(right)
        equalities = [_equality(left, option, is_test) for option in options]
        undecided = [option for option, each in zip(options, equalities, strict=True) if each is None]
        if len(undecided) < len(options) and left not in undecided:
            found = sp.Or(*(each for each in equalities if each is not None))
            return ~found if sign.startswith("Not") else found
        self.left_to_python |= not is_test
        return IN_PYTHON[sign](left, right)

    @staticmethod
    def plain(value: object, blind: str) -> object:
        """What `match` or `is True` is given. To them a condition is neither true nor false."""
        for part in value if isinstance(value, tuple | list) else [value]:
            if is_condition(part) and has_formula(part):
                raise unseen(blind, part)
        return value

    @staticmethod
    def summing(owner: object, arguments: tuple[str, ...], others: tuple[str, ...]) -> object:
        """The system or plate of a sum, whose body has these names. It would bind its index under any of them."""
        index, caller = getattr(owner, "__dict__", {}).get("i"), sys._getframe(1)
        values = {**caller.f_globals, **caller.f_locals, ".i": index}
        if isinstance(index, Declared) and any(values.get(name) is index for name in others):
            for name in (name for name in arguments if values.get(name) is index):
                raise ModelError(
                    f"the argument {name} is the index that this sum or product binds, so it would vary with the "
                    "sum. On a plate, give the outer or the inner sum a function, as in N.sum(lambda j: ...)"
                )
        return owner


def _equality(left: Any, right: Any, is_test: bool) -> sp.Basic | None:
    """That two values are equal, or None if Python's own test may be meant."""
    rows = tuple | list | sp.MatrixBase
    if isinstance(left, rows) and isinstance(right, rows) and len(left) == len(right):
        parts = [_equality(a, b, is_test) for a, b in zip(left, right, strict=True)]
        return sp.And(*parts) if all(part is not None for part in parts) else None
    if is_test and is_formula(left) and is_formula(right) and asks_which_is_which(left, right):
        return None
    are_values = all(is_formula(side) or is_condition(side) or _is_constant(side) for side in (left, right))
    return equal_values(left, right) if are_values else None


def _members(value: object) -> list[object]:
    """SymPy's other sets answer `in` by value, or refuse."""
    is_pythons = isinstance(value, Collection) and not isinstance(value, sp.Basic | str)
    return list(value) if is_pythons or isinstance(value, sp.Tuple | sp.FiniteSet) else []  # type: ignore[call-overload]


def _is_constant(value: object) -> bool:
    return isinstance(value, Number) or (isinstance(value, sp.Expr) and value.is_number)
