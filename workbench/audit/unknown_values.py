"""Values of a law's unknown function V(n, k), for all n up to one index."""

from random import Random

from flint import fmpq

from workbench.audit.numbers.arithmetic import Number
from workbench.audit.numbers.deferred import settled
from workbench.audit.spaces.expansion import Assignment, applied
from workbench.syntax import terms as t
from workbench.syntax.spec import Law
from workbench.syntax.terms import Term
from workbench.syntax.unknown_functions import UnknownFunction

Sides = list[tuple[Number, Number]]


def _at(point: Assignment, formula: Term, items: int, blocks: int) -> Number:
    return settled(point(t.replace(formula, {t.ORDER: t.num(items), t.SIZE: t.num(blocks)})))


def with_values(
    point: Assignment, law: Law, function: UnknownFunction, formula: Term | None, rng: Random
) -> Assignment:
    """By the formula, if there is one. Else at random for the most items, and from there down by the recursion."""
    given, values = dict(law.given), dict[str, Number]()
    for items in range(point.index, 0, -1):
        for blocks in range(1, items + 1):
            rule = formula or (given.get(function.now) if items < point.index else None)
            value = _at(point.naming(**values), rule, items, blocks) if rule else fmpq(rng.randint(1, 99), 16)
            values[applied(function.name, items, blocks)] = value
    if formula is None and function.first in given:
        scale = settled(point(given[function.first])) / values[applied(function.name, 1, 1)]
        values = {name: scale * value for name, value in values.items()}
    return point.naming(**values)


def equations(point: Assignment, law: Law) -> Sides:
    """The two sides of each given equation, wherever the point has the values for them."""
    places = [(items, blocks) for items in range(1, point.index) for blocks in range(1, items + 1)]
    return [(_at(point, left, *place), _at(point, right, *place)) for left, right in law.given for place in places]
