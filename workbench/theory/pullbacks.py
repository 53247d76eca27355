"""Deciding the criterion of a stated pullback: the form of the law, then a proof, then a witness."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.errors import Unable
from workbench.language.pullbacks import Pullback
from workbench.prover.attempts import FAILURES, Method
from workbench.prover.points import Point
from workbench.prover.search import Prover
from workbench.prover.spelling import by_coordinate
from workbench.rules.limits.marginals import Member, OutsideDomain
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.theory.obligations import Obligation, Remedy
from workbench.theory.recognising import dirichlet, gaussian
from workbench.theory.searching import TRIALS, search, told

CLAIM = "pullback.criterion"
_WORDS = {  # what a proof shows, and what a witness does
    "square-summable": ("the second moments are summable", "the second moments are not summable"),
    "finitely many": ("the events' probabilities are summable", "the events' probabilities are not summable"),
    "continuous": ("the mean and the covariance are locally Hölder", "the process is not continuous in mean square"),
    "countably additive": ("the base is a finite measure", "the base is not countably additive: it loses mass"),
}


class Criterion:
    def __init__(self, pullback: Pullback, spec: Spec, seconds: float) -> None:
        if not isinstance(pullback, Pullback):
            raise ModelError("it must be a SquareSummable, ContinuousPaths, CountablyAdditive or FinitelyMany")
        self.spec, self.seconds = pullback.extended(spec), seconds
        self.statement = pullback.statement(self.spec)
        try:
            self.member = Member(self.spec, self.statement)
        except Unable as error:
            raise ModelError(str(error)) from None

    def decide(self) -> Obligation:
        prover = Prover(self.spec, self.seconds)
        outcome = search(prover, CLAIM, self._proofs(0))
        failure = outcome.failure
        roots = dict(filter(None, (_root(pivot) for pivot, _ in (failure.case if failure else ()))))
        if outcome.theorem is None and not isinstance(failure, OutsideDomain):
            outcome = search(prover, CLAIM, self._witnesses(roots, 0), self._proofs(60), self._witnesses(roots, 60))
            failure = outcome.failure if isinstance(outcome.failure, OutsideDomain) else failure
        if outcome.theorem is None and isinstance(failure, OutsideDomain):
            outcome = search(prover, CLAIM, self._improper(failure, roots))
            if outcome.theorem is None:
                raise ModelError(failure.reason)
        proved, refuted = _WORDS[self.statement["space"]]
        obligation = told(CLAIM, replace(outcome, failure=failure), proved, refuted)
        if obligation.theorem is None or obligation.verdict == "proved":
            return obligation
        return replace(obligation, reason=self._denial(obligation), remedies=tuple(self._remedies(roots)))

    def _denial(self, obligation: Obligation) -> str:
        assert obligation.theorem
        method = obligation.theorem.method
        where = [f"{term[1]} = {t.number(value)}" for term, value in method["point"]]
        where += [f"time {t.number(method['time'])}"] if "time" in method else []
        improper = f"the {self.member.roles[0]} is improper: its mass at size {method['size']} is infinite"
        return (
            (improper if method["kind"] == "improper" else obligation.reason) + ", at " * bool(where) + ", ".join(where)
        )

    def _forms(self) -> Iterator[Method]:
        space, spec, roles = self.statement["space"], self.spec, self.member.roles
        guess = {"square-summable": gaussian, "continuous": gaussian, "countably additive": dirichlet}.get(space)
        with suppress(*FAILURES):
            yield from guess(spec, self.member) if guess and len(self.member.drawn) == 1 else ()
        if space == "continuous":
            raise Unable("Kolmogorov's criterion is applied to Gaussian laws only")
        densities = [kernel_of(spec.laws[role].density, set(spec.laws[role].drawn)) for role in roles]
        yield {"factors": [by_coordinate(spec, d, set(self.member.drawn))[1] for d in densities]}

    def _proofs(self, begin: int) -> Iterator[Method]:
        """Series are tested from `begin` on, and then against the formulas with each sine and cosine at an extreme."""
        values, shared = self.statement["values"], {**self.statement, "from": begin, "cuts": self._cuts()}
        waves = {part for term in values.values() for part in t.walk(term) if part[0] in ("sin", "cos")}
        bounds = [{k: t.replace(v, dict.fromkeys(waves, t.num(side))) for k, v in values.items()} for side in (1, -1)]
        for form in self._forms():
            yield {**shared, **form}
            yield from ({**shared, **form, "compare": bound} for bound in bounds if waves)

    def _cuts(self) -> list[Term]:
        """The points inside the interval at which a formula may change its branch."""
        parts = [part for term in self.statement["values"].values() for part in t.walk(term)]
        pivots = [t.sub(*p[1:]) for p in parts if p[0] in ("gt", "ge", "eq", "max", "min")]
        pivots += [p[1] for p in parts if p[0] in ("abs", "sign")]
        kinks = [p for p in parts if p[0] in ("max", "min")]
        pivots += [t.replace(pivot, {kink: side}) for pivot in pivots for kink in kinks for side in kink[1:]]
        roots = {root[1] for root in map(_root, pivots) if root and root[0] in (t.INDEX, t.sym("s"), t.sym("t"))}
        low, high = (end and t.number(end) for end in self.statement["ends"])
        return [t.num(r) for r in sorted(roots) if (low is None or low < r) and (high is None or r < high)]

    def _points(self, roots: dict[Term, Fraction]) -> Iterator[tuple[tuple[Term, Term], ...]]:
        """Values of the free scalars: first those at which the proof met a change of sign."""
        found = []
        for trial in range(TRIALS if self.member.free else 1):
            point = Point(self.spec, 1, trial)
            point.draw(point.reader, self.member.free)
            for values in (point.values | roots, point.values):
                pairs = tuple((term, t.num(value)) for term, value in values.items())
                yield from [pairs] if pairs not in found else []
                found.append(pairs)

    def _witnesses(self, roots: dict[Term, Fraction], begin: int) -> Iterator[Method]:
        for point in self._points(roots):
            for method in self._proofs(begin):
                yield from ({**method, "kind": "escapes", "size": 0, "point": point, **p} for p in self._places(method))

    def _places(self, method: Method) -> list[Method]:
        """Which series may diverge, or where a path may jump."""
        if method["space"] != "continuous":
            return [{"series": number} for number in range(1 + ("gaussian" in method))]
        low, high = (t.number(end) if end else None for end in method["ends"])
        ends: list[Fraction] = [end for end in (low, high) if end is not None]
        inner = sum(ends, Fraction(0)) / 2 if len(ends) != 1 else ends[0] + (1 if high is None else -1)
        step = (min(Fraction(1), ends[1] - ends[0]) if len(ends) == 2 else Fraction(1)) / 100
        times = [t.num(inner), *method["cuts"], *map(t.num, ends)]
        return [{"time": time, "step": t.num(side * step)} for time in times for side in (1, -1)]

    def _improper(self, failure: OutsideDomain, roots: dict[Term, Fraction]) -> Iterator[Method]:
        size = int(failure.left.constant) if failure.left is not None and failure.left.constant else 3
        for point in self._points(roots):
            yield {**self.statement, "kind": "improper", "size": size, "point": point}

    def _remedies(self, roots: dict[Term, Fraction]) -> Iterator[Remedy]:
        """The side of a threshold on which the criterion holds."""
        for (_, name), root in roots.items():
            for end, relation in (("low", ">"), ("high", "<")):
                domain = replace(self.spec[name].domain, **{end: t.num(root), f"{end}_open": True})  # type: ignore[arg-type]
                low, high = (t.number(limit) if limit else None for limit in (domain.low, domain.high))
                if domain.discrete or (low is not None and high is not None and low >= high):
                    continue
                variables = tuple(replace(v, domain=domain) if v.name == name else v for v in self.spec.variables)
                narrower = Prover(replace(self.spec, variables=variables), self.seconds)
                if theorem := search(narrower, CLAIM, self._proofs(0)).theorem:
                    yield Remedy(f"{name} {relation} {root}", theorem)


def _root(pivot: Term) -> tuple[Term, Fraction] | None:
    """The one symbol of a linear term with rational coefficients, and where the term is 0."""

    def line(term: Term) -> dict[Term, Fraction]:
        if term[0] == "add":
            parts, zero = list(map(line, term[1:])), Fraction(0)
            return {key: sum((part.get(key, zero) for part in parts), zero) for part in parts for key in part}
        if term[0] == "mul" and term[1][0] == "num":
            return {key: value * Fraction(*term[1][1:]) for key, value in line(t.mul(*term[2:])).items()}
        return {t.ONE: Fraction(*term[1:])} if term[0] == "num" else {term: Fraction(1)}

    slopes = line(pivot)
    constant = slopes.pop(t.ONE, Fraction(0))
    (symbol, slope), *others = slopes.items() or [(t.ONE, Fraction(0))]
    return (symbol, -constant / slope) if slope and not others and symbol[0] in ("var", "i", "sym") else None
