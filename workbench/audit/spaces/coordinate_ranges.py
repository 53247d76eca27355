"""The coordinates of variables at one index: where each ranges, and what a projection makes of them."""

from collections.abc import Collection
from dataclasses import replace
from itertools import product as cartesian

from flint import arb, fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import NAN, ONE, ZERO, Number
from workbench.audit.numbers.deferred import Deferred, Value, apply, difference, product, total
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.elimination import Matrix, dot
from workbench.audit.spaces import combinatorics
from workbench.audit.spaces.expansion import Assignment, Key, Values, as_integer
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Domain


def keys(point: Assignment, names: Collection[str]) -> list[Key]:
    """Of the variables' coordinates, in an order in which each domain uses earlier ones only."""
    found: list[Key] = []
    for variable in point.spec.variables:
        if variable.name not in names:
            continue
        if variable.shape == "scalar" or combinatorics.is_listed(variable):
            found.append((variable.name, ()))
        elif variable.domain.axes:
            places = cartesian(*map(point.along, reversed(variable.domain.axes)))  # column by column
            is_real = variable.domain.kind == "real"
            found += [(variable.name, place[::-1]) for place in places if is_real or place[1] <= place[0]]
        elif variable.shape == "matrix":
            gap = int(variable.domain.kind == "correlation")  # its diagonal is not free
            found += [(variable.name, (j, k)) for k in point.positions for j in point.positions if j + gap <= k]
        else:
            positions = range(1, point.index + 1) if variable.code == "vertices" else point.positions
            found += [(variable.name, (k,)) for k in positions if k >= variable.start]
    return found


def values_of(point: Assignment, names: Collection[str]) -> dict[Key, Value]:
    return {key: point.values[key] for key in keys(point, names)}


def is_determined(point: Assignment, key: Key) -> bool:
    """Whether it is the last coordinate of a vector with a total."""
    name, place = key
    return point.spec[name].domain.total is not None and place == (point.positions[-1],)


def ends(point: Assignment, key: Key) -> tuple[Value | None, Value | None]:
    """Of one coordinate, given the earlier ones. None is infinite."""
    name, place = key
    variable = point.spec[name]
    domain = variable.domain
    if combinatorics.is_listed(variable):
        return ZERO, fmpq(len(combinatorics.labels(point.spec.listing, point.index)) - 1)
    if domain.kind == "correlation":
        return _range_of_correlation(point, name, *place)
    if domain.axes and domain.kind == "real":
        return None, None
    if variable.shape == "matrix":
        return _least_entry(point, name, *place), None
    if domain.total:
        earlier = [point.values[name, (k,)] for k in range(point.positions.start, place[0])]
        return ZERO, difference(point(domain.total), total(earlier))
    return domain.low and point(domain.low, *place), domain.high and point(domain.high, *place)


def atoms(point: Assignment, key: Key) -> list[Number]:
    """The values of a real coordinate that have a mass of their own, each once."""
    name, place = key
    found: list[Number] = []
    for term in point.spec[name].domain.points:
        value = point(term, *place)
        if not isinstance(value, fmpq):
            raise Unsure("an atom is not known exactly")
        if value not in found and is_inside(point.having({key: value}), key):
            found.append(value)
    return found


def _least_entry(point: Assignment, name: str, row: int, column: int) -> Value | None:
    """A matrix stays positive definite as long as the Schur complement of each new diagonal entry is positive."""
    earlier = range(point.positions.start, column)
    if row < column or not earlier:
        return None if row < column else ZERO
    point.effort.spend(10 * len(earlier) ** 3)
    side = [point.values[name, (j, column)] for j in earlier]
    corner = Matrix([[point.values[name, (min(j, k), max(j, k))] for k in earlier] for j in earlier])
    return dot(side, (corner.inverse() @ Matrix([[entry] for entry in side])).entries)


def _range_of_correlation(point: Assignment, name: str, row: int, column: int) -> tuple[Value, Value]:
    """Given the earlier coordinates, the partial correlation of the two lies between -1 and 1."""
    earlier = range(point.positions.start, row)
    if not earlier:
        return -ONE, ONE
    point.effort.spend(10 * len(earlier) ** 3)
    inverse = Matrix([[point.entry(name, j, k) for k in earlier] for j in earlier]).inverse()
    first, second = ([point.entry(name, j, k) for j in earlier] for k in (row, column))

    def explained(left: list[Value], right: list[Value]) -> Value:
        return dot(left, (inverse @ Matrix([[entry] for entry in right])).entries)

    variances = product(difference(ONE, explained(side, side)) for side in (first, second))
    centre, radius = explained(first, second), apply(arithmetic.power, variances, fmpq(1, 2))
    return difference(centre, radius), total([centre, radius])


