"""Statements: all that a claim says, as plain data, and what may be found out about one."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

from workbench.syntax.records import Json, to_json
from workbench.syntax.recursive_updates import Recursion
from workbench.syntax.spec import Spec
from workbench.syntax.terms import INDEX, Term, names, replace, sym

Update = Mapping[str, Term]  # the new value of each hyperparameter that changes; for a vector, of its coordinate i
Point = tuple[tuple[Term, Term], ...]  # pairs of a variable, or one of its coordinates, and a number
Subspace = Literal["square-summable", "finitely many", "continuous", "countably additive"]


@dataclass(frozen=True)
class Pullback:
    """The limit lives on a subspace, when the parameters have these `values`.

    `of` is the vector's coordinate i or, for "finitely many", the event. A vector's value is a formula in i, which is
    a position, a time, or the argument of a distribution function. A matrix's is a formula in the symbols s and t.
    """

    space: Subspace
    of: Term
    values: Mapping[str, Term]
    ends: tuple[Term | None, Term | None]  # of the interval of times or points; None is infinite
    closed: tuple[bool, bool]

    @property
    def as_shown(self) -> dict[str, Term]:
        """The values, with the symbol t in place of i where that is a time or a point of a base."""
        point = sym("t") if self.space in ("continuous", "countably additive") else INDEX
        return {name: replace(value, {INDEX: point}) for name, value in self.values.items()}


@dataclass(frozen=True)
class Space:
    """The values of some variables, at any index or, if `coarse`, at the index one step coarser."""

    variables: tuple[str, ...]
    coarse: bool


@dataclass(frozen=True)
class Map:
    """A formula for each variable of the target. Without formulas, it is the system's projector."""

    source: str
    target: str
    formulas: Mapping[str, Term] | None
    label: str


@dataclass(frozen=True)
class Diagram:
    """Every map lands in its target, and all paths between two spaces agree.

    A variable that is in no space is a parameter of every map.
    """

    spaces: Mapping[str, Space]
    maps: tuple[Map, ...]


@dataclass(frozen=True)
class Component:
    """One part of a statistic: the log likelihood has the term `weight` * `value`.

    The value is a formula in the data, and the weight one in the parameter. With a `start`, the component has an
    entry for each coordinate from there on.
    """

    weight: Term
    value: Term
    start: int | None


@dataclass(frozen=True)
class Prediction:
    """The next observation under a Levy prior, after n others.

    The number of new atoms in block i is Poisson with the mean `new`. Where counts are binary, an atom of block i
    that was seen k times, k being a symbol, is seen again with the probability `old`. The number of new atoms that
    get a given count other than 0 has the mean `by_count`. With censoring, all this is of a block in which the next
    observation and some earlier one are at risk.
    """

    new: Term | None = None
    old: Term | None = None
    by_count: Term | None = None


@dataclass(frozen=True)
class Statement:
    """The claim with the id `claim`, about `model`. The other fields hold what only some claims say."""

    model: Spec
    claim: str
    constant: Term | None = None  # the mass of a law that was given without its constant
    update: Update | None = None  # the update that the claim is about, where it is not the model's own
    updates: tuple[Update, ...] | None = None  # one for each index that is written out; for a witness, fine and coarse
    recursion: Recursion | None = None  # the update, where it has no closed form
    statistic: tuple[Component, ...] | None = None
    pullback: Pullback | None = None
    diagram: Diagram | None = None
    prediction: Prediction | None = None
    jump_powers: tuple[Component, ...] | None = None  # the factors weight**value of one count's likelihood of a jump
    weights: tuple[Term, Term] | None = None  # of the beta variable that splits node i of a tree
    mask: str | None = None  # the known vector that is 1 where a censored observation has a coordinate, and else 0

    def details(self) -> dict[str, Json]:
        """What it says besides the model and the claim's id, as JSON."""
        own = (each.name for each in fields(self) if each.default is None)
        return {name: to_json(getattr(self, name)) for name in own if getattr(self, name) is not None}

    def claimed_formulas(self) -> list[Term]:
        """Those that it puts forward about the model's variables."""
        return list((self.update or {}).values())

    @property
    def taken_as_shared(self) -> tuple[str, ...]:
        """The known scalars that a predictive rule takes to be the same for all observations."""
        rule = self.prediction or Prediction()
        used = {name for formula in (rule.new, rule.old, rule.by_count) if formula for name in names(formula)}
        known = [self.model[name] for name in self.model.known if name in used] if used else []
        return tuple(variable.name for variable in known if variable.shape == "scalar")

    @cached_property
    def digest(self) -> str:
        """The canonical hash of all that it says."""
        whole = [self.model.digest, self.claim, self.details()]
        return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class AtAllSizes:
    """The statement holds at every index."""


@dataclass(frozen=True)
class UpToSize:
    """The statement holds at each index up to this one."""

    size: int


@dataclass(frozen=True)
class Witness:
    """The statement fails at the index `size`, in the way that `kind` names, where the variables are at `point`.

    In a point, ("copy", tag, variable) is a second value of the variable, such as that in "observation 2". A value
    for coordinate i serves every coordinate that has none of its own.
    """

    kind: str
    size: int
    point: Point = ()
    observations: int = 0  # the number of distinct observations in the point
    repeat: int = 1  # how often each of them is made
    steps: int = 1  # by how many steps the index is projected
    coarse: int | None = None  # the coarser index, where a system's indices are written out
    at: str = ""  # the label of a point of such an index
    variable: str = ""  # whose values differ, or leave their domain
    place: tuple[int, ...] = ()  # its position, or its row and column; of a statistic, a component and its entry
    weights: tuple[Term, ...] = ()  # of the values of the parameter in the sum that tells the posterior from all priors
    power: Term | None = None  # to which that sum raises the densities; 0 stands for the logarithm
    paths: tuple[Mapping[str, Term], ...] = ()  # along which the parameter runs away
    routes: tuple[tuple[int, ...], ...] = ()  # the two paths of a diagram that differ, by the numbers of their maps
    function: Term | None = None  # which is chosen for an unknown one
    time: Term | None = None  # at which a process jumps
    step: Term | None = None  # from which side: time + step/w tends to it as w grows


Sizes = AtAllSizes | UpToSize
Finding = AtAllSizes | UpToSize | Witness
Verdict = Literal["proved", "bounded", "refuted"]
EVERY_SIZE = AtAllSizes()


def verdict_of(finding: Finding) -> Verdict:
    match finding:
        case AtAllSizes():
            return "proved"
        case UpToSize():
            return "bounded"
        case Witness():
            return "refuted"


RECORDS = (Pullback, Space, Map, Diagram, Component, Prediction, AtAllSizes, UpToSize)  # which a rule may hold
