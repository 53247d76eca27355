"""A joint model's terms at given sizes and values, in exact and in ball arithmetic.

A real drawn variable is a small ball around its value. So whatever is decided holds on a neighbourhood, and
contradicts a claim about almost every value. At one of its atoms it is exact, since that point has a mass of its own.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import TypeAlias

from flint import arb, fmpq, fmpz

from workbench.kernel.failures import Unable, check_clock
from workbench.rules.joint.cases import new_block
from workbench.rules.joint.shares import values_of
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.statements import Point
from workbench.syntax.terms import Term

Number: TypeAlias = fmpq | arb
Place = tuple[int, ...]
BITS, RADIUS, LARGEST_SIZE, MOST_ENUMERATED, LONGEST_PRODUCT = 256, "1e-40", 200, 25_000, 2000
_OF_BALLS: dict[str, Callable[..., arb]] = {
    "loggamma": arb.lgamma,
    "besseli": lambda order, z: z.bessel_i(order),
    "besselk": lambda order, z: z.bessel_k(order),
    "expint": lambda order, z: z.expint(order),
    "lowergamma": lambda a, z: z.gamma_lower(a),
    "hyp1f1": lambda a, b, z: z.hypgeom_1f1(a, b),
    "hyp2f1": lambda a, b, c, z: z.hypgeom_2f1(a, b, c),
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "factorial": lambda k: (k + 1).gamma(),
    "rf": lambda a, k: (a + k).gamma() * a.rgamma(),
    "ff": lambda a, k: (a + 1).gamma() * (a + 1 - k).rgamma(),
    "binomial": lambda a, k: (a + 1).gamma() * (k + 1).rgamma() * (a + 1 - k).rgamma(),
    **{name: getattr(arb, name) for name in ("exp", "log", "gamma", "digamma", "cos", "sin", "atan", "erf", "zeta")},
}


def sign_of(number: Number) -> int:
    if not (number > 0 or number < 0 or number == 0):
        raise Unable("a sign could not be decided at the point")
    return int(number > 0) - int(number < 0)


def differ(left: Number, right: Number) -> bool:
    """Whether they surely differ."""
    return bool(left - right > 0 or left - right < 0)


@dataclass(frozen=True)
class World:
    """`sizes` has every plate but those of blocks, whose partitions' labels tell their sizes."""

    spec: JointSpec
    drawn: frozenset[str]
    sizes: Mapping[str, int]
    values: Mapping[tuple[str, Place], fmpq]

    def with_point(self, point: Point) -> "World":
        values = dict(self.values)
        for entry, value in point:
            found, number = p.as_item(entry), t.number(value)
            if found is None or number is None:
                raise Unable("a point gives numbers to entries")
            values[found.name, tuple(map(self.whole, found.subscripts))] = fmpq(number.numerator, number.denominator)
        return replace(self, values=values)

    def labels(self, partition: str) -> list[fmpq]:
        keys = ((partition, place) for place in self.places(self.spec[partition].plates))
        return [self.values[key] for key in keys if key in self.values]

    def size(self, plate: str) -> int:
        partition = self.spec.plate(plate).partition
        size = len(set(self.labels(partition))) if partition else self.sizes[plate]
        if not 1 <= size <= LARGEST_SIZE:
            raise Unable(f"the plate {plate} is empty, or too large")
        return size

    def places(self, plates: Iterable[str]) -> Iterator[Place]:
        return product(*(range(1, self.size(plate) + 1) for plate in plates))

    def require_in_domains(self, names: Iterable[str], absent: tuple[str, Place] | None = None) -> None:
        """These variables have values in their domains, but for the entry `absent`. No other entry has a value."""
        expected = [(name, place) for name in names for place in self.places(self.spec[name].plates)]
        if set(expected) - {absent} != set(self.values):
            raise Unable("the point does not have one value for each entry")
        for name, place in self.values:
            variable, value = self.spec[name], self.values[name, place]
            domain, at = variable.domain, dict(zip(variable.indices, place, strict=True))
            almost = self._is_spread(name, place)
            inside = variable.shape == "scalar" and (domain.kind != "integer" or value.q == 1)
            inside &= not domain.values or any(value == self(each) for each in domain.values)
            inside &= not domain.low or sign_of(value - self(domain.low, at)) >= (domain.low_open or almost)
            inside &= not domain.high or sign_of(self(domain.high, at) - value) >= (domain.high_open or almost)
            if domain.total and inside:
                row = (self.values[name, (*place[:-1], *last)] for last in self.places(variable.plates[-1:]))
                inside = sum(row) == self(domain.total, at)
            if not inside:
                raise Unable(f"the point lies outside the domain of {name}")

    def each_value(self, names: Iterable[str]) -> list["World"]:
        """The worlds with every possible value of these finite variables."""
        worlds = [self]
        for name in self.spec.in_order(names):
            worlds = [each for world in worlds for each in world._with_each(name, MOST_ENUMERATED // len(worlds))]
        return worlds

    def _with_each(self, name: str, most: int) -> Iterator["World"]:
        variable, rows = self.spec[name], list[tuple[fmpq, ...]]([()])
        places, is_partition = list(self.places(variable.plates)), self.spec.is_partition(name)
        for _ in places:
            if variable.labels:
                counts = [len(set(row)) + 1 if is_partition else self.size(variable.labels) for row in rows]
                rows = [(*row, fmpq(k + 1)) for row, count in zip(rows, counts, strict=True) for k in range(count)]
            else:
                rows = [(*row, self(value)) for row in rows for value in values_of(variable.domain)]
            if len(rows) > most:
                raise Unable("there are too many values to enumerate")
        for row in rows:
            yield replace(self, values={**self.values, **dict(zip(((name, at) for at in places), row, strict=True))})

    def whole(self, term: Term, at: Mapping[Term, int] | None = None) -> int:
        value = self(term, at)
        if not isinstance(value, fmpq) or value.q != 1:
            raise Unable("a subscript or a limit is not a whole number")
        return int(value.p)

    def __call__(self, term: Term, at: Mapping[Term, int] | None = None) -> Number:
        at = at or {}
        match term:
            case ("num", numerator, denominator):
                return fmpq(numerator, denominator)
            case ("add", *parts):
                return sum((self(part, at) for part in parts), fmpq(0))
            case ("mul", *parts):
                return prod((self(part, at) for part in parts), start=fmpq(1))
            case ("index", plate, _):
                return fmpq(self.size(plate) + 1 if term == new_block(plate) else at[term])
            case ("extent", plate):
                return fmpq(self.size(plate))
            case ("block_size", block):
                labels = self.labels(self.spec.plate(self.spec.sort_of(block)).partition)
                return fmpq(labels.count(self(block, at)) or 1)
            case ("if", condition, then, otherwise):
                return self(then if self.whole(condition, at) else otherwise, at)
            case ("pow", ("gamma" | "factorial" as name, argument), ("num", power, 1)) if power < 0:
                return _finite(arb(self(argument, at) + int(name == "factorial")).rgamma() ** -power)
        if found := p.as_item(term):
            return self._entry(found.name, tuple(self.whole(each, at) for each in found.subscripts))
        if fold := p.as_fold(term):
            check_clock()
            start, stop, *skipped = (self.whole(limit, at) for limit in fold.limits)
            places = [k for k in range(max(start, 1), min(stop, self.size(fold.plate)) + 1) if k not in skipped]
            each = (self(fold.body, {**at, fold.index: k}) for k in places)
            return sum(each, fmpq(0)) if fold.kind == "sum_over" else prod(each, start=fmpq(1))
        return _function(t.tag(term), *(self(part, at) for part in t.children(term)))

    def _entry(self, name: str, place: Place) -> Number:
        if (name, place) not in self.values:
            raise Unable(f"the point has no value for an entry of {name}")
        value = self.values[name, place]
        return arb(value) + arb(0, RADIUS) if self._is_spread(name, place) else value

    def _is_spread(self, name: str, place: Place) -> bool:
        """Whether the entry is drawn, and its value has no mass of its own."""
        variable = self.spec[name]
        if name not in self.drawn or variable.domain.discrete:
            return False
        at = dict(zip(variable.indices, place, strict=True))
        return not any(self(point, at) == self.values[name, place] for point in variable.domain.points)


def _function(name: str, *parts: Number) -> Number:
    count = parts[-1] if parts and isinstance(parts[-1], fmpq) and parts[-1].q == 1 else None
    match name, parts:
        case "pi", _:
            return arb.pi()
        case "eq" | "gt" | "ge", (left, right):
            return fmpq(int(sign_of(left - right) in {"eq": (0,), "gt": (1,), "ge": (0, 1)}[name]))
        case "max" | "min", (left, right):
            return left if (sign_of(left - right) > 0) == (name == "max") else right
        case "abs" | "sign", (value,):
            return value * sign_of(value) if name == "abs" else fmpq(sign_of(value))
        case "floor", (value,):
            below = value.floor() if isinstance(value, fmpq) else value.floor().unique_fmpz()
            return _finite(arb.nan()) if below is None else fmpq(below)
        case "pow", (base, exponent):
            if count is not None and abs(count) <= LONGEST_PRODUCT and (count >= 0 or sign_of(base)):
                whole = abs(int(count.p))
                power = base**whole if isinstance(base, fmpq) or whole > 8 else prod([base] * whole, start=fmpq(1))
                return _finite(power if count >= 0 else 1 / power)
            if sign_of(base) == 0 and sign_of(exponent) > 0:
                return fmpq(0)
            return _finite((arb(base).log() * exponent).exp())
        case "factorial", _ if count is not None and 0 <= count <= LONGEST_PRODUCT:
            return fmpq(fmpz.fac_ui(int(count.p)))
        case "rf" | "ff" | "binomial", (start, _) if count is not None and 0 <= count <= LONGEST_PRODUCT:
            whole = prod((start + (k if name == "rf" else -k) for k in range(int(count.p))), start=fmpq(1))
            return whole / fmpz.fac_ui(int(count.p)) if name == "binomial" else whole
    if name not in _OF_BALLS:
        raise Unable(f"{name} has no value at a point")
    return _finite(_OF_BALLS[name](*map(arb, parts)))


def _finite(number: Number) -> Number:
    if isinstance(number, arb) and not number.is_finite():
        raise Unable("a formula has no value at the point")
    return number
