"""Bounds on an integral, or a sum, by ball arithmetic on cells."""

from collections.abc import Callable
from heapq import heappop, heappush
from math import inf, prod

from flint import arb, ctx, fmpq

from workbench.kernel.failures import Unable, check_clock
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.balls import Balls
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.ratios import Ratio
from workbench.kernel.normal_form.values import Value

MOST_CELLS = 20_000
NARROWEST = 2**-20  # of a cell, as a share of the range
_TINY = arb(2) ** -1000  # bounds are kept between this and its reciprocal, since they are written as fractions
_SLACK = fmpq(1, 2**40)  # so that the bounds hold in a neighbourhood of the point


def enclose(integrand: Value, x: Value, low: Value, width: Value | None, cells: int) -> tuple[Ratio, Ratio | None]:
    """A lower bound, and if possible an upper one, on the integral of f >= 0 from `low` to `low + width`.

    A sum has no `width`, and one term in each cell.
    """
    atoms = x.algebra.atoms

    def at(ball: arb) -> arb:
        check_clock()
        return _by_factors(integrand, Balls(atoms, {x.atom.index: ball}))

    with ctx.workprec(64):
        start = Balls(atoms).value(low)
        if width is None:
            areas = [at(start + k) for k in range(cells)]
        else:
            length = Balls(atoms).value(width)
            areas = _halved(lambda a, b: at(start + length * arb(a).union(b)) * length * (arb(b) - a), cells)
        least = sum((area.lower() for area in areas if area > 0), arb(0))
        most = sum((area.upper() for area in areas), arb(0))
    if not _TINY < least < 1 / _TINY:
        raise Unable("the integral could not be enclosed", integrand)
    return Ratio.of(least.lower().fmpq() * (1 - _SLACK)), _above(most)


def _halved(area: Callable[[float, float], arb], cells: int) -> list[arb]:
    """The areas over cells that cover [0, 1]. The least certain one is halved, until it is too narrow."""

    def cell(a: float, b: float) -> tuple[float, float, float, arb]:
        ball = area(a, b)
        return 0 if b - a < NARROWEST else -float(ball.rad()) if ball.is_finite() else -inf, a, b, ball

    heap = [cell(0, 1)]
    while len(heap) < cells:
        _, a, b, _ = heappop(heap)
        heappush(heap, cell(a, (a + b) / 2))
        heappush(heap, cell((a + b) / 2, b))
    return [ball for *_, ball in heap]


def _by_factors(value: Value, balls: Balls) -> arb:
    """Enclose a value factor by factor. That is tighter than its expansion, and 1/gamma then has no pole."""
    lead, factors = value.ratio.factor()
    result = balls.value(Value(value.algebra, Ratio.of(lead), value.powers))
    for factor, count in factors.items():
        (atom, *_) = balls.atoms.of(factor.mask)
        reciprocal = atom.op == "gamma" and factor == atom.ratio and count < 0
        ball = balls.value(atom.args[0]).rgamma() if reciprocal else balls.ratio(factor) ** (1 if count > 0 else -1)
        result *= prod([ball] * abs(count))
    return result


def _above(ball: arb) -> Ratio | None:
    return Ratio.of(ball.upper().max(_TINY).upper().fmpq() * (1 + _SLACK)) if ball < 1 / _TINY else None


def tail_bound(function: Callable[[Value], Value], beyond: Value, edge: Value, other: Value) -> Ratio | None:
    """A bound on the integral of f > 0 past the `edge` of an enclosure, away from its `other` edge.

    `beyond` runs from 0 on. Each term of a sum must be at most 9/10 of the last, and an integrand must fall at least
    as fast as the distance to the power -3/2.
    """
    try:
        if beyond.is_integer:
            step = (edge - other) / beyond.algebra.magnitude(edge - other)
            falls = 9 - 10 * function(edge + step * (beyond + 1)) / function(edge + step * beyond)
            width = beyond.algebra.of(9)
        else:
            outside = function(edge + (edge - other) * beyond)
            falls = -3 - 2 * (1 + beyond) * slope(beyond.algebra.log(outside), beyond)
            width = 2 * beyond.algebra.magnitude(edge - other)
        bound = Balls(beyond.algebra.atoms).value(width * function(edge))
    except Unable:
        return None
    return _above(bound) if falls.sign == s.POSITIVE else None
