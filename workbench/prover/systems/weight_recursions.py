"""Proposals for a law on set partitions with an unknown function: the recursion that it needs, and functions to try."""

from collections.abc import Iterator

from workbench.algebra.collecting import tidy
from workbench.algebra.quoting import quote
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.theorems import Certificate
from workbench.prover.exploring import about_all_coordinates, scratch
from workbench.prover.search import Prover, Rules
from workbench.prover.systems.blocks import BlockProver, at_sizes, join_ratio
from workbench.rules.systems.gibbs_type import ForOneFunction, GivenRecursion
from workbench.rules.systems.seating import items, with_last
from workbench.syntax import terms as t
from workbench.syntax.spec import Equations, Spec
from workbench.syntax.statements import Sizes
from workbench.syntax.terms import ONE, ORDER, SIZE, ZERO, Term
from workbench.syntax.unknown_functions import UnknownFunction, instance, unknown_function


class RecursionProver(Prover):
    def proofs(self, claim: str, sizes: Sizes) -> Rules:
        plain = instance(self.spec, ONE)
        yield GivenRecursion(join=join_ratio(plain, plain.laws["family"]))

    def _bounded(self, claim: str) -> Certificate | None:
        return None

    def _large_witnesses(self, claim: str) -> Rules:
        return iter(())

    def _witnesses(self, claim: str) -> Rules:
        for function in _functions(self.spec):
            found = BlockProver(instance(self.spec, function), self.seconds / 3).decide(claim).certificate
            if found and found.verdict == "refuted":
                yield ForOneFunction(function=function, inside=found.rule)


def needed_equations(spec: Spec) -> Equations:
    """The recursion that makes the law projective, if joining a block is linear in its size; and the first value."""
    plain, function = instance(spec, ONE), unknown_function(spec.laws["family"])
    if function is None:
        return ()
    law = plain.laws["family"]
    (name,) = law.drawn
    counted, density = {items(name): ORDER}, t.replace(law.density, {ORDER: items(name)})
    join = t.replace(join_ratio(plain, law), counted)
    slope, level = _line(join, t.at(name))
    view = Declaring(scratch(plain, layout=Layout(0, 0, 1)), [variable.name for variable in spec.variables])
    longer = with_last(view, name, lambda: view.algebra.one, tail=2)
    opening = t.replace(about_all_coordinates(quote(longer.number(density) / view.number(density))), counted)
    joining = tidy(t.add(t.mul(slope, ORDER), t.mul(level, SIZE)))
    recursion = t.add(t.mul(joining, function.joined), t.mul(tidy(opening), function.opened))
    return (function.now, recursion), (function.first, quote(1 / view.number(at_sizes(law.density, [ONE]))))


def _line(formula: Term, x: Term) -> tuple[Term, Term]:
    """The slope and the intercept of the line through its values at 1 and 2."""
    first, second = (t.replace(formula, {x: t.num(k)}) for k in (1, 2))
    return tidy(t.sub(second, first)), tidy(t.sub(t.mul(t.num(2), first), second))


def _functions(spec: Spec) -> Iterator[Term]:
    """Some that may satisfy the given equations."""
    function, given = unknown_function(spec.laws["family"]), dict(spec.laws["family"].given)
    if function is None:
        return
    shapes = [ONE, t.power(t.num(2), t.sub(ORDER, ONE))]
    if function.now in given:
        shapes = [_product_form(function, given[function.now])]
    for scale in [given[function.first]] if function.first in given else [ONE, t.num(2)]:
        yield from (t.mul(scale, shape) for shape in shapes)


def _product_form(function: UnknownFunction, recursion: Term) -> Term:
    """Solves V(n, k) = (a n + b k + c) V(n + 1, k) + d V(n + 1, k + 1) by a function of k over one of n."""
    joining, opening = (
        tidy(t.replace(recursion, {function.joined: first, function.opened: second}))
        for first, second in ((ONE, ZERO), (ZERO, ONE))
    )
    per_block, rest = _line(joining, SIZE)
    per_item, level = _line(rest, ORDER)
    of_blocks = t.div(_progression(ONE, t.neg(per_block), SIZE), t.power(opening, t.sub(SIZE, ONE)))
    return t.div(of_blocks, _progression(t.add(level, ONE), per_item, ORDER))


def _progression(start: Term, step: Term, stop: Term) -> Term:
    """The product of start + j*step over j from 1 to stop - 1."""
    count, step = t.sub(stop, ONE), tidy(step)
    if step == ZERO:
        return t.power(tidy(start), count)
    return t.mul(t.power(step, count), ("rf", tidy(t.add(t.div(start, step), ONE)), count))
