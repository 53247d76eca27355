"""Plates, and the variables, sums and products that live on them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from numbers import Number
from typing import Any

from sympy import Basic, Expr, MatrixExpr, Symbol, sympify
from sympy.printing.precedence import PRECEDENCE

from workbench.language.domains import read_domain
from workbench.language.guards.callers import is_users
from workbench.language.guards.ties import has_point_masses, means_values
from workbench.language.joint.assembling import Member, joint_spec
from workbench.language.models import Family, declaration
from workbench.language.symbols import Array, Declared, OnPlates, RealNode, Subscripted, sealed, symbol_of
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import model as data
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.from_pairs import blocks_of, partition_variable
from workbench.syntax.joint.model import JointSpec, JointVariable
from workbench.syntax.spec import Domain, Variable
from workbench.syntax.terms import Term

_numbers = count(1000)  # of fresh indices; a finished formula is numbered anew


class Entry(Subscripted):
    """x[n], P[j, k] or z.sizes[b]."""

    def as_term(self, read: Callable[[Basic], Term]) -> Term:
        head, *subscripts = map(read, self.args)
        return p.block_size(*subscripts) if t.tag(head) == "extent" else p.item(t.name_of(head), *subscripts)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}[{', '.join(map(printer.doprint, self.args[1:]))}]"

    def _latex(self, printer: Any, exp: str = "") -> str:
        head, *subscripts = map(printer._print, self.args)
        return f"{{{head}}}_{{{', '.join(subscripts)}}}" + (exp and f"^{{{exp}}}")


class OverPlate(RealNode):
    """OverPlate("sum" or "prod", index, body, start, stop, *skipped)."""

    @property
    def hides(self) -> set[Declared]:
        """The index that it binds."""
        return {self.args[1]}

    def _eval_is_integer(self) -> bool | None:
        return self.args[2].is_integer or None

    def as_term(self, read: Callable[[Basic], Term]) -> Term:
        return t.node(f"{self.args[0].name}_over", *map(read, self.args[1:]))

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({', '.join(map(printer.doprint, self.args[1:]))})"

    def _latex(self, printer: Any) -> str:
        index, start, stop, *skipped = map(printer._print, (self.args[1], *self.args[3:]))
        below = ", ".join([f"{index}={start}", *(rf"{index} \ne {each}" for each in skipped)])
        body = printer.parenthesize(self.args[2], PRECEDENCE["Mul"], strict=True)
        return rf"\left(\{self.args[0].name}_{{{below}}}^{{{stop}}} {body}\right)"


class Plate(OnPlates):
    """A finite set of any size from 1. `i` is its index. If it is `ordered`, its elements are the numbers 1..size."""

    def __init__(self, name: str, ordered: bool = False) -> None:
        if not isinstance(name, str) or not name.strip():
            raise ModelError("a plate's name is a non-empty string")
        self.name, self.record = name, data.Plate(name, bool(ordered))
        self.size = Declared(name, p.extent(name), self, integer=True, positive=True)
        self.i = self.index(0)

    def __repr__(self) -> str:
        return f"Plate({self.name!r})"

    def index(self, number: int | None = None) -> Declared:
        """An index of this plate: by default, one that nothing else uses."""
        meaning = p.index(self.name, next(_numbers) if number is None else number)
        symbol = Declared(self.name[0].lower(), meaning, self, integer=True, positive=True)
        symbol.needs = {self.size}
        return symbol

    def vector(self, name: str, domain: Any) -> "Table":
        """One value for each element. With a plate as the domain, each value is a label."""
        return array(name, domain, self)

    def each(self, value: Any) -> "Table":
        """A copy for each element of a variable made by scalar(...), D.vector(...) or D.matrix(...)."""
        inner = declaration(value)
        assert isinstance(inner.meaning, Variable)
        on_plate = replace(JointVariable(**vars(inner.meaning)), plates=(self.name,))
        symbol = Declared(inner.name, on_plate, self, **{"integer" if inner.is_integer else "real": True})
        symbol.needs = {self.size, *inner.needs, *([value.rows] if isinstance(value, Array) else [])}
        return Table(symbol, (self,), value if isinstance(value, Array) else None)

    def partition(self, name: str) -> "Partition":
        """A set partition of the elements."""
        blocks = Plate(blocks_of(name))
        blocks.record = replace(blocks.record, partition=name)
        symbol = Declared(name, partition_variable(name, self.name), self, integer=True)
        symbol.needs, blocks.size.needs = {self.size, blocks.size}, {symbol}
        sizes = Declared(f"{name}.sizes", p.extent(blocks.name), blocks, integer=True)
        sizes.needs = {blocks.size}
        return Partition(symbol, (self,), None, blocks, Table(sizes, (blocks,), None))

    def sum(self, body: Any, start: Any = 1, stop: Any = None, but: Any = None) -> Expr:
        """The sum of a formula in `i`, or of a function of a fresh index. `but` leaves one element out."""
        return self._over("sum", body, start, stop, but)

    def prod(self, body: Any, start: Any = 1, stop: Any = None, but: Any = None) -> Expr:
        """The product, as for `sum`."""
        return self._over("prod", body, start, stop, but)

    def _over(self, name: str, body: Any, start: Any, stop: Any, but: Any) -> Expr:
        index = self.i
        if callable(body) and not isinstance(body, Basic):
            index = self.index()
            body = body(index)
        if isinstance(body, Table | MatrixExpr):
            raise ModelError(f"{self.name}.{name} takes a formula for one number, such as x[n], not a whole variable")
        skipped = [] if but is None else but if isinstance(but, tuple | list) else [but]
        parts = (body, start, self.size if stop is None else stop, *skipped)
        return OverPlate(Symbol(name), index, *(sealed(sympify(part, strict=True)) for part in parts))

    def as_domain(self, translate: Translator) -> Domain:
        return Domain("label", t.ONE, translate(self.size))

    def spec_of(self, family: Family) -> JointSpec:
        return joint_spec([family.law], family.used)


@dataclass(frozen=True, eq=False)
class Table:
    """A variable with an entry for each tuple of elements of its plates. Each entry is `like` a vector or matrix."""

    symbol: Declared
    plates: tuple[Plate, ...]
    like: Array | None

    def __post_init__(self) -> None:
        self.symbol.whole = self

    def __repr__(self) -> str:
        return self.symbol.name

    def __getitem__(self, subscripts: Any) -> Any:
        given = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        if len(given) != len(self.plates) or any(isinstance(each, slice | Table | Plate) for each in given):
            plates = ", ".join(plate.name for plate in self.plates)
            raise ModelError(f"{self} takes one index or label for each of its plates: {plates}")
        entry = Entry(self.symbol, *(sealed(sympify(each, strict=True)) for each in given))
        if self.like is not None and entry not in self._arrays:
            self._arrays[entry] = self._array_at(entry, self.like)
        return self._arrays.get(entry, entry)

    @cached_property
    def _arrays(self) -> dict[Entry, Array]:
        """Those made so far, so that h[t] is the same symbol each time."""
        return {}

    def _array_at(self, entry: Entry, like: Array) -> Array:
        translate, variable = Translator(), declaration(like).meaning
        assert isinstance(variable, Variable)
        place = p.Item(variable.name, tuple(map(translate, entry.args[1:])))
        member = Member(f"{variable.name}#{next(_numbers)}", variable.shape, variable.domain, place=place)
        symbol = Declared(str(entry), member, like.rows.owner, real=True)
        symbol.entry = entry
        return Array(symbol.standing_for({self.symbol, *translate.used}), *like.shape)

    def __eq__(self, other: object) -> bool:
        """Whether it is the same variable. To compare it with a value that it may take is to forget the subscript."""
        if isinstance(other, Number):
            is_by_value = has_point_masses(self.symbol)
        else:
            caller = sys._getframe(1)
            is_by_value = is_users(caller) and means_values(self.symbol, symbol_of(other), caller)
        if is_by_value:
            self._sympy_()
        return self is other

    def __bool__(self) -> bool:
        """Whether it was given. To test labels or counts is to forget the subscript."""
        if is_users(sys._getframe(1)) and has_point_masses(self.symbol):
            self._sympy_()
        return True

    __hash__ = object.__hash__

    def __iter__(self) -> Any:
        raise ModelError(f"{self} has no fixed length; use {self.plates[0].name}.sum or {self.plates[0].name}.prod")

    def _sympy_(self) -> Expr:
        raise ModelError(f"{self} needs subscripts here: a formula is written in entries, such as {self}[n]")


@dataclass(frozen=True, repr=False, eq=False)
class Partition(Table):
    """z[n] is the block of item n, `blocks` is the plate of blocks, and `sizes[b]` the number of items in block b."""

    blocks: Plate
    sizes: Table


def array(name: str, domain: Any, *plates: Plate) -> Table:
    """One value for each tuple of elements of the plates. A `Simplex` runs along the last of them."""
    if not isinstance(name, str) or not name.strip():
        raise ModelError("a variable's name is a non-empty string")
    if not plates or not all(isinstance(plate, Plate) for plate in plates):
        raise ModelError(f"{name}: array takes a name, a domain and one or more plates")
    translate, names = Translator(), tuple(plate.name for plate in plates)
    variable = JointVariable(name, "scalar", read_domain(domain, translate), plates=names)
    for plate in (plate for plate in plates if plate.i in translate.used and plates.count(plate) > 1):
        raise ModelError(f"the domain of {name} uses {plate.name}.i, which could mean either of two subscripts")
    kind = "integer" if variable.domain.kind in ("integer", "label") else "real"
    symbol = Declared(name, variable, plates[0], **{kind: True})
    symbol.needs = translate.used | {plate.size for plate in plates}
    return Table(symbol, plates, None)
