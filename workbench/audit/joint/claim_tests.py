"""A test for each claim about a joint model. It raises `Failure` where the claim is false."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from flint import fmpq

from workbench.audit.joint.trial_points import JointTrial, values_at
from workbench.audit.joint.written_out import World, is_nonzero, is_zero, moved
from workbench.audit.numbers.arithmetic import ONE, Number, Undefined
from workbench.audit.numbers.deferred import Value, product, settled, summands_of
from workbench.audit.numbers.effort import Unsure
from workbench.audit.numbers.one_variable import Infinite
from workbench.audit.spaces.expansion import Key, as_integer
from workbench.audit.trials import BadWitness, Failure
from workbench.syntax.joint.claims import Claim, Conditional, Exchangeable, Expectation, Marginal, Seating
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.joint.well_formed import exchanged_plate
from workbench.syntax.spec import Law
from workbench.syntax.terms import Term

Check = Callable[[JointTrial], None]
_OTHER_VALUES = 2  # of an entry that has too many to try them all


def checks_of(spec: JointSpec, claim: Claim, variable: str = "") -> list[Check]:
    """The claim holds where all of them do. A witness against `Normalized` names the `variable` of one family."""
    match claim:
        case Conditional():
            return [partial(_conditional, claim)]
        case Seating():
            return [partial(_seating, claim)]
        case Marginal():
            return [partial(_marginal, claim)]
        case Expectation():
            return [partial(_expectation, claim)]
        case Exchangeable():
            return [partial(_exchangeable, claim)]
    return [partial(_normalized, role) for role, law in spec.laws.items() if not variable or variable in law.drawn]


def _families(spec: JointSpec) -> list[Law]:
    return [spec.laws[role] for role in spec.parents_first]


def _ancestors(spec: JointSpec, role: str) -> list[Law]:
    wanted, found = set(spec.parameters(role)), list[Law]()
    for other in reversed(spec.parents_first):
        if wanted & set(spec.laws[other].drawn):
            wanted.update(spec.parameters(other))
            found.insert(0, spec.laws[other])
    return found


def _changing(trial: JointTrial, names: Collection[str], without: Collection[str]) -> tuple[list[Law], list[str]]:
    """The families whose integral changes with these variables, and those of `without` that they use.

    The rest is a common factor. A drawn point has it positive; of a witness, that is still to be seen.
    """
    spec = trial.spec
    uses = {role: {*law.drawn, *spec.parameters(role)} for role, law in spec.laws.items()}
    reached = set(names)
    for _ in uses:
        reached.update(*(used & set(without) for used in uses.values() if used & reached))
    roles = [role for role, used in uses.items() if used & reached or (trial.witness and used.isdisjoint(without))]
    return [spec.laws[role] for role in roles], [name for name in without if name in reached]


def _normalized(role: str, trial: JointTrial) -> None:
    law = trial.spec.laws[role]
    world = trial.world(_ancestors(trial.spec, role))
    if trial.kind != "mass":
        point = trial.filled(world, law.drawn, trial.stated)
        trial.show(point)
        trial.require_sign(settled(point(law.density)), f"the density of the family {role}")
    if trial.kind != "negative":
        trial.show(world)
        try:
            mass = settled(trial.integrator.mass(world, law))
        except Infinite:
            raise Failure(f"the family {role} has infinite mass") from None
        if not law.normalize:
            trial.require_equal(mass, ONE, f"the mass of the family {role} and 1")
        trial.require_sign(mass, f"the mass of the family {role}", strict=True)


def _require_proportional(trial: JointTrial, true: Sequence[Number], claimed: Sequence[Callable[[], Number]]) -> None:
    """A claimed weight needs no value where the true one is 0."""
    possible = [k for k, weight in enumerate(true) if is_nonzero(weight)]
    if not possible:
        raise (BadWitness if trial.kind == "seating" else Unsure)("the condition has density 0")
    first, unit = possible[0], claimed[possible[0]]()
    if not is_nonzero(unit):
        raise Failure("the claim gives no weight to a value that has some")
    for k in (k for k in range(len(true)) if k != first):
        try:
            odds = claimed[k]() / unit
        except Failure:
            if k in possible:
                raise
            raise Unsure("the claim has no value where the density is 0") from None
        trial.require_equal(true[k] / true[first], odds, "the true and the claimed odds")


def _value(world: World, formula: Term) -> Number:
    """Of a formula that is claimed."""
    try:
        return settled(world(formula))
    except Undefined as undefined:
        raise Failure(f"the claimed formula has no value, since it takes {undefined}") from None


def _places(trial: JointTrial, world: World, plates: Sequence[str]) -> list[tuple[int, ...]]:
    """The witness's, or one at random. In an order, the first and the last have cases of their own."""
    if trial.witness:
        return [trial.witness.place]
    every = list(world.tuples(plates))
    if any(trial.spec.plate(plate).ordered for plate in plates):
        return sorted({every[0], trial.rng.choice(every[1:-1] or every), every[-1]})
    return [trial.rng.choice(every)]


