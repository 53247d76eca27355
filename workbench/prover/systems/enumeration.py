"""Witnesses and bounded proofs, from a model written out at each index."""

from collections.abc import Iterator
from itertools import islice, product, takewhile

from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.prover.attempts import Method, safely
from workbench.prover.points import Point
from workbench.prover.search import SECONDS, Prover
from workbench.prover.systems.widening import Widening
from workbench.prover.systems.wording import failure_at
from workbench.rules.systems.levels import Level, indices, steps
from workbench.syntax.kinds import index_name
from workbench.syntax.spec import Spec

SIZES = 4  # witnesses are sought up to this number of vertices or items
TRIALS = (range(4), range(4, 12), range(12, 24))


class Enumerator(Widening):
    bounds = range(2, 6)  # the indices up to which a claim is tried
    large: tuple[int, ...] = (5, 6)  # and those at which one witness is, since they are slow to write out

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        super().__init__(spec, seconds)
        self._levels: dict[int, tuple[Level, Prover]] = {}
        self._enumerated: dict[str, Theorem | None] = {}

    def finding(self, theorem: Theorem) -> str:
        if "witness" not in theorem.method:
            return failure_at(theorem) if "values" in theorem.method else ""
        problem = "the prior at the update" if self.spec.update else "in the family"
        return f"at {index_name(self.spec, theorem.method['size'])}, the posterior is not {problem}"

    def _at(self, index: int) -> tuple[Level, Prover]:
        if index not in self._levels:
            level = Level(self.spec, index)
            self._levels[index] = level, Prover(level.spec, self.seconds)
        return self._levels[index]

    def _update_proofs(self, property_: str, sizes: Method) -> Iterator[Method]:
        conjugate = self.decide("update.conjugate").theorem if property_ == "projective" else None
        if conjugate and "levels" in conjugate.method:
            raise Unable("conjugacy was shown one index at a time")
        return super()._update_proofs(property_, sizes)

    def _conjugacy(self, index: int) -> Method:
        theorem = self._at(index)[1].decide("update.conjugate").theorem
        if theorem is None or theorem.verdict != "proved":
            raise Unable(f"conjugacy was not shown at {index_name(self.spec, index)}")
        return dict(theorem.method)

    def _by_levels(self, claim: str, last: int) -> Iterator[Method]:
        updating = [k for k in indices(self.spec) if k <= last and claim.startswith("update.")]
        yield {"up_to": last, "levels": list(map(self._conjugacy, updating))}

    def _bounded(self, claim: str) -> Theorem | None:
        if claim not in self._enumerated:
            theorems = (self.first(claim, self._by_levels(claim, last), []) for last in self.bounds)
            self._enumerated[claim] = [None, *takewhile(bool, theorems)][-1]
        return self._enumerated[claim]

    def _large_witnesses(self, claim: str) -> Iterator[Method]:
        for index in () if claim.startswith("update.") else self.large:
            yield from safely(self._at_a_point(claim, index, 5), [])

    @property
    def _small(self) -> list[int]:
        return [index for index in indices(self.spec) if index <= SIZES]

    def _witnesses(self, claim: str) -> Iterator[Method]:
        if claim == "update.conjugate":
            for index in self._small:
                theorem = self._at(index)[1].decide(claim).theorem
                if theorem and theorem.verdict == "refuted":
                    yield {"kind": theorem.method["kind"], "size": index, "witness": dict(theorem.method)}
            return
        for trials in TRIALS:
            for index in self._small:
                for trial in trials if self._has_parameters(index) else trials[: trials.start == 0]:
                    yield from safely(self._at_a_point(claim, index, trial), [])

    def own_witnesses(self, claim: str) -> Iterator[Method]:
        for trial, index in product(TRIALS[0], self._small) if claim == "posterior.commutes" else ():
            yield from safely(self._at_a_point(claim, index, trial), [])

    def _has_parameters(self, index: int) -> bool:
        level = self._at(index)[0]
        return any(variable.name != level.listed for variable in level.spec.variables)

    def _at_a_point(self, claim: str, index: int, trial: int) -> Iterator[Method]:
        level, role = self._at(index)[0], claim.partition(".")[0]
        point, drawn = Point(level.spec, 1, trial), [name for law in level.spec.laws.values() for name in law.drawn]
        view = point.draw(point.reader, [v.name for v in level.spec.variables if v.name != level.listed], drawn=drawn)
        if role == "posterior":
            point.trial += 3
            point.draw(view, level.spec.laws["prior"].drawn, "other", drawn)
        yield from ({**place, "size": index, "values": point.pairs()} for place in self._places(claim, level))

    def _places(self, claim: str, level: Level) -> Iterator[Method]:
        """The ways in which a claim may fail at one index."""
        role, _, property_ = claim.partition(".")
        if property_ == "normalized":
            yield from ({"kind": "mass"}, *({"kind": "negative", "at": label} for label in _distinct(level, role)))
            return
        for coarse in (self._at(low)[0] for high, low in steps(self.spec) if high == level.index):
            method: Method = {"coarse": coarse.index}
            if role == "update":
                method |= {"kind": "square", "levels": [self._conjugacy(k) for k in (level.index, coarse.index)]}
                places = [f"{name} {label}".strip() for label in _labels(level) for name in coarse.spec.hyperparameters]
            elif role == "posterior":
                method["kind"], places = "odds", _distinct(level, "likelihood")
            else:
                method["kind"], places = "marginal", _labels(coarse) if self.spec.listing else _distinct(coarse, role)
            yield from ({**method, "at": place} for place in places)


def _labels(level: Level) -> list[str]:
    return [point.label for point in level.points.values()]


def _distinct(level: Level, role: str) -> list[str]:
    """A few points, at which the density has different formulas."""
    found: dict[object, str] = {}
    for key, density in level.densities(role).items():
        found.setdefault(density, level.points[key].label if key in level.points else "")
    return list(islice(found.values(), 24))
