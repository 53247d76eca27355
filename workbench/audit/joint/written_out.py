"""A joint model written out at given sizes of its plates: its entries, their domains, and the values of its terms."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import ONE, ZERO, Number, Undefined
from workbench.audit.numbers.deferred import Deferred, Value, apply, difference, product, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.elimination import Matrix
from workbench.audit.spaces import coordinate_ranges
from workbench.audit.spaces.expansion import Assignment, Key, Place, Values, as_integer, product_of, total_of
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term

_NODE_COST = 24  # of an entry, an index or a step of a sum, in multiplications


class Share(Deferred):
    """A product of positive factors, so that its power is the product of their powers."""

    __slots__ = ()


@dataclass
class World(Assignment):
    """The place of a key has the entry's subscripts, and then those within a vector or a matrix of size `index`.

    A partition describes the items that have a label, and its blocks are numbered from 1 without gaps.
    """

    spec: JointSpec
    sizes: Mapping[str, int] = field(default_factory=dict)
    bound: dict[Term, int] = field(default_factory=dict)  # the element that each index stands for just now

    def having(self, values: Values) -> "World":
        return replace(self, values={**self.values, **values})

    def lacking(self, keys: Collection[Key]) -> "World":
        return replace(self, values={key: value for key, value in self.values.items() if key not in keys})

    def at(self, indices: Iterable[Term], elements: Iterable[int]) -> "World":
        return replace(self, bound=dict(zip(indices, elements, strict=False)))

    @property
    def _matrices(self) -> dict[Term, Matrix]:  # type: ignore[override]
        """None is kept, because its value changes with the indices."""
        return {}

    @cached_property
    def _seated(self) -> dict[str, list[int]]:
        """For each plate of blocks, the block of each item that has one."""
        partitions = {plate.partition: plate.name for plate in self.spec.plates if plate.partition}
        found: dict[str, list[int]] = {blocks: [] for blocks in partitions.values()}
        for (name, _), label in self.values.items() if partitions else ():
            if name in partitions:
                found[partitions[name]].append(as_integer(label))
        return found

    def extent(self, plate: str) -> int:
        return self.sizes[plate] if plate in self.sizes else max(self._seated[plate], default=0)

    def tuples(self, plates: Iterable[str]) -> Iterator[tuple[int, ...]]:
        return itertools.product(*(range(1, self.extent(plate) + 1) for plate in plates))

    def units(self, name: str) -> list[list[Key]]:
        """The keys of each thing that has a conditional of its own: an entry, a row, a vector or a matrix."""
        variable = self.spec[name]
        outer = variable.plates
        inner: list[tuple[int, ...]] = [()]
        if variable.has_rows:
            outer, inner = variable.plates[:-1], list(self.tuples(variable.plates[-1:]))
        elif variable.shape == "vector":
            inner = [(k,) for k in self.positions]
        elif variable.shape == "matrix":
            inner = [(j, k) for k in self.positions for j in self.positions if j <= k]
        return [[(name, (*place, *within)) for within in inner] for place in self.tuples(outer)]

    def keys(self, *names: str) -> list[Key]:
        return [key for name in names for unit in self.units(name) for key in unit]

    def is_determined(self, key: Key) -> bool:
        """Whether it is the last of those that have a total."""
        name, place = key
        variable = self.spec[name]
        if variable.domain.total is None:
            return False
        return place[-1] == (self.extent(variable.plates[-1]) if variable.has_rows else self.index)

    def in_domain_of(self, key: Key, term: Term) -> Value:
        """The value of an end, a total or a member of the key's domain."""
        name, place = key
        if t.tag(term) == "num":
            return self(term)
        return self.at(self.spec[name].indices, place)(term, place[-1] if place else None)

    def ends(self, key: Key) -> tuple[Value | None, Value | None]:
        """Of one key, given the earlier ones of its unit. None is infinite."""
        name, place = key
        variable = self.spec[name]
        domain = variable.domain
        if variable.shape == "matrix":
            own = {(name, at[-2:]): v for (of, at), v in self.values.items() if (of, at[:-2]) == (name, place[:-2])}
            return coordinate_ranges.ends(Assignment(self.spec, self.index, self.effort, own), (name, place[-2:]))
        if domain.total:
            earlier = [self.values[name, (*place[:-1], k)] for k in range(1, place[-1])]
            return ZERO, difference(self.in_domain_of(key, domain.total), total(earlier))
        low, high = (None if end is None else self.in_domain_of(key, end) for end in (domain.low, domain.high))
        return low, high

    def atoms(self, key: Key) -> list[Number]:
        """The values of a real entry that have a mass of their own, each once."""
        found: list[Number] = []
        for value in (self.in_domain_of(key, point) for point in self.spec[key[0]].domain.points):
            if not isinstance(value, fmpq):
                raise Unsure("an atom is not known exactly")
            if value not in found and self.having({key: value}).admits(key) == 1:
                found.append(value)
        return found

    def admits(self, key: Key) -> Value:
        """1 if the key's value lies in its domain, and else 0."""
        name, _ = key
        domain, value = self.spec[name].domain, self.values[key]
        if domain.values:
            return total(apply(arithmetic.equal, value, self.in_domain_of(key, each)) for each in domain.values)
        low, high = self.ends(key)
        conditions = coordinate_ranges.within_ends(domain, value, low, None if domain.total else high)
        return product(
            [*conditions, apply(coordinate_ranges.is_nearly, value, high) if self.is_determined(key) else ONE]
        )

    def factors(self, term: Term) -> Iterator[Value]:
        """The values of the factors of a product, those of a product over a plate one by one."""
        fold = p.as_fold(term)
        if fold and fold.kind == "prod_over":
            for element in self._elements(fold, None):
                yield from self.at((*self.bound, fold.index), (*self.bound.values(), element)).factors(fold.body)
        elif t.tag(term) == "mul" and self.spec.system == "None":  # else its factors may be matrices
            for part in t.children(term):
                yield from self.factors(part)
        else:
            yield self(term)

    def _elements(self, fold: p.Fold, i: Place) -> list[int]:
        start, stop, *skipped = (self._position(limit, i) for limit in fold.limits)
        return [element for element in range(start, stop + 1) if element not in skipped]

    def _position(self, subscript: Term, i: Place) -> int:
        return self.bound.get(subscript) or super()._position(subscript, i)

    def _evaluate(self, term: Term, i: Place) -> Value | Matrix:
        self.effort.spend(_NODE_COST)
        match term:
            case ("item", name, *subscripts):
                return self._entry(name, tuple([self._position(subscript, i) for subscript in subscripts]))
            case ("index", _, _):
                return fmpq(self.bound[term])
            case ("extent", plate):
                return fmpq(self.extent(plate))
            case ("sum_over" | "prod_over", *_):
                return self._folded(term, i)
            case ("block_size", block):
                return fmpq(self._seated[self.spec.sort_of(block)].count(self._position(block, i)))
            case ("digamma", argument):
                return apply(_digamma, self(argument, i))
            case ("pow", entry, exponent) if t.tag(entry) == "item":
                return _power(self(entry, i), self(exponent, i))
        return super()._evaluate(term, i)

    def _folded(self, term: Term, i: Place) -> Value | Matrix:
        fold = p.as_fold(term)
        assert fold is not None
        outer, values = self.bound.get(fold.index, 0), []
        try:
            for element in self._elements(fold, i):
                self.bound[fold.index] = element
                values.append(self._evaluate(fold.body, i))
        finally:
            self.bound[fold.index] = outer
        return total_of(values) if fold.kind == "sum_over" else product_of(values)

    def _entry(self, name: str, place: tuple[int, ...]) -> Value | Matrix:
        variable = self.spec[name]
        if variable.shape != "matrix":
            return self._known((name, place))
        outer, inner = place[: len(variable.plates)], place[len(variable.plates) :]

        def cell(*ends: int) -> Value:
            return self._known((name, (*outer, min(ends), max(ends))))

        return cell(*inner) if inner else Matrix([[cell(j, k) for k in self.positions] for j in self.positions])

    def renumbered(self, plate: str, new: Mapping[int, int]) -> "World":
        """With some elements of a plate called by other numbers, both as subscripts and as labels."""
        values = {}
        for (name, place), value in self.values.items():
            is_label = self.spec[name].labels == plate
            label = fmpq(new.get(as_integer(value), as_integer(value))) if is_label else value
            axes = [axis for axis, own in enumerate(self.spec[name].plates) if own == plate]
            values[name, moved(place, axes, new)] = label
        return replace(self, values=values)


def moved(place: tuple[int, ...], axes: Collection[int], new: Mapping[int, int]) -> tuple[int, ...]:
    return tuple(new.get(element, element) if axis in axes else element for axis, element in enumerate(place))


def is_zero(value: Value) -> bool:
    return not isinstance(value, Deferred) and bool(value == 0)


def is_nonzero(value: Number) -> bool:
    if value == 0 or value > 0 or value < 0:
        return not value == 0  # noqa: SIM201 (a ball that is not 0 need not be known to differ from it)
    raise Unsure("a density could not be told from 0")


def _digamma(x: Number) -> Number:
    if x <= 0 and arithmetic.whole(x) is not None:
        raise Undefined("a pole of the digamma function")
    return arb(x).digamma()


def _power(base: Value, exponent: Value) -> Value:
    if isinstance(base, Share):
        return product(_power(part, exponent) for part in base.arguments)
    return ONE if is_zero(exponent) else apply(arithmetic.power, base, exponent)
