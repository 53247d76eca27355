"""Provers for graphs, for permutations in two codes, and for a user's listed system."""

from collections.abc import Iterator

from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.prover.attempts import Method
from workbench.prover.systems.enumeration import Enumerator
from workbench.rules.systems.graphs import in_two_stages
from workbench.rules.systems.levels import indices
from workbench.rules.systems.listings import prior_alone
from workbench.rules.systems.rankings import recoded
from workbench.rules.systems.wider import Wider
from workbench.syntax import terms as t
from workbench.syntax.terms import Term


class GraphProver(Enumerator):
    bounds, large = range(3, 5), (5,)

    def wider(self, role: str) -> Wider:
        return in_two_stages(self.spec, role)[1] or in_two_stages(self.spec, role)[0]  # type: ignore[return-value]

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        vertices, pairs = in_two_stages(self.spec, claim.partition(".")[0])
        first = {}
        if vertices:
            if (theorem := self.inside(vertices).prove(vertices.claim(claim))) is None:
                raise Unable("the claim was not proved for the law of the vertices")
            first["vertices"] = dict(theorem.method)
        yield from ({**method, **first} for method in super()._proofs(claim, sizes)) if pairs else [first]


class RankingProver(Enumerator):
    def wider(self, role: str) -> Wider:
        return recoded(self.spec, role)

    def own_terms(self, wider: Wider) -> dict[Term, Term]:
        """The first entry of a code is fixed, so a derived sum begins at the second. That item is a cycle."""
        later = {
            (*total[:2], t.num(2), t.SIZE): t.sub(count, t.num(int(count[0] == "cycles")))
            for count, total in wider.table.items()
        }
        return super().own_terms(wider) | later


class ListingProver(Enumerator):
    large = ()

    def wider(self, role: str) -> Wider:
        if role != "prior":
            raise Unable("only the listed indices are known")
        return prior_alone(self.spec)

    def finding(self, theorem: Theorem) -> str:
        if theorem.steps[-1].rule != "two images":
            return super().finding(theorem)
        shown = theorem.steps[-1].shown
        (top, middle, low), (direct, stepwise) = shown["indices"], shown["images"]
        return f"{shown['at']} at {top} goes to {direct} at {low}, but by way of {middle} to {stepwise}"

    @property
    def _small(self) -> list[int]:
        return list(indices(self.spec))

    def _bounded(self, claim: str) -> Theorem | None:
        if claim not in self._enumerated:
            self._enumerated[claim] = self.first(claim, self._at_every_index(claim), [])
        return self._enumerated[claim]

    def _at_every_index(self, claim: str) -> Iterator[Method]:
        (method,) = self._by_levels(claim, self._small[-1])
        complete = self.spec.listing and self.spec.listing.complete
        unwanted = ["up_to"] * bool(complete) + ["levels"] * (claim == "projectors.compose")
        yield {key: item for key, item in method.items() if key not in unwanted}

    def _witnesses(self, claim: str) -> Iterator[Method]:
        if not self._bounded(claim):
            yield from [{"kind": "two images"}] if claim == "projectors.compose" else super()._witnesses(claim)
