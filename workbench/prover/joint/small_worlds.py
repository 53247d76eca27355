"""Small sizes and simple values at which to look for a witness, the smallest first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from random import Random

from flint import arb, fmpq

from workbench.rules.joint.worlds import Place, World
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.statements import Point
from workbench.syntax.terms import Term

Values = dict[tuple[str, Place], fmpq]
MOST_SIZES, LARGEST_LANDMARK = 45, 60
AT_AN_ATOM = 0.4  # the chance that an entry with atoms is put at one
_STEPS = [fmpq(*pair) for pair in ((1, 1), (2, 1), (1, 2), (3, 1), (3, 2), (1, 3), (5, 2), (2, 3))]
_RARE_STEPS = [fmpq(1, 50), fmpq(1, 7), fmpq(7), fmpq(40)]


class Chance(Random):
    is_wide = False  # whether values far from 1 are tried too


def sizes_for(spec: JointSpec, formulas: Iterable[Term]) -> list[dict[str, int]]:
    """Small sizes by their total, and then those just past each number that a formula compares something with."""
    plates = [plate.name for plate in spec.plates if not plate.partition]
    largest = {0: 1, 1: 6, 2: 5}.get(len(plates), 3)
    found = sorted(
        product(range(1, largest + 1), repeat=len(plates)), key=lambda each: (sum(each), max(each, default=0))
    )
    found = found[:MOST_SIZES] + [(3,) * len(plates)]
    tests = [part for term in formulas for part in t.walk(term) if t.tag(part) in ("eq", "gt", "ge", "max", "min")]
    marks = {abs(int(number)) for test in tests for part in t.walk(test) if (number := t.number(part))}
    for size in sorted(
        {mark + step for mark in marks for step in (0, 1, 2) if largest < mark + step <= LARGEST_LANDMARK}
    ):
        found += [tuple(size if each == plate else other for each in plates) for plate in plates for other in (1, 2)]
    return [dict(zip(plates, each, strict=True)) for each in dict.fromkeys(found)]


def random_world(world: World, names: Iterable[str], random: Chance, absent: tuple[str, Place] | None = None) -> World:
    is_wide = random.is_wide
    for name in names:
        variable = world.spec[name]
        for place in list(world.places(variable.plates[: len(variable.unit_indices)])):
            if (name, place) != absent:
                world = replace(world, values={**world.values, **random_unit(world, name, place, random, is_wide)})
    return world


def random_unit(world: World, name: str, place: Place, random: Random, is_wide: bool = False) -> Values:
    variable = world.spec[name]
    domain, at = variable.domain, dict(zip(variable.indices, place, strict=False))
    if world.spec.is_partition(name):
        labels = world.labels(name)
        return {(name, place): random.choice([*labels, fmpq(len(set(labels)) + 1)])}
    if variable.has_rows:
        size, total = world.size(variable.plates[-1]), world(domain.total or t.ONE, at)
        weights = [fmpq(random.randint(1, 4)) for _ in range(size)]
        if domain.discrete:
            draws = [random.randrange(size) for _ in range(int(total.p))]
            weights = [fmpq(draws.count(k)) for k in range(size)]
        scale = 1 if domain.discrete else total / sum(weights)
        return {(name, (*place, k + 1)): weight * scale for k, weight in enumerate(weights)}
    if domain.values:
        return {(name, place): world(random.choice(domain.values))}
    if domain.atoms and random.random() < AT_AN_ATOM:
        return {(name, place): _rational(world(random.choice(domain.points), at))}
    low, high = (end and _rational(world(end, at)) for end in (domain.low, domain.high))
    step = random.choice(_STEPS + _RARE_STEPS * is_wide)
    if domain.discrete:
        first = int(low.ceil()) if low is not None else int(high.floor()) - 3 if high is not None else -2
        return {
            (name, place): fmpq(
                random.randint(first, int(high.floor()) if high is not None else first + 3 + 6 * is_wide)
            )
        }
    if low is not None and high is not None:
        return {(name, place): low + (high - low) * step / (1 + step)}
    return {
        (name, place): low + step
        if low is not None
        else high - step
        if high is not None
        else step * random.choice((1, -1))
    }


def _rational(number: fmpq | arb) -> fmpq:
    return (
        number if isinstance(number, fmpq) else fmpq(*Fraction(float(number)).limit_denominator(100).as_integer_ratio())
    )


def as_point(values: Values) -> Point:
    return tuple(
        (p.item(name, *map(t.num, place)), ("num", int(value.p), int(value.q)))
        for (name, place), value in values.items()
    )


def trials(
    spec: JointSpec, drawn: frozenset[str], formulas: Iterable[Term], count: int
) -> Iterator[tuple[World, Chance]]:
    """Empty worlds of growing sizes, each so many times, with a source of chance that is the same in every run."""
    random, all_sizes = Chance(0), sizes_for(spec, formulas)
    for sizes in all_sizes:
        for trial in range(count * max(1, 8 // len(all_sizes))):
            random.is_wide = trial % count >= count - 2
            yield World(spec, drawn, sizes, {}), random
