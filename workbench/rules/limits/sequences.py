"""The subspaces of sequences that a series decides: square-summable ones, and those with finitely many events."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from workbench.kernel.analysis.calculus import running
from workbench.kernel.analysis.growth import Growth
from workbench.kernel.analysis.series import converges
from workbench.kernel.failures import Unable
from workbench.kernel.inference import Choice, Refutation, Result, Rule
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.limits.criteria import CLAIMS, TAIL, Criterion
from workbench.rules.limits.criterion_steps import Comparison
from workbench.rules.limits.definiteness import increasing_times
from workbench.rules.limits.hypotheses import local
from workbench.rules.limits.members import Gaussian, Independent
from workbench.syntax import terms as t
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Point, Pullback, Witness
from workbench.syntax.terms import Term

Series = Callable[[View, Value], Value]  # the term at a position


@dataclass(frozen=True, kw_only=True)
class SeriesTest(Choice):
    """The `form` of the law gives the series: of the variances and squared means, second moments, or probabilities.

    They are tested from the position `begin` on. With other values to `compare`, the series at those bounds them.
    """

    form: Gaussian | Independent
    begin: int = 0
    compare: Mapping[str, Term] | None = None


class _Series(Criterion):
    def __init__(self, proof: Proof, pullback: Pullback, test: SeriesTest) -> None:
        super().__init__(proof, pullback, "square-summable", "finitely many")
        self.test, self.covariance = test, None
        member, form = self.member, test.form
        if isinstance(form, Gaussian) and pullback.space == "square-summable":
            covariance = member.gaussian(proof, form)[1]
            self.covariance = covariance if form.matrix else None
            self.series: list[Series] = [partial(self._variance, form), lambda view, j: view.number(form.mean, j) ** 2]
        elif isinstance(form, Independent):
            member.independent(proof, form.factors)
            is_event = pullback.space == "finitely many"
            summand = t.sub(t.ONE, t.eq(member.of, t.ZERO)) if is_event else t.power(member.vector.term, t.num(2))
            self.series = [partial(self.moment, form, summand)]
        else:
            raise Unable("the events are not independent")

    def _variance(self, form: Gaussian, view: View, j: Value) -> Value:
        shape = view.apply(self.member.values[form.matrix], s=j, t=j) if form.matrix else 1
        return view.number(form.variance, j) * shape

    def moment(self, form: Independent, term: Term, view: View, j: Value) -> Value:
        return self.member.expectation(self.proof, view, form.factors, term, j)

    def late_position(self, view: View) -> Value:
        """Any position from where the tests begin, once the stated values are known to make sense everywhere."""
        first = max(self.spec[name].start for name in (*self.member.drawn, *self.member.values))
        begin = max(first, TAIL, self.test.begin)
        j = running(view.scope, t.INDEX, view.algebra.of(begin), None, whole=True)
        for position in (*map(view.algebra.of, range(1, begin)), j):
            self.member.require_domain(view, position)
        if self.covariance is not None:
            times = increasing_times(self.proof, view, view.algebra.one, None, whole=True)
            self.require_covariance(view, self.covariance, times)
        return j

    def require(self, view: View, series: Series, j: Value, finite: bool) -> None:
        """The series is finite, or else infinite."""
        term = value = series(view, j)
        if self.test.compare is not None:
            term = series(self.member.view(view.parent, {k: local(v) for k, v in self.test.compare.items()}), j)
            term.require(s.NONNEGATIVE, "a bound is negative")
            (term - value).require(s.NONNEGATIVE if finite else s.NONPOSITIVE, "the comparison fails")
            self.proof.record(Comparison(term=value, bound=term))
        if converges(self.proof, term, j) != finite:
            raise Unable(f"the series {'diverges' if finite else 'converges'}", value)


@dataclass(frozen=True, kw_only=True)
class SeriesConverge(Rule[AtAllSizes]):
    """A sequence is square-summable if its second moments are, and has finitely many events if their chances are."""

    claims = CLAIMS
    pullback: Pullback
    test: SeriesTest

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        criterion = _Series(proof, self.pullback, self.test)

        def check(view: View) -> None:
            j = criterion.late_position(view)
            for series in criterion.series:
                criterion.require(view, series, j, finite=True)

        criterion.always("series", check)
        return Result(criterion.statement, EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class SeriesDiverges(Refutation):
    """A sequence leaves the subspace if the series with the number `series` diverges.

    That holds for a Gaussian law, for independent events (Borel-Cantelli), and for independent coordinates of bounded
    kurtosis (Paley-Zygmund).
    """

    claims = CLAIMS
    pullback: Pullback
    test: SeriesTest
    series: int
    point: Point

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        criterion, form = _Series(proof, self.pullback, self.test), self.test.form

        def check(view: View) -> None:
            j = criterion.late_position(view)
            if isinstance(form, Independent) and self.pullback.space == "square-summable":
                fourth, second = (criterion.moment(form, t.power(self.pullback.of, t.num(k)), view, j) for k in (4, 2))
                if isinstance(Growth(j).limit(fourth / second**2), int):
                    raise Unable("the kurtosis is not bounded")
            criterion.require(view, criterion.series[self.series], j, finite=False)

        return criterion.at(Witness("escapes", 0, self.point), check)
