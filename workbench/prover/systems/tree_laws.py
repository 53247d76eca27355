"""The prover for trees, which also reads the beta weights off a law on the splits."""

from workbench.algebra.quoting import quote
from workbench.kernel.inference import AnyRule, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.prover.exploring import scratch
from workbench.prover.features import Features, logarithm
from workbench.prover.search import Prover, Rules
from workbench.rules.systems.splits import BetaSplits, FreeOfAncestors, is_one_step, split_of
from workbench.syntax import terms as t
from workbench.syntax.statements import Sizes


class TreeProver(Prover):
    def embed(self, claim: str, rule: AnyRule) -> AnyRule:
        is_exact = is_one_step(rule) and not self.spec.laws[role_of(claim)].normalize
        return FreeOfAncestors(inside=rule) if is_exact else rule

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        role = role_of(claim)
        if not claim.endswith(".beta_splits"):
            yield from super().proofs(claim, sizes)
        elif split := split_of(self.spec, role):
            view = Declaring(scratch(self.spec), [variable.name for variable in self.spec.variables])
            algebra, share = view.algebra, view.number(split, view.generic[0])
            density = logarithm(view.number(self.spec.laws[role].density))
            found = Features(view.scope, {t.name_of(split)}).add(density).numbers
            logs = [algebra.log_atom(side.ratio) for side in (share, 1 - share)]
            left, right = (quote(found.get((algebra.one.ratio, log), algebra.zero) + 1) for log in logs)
            yield BetaSplits(weights=(left, right))
