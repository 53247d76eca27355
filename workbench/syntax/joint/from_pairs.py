"""The laws of ordinary models, written with plates: for their own claims, and as the two halves of a mixture."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace

from workbench.syntax import terms as t
from workbench.syntax.arrays import has_arrays
from workbench.syntax.errors import ModelError
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointVariable, Plate, by_role, labels_of
from workbench.syntax.spec import ADD, Domain, Law, Spec, Variable
from workbench.syntax.terms import Term

COORDINATES, ITEMS = "D", "N"  # the names of the plates that an ordinary model gets
ORDERED_SYSTEMS = ("Prefixes", "Permutations", "Rankings", "Trees")
NO_ARRAYS = "a joint model, a mixture and a claim of your own have no real matrix and no Dimension"


def blocks_of(partition: str) -> str:
    """The name of a partition's plate of blocks."""
    return f"blocks of {partition}"


def uses_matrices(*terms: Term) -> bool:
    return any(t.contains(term, "matrix", "column", "diag", "eye", "multigamma") for term in terms)


@dataclass(frozen=True)
class Plating:
    """How to write the terms of an ordinary model.

    Its coordinates become the plate `coordinates`; without one they stay, as those of entries that are vectors.
    `items` gives some variables another name, or subscripts before their own. If the coordinates are the blocks of a
    partition, the vector `sizes` has their sizes.
    """

    coordinates: str = ""
    items: Mapping[str, p.Item] = field(default_factory=dict)
    sizes: str = ""
    initial: Mapping[str, Term] = field(default_factory=dict)

    def term(self, term: Term, depth: int = 0) -> Term:
        """At a depth of 0, i becomes the first index of the coordinates."""
        match term:
            case ("at", self.sizes, position):
                return p.block_size(self.term(position, depth))
            case ("at", name, position):
                place = self.term(position, depth)
                if name in self.initial and position != t.INDEX:
                    return t.if_else(t.ge(place, t.ONE), self._item(name, place), self.term(self.initial[name]))
                return self._item(name, place)
            case ("var" | "matrix", name):
                return self._item(name)
            case ("order",) if self.sizes:
                return p.extent(ITEMS)
            case ("i",) if self.coordinates:
                return p.index(self.coordinates, depth)
            case ("size",) if self.coordinates:
                return p.extent(self.coordinates)
            case ("sum", ("at", self.sizes, t.INDEX), t.ONE, t.SIZE):
                return p.extent(ITEMS)
            case ("sum" | "prod", body, start, stop) if self.coordinates:
                parts = (self.term(t.INDEX, depth + 1), self.term(body, depth + 1))
                return t.node(f"{t.tag(term)}_over", *parts, self.term(start, depth), self.term(stop, depth))
        return t.rebuild(term, lambda part: self.term(part, depth))

    def _item(self, name: str, *position: Term) -> Term:
        new, subscripts = self.items.get(name, p.Item(name, ()))
        return p.item(new, *subscripts, *position)

    def variable(self, variable: Variable, *plates: str) -> JointVariable:
        """The variable, on these plates before any of its own."""
        own = {each.name: getattr(variable, each.name) for each in fields(variable)}
        found = JointVariable(**{**own, "merge": ADD, "initial": None})
        name = self.items.get(variable.name, p.Item(variable.name, ())).name
        if variable.domain.kind == "label":
            labels = p.plate_of(variable.domain.high or t.ONE)
            return replace(found, name=name, plates=(*plates, *found.plates), labels=labels, domain=labels_of(labels))
        found = replace(found, name=name, plates=(*plates, *found.plates), domain=changed(variable.domain, self.term))
        if self.coordinates and variable.shape == "vector":
            return replace(found, shape="scalar", plates=(*found.plates, self.coordinates))
        return found


def changed(domain: Domain, change: Callable[[Term], Term]) -> Domain:
    low, high, total = (end and p.numbered(change(end)) for end in (domain.low, domain.high, domain.total))
    return replace(domain, low=low, high=high, total=total)


