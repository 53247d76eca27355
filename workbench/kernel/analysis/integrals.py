"""Integrals and sums in one variable: the choices on the way to a value, and the steps that record them."""

from dataclasses import dataclass, fields
from typing import Any

from workbench.kernel.analysis.bounding_moves import Compare, Enclose
from workbench.kernel.analysis.exact_moves import Antiderivative, Fold, Mixture, Parts, Substitute, Table, Telescope
from workbench.kernel.analysis.integrands import Integral, Move, require_constant
from workbench.kernel.analysis.ranges import Function, Range, new_variable
from workbench.kernel.failures import Unable, Undecided
from workbench.kernel.lemmas.proof import Goal, Proof
from workbench.kernel.lemmas.scope import Scope
from workbench.kernel.lemmas.steps import Step, StoredStep
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.sums import Group
from workbench.kernel.normal_form.values import Value
from workbench.syntax import terms as t
from workbench.syntax.terms import Term

TERM_BY_TERM = 200  # the longest sum that may be written out
DEEPEST, TOO_DEEP = 14, "an integral needs too many steps"
MOVES: dict[str, type[Move[Any]]] = {
    kind.rule: kind for kind in (Table, Substitute, Parts, Fold, Mixture, Telescope, Antiderivative, Compare, Enclose)
}


@dataclass(frozen=True, eq=False)
class IntegralStart(Step):
    """The steps that follow work out an integral. It has no `integrand` if its range is split first."""

    rule = "integrate"
    variable: Term
    span: Range
    integrand: Value | None = None
    result: Value | None = None  # None here and below: it turned out to be infinite


@dataclass(frozen=True, eq=False)
class Enumerated(Step):
    """A sum over a few `values` is the sum of its `terms`."""

    rule = "enumerate"
    variable: Term
    values: tuple[Value, ...]
    terms: tuple[Value, ...] = ()
    result: Value | None = None


@dataclass(frozen=True, eq=False)
class Split(Step):
    """An integral is the sum of those on each side of a `point` that does not depend on the variable."""

    rule = "split"
    variable: Term
    point: Term
    value: Value  # of the point

    def stored(self) -> StoredStep:
        return {"rule": self.rule, "point": self.point}


@dataclass(frozen=True, eq=False)
class Moved(Step):
    """A move was applied to an integral. `choice` is the move as it was proposed, and `move` as it was read."""

    choice: Move[Term]
    move: Move[Value]
    variable: Term
    span: Range
    integrand: Value
    result: Value | None = None

    @property
    def rule(self) -> str:  # type: ignore[override]
        """A move is named for its kind, such as "table"."""
        return self.choice.rule

    def stored(self) -> StoredStep:
        return self.choice.stored()


@dataclass
class Integrator:
    proof: Proof
    scope: Scope
    group: Group | None = None  # whose generic coordinate is integrated, if any
    depth: int = 0
    signed: bool = False  # the result is one part of a sum that may cancel, so it must be finite and exact

    @property
    def level(self) -> int:
        return self.group.level if self.group else 0

    def integrate(self, function: Function, name: Term, span: Range, *, deeper: int = 0, signed: bool = False) -> Value:
        """The integral or sum of a function, in a variable with this name. Raises `Divergent` if it is infinite."""
        if deeper or signed:
            return self.nested(deeper, signed).integrate(function, name, span)
        if self.depth > DEEPEST:
            raise Unable(TOO_DEEP)
        if span.discrete and not all(end is None or end.is_integer for end in (span.low, span.high)):
            raise Unable("an end of a sum could not be shown to be a whole number")
        whole = RangeGoal(self.proof, self, function, name, span)
        if span.low is not None and span.high is not None:
            width = span.high - span.low
            if width.decide(s.NEGATIVE if span.discrete else s.NONPOSITIVE):
                return self.scope.algebra.zero
            if span.discrete and width.whole is None and (2 - width).sign == s.POSITIVE:
                raise Undecided("a sum of one term or two", width - 1 if width.sign == s.POSITIVE else width)
            if span.discrete and width.whole is not None and width.whole < TERM_BY_TERM:
                return self.proof.advisor.settle(ShortSumGoal(self.proof, whole, span.low, width.whole + 1))
        return whole.open()

    def term_by_term(self, function: Function, name: Term, values: list[Value]) -> Value:
        place, step = len(self.proof.steps), Enumerated(t.bound(name), tuple(values))
        self.proof.record(step)
        terms = tuple(function(value) for value in values)
        result = sum(terms, self.scope.algebra.zero)
        self.proof.steps[place] = Enumerated(step.variable, step.values, terms, result)
        return result

    def variable(self, name: Term, span: Range) -> Value:
        """A new variable that takes almost every value of a range."""
        return new_variable(self.scope, name, span, True, self.level)

    def read(self, term: Term) -> Value:
        return self.scope.read(term, self.group)

    def nested(self, deeper: int = 1, signed: bool = False) -> "Integrator":
        return Integrator(self.proof, self.scope, self.group, self.depth + deeper, self.signed or signed)

    def close(self, integrand: Value, x: Value, name: Term, span: Range) -> Value:
        """The integral of a value in x, by one move."""
        if integrand.sign == s.NULL:
            return self.scope.algebra.zero
        self.scope.bind(name, x)
        integral = Integral(self.scope, integrand, x, name, span, self.level, self.depth, self.signed, self.integrate)
        return self.proof.advisor.settle(MoveGoal(self.proof, self, integral))


