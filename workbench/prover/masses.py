"""Ways to show the mass of a density at every size, the cheapest first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, permutations
from typing import TYPE_CHECKING

from workbench.kernel.claims.projection import step_of
from workbench.kernel.claims.transforms import transformed
from workbench.prover.attempts import FAILURES, Method, safely
from workbench.prover.bounds import upper_bounds
from workbench.prover.changes import changes
from workbench.prover.constants import one_sum_methods, product_method, step_factor
from workbench.prover.convexity import hull_methods
from workbench.prover.references import Reference, classical, fresh, quadratic_forms, with_size_fixed
from workbench.syntax import terms as t
from workbench.syntax.spec import Domain, Law, Spec
from workbench.syntax.terms import Term

if TYPE_CHECKING:
    from workbench.prover.search import Prover


def orders_of(spec: Spec, role: str) -> list[Method]:
    """Of integration."""
    drawn = spec.in_order(spec.laws[role].drawn)
    return [{}, *({"order": order} for order in islice(permutations(drawn), 1, 6))]


def masses(prover: "Prover", role: str, density: Term, exact: bool) -> Iterator[Method]:
    spec, orders = prover.spec, orders_of(prover.spec, role)
    if spec.system == "None":
        yield from _by_hull(prover) if role == "prior" and not exact else ()
        yield from orders
        return
    joint = any(spec[name].domain.total for name in spec.laws[role].drawn)
    ways = ["merge"] if joint else list(dict.fromkeys([step_of(spec), "delete"]))
    yield {"by": ways[0]}
    try:
        independent = product_method(spec, role, density)
        yield from ({"by": "product", **independent, **order} for order in orders)
    except FAILURES:
        pass
    yield from [] if exact else [{"by": "counting", "corner": corner} for corner in ("low", "high", None)]
    for reference, mass in classical(spec, role):
        yield reference.method(None if exact else mass)
    law = Law(spec.laws[role].drawn, density, not exact)
    yield from safely(_by_transforms(prover, law, [*quadratic_forms(spec, law), *[{}] * spec.ordered]), [])
    yield from ({"by": how, **order} for how in ways for order in orders)
    yield from ({"by": how, "changes": change} for how in ways for change in changes(spec, role, how))
    yield from safely(({"by": "one sum", **method} for method in one_sum_methods(spec, role, density)), [])
    yield from _by_other_families(prover, role, density, exact)
    yield from () if exact else ({"by": how, "factor": step_factor(spec, role, how)} for how in ways)


def _by_hull(prover: "Prover") -> Iterator[Method]:
    for method in safely(hull_methods(prover.spec, prover.density("likelihood") or t.ONE), []):
        law = prover.spec.laws["likelihood"]
        mass = prover.with_constant("likelihood") if law.normalize else prover.decide("likelihood.normalized").theorem
        yield from [{**method, "likelihood": dict(mass.method)}] if mass and mass.verdict == "proved" else []


def _by_other_families(prover: "Prover", role: str, density: Term, exact: bool) -> Iterator[Method]:
    """The density with its size as a free parameter; or, to bound it, a simpler one."""
    spec, drawn = prover.spec, prover.spec.laws[role].drawn
    size = fresh(spec, "N", "scalar", Domain("integer", t.ONE))
    general = with_size_fixed(density, size.term)
    if general != density:
        other = replace(spec, variables=(*spec.variables, size), laws={role: Law(drawn, general, True)}, update=None)
        if theorem := prover.about(other).with_constant(role):
            proof = {key: item for key, item in theorem.method.items() if key != "constant"}
            reference = Reference({size: t.SIZE}, general, theorem.method["constant"], proof)
            yield reference.method(None if exact else reference.at_arguments(reference.mass))
    for simpler, bound in () if exact else upper_bounds(spec, density, set(drawn)):
        other = replace(spec, laws={role: Law(drawn, simpler, True)}, update=None)
        if theorem := prover.about(other).prove(f"{role}.normalized", attempts=6):
            yield {**Reference({}, simpler, t.ONE, dict(theorem.method)).method(), "bound": bound}


def _by_transforms(prover: "Prover", law: Law, changes: Iterable[Method]) -> Iterator[Method]:
    for change in changes:
        other = prover.about(transformed(prover.spec, law, change))
        if theorem := other.prove("family.normalized", attempts=None if change else 1):
            yield {"by": "transform", **change, "proof": dict(theorem.method)}
