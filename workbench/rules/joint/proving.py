"""The rules that prove the claims of a joint model, for every size."""

from dataclasses import dataclass
from typing import ClassVar, Generic

from workbench.kernel.failures import Unable
from workbench.kernel.inference import AnyRule, Choice, Found, Result, Rule, about, premise
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.lemmas.steps import Reduced
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.cases import Setting
from workbench.rules.joint.integrating import Elimination, integral, integrated, own_term, parted
from workbench.rules.joint.lemmas import has_sign, lemmas_in, require_equal, require_sign
from workbench.rules.joint.moving_domains import Fixed
from workbench.rules.joint.ordinary import Lifted, ordinary_model
from workbench.rules.joint.partitions import Seat
from workbench.rules.joint.shares import Share, Unit, is_finite
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Claim, Conditional, Exchangeable, Expectation, Marginal, Normalized, Seating
from workbench.syntax.joint.model import NORMALIZED, JointSpec, JointStatement
from workbench.syntax.joint.well_formed import check_claim, exchanged_plate
from workbench.syntax.spec import Spec
from workbench.syntax.statements import EVERY_SIZE, AtAllSizes
from workbench.syntax.terms import Term

Steps = tuple[Elimination, ...]


@dataclass(frozen=True, kw_only=True)
class JointRule(Rule[Found], Generic[Found]):
    """A rule for the claim that it `says`, which must be one that the id stands for."""

    claims = (NORMALIZED, "conditional.*", "claim.*", "derived.*")
    allows_atoms = True  # no lemma neglects a point of an entry that has atoms, and every integral counts them
    kinds: ClassVar[tuple[type, ...]] = ()
    says: Claim

    def reads(self, spec: Spec, claim: str) -> bool:
        return isinstance(spec, JointSpec) and isinstance(self.says, self.kinds)

    def conclude(self, proof: Proof, claim: str) -> Result[Found]:
        spec = proof.spec
        assert isinstance(spec, JointSpec)
        check_claim(spec, self.says)
        if not _stands_for(spec, claim, self.says):
            raise Unable(f"{claim} says something else")
        with lemmas_in(proof.proved):
            return Result(JointStatement(spec, claim, says=self.says), self.find(proof, Fixed(spec)))

    def find(self, proof: Proof, model: Fixed) -> Found:
        raise NotImplementedError


def _stands_for(spec: JointSpec, claim: str, says: Claim) -> bool:
    match claim.partition("."), says:
        case ("joint", _, _), _:
            return says == Normalized()
        case ("claim", _, key), _:
            return says == spec.claims.get(key)
        case ("conditional", _, name), Conditional():
            return (says.variable, says.without, says.together) == (name, (), ())
        case ("conditional", _, name), Seating():
            return says.variable == name and set(says.without) <= set(spec.on_blocks(name))
    return claim.startswith("derived.")


def require_no_negative_density(model: Fixed) -> None:
    for role in model.given.laws:
        require_sign(model.setting, model.family(role), s.NONNEGATIVE, f"the family {role} may be negative")


def marginal(proof: Proof, model: Fixed, steps: Steps, without: tuple[str, ...], exact: bool = True) -> Term:
    """The joint density with these variables integrated out, in any order, since it is not negative."""
    if len(without) > 1:
        require_no_negative_density(model)
    return integrated(proof, model.setting, model.density(exact), steps, without)


def claimed_density(model: Fixed, says: Conditional | Marginal) -> Term:
    """The formula of a claim, which is meant on the declared domains, and is 0 outside them."""
    spec = model.given
    if isinstance(says, Conditional):
        inside = [model.unit_inside(name) for name in (says.variable, *says.together)]
    else:
        inside = [model.inside(name) for name in spec.drawn if name not in says.without]
    return t.mul(says.density, *(each for each in inside if spec.reads(each).isdisjoint(says.without)))


@dataclass(frozen=True, kw_only=True)
class Masses(JointRule[AtAllSizes]):
    """Every family is normalized if none is negative, and the `steps` of each, in their order, leave 1.

    A family that was given without its constant must leave a positive number.
    """

    kinds = (Normalized,)
    steps: tuple["OfFamily", ...]

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        for role, own in zip(model.given.laws, self.steps, strict=True):
            own.require_mass_one(proof, model, role)
        return EVERY_SIZE


