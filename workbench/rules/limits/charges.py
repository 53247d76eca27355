"""The subspace of countably additive measures (Lemma 5).

If the mean of a random charge is a multiple of its base, it loses mass just where the base does.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from workbench.kernel.analysis.calculus import branch, derivative, limit, running
from workbench.kernel.analysis.ranges import LOWER, UPPER, Range, approach
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation, Result, Rule
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import HasSign
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.criteria import CLAIMS, Criterion
from workbench.rules.limits.criterion_steps import EscapingMass
from workbench.rules.limits.definiteness import T
from workbench.rules.limits.hypotheses import Check, local
from workbench.rules.limits.members import Dirichlet, Independent
from workbench.syntax import terms as t
from workbench.syntax.spec import ADD
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Point, Pullback, Witness
from workbench.syntax.terms import Term

_DECREASES = "the distribution function decreases"


class _Charge(Criterion):
    """The lemmas about a random charge, whose base's distribution function is smooth between some rational `cuts`."""

    def __init__(self, proof: Proof, pullback: Pullback, form: Dirichlet | Independent, cuts: tuple[Term, ...]) -> None:
        super().__init__(proof, pullback, "countably additive")
        bases = [self.spec[name] for name in pullback.values if self.spec[name].shape != "scalar"]
        masses = [self.member.vector, *bases]
        if len(bases) != 1 or any(v.merge != ADD or v.domain.low != t.ZERO or v.domain.high for v in masses):
            raise Unable("the blocks need masses that add up, and one base measure")
        if None in map(t.number, cuts):
            raise Unable("the cuts are rational numbers")
        self.base, self.cuts = bases[0], cuts
        if isinstance(form, Dirichlet):
            self._is_dirichlet(local(form.scale))
        else:
            self.member.independent(proof, form.factors)
            proof.size_free_lemma("mean measure", 0, partial(self._has_proportional_mean, form))

    def _is_dirichlet(self, scale: Term) -> None:
        member, vector = self.member, self.member.vector
        is_simplex = vector.domain.total == t.ONE and not vector.domain.discrete
        if t.has_index(scale) or vector.name in t.names(scale) or member.drawn != (vector.name,) or not is_simplex:
            raise Unable("the law is not Dirichlet")
        reference = t.fold("prod", t.power(vector.term, t.sub(t.mul(scale, self.base.term), t.ONE)))
        member.recognise(self.proof, member.roles[0], reference)

    def _has_proportional_mean(self, form: Independent, reader: Reader) -> Check:
        view = Declaring(reader, (*self.member.free, *self.member.values))
        view.keeps_totals = False

        def check() -> None:
            block = running(view.scope, t.INDEX, view.algebra.one, None, whole=True)
            mean = self.member.expectation(self.proof, view, form.factors, self.member.of, block)
            scale = mean / view.number(self.base.term, block)
            if scale.uses & block.mask or scale.sign != s.POSITIVE:
                raise Unable("the mean is no multiple of the base measure", mean)

        return check

    def _piece(self, view: View, function: Term, low: Value | None, high: Value | None) -> tuple[Value, Value]:
        """The function's limits at two cuts, between which it does not decrease."""
        time = running(view.scope, T, low, high)
        smooth = branch(function, lambda term: view.apply(term, t=time))
        view.apply(smooth, t=time)
        slope = view.apply(derivative(smooth, T), t=time)
        slope.require(s.NONNEGATIVE, _DECREASES)
        if self.base.domain.discrete:
            slope.require(s.NULL, f"{self.base.name} takes whole numbers, so its distribution function is a staircase")
        self.proof.record(HasSign(slope))
        ends = (approach(view.scope, Range(low, high), side) for side in (LOWER, UPPER))
        limits = [limit(smooth, partial(view.apply, t=end.point), end.w) for end in ends]
        if isinstance(limits[0], int) or isinstance(limits[1], int):
            raise Unable("the base measure is infinite")
        return limits[0], limits[1]

    def escaping(self, view: View) -> tuple[Value, Value]:
        """The mass that is surely lost, and that which is lost if the interval's closed lower end is rational.

        Mass is lost where the function jumps just after a rational point, and at an open end that it does not reach.
        """
        function, total = t.at_index(self.pullback.values[self.base.name], T), self.base.domain.total
        (low, high), (has_low, has_high), zero = self.ends(view), self.pullback.closed, view.algebra.zero
        before, lost, levels = zero, list[Value](), list[Value]()
        for number, (left, right) in enumerate(pairwise([low, *map(view.number, self.cuts), high])):
            if left is not None and right is not None:
                (right - left).require(s.POSITIVE, "the cuts are not in order")
            start, end = self._piece(view, function, left, right)
            there = view.apply(function, t=left) if left is not None and (number or has_low) else before
            (there - before).require(s.NONNEGATIVE, _DECREASES)
            lost.append(start - there)
            levels += [there, start]
            before = end
        whole = view.apply(function, t=high) if high is not None and has_high else before
        (whole - before).require(s.NONNEGATIVE, _DECREASES)
        if self.base.domain.discrete and not all(level.is_integer for level in (*levels, whole)):
            raise Unable(f"{self.base.name} takes whole numbers, and its distribution function may not")
        if total and high is not None and has_high:
            self.proof.identity(whole, view.number(total))
        lost.append(view.number(total) - whole if total else zero)
        (whole + lost[-1]).require(s.POSITIVE, "the base measure is 0")
        for amount in lost:
            amount.require(s.NONNEGATIVE, f"{_DECREASES}, or exceeds the total mass")
        in_doubt = (
            low is not None and has_low and low.constant is None
        )  # no block parts an irrational end from the rest
        return (sum(lost[1:], zero), lost[0]) if in_doubt else (sum(lost, zero), zero)


@dataclass(frozen=True, kw_only=True)
class BaseKeepsItsMass(Rule[AtAllSizes]):
    """A random charge is a measure if its base's distribution function is right-continuous, and reaches each end."""

    claims = CLAIMS
    pullback: Pullback
    form: Dirichlet | Independent
    cuts: tuple[Term, ...] = ()

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        charge = _Charge(proof, self.pullback, self.form, self.cuts)

        def check(view: View) -> None:
            surely, perhaps = charge.escaping(view)
            surely.require(s.NULL, "mass escapes")
            perhaps.require(s.NULL, "the distribution function jumps just after an end that may be irrational")
            proof.record(EscapingMass(surely))

        charge.always("distribution function", check)
        return Result(charge.statement, EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class BaseLosesMass(Refutation):
    """A random charge is no measure if its base loses mass."""

    claims = CLAIMS
    pullback: Pullback
    form: Dirichlet | Independent
    cuts: tuple[Term, ...] = ()
    point: Point

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        charge = _Charge(proof, self.pullback, self.form, self.cuts)

        def check(view: View) -> None:
            surely, _ = charge.escaping(view)
            surely.require(s.POSITIVE, "no mass escapes")
            proof.record(EscapingMass(surely))

        return charge.at(Witness("escapes", 0, self.point), check)
