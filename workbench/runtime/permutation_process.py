"""Virtual permutations: the limit over the symmetric groups."""

from typing import Any, Self

import numpy as np

from workbench.runtime.intake import _agreed, _labels_of, _listed, _read
from workbench.runtime.kept_data import Data, is_missing, is_text, points, refuse_first, with_gaps
from workbench.runtime.posterior import Posterior
from workbench.runtime.prefix_process import PrefixProcess, Rows, as_rows
from workbench.runtime.stitched import Stitched


class PermutationProcess(PrefixProcess):
    """Takes permutations of any lengths in one-line notation from 0, or rankings about a centre.

    On `Rankings`, a permutation is a ranking about the identity.
    An ordering lists the items from first to last. A ranking gives each item's place, for the items in sorted order
    unless the columns of a frame name them.
    """

    systems = ("Permutations", "Rankings")
    centre: np.ndarray | None = None  # as an ordering

    def about(self, *, ordering: Data | None = None, ranking: Data | None = None) -> Self:
        """The process for rankings about this centre. Coordinate j is then the centre's j-th item."""
        centre = ordering if ranking is None else ranking
        if centre is None or (ordering is not None and ranking is not None) or self.batches:
            raise TypeError("give the centre before any data, either as ordering=... or as ranking=...")
        given = points("centre", centre)
        if given.ndim != 1 or not 0 < len(given) == len(np.unique(given)):
            raise ValueError("the centre must be one row without ties or repeated items")
        if ranking is None:
            return self._with(centre=given)
        if is_text(given):
            raise ValueError("a ranking gives each item's place as a number; for a list of items, use ordering=...")
        return self._with(centre=np.argsort(given), columns=_agreed({}, "rankings", _labels_of(ranking)[0]))

    def update(
        self,
        permutations: Data | None = None,
        /,
        *,
        orderings: Data | None = None,
        rankings: Data | None = None,
        **known: Data,
    ) -> Self:
        """Rankings count places from 0 or from 1. `weights` counts each row.

        A ballot may omit its last item: an ordering is then one short, and a ranking has that item's place missing.
        """
        if sum(given is not None for given in (permutations, orderings, rankings)) != 1:
            raise TypeError("give one of permutations, orderings=... and rankings=...")
        if self.centre is None and permutations is not None:
            return super().update(permutations, **known)
        if self.centre is None or permutations is not None:
            raise TypeError("orderings=... and rankings=... go with a centre, set by `about`; permutations without")
        name = "rankings" if orderings is None else "orderings"
        table = _listed({"rankings": rankings, "orderings": orderings})[name]
        named = _item_columns(self.centre, _labels_of(table)[1]) if orderings is None else None
        process, given = self._admit({f"the {name}": table, **known})
        if named is None:
            process = process._with(columns=_agreed(self.columns, name, _labels_of(table)[1]))
        relative = _relative(self.centre, name, given.pop(f"the {name}"), named)
        return PrefixProcess.update(process, relative, **given)

    def at(self, size: int) -> Posterior | Stitched:
        """The posterior on the permutations of the first `size` items."""
        found = super().at(size)
        names = np.arange(1, size + 1) if self.centre is None or size > len(self.centre) else self.centre[:size]
        return found._with(about_a_centre=self.centre is not None, _coordinates=names)

    def _usual(self) -> Posterior | Stitched:
        return self.at(max(self._longest, 2) if self.centre is None else len(self.centre))

    def _context(self) -> dict[str, object]:
        return {"context": None if self.centre is None else self.centre.tolist()}


def _item_columns(centre: np.ndarray, labels: list[object] | None) -> list[int] | None:
    """If a frame's columns are named after the items, the column of each of the centre's items."""
    columns = {str(label): column for column, label in enumerate(labels or ())}
    items = list(map(str, centre.tolist()))
    missing = [item for item in items if item not in columns]
    if missing and len(missing) < len(items) and is_text(centre):
        raise ValueError(f"the columns of rankings name some of the centre's items, but not {missing[0]!r}")
    return None if missing else [columns[item] for item in items]


def _with_last_items(centre: np.ndarray, rows: Rows) -> Rows:
    """Orderings in which one that stops an item short, or has a missing last entry, ends with the item that is left."""
    is_table = isinstance(rows, np.ndarray)
    if is_table and rows.shape[1] == len(centre) and rows.dtype.kind in "iuU":  # type: ignore[union-attr]
        return rows
    items, whole = centre.tolist(), []
    for row in rows.tolist() if isinstance(rows, np.ndarray) else map(list, rows):
        named = row[:-1] if len(row) == len(items) and is_missing(row[-1]) else row
        is_short = len(named) == len(items) - 1 and not any(map(is_missing, named))
        whole.append([*named, next(item for item in items if item not in named)] if is_short else row)
    return whole


def _with_last_places(rows: Rows, size: int) -> Rows:
    """Rankings in which the one item without a place comes last, if the others fill the places before it."""
    if any(len(row) != size for row in (rows[:1] if isinstance(rows, np.ndarray) else rows)):
        return rows
    table = _read("rankings", rows)
    if table.dtype.kind not in "fO" or table.ndim != 2:
        return table
    missing = np.isnan(places := with_gaps("rankings", table))
    for row in np.flatnonzero(missing.sum(1) > 1)[:1]:
        raise ValueError(f"rankings[{row}] is a partial ranking: it gives {missing[row].sum()} items no place")
    return np.where(missing, size - 1 + (not (places == 0).any()), places)


def _relative(centre: np.ndarray, name: str, table: Any, columns: list[int] | None) -> np.ndarray:
    """For each row, the observed place of the centre's first, second, ... item. `columns` may say where those are."""
    rows, size = as_rows(name, table), len(centre)
    rows = _with_last_items(centre, rows) if name == "orderings" else _with_last_places(rows, size)
    lengths = [rows.shape[1]] if isinstance(rows, np.ndarray) else map(len, rows)
    for number, length in enumerate(lengths):
        if length != size:
            kind = "a partial ranking" if length < size else "too long"
            raise ValueError(f"{name}[{number}] is {kind}: it has {length} entries, and the centre has {size} items")
    if not len(rows):
        return np.empty((0, size), np.intp)
    values, order = points(name, rows), np.argsort(centre)
    from_one = not is_text(values) and values.min() >= 1
    allowed = centre[order] if name == "orderings" else np.arange(size) + from_one
    demand = "one of the centre's items" if name == "orderings" else f"a place from {allowed[0]} to {allowed[-1]}"
    refuse_first(name, values, ~np.isin(values, allowed) | (is_text(values) != is_text(allowed)), demand)
    codes = np.searchsorted(allowed, values)
    tied = (np.sort(codes, 1) != np.arange(size)).any(1)
    if tied.any():
        raise ValueError(f"{name}[{tied.argmax()}] is not a full ranking: it has an entry twice")
    places = np.argsort(codes, 1) if name == "orderings" else codes  # of the items in sorted order
    return places[:, np.argsort(order) if columns is None else columns]
