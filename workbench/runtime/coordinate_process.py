"""Processes whose projections delete coordinates, so that observations may cover different ones.

What can be learnt from those in closed form depends on the model's structure:

    normal        a normal prior, read coordinate by coordinate: regression
    independent   each coordinate has a posterior of its own
    shared        the parameter has no coordinates: each observation updates it in turn
    joint         anything else: all observations must cover the same coordinates
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.kept_data import Data, joined
from workbench.runtime.modules import Fields, ModelLike
from workbench.runtime.pooled_readings import Pool, Readings, pooled
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Given, Process
from workbench.runtime.regression import Regression, keys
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
        readings = None
        if self._kind == "normal":
            names = self.model.structure["mean"], self.model.structure["covariance"]
            mean, covariance = (partial(_at_sites, name, self.functions[name]) for name in names)
            readings = Readings(Regression(mean, covariance))
        vars(self).update(_readings=readings)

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
            self._alone(batch)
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

    def _pooled(self, batch: Table) -> Pool:
        """A batch as one reading for each distinct site. A kernel's white noise adds to that of every reading."""
        sites, values, weights, columns = self._entries([batch])
        x, known = values[:, None], {name: column[:, None] for name, column in columns.items()}
        readings, precisions = self.model.call("readings", [x], known, size=1)
        peaks = self.model.call("log_likelihood", [x], known | {self.model.having("latent")[0]: readings}, size=1)
        widening = precisions[:, 0] * np.resize(self._white_noise(batch.sites), len(sites))
        log_peak = float(weights @ (peaks - np.log1p(widening) / 2))
        return pooled(sites, readings[:, 0], weights * precisions[:, 0] / (1 + widening), log_peak)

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
        """The posteriors of independent coordinates, in groups that have seen data of the same shape."""
        raise NotImplementedError

    def _independent_evidence(self) -> float:
        raise NotImplementedError


def _at_sites(name: str, given: Given, *sites: np.ndarray) -> np.ndarray:
    """The mean at one array of sites, or the covariance between two."""
    shape = tuple(map(len, sites))
    if len(sites) > 1 and not callable(given):
        raise TypeError(f"{name} must be a function of two arrays of sites")
    found = evaluated(name, given, *sites) if callable(given) else np.asarray(given, float)
    if found.shape not in (shape, (), (*shape, 1)) or not np.isfinite(found.sum()):
        raise ValueError(f"{name} must give finite values of shape {shape}, and gave shape {found.shape}")
    return found.reshape(shape) if found.ndim else np.full(shape, found)
