"""Whether a position on an ordered plate stays in range, by trying each size up to twice the largest number used."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import floor, prod

from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.terms import Term

MOST_TRIALS = 50_000
_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: prod(parts),
    "max": max,
    "min": min,
    "abs": abs,
    "floor": floor,
    "eq": lambda left, right: int(left == right),
    "gt": lambda left, right: int(left > right),
    "ge": lambda left, right: int(left >= right),
    "if": lambda condition, then, otherwise: then if condition else otherwise,
    "pow": lambda base, exponent: Fraction(base) ** exponent,
}


def stray_size(
    spec: JointSpec, plate: str, position: Term, conditions: Sequence[Term], low: bool = True, high: bool = True
) -> int | None:
    """A size at which the position is not whole, or passes an end, although the conditions hold; else None."""
    if t.tag(position) in ("index", "item"):
        return None
    usable = [each for condition in conditions for each in t.factors(condition) if is_position(spec, each, plate)]
    unknowns = set(_elements(spec, position))
    for _ in usable:  # only the conditions that are linked to the position can help it
        unknowns.update(*(found for each in usable if (found := set(_elements(spec, each))) & unknowns))
    usable = [each for each in usable if set(_elements(spec, each)) <= unknowns]
    numbers = [abs(t.number(part) or Fraction(0)) for term in (position, *usable) for part in t.walk(term)]
    trials = 0
    for size in range(1, 2 * int(max(numbers, default=0)) + 4):
        trials += size ** len(unknowns)
        if trials > MOST_TRIALS:
            raise ModelError(f"a position on {plate} has numbers too large for it to be shown in range")
        for values in product(range(1, size + 1), repeat=len(unknowns)):
            at = {p.extent(plate): size, **dict(zip(unknowns, values, strict=True))}
            try:
                value = _value(position, at) if all(_value(each, at) for each in usable) else 1
            except ZeroDivisionError:
                return size
            if value % 1 or (low and value < 1) or (high and value > size):
                return size
    return None


def is_position(spec: JointSpec, term: Term, plate: str) -> bool:
    """Whether a term is arithmetic on numbers, the plate's size and its elements."""
    if t.tag(term) in ("index", "item"):
        return spec.sort_of(term) == plate
    if t.tag(term) == "num" or term == p.extent(plate):
        return True
    return t.tag(term) in _FUNCTIONS and all(is_position(spec, part, plate) for part in t.children(term))


def _elements(spec: JointSpec, term: Term) -> Iterator[Term]:
    if t.tag(term) in ("index", "item"):
        yield term
    else:
        for part in t.children(term):
            yield from _elements(spec, part)


def _value(term: Term, at: Mapping[Term, int]) -> int | Fraction:
    match term:
        case ("num", numerator, denominator):
            return numerator if denominator == 1 else Fraction(numerator, denominator)
    return at[term] if term in at else _FUNCTIONS[t.tag(term)](*(_value(part, at) for part in t.children(term)))
