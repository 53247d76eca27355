"""Integrals and sums over several unknowns, which are eliminated one at a time, the last first."""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from workbench.audit.numbers.arithmetic import NAN, ZERO, Number, is_finite
from workbench.audit.numbers.bell_curves import bell_integral
from workbench.audit.numbers.deferred import Curve, Deferred, Value, bind, factors, product, unknowns
from workbench.audit.numbers.effort import Effort, Unsure
from workbench.audit.numbers.one_variable import Infinite, integral, series


@dataclass(frozen=True)
class Axis:
    """An unknown and its range. The ends may use the unknowns of earlier axes; None is infinite."""

    unknown: Deferred
    low: Value | None
    high: Value | None
    discrete: bool = False
    members: Sequence[Number] = ()  # all its values, if they are listed
    atoms: Sequence[Number] = ()  # the values that have a unit mass, besides Lebesgue measure

    @property
    def finite(self) -> bool:
        return self.discrete and self.low is not None and self.high is not None

    @property
    def is_the_line(self) -> bool:
        return self.low is None and self.high is None and not (self.discrete or self.members or self.atoms)


def integrate(integrand: Value, axes: Sequence[Axis], effort: Effort) -> Value:
    """The result is deferred if the integrand has other unknowns too. Raises `Infinite` if it diverges."""
    parts = list(factors(integrand))
    if any(not isinstance(part, Deferred) and part == 0 for part in parts):
        return ZERO
    for axis in reversed(axes):
        own = [part for part in parts if axis.unknown in unknowns(part)]
        parts = [part for part in parts if axis.unknown not in unknowns(part)]
        parts += factors(_along(product(own), axis, effort))
    return product(parts)


def _along(integrand: Value, axis: Axis, effort: Effort) -> Value:
    others = tuple(unknowns(integrand, axis.low, axis.high) - {axis.unknown})
    if others and axis.is_the_line and (area := bell_integral(integrand, axis.unknown)) is not None:
        return area
    inner = integrand.nesting if isinstance(integrand, Deferred) else 0
    nesting = inner + (not axis.finite)
    if nesting > effort.nesting:
        raise Unsure("an integral has too many dimensions")

    def at(*numbers: Number) -> Number:
        known = dict(zip(others, numbers, strict=True))
        curve = Curve(bind(integrand, known, effort) if known else integrand, effort)
        if axis.members:
            return sum(curve(axis.members), ZERO)
        low, high = (None if end is None else bind(end, known, effort) for end in (axis.low, axis.high))
        if not all(end is None or is_finite(end) for end in (low, high)):
            raise Unsure("an end of a domain could not be evaluated")
        if axis.discrete:
            return series(curve, low, high)
        return sum(curve(axis.atoms) if axis.atoms else [], integral(curve, low, high, bool(others or inner)))

    def at_a_node(*numbers: Number) -> Number:
        """An outer rule can do without its far nodes, where a slow decay also looks like none."""
        try:
            return at(*numbers)
        except Infinite:
            if all(number == 0 or fmpq(1, 1000) < abs(number) < 1000 for number in numbers):
                raise
        except Unsure:
            effort.spend(0)  # which gives up, if the work has run out
        return NAN

    return Deferred(at_a_node, others, nesting) if others else at()