@dataclass(frozen=True, kw_only=True)
class OfFamily(Choice):
    """The `steps` for one family. Or it is a product of ordinary laws, each normalized by the rule `of_one`."""

    steps: Steps = ()
    of_one: AnyRule | None = None

    def require_mass_one(self, proof: Proof, model: Fixed, role: str) -> None:
        law, density = model.given.laws[role], model.family(role)
        if self.of_one is not None:
            proof.record(Reduced(f"The family {role} is one ordinary law for each element."))
            ordinary = ordinary_model(model.given, {"family": [Lifted(model.given, law)]})
            if premise(self.of_one, about(proof, ordinary), "family.normalized").constant is not None:
                raise Unable("the family's mass is not 1")
            return
        require_sign(model.setting, density, s.NONNEGATIVE, f"the family {role} may be negative")
        mass = integrated(proof, model.setting, density, self.steps, law.drawn)
        if law.normalize:
            require_sign(model.setting, mass, s.POSITIVE, f"the family {role} may have no mass")
        else:
            require_equal(model.setting, mass, t.ONE)


@dataclass(frozen=True, kw_only=True)
class Integrated(JointRule[AtAllSizes]):
    """A marginal is right if it equals what the `steps` leave."""

    kinds = (Marginal,)
    says: Marginal
    steps: Steps = ()

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        left = marginal(proof, model, self.steps, self.says.without)
        require_equal(model.setting, left, claimed_density(model, self.says))
        return EVERY_SIZE


def hidden(setting: Setting, says: Conditional, term: Term, copy: str) -> Term:
    """The term with the claim's entry taken from a copy of the variable, so that it is free of that entry."""

    def entry(subscripts: tuple[Term, ...]) -> Term:
        is_own = p.same(subscripts[: len(says.indices)], says.indices)
        return t.if_else(is_own, p.item(copy, *subscripts), p.item(says.variable, *subscripts))

    return p.with_entries(term, says.variable, entry, *says.indices)


def claimed_mass(proof: Proof, model: Fixed, says: Conditional, shares: tuple[Share, ...]) -> tuple[Setting, Term]:
    """The integral of a claimed conditional that is the sum of these shares, and the setting that it is written in."""
    wider, copy = model.setting.with_copy(says.variable)
    unit = Unit(wider.spec[says.variable], says.indices)
    integrand, mass = integral(proof, wider, unit, shares, (), lambda term: hidden(wider, says, term, copy))
    require_equal(wider, claimed_density(model, says), integrand)
    return wider, mass


@dataclass(frozen=True, kw_only=True)
class Proportional(JointRule[AtAllSizes]):
    """A conditional is right if the factors that depend on the variable are it times a `rest` free of the entry.

    Where the condition has a positive density, `rest` is not 0. Unless the claim may lack its constant, it must be
    the sum of the `shares`, and they must have mass 1. The condition has density 0 where one of its entries lies
    outside its domain, so with `as_declared` the lemmas keep to the domains that use only such entries.
    """

    kinds = (Conditional,)
    says: Conditional
    steps: Steps = ()
    rest: Term
    shares: tuple[Share, ...] = ()
    as_declared: bool = False

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        says = self.says
        model = model.around(says.variable, *says.without) if self.as_declared else model
        if says.together:
            raise Unable("this rule is for one variable")
        _, bound = parted(model.setting, marginal(proof, model, self.steps, says.without, exact=False), says.variable)
        wider, copy = model.setting.with_copy(says.variable)
        rest = hidden(wider, says, own_term(model.setting, self.rest, says.indices), copy)
        require_equal(wider, bound, t.mul(rest, claimed_density(model, says)))
        if not says.normalize:
            require_equal(*claimed_mass(proof, model, says, self.shares), t.ONE)
        return EVERY_SIZE


def seat_of(model: Fixed, says: Seating) -> Seat:
    carried = tuple(name for name in model.given.on_blocks(says.variable) if name not in says.without)
    return Seat(model.setting, says.variable, says.item, carried)


def chances(
    proof: Proof, model: Fixed, says: Seating, steps: Steps, of_new_block: Steps, whole: bool = False
) -> tuple[Term, Term]:
    """The joint densities with the item in the claim's block, and in a new one: `whole`, or but for common factors."""
    seat = seat_of(model, says)
    bound = marginal(proof, model, steps, says.without, exact=False)
    bound = bound if whole else parted(model.setting, bound, says.variable)[1]
    if len(seat.carried) > 1:
        require_no_negative_density(model)
    new = integrated(proof, seat.setting, seat.opened(bound), of_new_block, map(seat.of_new_block, seat.carried))
    return seat.joined(bound, says.block), new


