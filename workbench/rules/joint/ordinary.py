"""Families that are ordinary laws, repeated over a plate. Their entries may be vectors and matrices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from workbench.kernel.failures import Unable
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.from_pairs import changed
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.spec import Law, Spec, Variable
from workbench.syntax.terms import Term
from workbench.syntax.validation import validate

Places = Mapping[str, tuple[Term, ...]]  # the subscripts at which each variable is read


@dataclass
class Lifted:
    """The factor of one unit of a family, in the terms of an ordinary model. Each variable has one place in it."""

    joint: JointSpec
    law: Law
    places: dict[str, tuple[Term, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.indices = self.joint[self.law.drawn[0]].indices
        self.places |= {name: self.joint[name].indices for name in self.law.drawn}
        is_plain = all(not self.joint[name].labels and not self.joint[name].has_rows for name in self.law.drawn)
        if self.law.normalize or not is_plain or set(self.places.values()) != {self.indices}:
            raise Unable("the family is not one ordinary law for each element of its plates")
        self.density = self.term(self._unit(self.law.density, self.indices))
        for name in reversed(self.joint.closure(self.places)):
            variable = self.joint[name]
            if name in self.places:
                own = dict(zip(variable.indices, self.places[name], strict=True))
                for end in variable.domain.terms:
                    self.term(p.put(end, own))

    def _unit(self, density: Term, indices: tuple[Term, ...]) -> Term:
        if not indices:
            return density
        bodies = []
        for fold in map(p.as_fold, t.factors(density)):
            if not (fold and fold.kind == "prod_over" and fold.is_whole and fold.plate == p.plate_of(indices[0])):
                raise Unable("the family is not a product over its plate")
            if indices[0] in p.free_indices(fold.term):
                raise Unable("the family has a plate twice")
            bodies.append(p.renamed(fold, indices[0]).body)
        return self._unit(t.mul(*bodies), indices[1:])

    def term(self, term: Term) -> Term:
        if t.tag(term) in ("index", "extent", "block_size", "digamma", *p.FOLDS):
            raise Unable("the factor of one element uses the plates")
        found = p.as_item(term)
        if found is None:
            return t.rebuild(term, self.term)
        variable = self.joint[found.name]
        place, coordinate = found.subscripts[: len(variable.plates)], found.subscripts[len(variable.plates) :]
        if variable.labels or variable.has_rows or self.places.setdefault(found.name, place) != place:
            raise Unable(f"the factor of one element reads {found.name} in two places, or as a label")
        if any(self.joint.reads(subscript) & set(self.law.drawn) for subscript in place):
            raise Unable(f"which entry of {found.name} is read depends on what the family draws")
        return t.at(found.name) if coordinate else variable.term

    def variable(self, name: str) -> Variable:
        variable = self.joint[name]
        own = dict(zip(variable.indices, self.places[name], strict=True))
        return Variable(name, variable.shape, changed(variable.domain, lambda end: self.term(p.put(end, own))))


def ordinary_model(joint: JointSpec, roles: Mapping[str, Iterable[Lifted]]) -> Spec:
    """The model whose laws are the products of these families."""
    variables, laws = dict[str, Variable](), {}
    for role, families in roles.items():
        variables |= {name: family.variable(name) for family in families for name in list(family.places)}
        drawn = joint.in_order(name for family in families for name in family.law.drawn)
        laws[role] = Law(drawn, t.mul(*(family.density for family in families)))
    spec = Spec(joint.system, tuple(variables[name] for name in joint.in_order(variables)), laws)
    has_coordinates = any(each.shape != "scalar" for each in spec.variables) or any(map(t.uses_size, spec.terms()))
    spec = spec if has_coordinates else replace(spec, system="None")
    validate(spec)
    return spec


def with_places(term: Term, places: Places, values: Mapping[str, Term] | None = None) -> Term:
    """An ordinary term as a joint one, with some variables replaced by values."""
    match term:
        case ("column", ("at", name, t.INDEX)) if values and t.tag(values.get(name, term)) == "entry":
            return t.children(values[name])[0]
        case ("var" | "matrix", name) | ("at", name, t.INDEX) if values and name in values:
            if t.tag(term) == "at" and not t.has_index(values[name]):
                raise Unable("an entry of a matrix that the update changes")
            return values[name]
        case ("var" | "matrix", name):
            return p.item(name, *places[name])
        case ("at", name, position):
            return p.item(name, *places[name], position)
    return t.rebuild(term, lambda part: with_places(part, places, values))
