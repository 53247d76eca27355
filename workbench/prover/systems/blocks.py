"""Proposals for set partitions: the step of a law is the seating rule of its restaurant."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.algebra.quoting import quote
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import NORMALIZED, AnyRule, role_of
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import REST, Layout
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.values import Value
from workbench.prover.exploring import about_all_coordinates, scratch
from workbench.prover.search import Rules
from workbench.prover.systems.enumeration import Enumerator
from workbench.rules.systems.levels import written_out
from workbench.rules.systems.seating import (
    AnyNumberOfItems,
    NumberOfBlocks,
    Seating,
    by_counts,
    by_items,
    draws_blocks,
    items,
    with_last,
)
from workbench.rules.systems.wider import Widened, Wider
from workbench.syntax import terms as t
from workbench.syntax.extensions import ORDER
from workbench.syntax.spec import Law, Spec
from workbench.syntax.statements import Sizes
from workbench.syntax.terms import Term


class BlockProver(Enumerator):
    def wider(self, role: str) -> Wider:
        if role != "update":
            return by_items(self.spec, role)
        if "prior" not in self.spec.laws:
            raise Unable("on SetPartitions, where it is proper depends on the number of items; state a prior")
        if (density := self.density("likelihood")) is None:
            raise Unable("the likelihood's normalising constant has no closed form")
        return by_counts(self.spec, density)

    def reduction(self, claim: str, inside: AnyRule) -> Widened:
        if claim == "update.projective":
            raise Unable("on SetPartitions, this claim has no rule for every size")
        if claim != "update.conjugate":
            return AnyNumberOfItems(inside=inside)
        mass = self.with_constant("likelihood") if self.spec.laws["likelihood"].normalize else None
        return NumberOfBlocks(inside=inside, mass=mass.rule if mass else None)

    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        role = role_of(claim)
        if not draws_blocks(self.spec, role):
            yield from super().proofs(claim, sizes)
        else:
            law = self.spec.laws[role]
            yield Seating() if law.normalize and claim in NORMALIZED else _seating(self.spec, law)

    def _with_constant(self, role: str) -> Rules:
        """The mass at one item, times the factor of each step."""
        if not draws_blocks(self.spec, role):
            yield from super()._with_constant(role)
            return
        law = self.spec.laws[role]
        factor = t.replace(_step_factor(law), {items(law.drawn[0]): t.SIZE})
        view = Declaring(scratch(self.spec), self.spec.closure(self.spec.parameters(role)))
        constant = t.mul(quote(view.number(at_sizes(law.density, [t.ONE]))), *_rising(view, view.number(factor)))
        yield replace(_seating(self.spec, Law(law.drawn, t.div(law.density, constant))), constant=constant)


def _seating(spec: Spec, law: Law) -> Seating:
    return Seating(join=join_ratio(spec, law), factor=_step_factor(law) if law.normalize else None)


def join_ratio(spec: Spec, law: Law) -> Term:
    """What the density is multiplied by when an item joins block i."""
    (name,) = law.drawn
    names = [variable.name for variable in spec.variables]
    kernel = kernel_of(t.replace(law.density, {ORDER: items(name)}), {name})
    view = Declaring(scratch(spec, layout=Layout(0, 0, 1)), names, names)  # away from the ends of their domains
    joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
    return about_all_coordinates(quote(joined.number(kernel) / view.number(kernel)))


def _step_factor(law: Law) -> Term:
    """What one more item multiplies the mass by. It depends on the total alone, so one block shows it."""
    total = items(law.drawn[0])
    whole, larger, opened = (at_sizes(law.density, sizes) for sizes in ([total], [t.add(total, t.ONE)], [total, t.ONE]))
    return t.div(t.add(larger, opened), whole)


def _rising(view: View, factor: Value) -> Iterator[Term]:
    """The product of a factor over the sizes below the number of items, if each of its own is linear in the size."""
    steps = t.sub(ORDER, t.ONE)
    for base, exponent in view.algebra.factors(factor).items():
        first, second = (view.number(t.replace(quote(view.algebra.of(base)), {REST: t.num(k)})) for k in (1, 2))
        slope = second - first
        each = [t.power(quote(slope or first), steps), *([t.node("rf", quote(first / slope), steps)] if slope else [])]
        yield t.power(t.mul(*each), quote(view.algebra.of(exponent)))


def at_sizes(density: Term, sizes: list[Term]) -> Term:
    def leaf(term: Term, place: Any) -> Term | None:
        return sizes[place[0] - 1] if t.tag(term) == "at" else t.add(*sizes) if term == ORDER else None

    return written_out(density, [(k + 1,) for k in range(len(sizes))], leaf)
