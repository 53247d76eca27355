"""Processes whose projections delete coordinates, so that observations may cover different ones.

What can be learnt from those in closed form depends on the model's structure:

    normal        a normal prior, read coordinate by coordinate: regression
    independent   each coordinate has a posterior of its own
    shared        the parameter has no coordinates: each observation updates it in turn
    joint         anything else: all observations must cover the same coordinates
"""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.fitting.maximising import Bounds, Search
from workbench.runtime.fitting.normal_evidence import NormalEvidence, Pooled
from workbench.runtime.intake import _entry
from workbench.runtime.kept_data import Data, joined
from workbench.runtime.modules import Fields, ModelLike
from workbench.runtime.pooled_readings import Pool, Readings, merged_pools, pooled
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process
from workbench.runtime.regression import Regression, distinct, keys
from workbench.runtime.site_functions import evaluated, white_noise
from workbench.runtime.stitched import Part, Stitched


class Table(NamedTuple):
    """Rows of data with a column for each site, the rows' weights, and the known values that came with them."""

    sites: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    known: dict[str, np.ndarray]


class Entries(NamedTuple):
    """The entries of tables one by one, each with its site, its row's weight, and its own known values."""

    sites: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    known: dict[str, np.ndarray]


class CoordinateProcess(Process[Table, np.ndarray]):
    """A subclass says what its sites are, and how independent coordinates are grouped for an update."""

    batch_type = Table
    _readings: Readings | None  # if the structure is normal

    def __init__(self, model: ModelLike, /, **functions: Given) -> None:
        super().__init__(model, **functions)
        if self.observed["shape"] != "vector" or self.observed["coding"] in ("labels", "cells"):
            raise ValueError(f"{self.model.name} does not observe a value for each coordinate; use a Posterior")
        vars(self).update(_readings=Readings(self._unread()) if self._kind == "normal" else None)

    def _unread(self) -> Regression:
        names = self.model.structure["mean"], self.model.structure["covariance"]
        mean, covariance = (partial(_at_sites, name, self.functions[name]) for name in names)
        return Regression(mean, covariance)

    def _pool(self) -> Pool:
        """All the batches as one reading for each distinct site."""
        return merged_pools([self._pooled(batch) for batch in self.batches if batch.weights.any()])

    def _refitted(self, functions: dict[str, Any]) -> Self:
        process = super()._refitted(functions)
        return process._with(_readings=Readings(process._unread(), process._pool())) if self._readings else process

    def fit(self, *names: str, bounds: Bounds | None = None, **index: Any) -> Self:
        """As for any process. Under a normal prior, the default is to fit the covariance function alone."""
        if self._readings is None or index:
            return super().fit(*names, bounds=bounds, **index)
        name = self.model.structure["covariance"]
        parameters = self._parameters(names or [name], bounds)

        def pooled_under(functions: dict[str, Any]) -> Pooled:
            process = self._with(functions=functions)
            pool = process._pool()
            noise = 1 / pool.precisions - process._white_noise(pool.sites)
            return Pooled(pool.sites, pool.values - process._unread().mean(pool.sites), noise, pool.set_aside)

        entries = sum(batch.weights.sum() * len(batch.sites) for batch in self.batches)
        is_plain = entries == len(self._pool().sites) and all((batch.weights == 1).all() for batch in self.batches)
        evidence = NormalEvidence(parameters, name, pooled_under, has_repeats=not is_plain)
        search = Search(parameters.chart, parameters.bounds, evidence.value, evidence.with_slopes)
        return self._refitted(parameters.functions(search.maximum(must_be_sharp=False)))

    def _add_seen(self, batch: Table, name: str, axes: int = 2) -> Self:
        """Add a batch without its missing entries: the rows that miss the same ones are observed at the other sites.

        `name` and `axes` say how the user gave the rows.
        """
        if batch.rows.dtype.kind != "f" or not (missing := np.isnan(batch.rows)).any():
            return self._add(batch)
        if reason := self._needs_all(missing):
            entry = _entry(name, np.argwhere(missing)[0][-axes:])
            raise ValueError(f"{entry} is nan, and cannot be left out: {reason}")
        process, (patterns, kinds) = self, np.unique(missing, axis=0, return_inverse=True)
        for kind, pattern in enumerate(patterns):
            rows, seen = np.flatnonzero(kinds.ravel() == kind), np.flatnonzero(~pattern)
            known = {
                n: np.broadcast_to(v, missing.shape)[np.ix_(rows, seen)]
                if self.model.axes(n)
                else np.broadcast_to(np.ravel(v), len(missing))[rows]
                for n, v in batch.known.items()
            }
            try:
                part = Table(batch.sites[seen], batch.rows[np.ix_(rows, seen)], batch.weights[rows], known)
                process = process._add(part) if len(seen) else process
            except ValueError as error:
                raise ValueError(renumbered(str(error), rows, seen)) from None
        return process

    def _needs_all(self, missing: np.ndarray) -> str:
        """Why these entries cannot be left out, or ""."""
        if self.model.module.MODEL["claims"].get("censored.commutes") != "proved":
            return f"censoring is not proved for {self.model.name}"
        if self._kind == "joint" or self.observed["coding"] != "values" or self.observed["start"] != 1:
            return f"{self.model.name} has a closed-form posterior only for whole observations"
        return ""

    @property
    def _kind(self) -> str:
        return self.model.structure["kind"]

    def _white_noise(self, sites: np.ndarray) -> np.ndarray:
        name = self.model.structure["covariance"]
        return white_noise(name, self.functions[name], sites)

    def _known(self, batch: Table) -> dict[str, Any]:
        """Every known variable for a batch: its own values, and else those given to the constructor."""
        self.model.accept(self.functions | batch.known, ("hyperparameter", "known"), self.model.having("known"))
        values = {name: self.functions[name] for name in self.model.having("known") if name not in batch.known}
        placed = {n: self._evaluate(n, v, batch.sites) if callable(v) else v for n, v in values.items()}
        return placed | batch.known

    def _add(self, batch: Table) -> Self:
        if self._readings is None:
            self._require_update(batch)
        else:
            self.model.call("readings", [batch.rows], self._known(batch))
        if self._kind == "joint" and self.batches and keys(self.batches.first.sites) != keys(batch.sites):
            raise ValueError(
                f"{self.model.name} has a closed-form posterior only if all observations cover the same coordinates"
            )
        process = super()._add(batch)
        if self._readings is None or not batch.weights.any():
            return process
        return process._with(_readings=self._readings.added(self._pooled(batch)))

    def _require_update(self, batch: Table) -> None:
        """Raise as `_alone` would, without the cost of an evidence."""
        prior = self._prior(batch.sites, len(batch.sites))
        values = prior._values(self._known(batch)) | self._weighting(batch.weights)
        self.model.call("update", [batch.rows], values, size=prior.size)

    def _alone(self, batch: Table) -> Posterior:
        """The posterior at a batch's coordinates, given that batch only."""
        prior = self._prior(batch.sites, len(batch.sites))
        return self._updated(prior, batch.rows, batch.weights, self._known(batch))

    def _entries(self, batches: Iterable[Table]) -> Entries:
        sites, values, weights, known = [], [], [], []
        for batch in batches:
            rows, seen = batch.rows, batch.weights > 0
            sites.append(batch.sites[np.tile(np.arange(rows.shape[1]), seen.sum())])
            values.append(rows[seen].ravel())
            weights.append(np.repeat(batch.weights[seen], rows.shape[1]))
            given = {name: np.asarray(value, float) for name, value in self._known(batch).items()}
            by_row = {
                n: v.reshape(-1, 1) if self.model.variables[n]["shape"] == "scalar" else v for n, v in given.items()
            }
            known.append({name: np.broadcast_to(value, rows.shape)[seen].ravel() for name, value in by_row.items()})
        columns = {name: np.concatenate([part[name] for part in known]) for name in known[0]}
        return Entries(joined("sites", sites), np.concatenate(values), np.concatenate(weights), columns)

    def _read(self, entries: Entries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each entry says of a normal function: a reading, its precision, and its log likelihood if exact."""
        x, known = entries.values[:, None], {name: column[:, None] for name, column in entries.known.items()}
        readings, precisions = self.model.call("readings", [x], known, size=1)
        peaks = self.model.call("log_likelihood", [x], known | {self.model.having("latent")[0]: readings}, size=1)
        return readings[:, 0], precisions[:, 0], peaks

    def _pooled(self, batch: Table) -> Pool:
        """A batch as one reading for each distinct site. A kernel's white noise adds to that of every reading."""
        sites, _, weights, _ = entries = self._entries([batch])
        readings, precisions, peaks = self._read(entries)
        widening = precisions * np.resize(self._white_noise(batch.sites), len(sites))
        log_peak = float(weights @ (peaks - np.log1p(widening) / 2))
        return pooled(sites, readings, weights * precisions / (1 + widening), log_peak)

    def _in_turn(self) -> Posterior:
        """The batches one after another, each at its own coordinates."""
        sites = self.batches.first.sites
        posterior = self._prior(sites, len(sites))
        for batch in self.batches:
            if not np.array_equal(batch.sites, sites):
                sites, posterior = batch.sites, self._moved(posterior, batch.sites)
            posterior = self._updated(posterior, batch.rows, batch.weights, self._known(batch))
        return posterior

    def _moved(self, posterior: Posterior, sites: np.ndarray) -> Posterior:
        """What was learnt, with the size and the known variables of other coordinates."""
        return posterior._with(size=len(sites), known=self._prior(sites, len(sites)).known)

    def _at(self, sites: np.ndarray) -> Posterior | Stitched:
        if self._readings:
            mean, covariance = self._readings.fit.regression.joint(sites)
            covariance = covariance + np.diag(self._white_noise(sites))
            found = {self.model.structure["mean"]: mean, self.model.structure["covariance"]: covariance}
            posterior = Posterior(self.model, **self._values(sites, len(sites), found))
            return posterior._with(n=self.n, _evidence=self.log_evidence)
        if not self.batches:
            return self._prior(sites, len(sites))
        if self._kind == "shared":
            return self._moved(self._in_turn(), sites)
        if self._kind == "independent":
            first, *others = parts = self._independent(sites)
            whole = not others and np.array_equal(first.here, first.there) and first.posterior.size == len(sites)
            return first.posterior if whole else Stitched(parts)
        seen = {key: position for position, key in enumerate(keys(self.batches.first.sites))}
        if not seen.keys() >= set(keys(sites)):
            raise ValueError(f"{self.model.name} has a closed-form posterior only at coordinates that were observed")
        return self._in_turn().project(self._index([seen[key] for key in keys(sites)]))

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood of all the observations."""
        if not self.n:
            return 0.0
        if self._readings:
            return self._readings.log_evidence
        return self._independent_evidence() if self._kind == "independent" else self._in_turn().log_evidence

    def _moments(self, sites: np.ndarray) -> tuple[Fields, Fields]:
        if self._readings is None:
            marginal = self._at(sites)
            return marginal.mean(), marginal.variance()
        mean, variance = self._readings.moments(sites)
        return self.model.module.Parameters(mean), self.model.module.Parameters(variance + self._white_noise(sites))

    def _index(self, positions: list[int]) -> Data:
        """The index that the module's `project` takes to keep these positions."""
        raise NotImplementedError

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


def _at_sites(name: str, given: Given, *sites: np.ndarray) -> np.ndarray:
    """The mean at one array of sites, or the covariance between two."""
    shape = tuple(map(len, sites))
    if len(sites) > 1 and not callable(given):
        raise TypeError(f"{name} must be a function of two arrays of sites")
    found = evaluated(name, given, *sites) if callable(given) else np.asarray(given, float)
    if found.shape not in (shape, (), (*shape, 1)) or not np.isfinite(found.sum()):
        raise ValueError(f"{name} must give finite values of shape {shape}, and gave shape {found.shape}")
    return found.reshape(shape) if found.ndim else np.full(shape, found)


def renumbered(message: str, rows: np.ndarray, columns: np.ndarray | None = None) -> str:
    """A message about some of the rows and columns, with the numbers that they have among all."""
    if columns is not None:
        message = re.sub(r"^(\w+\[\d+, )(\d+)", lambda match: f"{match[1]}{columns[int(match[2])]}", message)
    about_a_row = r"(^\w+\[(?=\d+(?:,|\] is not))|but subject )(\d+)"
    return re.sub(about_a_row, lambda match: f"{match[1]}{rows[int(match[2])]}", message)
