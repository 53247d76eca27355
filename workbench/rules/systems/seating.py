"""Set partitions at symbolic size. The next item joins one of the blocks or opens another, so projectivity is

p(m) = sum over j of p(m with m[j] + 1)  +  p(m, 1).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.claims.masses import with_constant
from workbench.kernel.claims.updates import kernel_of
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    PROJECTIVE,
    AnyRule,
    Result,
    Rule,
    about,
    role_of,
)
from workbench.kernel.lemmas.declaring import Declaring
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.scope import Layout
from workbench.kernel.lemmas.views import Reader, View
from workbench.kernel.normal_form import signs as s
from workbench.kernel.normal_form.values import Value
from workbench.rules.systems.wider import Widened, Wider, added, parts
from workbench.syntax import terms as t
from workbench.syntax.extensions import uses
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.statements import (
    EVERY_SIZE,
    AtAllSizes,
    Statement,
)
from workbench.syntax.terms import Term
from workbench.syntax.validation import check_term


def items(name: str) -> Term:
    """The number of items, as the total of the blocks' sizes."""
    return t.fold("sum", t.at(name))


def with_last(view: View, name: str, size: Callable[[], Value], tail: int | None = None) -> View:
    """The last block at another size. Blocks have no order, so it stands for any."""
    changed: View = View(view, {name: lambda p: size() if p.key == changed.size.key else view.scalar(name, p)}, tail)
    return changed


def joins_a_block(law: LawProof, join: Term) -> None:
    """When an item joins block i, the density is multiplied by `join`."""
    (name,) = law.drawn

    def joins(reader: Reader) -> Callable[[], None]:
        view = law.everything(reader)
        joined = with_last(view, name, lambda: view.scalar(name, view.size) + 1)
        return lambda: law.proof.identity(joined.number(law.density), view.number(t.mul(law.density, join), view.size))

    law.lemma("an item joins a block", joins, join, tail=1)


def _step(law: LawProof, join: Term | None, factor: Term | None) -> None:
    """Without its constant, the density grows by a `factor` that depends on the blocks through their total only."""
    (name,), factor = law.drawn, t.ONE if law.exact else factor
    if join is None or factor is None:
        raise Unable("the step needs the ratio for joining a block, and the factor")
    check_term(law.spec, join, first=1)
    if t.uses_size(law.of_parameters(t.replace(factor, {items(name): t.ONE}))):
        raise Unable("the factor depends on the number of blocks")

    def adds_up(reader: Reader) -> Callable[[], None]:
        view = Declaring(reader, law.parameters + law.drawn, tail=0)
        opened = with_last(view, name, lambda: view.algebra.one, tail=1)

        def check() -> None:
            view.number(factor).require(s.POSITIVE, "the factor is not positive")
            marginal = view.number(t.mul(law.density, t.fold("sum", join))) + opened.number(law.density)
            law.proof.identity(marginal, view.number(t.mul(law.density, factor)))

        return check

    joins_a_block(law, join)
    law.lemma("the ways to add an item", adds_up, join, factor, tail=1, least=2)


def of_the_blocks(proof: Proof, role: str, law: Law) -> LawProof:
    """The lemmas about a law in which the number of items is written as the total of the blocks."""
    counted = replace(law, density=t.replace(law.density, {t.ORDER: items(law.drawn[0])}))
    first_block = t.at(law.drawn[0], t.ONE)  # so that layouts show one block, and with it that n >= 1
    return LawProof(about(proof, replace(proof.spec, laws={role: counted}, update=None)), role, proposed=[first_block])


