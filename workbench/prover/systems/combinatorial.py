"""Provers for graphs, for permutations in two codes, and for a user's listed system."""

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, role_of
from workbench.kernel.theorems import Certificate
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.enumeration import Enumerator
from workbench.rules.systems.index_by_index import AtAnIndex
from workbench.rules.systems.levels import indices
from workbench.rules.systems.listings import (
    ListedProjectorsCompose,
    ProjectorsClash,
    SameAtEveryIndex,
    listing_of,
    prior_alone,
)
from workbench.rules.systems.pairs import PairByPair, PairsAsCoordinates, VerticesAlone, in_two_stages, of_pairs
from workbench.rules.systems.rankings import InTheOtherCode, recoded
from workbench.rules.systems.successive_choices import SuccessiveChoices
from workbench.rules.systems.wider import Widened, Wider, parts
from workbench.syntax import terms as t
from workbench.syntax.statements import EVERY_SIZE, Sizes
from workbench.syntax.terms import Term


class GraphProver(Enumerator):
    bounds, large = range(3, 5), (5,)

    def wider(self, role: str) -> Wider:
        vertices, pairs = in_two_stages(self.spec, role)
        return pairs or vertices or of_pairs(self.spec, role)

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        vertices, pairs = in_two_stages(self.spec, role_of(claim))
        if pairs is None:
            return VerticesAlone(inside=inside)
        first = vertices and self.inside(vertices).prove(vertices.claim(claim))
        if vertices and not first:
            raise Unable("the claim was not proved for the law of the vertices")
        return PairByPair(inside=inside, vertices=first.rule if first else None)

    def embed(self, claim: str, rule: AnyRule) -> AnyRule:
        is_of_the_limit = role_of(claim) in ("statistic", "posterior") and not isinstance(rule, AtAnIndex)
        return PairsAsCoordinates(inside=rule) if is_of_the_limit else rule


class RankingProver(Enumerator):
    """A law that counts neither inversions nor cycles needs no other code."""

    def wider(self, role: str) -> Wider:
        return recoded(self.spec, role)

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        return InTheOtherCode(inside=inside)

    def _counts(self, role: str) -> bool:
        return bool(parts(self.spec, role, "inversions", "cycles"))

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        if not self._counts(role_of(claim)):
            yield from Prover.proofs(self, claim, sizes) if sizes == EVERY_SIZE else ()
        elif claim.endswith(".projective"):
            raise Unable("the density counts inversions or cycles, and the projection is written in the other code")
        else:
            yield from super().proofs(claim, sizes)

    def _with_constant(self, role: str) -> Rules:
        return super()._with_constant(role) if self._counts(role) else Prover._with_constant(self, role)

    def own_terms(self, wider: Wider) -> dict[Term, Term]:
        """The first entry of a code is fixed, so a derived sum begins at the second. That item is a cycle."""
        later = {
            t.fold("sum", t.children(total)[0], t.num(2)): t.sub(count, t.num(int(t.tag(count) == "cycles")))
            for count, total in wider.table.items()
        }
        return super().own_terms(wider) | later


class PlaceProver(Enumerator):
    """For rankings whose density asks for the item at a place."""

    def wider(self, role: str) -> Wider:
        raise Unable("the density asks for the item at a place, and this claim has no rule for every size")

    def _asks(self, role: str) -> bool:
        return bool(parts(self.spec, role, "ranked"))

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        if role_of(claim) == "update":
            yield from super().proofs(claim, sizes)
        elif sizes == EVERY_SIZE:
            yield from [SuccessiveChoices()] if self._asks(role_of(claim)) else Prover.proofs(self, claim, sizes)

    def _with_constant(self, role: str) -> Rules:
        return iter(()) if self._asks(role) else Prover._with_constant(self, role)


class ListingProver(Enumerator):
    large = ()

    def wider(self, role: str) -> Wider:
        if role != "prior":
            raise Unable("only the listed indices are known")
        return prior_alone(self.spec)

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        return SameAtEveryIndex(inside=inside)

    @property
    def _small(self) -> list[int]:
        return list(indices(self.spec))

    def _bounded(self, claim: str) -> Certificate | None:
        if claim not in self._enumerated:
            last = None if listing_of(self.spec).complete else self._small[-1]
            rules = [ListedProjectorsCompose()] if claim == "projectors.compose" else self._by_levels(claim, last)
            self._enumerated[claim] = self.first(claim, rules, [])
        return self._enumerated[claim]

    def _witnesses(self, claim: str) -> Rules:
        if not self._bounded(claim):
            yield from [ProjectorsClash()] if claim == "projectors.compose" else super()._witnesses(claim)
