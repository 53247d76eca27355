"""The moves that only bound an integral or sum. Their result is an atom, of which nothing is known but its bounds."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.analysis.enclosures import MOST_CELLS, enclose, tail_bound
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.integrands import Formula, Integral, Move, Other, same_end
from workbench.kernel.analysis.ranges import LARGE, LOWER, UPPER, Range, new_variable
from workbench.kernel.failures import Divergent, Unable
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.ratios import ONE, ZERO, Ratio, union
from workbench.kernel.normal_form.sums import separate_atoms
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t

JUMPS = ("eq", "gt", "floor", "parity")
NOT_POSITIVE = "an integral or sum has no closed form that the prover knows, and its terms may not all be positive"
DIVERGES_APART = "the terms of an integral diverge apart, and no way was found to integrate them together"


@dataclass(frozen=True, eq=False)
class Compare(Move[Formula]):
    """The integral of a continuous f > 0 is finite and positive, unless f is too large towards an end.

    Each end is taken to infinity in a variable w, and there f is compared with 1/w. Raises `Divergent` if it is larger.
    """

    rule = "compare"

    def map(self, change: Callable[[Formula], Other]) -> "Compare[Other]":
        return Compare()

    def apply(self, integral: Integral) -> Value:
        atoms, integrand, span = integral.scope.algebra.atoms, integral.integrand, integral.span
        y = integral.everywhere()
        at_y = integral.function(y)
        at_y.require(s.POSITIVE, NOT_POSITIVE)
        if any(atom.op in JUMPS for atom in atoms.of(atoms.varying(at_y.uses, y.mask))):
            raise Unable("the integrand may jump", integrand)
        _require_finite_ends(integral)
        kernel = _varying_part(integrand, integral.x)
        others = kernel.uses & ~atoms.varying(kernel.uses, integral.x.mask) | union((span.low, span.high))
        return _unevaluated(kernel, integral, others, ZERO) * integral.constant(integrand / kernel)


def _require_finite_ends(integral: Integral) -> None:
    span, doubt = integral.span, None
    for side, end in ((LOWER, span.low), (UPPER, span.high)):
        if span.discrete and end is not None:
            continue
        near = integral.approach(side)
        try:
            finite = Growth(near.w).integrable(integral.function(near.point) * near.speed)
        except Unable as failure:  # the other end may still show the whole to be infinite
            finite, doubt = True, failure
        if not finite:
            if integral.signed:
                raise Unable(DIVERGES_APART, integral.integrand)
            raise Divergent("the integral is infinite", integral.integrand)
    if doubt:
        raise doubt


def _varying_part(value: Value, x: Value) -> Value:
    """The factors of a positive value that depend on x."""
    algebra, powers = value.algebra, {}
    for base, exponent in algebra.factors(value).items():
        varying = algebra.atoms.varying(exponent.mask, x.mask)
        if not algebra.atoms.varying(base.mask, x.mask):
            exponent = sum((f * c for f, c in separate_atoms(exponent, varying) if f.mask), ZERO)
        powers[base] = exponent
    return algebra.value(ONE, powers)


@dataclass(frozen=True, eq=False)
class Enclose(Move[Formula]):
    """In a witness: ball arithmetic on `cells` cells from `low` to `high` bounds the integral of f >= 0 from below.

    It bounds it from above too, if what lies beyond is at most a power's integral or a geometric series.
    """

    rule = "enclose"
    low: Formula
    high: Formula
    cells: int

    def map(self, change: Callable[[Formula], Other]) -> "Enclose[Other]":
        return Enclose(change(self.low), change(self.high), int(self.cells))

    def apply(self: "Enclose[Value]", integral: Integral) -> Value:
        scope, span = integral.scope, integral.span
        low, high = integral.constant(self.low), integral.constant(self.high)
        integral.require_nonnegative()
        ordered = ((span.low, low), (low, high), (high, span.high))
        if any(a is not None and b is not None and (b - a).sign & s.NEGATIVE for a, b in ordered):
            raise Unable("an enclosure over part of another range")
        if integral.signed or scope.point is None or not 0 < self.cells <= MOST_CELLS:
            raise Unable("an enclosure outside a witness, or of too many cells")
        if span.discrete and not (low.is_integer and (high - low).constant == self.cells - 1):
            raise Unable("an enclosure of a sum needs a cell for each term")
        least, most = enclose(integral.integrand, integral.x, low, None if span.discrete else high - low, self.cells)
        for end, edge, other in ((span.low, low, high), (span.high, high, low)):
            if most is not None and not same_end(end, edge):
                beyond = new_variable(
                    scope, LARGE, Range(scope.algebra.zero, None, span.discrete), level=integral.level
                )
                tail = tail_bound(integral.function, beyond, edge, other) if end is None else None
                most = None if tail is None else most + tail
        return _unevaluated(integral.integrand, integral, 0, least, most)


def _unevaluated(integrand: Value, integral: Integral, uses: int, low: Ratio, high: Ratio | None = None) -> Value:
    """An atom for an integral, which depends on the atoms in `uses`, and lies between `low` and `high`."""
    span = integral.span
    ends = [t.INFINITE if end is None else end for end in (span.low, span.high)]
    atom = Atom("series" if span.discrete else "integral", (integrand, t.bound(integral.name), *ends), low, high)
    integrand.algebra.atoms.enter(atom, uses).numeric = False
    return integrand.algebra.named(atom)
