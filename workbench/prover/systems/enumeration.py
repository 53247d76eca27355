"""Witnesses and bounded proofs, from a model written out at each index."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, product, takewhile

from workbench.kernel.claims.updates import Conjugate
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, AnyRule, role_of
from workbench.kernel.theorems import Certificate
from workbench.prover.attempts import safely
from workbench.prover.points import Point
from workbench.prover.search import SECONDS, Prover, Rules
from workbench.prover.systems.widening import Widening
from workbench.rules.systems import index_by_index as rules
from workbench.rules.systems.levels import Level, indices, steps
from workbench.syntax.kinds import index_name
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Sizes

SIZES = 4  # witnesses are sought up to this number of vertices or items
TRIALS = (range(4), range(4, 12), range(12, 24))


class Enumerator(Widening):
    bounds = range(2, 6)  # the indices up to which a claim is tried
    large: tuple[int, ...] = (5, 6)  # and those at which one witness is, since they are slow to write out

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        super().__init__(spec, seconds)
        self._levels: dict[int, tuple[Level, Prover]] = {}
        self._enumerated: dict[str, Certificate | None] = {}

    def _at(self, index: int) -> tuple[Level, Prover]:
        if index not in self._levels:
            level = Level(self.spec, index)
            self._levels[index] = level, Prover(level.spec, self.seconds)
        return self._levels[index]

    def _square_proofs(self, sizes: Sizes) -> Rules:
        conjugate = self.decide("update.conjugate").certificate
        if conjugate and isinstance(conjugate.rule, rules.IndexByIndex):
            raise Unable("conjugacy was shown one index at a time")
        return super()._square_proofs(sizes)

    def _conjugacy(self, index: int) -> Conjugate:
        found = self._at(index)[1].proved("update.conjugate")
        if found is None or not isinstance(found.rule, Conjugate):
            raise Unable(f"conjugacy was not shown at {index_name(self.spec, index)}")
        return found.rule

    def _by_levels(self, claim: str, last: int | None) -> Rules:
        """Up to the index `last`, or at all of them."""
        covered = [index for index in indices(self.spec) if last is None or index <= last]
        conjugate = tuple(map(self._conjugacy, covered)) if role_of(claim) == "update" else ()
        yield rules.IndexByIndex(last=last, conjugate=conjugate)

    def _bounded(self, claim: str) -> Certificate | None:
        if claim not in self._enumerated:
            found = (self.first(claim, self._by_levels(claim, last), []) for last in self.bounds)
            self._enumerated[claim] = [None, *takewhile(bool, found)][-1]
        return self._enumerated[claim]

    def _large_witnesses(self, claim: str) -> Rules:
        for index in () if role_of(claim) == "update" else self.large:
            yield from safely(self._at_a_point(claim, index, 5), [])

    @property
    def _small(self) -> list[int]:
        return [index for index in indices(self.spec) if index <= SIZES]

    def _witnesses(self, claim: str) -> Rules:
        if claim == "update.conjugate":
            for index in self._small:
                found = self._at(index)[1].decide(claim).certificate
                if found and found.verdict == "refuted":
                    yield rules.NotConjugateAtIndex(size=index, inside=found.rule)
            return
        for trials in TRIALS:
            for index in self._small:
                for trial in trials if self._has_parameters(index) else trials[: trials.start == 0]:
                    yield from safely(self._at_a_point(claim, index, trial), [])

    def own_witnesses(self, claim: str) -> Rules:
        for trial, index in product(TRIALS[0], self._small) if claim == "posterior.commutes" else ():
            yield from safely(self._at_a_point(claim, index, trial), [])

    def _has_parameters(self, index: int) -> bool:
        level = self._at(index)[0]
        return any(variable.name != level.listed for variable in level.spec.variables)

    def _at_a_point(self, claim: str, index: int, trial: int) -> Rules:
        level = self._at(index)[0]
        point, drawn = Point(level.spec, 1, trial), [name for law in level.spec.laws.values() for name in law.drawn]
        view = point.draw(point.reader, [v.name for v in level.spec.variables if v.name != level.listed], drawn=drawn)
        if role_of(claim) == "posterior":
            point.trial += 3
            point.draw(view, level.spec.laws["prior"].drawn, "other", drawn)
        yield from (failure(size=index, point=point.pairs()) for failure in self._failures(claim, level))

    def _failures(self, claim: str, level: Level) -> Iterator[Callable[..., AnyRule]]:
        """The ways in which a claim may fail at one index. Each is a rule that still needs its size and its point."""
        role = role_of(claim)
        if claim in NORMALIZED:
            yield rules.MassAtIndex
            yield from (partial(rules.NegativeAtIndex, at=label) for label in _distinct(level, role))
            return
        for coarse in (self._at(low)[0] for high, low in steps(self.spec) if high == level.index):
            kind: Callable[..., AnyRule]
            if role == "update":
                kind = partial(rules.SquareAtIndex, conjugate=tuple(map(self._conjugacy, (level.index, coarse.index))))
                places = [f"{name} {label}".strip() for label in _labels(level) for name in coarse.spec.hyperparameters]
            elif role == "posterior":
                kind, places = rules.OddsAtIndex, _distinct(level, "likelihood")
            else:
                kind, places = rules.MarginalAtIndex, _labels(coarse) if self.spec.listing else _distinct(coarse, role)
            yield from (partial(kind, coarse=coarse.index, at=place) for place in places)


def _labels(level: Level) -> list[str]:
    return [point.label for point in level.points.values()]


def _distinct(level: Level, role: str) -> list[str]:
    """A few points, at which the density has different formulas."""
    found: dict[object, str] = {}
    for key, density in level.densities(role).items():
        found.setdefault(density, level.points[key].label if key in level.points else "")
    return list(islice(found.values(), 24))
