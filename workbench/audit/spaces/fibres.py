"""Integrals of a density: over the whole domain, and over the points that project to one coarser point."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import product as cartesian

from flint import fmpq

from workbench.audit.numbers import arithmetic
from workbench.audit.numbers.arithmetic import ONE, ZERO
from workbench.audit.numbers.deferred import Value, apply, difference, product, settled, total, unknown
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.several_variables import Axis, integrate
from workbench.audit.spaces import combinatorics
from workbench.audit.spaces.coordinate_ranges import atoms, ends, indicator, is_determined, keys, values_of
from workbench.audit.spaces.expansion import Assignment, Key
from workbench.audit.spaces.quadratic_exponents import normal_entries, normal_integral
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import ADD, MAX, MIN

Integrand = Callable[[Assignment], Value]


def _axis(point: Assignment, name: str, low: Value | None, high: Value | None) -> Axis:
    domain = point.spec[name].domain
    return Axis(unknown(), low, high, domain.discrete, [point(member) for member in domain.values])


def over(point: Assignment, free: Sequence[Key], integrand: Integrand) -> Value:
    """The integral over these coordinates, each in its domain."""
    if "ranked" in point.spec.operators and (codes := [key for key in free if point.spec[key[0]].code == "ranking"]):
        others = [key for key in free if key not in codes]  # a subscript cannot be deferred, so each ranking is tried
        rankings = cartesian(*(map(fmpq, range(position)) for _, (position,) in codes))
        return total(over(point.having(dict(zip(codes, code, strict=True))), others, integrand) for code in rankings)
    if normal := normal_entries(point, free):  # too many for quadrature, so they are integrated in closed form
        others = [key for key in free if key not in normal]
        return over(point, others, lambda at: normal_integral(at, normal, integrand))
    axes, values = [], dict(point.values)
    for key in free:
        name, _ = key
        point = point.having(values)
        low, high = ends(point, key)
        if is_determined(point, key):
            values[key] = high
        else:
            axes.append(replace(_axis(point, name, low, high), atoms=atoms(point, key)))
            values[key] = axes[-1].unknown
    return integrate(integrand(point.having(values)), axes, point.effort)


def _listed(point: Assignment, names: Collection[str]) -> Key | None:
    return next(((name, ()) for name in names if combinatorics.is_listed(point.spec[name])), None)


def _sum_over_listed(point: Assignment, key: Key, numbers: Sequence[int], integrand: Integrand) -> Value:
    """Set partitions with the same block sizes, in the same order, have the same density."""
    if point.spec.listing:
        counts = Counter(numbers)
    else:
        partitions, first = combinatorics.set_partitions(point.index), dict[tuple[int, ...], int]()
        point.effort.spend(4 * len(numbers))
        counts = Counter(first.setdefault(tuple(map(len, partitions[number])), number) for number in numbers)
    return total(product([fmpq(count), integrand(point.having({key: fmpq(k)}))]) for k, count in counts.items())


def whole_integral(point: Assignment, names: Collection[str], integrand: Integrand) -> Value:
    """Over the domains of these variables."""
    if key := _listed(point, names):
        return _sum_over_listed(
            point, key, range(len(combinatorics.labels(point.spec.listing, point.index))), integrand
        )
    every = keys(point, names)
    alone = [key for key in every if is_determined(point, key) and point.index == 1]  # it has no axis to bound it
    return over(point, every, lambda at: within(at, alone, integrand))


def mass(point: Assignment, role: str) -> Value:
    law = point.spec.laws[role]
    return whole_integral(point, law.drawn, lambda at: at(law.density))


def within(point: Assignment, among: Sequence[Key], integrand: Integrand, totals: bool = True) -> Value:
    """The integrand where these coordinates lie in their domains, and 0 elsewhere."""
    inside = indicator(point, among, totals)
    if inside is ZERO or inside is ONE:
        return ZERO if inside is ZERO else integrand(point)
    return apply(arithmetic.choose, inside, integrand(point), ZERO)


def marginal(
    fine: Assignment, coarse: Assignment, names: Collection[str], integrand: Integrand, merging: bool = True
) -> Value:
    """Over the values of these variables that project to those of `coarse`. `fine` has the other variables."""
    if key := _listed(fine, names):
        images = combinatorics.images(fine.spec.listing, fine.index, coarse.index)
        fibre = [number for number, image in enumerate(images) if image == coarse.values[key]]
        return _sum_over_listed(fine, key, fibre, integrand)
    kept = values_of(coarse, names)
    fine, every = fine.having(kept), keys(fine, names)
    if merging and system_of(fine.spec).merges:
        return _merged_marginal(fine, coarse, names, integrand)
    checked = [key for key in every if key in kept or is_determined(fine, key)]
    return over(fine, [key for key in every if key not in kept], lambda at: within(at, checked, integrand))


def _merged_marginal(fine: Assignment, coarse: Assignment, names: Collection[str], integrand: Integrand) -> Value:
    vectors = [name for name in fine.spec.in_order(names) if fine.spec[name].shape == "vector"]
    for name in vectors:
        whole = fine.spec[name].domain.total
        if whole and fine(whole) != total(values_of(coarse, [name]).values()):
            return ZERO
    ways: list[tuple[Assignment, list[Axis]]] = [(fine, [])]
    for name in vectors:
        union = coarse.values[name, (coarse.index,)]
        ways = [(split, [*axes, axis]) for point, axes in ways for split, axis in _splits(point, name, union)]
    every = keys(fine, names)
    return total(integrate(within(point, every, integrand, totals=False), axes, fine.effort) for point, axes in ways)


def _splits(point: Assignment, name: str, union: Value) -> Iterator[tuple[Assignment, Axis]]:
    """The ways in which the last two blocks merge to `union`."""
    variable = point.spec[name]
    first, second = (name, (point.index - 1,)), (name, (point.index,))
    (low, high), (least, most) = (
        (ZERO, None) if variable.domain.total else ends(point, key) for key in (first, second)
    )
    if variable.merge == ADD:
        low = _tighter(arithmetic.maximum, low, None if most is None else difference(union, most))
        high = _tighter(arithmetic.minimum, high, None if least is None else difference(union, least))
        axis = _axis(point, name, low, high)
        if variable.domain.atoms:
            if atoms(point, first) != [ZERO] or (least, most) != (ZERO, None):
                raise Unsure("blocks are merged only with an atom at 0, their lower end")
            axis = replace(axis, members=[ZERO]) if union == 0 else replace(axis, atoms=[ZERO, settled(union)])
        yield point.having({first: axis.unknown, second: difference(union, axis.unknown)}), axis
        return
    if variable.merge not in (MAX, MIN) or variable.domain.total or variable.domain.atoms:
        raise Unsure("a drawn variable has a merge of its own")
    gap = fmpq(variable.domain.discrete)  # a tie is counted once
    ways = [(first, second, least, most, ZERO), (second, first, low, high, gap)]
    for extreme, other, low, high, margin in ways:
        if variable.domain.values:
            side = 1 if variable.merge == MAX else -1
            members = [
                member for member in map(point, variable.domain.values) if side * settled(difference(union, member)) > 0
            ]
            members += [] if margin else [union]
            if not members:
                continue
            axis = Axis(unknown(), ZERO, ZERO, True, members)
        elif variable.merge == MAX:
            axis = _axis(point, name, low, _tighter(arithmetic.minimum, high, difference(union, margin)))
        else:
            axis = _axis(point, name, _tighter(arithmetic.maximum, low, total([union, margin])), high)
        yield point.having({extreme: union, other: axis.unknown}), axis


def _tighter(choose: Callable[..., arithmetic.Number], own: Value | None, other: Value | None) -> Value | None:
    return own if other is None else other if own is None else apply(choose, own, other)
