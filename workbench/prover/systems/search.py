"""Provers for the models that `kernel/systems` decides, and the choice among them."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.kernel.systems.covariances import with_any_matrices
from workbench.kernel.systems.graphs import in_two_stages, of_pairs, own_ends, with_own_ends
from workbench.kernel.systems.levels import Level, indices, steps
from workbench.kernel.systems.rules import is_enumerated
from workbench.language import terms as t
from workbench.language.extensions import uses
from workbench.language.spec import Spec
from workbench.language.terms import Term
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
    if uses(spec, "gram") and not is_enumerated(spec):
        return CovarianceProver(spec, seconds)
    return (Enumerator if is_enumerated(spec) else TreeProver if spec.system == "Trees" else Prover)(spec, seconds)


class CovarianceProver(Prover):
    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role = claim.partition(".")[0]
        if role not in self.spec.laws:
            raise Unable("an update takes a covariance out of the form that its function gives it; use D.matrix")
        yield from Prover(with_any_matrices(self.spec, role), self.seconds)._proofs(claim, sizes)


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
        elif self.spec.system == "Graphs" and not claim.startswith("update."):
            yield from self._by_stages(claim)
        elif claim == "update.projective" and "levels" in self._method("update.conjugate"):
            raise Unable("conjugacy was shown one index at a time")
        elif not self.spec.listing or claim.startswith("prior."):
            yield from super()._proofs(claim, sizes)
        elif not self.spec.listing.complete:
            raise Unable("only the listed indices are known")

    def _by_stages(self, claim: str) -> Iterator[Method]:
        role, _, property_ = claim.partition(".")
        (vertices, pairs), first = in_two_stages(self.spec, role), {}
        if vertices:
            if (theorem := Prover(vertices, self.seconds).prove(claim)) is None:
                raise Unable("the claim was not proved for the law of the vertices")
            first["vertices"] = dict(theorem.method)
        if not pairs:
            yield first
            return
        wider = of_pairs(pairs, role, property_, {"by": "counting"})
        yield from ({**method, **first} for method in Prover(wider, self.seconds)._proofs(claim, {}))

    def _method(self, claim: str) -> Method:
        theorem = self.decide(claim).theorem
        return dict(theorem.method) if theorem else {}

    @cached_property
    def derived_update(self) -> dict[str, Term] | None:
        """On graphs it is found with each pair's own vertices, and written with the ends again."""
        if self.spec.system != "Graphs":
            return Prover(self.spec, self.seconds).derived_update
        try:
            update = Prover(with_own_ends(self.spec), self.seconds).derived_update
        except Unable:
            return None
        ends = {variable.term: end for end, variable in own_ends(self.spec).items()}
        return update and {name: t.replace(rule, ends) for name, rule in update.items()}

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