@dataclass(frozen=True, kw_only=True)
class Seating(Rule[AtAllSizes]):
    """A law on set partitions is projective if the ways to add an item add up, and then has mass 1 if one item has.

    `join` is the ratio of the density after the item joins block i to the density before. A density without its
    constant has a finite mass if it is positive, since there are finitely many partitions. Its step may have a
    `factor`, and it has mass 1 over the `constant`, if one is given.
    """

    claims = (*NORMALIZED, *PROJECTIVE)
    join: Term | None = None
    factor: Term | None = None
    constant: Term | None = None

    def reads(self, spec: Spec, claim: str) -> bool:
        return draws_blocks(spec, role_of(claim)) and not uses(spec, "apply")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        role, is_mass = role_of(claim), claim in NORMALIZED
        law = of_the_blocks(proof, role, proof.spec.laws[role])
        if not law.exact:
            law.has_sign("positive", s.POSITIVE)
        if self.constant is not None:
            if law.exact or t.uses_size(self.constant) or not is_mass:
                raise Unable("a constant is for a density that has none, and cannot use the number of blocks")
            law = of_the_blocks(proof, role, Law(law.drawn, t.div(law.density, law.of_parameters(self.constant))))

        def one_item(reader: Reader) -> Callable[[], None]:
            view = with_last(Declaring(reader, law.parameters), law.drawn[0], lambda: reader.algebra.one)
            return lambda: law.is_mass(view.number(law.density))

        if law.exact and is_mass:
            law.has_sign("non-negative", s.NONNEGATIVE)
            law.proof.lemma("mass", Layout(1), one_item)
        if law.exact or not is_mass:
            _step(law, self.join, self.factor)
        return Result(Statement(proof.spec, claim, constant=self.constant), EVERY_SIZE)


def by_items(spec: Spec, role: str) -> Wider:
    """The wider model of a law of scalars alone."""
    order = added(spec, "items", "scalar", Domain("integer", t.ONE))
    return Wider(spec, role, "None", "The number of items is any.", {t.ORDER: order.term}, [order])


def by_counts(spec: Spec, likelihood: Term) -> Wider:
    """The wider model for the update: an observation is a number of blocks, from 1 to the number of items."""
    (name,), (order,) = spec.laws["likelihood"].drawn, by_items(spec, "prior").new
    count = Variable(name, "scalar", Domain("integer", t.ONE, order.term))
    law = Law((name,), kernel_of(likelihood, set(spec.laws["prior"].drawn)))
    source = replace(spec, laws={**spec.laws, "likelihood": law})
    table = counts = {items(name): order.term, t.ORDER: order.term, t.SIZE: count.term}
    for part in parts(source, "update", "sum", "prod"):
        match part:
            case ("sum" | "prod" as operator, body, t.ONE, t.SIZE) if not t.has_index(each := t.replace(body, counts)):
                table = {part: t.mul(each, count.term) if operator == "sum" else t.power(each, count.term), **table}
    wider = Wider(source, "update", "None", "Only the numbers of items and of blocks matter.", table, (order, count))
    if uses(wider.spec, "multigamma", "eye", *t.BINDERS):
        raise Unable("the parameter acts on more than the number of blocks")
    return wider


def draws_blocks(spec: Spec, role: str) -> bool:
    return role in spec.laws and spec[spec.laws[role].drawn[0]].code == "blocks"


@dataclass(frozen=True, kw_only=True)
class AnyNumberOfItems(Widened):
    """A law of scalars alone is normalized if it is so for any number of items, and projective if it ignores that."""

    claims = (*NORMALIZED, *PROJECTIVE)

    def reads(self, spec: Spec, claim: str) -> bool:
        return spec.system == "SetPartitions" and not draws_blocks(spec, role_of(claim))

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        if claim in PROJECTIVE and parts(proof.spec, role_of(claim), "order"):
            raise Unable("on SetPartitions, this claim has no rule for every size")
        return self.in_wider(proof, claim, by_items(proof.spec, role_of(claim)))


@dataclass(frozen=True, kw_only=True)
class NumberOfBlocks(Widened):
    """A prior is conjugate to partitions if it is to their numbers of blocks, when the parameter acts on nothing else.

    `mass` gives the likelihood its constant.
    """

    claims = ("update.conjugate",)
    mass: AnyRule | None = None

    def reads(self, spec: Spec, claim: str) -> bool:
        return draws_blocks(spec, "likelihood")

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        of_the_blocks(proof, "likelihood", proof.spec.laws["likelihood"]).has_sign("defined", s.ANY)
        return self.in_wider(proof, claim, by_counts(proof.spec, with_constant(proof, "likelihood", self.mass)))
