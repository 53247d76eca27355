"""The SymPy nodes of the model language. SymPy's own Sum and Product capture and flatten, so they are not used."""

from collections.abc import Callable
from itertools import count
from typing import Any

import sympy
from sympy import Expr, MatrixExpr, MatrixSymbol, Symbol, sympify
from sympy.printing.precedence import PRECEDENCE

from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Domain, Spec, Variable
from workbench.syntax.terms import BINDERS, INDEX, Term

_serials = count()
_SYMBOLS = {
    "sum": r"\sum_{{i={0}}}^{{{1}}}", "prod": r"\prod_{{i={0}}}^{{{1}}}", "diag": r"\operatorname{{diag}}",
    "datasum": r"\sum_{{\mathrm{{data}}}}", "datamax": r"\max_{{\mathrm{{data}}}}",
    "datamin": r"\min_{{\mathrm{{data}}}}", "multigamma": r"\Gamma_{{{0}}}",
}  # fmt: skip


class Declared(Symbol):
    """A symbol that knows what it stands for. Two declarations are never equal, even under one name."""

    __slots__ = ("entry", "hides", "meaning", "needs", "owner", "serial", "whole")
    meaning: Variable | Term
    needs: set["Declared"]  # the declarations that its domain or its term uses
    hides: set["Declared"]  # those of its term, which SymPy cannot see; see `guards/hidden_parts.py`
    owner: Any  # its index system, if it has one
    serial: int
    entry: Expr  # only if it is short for an entry h[t] that is a vector or a matrix
    whole: Any  # what its user holds: itself, or the vector, matrix or table that it names

    def __new__(cls, name: str, meaning: Variable | Term, owner: Any = None, **assumptions: bool) -> "Declared":
        symbol = Symbol.__xnew__(cls, name, **assumptions)
        symbol.meaning, symbol.owner, symbol.serial = meaning, owner, next(_serials)
        symbol.needs, symbol.hides, symbol.whole = set(), set(), symbol
        return symbol

    def standing_for(self, parts: set["Declared"]) -> "Declared":
        """This symbol, noted as short for a formula in these declarations."""
        self.needs, self.hides = self.needs | parts, parts.union(*(part.hides for part in parts))
        return self

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.serial)

    def _has_matcher(self) -> Callable[[sympy.Basic], bool]:
        """What `has` looks for: this symbol, or one that is short for a formula in it."""
        return lambda part: isinstance(part, Declared) and (part is self or self in part.hides)

    def __copy__(self) -> "Declared":
        """A copy would be another declaration."""
        return self

    def __deepcopy__(self, _: object) -> "Declared":
        return self


def is_ours(*parts: sympy.Basic) -> bool:
    """Whether one of the expressions is written in the model language."""
    return any(part.has(Declared, RealNode) for part in parts)


def declared_with(symbols: set[Declared]) -> list[Declared]:
    """These declarations and all that they need, in the order in which they were made."""
    found, waiting = set(symbols), list(symbols)
    while waiting:
        fresh = waiting.pop().needs - found
        found |= fresh
        waiting += fresh
    return sorted(found, key=lambda symbol: symbol.serial)


class OnPlates:
    """What owns the declarations of a joint model. The code for those loads only when a plate is made."""

    record: Any  # the plate as plain data

    def as_domain(self, translate: Any) -> Domain:
        """The domain of a label."""
        raise NotImplementedError

    def spec_of(self, family: Any) -> Spec:
        """A family that uses plates, as a joint model."""
        raise NotImplementedError


class Axis:
    """What a side of a vector or a matrix runs over: the coordinates of an index system, or a `Dimension`."""

    size: Declared
    is_indexed = True  # whether a projection changes it


class RealNode(Expr):
    """A node whose value is a real number, which SymPy cannot compute.

    SymPy may put a number in place of any of its symbols, even its name or its vector, and then print it.
    """

    is_commutative = True
    is_real = True
    is_number = False


class Subscripted(RealNode):
    """An entry of a variable. Its arguments are the variable's symbol, and then the subscripts."""

    def _eval_is_integer(self) -> bool | None:
        return self.args[0].is_integer


class Coordinate(Subscripted):
    """x[index]."""

    def _sympystr(self, printer: Any) -> str:
        return "{}[{}]".format(*map(printer.doprint, self.args))

    def _latex(self, printer: Any, exp: str = "") -> str:
        return "{{{}}}_{{{}}}".format(*map(printer._print, self.args)) + (exp and f"^{{{exp}}}")