@dataclass(frozen=True, kw_only=True)
class Seated(JointRule[AtAllSizes]):
    """A seating rule is right if the joint densities of the item's places are its weights times one number.

    That number is the density with a new block, over the weight of a new block; or else it is `common`.
    """

    kinds = (Seating,)
    says: Seating
    steps: Steps = ()
    of_new_block: Steps = ()
    common: Term | None = None

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        says, seat = self.says, seat_of(model, self.says)
        old, new = chances(proof, model, says, self.steps, self.of_new_block)
        common = t.div(new, seat.others(says.new))
        if self.common is not None:
            common = seat.others(own_term(model.setting, self.common, [says.item]))
            require_equal(seat.setting, new, t.mul(common, seat.others(says.new)))
        require_equal(seat.setting, old, t.mul(common, seat.others(says.old)))
        return EVERY_SIZE


@dataclass(frozen=True, kw_only=True)
class Summand(Choice):
    """A part of a formula, with the `steps` that integrate it against the joint density.

    It must keep one sign, or take finitely many values; or else its square must have a finite mean, by `of_square`.
    """

    formula: Term
    steps: Steps
    of_square: Steps | None = None

    def mean(self, proof: Proof, model: Fixed, names: tuple[str, ...]) -> Term:
        setting, density = model.setting, model.density()
        own_term(setting, self.formula)
        if self.of_square is not None:
            bound = t.mul(density, t.add(t.ONE, t.mul(self.formula, self.formula)))
            require_sign(setting, integrated(proof, setting, bound, self.of_square, names), s.ANY, "it has no mean")
        elif not is_bounded_on_one_side(setting, self.formula):
            raise Unable("a formula of two signs was not shown to have a mean")
        return integrated(proof, setting, t.mul(density, self.formula), self.steps, names)


def is_bounded_on_one_side(setting: Setting, formula: Term) -> bool:
    if all(is_finite(setting.spec[name]) for name in p.names(formula) & setting.drawn):
        return True
    return any(has_sign(setting, formula, sign) for sign in (s.NONNEGATIVE, s.NONPOSITIVE))


def mean(proof: Proof, model: Fixed, formula: Term, summands: tuple[Summand, ...], names: tuple[str, ...]) -> Term:
    """The integral of the formula times the joint density over these variables, if it is the sum of the summands."""
    require_no_negative_density(model)
    require_equal(model.setting, formula, t.add(*(summand.formula for summand in summands)))
    return t.add(*(summand.mean(proof, model, names) for summand in summands))


@dataclass(frozen=True, kw_only=True)
class Averaged(JointRule[AtAllSizes]):
    """An expectation is right if it is the sum of the means of the formula's `summands`."""

    kinds = (Expectation,)
    says: Expectation
    summands: tuple[Summand, ...]

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        found = mean(proof, model, self.says.formula, self.summands, model.given.drawn)
        require_equal(model.setting, found, self.says.value)
        return EVERY_SIZE


def swapped(spec: JointSpec, formula: Term, name: str, first: Term, second: Term) -> Term:
    """The formula with the entries of a variable at two elements of its exchanged plate swapped."""
    plate = exchanged_plate(spec, name)

    def moved(place: Term) -> Term:
        return t.if_else(t.eq(place, first), second, t.if_else(t.eq(place, second), first, place))

    def entry(subscripts: tuple[Term, ...]) -> Term:
        pairs = zip(subscripts, spec[name].plates, strict=False)
        own = [moved(place) if its_plate == plate else place for place, its_plate in pairs]
        return p.item(name, *own, *subscripts[len(own) :])

    if any(p.plate_of(index) == plate for end in spec[name].domain.terms for index in p.free_indices(end)):
        raise Unable(f"the entries of {name} have different domains")
    return p.with_entries(formula, name, entry, first, second)


@dataclass(frozen=True, kw_only=True)
class Swapped(JointRule[AtAllSizes]):
    """A density is exchangeable if no swap changes it: of two neighbours, or on a plate with no order, of any two."""

    kinds = (Exchangeable,)
    says: Exchangeable
    steps: Steps = ()

    def find(self, proof: Proof, model: Fixed) -> AtAllSizes:
        name, spec = self.says.variable, model.setting.spec
        plate = exchanged_plate(spec, name)
        _, bound = parted(model.setting, marginal(proof, model, self.steps, self.says.without, exact=False), name)
        first = p.fresh(plate, bound)
        second = t.sub(first, t.ONE) if spec.plate(plate).ordered else p.fresh(plate, bound, first)
        exists = t.gt(first, t.ONE) if spec.plate(plate).ordered else t.ONE
        sides = (t.if_else(exists, side, t.ZERO) for side in (bound, swapped(spec, bound, name, first, second)))
        require_equal(model.setting, *sides)
        return EVERY_SIZE
