"""Python's own arithmetic in a model file, which happens before SymPy sees a number.

Python makes 1.0 of 1 + 1e-20, and 0.004900000000000001 of 0.07**2. So each float of the file also carries the exact
number that it stands for, and that is what enters a formula.
"""

import ast
import operator
from collections.abc import Callable, Container
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from typing import Any

from workbench.language.guards.containers import refuse_ties_of_sets
from workbench.language.guards.floats import Computed, read_float
from workbench.language.guards.rewriting import stays_as_written
from workbench.syntax.errors import ModelError

COMPUTE, LITERAL, PLAIN = "__compute__", "__literal__", "__plain__"  # these functions' names in a model file
_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "FloorDiv": operator.floordiv,
    "Mod": operator.mod,
    "Pow": operator.pow,
    "BitAnd": operator.and_,
    "BitXor": operator.xor,
}
_IN_PLACE = {name: getattr(operator, f"i{each.__name__.rstrip('_')}") for name, each in _OPERATIONS.items()}
_LONGEST = 10_000  # bits of an exact number; those of a numerical loop would grow without end


class Watching(ast.NodeTransformer):
    """Sends each arithmetic operation through `compute`, and each float that is written through `literal`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        name = type(node.op).__name__
        return _call(node, COMPUTE, ast.Constant(name), node.left, node.right) if name in _OPERATIONS else node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return _call(node, LITERAL, node) if isinstance(node.value, float) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """`w /= 3` becomes an assignment, if to name its target twice does no harm."""
        name = type(node.op).__name__
        if name not in _OPERATIONS or any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(node.target)):
            return self.generic_visit(node)
        self.generic_visit(node)
        before = deepcopy(node.target)
        before.ctx = ast.Load()
        after = _call(node, COMPUTE, ast.Constant(name), before, node.value, ast.Constant(True))
        return ast.copy_location(ast.Assign([node.target], after), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """`type(2.5)` stays `float`."""
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("type"), [value]):
                node.args = [_call(node, PLAIN, value)]
        return node

    def visit(self, node: ast.AST) -> ast.AST:
        return node if stays_as_written(node) else super().visit(node)


def _call(place: ast.AST, function: str, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(function, ast.Load()), list(arguments), []), place)


def _methods(name: str) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """An operator and its reflection. What is no Python number answers for itself."""

    def forward(self: float, other: object) -> Any:
        return compute(name, self, other) if _is_number(other) else NotImplemented

    def reflected(self: float, other: object) -> Any:
        return compute(name, other, self) if _is_number(other) else NotImplemented

    return forward, reflected


class Watched(Computed):
    """Its operators keep the exact number wherever they are applied, as by `+=` and `sum`."""

    def __init__(self, number: object = 0) -> None:
        """`statistics.mean` makes a float of its inputs' type. That one stands for what a plain float would."""
        self.exact = _exact(float(self))

    __add__, __radd__ = _methods("Add")
    __sub__, __rsub__ = _methods("Sub")
    __mul__, __rmul__ = _methods("Mult")
    __truediv__, __rtruediv__ = _methods("Div")
    __floordiv__, __rfloordiv__ = _methods("FloorDiv")
    __mod__, __rmod__ = _methods("Mod")
    __pow__, __rpow__ = _methods("Pow")

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def as_integer_ratio(self) -> tuple[int, int]:
        """So Fraction(0.1) is 1/10."""
        return (float(self) if self.exact is None else self.exact).as_integer_ratio()

    def __neg__(self) -> float:
        return _watched(-float(self), self.exact and -self.exact)

    def __pos__(self) -> float:
        return self

    def __abs__(self) -> float:
        return _watched(abs(float(self)), self.exact and abs(self.exact))


def _watched(number: float, exact: Fraction | None) -> Watched:
    watched = float.__new__(Watched, number)
    watched.exact = exact
    return watched


def _is_number(value: object) -> bool:
    """NumPy's floats keep their own arithmetic."""
    return type(value) in (int, bool, float, Fraction, Watched)


def _exact(number: float | Fraction, written: bool = False) -> Fraction | None:
    if isinstance(number, Watched):
        return number.exact
    with suppress(ModelError):
        return read_float(number, written) if isinstance(number, float) else Fraction(number)
    return None


def literal(literals: Container[float], number: float) -> float:
    """`literals` are the floats of the source whose digits Python has kept."""
    return _watched(number, _exact(number, number in literals))


def plain(value: object) -> object:
    return float(value) if isinstance(value, Watched) else value


def compute(name: str, left: Any, right: Any, in_place: bool = False) -> Any:
    """What Python's operator gives. A float is the one nearest to the exact result, where that is known."""
    if not (_is_number(left) and _is_number(right)):
        refuse_ties_of_sets(left, right)
        return (_IN_PLACE if in_place else _OPERATIONS)[name](left, right)
    result = _OPERATIONS[name](*(float(each) if isinstance(each, float) else each for each in (left, right)))
    if not isinstance(result, float):
        return result
    a, b = _exact(left), _exact(right)
    if a is not None and b is not None:
        with suppress(ArithmeticError):  # the exact result may divide by 0, or lie beyond the floats
            exact = _power(a, b, result) if name == "Pow" else Fraction(_OPERATIONS[name](a, b))
            if exact is not None and _bits(exact) <= _LONGEST:
                return _watched(float(exact), exact)
    return _watched(result, None)


def _bits(number: Fraction) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def _power(base: Fraction, exponent: Fraction, rounded: float) -> Fraction | None:
    """A root is exact only if it is the decimal that Python has found."""
    if _bits(base) * max(abs(exponent.numerator), exponent.denominator) > _LONGEST:
        return None
    raised = base**exponent.numerator
    if exponent.denominator == 1:
        return raised
    root = _exact(rounded)
    return root if root is not None and root**exponent.denominator == raised else None
