"""The prover for a model with arrays."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, permutations, product, zip_longest

from workbench.algebra.quoting import quote
from workbench.kernel.claims.witnesses import AtAPoint
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, PROJECTIVE, AnyRule, role_of
from workbench.kernel.theorems import Certificate
from workbench.prover.arrays.array_reading import as_formula, free_view, integration_order
from workbench.prover.arrays.completing_squares import derive_update
from workbench.prover.attempts import FAILURES, safely
from workbench.prover.search import Prover, Rules
from workbench.rules.arrays.array_masses import MassOfArrays, ProjectiveArrays
from workbench.rules.arrays.array_updates import ArrayUpdateCommutes, ConjugateArrays
from workbench.rules.arrays.matrix_integrals import integrated
from workbench.rules.arrays.thin_models import FailsWhenThin, Thin
from workbench.syntax import terms as t
from workbench.syntax.arrays import UNIT, dimensions
from workbench.syntax.spec import Spec
from workbench.syntax.statements import Sizes, Update
from workbench.syntax.terms import Term

TRIALS = 6  # points at each size, in the search for a witness


class ArrayProver(Prover):
    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        role = role_of(claim)
        if claim in NORMALIZED:
            yield from (MassOfArrays(order=order) for order in self._orders(role))
        elif claim in PROJECTIVE:
            mass = self._finite_mass(role, sizes) if self.spec.laws[role].normalize else None
            yield from (ProjectiveArrays(order=order, mass=mass) for order in self._orders(role))
        elif claim == "update.conjugate":
            yield from self._conjugacy()
        else:
            found = self.proved("update.conjugate")
            if found and isinstance(found.rule, ConjugateArrays):
                yield ArrayUpdateCommutes(conjugate=found.rule)
            elif self.spec.update is not None:
                yield ArrayUpdateCommutes()
            else:
                raise Unable("no update was shown to be conjugate, so there is none to project")

    def with_canonical_prior(self, density: Term) -> Spec:
        raise Unable("beside a real matrix or a Dimension, the prior must be given")

    def _orders(self, role: str) -> Iterator[tuple[str, ...]]:
        return islice(permutations(integration_order(self.spec, role)), 6)

    def _conjugacy(self) -> Rules:
        """The derived update comes first, since it is written so that it plainly stays in its domain."""
        mass = self.likelihood_mass()
        for update in (self.derived_update, self.spec.update):
            if update is not None:
                yield ConjugateArrays(update=update, mass=mass)
        if self.derived_update is None:
            derive_update(self.spec, self.density("likelihood") or t.ONE)  # which fails again, and says why

    @cached_property
    def derived_update(self) -> Update | None:
        likelihood = self.density("likelihood")
        with suppress(*FAILURES):
            return derive_update(self.spec, likelihood) if likelihood else None
        return None

    def _with_constant(self, role: str) -> Rules:
        view, order = free_view(self.spec), integration_order(self.spec, role)
        if len(order) == len(self.spec.laws[role].drawn):
            _, mass = integrated(view, view.number(self.spec.laws[role].density), order)
            yield MassOfArrays(order=order, constant=as_formula(quote(mass)))

    def _bounded(self, claim: str) -> Certificate | None:
        return None

    def _large_witnesses(self, claim: str) -> Rules:
        return iter(())

    def _witnesses(self, claim: str) -> Rules:
        spec = self.spec
        conjugate: AnyRule | None = None
        if claim == "update.projective" and spec.update is None:
            found = self.proved("update.conjugate")
            if found is None or found.statement.update is None:
                return
            spec, conjugate = replace(spec, update=dict(found.statement.update)), found.rule
        axes = [t.SIZE] if spec.system != "None" else []
        if claim in (*NORMALIZED, "update.conjugate"):
            axes += [t.var(name) for name in dimensions(spec)] or [UNIT]
        searches = [safely(self._at_points(claim, Thin(spec, axis), conjugate), []) for axis in axes]
        yield from filter(None, chain.from_iterable(zip_longest(*searches)))

    def _at_points(self, claim: str, thin: Thin, conjugate: AnyRule | None) -> Rules:
        """A long axis of length 1 is tried only once, as the index."""
        propose = self.about(thin.spec)._proposer(claim)
        sizes = (1,) if thin.long == UNIT else (1, 2) if thin.long == t.SIZE else (2,)
        for trial, size in product(range(TRIALS), (2, 3) if claim.endswith("projective") else sizes):
            yield from _wrapped(safely(propose(size, trial), []), thin.long, conjugate)

    def on_plain_coordinates(self, propose: Callable[[Prover], Rules]) -> Rules:
        yield from _wrapped(islice(propose(self.about(Thin(self.spec, t.SIZE).spec)), TRIALS // 2), t.SIZE)


def _wrapped(witnesses: Rules, long: Term, conjugate: AnyRule | None = None) -> Rules:
    for rule in witnesses:
        if isinstance(rule, AtAPoint):
            yield FailsWhenThin(long=long, inside=rule, conjugate=conjugate)
