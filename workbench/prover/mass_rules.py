"""Ways to show the mass of a density at every size, the cheapest first."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, permutations
from typing import Protocol

from workbench.kernel.claims.masses import FiniteSupport, Induction, MassRule, Product, WholeMass
from workbench.kernel.claims.projection import Projection, step_of
from workbench.kernel.theorems import Certificate
from workbench.prover.attempts import FAILURES, safely
from workbench.prover.bounds import upper_bounds
from workbench.prover.changes import changes
from workbench.prover.composites import components, in_turn, linear_forms, symmetries
from workbench.prover.constants import one_sum_rules, product_form, step_factor
from workbench.prover.convexity import hull_rules
from workbench.prover.references import Reference, classical, quadratic_forms, with_size_fixed
from workbench.rules.rare.changes_of_variables import Reversed, Whitened, in_reverse, whitened
from workbench.rules.systems.shrinking import Shrinking
from workbench.syntax import terms as t
from workbench.syntax.kinds import system_of
from workbench.syntax.spec import Domain, Law, Spec, fresh
from workbench.syntax.terms import Term


class Searching(Protocol):
    """What these proposals need of a prover: some rest on a proof about another law, or another model."""

    spec: Spec

    def about(self, spec: Spec) -> "Searching": ...
    def density(self, role: str) -> Term | None: ...
    def prove(self, claim: str, attempts: int | None = None) -> Certificate | None: ...
    def proved(self, claim: str) -> Certificate | None: ...
    def with_constant(self, role: str) -> Certificate | None: ...


def orders_of(spec: Spec, role: str) -> list[tuple[str, ...]]:
    """A few orders of integration. The empty one is that of declaration."""
    return [(), *islice(permutations(spec.in_order(spec.laws[role].drawn)), 1, 6)]


def mass_rules(prover: Searching, role: str, density: Term, exact: bool) -> Iterator[MassRule]:
    """For a density whose mass should be 1 if it is `exact`, and else finite."""
    spec, orders = prover.spec, orders_of(prover.spec, role)
    law = Law(spec.laws[role].drawn, density, not exact)
    if not system_of(spec).indexed:
        yield from _by_hull(prover) if role == "prior" and not exact else ()
        yield from (WholeMass(order=order) for order in orders)
        yield from _by_simpler_laws(prover, law)
        return
    has_total = any(spec[name].domain.total for name in spec.laws[role].drawn)
    steps: list[Projection] = ["merge"] if has_total else list(dict.fromkeys([step_of(spec), "delete"]))
    yield Induction(step=steps[0])
    if not exact and t.contains(density, "prod") and all(spec[n].shape == "scalar" for n in spec.laws[role].drawn):
        yield Shrinking()
    with suppress(*FAILURES):
        outside, each = product_form(spec, role, density)
        yield from (Product(outside=outside, each=each, order=order) for order in orders)
    yield from () if exact else (FiniteSupport(corner="low"), FiniteSupport(corner="high"), FiniteSupport())
    for reference, mass in classical(spec, role):
        yield reference.rule(None if exact else mass)
    yield from safely(_by_changing_variables(prover, law), [])
    is_slow_by_steps = t.contains(density, "matrix") and (len(law.drawn) > 1 or t.contains(density, "erf"))
    yield from _by_simpler_laws(prover, law) if is_slow_by_steps else ()
    yield from (Induction(step=step, order=order) for step in steps for order in orders)
    yield from (Induction(step=step, changes=change) for step in steps for change in changes(spec, role, step))
    yield from safely(one_sum_rules(spec, role, density), [])
    yield from () if is_slow_by_steps else _by_simpler_laws(prover, law)
    yield from _by_other_families(prover, role, density, exact)
    yield from () if exact else (Induction(step=step, factor=step_factor(spec, role, step)) for step in steps)


def _by_simpler_laws(prover: Searching, law: Law) -> Iterator[MassRule]:
    def find_mass(other: Spec) -> Certificate | None:
        return prover.about(other).prove("family.normalized")

    def find_constant(other: Spec) -> Certificate | None:
        return prover.about(other).with_constant("family")

    yield from components(prover.spec, law)
    yield from safely(symmetries(prover.spec, law, find_mass), [])
    yield from safely(linear_forms(prover.spec, law), [])
    yield from safely(in_turn(prover.spec, law, find_constant, find_mass), [])


def _by_hull(prover: Searching) -> Iterator[MassRule]:
    def likelihood_mass() -> Certificate | None:
        lacks_constant = prover.spec.laws["likelihood"].normalize
        return prover.with_constant("likelihood") if lacks_constant else prover.proved("likelihood.normalized")

    for with_likelihood in safely(hull_rules(prover.spec, prover.density("likelihood") or t.ONE), []):
        if mass := likelihood_mass():
            yield with_likelihood(likelihood=mass.rule)


def _by_other_families(prover: Searching, role: str, density: Term, exact: bool) -> Iterator[MassRule]:
    """The density with its size as a free parameter; or, to bound it, a simpler one."""
    spec, drawn = prover.spec, prover.spec.laws[role].drawn
    size = fresh(spec, "N", "scalar", Domain("integer", t.ONE))
    general = with_size_fixed(density, size.term)
    if general != density:
        other = replace(spec, variables=(*spec.variables, size), laws={role: Law(drawn, general, True)}, update=None)
        found = prover.about(other).with_constant(role)
        if found and isinstance(found.rule, MassRule) and found.rule.constant:
            reference = Reference({size: t.SIZE}, general, found.rule.constant, replace(found.rule, constant=None))
            yield reference.rule(None if exact else reference.at_arguments(reference.mass))
    for simpler, bound in () if exact else upper_bounds(spec, density, set(drawn)):
        other = replace(spec, laws={role: Law(drawn, simpler, True)}, update=None)
        found = prover.about(other).prove(f"{role}.normalized", attempts=6)
        if found and isinstance(found.rule, MassRule):
            yield replace(Reference({}, simpler, t.ONE, found.rule).rule(), bound=bound)


def _by_changing_variables(prover: Searching, law: Law) -> Iterator[MassRule]:
    spec = prover.spec
    for form, matrix, centre in quadratic_forms(spec, law):
        if found := prover.about(whitened(spec, law, form, matrix)).prove("family.normalized"):
            yield Whitened(form=form, matrix=matrix, centre=centre, mass=found.rule)
    if spec.ordered and (found := prover.about(in_reverse(spec, law)).prove("family.normalized", attempts=1)):
        yield Reversed(mass=found.rule)
