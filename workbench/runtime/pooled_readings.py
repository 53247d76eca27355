"""Noisy readings of a random function, pooled by site so that the cost depends on the distinct sites alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.runtime.kept_data import joined
from workbench.runtime.regression import Regression, distinct

_MOST_ROWS = 1.25  # of the Cholesky factor for each distinct site; beyond that it is computed afresh
_STRIP_ENTRIES = 1 << 21  # of the table of asked sites by read sites that `moments` holds at a time


class Pool(NamedTuple):
    """One reading for each distinct site, and the log likelihood of all readings if the function had those values."""

    sites: np.ndarray
    values: np.ndarray
    precisions: np.ndarray
    log_peak: float

    @property
    def set_aside(self) -> float:
        """The log evidence of all the readings, less the log density of the pooled ones."""
        return self.log_peak + float((np.log(2 * np.pi) - np.log(self.precisions)).sum()) / 2


def pooled(sites: np.ndarray, values: np.ndarray, precisions: np.ndarray, log_peak: float) -> Pool:
    """Readings at the same site as their weighted mean. `log_peak` is their log likelihood if each were exact."""
    found, back = distinct(sites)
    totals, origins = np.bincount(back, precisions), np.empty(len(found))
    origins[back] = values  # one of each site's own readings, so that a large common part cancels exactly
    gaps = values - origins[back]
    shifts = np.bincount(back, precisions / totals[back] * gaps)
    return Pool(found, origins + shifts, totals, log_peak - float(precisions @ (gaps - shifts[back]) ** 2) / 2)


def merged_pools(pools: list[Pool]) -> Pool:
    sites, values, precisions, log_peaks = zip(*pools, strict=True)
    return pooled(joined("sites", sites), np.concatenate(values), np.concatenate(precisions), sum(log_peaks))


class Fit(NamedTuple):
    regression: Regression
    rows: int  # of its factor, where a site may have several
    set_aside: float

    def appended(self, pool: Pool) -> "Fit":
        regression = self.regression.appended(pool.sites, pool.values, 1 / pool.precisions)
        return Fit(regression, self.rows + len(pool.sites), self.set_aside + pool.set_aside)


@dataclass(frozen=True)
class Readings:
    """A normal prior and all its readings. New ones extend the fit where that is cheap and loses no digits."""

    prior: Regression
    pool: Pool | None = None

    @cached_property
    def fit(self) -> Fit:
        unread = Fit(self.prior, 0, 0.0)
        return unread if self.pool is None else unread.appended(self.pool)

    def added(self, new: Pool) -> "Readings":
        old = self.pool
        pool = new if old is None else merged_pools([old, new])
        readings, fit = Readings(self.prior, pool), vars(self).get("fit")
        has_room = fit and fit.rows + len(new.sites) <= _MOST_ROWS * len(pool.sites)
        if fit and has_room and fit.regression.can_append(new.sites, 1 / new.precisions):
            vars(readings)["fit"] = fit.appended(new)
        elif old is None or len(pool.sites) > len(old.sites):
            _ = readings.fit  # a covariance that fails at a new site raises now; mere repeats wait for a question
        return readings

    @property
    def log_evidence(self) -> float:
        return self.fit.set_aside + self.fit.regression.log_density

    def moments(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior mean and variance at each site, computed for a strip of sites at a time."""
        step = max(_STRIP_ENTRIES // max(self.fit.rows, 1), 256)
        strips = np.split(sites, range(step, len(sites), step))
        means, variances = zip(*map(self.fit.regression.moments, strips), strict=True)
        return np.concatenate(means), np.concatenate(variances)
