"""A joint model as plain data, a statement about one, and a witness against such a statement."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, ClassVar, cast

from workbench.syntax import records
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.claims import CLAIMS, Claim, formulas_of
from workbench.syntax.spec import Domain, Law, Spec, Variable
from workbench.syntax.statements import Point, Statement, Witness
from workbench.syntax.terms import Term

NORMALIZED = "joint.normalized"


@dataclass(frozen=True)
class Plate:
    """A finite set of any size from 1. The blocks of a `partition` are a plate whose size that variable decides."""

    name: str
    ordered: bool = False
    partition: str = ""


@dataclass(frozen=True)
class JointVariable(Variable):
    """A variable with an entry for each tuple of elements of its `plates`. `shape` is that of one entry.

    The entries of a label are elements of the plate `labels`, and its domain runs from 1 to that plate's extent.
    A partition is a label whose plate is its own blocks. A domain's ends may use the variable's `indices`.
    The total of a domain runs along the last plate, or along the coordinates if the entries are vectors.
    """

    plates: tuple[str, ...] = ()
    labels: str = ""

    @property
    def indices(self) -> tuple[Term, ...]:
        return p.indices_for(self.plates)

    @property
    def has_rows(self) -> bool:
        """Whether a total ties the entries along the last plate together, as on a simplex."""
        return self.domain.total is not None and self.shape == "scalar"

    @property
    def unit_indices(self) -> tuple[Term, ...]:
        """The indices of what has a conditional of its own: an entry, or a row."""
        return self.indices[:-1] if self.has_rows else self.indices


@dataclass(frozen=True)
class JointSpec(Spec):
    """`laws` has the families in the order given, each under the key "of " and the names that it draws.

    `system` is the index system of the entries that are vectors or matrices, and "None" if there are none.
    """

    variables: tuple[JointVariable, ...]
    plates: tuple[Plate, ...] = ()
    observed: tuple[str, ...] = ()
    claims: dict[str, Claim] = field(default_factory=dict, hash=False)
    is_joint: ClassVar[bool] = True

    def __getitem__(self, name: str) -> JointVariable:
        return cast("JointVariable", self._by_name[name])

    def plate(self, name: str) -> Plate:
        return self._plates[name]

    @cached_property
    def _plates(self) -> dict[str, Plate]:
        return {plate.name: plate for plate in self.plates}

    @cached_property
    def drawn(self) -> tuple[str, ...]:
        return tuple(name for law in self.laws.values() for name in law.drawn)

    @property
    def latent(self) -> tuple[str, ...]:
        return tuple(name for name in self.drawn if name not in self.observed)

    @property
    def known(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables if variable.name not in self.drawn)

    @property
    def density(self) -> Term:
        return t.mul(*(law.density for law in self.laws.values()))

    def law_of(self, name: str) -> Law:
        return next(law for law in self.laws.values() if name in law.drawn)

    def is_partition(self, name: str) -> bool:
        return bool(self[name].labels) and self.plate(self[name].labels).partition == name

    def on_blocks(self, partition: str) -> tuple[str, ...]:
        """The variables that the blocks of a partition carry."""
        return tuple(variable.name for variable in self.variables if self[partition].labels in variable.plates)

    def sort_of(self, term: Term) -> str:
        """The plate of which a term is an element, if it is an index, a label or a choice between those; else ""."""
        match term:
            case ("index", plate, _):
                return plate
            case ("if", _, then, otherwise):
                return self.sort_of(then) or self.sort_of(otherwise)
        return self[found.name].labels if (found := p.as_item(term)) else ""

    def reads(self, term: Term) -> frozenset[str]:
        """The variables that a term's value depends on: those in it, and each partition whose blocks it uses."""
        plates = {p.plate_of(part) for part in t.walk(term) if t.tag(part) in ("index", "extent")}
        for name in p.names(term):
            plates.update(self[name].plates, [self[name].labels] if self[name].labels else [])
        return p.names(term) | {self.plate(plate).partition for plate in plates} - {""}

    def needs(self, name: str) -> frozenset[str]:
        """The variables that must have values before this one can: those of its domain, and of its plates."""
        variable = self[name]
        return frozenset[str]().union(*map(self.reads, (*variable.domain.terms, *variable.indices))) - {name}

    def closure(self, wanted: Iterable[str]) -> tuple[str, ...]:
        found = set(wanted)
        for variable in reversed(self.variables):
            if variable.name in found:
                found |= self.needs(variable.name)
        return self.in_order(found)

    def parameters(self, role: str) -> tuple[str, ...]:
        law = self.laws[role]
        return self.in_order(self.reads(law.density).union(*map(self.needs, law.drawn)) - set(law.drawn))

    @cached_property
    def parents_first(self) -> tuple[str, ...]:
        """The keys of the families, each after those that draw its parameters. Raises `CycleError` if it cannot be."""
        home = {name: role for role, law in self.laws.items() for name in law.drawn}
        parents = {role: [home[name] for name in self.parameters(role) if name in home] for role in self.laws}
        return tuple(TopologicalSorter(parents).static_order())

    def to_json(self) -> dict[str, Any]:
        return {
            "system": self.system,
            "plates": [asdict(plate) for plate in self.plates],
            "variables": [asdict(variable) for variable in self.variables],
            "families": [asdict(law) for law in self.laws.values()],
            "observed": self.observed,
            "claims": records.to_json(self.claims),
        }

    @classmethod
    def from_json(cls, tree: dict[str, Any]) -> "JointSpec":
        data = t.from_json(tree)
        return cls(
            data["system"],
            tuple(JointVariable(**{**each, "domain": Domain(**each["domain"])}) for each in data["variables"]),
            by_role(Law(**law) for law in data["families"]),
            plates=tuple(Plate(**plate) for plate in data["plates"]),
            observed=data["observed"],
            claims=cast("dict[str, Claim]", records.from_json(tree["claims"], RECORDS.__getitem__)),
        )