def _is_whole(x: Number) -> Number:
    return ONE if arithmetic.whole(x) is not None else NAN if arb(x).contains_integer() else ZERO


def is_nearly(a: Number, b: Number) -> Number:
    """A total that is computed in balls is never met exactly."""
    gap = a - b
    return ONE if isinstance(gap, arb) and gap.contains(0) and gap.rad() < 1e-30 else arithmetic.equal(a, b)


def admits(point: Assignment, key: Key, totals: bool = True) -> Value:
    """1 if a coordinate lies in its domain, and else 0. Without `totals`, a vector need not add up to its own."""
    name, _ = key
    domain, value = point.spec[name].domain, point.values[key]
    if domain.values:
        return total(apply(arithmetic.equal, value, point(member)) for member in domain.values)
    conditions = within_ends(domain, value, *((ZERO, None) if domain.total else ends(point, key)))
    if totals and domain.total and is_determined(point, key):
        conditions.append(apply(is_nearly, value, ends(point, key)[1]))
    return product(conditions)


def within_ends(domain: Domain, value: Value, low: Value | None, high: Value | None) -> list[Value]:
    """Conditions that are each 1 if the value lies between the ends, and is whole where the domain asks for that."""
    conditions: list[Value] = [_is_whole(value)] if domain.discrete and not isinstance(value, Deferred) else []
    if low is not None:
        is_open = domain.low_open or domain.kind in ("definite", "correlation")
        conditions.append(apply(arithmetic.greater if is_open else arithmetic.at_least, value, low))
    if high is not None:
        conditions.append(apply(arithmetic.greater if domain.high_open else arithmetic.at_least, high, value))
    return conditions


def is_inside(point: Assignment, key: Key) -> bool:
    admitted = admits(point, key)
    if admitted is ONE:
        return True
    if not arithmetic.is_finite(admitted):
        raise Unsure("a value cannot be told from an end of its domain")
    return bool(admitted == 1)


def outside(point: Assignment, names: Collection[str]) -> Key | None:
    """The first coordinate that lies outside its domain, if there is one."""
    return next((key for key in keys(point, names) if not is_inside(point, key)), None)


def indicator(point: Assignment, among: Collection[Key], totals: bool = True) -> Value:
    """1 if these coordinates lie in their domains, and else 0."""
    conditions = []
    for key in among:
        conditions.append(admits(point, key, totals))
        if not isinstance(conditions[-1], Deferred) and conditions[-1] == 0:
            return ZERO
    return product(conditions)


def density(point: Assignment, role: str) -> Number:
    """It is 0 outside the domain."""
    law = point.spec.laws[role]
    return ZERO if outside(point, law.drawn) else point(law.density)


def merged(point: Assignment, name: str, first: Value, second: Value) -> Value:
    return point.naming(u=first, v=second)(point.spec[name].merge)


def projected(point: Assignment, index: int, merging: bool = True) -> Assignment:
    """All the values, at a coarser index. Without `merging`, the last blocks of a partition are deleted instead."""
    merges = merging and system_of(point.spec).merges
    if merges and index < point.index - 1:
        return projected(projected(point, point.index - 1), index)
    coarse = replace(point, index=index, values={})
    sized = replace(point, index=index) if any(variable.domain.axes for variable in point.spec.variables) else coarse

    def images(fine: Values) -> Values:
        values = {key: fine[key] for key in keys(sized, {name for name, _ in fine}) if key in fine}
        for (name, place), value in values.items():
            if combinatorics.is_listed(point.spec[name]):
                values[name, place] = fmpq(
                    combinatorics.images(point.spec.listing, point.index, index)[as_integer(value)]
                )
            elif merges and place == (index,):
                values[name, place] = merged(point.having(fine), name, value, fine[name, (point.index,)])
        return values

    return replace(coarse, values=images(point.values), sample=[images(each) for each in point.sample])
