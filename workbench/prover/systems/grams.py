"""Covariance functions: proofs with any matrix in its place, and witnesses with its entries written out."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.kernel.errors import Unable
from workbench.kernel.goals import Theorem
from workbench.language.rendering import Renderer
from workbench.prover import refuting
from workbench.prover.attempts import Method, safely
from workbench.prover.search import Prover
from workbench.prover.systems.widening import Widening
from workbench.rules.systems.grams import with_any_matrices, written_out
from workbench.rules.systems.wider import Wider

_FREELY = "update.any_covariance"


class GramProver(Widening):
    def wider(self, role: str) -> Wider:
        return with_any_matrices(self.spec, role)

    def finding(self, theorem: Theorem) -> str:
        if theorem.claim != _FREELY:
            return ""
        wider = self.wider("update")
        show, names = Renderer(wider.spec), ", ".join(variable.name for variable in wider.new)
        rules = "; ".join(
            f"{show(wider.spec[name].term)} -> {show(rule)}" for name, rule in theorem.method["update"].items()
        )
        return f"with any positive definite {names} in place of the covariance function, the update is {rules}"

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        if claim == _FREELY:
            if self._changes_a_covariance():
                freely = Prover(replace(self.wider("update").spec, update=None), self.seconds)
                yield from freely._proofs("update.conjugate", {})
        elif claim == "update.conjugate" and self.spec.update is None and self._changes_a_covariance():
            raise Unable(f"the posterior covariance need not have the form of the function; see {_FREELY}")
        else:
            yield from super()._proofs(claim, sizes)

    def _changes_a_covariance(self) -> bool:
        return any(variable.name in (self.derived_update or ()) for variable in self.wider("update").new)

    def _witnesses(self, claim: str) -> Iterator[Method]:
        if claim != "update.conjugate" or self.spec.update is not None:
            yield from super()._witnesses(claim)
            return
        for size, trial in ((size, trial) for size in (1, 2) for trial in range(4)):
            yield from safely(refuting.no_update_witnesses(written_out(self.spec, size), size, trial), [])
