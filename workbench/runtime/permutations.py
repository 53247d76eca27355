"""Virtual permutations: the limit over the symmetric groups."""

from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import points, refuse_first
from workbench.runtime.prefixes import PrefixProcess, as_rows


class PermutationProcess(PrefixProcess):
    """Takes permutations of any lengths in one-line notation from 0, or rankings about a centre.

    On `Rankings`, a permutation is a ranking about the identity.
    An ordering lists the items from first to last. A ranking gives each item's place, for the items in sorted order.
    """

    systems = ("Permutations", "Rankings")
    centre: np.ndarray | None = None  # as an ordering

    def about(self, *, ordering: Any = None, ranking: Any = None) -> Self:
        """The process for rankings about this centre. Coordinate j is then the centre's j-th item."""
        if (ordering is None) == (ranking is None) or self.batches:
            raise TypeError("give the centre before any data, either as ordering=... or as ranking=...")
        given = points("centre", ordering if ranking is None else ranking)
        if given.ndim != 1 or not 0 < len(given) == len(np.unique(given)):
            raise ValueError("the centre must be one row without ties or repeated items")
        return self._with(centre=given if ranking is None else np.argsort(given))

    def update(self, permutations: Any = None, /, *, orderings: Any = None, rankings: Any = None, **known: Any) -> Self:
        """Rankings count places from 0 or from 1. `weights` counts each row."""
        if sum(given is not None for given in (permutations, orderings, rankings)) != 1:
            raise TypeError("give one of permutations, orderings=... and rankings=...")
        if (self.centre is None) != (permutations is not None):
            raise TypeError("orderings=... and rankings=... go with a centre, set by `about`; permutations without")
        if self.centre is not None:
            permutations = _relative(
                self.centre, *(("rankings", rankings) if orderings is None else ("orderings", orderings))
            )
        return super().update(permutations, **known)

    def _context(self) -> Any:
        return None if self.centre is None else self.centre.tolist()


def _relative(centre: np.ndarray, name: str, table: Any) -> np.ndarray:
    """For each row, the observed place of the centre's first, second, ... item."""
    rows, size = as_rows(name, table), len(centre)
    lengths = [rows.shape[1]] if isinstance(rows, np.ndarray) else map(len, rows)
    for number, length in enumerate(lengths):
        if length != size:
            kind = "a partial ranking" if length < size else "too long"
            raise ValueError(f"{name}[{number}] is {kind}: it has {length} entries, and the centre has {size} items")
    if not len(rows):
        return np.empty((0, size), np.intp)
    values, order = points(name, rows), np.argsort(centre)
    allowed = (
        centre[order] if name == "orderings" else np.arange(size) + (values.dtype.kind != "U" and values.min() >= 1)
    )
    demand = "one of the centre's items" if name == "orderings" else f"a place from {allowed[0]} to {allowed[-1]}"
    refuse_first(name, values, ~np.isin(values, allowed), demand)
    codes = np.searchsorted(allowed, values)
    tied = (np.sort(codes, 1) != np.arange(size)).any(1)
    if tied.any():
        raise ValueError(f"{name}[{tied.argmax()}] is not a full ranking: it has an entry twice")
    places = np.argsort(codes, 1) if name == "orderings" else codes  # of the items in sorted order
    return places[:, np.argsort(order)]
