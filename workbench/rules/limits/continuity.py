"""The subspace of continuous paths, for a Gaussian law."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

from workbench.kernel.analysis.calculus import At, branch, limit, require_holder, running
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation, Result, Rule
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.criteria import CLAIMS, TAIL, Criterion, W
from workbench.rules.limits.criterion_steps import Discontinuous, Holder
from workbench.rules.limits.definiteness import S, T, increasing_times
from workbench.rules.limits.members import Gaussian
from workbench.syntax import terms as t
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Point, Pullback, Witness
from workbench.syntax.terms import Term


@dataclass(frozen=True, kw_only=True)
class HolderContinuous(Rule[AtAllSizes]):
    """A Gaussian process has continuous paths if its mean and its covariance are locally Hölder (Kolmogorov)."""

    claims = CLAIMS
    pullback: Pullback
    form: Gaussian

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        criterion = Criterion(proof, self.pullback, "continuous")
        mean, covariance = criterion.member.gaussian(proof, self.form)
        criterion.always("Hölder continuity", partial(self._check, criterion, mean, covariance))
        return Result(criterion.statement, EVERY_SIZE)

    def _check(self, criterion: Criterion, mean: Term, covariance: Term, view: View) -> None:
        proof, (low, high), (has_low, has_high) = criterion.proof, criterion.ends(view), self.pullback.closed
        times = increasing_times(proof, view, low, high)
        criterion.require_covariance(view, covariance, times)
        points = [p for p in (low if has_low else None, *times[:2], high if has_high else None) if p is not None]
        for point in points:
            criterion.member.require_domain(view, point)

        def at(first: Value, second: Value) -> At:
            return lambda term: view.apply(term, s=first, t=second)

        pairs, smooth = list(combinations_with_replacement(points, 2)), branch(covariance, at(*times[:2]))
        for first, second in pairs:
            for ordered in (at(first, second), at(second, first)):
                proof.identity(ordered(covariance), at(first, second)(smooth))
        require_holder(smooth, [at(*pair) for pair in pairs])
        require_holder(mean, [at(point, point) for point in points])
        proof.record(Holder(at(*times[:2])(smooth)))


@dataclass(frozen=True, kw_only=True)
class JumpsInMeanSquare(Refutation):
    """A Gaussian process has no continuous paths if, along `time` + `step`/w, it does not converge in mean square.

    The covariance need not be shown to be positive semi-definite. If it is not, then at these values there is no
    process at all, and the claim fails for that reason, as it does by `Improper`.
    """

    claims = CLAIMS
    pullback: Pullback
    form: Gaussian
    time: Term
    step: Term
    point: Point

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        if t.number(self.time) is None or t.number(self.step) is None:
            raise Unable("a process is indexed by rational times")
        criterion = Criterion(proof, self.pullback, "continuous")
        mean, covariance = criterion.member.gaussian(proof, self.form)
        witness = Witness("escapes", 0, self.point, time=self.time, step=self.step)
        return criterion.at(witness, partial(self._check, criterion, mean, covariance))

    def _check(self, criterion: Criterion, mean: Term, covariance: Term, view: View) -> None:
        time, step = view.number(self.time), view.number(self.step)
        w = running(view.scope, W, view.algebra.of(TAIL), None, whole=True)
        for end, side, included in zip(criterion.ends(view), (1, -1), self.pullback.closed, strict=True):
            for point in (time, time + step / w) if end is not None else ():
                ((point - end) * side).require(s.NONNEGATIVE if included else s.POSITIVE, "outside the interval")
        shift = t.sub(mean, t.replace(mean, {S: T}))
        spread = t.add(t.replace(covariance, {T: S}), t.replace(covariance, {S: T}), t.mul(t.num(-2), covariance))
        gap = limit(t.add(spread, t.mul(shift, shift)), lambda term: view.apply(term, s=time, t=time + step / w), w)
        view.algebra.of(gap).require(s.POSITIVE, "the process is continuous in mean square here")
        criterion.proof.record(Discontinuous(time=time, value=None if isinstance(gap, int) else gap))
