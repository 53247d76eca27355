"""The rules that refute the claims of a joint model. Each finds the truth as a formula, and reads it at one point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

from flint import ctx, fmpq

from workbench.kernel.failures import Unable
from workbench.kernel.inference import Refutation
from workbench.kernel.lemmas.proof import Proof
from workbench.kernel.normal_form import signs as s
from workbench.rules.joint.integrating import integrated
from workbench.rules.joint.lemmas import require_sign
from workbench.rules.joint.moving_domains import Fixed
from workbench.rules.joint.proving import (
    JointRule,
    Steps,
    Summand,
    chances,
    claimed_density,
    claimed_mass,
    marginal,
    mean,
    seat_of,
)
from workbench.rules.joint.shares import Share
from workbench.rules.joint.worlds import BITS, Number, World, differ, sign_of
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import Conditional, Exchangeable, Expectation, Marginal, Normalized, Seating
from workbench.syntax.joint.model import JointWitness
from workbench.syntax.joint.well_formed import exchanged_plate
from workbench.syntax.statements import Witness
from workbench.syntax.terms import Term

Sides = tuple[Number, Number]  # what is true, and what the claim makes of it
Comparison = Callable[[World, JointWitness], Sides]


@dataclass(frozen=True, kw_only=True)
class AtPoint(JointRule[Witness], Refutation):
    """A claim fails if its two sides differ at the `witness`.

    The `steps` integrate some variables out at every size, and the finite variables `summed` are enumerated.
    """

    witness: JointWitness
    steps: Steps = ()
    summed: tuple[str, ...] = ()

    def gone(self, model: Fixed) -> tuple[str, ...]:
        """The variables that are integrated out, which have no values in the witness."""
        return getattr(self.says, "without", ())

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        raise NotImplementedError

    def absent(self, witness: JointWitness) -> tuple[str, tuple[int, ...]] | None:
        return None

    def find(self, proof: Proof, model: Fixed) -> Witness:
        if len(set(self.summed) & set(self.gone(model))) < len(self.summed):
            raise Unable("a variable is summed out that the claim keeps")
        sides = self.sides(model, self.comparison(proof, model), self.witness)
        return replace(self.witness, sides=(_shown(sides[0]), _shown(sides[1])))

    def sides(self, model: Fixed, comparison: Comparison, witness: JointWitness) -> Sides:
        spec = model.setting.spec
        with ctx.workprec(BITS):
            world = World(spec, model.setting.drawn, dict(witness.sizes), {}).with_point(witness.point)
            present = [variable.name for variable in spec.variables if variable.name not in self.gone(model)]
            world.require_in_domains(present, self.absent(witness))
            sides = comparison(world, witness)
            if not differ(*sides):
                raise Unable("the two sides agree at the point")
        return sides

    def by_steps(self, model: Fixed) -> tuple[str, ...]:
        return tuple(name for name in self.gone(model) if name not in self.summed)

    def total(self, world: World, formula: Term) -> Number:
        return sum((each(formula) for each in world.each_value(self.summed)), fmpq(0))


def _shown(number: Number) -> str:
    return str(number) if isinstance(number, fmpq) and len(str(number)) < 12 else f"{float(number):.10g}"


def _require_kind(witness: JointWitness, kind: str) -> None:
    if witness.kind != kind:
        raise Unable(f"this rule takes a witness of the kind {kind!r}")


@dataclass(frozen=True, kw_only=True)
class WrongFamily(AtPoint):
    """A family is negative at a point; or at some values of its parameters, its mass is not 1."""

    kinds = (Normalized,)

    def gone(self, model: Fixed) -> tuple[str, ...]:
        spec = model.given
        law = spec.law_of(self.witness.variable)
        role = next(role for role in spec.laws if spec.laws[role] is law)
        kept = spec.closure([*spec.known, *spec.parameters(role), *(law.drawn * (self.witness.kind == "negative"))])
        return tuple(name for name in spec.drawn if name not in kept)

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        law = model.given.law_of(self.witness.variable)
        formula = t.mul(law.density, *map(model.inside, law.drawn))
        inside = t.mul(*(model.inside(name) for name in model.given.drawn if name not in self.gone(model)))
        if self.witness.kind != "negative":
            _require_kind(self.witness, "mass")
            if law.normalize or not set(self.summed) <= set(law.drawn):
                raise Unable("the family need not have mass 1")
            names = [name for name in law.drawn if name not in self.summed]
            if len(names) > 1:
                require_sign(model.setting, formula, s.NONNEGATIVE, "the family may be negative")
            formula = integrated(proof, model.setting, formula, self.steps, names)

        def compare(world: World, witness: JointWitness) -> Sides:
            if world(inside) != 1 or (witness.kind == "negative" and sign_of(world(formula)) >= 0):
                raise Unable("the point shows nothing")
            return (world(formula), fmpq(0)) if witness.kind == "negative" else (self.total(world, formula), fmpq(1))

        return compare


@dataclass(frozen=True, kw_only=True)
class WrongValue(AtPoint):
    """A marginal density has another value than the claimed one."""

    kinds = (Marginal,)
    says: Marginal

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "value")
        truth = marginal(proof, model, self.steps, self.by_steps(model))
        kept = [name for name in model.given.drawn if name not in self.says.without]
        inside = t.mul(
            *(each for each in map(model.inside, kept) if model.given.reads(each) <= {*kept, *model.given.known})
        )

        def compare(world: World, witness: JointWitness) -> Sides:
            if world(inside) != 1:
                raise Unable("the point lies outside a domain")
            return self.total(world, truth), world(self.says.density)

        return compare


@dataclass(frozen=True, kw_only=True)
class WrongMean(AtPoint):
    """A mean has another value than the claimed one."""

    kinds = (Expectation,)
    says: Expectation
    summands: tuple[Summand, ...]

    def gone(self, model: Fixed) -> tuple[str, ...]:
        return model.given.drawn

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "value")
        truth = mean(proof, model, self.says.formula, self.summands, self.by_steps(model))
        return lambda world, _: (self.total(world, truth), world(self.says.value))


@dataclass(frozen=True, kw_only=True)
class WrongRatio(AtPoint):
    """Between two values of the entry, the claimed conditional changes by another factor than the joint density."""

    kinds = (Conditional,)
    says: Conditional

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "ratio")
        says, claimed = self.says, claimed_density(model, self.says)
        truth = marginal(proof, model, self.steps, self.by_steps(model), exact=False)

        def compare(world: World, witness: JointWitness) -> Sides:
            at, other = _indices_at(world, says.indices, witness), world.with_point(witness.other)
            other.require_in_domains({name for name, _ in world.values})
            for name, place in (key for key, value in other.values.items() if value != world.values[key]):
                if name not in (says.variable, *says.together) or place[: len(at)] != witness.place:
                    raise Unable("the two points differ in more than the entry")
            first, second = self.total(world, truth), self.total(other, truth)
            if sign_of(first) <= 0:
                raise Unable("the density is 0 at the point")
            if sign_of(world(claimed, at)) == 0:
                raise Unable("the claim gives no ratio from this point, though it may from the other")
            return second / first, other(claimed, at) / world(claimed, at)

        return compare


def _indices_at(world: World, indices: tuple[Term, ...], witness: JointWitness) -> dict[Term, int]:
    if witness.place not in world.places(map(p.plate_of, indices)):
        raise Unable("the witness names no element of the plates")
    return dict(zip(indices, witness.place, strict=True))


@dataclass(frozen=True, kw_only=True)
class WrongConstant(AtPoint):
    """The claimed conditional is the sum of the `shares`, and their mass is not 1 where the condition is possible."""

    kinds = (Conditional,)
    says: Conditional
    shares: tuple[Share, ...]

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "mass")
        says = self.says
        if says.normalize or says.together:
            raise Unable("the claim need not have mass 1")
        truth = marginal(proof, model, self.steps, self.by_steps(model), exact=False)
        wider, mass = claimed_mass(proof, model, says, self.shares)
        mass = p.with_entries(mass, wider.spec.variables[-1].name, lambda place: p.item(says.variable, *place))

        def compare(world: World, witness: JointWitness) -> Sides:
            if sign_of(self.total(world, truth)) <= 0:
                raise Unable("the density is 0 at the point")
            return fmpq(1), world(mass, _indices_at(world, says.indices, witness))

        return compare


@dataclass(frozen=True, kw_only=True)
class WrongSeat(AtPoint):
    """Of two places for the item, the claimed weights are not in the ratio of the true chances."""

    kinds = (Seating,)
    says: Seating
    of_new_block: Steps = ()

    def absent(self, witness: JointWitness) -> tuple[str, tuple[int, ...]] | None:
        return self.says.variable, witness.place

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "seating")
        says, seat = self.says, seat_of(model, self.says)
        truths = chances(proof, model, says, self.steps, self.of_new_block, whole=True)
        weights = seat.others(says.old), seat.others(says.new)

        def compare(world: World, witness: JointWitness) -> Sides:
            at = _indices_at(world, (says.item,), witness)
            blocks = [{**at, says.block: block} for (block,) in world.places([seat.blocks])]
            truth, claimed = (
                [*(world(old, each) for each in blocks), world(new, at)] for old, new in (truths, weights)
            )
            for first, second in combinations(range(len(truth)), 2):
                if differ(truth[first] * claimed[second], truth[second] * claimed[first]):
                    shares = [side[first] / (side[first] + side[second]) for side in (truth, claimed)]
                    return shares[0], shares[1]
            raise Unable("the weights are right at the point")

        return compare


@dataclass(frozen=True, kw_only=True)
class WrongOrder(AtPoint):
    """The density changes when the entries at one element and the next are swapped."""

    kinds = (Exchangeable,)
    says: Exchangeable

    def comparison(self, proof: Proof, model: Fixed) -> Comparison:
        _require_kind(self.witness, "order")
        name = self.says.variable
        truth = marginal(proof, model, self.steps, self.by_steps(model), exact=False)

        def compare(world: World, witness: JointWitness) -> Sides:
            other = world.with_point(witness.other)
            if other.values != swapped_values(world, name, *witness.place):
                raise Unable("the second point is not the first with two entries swapped")
            other.require_in_domains({each for each, _ in world.values})
            return self.total(other, truth), self.total(world, truth)

        return compare


def swapped_values(world: World, name: str, first: int) -> dict[tuple[str, tuple[int, ...]], fmpq]:
    plate, plates = exchanged_plate(world.spec, name), world.spec[name].plates
    if not 1 <= first < world.size(plate):
        raise Unable("there is no next element to swap with")
    moves, values = {first: first + 1, first + 1: first}, dict(world.values)
    for place in world.places(plates):
        moved = tuple(moves.get(k, k) if its_plate == plate else k for k, its_plate in zip(place, plates, strict=True))
        values[name, place] = world.values[name, moved]
    return values
