"""What a lemma about a joint model ranges over, and the ways in which it is divided into cases."""

from dataclasses import dataclass, replace

from workbench.kernel.failures import Unable
from workbench.syntax import terms as t
from workbench.syntax.joint import plated as p
from workbench.syntax.joint.model import JointSpec, JointVariable
from workbench.syntax.terms import Term


@dataclass(frozen=True)
class Setting:
    """All sizes, all values of the variables, and any elements for the free indices.

    For the real variables among `drawn` that have no atoms, almost all values will do. If the item `absent` is set
    aside, the blocks of `partition` are those of the other items, of which there is at least one.
    """

    spec: JointSpec
    drawn: frozenset[str]
    partition: str = ""
    absent: Term | None = None

    def neglects_points(self, name: str) -> bool:
        """Whether no single value of the variable's entries has any mass."""
        domain = self.spec[name].domain
        return name in self.drawn and domain.kind == "real" and not domain.total and not domain.atoms

    def with_variable(self, variable: JointVariable) -> "Setting":
        if self.spec.in_order([variable.name]):
            raise Unable(f"the model has a variable named {variable.name}, which the proof needs for its own")
        spec = replace(self.spec, variables=(*self.spec.variables, variable))
        return replace(self, spec=spec, drawn=self.drawn | {variable.name})

    def with_copy(self, name: str) -> tuple["Setting", str]:
        """With a second variable like this one, and that variable's name."""
        return self.with_variable(replace(self.spec[name], name=f"another {name}")), f"another {name}"


def new_block(plate: str) -> Term:
    """A block that is none of the plate's elements, and has one item."""
    return p.index(plate, -1)


@dataclass(frozen=True)
class Assumed:
    """The term has one of the signs in this mask."""

    pivot: Term
    sign: int

    @property
    def order(self) -> tuple[bool, int]:
        """An assumption is made after those that may change the entries which it speaks of."""
        return t.contains(self.pivot, *p.FOLDS), _nesting(self.pivot)


@dataclass(frozen=True)
class Apart:
    """An element of a plate is written out in every sum and product. An ordered plate is cut just after it."""

    plate: str
    element: Term


@dataclass(frozen=True)
class Aligned:
    """Each sum over an ordered plate is renumbered so that its last subscript is its index. This assumes nothing."""


Case = tuple[Assumed | Apart | Aligned, ...]


class Refine(Exception):  # noqa: N818
    """The lemma holds in the present case if it holds with each of these added. Together they leave nothing out."""

    def __init__(self, *branches: Assumed | Apart) -> None:
        self.branches = branches


def _nesting(term: Term) -> int:
    return (t.tag(term) in ("item", "block_size")) + max(map(_nesting, t.children(term)), default=0)
