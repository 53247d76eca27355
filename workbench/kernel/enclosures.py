"""Bounds on an integral, or a sum, by ball arithmetic on cells of equal width."""

from collections.abc import Callable

from flint import arb, ctx, fmpq

from workbench.kernel import signs as s
from workbench.kernel.balls import Balls
from workbench.kernel.derivatives import slope
from workbench.kernel.errors import Unable, check_clock
from workbench.kernel.ratios import Ratio
from workbench.kernel.values import Value

MOST_CELLS = 20_000
_SLACK = fmpq(1, 2**40)  # so that the bounds hold in a neighbourhood of the point


def enclose(integrand: Value, x: Value, low: Value, width: Value | None, cells: int) -> tuple[Ratio, Ratio | None]:
    """Of f >= 0 from `low` on; a sum has no `width`, and one term in each cell. An upper bound may be lacking."""
    atoms = x.algebra.atoms
    with ctx.workprec(64):
        start, step = Balls(atoms).value(low), arb(1) if width is None else Balls(atoms).value(width) / cells
        least, most = arb(0), arb(0)
        for k in range(cells):
            check_clock()
            cell = start + k if width is None else (start + k * step).union(start + (k + 1) * step)
            area = Balls(atoms, {x.mask.bit_length() - 1: cell}).value(integrand) * step
            least, most = least + (area.lower() if area > 0 else 0), most + area.upper()
    if not least > 0:
        raise Unable("the integral could not be enclosed", integrand)
    return Ratio.of(least.lower().fmpq() * (1 - _SLACK)), _above(most)


def _above(ball: arb) -> Ratio | None:
    return Ratio.of(ball.upper().fmpq() * (1 + _SLACK)) if ball.is_finite() else None


def tail_bound(function: Callable[[Value], Value], beyond: Value, edge: Value, other: Value) -> Ratio | None:
    """Of f > 0 past the `edge` of an enclosure, away from its `other` edge. `beyond` runs from 0 on.

    Each term of a sum is at most 9/10 of the last; an integrand falls at least as the distance to the power -3/2.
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
    tiny = arb(2) ** -200  # keeps the fractions short
    return _above(bound.abs_upper().max(tiny)) if falls.sign == s.POSITIVE else None
