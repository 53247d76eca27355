"""Index systems of combinatorial structures: trees, graphs and set partitions."""

from collections.abc import Callable
from typing import Any

from sympy import Expr, KroneckerDelta

from workbench.language.symbols import Array, Declared
from workbench.language.systems import IndexSystem, Prefixes, required_arguments
from workbench.language.translation import Translator
from workbench.syntax import terms as t
from workbench.syntax.errors import ModelError
from workbench.syntax.extensions import LARGEST_SET, ORDER
from workbench.syntax.operators import Fold
from workbench.syntax.terms import INDEX, PARENT, Term


class Trees(Prefixes):
    """The first nodes of the infinite binary tree, level by level: node i has the children 2i and 2i + 1.

    Each node splits a cell in two, and a projection undoes the last splits. Depth m is size 2**m - 1.
    """

    def __init__(self) -> None:
        super().__init__()
        self.parent = Declared("parent", PARENT, self, integer=True).standing_for({self.i})

    def path(self, name: str) -> Array:
        """A path from the root: x[i] is 1 if it turns left at node i, 2 if it turns right, 0 if it passes elsewhere."""
        return self._coded(name, "path")

    def turns(self, path: Array) -> tuple[Expr, Expr]:
        """Whether the path turns left at node i, and whether it turns right."""
        return KroneckerDelta(path[self.i], 1), KroneckerDelta(path[self.i], 2)


class Graphs(IndexSystem):
    """Graphs on `order` >= 2 vertices. A projection keeps the subgraph on the first vertices.

    `i` runs over the `size` pairs of vertices, and `ends` are its two vertices, the earlier first.
    """

    def __init__(self) -> None:
        super().__init__()
        self.order = Declared("order", ORDER, self, integer=True, positive=True)
        self.ends = tuple(
            Declared(name, ("end", k, INDEX), self, integer=True).standing_for({self.i}) for k, name in enumerate("uv")
        )
        self._in_a_set = [Declared("vertex", ("vertex", k), self, integer=True) for k in range(LARGEST_SET)]

    def vector(self, name: str, domain: Any) -> Array:  # type: ignore[override]
        """One value for each pair of vertices."""
        return self._coded(name, "pairs", domain)

    def vertices(self, name: str, domain: Any) -> Array:
        """One value for each vertex."""
        return self._coded(name, "vertices", domain)

    def pair(self, *vertices: Any) -> Declared:
        """The subscript that x[u, v] stands for."""
        if set(vertices) == set(self.ends):
            return self.i
        numbers = sorted({number for number, vertex in enumerate(self._in_a_set) if vertex in vertices})
        if len(numbers) != 2 or len(vertices) != 2:
            raise ModelError("in x[u, v], u and v are D.ends, or a pair of two vertices of a set")
        return Declared("pair", ("pair", numbers[0], numbers[1]), self, integer=True)

    def sum_sets(self, body: Callable) -> Expr:
        """The sum over all sets of as many vertices as `body` takes, each set once, in increasing order."""
        return self._over_sets("sum", body)

    def prod_sets(self, body: Callable) -> Expr:
        """The product over those sets."""
        return self._over_sets("prod", body)

    def _over_sets(self, op: Fold, body: Callable) -> Expr:
        count = required_arguments(body) if callable(body) and not isinstance(body, Expr) else 0
        if not 1 <= count <= LARGEST_SET:
            raise ModelError(f"D.{op}_sets takes a function of 1 to {LARGEST_SET} vertices")
        translate = Translator()
        term = translate(body(*self._in_a_set[:count]))
        if count == 2 and not t.contains(term, "i", "sets", *t.BINDERS):  # the sets of two are the coordinates
            in_i: dict[Term, Term] = {("vertex", k): ("end", k, INDEX) for k in range(2)}
            in_i["pair", 0, 1] = INDEX
            return self._standing_for(t.fold(op, t.replace(term, in_i)), translate, real=True)
        return self._standing_for(("sets", op, count, term), translate, real=True)


class SetPartitions(IndexSystem):
    """The partitions of the items 1..n. A projection deletes the last items.

    `i` runs over the `size` blocks, and `items` is n.
    """

    def __init__(self) -> None:
        super().__init__()
        self.items = Declared("items", ORDER, self, integer=True, positive=True)

    def blocks(self, name: str) -> Array:
        """A partition, seen through the sizes of its blocks. A density is the probability of one partition."""
        return self._coded(name, "blocks")
