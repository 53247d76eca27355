"""Provers for the models that `kernel/systems` decides, and the choice among them."""

from collections.abc import Iterator
from itertools import islice, takewhile

from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.kernel.systems.levels import Level, indices, steps
from workbench.kernel.systems.rules import is_enumerated
from workbench.language.extensions import uses
from workbench.language.spec import Spec
from workbench.prover.points import Point
from workbench.prover.search import SECONDS, Method, Prover, _safely
from workbench.prover.systems.blocks import step_method
from workbench.prover.systems.measures import MeasureProver
from workbench.prover.systems.trees import TreeProver

SIZES = 4  # witnesses are sought up to this number of vertices or items
TRIALS = (range(4), range(4, 12), range(12, 24))


def prover_for(spec: Spec, seconds: float = SECONDS) -> Prover:
    if uses(spec, "levy", "laplace"):
        return MeasureProver(spec, seconds)
    return (Enumerator if is_enumerated(spec) else TreeProver if spec.system == "Trees" else Prover)(spec, seconds)


class Enumerator(Prover):
    """Finds witnesses and bounded proofs in the model written out at each index."""

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        super().__init__(spec, seconds)
        self._levels: dict[int, tuple[Level, Prover]] = {}
        self._enumerated: dict[str, Theorem | None] = {}

    def _at(self, index: int) -> tuple[Level, Prover]:
        if index not in self._levels:
            level = Level(self.spec, index)
            self._levels[index] = level, Prover(level.spec, self.seconds)
        return self._levels[index]

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        if self.spec.system == "SetPartitions":
            yield {} if self.spec.laws["family"].normalize and claim == "family.normalized" else step_method(self.spec)
        elif not self.spec.listing or claim.startswith("prior."):
            yield from super()._proofs(claim, sizes)
        elif not self.spec.listing.complete:
            raise Unable("only the listed indices are known")

    def _conjugacy(self, index: int) -> Method:
        theorem = self._at(index)[1].decide("update.conjugate").theorem
        if theorem is None or theorem.verdict != "proved":
            raise Unable(f"conjugacy was not shown at the index {self._at(index)[0].name}")
        return dict(theorem.method)

    def _by_levels(self, claim: str, last: int) -> Iterator[Method]:
        method: Method = {} if self.spec.listing and self.spec.listing.complete else {"up_to": last}
        if claim != "projectors.compose":
            updating = [k for k in indices(self.spec) if k <= last and claim.startswith("update.")]
            method["levels"] = list(map(self._conjugacy, updating))
        yield method

    @property
    def _bounds(self) -> range:
        if self.spec.listing:
            return indices(self.spec)[-1:]
        return range(3, 5) if self.spec.system == "Graphs" else range(2, 6)

    def _bounded(self, claim: str) -> Theorem | None:
        if claim not in self._enumerated:
            theorems = (self.first(claim, self._by_levels(claim, last), []) for last in self._bounds)
            self._enumerated[claim] = [None, *takewhile(bool, theorems)][-1]
        return self._enumerated[claim]

    def _large_witnesses(self, claim: str) -> Iterator[Method]:
        return iter(())

    def _witnesses(self, claim: str) -> Iterator[Method]:
        small = [index for index in indices(self.spec) if self.spec.listing or index <= SIZES]
        if self.spec.listing and self._bounded(claim):
            return
        if claim == "projectors.compose":
            yield {"kind": "two images"}
        elif claim == "update.conjugate":
            for index in small:
                theorem = self._at(index)[1].decide(claim).theorem
                if theorem and theorem.verdict == "refuted":
                    yield {"kind": theorem.method["kind"], "size": index, "witness": dict(theorem.method)}
        else:
            for trials in TRIALS:
                for index in small:
                    for trial in trials if self._has_parameters(index) else trials[: trials.start == 0]:
                        yield from _safely(self._at_a_point(claim, index, trial), [])

    def _has_parameters(self, index: int) -> bool:
        level = self._at(index)[0]
        return any(variable.name != level.listed for variable in level.spec.variables)

    def _at_a_point(self, claim: str, index: int, trial: int) -> Iterator[Method]:
        level, (role, _, property_) = self._at(index)[0], claim.partition(".")
        point, drawn = Point(level.spec, 1, trial), [name for law in level.spec.laws.values() for name in law.drawn]
        point.draw(point.reader, [v.name for v in level.spec.variables if v.name != level.listed], drawn=drawn)
        method = {"size": index, "values": point.pairs()}
        if property_ == "normalized":
            yield {"kind": "mass", **method}
            yield from ({"kind": "negative", "at": label, **method} for label in _distinct(level, role))
            return
        for coarse in (self._at(low)[0] for high, low in steps(self.spec) if high == index):
            if role != "update":
                places = _distinct(coarse, role) if not self.spec.listing else _labels(coarse)
                yield from ({"kind": "marginal", "coarse": coarse.index, "at": at, **method} for at in places)
                continue
            both = {"coarse": coarse.index, "levels": [self._conjugacy(k) for k in (index, coarse.index)], **method}
            for label in _labels(level):
                yield from (
                    {"kind": "square", "at": f"{h} {label}".strip(), **both} for h in coarse.spec.hyperparameters
                )


def _labels(level: Level) -> list[str]:
    return [point.label for point in level.points.values()]


def _distinct(level: Level, role: str) -> list[str]:
    """A few points, at which the density has different formulas."""
    found: dict[object, str] = {}
    for key, density in level.densities(role).items():
        found.setdefault(density, level.points[key].label if key in level.points else "")
    return list(islice(found.values(), 24))