def _conditional(claim: Conditional, trial: JointTrial) -> None:
    world = trial.world(_families(trial.spec))
    for place in _places(trial, world, trial.spec[claim.variable].plates[: len(claim.indices)]):
        _conditional_at(claim, trial, world, place)


def _conditional_at(claim: Conditional, trial: JointTrial, world: World, place: tuple[int, ...]) -> None:
    names = trial.spec.in_order((claim.variable, *claim.together))
    keys = [key for key in world.keys(*names) if key[1][: len(place)] == tuple(place)]
    if not keys or len(place) != len(claim.indices):
        raise BadWitness("the witness names no entry")
    world = world.at(claim.indices, place)
    worlds = [world, *_other_values(trial, world, keys)]
    laws, without = _changing(trial, names, claim.without)
    trial.hide(claim.without)
    trial.forget(*{tag for tag, _ in trial.drawn if tag})
    for number, other in enumerate(worlds[1:], 2):
        trial.show(other, f"value {number}", keys)
    true = [trial.integrator.marginal(each, laws, without) for each in worlds]
    _require_proportional(trial, true, [partial(_value, each, claim.density) for each in worlds])
    if claim.normalize or trial.kind == "ratio":
        return
    if any(trial.spec.needs(name) & set(claim.without) for name in names):
        raise Unsure("the domain of the entry uses a variable that is integrated out")
    try:
        mass = trial.integrator.over(world, (), lambda at: [at(claim.density)], keys)
    except Infinite:
        raise Failure("the claimed density has infinite mass") from None
    trial.require_equal(settled(mass), ONE, "the mass of the claimed density and 1")


def _other_values(trial: JointTrial, world: World, keys: list[Key]) -> list[World]:
    """The world with other values of one entry: the witness's, every other label, or its atoms and a few at random."""
    if trial.witness and trial.kind == "ratio":
        other = values_at(trial.witness.other)
        if any(key not in keys and value != trial.stated.get(key) for key, value in other.items()):
            raise BadWitness("the witness changes more than the one entry")
        return [trial.redrawn(world, keys, {**trial.stated, **other})]
    (name, _), *rest = keys
    if trial.spec[name].labels and not rest:
        labels = map(fmpq, range(1, world.extent(trial.spec[name].labels) + 1))
        return [world.having({keys[0]: label}) for label in labels if label != world.values[keys[0]]]
    at_atoms = [world.having({keys[0]: atom}) for atom in world.atoms(keys[0]) if atom != world.values[keys[0]]]
    found = [world, *at_atoms]
    for _ in range(3 * _OTHER_VALUES):
        redrawn = trial.redrawn(world, keys, {})
        if all(any(redrawn.values[key] != seen.values[key] for key in keys) for seen in found):
            found.append(redrawn)
        if len(found) > _OTHER_VALUES + len(at_atoms):
            break
    return found[1:]


def _unseated(world: World, key: Key) -> World:
    """Without one item's label, and without its block if no other item is in it."""
    plate = world.spec[key[0]].labels
    own, last = as_integer(world.values[key]), world.extent(plate)
    is_alone = sum(world.values[other] == own for other in world.keys(key[0])) == 1
    others = world.renumbered(plate, {own: last, last: own} if is_alone else {}).lacking([key])
    remaining = set(others.keys(*world.spec.on_blocks(key[0])))
    return others.lacking(set(world.keys(*world.spec.on_blocks(key[0]))) - remaining)