@dataclass
class RangeGoal(Goal[Value]):
    """The integral of a function over a range. It may be taken whole, or split at a point."""

    proof: Proof
    integrator: Integrator
    function: Function
    name: Term
    span: Range
    integrand: Value | None = None  # once the function has been evaluated

    def open(self) -> Value:
        place, start = len(self.proof.steps), IntegralStart(t.bound(self.name), self.span)
        self.proof.record(start)
        result = None
        try:
            result = self.proof.advisor.settle(self)
        finally:  # an integral that diverges keeps its steps
            self.proof.steps[place] = IntegralStart(start.variable, self.span, self.integrand, result)
        return result

    def follow(self, planned: StoredStep) -> Value:
        return self.split(planned["point"]) if planned["rule"] == Split.rule else self.whole(self.new_variable())

    def new_variable(self) -> Value:
        return self.integrator.variable(self.name, self.span)

    def whole(self, x: Value) -> Value:
        self.integrand = self.function(x)
        return self.integrator.nested().close(self.integrand, x, self.name, self.span)

    def split(self, point: Term) -> Value:
        x, inner = self.new_variable(), self.integrator.nested()
        value = require_constant(self.integrator.read(point), x)
        self.proof.record(Split(t.bound(self.name), point, value))
        parts = (inner.integrate(self.function, self.name, piece) for piece in self.span.pieces(value))
        return sum(parts, x.algebra.zero)


@dataclass
class ShortSumGoal(Goal[Value]):
    """A sum of a known, small number of terms. It may be written out, or be taken as any other sum is."""

    proof: Proof
    whole: RangeGoal
    first: Value
    count: int

    def follow(self, planned: StoredStep) -> Value:
        return self.whole.open() if planned["rule"] == IntegralStart.rule else self.written_out()

    def written_out(self) -> Value:
        values = [self.first + k for k in range(self.count)]
        return self.whole.integrator.term_by_term(self.whole.function, self.whole.name, values)


@dataclass
class MoveGoal(Goal[Value]):
    """An integrand that has been evaluated, and now needs a move."""

    proof: Proof
    integrator: Integrator
    integral: Integral

    def follow(self, planned: StoredStep) -> Value:
        kind = MOVES.get(planned["rule"])
        if kind is None:
            raise self.no_move()
        return self.take(kind(*(planned[field.name] for field in fields(kind))))

    def no_move(self) -> Unable:
        what = "sum" if self.integral.span.discrete else "integral"
        return Unable(f"no entry of the table matches this {what}", self.integral.integrand)

    def take(self, proposal: Move[Term]) -> Value:
        integral, place = self.integral, len(self.proof.steps)
        choice = proposal.map(lambda term: term)  # a copy that cannot be changed
        move = choice.map(self.integrator.read)
        step = Moved(choice, move, t.bound(integral.name), integral.span, integral.integrand)
        self.proof.record(step)
        result = move.apply(integral)
        self.proof.steps[place] = Moved(choice, move, step.variable, step.span, step.integrand, result)
        return result
