"""A model as plain data. This is what the kernel, the certificates and the code generator read."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from workbench.syntax import terms as t
from workbench.syntax.terms import INDEX, ONE, ZERO, Term, from_json, names, offset, sym, walk

LEFT, RIGHT = sym("u"), sym("v")  # the two blocks in a merge
ADD: Term = ("add", LEFT, RIGHT)
MAX: Term = ("max", LEFT, RIGHT)
MIN: Term = ("min", LEFT, RIGHT)
LOW_END, HIGH_END = sym("low"), sym("high")  # as atoms of a domain
_OPTIONAL = ("code", "listing", "atoms", "given", "axes")  # fields that are stored only where they are not empty
Equations = tuple[tuple[Term, Term], ...]


@dataclass(frozen=True)
class Domain:
    """Where one coordinate lies, and what the coordinates must add up to, if anything."""

    kind: str  # "real", "integer", "finite" (see `values`) or, for a matrix, "definite" or "correlation"
    low: Term | None = None
    high: Term | None = None
    low_open: bool = False
    high_open: bool = False
    values: tuple[Term, ...] = ()
    total: Term | None = None  # Simplex, OneHot and Total
    atoms: tuple[Term, ...] = ()  # of a real one: numbers, LOW_END and HIGH_END; see `point_masses.py`
    axes: tuple[Term, ...] = ()  # of a real matrix, and of a vector or matrix on a dimension; see `arrays.py`

    @cached_property
    def points(self) -> list[Term]:
        """Where the atoms lie."""
        ends = {LOW_END: self.low, HIGH_END: self.high}
        return [ends.get(atom) or atom for atom in self.atoms]

    @property
    def discrete(self) -> bool:
        return self.kind in ("integer", "finite")

    @property
    def one_hot(self) -> bool:
        return self.discrete and self.total == ONE

    @cached_property
    def terms(self) -> list[Term]:
        dimensions = [axis for axis in self.axes if axis != t.SIZE]
        return [term for term in (self.low, self.high, self.total, *self.values, *dimensions) if term]


LINE, HALF_LINE = Domain("real", None, None, True, True), Domain("real", ZERO, None, True, True)


@dataclass(frozen=True)
class Variable:
    name: str
    shape: str  # "scalar", "vector" or "matrix"
    domain: Domain
    merge: Term = ADD
    start: int = 1
    initial: Term | None = None  # the value before `start`
    permutation: bool = False  # the code (7.7) of a permutation
    code: str = ""  # what else it stands for: "path", "pairs", "vertices", "blocks", "ranking" or "point"

    @property
    def term(self) -> Term:
        """The variable in a formula; for a vector with an entry for each coordinate, its coordinate i."""
        if self.domain.axes:
            return ("array", self.name)
        if self.shape == "vector":
            return t.at(self.name)
        return t.var(self.name) if self.shape == "scalar" else t.matrix(self.name)


@dataclass(frozen=True)
class Law:
    """The density of the `drawn` variables. With `normalize`, up to a factor that is free of them."""

    drawn: tuple[str, ...]
    density: Term
    normalize: bool = False
    given: Equations = ()  # what is assumed of an unknown function; see `unknown_functions.py`


@dataclass(frozen=True)
class Listing:
    """A user's index system, written out. Indices and points are numbered from 0, and named for display."""

    indices: tuple[str, ...]
    points: tuple[tuple[str, ...], ...]  # by index
    maps: tuple[tuple[int, int, tuple[int, ...]], ...]  # for each J above I: J, I, and the image of each point
    complete: bool  # whether these are all the indices


