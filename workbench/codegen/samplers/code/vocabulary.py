"""The names in one sampler's code, and the tables that its functions share."""

from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

from workbench.codegen.lower.identifiers import identifier
from workbench.codegen.samplers.formulas.coordinates import COORDINATES, axes_of
from workbench.codegen.samplers.formulas.logarithms import Evident
from workbench.syntax.joint.model import JointSpec
from workbench.syntax.joint.plated import plate_of
from workbench.syntax.terms import Term

# The keywords of `sample` and `Run`, the arguments of `advance`, and the other names that the code relies on.
_RESERVED = """warmup chains thin rng keep start sizes client progress self spare sweep draws draw given state kept
    np math range len min max abs int float advance prepare ranges sample seating_chances
    chances_of_new log_terms block_sizes fewest most"""
UP_TO = "up to "  # before a plate's name, the whole numbers from 0 to its size


class Stage(IntEnum):
    """How often a value changes."""

    DATA = 0  # never
    STEP = 1  # not within this step
    KEPT = 2  # a sum, which is corrected when an entry changes
    CACHED = 3  # a function of such sums at one label, which is then computed again
    ITEM = 4  # once for each entry that is drawn
    LIVE = 5


@dataclass(frozen=True)
class Tally:
    """A sum by groups. Its terms go to the cell at `places`, which are labels of the item, or axes of the table."""

    index: Term
    limits: tuple[Term, ...]
    places: tuple[Term, ...]
    count: Term | None = None  # for a scatter, the size of the item's group


@dataclass(frozen=True)
class Table:
    """The value of `term` at all `axes`; or its sums by a `tally`; or its sums up to, or after, the last axis."""

    name: str
    axes: tuple[Term, ...]
    term: Term
    stage: Stage
    key: int | None = None  # the axis of the label that moves
    tally: Tally | None = None
    running: tuple[Term, bool] | None = None  # the index, and whether the sums run up to the axis


@dataclass
class Vocabulary:
    spec: JointSpec
    codes: dict[str, str] = field(default_factory=dict)  # of each variable and table
    sizes: dict[str, str] = field(default_factory=dict)  # of each plate
    tables: dict[str, Table] = field(default_factory=dict)
    formulas: dict[str, Term] = field(default_factory=dict)  # what each table stands for
    of_data: dict[object, str] = field(default_factory=dict)  # the tables that are filled once, by their definitions
    shared: set[str] = field(default_factory=lambda: set(_RESERVED.split()))
    local: set[str] = field(default_factory=set)  # the names that some function has for itself

    def __post_init__(self) -> None:
        for variable in sorted(self.spec.variables, key=lambda each: identifier(each.name) != each.name):
            code = identifier(variable.name)
            while code in self.shared:
                code += "_"
            self.codes[variable.name] = self.claim(code)
        used = {plate for variable in self.spec.variables for plate in axes_of(variable)}
        for plate in self.spec.plates:
            self.sizes[plate.name] = self.claim(f"{plate.partition}_blocks" if plate.partition else plate.name)
        if COORDINATES in used:
            self.sizes[COORDINATES] = self.claim("size")
        self.signs = Evident(self.spec, self.formulas)

    def claim(self, wish: str) -> str:
        """A name that means the same in every function."""
        name = unused(identifier(wish), self.shared | self.local)
        self.shared.add(name)
        return name

    def partition_of(self, plate: str) -> str:
        return next((each.partition for each in self.spec.plates if each.name == plate), "")

    def axes(self, name: str) -> tuple[str, ...]:
        """The plates of a variable or a table."""
        return tuple(map(plate_of, self.tables[name].axes)) if name in self.tables else axes_of(self.spec[name])

    def size_of(self, plate: str) -> str:
        return f"{self.sizes[plate.removeprefix(UP_TO)]} + 1" if plate.startswith(UP_TO) else self.sizes[plate]

    @property
    def state(self) -> list[str]:
        """The latent variables, and the number of blocks of each latent partition."""
        blocks = [self.sizes[plate.name] for plate in self.spec.plates if plate.partition in self.spec.latent]
        return [*(self.codes[name] for name in self.spec.in_order(self.spec.latent)), *blocks]

    @property
    def given(self) -> list[str]:
        """The other sizes and variables, in the order in which `advance` takes them."""
        names = [*self.sizes.values(), *(self.codes[variable.name] for variable in self.spec.variables)]
        return [name for name in names if name not in self.state]


def unused(wish: str, taken: set[str]) -> str:
    return next(name for number in count(1) if (name := wish + f"_{number}" * (number > 1)) not in taken)
