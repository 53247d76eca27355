"""Ranges of one variable: variables that run over them, the approach to their ends, and their pieces."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.atoms import Atom
from workbench.kernel.normal_form.elementary import HALF
from workbench.kernel.normal_form.functions import decided_extreme, substitute
from workbench.kernel.normal_form.ratios import union
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

Function = Callable[[Value], Value]
LOWER, UPPER = 0, 1  # the sides of a range
LARGE = t.sym("w")  # the name of a variable that tends to infinity


@dataclass(frozen=True)
class Range:
    """An open interval, or the whole numbers between two ends, both included. None is no end."""

    low: Value | None
    high: Value | None
    discrete: bool = False

    def pieces(self, point: Value) -> list["Range"]:
        """The parts below and above a point, and for a sum the point itself. Some may be empty."""
        cuts: list[tuple[Value | None, Value | None]]
        if not self.discrete:
            cuts = [(None, point), (point, None)]
        elif (point + HALF).is_integer:
            cuts = [(None, point - HALF), (point + HALF, None)]
        else:
            cuts = [(None, point - 1), (point, point), (point + 1, None)]
        return [
            Range(decided_extreme("max", self.low, low), decided_extreme("min", self.high, high), self.discrete)
            for low, high in cuts
        ]


def new_variable(scope: Scope, name: Term, span: Range, almost: bool = False, level: int = 0) -> Value:
    """A variable that runs over a range, which must not be empty. With `almost`, a null set of it does not matter."""
    algebra, is_open = scope.algebra, not span.discrete
    low, high = (None if end is None else end.flat for end in (span.low, span.high))
    atom = Atom("variable", t.bound(name), low, high, is_open, is_open, integer=span.discrete)
    atom.lebesgue, atom.level = is_open and almost, level
    algebra.atoms.enter(atom, union((low, high))).depth = len(algebra.atoms)
    return scope.bind(name, algebra.named(atom))


def large_variable(scope: Scope, bound: Value | None, discrete: bool = False, level: int = 0) -> Value:
    """A variable that runs to infinity from above 2, and from above `bound`."""
    three = scope.algebra.of(3)
    low = three if bound is None or (three - bound).sign == s.POSITIVE else bound + 3
    low = low if (low - 2).sign == s.POSITIVE else scope.algebra.magnitude(low) + 3
    w = new_variable(scope, LARGE, Range(low, None, discrete), level=level)
    (w - 2).knowing(s.POSITIVE)
    return w


@dataclass(frozen=True)
class Approach:
    """As `w` grows, `point` tends to an end of a range from inside it, at a constant multiple of `speed`."""

    w: Value
    point: Value
    speed: Value


def approach(scope: Scope, span: Range, side: int, level: int = 0) -> Approach:
    end, other, inward = (span.high, span.low, -1) if side == UPPER else (span.low, span.high, 1)
    if end is None:
        w = large_variable(scope, None if other is None else -inward * other, span.discrete, level)
        return Approach(w, -inward * w, w.algebra.one)
    w = large_variable(scope, None, level=level)
    return Approach(w, end + (inward if other is None else other - end) / w, w**-2)


def as_function(value: Value, x: Value) -> Function:
    """A value as a function of one of its variables."""
    return lambda image: substitute(value, {x.atom.index: image})
