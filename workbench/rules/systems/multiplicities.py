"""A law of the multiplicities of a partition, such as Ewens's formula: a[i] is the number of blocks with i items."""

from dataclasses import dataclass

from workbench.kernel.claims.laws import LawProof
from workbench.kernel.failures import Unable
from workbench.kernel.inference import (
    NORMALIZED,
    AnyRule,
    Refutation,
    Result,
    Rule,
    about,
    premise,
    refuted_premise,
    role_of,
)
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.kernel.normal_form import signs as s
from workbench.syntax import terms as t
from workbench.syntax.extensions import has_multiplicities, item_counts
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes, Statement, Witness
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

_NO_MULTIPLICITIES = "the density is no law of the numbers of blocks of each size"
_SHARED = (
    "The chance of the multiplicities is shared among the set partitions that have them. From here on, the "
    "coordinates are the blocks of one partition, and the vector has their sizes."
)


def of_one_partition(spec: Spec, role: str) -> Spec:
    """The law on set partitions that shares the chance of any multiplicities equally among their partitions."""
    law, parameters = spec.laws[role], [spec[name] for name in spec.closure(spec.parameters(role))]
    drawn, *others = (spec[name] for name in law.drawn)
    is_plain = all(each.shape == "scalar" and not any(map(t.uses_size, each.domain.terms)) for each in parameters)
    if others or law.normalize or not is_plain or drawn != Variable(drawn.name, "vector", Domain("integer", t.ZERO)):
        raise Unable(_NO_MULTIPLICITIES)
    count = drawn.term  # in the new model it is the size of a block
    match law.density:
        case ("if", test, then, t.ZERO):
            factors = [test, *t.factors(then)]
        case _:
            factors = list(t.factors(law.density))
    rest = [factor for factor in factors if factor not in item_counts(count)]
    products = [f for f in rest if t.tag(f) == "prod" and t.children(f)[1:] == [t.ONE, t.SIZE] and count in t.walk(f)]
    each = [part for product in products for part in t.factors(t.children(product)[0])]
    orderings = t.power(("factorial", count), t.MINUS_ONE)
    if len(rest) == len(factors) or orderings not in each:
        raise Unable(_NO_MULTIPLICITIES)
    each.remove(orderings)
    of_a_block = t.mul(("factorial", count), *(_for_one_block(power, count) for power in each))
    whole = [_over_blocks(factor, count) for factor in rest if factor not in products]
    density = t.div(t.mul(*whole, t.fold("prod", of_a_block)), ("factorial", t.fold("sum", count)))
    blocks = Variable(drawn.name, "vector", Domain("integer", t.ONE), code="blocks")
    partitions = Spec("SetPartitions", (blocks, *parameters), {"family": Law(law.drawn, density)})
    validate(partitions)
    return partitions


def _at_its_size(term: Term, count: Term) -> Term:
    """A function of the position and the number of items, at the size of a block."""
    if t.contains(term, "at", "multigamma", "matrix", "eye", *t.BINDERS):
        raise Unable(_NO_MULTIPLICITIES)
    return t.replace(term, {t.INDEX: count, t.SIZE: t.fold("sum", count)})


def _weight(multiple: Term, count: Term) -> Term:
    """What the count is multiplied by, at the size of a block."""
    factors = list(t.factors(multiple))
    if count not in factors:
        raise Unable(_NO_MULTIPLICITIES)
    factors.remove(count)
    return _at_its_size(t.mul(*factors), count)


def _for_one_block(power: Term, count: Term) -> Term:
    """A power whose exponent is a whole multiple of a[i] has one factor for each block of size i."""
    base, exponent = t.base_and_exponent(power)
    times = _weight(exponent, count)
    if t.number(times) not in range(-9, 10):
        raise Unable(_NO_MULTIPLICITIES)
    return t.power(_at_its_size(base, count), times)


def _over_blocks(term: Term, count: Term) -> Term:
    """A sum of f(i) * a[i] is that of f over the sizes of the blocks."""
    match term:
        case ("size",):
            return t.fold("sum", count)
        case ("sum", body, t.ONE, t.SIZE):
            weight = _weight(body, count)
            return t.SIZE if weight == t.ONE else t.fold("sum", weight)
    if t.tag(term) in ("at", "i", "multigamma", "eye", *t.BINDERS):
        raise Unable(_NO_MULTIPLICITIES)
    return t.rebuild(term, lambda part: _over_blocks(part, count))


@dataclass(frozen=True, kw_only=True)
class ByMultiplicities(Rule[AtAllSizes]):
    """Of the set partitions of d items, d! / prod(i!**a[i] * a[i]!) have a[i] blocks of each size i.

    So a density that is 0 unless the sum of i * a[i] is d has mass 1 if, divided by that number, it is a normalized
    law on set partitions, which the rule `inside` shows.
    """

    claims = NORMALIZED
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_multiplicities(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[AtAllSizes]:
        role = role_of(claim)
        partitions = of_one_partition(proof.spec, role)
        if t.tag(proof.spec.laws[role].density) != "if":  # where its indicator is 0, the rest must have a value too
            LawProof(proof, role).has_sign("defined", s.ANY)
        proof.record(Reduced(_SHARED))
        if premise(self.inside, about(proof, partitions), "family.normalized").constant is not None:
            raise Unable("the mass of the law on set partitions is not 1")
        return Result(Statement(proof.spec, claim), EVERY_SIZE)


@dataclass(frozen=True, kw_only=True)
class WrongMultiplicities(Refutation):
    """By the same count, the mass at a size is that of the law on set partitions, which the rule `inside` refutes."""

    claims = NORMALIZED
    inside: AnyRule

    def reads(self, spec: Spec, claim: str) -> bool:
        return has_multiplicities(spec)

    def conclude(self, proof: Proof, claim: str) -> Result[Witness]:
        partitions = of_one_partition(proof.spec, role_of(claim))
        proof.record(Reduced(_SHARED))
        found = refuted_premise(self.inside, about(proof, partitions), "family.normalized").finding
        if found.kind != "mass":
            raise Unable("the witness is not about the mass")
        return Result(Statement(proof.spec, claim), found)
