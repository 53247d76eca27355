"""Seeking a proof for every size in the wider model to which the kernel will reduce the claim."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from workbench.kernel.goals import Theorem
from workbench.prover.attempts import FAILURES, Method
from workbench.prover.canonical import with_canonical_prior
from workbench.prover.search import Prover
from workbench.rules.systems.wider import Wider, translated
from workbench.syntax import terms as t
from workbench.syntax.spec import Spec
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate


class Widening(Prover):
    """Subclasses say what the `wider` model of each role is."""

    def wider(self, role: str) -> Wider:
        raise NotImplementedError

    @cached_property
    def _provers(self) -> dict[str, Prover]:
        return {}

    def inside(self, wider: Wider) -> Prover:
        return self._provers.setdefault(wider.spec.digest, Prover(wider.spec, self.seconds))

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role = claim.partition(".")[0]
        if sizes:
            return
        if role == "update":
            self.wider(role).spec  # noqa: B018 (if there is none, its reason is the one to give)
            yield from super()._proofs(claim, sizes)
        else:
            wider = self.wider(role)
            yield from (self._back(wider, method) for method in self.inside(wider)._proofs(wider.claim(claim), {}))

    def with_constant(self, role: str) -> Theorem | None:
        if role not in self._constants:
            self._constants[role] = self.first(f"{role}.normalized", self._with_constant(role), [])
        return self._constants[role]

    def _with_constant(self, role: str) -> Iterator[Method]:
        wider = self.wider(role)
        if theorem := self.inside(wider).with_constant("family"):
            yield self._back(wider, dict(theorem.method))

    @cached_property
    def derived_update(self) -> dict[str, Term] | None:
        try:
            wider = self.wider("update")
            return self._back(wider, {"update": self.inside(wider).derived_update})["update"]
        except FAILURES:
            return None

    def with_canonical_prior(self, density: Term) -> Spec:
        wider = self.wider("update")
        found = with_canonical_prior(
            replace(wider.spec, fixed=(*self.spec.fixed, *(v.name for v in wider.new))), wider.term(density)
        )
        prior = replace(found.laws["prior"], density=t.replace(found.laws["prior"].density, self.own_terms(wider)))
        variables = (*self.spec.variables, *found.variables[len(wider.spec.variables) :])
        complete = replace(self.spec, variables=variables, laws={**self.spec.laws, "prior": prior})
        validate(complete)
        return complete

    def own_terms(self, wider: Wider) -> dict[Term, Term]:
        """What the wider model's terms stand for."""
        return {new: old for old, new in wider.table.items()}

    def _back(self, wider: Wider, method: Method) -> Method:
        return dict(translated(method, partial(t.replace, table=self.own_terms(wider))))
