"""Conditions that Python would settle by itself. To it `k == 0` is plain False, and a Piecewise drops that piece.

In a model file such comparisons are rewritten as conditions on values. Where that cannot be done, and in a session,
the Piecewise is refused.
"""

import ast
import sys
from itertools import pairwise
from types import FrameType
from typing import Any

import sympy as sp

from workbench.language.symbols import Declared
from workbench.syntax.errors import ModelError

COMPARE = "__compare__"  # the name under which a model file finds its `Comparisons`
_IN_PYTHON = {
    "Eq": lambda a, b: a == b,
    "NotEq": lambda a, b: a != b,
    "In": lambda a, b: a in b,
    "NotIn": lambda a, b: a not in b,
    "Lt": lambda a, b: a < b,
    "LtE": lambda a, b: a <= b,
    "Gt": lambda a, b: a > b,
    "GtE": lambda a, b: a >= b,
}
_BY_IDENTITY = {"Eq", "NotEq", "In", "NotIn"}
_COLLECTIONS = (tuple, list, set, frozenset, range, sp.Tuple, sp.FiniteSet)


class Rewriting(ast.NodeTransformer):
    """Sends each comparison with ==, != or `in` through the file's `Comparisons`."""

    in_piecewise = False

    def visit_Call(self, node: ast.Call) -> ast.AST:
        outside = self.in_piecewise
        self.in_piecewise |= "Piecewise" in (getattr(node.func, "id", ""), getattr(node.func, "attr", ""))
        self.generic_visit(node)
        self.in_piecewise = outside
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        signs = [type(sign).__name__ for sign in node.ops]
        if _BY_IDENTITY.isdisjoint(signs) or not _IN_PYTHON.keys() >= set(signs):
            return node
        arguments = [ast.Constant(" ".join(signs)), ast.Constant(self.in_piecewise), node.left, *node.comparators]
        return ast.copy_location(ast.Call(ast.Name(COMPARE, ast.Load()), arguments, []), node)


class Comparisons:
    """Gives a condition where a formula meets a number or, in a Piecewise, another formula. Else Python answers."""

    left_to_python = False  # whether it has answered for a formula, as it must for `if variable == x`

    def __call__(self, signs: str, in_piecewise: bool, *sides: Any) -> object:
        pairs = zip(signs.split(), pairwise(sides), strict=True)
        answers = [self._one(sign, left, right, in_piecewise) for sign, (left, right) in pairs]
        if len(answers) == 1:
            return answers[0]
        return sp.And(*answers) if any(isinstance(answer, sp.Basic) for answer in answers) else all(answers)

    def _one(self, sign: str, left: Any, right: Any, in_piecewise: bool) -> object:
        if sign not in _BY_IDENTITY or not (_has_formula(left) or _has_formula(right)):
            return _IN_PYTHON[sign](left, right)
        options = [right] if sign in ("Eq", "NotEq") else right if isinstance(right, _COLLECTIONS) else []
        equalities = [_equality(left, option, in_piecewise) for option in options]
        if equalities and all(each is not None for each in equalities):
            return ~sp.Or(*equalities) if sign.startswith("Not") else sp.Or(*equalities)
        self.left_to_python = True
        return _IN_PYTHON[sign](left, right)


def _equality(left: Any, right: Any, in_piecewise: bool) -> sp.Basic | None:
    """That two values are equal, or None if Python's own test may be meant."""
    if isinstance(left, tuple | list) and isinstance(right, tuple | list) and len(left) == len(right):
        parts = [_equality(a, b, in_piecewise) for a, b in zip(left, right, strict=True)]
        return sp.And(*parts) if all(part is not None for part in parts) else None
    formulas = sum(map(_is_formula, (left, right)))
    numbers = sum(isinstance(side, int | float | sp.Expr) and sp.sympify(side).is_number for side in (left, right))
    return sp.Eq(left, right) if formulas + numbers == 2 and (numbers or in_piecewise) else None


def _is_formula(value: object) -> bool:
    return isinstance(value, sp.Expr) and not value.is_Matrix and value.has(Declared)


def _has_formula(value: object) -> bool:
    """Whether it is a formula in declared variables, or a tuple or list with one."""
    if isinstance(value, tuple | list):
        return any(map(_has_formula, value))
    return isinstance(value, sp.Basic) and value.has(Declared)


def refuse_settled_pieces() -> None:
    """Make Piecewise refuse a condition that Python may have settled for a formula."""
    build = sp.Piecewise.__new__

    def checked(kind: type, *pieces: Any, **options: Any) -> sp.Expr:
        conditions = [piece[-1] for piece in pieces if isinstance(piece, tuple | list) and piece]
        is_settled = any(each is False for each in conditions) or any(each is True for each in conditions[:-1])
        if is_settled and _may_have_compared_formulas(sys._getframe(1)):
            raise ModelError(
                "a condition of this Piecewise is plain True or False: Python's ==, != and `in` only test whether "
                "two formulas are spelled alike. Write Eq(a, b) and Ne(a, b), and join conditions by & and |"
            )
        return build(kind, *pieces, **options)

    sp.Piecewise.__new__ = checked


def _may_have_compared_formulas(caller: FrameType) -> bool:
    """A model file knows. In a session, that is any code outside SymPy which names a formula."""
    if COMPARE in caller.f_globals:
        return bool(caller.f_globals[COMPARE].left_to_python)
    if caller.f_globals.get("__name__", "").startswith("sympy."):
        return False
    code, values = caller.f_code, caller.f_globals | dict(caller.f_locals)
    return any(_has_formula(values.get(name)) for name in (*code.co_names, *code.co_varnames, *code.co_freevars))