def plating_of(spec: Spec, *further: Term) -> tuple[Plating, tuple[Plate, ...]]:
    """The plates of an ordinary model. Its coordinates are one, unless it or the further terms use matrices."""
    if has_arrays(spec):
        raise ModelError(NO_ARRAYS)
    if spec.system == "SetPartitions":
        sizes = next((variable.name for variable in spec.variables if variable.code == "blocks"), "")
        if not sizes:
            raise ModelError("a law on SetPartitions draws D.blocks(...)")
        return Plating(blocks_of(sizes), sizes=sizes), (Plate(ITEMS, True), Plate(blocks_of(sizes), partition=sizes))
    if spec.system == "None" or uses_matrices(*spec.terms(), *further, *(each.term for each in spec.variables)):
        return Plating(), ()
    initial = {variable.name: variable.initial for variable in spec.variables if variable.initial}
    return Plating(COORDINATES, initial=initial), (Plate(COORDINATES, spec.system in ORDERED_SYSTEMS),)


def partition_variable(name: str, plate: str = ITEMS) -> JointVariable:
    return JointVariable(name, "scalar", labels_of(blocks_of(name)), plates=(plate,), labels=blocks_of(name))


def with_plates(spec: Spec, plating: Plating, plates: tuple[Plate, ...]) -> JointSpec:
    """The joint of an ordinary model's prior and one observation, or of its one family."""
    partition = next((plate.partition for plate in plates if plate.partition), "")
    variables = [partition_variable(partition) if v.code == "blocks" else plating.variable(v) for v in spec.variables]
    new_name = dict(zip((v.name for v in spec.variables), (v.name for v in variables), strict=True))
    laws = [
        Law(tuple(new_name[name] for name in law.drawn), p.numbered(plating.term(law.density)), law.normalize)
        for law in (spec.laws[role] for role in ("prior", "likelihood", "family") if role in spec.laws)
    ]
    observed = laws[-1].drawn if "likelihood" in spec.laws else ()
    system = "None" if plating.coordinates else spec.system
    return JointSpec(system, tuple(variables), by_role(laws), plates=plates, observed=observed)


def mixture(partition: Spec, component: Spec) -> JointSpec:
    """Each block of the partition `z` draws from the component's prior, and each item from its block's likelihood.

    A variable of the partition's law whose name the component has too gets "_z" after it.
    """
    if has_arrays(component):
        raise ModelError(NO_ARRAYS)
    if partition.system != "SetPartitions":
        raise ModelError("the first argument of Mixture is a law on SetPartitions, such as 'chinese_restaurant'")
    if "prior" not in component.laws:
        raise ModelError("the component of a Mixture is a Model with a prior; `workbench derive` can find one")
    if component.system == "SetPartitions" or any(variable.name == "z" for variable in component.variables):
        raise ModelError("the component of a Mixture may have no partition, and no variable named 'z'")
    taken = {"z", *(variable.name for variable in component.variables)}
    renamed = {v.name: p.Item(v.name + "_z", ()) for v in partition.variables if v.name in taken}
    blocks = Plate(blocks_of("z"), partition="z")
    seating = replace(plating_of(partition)[0], coordinates=blocks.name, items=renamed)
    first = with_plates(partition, seating, (Plate(ITEMS), blocks))
    plating, coordinates = plating_of(component)
    prior, likelihood = component.laws["prior"], component.laws["likelihood"]
    item, block = p.index(ITEMS), p.index(blocks.name)

    def placed(of_parameters: Term) -> Plating:
        places = {**dict.fromkeys(prior.drawn, of_parameters), **dict.fromkeys(likelihood.drawn, item)}
        return replace(plating, items={name: p.Item(name, (place,)) for name, place in places.items()})

    in_block, of_item = placed(block), placed(p.item("z", item))
    variables = [
        of_item.variable(variable, ITEMS)
        if variable.name in likelihood.drawn
        else in_block.variable(variable, *([blocks.name] if variable.name in prior.drawn else []))
        for variable in component.variables
    ]
    laws = [
        replace(prior, density=p.numbered(p.product([block], in_block.term(prior.density)))),
        replace(likelihood, density=p.numbered(p.product([item], of_item.term(likelihood.density)))),
    ]
    return JointSpec(
        "None" if plating.coordinates else component.system,
        (*first.variables, *variables),
        by_role([*first.laws.values(), *laws]),
        plates=(*first.plates, *coordinates),
        observed=likelihood.drawn,
    )
