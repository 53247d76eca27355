"""The joint density, and its integrals. Labels and partitions are enumerated; the rest goes to the quadrature rules."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import mul
from random import Random

from flint import arb, fmpq

from workbench.audit import proposals
from workbench.audit.joint.written_out import Share, World, is_zero
from workbench.audit.numbers import deferred
from workbench.audit.numbers.arithmetic import ONE, ZERO, Number, is_finite
from workbench.audit.numbers.deferred import Deferred, Value, bind, difference, product, total, unknown, unknowns
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.several_variables import Axis, integrate
from workbench.audit.spaces.expansion import Key
from workbench.syntax import terms as t
from workbench.syntax.spec import HALF_LINE, Law

Integrand = Callable[[World], Iterable[Value]]  # its summands
_PROBES = 3  # points at which an inner integral must have one value, to be taken for a constant
_MOST_ITEMS = 9  # of a partition that is enumerated


@cache
def seatings(items: int) -> list[tuple[int, ...]]:
    """Each set partition, as the block of each item."""
    if items > _MOST_ITEMS:
        raise Unsure("it takes too much work")
    if not items:
        return [()]
    return [(*old, block) for old in seatings(items - 1) for block in range(1, max(old, default=0) + 2)]


@dataclass
class Integrator:
    """Remembers its integrals, since most of them recur when one label changes."""

    effort: Effort
    known: dict[Hashable, Value] = field(default_factory=dict)

    def density(self, world: World, laws: Iterable[Law]) -> Value:
        """The product of these families. It is 0 outside a domain that uses a variable or an index."""
        laws, parts = list(laws), []
        for name in world.spec.in_order(name for law in laws for name in law.drawn):
            if not world.spec[name].labels and any(t.number(end) is None for end in world.spec[name].domain.terms):
                for key in world.keys(name):
                    value = world.values[key]
                    is_axis = isinstance(value, Deferred) and not value.arguments  # whose range is its domain
                    parts.append(ONE if is_axis else world.admits(key))
                    if is_zero(parts[-1]):
                        return ZERO
        for law in laws:
            parts.append(world(law.density))
            if is_zero(parts[-1]):
                return ZERO
            if law.normalize:
                parts.append(deferred.quotient(ONE, self.mass(world, law)))
        return product(parts)

    def mass(self, world: World, law: Law) -> Value:
        return self.over(world, law.drawn, lambda at: [at(law.density)])

    def marginal(self, world: World, laws: Sequence[Law], names: Collection[str], also: Sequence[Key] = ()) -> Number:
        """The density of these families, with some variables and some further keys integrated out."""
        return deferred.settled(self.over(world, names, lambda at: [self.density(at, laws)], also))

    def over(self, world: World, names: Collection[str], integrand: Integrand, also: Sequence[Key] = ()) -> Value:
        world = world.lacking({key for key in world.values if key[0] in names})
        partitions = [name for name in names if world.spec.is_partition(name)]
        others = [name for name in names if name not in partitions]
        worlds = _partitioned(world, partitions)
        return total(self._over_keys(seated, [*seated.keys(*others), *also], integrand) for seated in worlds)

    def _over_keys(self, world: World, keys: list[Key], integrand: Integrand) -> Value:
        spec = world.spec
        order = {variable.name: rank for rank, variable in enumerate(spec.variables)}
        drawing = {name: rank for rank, role in enumerate(spec.parents_first) for name in spec.laws[role].drawn}
        keys = sorted(keys, key=lambda key: (drawing[key[0]], order[key[0]]))
        labels = [key for key in keys if spec[key[0]].labels]
        results = []
        for chosen in world.tuples(spec[name].labels for name, _ in labels):
            labelled = world.having(dict(zip(labels, map(fmpq, chosen), strict=True)))
            at, axes, slope = _with_unknowns(labelled, [key for key in keys if key not in labels])
            results += [self._integral(product([slope, summand]), axes) for summand in integrand(at)]
        return total(results)

    def _integral(self, integrand: Value, axes: list[Axis]) -> Value:
        """The product of the integrals over each set of axes that some factors tie together."""
        parts = list(deferred.factors(integrand))
        if any(map(is_zero, parts)):
            return ZERO
        own = {axis.unknown for axis in axes}
        groups: list[frozenset[Deferred]] = []
        for tied in (*(unknowns(axis.unknown, axis.low, axis.high) for axis in axes), *map(unknowns, parts)):
            met = [group for group in groups if group & tied]
            groups = [group for group in groups if group not in met] + [(tied & own).union(*met)] * bool(tied & own)
        results = [part for part in parts if not unknowns(part) & own]
        for group in groups:
            tied_parts = [part for part in parts if unknowns(part) & group]
            results.append(self._remembered(tied_parts, [axis for axis in axes if axis.unknown in group]))
        return product(results)

    def _remembered(self, parts: list[Value], axes: list[Axis]) -> Value:
        form = _form(parts, axes, self.effort)
        if form not in self.known:
            self.known[form] = self._eliminated(parts, axes)
        return self.known[form]

    def _eliminated(self, parts: list[Value], axes: list[Axis]) -> Value:
        """The last axis first. Often that leaves a constant, as when it is a child of the others.

        A few probes stand for that, which is enough to confirm a claim. The careful look before an objection has none.
        """
        if len(axes) > 1 and not self.effort.careful:
            *earlier, last = axes
            inner = integrate(product(part for part in parts if last.unknown in unknowns(part)), [last], self.effort)
            constant = _constant_value(inner, earlier, self.effort)
            if constant is not None:
                rest = [part for part in parts if last.unknown not in unknowns(part)]
                return product([constant, self._integral(product(rest), earlier)])
        return integrate(product(parts), axes, self.effort)


def _partitioned(world: World, partitions: list[str]) -> Iterator[World]:
    """The world with each value of these partitions. One may be of the blocks of an earlier one."""
    if not partitions:
        yield world
        return
    first, *rest = world.spec.in_order(partitions)
    keys = world.keys(first)
    for blocks in seatings(len(keys)):
        world.effort.spend(100)
        yield from _partitioned(world.having(dict(zip(keys, map(fmpq, blocks), strict=True))), rest)


def _with_unknowns(world: World, keys: list[Key]) -> tuple[World, list[Axis], Value]:
    """An axis for each key, and the Jacobian. A simplex is broken like a stick, which separates a product of powers."""
    values, axes, slopes = dict(world.values), [], []
    world, left = replace(world, values=values), ONE
    for key in keys:
        name, place = key
        domain = world.spec[name].domain
        world.effort.spend(60)
        if domain.total and not domain.discrete:
            left = world.in_domain_of(key, domain.total) if place[-1] == 1 else left
            if world.is_determined(key):
                values[key] = left
                continue
            axes.append(Axis(share := unknown(), ZERO, ONE))
            slopes.append(left)
            values[key], left = Share(mul, (left, share)), Share(mul, (left, difference(ONE, share)))
        elif world.is_determined(key):
            _, values[key] = world.ends(key)
        else:
            members = [deferred.settled(world.in_domain_of(key, member)) for member in domain.values]
            axes.append(Axis(unknown(), *world.ends(key), domain.discrete, members, world.atoms(key)))
            values[key] = axes[-1].unknown
    return world, axes, product(slopes)


def _constant_value(inner: Value, axes: list[Axis], effort: Effort) -> Number | None:
    """The one value that it has at a few points of the axes, if it has."""
    if not unknowns(inner) <= {axis.unknown for axis in axes} or any(axis.discrete or axis.atoms for axis in axes):
        return None
    rng, seen = Random(0), list[arb]()
    for _ in range(_PROBES):
        point: dict[Deferred, Number] = {}
        for axis in axes:
            low, high = (None if end is None else bind(end, point, effort) for end in (axis.low, axis.high))
            if unknowns(low, high):
                return None
            point[axis.unknown] = proposals.ordinary(HALF_LINE, low, high, rng, lebesgue=True)
        seen.append(arb(bind(inner, point, effort)))
        if not (is_finite(seen[-1]) and seen[-1].overlaps(seen[0]) and seen[0].rad() < 1e-3 * abs(seen[0])):
            return None
    return seen[0]


def _form(parts: list[Value], axes: list[Axis], effort: Effort) -> Hashable:
    """The same for two integrals that differ only in which unknowns they use."""
    numbers: dict[Deferred, int] = {axis.unknown: number for number, axis in enumerate(axes)}
    operations: list[Hashable] = []

    def named(value: Value | None) -> Hashable:
        if isinstance(value, arb):
            return (value.mid().man_exp(), value.rad().man_exp()) if value.is_finite() else object()
        if not isinstance(value, Deferred):
            return str(value)
        if value not in numbers:
            operations.append((value.function, *map(named, value.arguments)) if value.arguments else value)
            numbers[value] = len(numbers)
        return numbers[value]

    ranges = [
        (named(axis.low), named(axis.high), axis.discrete, *map(named, (*axis.members, *axis.atoms))) for axis in axes
    ]
    results = tuple(map(named, parts))
    effort.spend(30 * len(operations))
    return (*ranges, results, *operations)
