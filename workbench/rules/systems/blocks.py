"""Set partitions at symbolic size. The next item joins one of the blocks or opens another, so projectivity is

    p(m) = sum over j of p(m with m[j] + 1)  +  p(m, 1).

The method gives `join`, the ratio of the j-th of those terms to p(m), as a formula in i.
"""

from collections.abc import Callable
from dataclasses import replace

from workbench.kernel.claims.laws import LawProof, Method
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.errors import Unable
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems import standard
from workbench.rules.systems.wider import Wider, fresh, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import ORDER, uses
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


def items(name: str) -> Term:
    return ("sum", ("at", name, t.INDEX), t.ONE, t.SIZE)


def with_last(view: View, name: str, size: Callable[[], Value], tail: int | None = None) -> View:
    """The last block at another size. Blocks have no order, so it stands for any."""
    changed: View = View(view, {name: lambda p: size() if p.key == changed.size.key else view.scalar(name, p)}, tail)
    return changed


def _step(law: LawProof, method: Method) -> None:
    """Without its constant, the density grows by a `factor` that depends on the blocks through their total only."""
    (name,), join, factor = law.drawn, method["join"], t.ONE if law.exact else method["factor"]
    check_term(law.spec, join, first=1)
    if t.uses_size(law.of_parameters(t.replace(factor, {items(name): t.ONE}))):
        raise Unable("the factor depends on the number of blocks")

    def joins(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
        return lambda: law.proof.identity(joined.number(law.density), view.number(t.mul(law.density, join), view.size))

    def adds_up(reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, law.parameters + law.drawn, tail=0)
        opened = with_last(view, name, lambda: view.algebra.one, tail=1)

        def check() -> None:
            view.number(factor).require(s.POSITIVE, "the factor is not positive")
            marginal = view.number(t.mul(law.density, ("sum", join, t.ONE, t.SIZE))) + opened.number(law.density)
            law.proof.identity(marginal, view.number(t.mul(law.density, factor)))

        return check

    law.lemma("an item joins a block", joins, join, tail=1)
    law.lemma("the ways to add an item", adds_up, join, factor, tail=1, least=2)


def _of_the_blocks(proof: Proof, role: str, law: Law) -> LawProof:
    """The number of items is the total of the blocks."""
    counted = replace(law, density=t.replace(law.density, {ORDER: items(law.drawn[0])}))
    found = LawProof(standard.about(proof, replace(proof.spec, laws={role: counted}, update=None)), role, {})
    found.proposed.append(("at", law.drawn[0], t.ONE))  # so that layouts show one block, and with it that n >= 1
    return found


def _prove(proof: Proof, role: str, property_: str, method: Method) -> Term:
    """A positive density has a constant, as there are finitely many partitions. Mass 1 follows by induction.

    Returns the density, over the method's `constant` if it has one.
    """
    standard.only(method, "join", "factor", "constant")
    law = _of_the_blocks(proof, role, proof.spec.laws[role])
    if not law.exact:
        law.has_sign("positive", s.POSITIVE)
    if "constant" in method:
        if law.exact or t.uses_size(method["constant"]) or property_ != "normalized":
            raise Unable("a constant is for a density that has none, and cannot use the number of blocks")
        law = _of_the_blocks(proof, role, Law(law.drawn, t.div(law.density, law.of_parameters(method["constant"]))))

    def one_item(reader: Reader) -> Callable[[], None]:
        view = with_last(Declaring(reader, law.parameters), law.drawn[0], lambda: reader.algebra.one)
        return lambda: law.is_mass(view.number(law.density))

    if law.exact and property_ == "normalized":
        law.has_sign("non-negative", s.NONNEGATIVE)
        law.proof.lemma("mass", Layout(1), one_item)
    if law.exact or property_ == "projective":
        _step(law, method)
    return law.density


def by_items(spec: Spec, role: str) -> Wider:
    """For a law of scalars alone."""
    order = fresh(spec, "items", "scalar", Domain("integer", t.ONE))
    return Wider(spec, role, "None", "The number of items is any.", {ORDER: order.term}, [order])


def by_counts(spec: Spec, likelihood: Term) -> Wider:
    """For the update: an observation is its number of blocks, any from 1 to the number of items."""
    (name,), (order,) = spec.laws["likelihood"].drawn, by_items(spec, "prior").new
    count = Variable(name, "scalar", Domain("integer", t.ONE, order.term))
    law = Law((name,), kernel_of(likelihood, set(spec.laws["prior"].drawn)))
    source = replace(spec, laws={**spec.laws, "likelihood": law})
    table = counts = {items(name): order.term, ORDER: order.term, t.SIZE: count.term}
    for part in parts(source, "update", "sum", "prod"):
        body = t.replace(part[1], counts)
        if part[2:] == (t.ONE, t.SIZE) and not t.has_index(body):
            table = {part: (t.mul if part[0] == "sum" else t.power)(body, count.term), **table}
    wider = Wider(source, "update", "None", "Only the numbers of items and of blocks matter.", table, (order, count))
    if uses(wider.spec, "multigamma", "eye", *t.BINDERS):
        raise Unable("the parameter acts on more than the number of blocks")
    return wider


def draws_blocks(spec: Spec, role: str) -> bool:
    return role in spec.laws and spec[spec.laws[role].drawn[0]].code == "blocks"


def run(proof: Proof, claim: str, method: Method) -> None:
    spec, (role, _, property_) = proof.spec, claim.partition(".")
    if draws_blocks(spec, role):
        _prove(proof, role, property_, method)
    elif role in spec.laws and (property_ == "normalized" or not parts(spec, role, "order")):
        by_items(spec, role).prove(proof, claim, method)
    elif claim == "update.conjugate":
        law = spec.laws["likelihood"]
        _of_the_blocks(proof, "likelihood", law).has_sign("defined", s.ANY)
        if law.normalize and "constant" not in method["mass"]:
            raise Unable("the likelihood's constant is not known")
        density = _prove(proof, "likelihood", "normalized", method["mass"]) if law.normalize else law.density
        by_counts(spec, density).prove(proof, claim, method)
    else:
        raise Unable("on SetPartitions, this claim has no rule for every size")
