"""Processes whose projections delete coordinates, so that observations may cover different ones.

What can be learnt from those in closed form depends on the model's structure:

    normal        a normal prior, read coordinate by coordinate: regression
    independent   each coordinate has a posterior of its own
    shared        the parameter has no coordinates: each observation updates it in turn
    joint         anything else: all observations must cover the same coordinates
"""

from functools import partial
from typing import Any, Self

import numpy as np

from workbench.runtime.modules import ModelLike
from workbench.runtime.posterior import Posterior
from workbench.runtime.process import Batch, Process, Stitched
from workbench.runtime.regression import Regression, distinct, keys


class CoordinateProcess(Process):
    """A batch has `rows` of data at `sites`, the rows' `weights`, and its own `known` values."""

    _regression: Regression | None
    _misfit: float  # the log evidence beyond that of the pooled readings

    def __init__(self, model: ModelLike, /, **functions: Any) -> None:
        super().__init__(model, **functions)
        if self.observed["shape"] != "vector" or self.observed["coding"] in ("labels", "cells"):
            raise ValueError(f"{self.model.name} does not observe a value for each coordinate; use a Posterior")
        vars(self).update(_regression=self._unread() if self._kind == "normal" else None, _misfit=0.0)

    @property
    def _kind(self) -> str:
        return self.model.structure["kind"]

    def _at_sites(self, name: str, *sites: np.ndarray) -> np.ndarray:
        given, shape = self.functions[name], tuple(map(len, sites))
        if len(sites) > 1 and not callable(given):
            raise TypeError(f"{name} must be a function of two arrays of sites")
        found = np.asarray(given(*sites) if callable(given) else given, float)
        if found.shape not in (shape, (), (*shape, 1)) or not np.isfinite(found.sum()):
            raise ValueError(f"{name} must give finite values of shape {shape}, and gave shape {found.shape}")
        return found.reshape(shape) if found.ndim else np.full(shape, found)

    def _unread(self) -> Regression:
        mean, covariance = (partial(self._at_sites, self.model.structure[key]) for key in ("mean", "covariance"))
        return Regression(mean, covariance)

    def _known(self, batch: Batch) -> dict[str, Any]:
        self.model.accept(self.functions | batch["known"], ("hyperparameter", "known"), self.model.having("known"))
        given = [name for name in self.model.having("known") if name not in batch["known"]]
        values = {name: self.functions[name] for name in given}
        placed = {n: self._evaluate(n, v, batch["sites"]) if callable(v) else v for n, v in values.items()}
        return placed | batch["known"]

    def _add(self, batch: Batch) -> Self:
        self._check(batch)
        if self._kind == "joint" and any(keys(other["sites"]) != keys(batch["sites"]) for other in self.batches):
            raise ValueError(
                f"{self.model.name} has a closed-form posterior only if all observations cover the same coordinates"
            )
        process = super()._add(batch)
        if self._regression is None or not batch["weights"].any():
            return process
        sites, readings, noise, misfit = self._pooled([batch])
        if self._regression.can_append(sites, noise):
            return process._with(
                _regression=self._regression.appended(sites, readings, noise), _misfit=self._misfit + misfit
            )
        sites, readings, noise, misfit = self._pooled(process.batches)
        return process._with(_regression=self._unread().appended(sites, readings, noise), _misfit=misfit)

    def _check(self, batch: Batch) -> None:
        if self._kind == "normal":
            self.model.call("readings", [batch["rows"]], self._known(batch))
        else:
            self._alone(batch)

    def _alone(self, batch: Batch) -> Posterior:
        """The posterior at a batch's coordinates, given that batch only."""
        prior = self._prior(batch["sites"], len(batch["sites"]))
        return self._updated(prior, batch["rows"], batch["weights"], self._known(batch))

    def _entries(self, batches: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Every entry of every row on its own: (site, value, weight, known values)."""
        sites, values, weights, known = [], [], [], []
        for batch in batches:
            rows, seen = batch["rows"], batch["weights"] > 0
            sites.append(batch["sites"][np.tile(np.arange(rows.shape[1]), seen.sum())])
            values.append(rows[seen].ravel())
            weights.append(np.repeat(batch["weights"][seen], rows.shape[1]))
            given = {name: np.asarray(value, float) for name, value in self._known(batch).items()}
            by_row = {
                n: v.reshape(-1, 1) if self.model.variables[n]["shape"] == "scalar" else v for n, v in given.items()
            }
            known.append({name: np.broadcast_to(value, rows.shape)[seen].ravel() for name, value in by_row.items()})
        columns = {name: np.concatenate([part[name] for part in known]) for name in known[0]}
        return np.concatenate(sites), np.concatenate(values), np.concatenate(weights), columns

    def _pooled(self, batches: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """One reading for each distinct site, its noise variance, and the log evidence that pooling set aside."""
        sites, values, weights, columns = self._entries(batches)
        x, known = values[:, None], {name: column[:, None] for name, column in columns.items()}
        readings, precisions = (part[:, 0] for part in self.model.call("readings", [x], known, size=1))
        found, back = distinct(sites)
        precision = np.bincount(back, weights * precisions)
        pooled = np.bincount(back, weights * precisions / precision[back] * readings)
        at_pooled = known | {self.model.having("latent")[0]: pooled[back, None]}
        misfit = weights @ self.model.call("log_likelihood", [x], at_pooled, size=1)
        return found, pooled, 1 / precision, float(misfit + np.log(2 * np.pi / precision).sum() / 2)

    def _in_turn(self) -> Posterior:
        """The batches one after another, each at its own coordinates."""
        posterior = self._prior(self.batches[0]["sites"], len(self.batches[0]["sites"]))
        for batch in self.batches:
            moved = self._moved(posterior, batch["sites"])
            posterior = self._updated(moved, batch["rows"], batch["weights"], self._known(batch))
        return posterior

    def _moved(self, posterior: Posterior, sites: np.ndarray) -> Posterior:
        """What was learnt, with the size and the known variables of other coordinates."""
        return posterior._with(size=len(sites), known=self._prior(sites, len(sites)).known)

    def _at(self, sites: np.ndarray) -> Posterior | Stitched:
        if self._regression:
            names = self.model.structure["mean"], self.model.structure["covariance"]
            values = self._values(sites, len(sites), dict(zip(names, self._regression.joint(sites), strict=True)))
            return Posterior(self.model, **values)._with(n=self.n, _evidence=self.log_evidence)
        if not self.batches:
            return self._prior(sites, len(sites))
        if self._kind == "shared":
            return self._moved(self._in_turn(), sites)
        if self._kind == "independent":
            parts = self._independent(sites)
            whole = len(parts) == 1 and np.array_equal(parts[0][0], parts[0][2]) and parts[0][1].size == len(sites)
            return parts[0][1] if whole else Stitched(parts)
        seen = {key: position for position, key in enumerate(keys(self.batches[0]["sites"]))}
        if not seen.keys() >= set(keys(sites)):
            raise ValueError(f"{self.model.name} has a closed-form posterior only at coordinates that were observed")
        return self._in_turn().project(self._index([seen[key] for key in keys(sites)]))

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood of all the observations."""
        if self._regression or not self.batches:
            return self._misfit + (self._regression.log_density if self._regression else 0.0)
        return self._independent_evidence() if self._kind == "independent" else self._in_turn().log_evidence

    def _moments(self, sites: np.ndarray) -> tuple[Any, Any]:
        if self._regression is None:
            marginal = self._at(sites)
            return marginal.mean(), marginal.variance()
        mean, variance = map(self.model.module.Parameters, self._regression.moments(sites))
        return mean, variance

    def _index(self, positions: list[int]) -> Any:
        raise NotImplementedError

    def _independent(self, sites: np.ndarray) -> list[tuple[np.ndarray, Posterior, np.ndarray]]:
        raise NotImplementedError

    def _independent_evidence(self) -> float:
        raise NotImplementedError
