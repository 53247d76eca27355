"""Conditions that Python would settle by itself. To it `k == 0` is plain False, and a Piecewise drops that piece.

In a model file such a comparison is rewritten as a condition on values, unless Python itself needs the answer, as in
`if variable == x`. In a session that cannot be done, and a condition that Python has settled is refused.
"""

import ast
import operator
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import sympy as sp
from sympy.logic.boolalg import Boolean

from workbench.language.symbols import COMPARE, is_ours
from workbench.syntax.errors import ModelError

_IN_PYTHON: dict[str, Callable[[Any, Any], object]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "In": lambda a, b: a in b,
    "NotIn": lambda a, b: a not in b,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
}
_BY_IDENTITY = {"Eq", "NotEq", "In", "NotIn"}
_COLLECTIONS = (tuple, list, set, frozenset, dict, range, sp.Tuple, sp.FiniteSet)


class Rewriting(ast.NodeTransformer):
    """Sends each comparison, other than by `is`, through the file's `Comparisons`."""

    def __init__(self) -> None:
        self.tests: set[ast.AST] = set()  # the expressions whose truth decides what Python does next

    def visit(self, node: ast.AST) -> ast.AST:
        match node:
            case ast.If() | ast.IfExp() | ast.While() | ast.Assert():
                self.tests.add(node.test)
            case ast.comprehension():
                self.tests.update(node.ifs)
            case ast.BoolOp() | ast.UnaryOp(ast.Not()) if node in self.tests:
                self.tests.update(ast.iter_child_nodes(node))
        return super().visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        signs = [type(sign).__name__ for sign in node.ops]
        if not _IN_PYTHON.keys() >= set(signs):
            return node
        second, *later = node.comparators
        put_off = [ast.Lambda(ast.arguments([], [], None, [], [], None, []), side) for side in later]
        arguments = [ast.Constant(" ".join(signs)), ast.Constant(node in self.tests), node.left, second, *put_off]
        return ast.copy_location(ast.Call(ast.Name(COMPARE, ast.Load()), arguments, []), node)


class Comparisons:
    """Gives a condition where formulas are compared. In a test, Python answers unless one side is a number."""

    left_to_python = False  # whether it has answered for a formula outside a test, as it must for a matrix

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
        if sign not in _BY_IDENTITY and isinstance(left, tuple | list) and (_has_formula(left) or _has_formula(right)):
            raise ModelError("Python orders two tuples by how their formulas are spelled: compare them entry by entry")
        if sign not in _BY_IDENTITY or not (_has_formula(left) or _has_formula(right)):
            return _IN_PYTHON[sign](left, right)
        options = [right] if sign in ("Eq", "NotEq") else right if isinstance(right, _COLLECTIONS) else []
        equalities = [_equality(left, option, is_test) for option in options]
        if equalities and all(each is not None for each in equalities):
            return ~sp.Or(*equalities) if sign.startswith("Not") else sp.Or(*equalities)
        self.left_to_python |= not is_test
        return _IN_PYTHON[sign](left, right)


def _equality(left: Any, right: Any, is_test: bool) -> sp.Basic | None:
    """That two values are equal, or None if Python's own test may be meant."""
    if isinstance(left, tuple | list) and isinstance(right, tuple | list) and len(left) == len(right):
        parts = [_equality(a, b, is_test) for a, b in zip(left, right, strict=True)]
        return sp.And(*parts) if all(part is not None for part in parts) else None
    formulas = sum(map(_is_formula, (left, right)))
    numbers = sum(isinstance(side, int | float | sp.Expr) and sp.sympify(side).is_number for side in (left, right))
    return sp.Eq(left, right) if formulas + numbers == 2 and (numbers or not is_test) else None


def _is_formula(value: object) -> bool:
    return isinstance(value, sp.Expr) and not value.is_Matrix and is_ours(value)


def _has_formula(value: object) -> bool:
    """Whether it is a formula in declared variables, or a tuple or list with one."""
    if isinstance(value, tuple | list):
        return any(map(_has_formula, value))
    return isinstance(value, sp.Basic) and is_ours(value)


def refuse_settled_conditions() -> None:
    """Make Piecewise, And, Or, & and | refuse a condition that Python may have settled for a formula."""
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
    if caller.f_globals.get("__name__", "").startswith(("sympy.", "workbench.")):
        return False
    code, values = caller.f_code, caller.f_globals | dict(caller.f_locals)
    return any(_has_formula(values.get(name)) for name in (*code.co_names, *code.co_varnames, *code.co_freevars))
