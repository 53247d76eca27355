"""Random functions: the limit over all finite sets of sites."""

from typing import Any, Self

import numpy as np

from workbench.runtime.arrays import floats, frequencies, points
from workbench.runtime.coordinates import CoordinateProcess
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Stitched
from workbench.runtime.regression import distinct, keys


class SubsetProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of sites, a matrix as a function of two.

    Sites are numbers, rows of numbers, or text.
    """

    systems = ("Subsets",)

    def update(self, sites: Any, values: Any, /, **known: Any) -> Self:
        """`values` has one entry for each site, or several rows of them. A known vector may have one for each site too.

        Where coordinates are read independently, a site may come up several times. `weights` counts each row.
        """
        where, rows = self._sites(sites), points("values", values)
        rows = rows[None] if rows.ndim == 1 else rows
        if rows.shape[1:] != (len(where),):
            raise ValueError(f"values has shape {np.shape(values)}, but there are {len(where)} sites")
        weights = frequencies(known.pop(self.model.options["weights"], None), len(rows))
        self.model.accept(known, ("known",))
        if self._kind not in ("normal", "independent") and len(distinct(where)[0]) < len(where):
            raise ValueError(f"one observation of {self.model.name} cannot have a site twice")
        given = {name: floats(value) for name, value in known.items()}
        return self._add({"sites": where, "rows": rows, "weights": weights, "known": given}) if rows.size else self

    def at(self, sites: Any) -> Posterior | Stitched:
        """The joint posterior at distinct sites."""
        where = self._sites(sites)
        if not 0 < len(where) == len(distinct(where)[0]):
            raise ValueError("an index is one or more distinct sites")
        return self._at(where)

    def moments(self, sites: Any) -> tuple[Any, Any]:
        """The posterior mean and variance at each site, without the cost of their joint law."""
        where = self._sites(sites)
        if self._regression or self._kind == "shared":
            return self._moments(where)
        found, back = distinct(where)
        mean, variance = (
            part._make(v[..., back] if np.ndim(v) == 1 else v for v in part) for part in self._moments(found)
        )
        return mean, variance

    def _sites(self, sites: Any) -> np.ndarray:
        where = points("sites", sites)
        first = self.batches[0]["sites"] if self.batches and len(where) else where
        if where.shape[1:] != first.shape[1:] or (where.dtype.kind == "U") != (first.dtype.kind == "U"):
            raise ValueError(f"these sites are not of the kind seen before, such as {keys(first[:1])[0]!r}")
        return where

    def _index(self, positions: list[int]) -> Any:
        return positions

    def _independent(self, sites: np.ndarray) -> list[tuple[np.ndarray, Posterior, np.ndarray]]:
        """Sites whose entries have the same weights are updated together, as the columns of one sample."""
        seen, values, weights, known = self._entries(self.batches)
        both = distinct(np.concatenate([sites, seen]))[1]
        asked, owner = both[: len(sites)], both[len(sites) :]
        order = np.lexsort((weights, owner))
        first, last = (np.searchsorted(owner[order], asked, side) for side in ("left", "right"))
        scalars = [name for name in known if self.model.variables[name]["shape"] == "scalar"]
        by_row = np.column_stack([weights, *(known[name] for name in scalars)])[order]
        groups: dict[bytes, list[int]] = {}
        for position, (start, stop) in enumerate(zip(first, last, strict=True)):
            groups.setdefault(by_row[start:stop].tobytes(), []).append(position)
        parts = []
        for here in map(np.array, groups.values()):
            posterior = self._prior(sites[here], len(here))
            entries = order[first[here] + np.arange(last[here[0]] - first[here[0]])[:, None]]
            if len(entries):
                given = {name: column[entries[:, 0] if name in scalars else entries] for name, column in known.items()}
                given = {name: value[0] if (value == value[0]).all() else value for name, value in given.items()}
                posterior = self._updated(posterior, values[entries], weights[entries[:, 0]], given)
            parts.append((here, posterior, np.arange(len(here))))
        return parts

    def _independent_evidence(self) -> float:
        sites = distinct(np.concatenate([batch["sites"] for batch in self.batches]))[0]
        return sum(posterior.log_evidence for _, posterior, _ in self._independent(sites))