def by_role(laws: Iterable[Law]) -> dict[str, Law]:
    """The families under their keys. Two that draw the same variables both stay, for validation to refuse."""
    found: dict[str, Law] = {}
    for law in laws:
        role = f"of {', '.join(law.drawn)}"
        found[f"{role} ({len(found)})" if role in found else role] = law
    return found


def labels_of(plate: str) -> Domain:
    return Domain("integer", t.ONE, p.extent(plate))


@dataclass(frozen=True)
class JointStatement(Statement):
    """The claim `says`, under an id.

    "joint.normalized" says `Normalized`, and "claim.KEY" the model's own claim of that key. "conditional.NAME" says
    a `Conditional` of that variable given all else, or for a partition a `Seating`. "derived.*" may say anything.
    """

    model: JointSpec
    says: Claim | None = None

    def claimed_formulas(self) -> list[Term]:
        return [*super().claimed_formulas(), *(formulas_of(self.says).values() if self.says else ())]


@dataclass(frozen=True)
class JointWitness(Witness):
    """The claim fails where the plates have these `sizes`, and the entries (items with numbers) are at `point`.

    `size` is the largest of the sizes. `place` has the values of the claim's indices. A plate of blocks has as many
    elements as its partition uses, and they are numbered from 1 without gaps. By `kind`:

    - "ratio": with the entries of `other` changed, the true and the claimed conditional change by different factors.
    - "mass": the claimed conditional does not have mass 1; or, for `Normalized`, the family of `variable` does not.
    - "negative": the density of the family of `variable` is negative.
    - "seating": the weights are not proportional to the chances. The point has no label for the item at `place`.
    - "value": the marginal density, or the expectation, is not the claimed one.
    - "order": the density changes when the elements at `place` and the next are swapped. `other` has the new values.
    """

    sizes: tuple[tuple[str, int], ...] = ()
    other: Point = ()
    sides: tuple[str, str] = ("", "")  # the true and the claimed number, for display


RECORDS: dict[str, type] = {kind.__name__: kind for kind in (*CLAIMS, JointWitness)}  # which a rule may hold
