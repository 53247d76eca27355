"""Atoms: the generators of the normal form, each with what is known about it."""

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from workbench.kernel.normal_form.ratios import ZERO, Ratio, bits
from workbench.syntax.terms import Term

OBSERVATION = 1  # the level of the generic observation; each class of generic coordinates has a higher bit


@dataclass(eq=False, slots=True)
class Atom:
    """A variable or a function that the normal form treats as one unknown.

    `args` depends on `op`. A "variable" has its term there; a "pow" a base and an exponent, as ratios; a "sum" its
    summand, its group and its last position; a "dot", "entry", "trace" or "det" a word; a function its values.
    """

    op: str
    args: tuple[Any, ...]
    low: Ratio | None = None  # bounds use atoms of lower rank only
    high: Ratio | None = None
    low_open: bool = True
    high_open: bool = True
    scale: Ratio | None = None  # for a sum: the number of terms. The bounds are then those of the mean
    integer: bool = False
    values: tuple[Ratio, ...] = ()  # if not empty, all that it can be
    branches: tuple[Ratio, ...] = ()  # for a kink: it equals one of these, according to the sign of `pivot`
    pivot: Ratio | None = None
    relation: tuple[int, Ratio] | None = None  # (k, r): its k-th power is r
    lebesgue: bool = False  # statements need only hold for almost every value
    name: str = ""  # of the model's variable, if it is a coordinate of one
    position: Ratio | None = None
    near: fmpq | None = None  # in a witness: statements need only hold in a neighbourhood of this number
    numeric: bool = False  # it has a value that ball arithmetic can enclose
    level: int = 0  # the generic observation and coordinates that it varies with
    ranges_over: int = 0  # the levels all of whose members it depends on, as a sum does
    depth: int = 0  # of the innermost integration variable that it varies with
    uses: int = 0  # itself and every atom that its value or its range depends on
    index: int = -1
    bit: int = 0
    ratio: Ratio = ZERO  # its generator, once it is entered

    @property
    def term(self) -> Term:
        """The term that names a variable."""
        return self.args

    @property
    def rank(self) -> tuple[bool, int, int, int]:
        """Signs are found by eliminating the atom of highest rank first."""
        return not self.numeric, self.level.bit_count(), self.depth, self.index


class Atoms(list[Atom]):
    """The atoms of one case of one lemma, by index. A mask is a set of them, with one bit for each."""

    def __init__(self) -> None:
        self.integers = self.related = 0  # the masks of the atoms that are whole numbers, and of those with a relation

    def of(self, mask: int) -> list[Atom]:
        return [*map(self.__getitem__, bits(mask))]

    def uses(self, mask: int) -> int:
        found = 0
        for index in bits(mask):
            found |= self[index].uses
        return found

    def level(self, mask: int) -> int:
        found = 0
        for index in bits(mask):
            found |= self[index].level
        return found

    def varying(self, mask: int, source: int) -> int:
        """The atoms of `mask` that depend on an atom of `source`."""
        return sum([1 << index for index in bits(mask) if self[index].uses & source])

    def at_level(self, mask: int, level: int) -> int:
        return sum([1 << index for index in bits(mask) if self[index].level & level])

    def enter(self, atom: Atom, mask: int, binds: int = 0) -> Atom:
        """Add an atom that depends on the atoms of `mask`, and sums over the levels in `binds`."""
        atom.index, atom.ratio = len(self), Ratio.generator(len(self))
        atom.uses = atom.bit = 1 << atom.index
        atom.ranges_over |= binds
        parts = self.of(mask)
        for part in parts:
            atom.uses |= part.uses
            atom.level |= part.level & ~binds
            atom.depth = max(atom.depth, part.depth)
        if atom.op != "variable" and not binds:
            atom.numeric = all(part.numeric for part in parts)
        self.integers |= atom.bit if atom.integer else 0
        self.append(atom)
        return atom
