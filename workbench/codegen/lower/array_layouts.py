"""What the generator knows of index systems and of raw data. A new system or kind of observation is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from workbench.codegen.lower import code_graph as e
from workbench.codegen.lower.code_graph import Expr, call, text
from workbench.syntax.extensions import ORDER
from workbench.syntax.spec import Spec, Variable
from workbench.syntax.terms import SIZE, Term


@dataclass(frozen=True)
class Projector:
    routine: str  # a class in support/projections.py
    index: str  # what the `index` of a projection is


PROJECTORS = {
    "Subsets": Projector("_Selection", "the positions to keep, from 0"),
    "Prefixes": Projector("_Truncation", "the number of coordinates to keep"),
    "Partitions": Projector("_Coarsening", "a list of groups of blocks, from 0, each of which becomes one block"),
    "Permutations": Projector("_Truncation", "the number of items to keep"),
    "Rankings": Projector("_Truncation", "the number of items to keep"),
    "Trees": Projector("_Truncation", "the number of nodes to keep, which is 2**depth - 1 for whole levels"),
    "Graphs": Projector(
        "_Subgraph", "the number of vertices to keep; pairs are ordered as by np.tril_indices(order, -1)"
    ),
}


@dataclass(frozen=True)
class Data:
    """A block of checked observations, as formulas see it."""

    values: Expr  # as floats
    exact: Expr | None = None  # the same numbers, perhaps as integers or booleans
    labels: Expr | None = None  # one number for each row, which says where its few entries that are not 0 stand
    at_own_position: Expr | None = None  # whether coordinate i equals i
    counts: Callable[[Expr], dict[int, Expr]] | None = None  # of these rows, the weight with each value at i
    marks: tuple[int, ...] = (1,)  # the values of those entries
    by_label: Callable[..., Expr] | None = None  # each label's sum of what its marks add, given that at each i


class Coding:
    """How observations of one variable are written. This class is for those that are written as they are."""

    name = "values"
    width = 1.0  # the memory that work on a row takes, in units of the row's own

    def __init__(self, variable: Variable) -> None:
        self.variable = variable
        self.axes = ("scalar", "vector", "matrix").index(variable.shape)

    def describe(self) -> str:
        length = "size" if self.variable.start == 1 else f"size - {self.variable.start - 1}"
        return ("shape (n,)", f"shape (n, {length})", "shape (n, size, size)")[self.axes]

    def read(self, label: Expr, block: Expr, first: Expr, size: Expr) -> Data:
        return Data(call("_float", block), exact=block)

    def check(self, label: Expr, block: Expr, first: Expr, size: Expr, domain: dict[str, Expr]) -> Expr | None:
        """The block, checked and ready for `read`; None if `read` checks it."""
        if self.axes == 2:
            return call("_definite", label, block, first)
        return call("_check", label, block, first, text(self.axes + 1), **domain)

    def write(self, values: Expr) -> Expr:
        """Values of the variable as raw data."""
        values = values if self.axes else e.suffixed(values, "[..., 0]")
        return (
            call("_integers", e.quoted(self.variable.name), values)
            if self.variable.domain.kind == "integer"
            else values
        )

    def project(self, data: Data, block: Expr, size: Expr, projector: Expr, plain: Callable[[Expr], Expr]) -> Expr:
        return self.write(plain(data.values))


class Labels(Coding):
    name = "labels"

    def __init__(self, variable: Variable) -> None:
        self.variable, self.axes = variable, 0

    def describe(self) -> str:
        return "n labels, from 0"

    def read(self, label: Expr, block: Expr, first: Expr, size: Expr) -> Data:
        def counts(rows: Expr) -> dict[int, Expr]:
            ones = call("_label_counts", label, block, rows, size)
            return {1: ones, 0: call("_others", ones)}

        return Data(call("_one_hot", block, size), labels=block, counts=counts)

    def check(self, label: Expr, block: Expr, first: Expr, size: Expr, domain: dict[str, Expr]) -> Expr | None:
        return call("_labels", label, block, first, size)

    def write(self, values: Expr) -> Expr:
        return e.suffixed(values, ".argmax(-1)")

    def project(self, data: Data, block: Expr, size: Expr, projector: Expr, plain: Callable[[Expr], Expr]) -> Expr:
        return e.suffixed(projector, ".labels({}[:, 0])", block)


class OneLine(Coding):
    name = "permutations"
    width = 0.5

    def describe(self) -> str:
        return "n permutations, as rows in one-line notation from 0"

    def read(self, label: Expr, block: Expr, first: Expr, size: Expr) -> Data:
        code, opens = (call(routine, label, block, first) for routine in ("_cycle_code", "_opens_cycle"))
        return Data(code, at_own_position=opens)

    def check(self, label: Expr, block: Expr, first: Expr, size: Expr, domain: dict[str, Expr]) -> Expr | None:
        return None

    def write(self, values: Expr) -> Expr:
        return call("_from_code", values)


class Places(OneLine):
    name = "rankings"

    def describe(self) -> str:
        return "n rankings, as rows that give each item's place, from 0"

    def read(self, label: Expr, block: Expr, first: Expr, size: Expr) -> Data:
        return Data(call("_inversion_code", label, block, first))

    def write(self, values: Expr) -> Expr:
        return call("_from_inversions", values)


class Cells(Labels):
    name = "cells"

    def describe(self) -> str:
        return "n labels, from 0 to size, of the cells that the splits make, from the left"

    def read(self, label: Expr, block: Expr, first: Expr, size: Expr) -> Data:
        def counts(rows: Expr) -> dict[int, Expr]:
            left, right = (e.suffixed(call("_turn_counts", block, rows, size), f"[{side}]") for side in (0, 1))
            return {1: left, 2: right, 0: call("_passing_by", left, right)}

        by_label = partial(call, "_path_sums", size)
        return Data(call("_paths", block, size), labels=block, counts=counts, marks=(1, 2), by_label=by_label)

    def check(self, label: Expr, block: Expr, first: Expr, size: Expr, domain: dict[str, Expr]) -> Expr | None:
        return call("_labels", label, block, first, e.binary(size, "+", text(1)))

    def write(self, values: Expr) -> Expr:
        return call("_from_paths", values)

    def project(self, data: Data, block: Expr, size: Expr, projector: Expr, plain: Callable[[Expr], Expr]) -> Expr:
        return call("_cells", call("_leaves", e.suffixed(block, "[:, 0]"), size), e.suffixed(projector, ".size"))


CODINGS = {"": Coding, "pairs": Coding, "ranking": Places, "path": Cells}


@dataclass(frozen=True)
class Layout:
    """What a vector runs over."""

    last: Term = SIZE  # its last position
    name: str = "vector"  # of the projector's method for it; the runtime reads it too


LAYOUTS = {"vertices": Layout(ORDER, "vertices")}  # of variables that can only be known ones


def layout_of(variable: Variable) -> Layout:
    return LAYOUTS.get(variable.code, Layout())


def uncoded(spec: Spec) -> str:
    """Why some variable cannot be an argument of generated code, or ""."""
    known = spec.known if "prior" in spec.laws else spec.fixed
    for variable in spec.variables:
        if variable.code not in CODINGS and not (variable.code in LAYOUTS and variable.name in known):
            return f"{variable.name} is neither a scalar nor an array over the coordinates"
    return ""


def coding_of(variable: Variable) -> Coding:
    coding = OneLine if variable.permutation else Labels if variable.domain.one_hot else CODINGS[variable.code]
    return coding(variable)
