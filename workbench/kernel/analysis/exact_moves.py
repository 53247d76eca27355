"""The moves that give the exact value of an integral or sum, or reduce it to others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from workbench.kernel.analysis.bounding_moves import Compare
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.integrands import Formula, Instance, Integral, Move, Other, same_end
from workbench.kernel.analysis.ranges import LOWER, UPPER, Range, as_function, large_variable
from workbench.kernel.analysis.table import SUBSTITUTIONS, TABLE, Entry, Substitution
from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.steps import StoredStep
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.derivatives import slope
from workbench.kernel.normal_form.identities import equal
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t

MOST_MISSING = 200  # first terms of a series of the table that a sum may lack


def _each(parameters: Mapping[str, Formula], change: Callable[[Formula], Other]) -> Mapping[str, Other]:
    return MappingProxyType({name: change(item) for name, item in parameters.items()})


def _instance(scope: Scope, entry: Entry, parameters: Mapping[str, Value]) -> Instance:
    """An entry of the table at these parameters, once its side conditions are shown."""
    if tuple(sorted(parameters)) != entry.parameters:
        raise Unable(f"the {entry.title} has other parameters")
    instance = Instance(scope, parameters)
    for condition in [instance(condition) for condition in entry.conditions]:
        condition.require(s.POSITIVE, f"a side condition of the {entry.title} fails")
    return instance


@dataclass(frozen=True, eq=False)
class Table(Move[Formula]):
    """If f is a constant c times the integrand of an entry, on the entry's range, the integral is c times its value.

    A series may lack the entry's first few terms, which are then subtracted.
    """

    rule = "table"
    entry: str
    parameters: Mapping[str, Formula]

    def map(self, change: Callable[[Formula], Other]) -> "Table[Other]":
        return Table(self.entry, _each(self.parameters, change))

    def stored(self) -> StoredStep:
        return {**super().stored(), "conditions": TABLE[self.entry].conditions}

    def apply(self: "Table[Value]", integral: Integral) -> Value:
        entry, span, algebra = TABLE[self.entry], integral.span, integral.scope.algebra
        value = _instance(integral.scope, entry, _each(self.parameters, integral.constant))
        first = span.low.whole if span.discrete and span.low is not None and span.high is None else None
        missing = first if first is not None and 0 < first < MOST_MISSING else 0
        low = None if span.low is None else span.low - missing
        same_kind = entry.discrete == span.discrete
        if not (same_kind and same_end(low, value.end(entry.low)) and same_end(span.high, value.end(entry.high))):
            raise Unable(f"the {entry.title} has another range")
        kernel = value(entry.integrand, x=integral.x)
        factor = integral.constant(_quotient(integral.integrand, kernel))
        skipped = sum((value(entry.integrand, x=algebra.of(k)) for k in range(missing)), algebra.zero)
        total = (value(entry.value) - skipped).resting_on(integral.level)
        return factor * total.knowing(kernel.sign if kernel.sign in s.STRICT else s.ANY)


def _quotient(integrand: Value, kernel: Value) -> Value:
    """Where the kernel may vanish, the quotient is a guess that is then checked."""
    if not kernel.sign & s.NULL:
        return integrand / kernel
    guess = integrand * Value(kernel.algebra, kernel.ratio, kernel.powers, s.NONZERO) ** -1
    guess = guess.algebra.value(guess.ratio, guess.powers, s.ANY)
    if not equal(guess * kernel, integrand) or guess.algebra.signs.of(guess.ratio.denominator) & s.NULL:
        raise Undecided("the integrand is no multiple of the table's", integrand)
    return guess


@dataclass(frozen=True, eq=False)
class Substitute(Move[Formula]):
    """If x = g(u) is monotone and covers the range, the integral of f(x) is that of f(g(u))*|g'(u)|.

    `kind` names g in the list of substitutions. A sum may only be shifted or reversed.
    """

    rule = "substitute"
    kind: str
    parameters: Mapping[str, Formula]

    def map(self, change: Callable[[Formula], Other]) -> "Substitute[Other]":
        return Substitute(self.kind, _each(self.parameters, change))

    def apply(self: "Substitute[Value]", integral: Integral) -> Value:
        change, span = SUBSTITUTIONS[self.kind], integral.span
        value = Instance(integral.scope, _each(self.parameters, integral.constant))
        value(change.rising).require(s.NONZERO, "a substitution is constant")
        rising = value(change.rising).decide(s.POSITIVE)
        if span.discrete and not (self.kind == "linear" and value("a").is_integer and value("b*b").constant == 1):
            raise Unable("a sum may only be shifted or reversed")
        first, second = (_preimage(change, value, span, side, rising) for side in (LOWER, UPPER))

        def changed(u: Value) -> Value:
            image = value(change.image, u=u)
            scale = value(change.derivative, u=u) * (1 if rising else -1)
            return integral.function(image) * scale

        new = Range(first, second, span.discrete) if rising else Range(second, first, span.discrete)
        return integral.integrate(changed, t.sym(f"u{integral.depth}"), new)


def _preimage(change: Substitution, value: Instance, span: Range, side: int, rising: bool) -> Value | None:
    """The value of u at one end of the range of x."""
    end, limit = (span.low, span.high)[side], value.end(change.old[side])
    if same_end(end, limit):
        return value.end(change.new[side if rising else 1 - side])
    inside = s.NEGATIVE if side == UPPER else s.POSITIVE
    if end is None or (limit is not None and not (end - limit).decide(inside)):
        raise Unable("a substitution does not cover the range")
    return value(change.inverse, x=end)


@dataclass(frozen=True, eq=False)
class Parts(Move[Formula]):
    """If the parts add up to f, and all are integrable or none is negative, their integrals add up to that of f."""

    rule = "parts"
    parts: tuple[Formula, ...]

    def map(self, change: Callable[[Formula], Other]) -> "Parts[Other]":
        return Parts(tuple(change(part) for part in self.parts))

    def apply(self: "Parts[Value]", integral: Integral) -> Value:
        total = integral.scope.algebra.zero
        if not equal(sum(self.parts, total), integral.integrand):
            raise Unable("the parts do not add up to the integrand", integral.integrand)
        signed = any(part.sign & s.NEGATIVE for part in self.parts)
        for part in self.parts:
            function = as_function(part, integral.x)
            total += integral.integrate(function, integral.name, integral.span, deeper=1, signed=signed)
        is_positive = signed and integral.integrand.sign == s.POSITIVE
        return total.resting_on(integral.level).knowing(s.POSITIVE) if is_positive else total


@dataclass(frozen=True, eq=False)
class Fold(Move[Formula]):
    """The integral of f >= 0 over the line is that of f(x) + f(-x) over the half-line."""

    rule = "fold"

    def map(self, change: Callable[[Formula], Other]) -> "Fold[Other]":
        return Fold()

    def apply(self, integral: Integral) -> Value:
        integral.require_nonnegative()
        if integral.span != Range(None, None):
            raise Unable("only an integral over the whole line can be folded")
        f, half_line = integral.function, Range(integral.scope.algebra.zero, None)
        return integral.integrate(lambda u: f(u) + f(-u), integral.name, half_line)


@dataclass(frozen=True, eq=False)
class Mixture(Move[Formula]):
    """If f(x) is g(x) >= 0 times an entry's integral of k(x, s) >= 0 over s, integrate g*k over x and then over s.

    This is Tonelli's theorem. The entry's parameters may depend on x, but its range may not.
    """

    rule = "mixture"
    entry: str
    parameters: Mapping[str, Formula]

    def map(self, change: Callable[[Formula], Other]) -> "Mixture[Other]":
        return Mixture(self.entry, _each(self.parameters, change))

    def stored(self) -> StoredStep:
        return {**super().stored(), "conditions": TABLE[self.entry].conditions}

    def apply(self: "Mixture[Value]", integral: Integral) -> Value:
        entry = TABLE[self.entry]
        value = _instance(integral.scope, entry, self.parameters)
        weight = integral.integrand / value(entry.value)
        weight.require(s.NONNEGATIVE, "the integrand may be negative")
        low, high = (None if end is None else integral.constant(value(end)) for end in (entry.low, entry.high))
        if low is not None and high is not None:
            (high - low).require(s.NONNEGATIVE if entry.discrete else s.POSITIVE, "the range is empty")

        def over_x(mixing: Value) -> Value:
            kernel = value(entry.integrand, x=mixing)
            kernel.require(s.NONNEGATIVE, "the integrand may be negative")
            return integral.integrate(as_function(weight * kernel, integral.x), integral.name, integral.span, deeper=1)

        return integral.integrate(over_x, t.sym(f"s{integral.depth}"), Range(low, high, entry.discrete))


@dataclass(frozen=True, eq=False)
class Telescope(Move[Formula]):
    """If f(x) = F(x) - F(x + 1) for the `tail` F, the sum from a to b is F(a) - F(b + 1).

    A series sums to F(a) if f >= 0 and F(w)/w is summable, since the decreasing F then tends to 0.
    """

    rule = "telescope"
    tail: Formula

    def map(self, change: Callable[[Formula], Other]) -> "Telescope[Other]":
        return Telescope(change(self.tail))

    def apply(self: "Telescope[Value]", integral: Integral) -> Value:
        x, span, tail = integral.x, integral.span, as_function(self.tail, integral.x)
        if not span.discrete or span.low is None or not equal(tail(x) - tail(x + 1), integral.integrand):
            raise Unable("the sum does not telescope", integral.integrand)
        if span.high is not None:
            return tail(span.low) - tail(span.high + 1)
        integral.require_nonnegative()
        w = large_variable(integral.scope, span.low, True, integral.level)
        if not Growth(w).integrable(tail(w) / w):
            raise Unable("the remainder of a telescoping sum may not vanish", integral.integrand)
        return tail(span.low)


@dataclass(frozen=True, eq=False)
class Antiderivative(Move[Formula]):
    """If f >= 0 is the derivative of a smooth F throughout the range, the integral is the difference of F's limits.

    Where a limit is not found, a comparison may still show the integral to be infinite.
    """

    rule = "antiderivative"
    antiderivative: Formula

    def map(self, change: Callable[[Formula], Other]) -> "Antiderivative[Other]":
        return Antiderivative(change(self.antiderivative))

    def apply(self: "Antiderivative[Value]", integral: Integral) -> Value:
        primitive = as_function(self.antiderivative, integral.x)
        integral.require_nonnegative()
        y = integral.everywhere()
        if integral.span.discrete or not equal(slope(primitive(y), y), integral.function(y)):
            raise Unable("the integrand is not the derivative that was proposed", integral.integrand)
        ends = (integral.approach(side) for side in (LOWER, UPPER))
        try:
            low, high = (Growth(end.w).finite_limit(primitive(end.point)) for end in ends)
        except Unable:
            Compare().apply(integral)
            raise
        return high - low
