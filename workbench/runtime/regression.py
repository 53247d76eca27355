"""A normal prior on functions, given noisy readings at sites: one Cholesky factor, which grows by block rows."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from workbench.runtime.exact_regression import NOT_DEFINITE, ExactRegression

_STRIP = 128  # rows of the covariance asked for at a time, so that only one triangle is computed
_FEW_ROWS = 128  # BLAS solves for so few rows faster as columns, although that takes a copy
_MOST_BLOCKS = 16
_MOST_STIFFNESS = 1e5  # beyond this, the rounding of the factor may show in the eighth digit of an answer


class _Block(NamedTuple):
    """Rows [left, factor] of the Cholesky factor of covariance plus noise."""

    left: np.ndarray
    factor: np.ndarray


def keys(sites: np.ndarray) -> list[Hashable]:
    """Each site as a key of a dictionary: a number, a text, or a tuple of them."""
    if sites.ndim == 1 or not len(sites):
        return sites.tolist()
    return list(zip(*sites.reshape(len(sites), -1).T.tolist(), strict=True))


def distinct(sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct sites, and which of them each site is."""
    columns = sites.reshape(len(sites), math.prod(sites.shape[1:]))
    order = np.argsort(columns[:, -1])
    if columns.shape[1] > 1 and ((last := columns[order, -1])[1:] == last[:-1]).any():
        order = np.lexsort(columns.T)  # it is far slower, so it serves only to break ties
    ordered = columns.take(order, 0)
    first = np.r_[True, (ordered[1:] != ordered[:-1]).any(1)][: len(sites)]
    back = np.empty(len(sites), np.intp)
    back[order] = first.cumsum() - 1
    return sites[order[first]], back


