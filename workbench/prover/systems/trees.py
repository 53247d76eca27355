"""Reading the beta weights off a law on the splits of a tree."""

from collections.abc import Iterator

from workbench.kernel.quoting import quote
from workbench.kernel.systems.trees import split_of
from workbench.kernel.views import Declaring
from workbench.prover.exploring import scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.search import Method, Prover


class TreeProver(Prover):
    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role, _, property_ = claim.partition(".")
        if property_ != "beta_splits":
            yield from super()._proofs(claim, sizes)
        elif split := split_of(self.spec, role):
            view = Declaring(scratch(self.spec), [variable.name for variable in self.spec.variables])
            algebra, share = view.algebra, view.number(split, view.generic[0])
            found = Features(view.scope, {split[1]}).add(logarithm(view.number(self.spec.laws[role].density))).numbers
            logs = [algebra.log_atom(side.ratio) for side in (share, 1 - share)]
            yield {"weights": [quote(found.get((algebra.one.ratio, log), algebra.zero) + 1) for log in logs]}
