"""Seeking a proof for every size in the wider model to which a rule will reduce the claim."""

from dataclasses import replace
from functools import cached_property

from workbench.kernel.claims.masses import MassRule
from workbench.kernel.claims.updates import Conjugate, UpdateCommutes
from workbench.kernel.inference import AnyRule, role_of
from workbench.prover.attempts import FAILURES
from workbench.prover.canonical import with_canonical_prior
from workbench.prover.search import SECONDS, Prover, Rules
from workbench.rules.systems.wider import Widened, Wider
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, Sizes, Update
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


class Widening(Prover):
    """Subclasses say what the `wider` model of each role is, and which rule is the `reduction` to it."""

    def __init__(self, spec: Spec, seconds: float = SECONDS) -> None:
        super().__init__(spec, seconds)
        self._provers: dict[str, Prover] = {}

    def wider(self, role: str) -> Wider:
        raise NotImplementedError

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        raise NotImplementedError

    def inside(self, wider: Wider) -> Prover:
        return self._provers.setdefault(wider.spec.digest, Prover(wider.spec, self.seconds))

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        if sizes != EVERY_SIZE:
            return
        wider = self.wider(role_of(claim))
        inside = self.inside(wider)
        rules = self._square_proofs(sizes) if claim == "update.projective" else inside.proofs(wider.claim(claim), sizes)
        yield from (self._reduced(claim, wider, rule) for rule in rules)

    def _with_constant(self, role: str) -> Rules:
        wider = self.wider(role)
        if found := self.inside(wider).with_constant("family"):
            yield self._reduced(f"{role}.normalized", wider, found.rule)

    def _reduced(self, claim: str, wider: Wider, rule: AnyRule) -> Widened:
        """The reduction, which names the rule's constant or update in this model's own terms."""
        if isinstance(rule, MassRule) and rule.constant:
            constant = t.replace(rule.constant, self.own_terms(wider))
            return replace(self.reduction(claim, replace(rule, constant=wider.term(constant))), constant=constant)
        if isinstance(rule, Conjugate | UpdateCommutes):
            update = self._own_update(wider, rule.update)
            inside = replace(rule, update=wider.update(update) or {})
            return replace(self.reduction(claim, inside), update=update if self.spec.update is None else None)
        return self.reduction(claim, rule)

    @cached_property
    def derived_update(self) -> Update | None:
        try:
            wider = self.wider("update")
            update = self.inside(wider).derived_update
        except FAILURES:
            return None
        return None if update is None else self._own_update(wider, update)

    def with_canonical_prior(self, density: Term) -> Spec:
        wider = self.wider("update")
        known = (*self.spec.fixed, *(variable.name for variable in wider.new))
        found = with_canonical_prior(replace(wider.spec, fixed=known), wider.term(density))
        prior = replace(found.laws["prior"], density=t.replace(found.laws["prior"].density, self.own_terms(wider)))
        variables = (*self.spec.variables, *found.variables[len(wider.spec.variables) :])
        complete = replace(self.spec, variables=variables, laws={**self.spec.laws, "prior": prior})
        validate(complete)
        return complete

    def own_terms(self, wider: Wider) -> dict[Term, Term]:
        """What the wider model's terms stand for."""
        return {new: old for old, new in wider.table.items()}

    def _own_update(self, wider: Wider, update: Update) -> Update:
        return {name: t.replace(rule, self.own_terms(wider)) for name, rule in update.items()}