@dataclass(frozen=True)
class Regression:
    """A Gaussian process given some readings. It never changes: `appended` returns a new one that shares its blocks."""

    mean: Callable[[np.ndarray], np.ndarray]
    covariance: Callable[[np.ndarray, np.ndarray], np.ndarray]
    sites: np.ndarray = field(default_factory=lambda: np.empty(0))
    noise: np.ndarray = field(default_factory=lambda: np.empty(0))
    white: np.ndarray = field(default_factory=lambda: np.empty(0))  # the factor's inverse times readings minus mean
    blocks: tuple[_Block, ...] = ()
    rows: dict[Hashable, int] = field(default_factory=dict)  # of each site in the factor
    gaps: np.ndarray = field(default_factory=lambda: np.empty(0))  # the readings minus their mean
    rounded_log_density: float = 0.0
    stiffness: float = 0.0  # the largest ratio of a reading's prior variance to its noise

    @cached_property
    def _exact(self) -> ExactRegression | None:
        """The slower route, if the factor alone is not to be trusted."""
        if self.stiffness <= _MOST_STIFFNESS:
            return None
        factor = np.zeros((len(self.noise), len(self.noise)))
        for left, own in self.blocks:
            first, stop = left.shape[1], left.shape[1] + len(own)
            factor[first:stop, :stop] = np.c_[left, np.tril(own)]
        return ExactRegression(self.covariance(self.sites, self.sites), self.noise, self.gaps, factor)

    @property
    def log_density(self) -> float:
        """Of the readings."""
        return self._exact.log_density if self._exact else self.rounded_log_density

    def can_append(self, sites: np.ndarray, noise: np.ndarray) -> bool:
        """A second row for a site loses digits if its noise is far below the prior variance."""
        again = [(k, self.rows[key]) for k, key in enumerate(keys(sites) if self.rows else ()) if key in self.rows]
        new, old = np.array(again, np.intp).reshape(-1, 2).T
        return bool((noise[new] + self.noise[old] > 1e-4 * self._variances(sites[new])).all())

    def appended(self, sites: np.ndarray, readings: np.ndarray, noise: np.ndarray) -> "Regression":
        """The process after readings at distinct sites, each with its own noise variance."""
        count, left = len(sites), self._whitened(sites)
        inner = np.empty((count, count))
        for first in range(0, count, _STRIP):
            inner[first : first + _STRIP, first:] = self.covariance(sites[first : first + _STRIP], sites[first:])
        stiffness, gaps = np.max(inner.diagonal() / noise, initial=self.stiffness), readings - self.mean(sites)
        inner.flat[:: count + 1] += noise
        inner = scipy.linalg.blas.dsyrk(-1.0, left, 1.0, inner.T, lower=1, overwrite_c=1) if self.blocks else inner.T
        factor, failed = scipy.linalg.lapack.dpotrf(inner, lower=1, overwrite_a=1, clean=0)
        white = scipy.linalg.blas.dtrsv(factor, gaps - left @ self.white, lower=1)
        if failed or not np.isfinite(white).all():
            raise ValueError(NOT_DEFINITE)
        added = -white @ white / 2 - np.log(factor.diagonal()).sum() - count * np.log(2 * np.pi) / 2
        return replace(
            self,
            sites=np.concatenate([self.sites, sites]) if self.blocks else sites,
            noise=np.r_[self.noise, noise],
            white=np.r_[self.white, white],
            blocks=_compacted((*self.blocks, _Block(left, factor))),
            rows=self.rows | dict(zip(keys(sites), range(len(self.noise), len(self.noise) + count), strict=True)),
            gaps=np.r_[self.gaps, gaps],
            rounded_log_density=self.rounded_log_density + float(added),
            stiffness=float(stiffness),
        )

    def _whitened(self, sites: np.ndarray) -> np.ndarray:
        """The covariance of these sites with the readings, times the factor's inverse transpose."""
        if not self.blocks:
            return np.empty((len(sites), 0))
        return self._solved(np.array(self.covariance(self.sites, sites), float).T)

    def _solved(self, rows: np.ndarray) -> np.ndarray:
        """The rows times the factor's inverse transpose, by substitution a block at a time."""
        rows = np.asfortranarray(rows)
        for left, factor in self.blocks if len(rows) else ():
            first = left.shape[1]
            part = rows[:, first : first + len(factor)]
            if first:
                part -= rows[:, :first] @ left.T
            if len(rows) < _FEW_ROWS:
                part[:] = scipy.linalg.blas.dtrsm(1.0, factor, part.T, lower=1).T
            else:
                part[:] = scipy.linalg.blas.dtrsm(1.0, factor, part, side=1, lower=1, trans_a=1, overwrite_b=1)
        return rows

    def _variances(self, sites: np.ndarray) -> np.ndarray:
        """The prior variance at each site, from small blocks along the diagonal."""
        strips = [sites[first : first + 32] for first in range(0, len(sites), 32)]
        return np.concatenate([np.empty(0), *(self.covariance(strip, strip).diagonal() for strip in strips)])

    def _given(self, sites: np.ndarray, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean, and what the readings leave of the prior variances or covariance matrix."""
        if self._exact and len(sites):
            shift, spread = self._exact.given(self.covariance(self.sites, sites).T, prior)
            return self.mean(sites) + shift, spread
        explained = self._whitened(sites)
        squares = np.einsum("ij,ij->i", explained, explained) if prior.ndim == 1 else explained @ explained.T
        return self.mean(sites) + explained @ self.white, prior - squares

    def moments(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean and variance at each site."""
        prior = self._variances(sites)
        mean, variance = self._given(sites, prior)
        if (variance < -1e-6 * abs(prior)).any():
            raise ValueError("the covariance function is not positive semidefinite at these sites")
        return mean, np.maximum(variance, 0)

    def joint(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean and covariance at distinct sites."""
        prior = self.covariance(sites, sites)
        mean, covariance = self._given(sites, prior)
        rows = np.array([self.rows.get(key, -1) for key in keys(sites)], np.intp)
        scale = np.minimum(abs(prior.diagonal()), np.r_[self.noise, np.inf][rows])  # no variance can exceed this
        return mean, _semidefinite(covariance, 1e-9 * scale + 1e-300)


def _compacted(blocks: tuple[_Block, ...]) -> tuple[_Block, ...]:
    """Many small appends become one block. The first, usually the largest, is never copied."""
    if len(blocks) <= _MOST_BLOCKS:
        return blocks
    first, count = blocks[1].left.shape[1], sum(len(block.factor) for block in blocks[1:])
    rows = np.zeros((count, first + count), order="F")
    for left, factor in blocks[1:]:
        start, stop = left.shape[1], left.shape[1] + len(factor)
        rows[start - first : stop - first, :stop] = np.c_[left, np.tril(factor)]
    return blocks[0], _Block(rows[:, :first], rows[:, first:])


def _semidefinite(covariance: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Remove the negative directions that rounding left. Variances below `floor` are themselves mostly rounding."""
    if not scipy.linalg.lapack.dpotrf(covariance, lower=1)[1]:
        return covariance
    scale = np.sqrt(np.maximum(covariance.diagonal(), floor))
    values, vectors = np.linalg.eigh(covariance / scale / scale[:, None])
    if values[0] < -1e-3 * len(values):
        raise ValueError("the covariance function is not positive semidefinite at these sites")
    root = scale[:, None] * vectors * np.sqrt(np.maximum(values, 0))
    return root @ root.T
