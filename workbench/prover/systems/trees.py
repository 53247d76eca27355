"""Reading the beta weights off a law on the splits of a tree, and Ferguson's condition on them."""

from collections.abc import Iterator

from workbench.kernel.goals import Theorem
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.normal_form.quoting import quote
from workbench.language.rendering import Renderer
from workbench.prover.attempts import Method
from workbench.prover.exploring import scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.search import Prover
from workbench.rules.systems.trees import split_of
from workbench.syntax import terms as t


class TreeProver(Prover):
    def finding(self, theorem: Theorem) -> str:
        """For each child of node i, the sum of its two weights against the weight of its branch."""
        if "weights" not in theorem.method or theorem.verdict != "proved":
            return ""
        show, weights = Renderer(self.spec), theorem.method["weights"]
        sums = (t.at_index(t.add(*weights), t.add(t.mul(t.num(2), t.INDEX), t.num(side))) for side in (0, 1))
        equations = " and ".join(f"{show(total)} = {show(own)}" for total, own in zip(sums, weights, strict=True))
        return f"independent beta splits: a Dirichlet process exactly where, at every node i, {equations}"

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