@dataclass(frozen=True)
class Spec:
    """`laws` holds "family", or "likelihood" and perhaps "prior". A vector's update is its new coordinate i."""

    system: str  # the name of the index system's class, or "None"
    variables: tuple[Variable, ...]  # in order of declaration: a domain uses earlier variables only
    laws: dict[str, Law] = field(hash=False)
    update: dict[str, Term] | None = field(default=None, hash=False)
    fixed: tuple[str, ...] = ()  # declared known, where the prior is to be derived
    listing: Listing | None = None
    is_joint: ClassVar[bool] = False

    @cached_property
    def _by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    def __getitem__(self, name: str) -> Variable:
        return self._by_name[name]

    @property
    def ordered(self) -> bool:
        """Whether coordinates have positions that formulas may use."""
        return self.system in ("Prefixes", "Permutations", "Rankings", "Trees")

    def in_order(self, wanted: Iterable[str]) -> tuple[str, ...]:
        """These names, in the order in which their variables were declared."""
        chosen = set(wanted)
        return tuple(filter(chosen.__contains__, self._by_name))

    def closure(self, wanted: Iterable[str]) -> tuple[str, ...]:
        """These variables and all that their domains use."""
        found = set(wanted)
        for variable in reversed(self.variables):
            if variable.name in found:
                found.update(*map(names, variable.domain.terms), names(variable.initial or INDEX))
        return self.in_order(found)

    @cached_property
    def _has_variable_initial(self) -> bool:
        return any(variable.initial and names(variable.initial) for variable in self.variables)

    def reads(self, term: Term) -> frozenset[str]:
        """The variables that a term's value depends on: those in it, and in each `initial` that it may reach."""
        if not self._has_variable_initial:
            return names(term)
        found = names(term)
        for part in walk(term):
            match part:
                case ("at", name, index) if initial := self[name].initial:
                    anchor, shift = offset(index) or (ZERO, 0)
                    least_position = shift if anchor == ZERO else shift + 1
                    if least_position < self[name].start:
                        found |= self.reads(initial)
        return found

    def carriers(self, wanted: Iterable[str]) -> set[str]:
        """These variables, and the vectors through whose `initial` a formula may read one of them."""
        found = set(wanted)
        for variable in self.variables:
            if variable.initial and names(variable.initial) & found:
                found.add(variable.name)
        return found

    def parameters(self, role: str) -> tuple[str, ...]:
        """What a law's density and support use, besides what it draws."""
        if role not in self._parameters:
            self._parameters[role] = self._parameters_of(self.laws[role])
        return self._parameters[role]

    @cached_property
    def _parameters(self) -> dict[str, tuple[str, ...]]:
        return {}

    def _parameters_of(self, law: Law) -> tuple[str, ...]:
        ends = [term for name in law.drawn for term in (*self[name].domain.terms, self[name].initial or INDEX)]
        return self.in_order(self.reads(law.density).union(*map(self.reads, ends)) - set(law.drawn))

    @cached_property
    def known(self) -> tuple[str, ...]:
        """The likelihood's parameters that the prior does not draw."""
        return tuple(name for name in self.parameters("likelihood") if name not in self.laws["prior"].drawn)

    @cached_property
    def hyperparameters(self) -> tuple[str, ...]:
        """The prior's parameters that an update may change."""
        return tuple(name for name in self.parameters("prior") if name not in self.known)

    def terms(self) -> Iterator[Term]:
        """The formulas of the domains, the densities and the update."""
        for variable in self.variables:
            yield from variable.domain.terms
        yield from (law.density for law in self.laws.values())
        yield from (self.update or {}).values()

    @cached_property
    def operators(self) -> frozenset[str]:
        """The tags of all the nodes in those formulas."""
        return frozenset[str]().union(*map(t.tags_in, self.terms()))

    def to_json(self) -> dict[str, Any]:
        """Fields that only some models use are left out where they are empty."""
        return asdict(self, dict_factory=lambda fields: {k: v for k, v in fields if v or k not in _OPTIONAL})

    @classmethod
    def from_json(cls, tree: dict[str, Any]) -> "Spec":
        data = from_json(tree)
        variables = tuple(Variable(**{**v, "domain": Domain(**v["domain"])}) for v in data["variables"])
        laws = {role: Law(**law) for role, law in data["laws"].items()}
        listing = Listing(**data["listing"]) if "listing" in data else None
        return cls(**{**data, "variables": variables, "laws": laws, "listing": listing})

    @cached_property
    def digest(self) -> str:
        """The canonical hash: the same for the same mathematics, whatever the file's layout or comments."""
        return hashlib.sha256(json.dumps(self.to_json(), sort_keys=True).encode()).hexdigest()


def fresh(spec: Spec, name: str, shape: str, domain: Domain, mark: str = "0") -> Variable:
    """A new variable, with the mark added to its name until the model has no other of that name."""
    taken = any(variable.name == name for variable in spec.variables)
    return fresh(spec, name + mark, shape, domain, mark) if taken else Variable(name, shape, domain)
