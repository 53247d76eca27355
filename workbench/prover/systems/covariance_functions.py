"""Covariance functions: proofs with any matrix in its place, and witnesses with its entries written out."""

from dataclasses import replace

from workbench.kernel.claims.update_witnesses import OrderMatters
from workbench.kernel.claims.witnesses import AtAPoint
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, role_of
from workbench.prover import refuting
from workbench.prover.attempts import safely
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.indefinite import indefinite_sites
from workbench.prover.systems.widening import Widening
from workbench.rules.systems.grams import AnyMatrix, EntryByEntry, NotDefinite, with_any_matrices, written_out
from workbench.rules.systems.wider import Widened, Wider
from workbench.syntax.statements import EVERY_SIZE, Sizes

_FREELY = "update.any_covariance"


class GramProver(Widening):
    def wider(self, role: str) -> Wider:
        return with_any_matrices(self.spec, role)

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        return AnyMatrix(inside=inside)

    def embed(self, claim: str, rule: AnyRule) -> AnyRule:
        if isinstance(rule, OrderMatters):
            return EntryByEntry(size=rule.size, inside=replace(rule, conjugate=None), conjugate=rule.conjugate)
        if isinstance(rule, AtAPoint) and not isinstance(rule, NotDefinite):
            return EntryByEntry(size=rule.size, inside=rule)
        return rule

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        if claim == _FREELY:
            if self._changes_a_covariance():
                freely = Prover(replace(self.wider("update").spec, update=None), self.seconds)
                yield from (AnyMatrix(inside=rule) for rule in freely.proofs("update.conjugate", EVERY_SIZE))
        elif claim == "update.conjugate" and self.spec.update is None and self._changes_a_covariance():
            raise Unable(f"the posterior covariance need not have the form of the function; see {_FREELY}")
        else:
            yield from super().proofs(claim, sizes)

    def _changes_a_covariance(self) -> bool:
        return any(variable.name in (self.derived_update or ()) for variable in self.wider("update").new)

    def _is_indefinite(self, role: str) -> bool:
        found = self.decide(f"{role}.normalized").certificate
        return found is not None and isinstance(found.rule, NotDefinite)

    def _large_witnesses(self, claim: str) -> Rules:
        return super()._large_witnesses(claim) if role_of(claim) == "update" else iter(())

    def _witnesses(self, claim: str) -> Rules:
        if claim in NORMALIZED:
            yield from indefinite_sites(self.spec, role_of(claim))
        if claim in PROJECTIVE and self._is_indefinite(role_of(claim)):
            return  # there is no law whose marginals could differ
        if claim != "update.conjugate" or self.spec.update is not None:
            yield from super()._witnesses(claim)
            return
        for size, trial in ((size, trial) for size in (1, 2) for trial in range(4)):
            yield from safely(refuting.no_update_witnesses(written_out(self.spec, size), size, trial), [])
