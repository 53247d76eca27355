"""Python's own arithmetic on floats, which happens before SymPy sees a number.

Rounding usually leaves a long decimal, and `floats.py` refuses that. But 1 + 1e-20 is plain 1.0. So the arithmetic of
a model file is watched, and a result that only looks exact is marked. It is refused if it reaches a formula.
"""

import ast
import operator
from collections.abc import Callable
from fractions import Fraction
from math import isfinite
from typing import Any

from workbench.language.floats import Misleading, is_long

COMPUTE = "__compute__"  # the name of `compute` in a model file
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "Pow": operator.pow,
}
_LARGEST_POWER = 2000  # that is computed exactly, for the comparison


class Watching(ast.NodeTransformer):
    """Sends each arithmetic operation through `compute`. A literal float is multiplied by 1, to be watched too."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = type(node.op).__name__
        return _call(node, name, node.left, node.right) if name in _OPERATIONS else node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return _call(node, "Mult", ast.Constant(1), node) if isinstance(node.value, float) else node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        """A pattern can have no call."""
        return node


def _call(place: ast.AST, name: str, left: ast.expr, right: ast.expr) -> ast.AST:
    return ast.copy_location(ast.Call(ast.Name(COMPUTE, ast.Load()), [ast.Constant(name), left, right], []), place)


def _methods(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """The operator of a `Watched`, and its reflection. What is no Python number answers for itself."""

    def forward(self: float, other: object) -> Any:
        return compute(name, self, other) if _is_number(other) else NotImplemented

    def reflected(self: float, other: object) -> Any:
        return compute(name, other, self) if _is_number(other) else NotImplemented

    return forward, reflected


class Watched(float):
    """A float of a model file. Its operators are watched wherever they are applied, as by `+=` and `sum`."""

    __add__, __radd__ = _methods("Add")
    __sub__, __rsub__ = _methods("Sub")
    __mul__, __rmul__ = _methods("Mult")
    __truediv__, __rtruediv__ = _methods("Div")
    __pow__, __rpow__ = _methods("Pow")

    def __neg__(self) -> float:
        return type(self)(-float(self))

    def __pos__(self) -> float:
        return self

    def __abs__(self) -> float:
        return type(self)(abs(float(self)))


class _Marked(Watched, Misleading):
    """All that is computed from it is marked too."""


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Fraction)


def compute(name: str, left: Any, right: Any) -> Any:
    """What Python's operator gives."""
    if not (_is_number(left) and _is_number(right)):
        return _OPERATIONS[name](left, right)
    plain = [float(each) if isinstance(each, float) else each for each in (left, right)]
    result = _OPERATIONS[name](*plain)
    if not isinstance(result, float):
        return result
    is_marked = isinstance(left, Misleading) or isinstance(right, Misleading) or _only_looks_exact(name, result, *plain)
    return _Marked(result) if is_marked else Watched(result)


def _only_looks_exact(name: str, result: float, left: float, right: float) -> bool:
    """Whether the result is a short decimal, and not that of the decimals that the two numbers print as."""
    floats = [each for each in (result, left, right) if isinstance(each, float)]
    if not all(map(isfinite, floats)) or is_long(repr(result)):
        return False
    found, a, b = (Fraction(repr(each) if isinstance(each, float) else each) for each in (result, left, right))
    if any(is_long(repr(each)) for each in floats):  # its rounding may be undone, as in 1/3 * 3
        return _has_lost_one(name, found, a, b)
    if name != "Pow":
        return bool(found != _OPERATIONS[name](a, b))
    if max(abs(b.numerator), b.denominator) > _LARGEST_POWER:
        return a not in (0, 1, -1)
    return bool(found**b.denominator != a**b.numerator)


def _has_lost_one(name: str, found: Fraction, a: Fraction, b: Fraction) -> bool:
    """Whether one of two numbers was too small to leave a trace."""
    if not (a and b):
        return False
    if name in ("Add", "Sub"):
        return found in (a, b if name == "Add" else -b)
    return found == 0 or (name == "Pow" and found == 1 != abs(a))
