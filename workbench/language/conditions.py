"""Conditions that Python would settle by itself. To it `k == 0` is plain False, and a Piecewise drops that piece.

In a model file such a comparison is rewritten as a condition on values, unless Python itself needs the answer, as in
`if variable == x`. In a session that cannot be done, and a condition that Python has settled is refused.
"""

import ast
import operator
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import product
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

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`table.get(k, default)` would always give the default."""
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Attribute(table, "get") as method):
                method.value = _as_table(table)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """So would a `defaultdict`."""
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _as_table(node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        signs = [type(sign).__name__ for sign in node.ops]
        if not _IN_PYTHON.keys() >= set(signs):
            return node
        second, *later = node.comparators
        put_off = map(_put_off, later)
        arguments = [ast.Constant(" ".join(signs)), ast.Constant(node in self.tests), node.left, second, *put_off]
        return ast.copy_location(ast.Call(ast.Name(COMPARE, ast.Load()), arguments, []), node)


def _as_table(table: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(ast.Name(COMPARE, ast.Load()), "table", ast.Load()), [table], [])


def _put_off(side: ast.expr) -> ast.expr:
    """A function that gives the side. A plain name is looked up at once, as one in the body of a class must be."""
    names = [side] if isinstance(side, ast.Name) else []
    return ast.Lambda(ast.arguments([], [ast.arg(name.id) for name in names], None, [], [], None, [*names]), side)


class Comparisons:
    """Gives a condition where formulas are compared. In a test, Python tells two real variables apart."""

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

    @staticmethod
    def table(value: object) -> object:
        """What a key is looked up in."""
        return _ByNumber(value) if isinstance(value, Mapping) else value

    def _one(self, sign: str, left: Any, right: Any, is_test: bool) -> object:
        if sign not in _BY_IDENTITY and isinstance(left, tuple | list) and (_has_formula(left) or _has_formula(right)):
            raise ModelError("Python orders two tuples by how their formulas are spelled: compare them entry by entry")
        if sign not in _BY_IDENTITY or not (_has_formula(left) or _has_formula(right)):
            return _IN_PYTHON[sign](left, right)
        options = [right] if sign in ("Eq", "NotEq") else _members(right)
        equalities = [_equality(left, option, is_test) for option in options]
        undecided = [option for option, each in zip(options, equalities, strict=True) if each is None]
        if len(undecided) < len(options) and left not in undecided:
            found = sp.Or(*(each for each in equalities if each is not None))
            return ~found if sign.startswith("Not") else found
        self.left_to_python |= not is_test
        return _IN_PYTHON[sign](left, right)


class _ByNumber:
    """A mapping that refuses to look for a formula among keys that are numbers."""

    def __init__(self, entries: Mapping[object, object]) -> None:
        self.entries = entries

    def get(self, key: object, *default: object, **options: object) -> object:
        return self.entries.get(self._checked(key), *default, **options)

    def __getitem__(self, key: object) -> object:
        return self.entries[self._checked(key)]

    def _checked(self, key: object) -> object:
        if _has_formula(key) and key not in self.entries and any(map(_has_number, self.entries)):
            raise _unseen("A dict", key)
        return key


def _has_number(value: object) -> bool:
    return any(map(_has_number, value)) if isinstance(value, tuple) else isinstance(value, Number)


def _unseen(blind: str, formula: object) -> ModelError:
    return ModelError(
        f"{blind} cannot see the value of {formula}. Write a Piecewise, with conditions such as Eq(k, 0) "
        "joined by & and |. To see which variable an argument is, or whether it was given, write `is`"
    )


def _equality(left: Any, right: Any, is_test: bool) -> sp.Basic | None:
    """That two values are equal, or None if Python's own test may be meant."""
    if isinstance(left, tuple | list) and isinstance(right, tuple | list) and len(left) == len(right):
        parts = [_equality(a, b, is_test) for a, b in zip(left, right, strict=True)]
        return sp.And(*parts) if all(part is not None for part in parts) else None
    if _is_formula(left) and _is_formula(right):
        return None if is_test and _are_real_variables(left, right) else sp.Eq(left, right)
    sides = [int(side) if isinstance(side, bool) else side for side in (left, right)]
    return sp.Eq(*sides) if all(_is_formula(side) or _is_constant(side) for side in sides) else None


def _members(value: object) -> list[object]:
    """SymPy's other sets answer `in` by value, or refuse."""
    is_pythons = isinstance(value, Collection) and not isinstance(value, sp.Basic | str)
    return list(value) if is_pythons or isinstance(value, sp.Tuple | sp.FiniteSet) else []  # type: ignore[call-overload]


def _is_constant(value: object) -> bool:
    return isinstance(value, Number) or (isinstance(value, sp.Expr) and value.is_number)


def _are_real_variables(left: sp.Expr, right: sp.Expr) -> bool:
    """Whether to compare them is to ask which is which. Two counts, indices, entries or sites are compared by value."""
    are_variables = all(isinstance(getattr(side, "meaning", None), Variable) for side in (left, right))
    return are_variables and not (left.is_integer and right.is_integer)


def _is_formula(value: object) -> bool:
    return isinstance(value, sp.Expr) and not value.is_Matrix and is_ours(value)


def _has_formula(value: object) -> bool:
    """Whether it is a formula in declared variables, or a tuple or list with one."""
    if isinstance(value, tuple | list):
        return any(map(_has_formula, value))
    return isinstance(value, sp.Basic) and is_ours(value)


def _truth(formula: sp.Basic) -> bool:
    """To Python a formula or a compound condition is always true. A user who tests one means its value."""
    if is_users(sys._getframe(1)) and is_ours(formula) and not _is_never_zero(formula):
        raise _unseen("Python's if, not, and, or", formula)
    return True


def _is_never_zero(formula: sp.Basic) -> bool:
    """Of a matrix, a test can only ask whether it was given. SymPy does not know the domain of a variable."""
    variable = getattr(formula.args[0] if isinstance(formula, Coordinate) else formula, "meaning", None)
    if isinstance(variable, Variable) and not variable.domain.atoms and not variable.initial:
        least = t.number(variable.domain.low) if variable.domain.low else None
        return least is not None and (least > 0 or (least == 0 and variable.domain.low_open))
    return isinstance(formula, sp.Expr) and (formula.is_Matrix or formula.is_zero is False)


def _means_values(variable: sp.Expr, other: Any) -> bool:
    """Whether Python would call two things different that may be equal."""
    if isinstance(other, Number):
        return bool(variable.is_integer)
    return _is_formula(other) and variable != other and not _are_real_variables(variable, other)


def _refuse_comparing_values(kind: type, comparison: str) -> None:
    """No rewriting reaches `match`, a list's `count`, or a session. There a count would equal nothing but itself."""
    by_spelling = getattr(kind, comparison)

    def checked(variable: sp.Expr, other: object) -> object:
        if is_users(sys._getframe(1)) and _means_values(variable, other):
            raise _unseen("Python's ==, != and `match`", variable)
        return by_spelling(variable, other)

    setattr(kind, comparison, checked)


def refuse_settled_conditions() -> None:
    """Refuse a condition that Python would settle for a formula, or may have settled."""
    for kind in (sp.Expr, BooleanFunction, sp.Contains):
        kind.__bool__ = _truth
    for kind, comparison in product((Declared, RealNode), ("__eq__", "__ne__")):
        _refuse_comparing_values(kind, comparison)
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
    return any(_has_formula(values.get(name)) for name in (*code.co_names, *code.co_varnames, *code.co_freevars))
