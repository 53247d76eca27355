"""Deciding the criterion of a stated pullback: the form of the law, then a proof, then a witness."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from workbench.algebra.factorising import by_coordinate
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule
from workbench.language.subspaces import Pullback
from workbench.prover.attempts import FAILURES, Outcome
from workbench.prover.points import Point, as_pairs
from workbench.prover.search import Prover, Rules
from workbench.rules.limits.charges import BaseKeepsItsMass, BaseLosesMass
from workbench.rules.limits.continuity import HolderContinuous, JumpsInMeanSquare
from workbench.rules.limits.criteria import Improper
from workbench.rules.limits.members import Gaussian, Independent, Member, OutsideDomain
from workbench.rules.limits.sequences import SeriesConverge, SeriesDiverges, SeriesTest
from workbench.syntax import statements
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.obligations import Obligation, Remedy
from workbench.theory.recognising import dirichlet, gaussian
from workbench.theory.searching import TRIALS, search

CLAIM = "pullback.criterion"
LATE = 60  # the position from which a series is tested, if its first terms are irregular
Roots = dict[Term, Fraction]  # the values of free scalars at which a proof met a change of sign


class Criterion:
    def __init__(self, pullback: Pullback, spec: Spec, seconds: float) -> None:
        if not isinstance(pullback, Pullback):
            raise ModelError("it must be a SquareSummable, ContinuousPaths, CountablyAdditive or FinitelyMany")
        self.spec, self.seconds = pullback.extended(spec), seconds
        self.pullback = pullback.statement(self.spec)
        try:
            self.member = Member(self.spec, self.pullback)
        except Unable as error:
            raise ModelError(str(error)) from None

    def decide(self) -> Obligation:
        prover = Prover(self.spec, self.seconds)
        outcome = search(prover, CLAIM, self._proofs(0))
        failure = outcome.failure
        roots = dict(filter(None, (_root(pivot) for pivot, _ in (failure.case if failure else ()))))
        if outcome.certificate is None and not isinstance(failure, OutsideDomain):
            outcome = search(prover, CLAIM, self._witnesses(roots, 0), self._proofs(LATE), self._witnesses(roots, LATE))
            failure = outcome.failure if isinstance(outcome.failure, OutsideDomain) else failure
        if outcome.certificate is None and isinstance(failure, OutsideDomain):
            outcome = search(prover, CLAIM, self._improper(failure, roots))
            if outcome.certificate is None:
                raise ModelError(failure.reason)
        outcome = Outcome(outcome.certificate, failure)
        return Obligation.of(CLAIM, outcome, tuple(self._remedies(roots)) if outcome.verdict == "refuted" else ())

    def _proofs(self, begin: int) -> Rules:
        pullback, is_one_vector = self.pullback, len(self.member.drawn) == 1
        if pullback.space == "countably additive":
            with suppress(*FAILURES):
                for form in dirichlet(self.spec, self.member) if is_one_vector else ():
                    yield BaseKeepsItsMass(pullback=pullback, form=form, cuts=self._cuts())
            yield BaseKeepsItsMass(pullback=pullback, form=self._independent(), cuts=self._cuts())
            return
        with suppress(*FAILURES):
            for normal in (
                gaussian(self.spec, self.member) if is_one_vector and pullback.space != "finitely many" else ()
            ):
                is_path = pullback.space == "continuous"
                yield from (
                    [HolderContinuous(pullback=pullback, form=normal)] if is_path else self._series(normal, begin)
                )
        if pullback.space == "continuous":
            raise Unable("Kolmogorov's criterion is applied to Gaussian laws only")
        yield from self._series(self._independent(), begin)

    def _independent(self) -> Independent:
        laws = [self.spec.laws[role] for role in self.member.roles]
        kernels = [kernel_of(law.density, set(law.drawn)) for law in laws]
        return Independent(factors=tuple(by_coordinate(self.spec, each, set(self.member.drawn))[1] for each in kernels))

    def _series(self, form: Gaussian | Independent, begin: int) -> Rules:
        """Series are tested from `begin` on, and then against the formulas with each sine and cosine at an extreme."""
        values = self.pullback.values
        waves = {part for term in values.values() for part in t.walk(term) if t.tag(part) in ("sin", "cos")}
        bounds = [{k: t.replace(v, dict.fromkeys(waves, t.num(side))) for k, v in values.items()} for side in (1, -1)]
        for compare in [None, *(bounds if waves else [])]:
            yield SeriesConverge(pullback=self.pullback, test=SeriesTest(form=form, begin=begin, compare=compare))

    def _cuts(self) -> tuple[Term, ...]:
        """The points inside the interval at which a formula may change its branch."""
        parts = [part for term in self.pullback.values.values() for part in t.walk(term)]
        pivots = [t.sub(*t.children(part)) for part in parts if t.tag(part) in ("gt", "ge", "eq", "max", "min")]
        pivots += [t.children(part)[0] for part in parts if t.tag(part) in ("abs", "sign")]
        kinks = [part for part in parts if t.tag(part) in ("max", "min")]
        pivots += [t.replace(pivot, {kink: side}) for pivot in pivots for kink in kinks for side in t.children(kink)]
        found = filter(None, map(_root, pivots))
        roots = {root for symbol, root in found if symbol in (t.INDEX, t.sym("s"), t.sym("t"))}
        low, high = (end and t.number(end) for end in self.pullback.ends)
        return tuple(t.num(r) for r in sorted(roots) if (low is None or low < r) and (high is None or r < high))

    def _points(self, roots: Roots) -> Iterator[statements.Point]:
        """Values of the free scalars: first those at which the proof met a change of sign."""
        found = []
        for trial in range(TRIALS if self.member.free else 1):
            point = Point(self.spec, 1, trial)
            point.draw(point.reader, self.member.free)
            for pairs in map(as_pairs, (point.values | roots, point.values)):
                yield from [pairs] if pairs not in found else []
                found.append(pairs)

    def _witnesses(self, roots: Roots, begin: int) -> Rules:
        for point in self._points(roots):
            for rule in self._proofs(begin):
                yield from self._denials(rule, point)

    def _denials(self, rule: AnyRule, point: statements.Point) -> Rules:
        """The ways in which what a rule would prove may fail: a series diverges, a path jumps, or mass is lost."""
        pullback = self.pullback
        match rule:
            case SeriesConverge(test=test):
                for number in range(2 if isinstance(test.form, Gaussian) else 1):
                    yield SeriesDiverges(pullback=pullback, test=test, series=number, point=point)
            case HolderContinuous(form=normal):
                for time, step in self._approaches():
                    yield JumpsInMeanSquare(pullback=pullback, form=normal, time=time, step=step, point=point)
            case BaseKeepsItsMass(form=form, cuts=cuts):
                yield BaseLosesMass(pullback=pullback, form=form, cuts=cuts, point=point)

    def _approaches(self) -> list[tuple[Term, Term]]:
        """The times at which a path may jump, each with a short step to either side."""
        low, high = (t.number(end) if end else None for end in self.pullback.ends)
        ends: list[Fraction] = [end for end in (low, high) if end is not None]
        inner = sum(ends, Fraction(0)) / 2 if len(ends) != 1 else ends[0] + (1 if high is None else -1)
        step = (min(Fraction(1), ends[1] - ends[0]) if len(ends) == 2 else Fraction(1)) / 100
        times = [t.num(inner), *self._cuts(), *map(t.num, ends)]
        return [(time, t.num(side * step)) for time in times for side in (1, -1)]

    def _improper(self, failure: OutsideDomain, roots: Roots) -> Rules:
        size = int(failure.left.constant) if failure.left is not None and failure.left.constant else 3
        return (Improper(pullback=self.pullback, size=max(1, size), point=point) for point in self._points(roots))

    def _remedies(self, roots: Roots) -> Iterator[Remedy]:
        """The side of a threshold on which the criterion holds."""
        from workbench.syntax.amendments import Narrowed
        from workbench.theory.diagnosis import amended

        for name, root in ((t.name_of(term), root) for term, root in roots.items() if t.names(term)):
            for amendment in (Narrowed(name, "low", root), Narrowed(name, "high", root)):
                spec = amended(self.spec, amendment)
                if spec and (theorem := search(Prover(spec, self.seconds), CLAIM, self._proofs(0)).theorem):
                    yield Remedy(self.spec, amendment, theorem)


def _root(pivot: Term) -> tuple[Term, Fraction] | None:
    """The one symbol of a linear term with rational coefficients, and where the term is 0."""

    def line(term: Term) -> dict[Term, Fraction]:
        match term:
            case ("add", *summands):
                parts, zero = list(map(line, summands)), Fraction(0)
                return {key: sum((part.get(key, zero) for part in parts), zero) for part in parts for key in part}
            case ("mul", *factors) if (weight := t.number(factors[0])) is not None:
                return {key: value * weight for key, value in line(t.mul(*factors[1:])).items()}
            case ("num", top, bottom):
                return {t.ONE: Fraction(top, bottom)}
        return {term: Fraction(1)}

    slopes = line(pivot)
    constant = slopes.pop(t.ONE, Fraction(0))
    (symbol, slope), *others = slopes.items() or [(t.ONE, Fraction(0))]
    return (symbol, -constant / slope) if slope and not others and t.tag(symbol) in ("var", "i", "sym") else None