def _seating(claim: Seating, trial: JointTrial) -> None:
    spec, name = trial.spec, claim.variable
    blocks, carried = spec[name].labels, [each for each in spec.on_blocks(name) if each not in claim.without]
    if any(spec[each].has_rows and spec[each].plates[-1] == blocks for each in carried) or any(
        each.labels == blocks and each.name not in (name, *claim.without) for each in spec.variables
    ):
        raise Unsure("a new block changes the domain of another variable")
    world = trial.world(_families(spec))
    if world.extent(spec[name].plates[0]) == 1:
        raise BadWitness("the claim says nothing of the first item") if trial.witness else Unsure("there is one item")
    for item, *_ in _places(trial, world, spec[name].plates):
        _seating_of(claim, trial, world, item, carried)


def _seating_of(claim: Seating, trial: JointTrial, world: World, item: int, carried: list[str]) -> None:
    """`carried` are the variables on the blocks that are not integrated out."""
    name, blocks = claim.variable, trial.spec[claim.variable].labels
    others = _unseated(world, (name, (item,)))
    trial.show(others)
    trial.hide(claim.without)
    laws, without = _changing(trial, (name,), claim.without)
    true, claimed = [], []
    for block in range(1, others.extent(blocks) + 2):
        seated = others.having({(name, (item,)): fmpq(block)})
        fresh = [key for key in seated.keys(*carried) if key not in seated.values]
        true.append(trial.integrator.marginal(seated, laws, without, fresh))
        weight = claim.old if block <= others.extent(blocks) else claim.new
        claimed.append(partial(_value, others.at((claim.item, claim.block), (item, block)), weight))
    _require_proportional(trial, true, claimed)


def _marginal(claim: Marginal, trial: JointTrial) -> None:
    world = trial.world(_families(trial.spec), likely=trial.style != "mixed")
    trial.hide(claim.without)
    try:
        true = trial.integrator.marginal(world, _families(trial.spec), claim.without)
    except Infinite:
        raise Failure("the integral is infinite") from None
    trial.require_equal(true, _value(world, claim.density), "the integral and the claimed density")


def _expectation(claim: Expectation, trial: JointTrial) -> None:
    world, laws = trial.world(), _families(trial.spec)

    def summands(at: World) -> list[Value]:
        density = trial.integrator.density(at, laws)
        return [] if is_zero(density) else [product([density, each]) for each in summands_of(at(claim.formula))]

    try:
        mean = settled(trial.integrator.over(world, trial.spec.drawn, summands))
    except Infinite:
        raise Unsure("the mean of a part of the formula is infinite") from None
    claimed = _value(world, claim.value)
    shift = 1 + 2 * abs(claimed)  # so that a mean of 0 can be confirmed
    if trial.differ(mean + shift, claimed + shift):
        raise Failure("the mean and its claimed value differ", mean, claimed)


def _exchangeable(claim: Exchangeable, trial: JointTrial) -> None:
    spec, name = trial.spec, claim.variable
    world, plate = trial.world(_families(spec)), exchanged_plate(spec, name)
    elements = list(range(1, world.extent(plate) + 1))
    if trial.witness:
        first = trial.witness.place[0]
        new = {first: first + 1, first + 1: first}
        if not set(new) <= set(elements):
            raise BadWitness("the witness swaps no two elements")
    else:
        order = trial.rng.sample(elements, len(elements))
        new = dict(zip(order, order[1:] + order[:1], strict=True)) if trial.rng.random() < 0.5 else {}
        new = new or dict(zip(order[:2], reversed(order[:2]), strict=True))
    axes = [axis for axis, own in enumerate(spec[name].plates) if own == plate]
    permuted = world.having({(name, moved(key[1], axes, new)): world.values[key] for key in world.keys(name)})
    trial.hide(claim.without)
    trial.show(permuted, "permuted", world.keys(name))
    laws, without = _changing(trial, (name,), claim.without)
    before, after = (trial.integrator.marginal(each, laws, without) for each in (world, permuted))
    trial.require_equal(before, after, "the densities before and after")
