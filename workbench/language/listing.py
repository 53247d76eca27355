"""An index system of the user's own, from its finite spaces and its projector."""

from collections.abc import Callable, Hashable, Iterable
from itertools import islice
from typing import Any

from sympy import Expr

from workbench.language.symbols import Declared
from workbench.language.systems import IndexSystem
from workbench.language.translation import Translator
from workbench.syntax.errors import ModelError
from workbench.syntax.extensions import MOST_POINTS, coded_domain
from workbench.syntax.spec import Listing, Variable
from workbench.syntax.terms import node

MOST_INDICES = 64


class System(IndexSystem):
    """`space(index)` lists the points at an index, and `projector(point, fine, coarse)` takes one down.

    Each index lies below all later ones, or those for which `below(coarse, fine)` holds. With `complete`, the
    `indices` are all that there are; otherwise they are the first few, and a claim is at best `bounded`.
    """

    def __init__(
        self,
        indices: Iterable[Any],
        space: Callable[[Any], Iterable[Hashable]],
        projector: Callable[[Any, Any, Any], Hashable],
        below: Callable[[Any, Any], bool] | None = None,
        complete: bool = False,
    ) -> None:
        super().__init__()
        self.name, self.indices = "System", _at_most(MOST_INDICES, indices, "indices")
        self.spaces: list[dict[Hashable, int]] = []
        for index in self.indices:
            points = _at_most(MOST_POINTS, space(index), "points", sum(map(len, self.spaces)))
            if not all(isinstance(point, Hashable) for point in points):
                raise ModelError(f"the points at {index!r} must be hashable: use tuples, not lists")
            self.spaces.append({point: number for number, point in enumerate(points)})
            if len(self.spaces[-1]) < len(points):
                raise ModelError(f"the space at {index!r} lists a point twice")
        maps = tuple(
            (j, k, self._images(projector, j, k))
            for j, fine in enumerate(self.indices)
            for k, coarse in enumerate(self.indices)
            if (k != j and below(coarse, fine) if below else k < j)
        )
        points = tuple(tuple(map(str, points)) for points in self.spaces)  # type: ignore[assignment]
        self.listing = Listing(tuple(map(str, self.indices)), points, maps, bool(complete))  # type: ignore[arg-type]

    def _images(self, projector: Callable, fine: int, coarse: int) -> tuple[int, ...]:
        source, target = self.indices[fine], self.indices[coarse]
        images = {point: projector(point, source, target) for point in self.spaces[fine]}
        for point, image in images.items():
            if not isinstance(image, Hashable) or image not in self.spaces[coarse]:
                raise ModelError(f"the projector takes {point!r} at {source!r} to {image!r}, no point at {target!r}")
        return tuple(self.spaces[coarse][image] for image in images.values())

    def point(self, name: str) -> Declared:
        """The variable whose values are the points."""
        return Declared(name, Variable(name, "scalar", coded_domain("point", name), code="point"), self)  # type: ignore[arg-type]

    def table(self, variable: Declared, formula: Callable[[Any, Any], Any]) -> Expr:
        """The value of `formula(point, index)`, a number or a SymPy expression, at the variable's point."""
        translate = Translator()
        rows = [
            node("row", *(translate(formula(point, index)) for point in points))
            for index, points in zip(self.indices, self.spaces, strict=True)
        ]
        return self._standing_for(node("table", translate(variable), *rows), translate, real=True)


def _at_most(limit: int, items: Iterable[Any], what: str, taken: int = 0) -> list[Any]:
    found = list(islice(items, limit - taken + 1))
    if len(found) + taken > limit:
        raise ModelError(f"a System has at most {limit} {what}")
    return found
