"""Proposals for set partitions: the step of a law is the seating rule of its restaurant."""

from collections.abc import Iterator
from typing import Any

from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import REST, Layout
from workbench.kernel.lemmas.views import View
from workbench.kernel.normal_form.quoting import quote
from workbench.kernel.normal_form.values import Value
from workbench.prover.attempts import Method
from workbench.prover.exploring import scratch
from workbench.prover.systems.enumeration import Enumerator
from workbench.rules.systems.blocks import by_counts, by_items, draws_blocks, items, with_last
from workbench.rules.systems.levels import written_out
from workbench.rules.systems.wider import Wider
from workbench.syntax import terms as t
from workbench.syntax.extensions import ORDER
from workbench.syntax.spec import Law, Spec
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

    def _proofs(self, claim: str, sizes: Method) -> Iterator[Method]:
        role, _, property_ = claim.partition(".")
        if not draws_blocks(self.spec, role):
            yield from super()._proofs(claim, sizes)
        else:
            law = self.spec.laws[role]
            yield {} if law.normalize and property_ == "normalized" else _step(self.spec, law)

    def _with_constant(self, role: str) -> Iterator[Method]:
        """The mass at one item, times the factor of each step."""
        if not draws_blocks(self.spec, role):
            yield from super()._with_constant(role)
            return
        law = self.spec.laws[role]
        factor = t.replace(_step(self.spec, law)["factor"], {items(law.drawn[0]): t.SIZE})
        view = Declaring(scratch(self.spec), self.spec.closure(self.spec.parameters(role)))
        constant = t.mul(quote(view.number(_at(law.density, [t.ONE]))), *_rising(view, view.number(factor)))
        yield {"constant": constant, **_step(self.spec, Law(law.drawn, t.div(law.density, constant)))}


def _step(spec: Spec, law: Law) -> dict[str, Term]:
    (name,) = law.drawn
    names, total = [variable.name for variable in spec.variables], items(name)
    kernel = kernel_of(t.replace(law.density, {ORDER: total}), {name})
    view = Declaring(scratch(spec, layout=Layout(0, 0, 1)), names, names)  # away from the ends of their domains
    joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
    method = {"join": _about_all_blocks(quote(joined.number(kernel) / view.number(kernel)))}
    if law.normalize:  # it depends on the total alone, so one block shows it
        whole, larger, opened = (_at(law.density, sizes) for sizes in ([total], [t.add(total, t.ONE)], [total, t.ONE]))
        method["factor"] = t.div(t.add(larger, opened), whole)
    return method


def _rising(view: View, factor: Value) -> Iterator[Term]:
    """The product of a factor over the sizes below the number of items, if each of its own is linear in the size."""
    steps = t.sub(ORDER, t.ONE)
    for base, exponent in view.algebra.factors(factor).items():
        first, second = (view.number(t.replace(quote(view.algebra.of(base)), {REST: t.num(k)})) for k in (1, 2))
        slope = second - first
        each = [t.power(quote(slope or first), steps), *([("rf", quote(first / slope), steps)] if slope else [])]
        yield t.power(t.mul(*each), quote(view.algebra.of(exponent)))


def _about_all_blocks(term: Term) -> Term:
    """A formula in the last block and the others, as one in block i and all of them."""
    if term == REST:
        return t.add(t.SIZE, t.MINUS_ONE)
    if term[0] == "at":
        return (*term[:2], t.INDEX)
    if term[0] in ("sum", "prod"):
        body = _about_all_blocks(term[1])
        return (t.sub if term[0] == "sum" else t.div)((term[0], body, t.ONE, t.SIZE), body)
    return t.rebuild(term, _about_all_blocks)


def _at(density: Term, sizes: list[Term]) -> Term:
    def leaf(term: Term, place: Any) -> Term | None:
        return sizes[place[0] - 1] if term[0] == "at" else t.add(*sizes) if term == ORDER else None

    return written_out(density, [(k + 1,) for k in range(len(sizes))], leaf)
