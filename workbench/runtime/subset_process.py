"""Random functions: the limit over all finite sets of sites."""

from typing import Self

import numpy as np

from workbench.runtime.coordinate_process import CoordinateProcess, Table
from workbench.runtime.intake import _agreed, _labels_of
from workbench.runtime.kept_data import Data, finite, floats, frequencies, is_text, joined, points
from workbench.runtime.modules import Fields
from workbench.runtime.posterior import Posterior
from workbench.runtime.regression import distinct, keys
from workbench.runtime.stitched import Part, Stitched


class SubsetProcess(CoordinateProcess):
    """A vector variable is given as a function of an array of sites, a matrix as a function of two.

    Sites are numbers, rows of numbers, or text.
    """

    systems = ("Subsets",)

    def update(self, sites: Data, values: Data, /, **known: Data) -> Self:
        """`values` has one entry for each site, or several rows of them. A known vector may have one for each site too.

        Where coordinates are read independently, a site may come up several times. `weights` counts each row.
        """
        weights = known.pop(self.model.options["weights"], None)
        self.model.accept(known, ("known",))
        # What has an entry for each site is paired with the sites, and what has one for each row with the weights.
        by_site, by_row = {"the sites": sites}, {"the weights": weights}
        for name, value in {"the values": values, **known}.items():
            is_vector = name not in known or self.model.variables[name]["shape"] == "vector"
            (by_site if is_vector and getattr(value, "ndim", 1) == 1 else by_row)[name] = value
        process, by_site = self._admit(by_site, "the sites")
        given = by_site | self._admit(by_row)[1]
        where, rows = self._sites(given["the sites"]), finite("values", given["the values"])
        shape, rows = rows.shape, rows[None] if rows.ndim == 1 else rows
        if rows.shape[1:] != (len(where),):
            raise ValueError(f"values has shape {shape}, but there are {len(where)} sites")
        if self._kind not in ("normal", "independent") and len(distinct(where)[0]) < len(where):
            raise ValueError(f"one observation of {self.model.name} cannot have a site twice")
        for name, value in {"values": values, **known}.items():
            _require_site_order(name, value, where)
        own = {name: floats(name, given[name]) for name in known}
        batch = Table(where, rows, frequencies(given["the weights"], len(rows)), own)
        return process._add(batch) if rows.size else self

    def at(self, sites: Data) -> Posterior | Stitched:
        """The joint posterior at distinct sites."""
        where = self._sites(sites)
        if not 0 < len(where) == len(distinct(where)[0]):
            raise ValueError("an index is one or more distinct sites")
        found = self._at(where)
        return found._with(columns={"the sites": where.tolist()}) if is_text(where) and where.ndim == 1 else found

    def moments(self, sites: Data) -> tuple[Fields, Fields]:
        """The posterior mean and variance at each site, without the cost of their joint law."""
        where = self._sites(sites)
        if self._readings or self._kind == "shared":
            return self._moments(where)
        found, back = distinct(where)
        mean, variance = (
            part._make(v[..., back] if np.ndim(v) == 1 else v for v in part) for part in self._moments(found)
        )
        return mean, variance

    def _sites(self, sites: Data) -> np.ndarray:
        """Sites as an array. They must be of the kind seen before, and a frame must have the same columns."""
        _agreed(self.columns, "the sites", _labels_of(sites)[1])
        where = points("sites", sites)
        first = self.batches.first.sites if self.batches and len(where) else where
        if where.shape[1:] != first.shape[1:] or is_text(where) != is_text(first):
            raise ValueError(f"these sites are not of the kind seen before, such as {keys(first[:1])[0]!r}")
        return where

    def _index(self, positions: list[int]) -> Data:
        return positions

    def _independent(self, sites: np.ndarray) -> list[Part]:
        """Sites whose entries have the same weights are updated together, as the columns of one sample."""
        seen, values, weights, known = self._entries(self.batches)
        both = distinct(joined("sites", [sites, seen]))[1]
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
            parts.append(Part(here, posterior, np.arange(len(here))))
        return parts

    def _independent_evidence(self) -> float:
        sites = distinct(joined("sites", [batch.sites for batch in self.batches]))[0]
        return sum(part.posterior.log_evidence for part in self._independent(sites))


def _require_site_order(name: str, values: Data, sites: np.ndarray) -> None:
    """Values that are labelled by the names of sites must come in the order of those sites."""
    if is_text(sites) and sites.ndim == 1:
        rows, columns = _labels_of(values)
        _agreed({"the sites": sites.tolist()}, name, rows if columns is None else columns)