class Array(MatrixSymbol):
    """A vector, which is also a column, or a matrix."""

    def __init__(self, symbol: object, *_: object) -> None:
        if isinstance(symbol, Declared) and symbol.whole is symbol:
            symbol.whole = self

    def __getitem__(self, index: Any) -> Expr:
        if isinstance(self.args[0].meaning, Variable) and self.args[0].meaning.domain.axes:
            raise ModelError(f"{self.name} takes no subscripts: use products, trace(...) and dot(u, v)")
        if self.cols != 1:
            if isinstance(self.args[0].meaning, tuple):
                raise ModelError("a covariance given by a function takes no subscripts")
            if not (isinstance(index, tuple) and len(index) == 2 and index[0] == index[1]):
                raise ModelError(f"of the entries of {self.name}, only the diagonal, {self.name}[i, i], can be used")
            index = index[0]
        elif isinstance(index, tuple) and hasattr(self.args[0].owner, "pair"):
            index = self.args[0].owner.pair(*index)
        elif isinstance(index, tuple | slice):
            raise ModelError(f"{self.name} takes one subscript; for a quadratic form use dot(u, A * v)")
        return Coordinate(self.args[0], sympify(index, strict=True))

    def __iter__(self) -> Any:
        raise ModelError(f"{self.name} has no fixed length; use D.sum or D.prod")


def symbol_of(given: Any) -> Any:
    """The symbol that names a whole vector, matrix or table. Anything else stays as it is."""
    symbol = given.args[0] if isinstance(given, Array) else getattr(given, "symbol", None)
    return symbol if isinstance(symbol, Declared) else given


class Pieces(RealNode):
    """A Piecewise inside an operator. In a condition, SymPy would pull it out, and its i with it."""

    def _eval_is_integer(self) -> bool | None:
        return sympy.Piecewise(*self.args).is_integer

    def _sympystr(self, printer: Any) -> str:
        return printer._print(sympy.Piecewise(*self.args))

    _latex = _sympystr


class Within(RealNode):
    """Within(x, end, side) is 1 if x is on the right side of a "low" or "high" end, and 0 if not.

    In a density, x's domain may say so already. A claim about the end still needs this factor.
    """

    is_nonnegative = True

    def _sympystr(self, printer: Any) -> str:
        return f"[{printer._print(self.condition)}]"

    _latex = _sympystr

    @property
    def condition(self) -> sympy.Basic:
        x, end, side = self.args
        return x >= end if str(side) == "low" else x <= end

    @property
    def indicator(self) -> Expr:
        return sympy.Piecewise((1, self.condition), (0, True))


class Over(RealNode):
    """An operator with its own scope: Over(name, body, *limits), where `name` is the term's, such as "prod"."""

    def __new__(cls, name: Symbol, body: Expr, *limits: Expr) -> "Over":
        return super().__new__(cls, name, sealed(body), *limits)

    @property
    def hides(self) -> set[Declared]:
        """The i of its body, if it binds that."""
        name, body = self.args[:2]
        return {each for each in body.atoms(Declared) if each.meaning == INDEX} if str(name) in BINDERS else set()

    def _eval_is_integer(self) -> bool | None:
        return (self.args[0] != Symbol("multigamma") and self.args[1].is_integer) or None

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({', '.join(map(printer.doprint, self.args[1:]))})"

    def _latex(self, printer: Any) -> str:
        symbol = _SYMBOLS[self.args[0].name].format(*map(printer._print, self.args[2:]))
        return rf"\left({symbol} {printer.parenthesize(self.args[1], PRECEDENCE['Mul'], strict=True)}\right)"


def sealed(body: Expr) -> Expr:
    """The body, with each Piecewise hidden from SymPy."""
    return body.replace(sympy.Piecewise, Pieces) if body.has(sympy.Piecewise) else body


class MatrixOver(MatrixExpr):
    """The same with a matrix as its value: MatrixOver(name, body, rows, columns)."""

    def __new__(cls, name: Symbol, body: Expr, *shape: Expr) -> "MatrixOver":
        return super().__new__(cls, name, sealed(body), *shape)

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[2], self.args[3]

    hides, _sympystr, _latex = Over.hides, Over._sympystr, Over._latex


class Inner(RealNode):
    """dot(u, v)."""

    def _sympystr(self, printer: Any) -> str:
        return "dot({}, {})".format(*map(printer.doprint, self.args))

    def _latex(self, printer: Any) -> str:
        return r"\left\langle {}, {} \right\rangle".format(*map(printer._print, self.args))


def dot(left: MatrixExpr, right: MatrixExpr) -> Expr:
    """The inner product of two vectors."""
    if not all(isinstance(side, MatrixExpr) and side.cols == 1 for side in (left, right)):
        raise ModelError("dot takes two vectors")
    return Inner(left, right)


def multigamma(argument: Any, size: Declared) -> Expr:
    """The multivariate gamma function of dimension `D.size`, or of the size of a `Dimension`."""
    system = getattr(size, "owner", None)
    if system is None or size != system.size:
        raise ModelError("the second argument of multigamma is D.size, or the size of a Dimension")
    return Over(Symbol("multigamma"), sympify(argument, strict=True), size)


det, trace = sympy.det, sympy.trace
