"""Proposing the step of a law on set partitions: the seating rule of its restaurant."""

from typing import Any

from workbench.kernel.quoting import quote
from workbench.kernel.scope import REST, Layout
from workbench.kernel.systems.blocks import items, with_last
from workbench.kernel.systems.levels import written_out
from workbench.kernel.updates import kernel_of
from workbench.kernel.views import Declaring
from workbench.language import terms as t
from workbench.language.spec import Spec
from workbench.language.terms import Term
from workbench.prover.exploring import scratch


def step_method(spec: Spec) -> dict[str, Term]:
    law = spec.laws["family"]
    (name,) = law.drawn
    names, kernel = [variable.name for variable in spec.variables], kernel_of(law.density, {name})
    view = Declaring(scratch(spec, layout=Layout(0, 0, 1)), names, names)  # away from the ends of their domains
    joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
    method = {"join": _about_all_blocks(quote(joined.number(kernel) / view.number(kernel)))}
    if law.normalize:  # it depends on the total alone, so one block shows it
        total = items(name)
        whole, larger, opened = (_at(law.density, sizes) for sizes in ([total], [t.add(total, t.ONE)], [total, t.ONE]))
        method["factor"] = t.div(t.add(larger, opened), whole)
    return method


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
        return sizes[place[0] - 1] if term[0] == "at" else None

    return written_out(density, [(k + 1,) for k in range(len(sizes))], leaf)
