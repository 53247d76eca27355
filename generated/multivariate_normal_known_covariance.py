# Written by `workbench generate`. Change the model, not this file.
"""Normal vectors of known covariance.  The mean has a normal prior.

    likelihood(x) = exp(-dot(-mu + x, R**(-1)*(-mu + x))/2)/sqrt((2*pi)**d*Determinant(R))
    prior(mu) = exp(-dot(-m + mu, Sigma**(-1)*(-m + mu))/2)/sqrt((2*pi)**d*Determinant(Sigma))

After n observations:
    m -> (n*R**(-1) + Sigma**(-1))**(-1)*(R**(-1)*(Sum(x^(r)[i], (r, 1, n))) + Sigma**(-1)*m)
    Sigma -> (n*R**(-1) + Sigma**(-1))**(-1)

Arguments:
    x: the observations of x: shape (n, size)
    R: known; matrix, positive definite
    m: hyperparameter; vector, in (-inf, inf)
    Sigma: hyperparameter; matrix, positive definite
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, likelihood.projective, prior.normalized, prior.projective, update.conjugate.

Refuted: update.projective, posterior.commutes.

Proved, by a cited theorem: projectors.compose, limit.marginals, limit.exists, statistic.sufficient,
statistic.projective, censored.commutes, limit.statistic, limit.sufficient.

Inapplicable, by a cited theorem: limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import decimal
import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "9c38832781beecb5c6adb71912fcf311c7cd7a61bf22d23066cb2198a07650af"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "multivariate_normal_known_covariance",
    "identity": "4bbe3eddfb84f39eb0eb10c9d1c9399de453b0577bf7550ab4b2b993ce19c1f0",
    "system": "Subsets",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "x": {"role": "observed", "shape": "vector", "start": 1, "coding": "values"},
        "mu": {"role": "latent", "shape": "vector", "start": 1},
        "m": {"role": "hyperparameter", "shape": "vector", "start": 1},
        "Sigma": {"role": "hyperparameter", "shape": "matrix", "start": 1},
        "R": {"role": "known", "shape": "matrix", "start": 1, "varies": False},
    },
    "structure": {"kind": "joint"},
    "claims": {
        "likelihood.normalized": "proved",
        "likelihood.projective": "proved",
        "prior.normalized": "proved",
        "prior.projective": "proved",
        "update.conjugate": "proved",
        "update.projective": "refuted",
        "projectors.compose": "proved",
        "limit.marginals": "proved",
        "limit.exists": "proved",
        "statistic.sufficient": "proved",
        "statistic.projective": "proved",
        "posterior.commutes": "refuted",
        "censored.commutes": "proved",
        "limit.statistic": "proved",
        "limit.sufficient": "proved",
        "limit.conjugate": "inapplicable",
    },
    "unavailable": {},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    m: Floats
    Sigma: Floats


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    mu: Array


class Known(NamedTuple):
    """The likelihood's variables that the prior does not draw."""

    R: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total_x: Array
    moments_x: Array = None
    fractional: Array = 0.0


def _door(sample: str = "") -> Callable:
    """Lists, frames and iterators become arrays before the function sees them. `sample` names its observations."""
    are_plain, count = {np.ndarray, np.float64, float, int, bool, type(None)}.issuperset, int(bool(sample))

    def decorate(function: Callable) -> Callable:
        @wraps(function)
        def admitting(*leading: Array, **given: Array) -> Array:
            first = leading[:count]
            if are_plain(map(type, given.values())) and (not first or type(first[0]) is np.ndarray):
                return function(*leading, **given)
            x, given, _ = _admitted(MODEL, {sample: first[0]} if first else {}, given, {})
            return function(x, *leading[1:], **given) if first else function(*leading, **given)

        return admitting

    return decorate


@_door("x")
@np.errstate(all="ignore")
def update(
    x: Array, /, *, R: Array, m: Array, Sigma: Array, weights: Array = None, size: int | None = None
) -> Hyperparameters:
    """The posterior's hyperparameters."""
    size = _size_or_none(size, ("m", m, 1), ("Sigma", Sigma, 1))
    statistic = _summarise(x, False, R=R, weights=weights, size=size)
    try:
        return update_from(statistic, R=R, m=m, Sigma=Sigma)
    except _LostDigits:
        refined = _refined_for_update(statistic, x, R=R, weights=weights, size=size)
        return update_from(refined, R=R, m=m, Sigma=Sigma)


@_door("x")
@np.errstate(all="ignore")
def log_evidence(
    x: Array, /, *, R: Array, m: Array, Sigma: Array, weights: Array = None, size: int | None = None
) -> float:
    """The log probability or density of all the observations, with the parameter integrated out."""
    size = _size_or_none(size, ("m", m, 1), ("Sigma", Sigma, 1))
    statistic = _summarise(x, True, R=R, weights=weights, size=size)
    try:
        return log_evidence_from(statistic, R=R, m=m, Sigma=Sigma)
    except _LostDigits:
        refined = _refined_for_evidence(statistic, x, R=R, weights=weights, size=size)
        return log_evidence_from(refined, R=R, m=m, Sigma=Sigma)


@_door("x")
def log_predictive(x: Array, /, *, R: Array, m: Array, Sigma: Array, size: int | None = None) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("m", m, 1), ("Sigma", Sigma, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    R = _matrix("R", R, size)
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)

    def formula(xp: Any, R: Array, size_1: Array, Sigma: Array, m: Array) -> Any:
        t1 = xp.either(_Inverse, _DecimalInverse, R)
        t2 = size_1 * xp.log(2.0) / 2
        t3 = size_1 * xp.log(xp.pi) / 2
        t4 = xp.either(_shrunk, _decimal_shrunk, Sigma, t1.matrix())
        t5 = t4.log_det() / 2
        t6 = -t1.log_det() / 2 - t2 - t3 - t5
        t7 = xp.ratio(1, 2)
        t8 = xp.either(_Inverse, _DecimalInverse, Sigma)
        t16 = size_1 / 2

        def of_rows(x: Array) -> tuple:
            t9 = x - m
            t10 = t1.times(t9)
            t11 = t4.times(t10)
            t12 = t8.quadratic(t11)
            t13 = t9 - t11
            t14 = t1.quadratic(t13)
            t15 = t7 * t14
            t17 = abs(t11)
            t18 = abs(t4.times(abs(t10) + abs(4 * t10)))
            t19 = abs(4 * t11)
            t20 = t8.quadratic(t17 + t18 + t19)
            t21 = t1.quadratic(abs(t13) + t18 + t19 + t17)
            t22 = (abs(xp.sqrt(t12) * xp.sqrt(t20)) + abs(t20 / 1000000000000000)) * t7
            t23 = (abs(xp.sqrt(t14) * xp.sqrt(t21)) + abs(t21 / 1000000000000000)) * t7
            return (t6 - t7 * t12 - t15, t2, t16, t3, t5, t22, t6, t23, t15)

        return of_rows

    t24 = _Guarded(formula, R, np.float64(size), Sigma, m)

    def log_density(rows: _Rows, x: Array) -> Array:
        x = _check("x", x, rows.first, 2)
        return t24(_float(x))

    return _each(log_density, x)


@_door("x")
def statistic(x: Array, /, *, R: Array, weights: Array = None, size: int | None = None) -> Statistic:
    """All that `update_from` and `log_evidence_from` need of the observations."""
    return _summarise(x, True, R=R, weights=weights, size=size)


@np.errstate(all="ignore")
def merge(*statistics: Statistic) -> Statistic:
    """The statistic of several samples together."""
    columns = _columns(statistics, DIGEST)
    return Statistic(
        DIGEST,
        columns[1][0],
        _merged(np.add, columns[2]),
        _merged(np.add, columns[3]),
        _merged_roots(columns[4]),
        _merged(np.add, columns[5]),
    )


@_door()
@np.errstate(all="ignore")
def update_from(statistic: Statistic, /, *, R: Array, m: Array, Sigma: Array) -> Hyperparameters:
    """`update`, from a statistic."""
    size = _own(statistic, DIGEST)
    R = _matrix("R", R, size)
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    if statistic.n == 0:
        return _unchanged(Hyperparameters, m, Sigma)
    t1 = _Inverse(R)
    t2 = _shrunk(Sigma, statistic.n * t1.matrix())
    t3 = m * statistic.n
    t4 = statistic.total_x - t3
    t5 = t1.times(t4)
    t6 = t2.times(t5)

    def formula(xp: Any, m: Array, Sigma: Array, n_1: Array, fractional_1: Array, R: Array, total_x_1: Array) -> Any:
        t7 = xp.given(m)
        t8 = xp.counted(n_1, fractional_1)
        t9 = xp.either(_Inverse, _DecimalInverse, R)
        t10 = xp.either(_shrunk, _decimal_shrunk, xp.given(Sigma), t8 * t9.matrix())
        t11 = t7 * t8
        t12 = xp.rounded(total_x_1) - t11
        t13 = t9.times(t12)
        t14 = t10.times(t13)
        t15 = t10.times(abs(t13) + abs(t9.times(abs(t12) + abs(t11))) + abs(4 * t13))
        return (t7 + t14, t15, 4 * t14, t14)

    t16 = (t2.times(abs(t5) + abs(t1.times(abs(t4) + abs(t3))) + abs(4 * t5)), 4 * t6, t6)
    t17 = statistic.fractional
    t18 = statistic.total_x
    m_new = _right_in_norm(m + t6, t16, formula, m, Sigma, statistic.n, t17, R, t18)
    return Hyperparameters(m=_as_array("m", m_new, size), Sigma=_as_array("Sigma", t2.matrix(), size, size))


@_door()
@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, R: Array, m: Array, Sigma: Array) -> float:
    """`log_evidence`, from a statistic."""
    size = _own(statistic, DIGEST)
    R = _matrix("R", R, size)
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    if statistic.n == 0:
        return 0.0

    def formula(
        xp: Any,
        n_1: Array,
        fractional_1: Array,
        R: Array,
        size_1: Array,
        Sigma: Array,
        rows_of_1: Array,
        weight_1: Array,
        mean_of_1: Array,
        m: Array,
    ) -> Any:
        t1 = xp.counted(n_1, fractional_1)
        t2 = -t1
        t3 = xp.either(_Inverse, _DecimalInverse, R)
        t4 = t1 * size_1
        t5 = t4 * xp.log(2.0) / 2
        t6 = t4 * xp.log(xp.pi) / 2
        t7 = xp.either(_shrunk, _decimal_shrunk, Sigma, t1 * t3.matrix())
        t8 = t7.log_det() / 2
        t9 = xp.ratio(1, 2)
        t10 = xp.rounded_by_column(rows_of_1)
        t11 = _diagonal(_transposed(xp.either(_solve, _decimal_solve, R, _row_product(t10, t10))))
        t12 = t9 * _sum(t11)
        t13 = xp.either(_Inverse, _DecimalInverse, Sigma)
        t14 = xp.averaged(mean_of_1)
        t15 = m * t1
        t16 = xp.rounded(weight_1) * t14 - t15
        t17 = t3.times(t16)
        t18 = t7.times(t17)
        t19 = t13.quadratic(t18)
        t20 = t9 * t19
        t21 = t1 / 2
        t22 = t14 - m - t18
        t23 = t3.quadratic(t22)
        t24 = t21 * t23
        t25 = abs(t18)
        t26 = abs(t7.times(abs(t17) + abs(t3.times(abs(t16) + abs(t15))) + abs(4 * t17)))
        t27 = abs(4 * t18)
        t28 = t13.quadratic(t25 + t26 + t27)
        t29 = t3.quadratic(abs(t22) + t26 + t27 + t25)
        t30 = (abs(xp.sqrt(t23) * xp.sqrt(t29)) + abs(t29 / 1000000000000000)) * t21
        t31 = (abs(xp.sqrt(t19) * xp.sqrt(t28)) + abs(t28 / 1000000000000000)) * t9
        t32 = t2 * t3.log_det() / 2 - t5 - t6 - t8 - t12 - t20 - t24
        return (t32, 16 * t2 / 2, t5, t4 / 2, t6, t8, _sum(abs(t11)) * t9, t12, t31, t20, t30, t24)

    t33 = statistic.moments_x.rows_of(0)
    t34 = statistic.moments_x.mean_of(0)
    t35 = statistic.moments_x.weight
    t36 = statistic.fractional
    return _as_log(_Guarded(formula, statistic.n, t36, R, np.float64(size), Sigma, t33, t35, t34, m)(), statistic)


@_door("x")
@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, mu: Array, R: Array, size: int | None = None) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("mu", mu, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    mu = _vector("mu", mu, size, x.shape[0])
    R = _matrix("R", R, size)

    def formula(xp: Any, R: Array, size_1: Array) -> Any:
        t1 = xp.either(_Inverse, _DecimalInverse, R)
        t2 = size_1 * xp.log(2.0) / 2
        t3 = size_1 * xp.log(xp.pi) / 2
        t4 = -t1.log_det() / 2 - t2 - t3
        t5 = xp.ratio(1, 2)
        t6 = size_1 / 2

        def of_rows(x: Array, mu: Array) -> tuple:
            return (t4 - t5 * t1.quadratic(x - mu), t2, t6, t3, t4)

        return of_rows

    t7 = _Guarded(formula, R, np.float64(size))

    def log_density(rows: _Rows, x: Array, mu: Array) -> Array:
        x = _check("x", x, rows.first, 2)
        return t7(_float(x), mu)

    return _each(log_density, x, mu)


@_door()
@np.errstate(all="ignore")
def log_prior(*, mu: Array, m: Array, Sigma: Array, size: int | None = None) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    size = _size(size, ("m", m, 1), ("Sigma", Sigma, 1), ("mu", mu, 1))
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    mu = _vector("mu", mu, size, -1)

    def formula(xp: Any, Sigma: Array, size_1: Array, m: Array) -> Any:
        t1 = xp.either(_Inverse, _DecimalInverse, Sigma)
        t2 = size_1 * xp.log(2.0) / 2
        t3 = size_1 * xp.log(xp.pi) / 2
        t4 = -t1.log_det() / 2 - t2 - t3
        t5 = xp.ratio(1, 2)
        t6 = size_1 / 2

        def of_rows(mu: Array) -> tuple:
            return (t4 - t5 * t1.quadratic(mu - m), t2, t6, t3, t4)

        return of_rows

    return _per_draw(_Guarded(formula, Sigma, np.float64(size), m)(mu), (mu, 1))


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, m: Array, Sigma: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is the positions to keep, from 0.
    """
    size = _size(size, ("m", m, 1), ("Sigma", Sigma, 1))
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    projector = _Selection(index, size)
    return Hyperparameters(m=projector.vector(m), Sigma=projector.matrix(Sigma))


@_door()
@np.errstate(all="ignore")
def project_known(index: Any, /, *, R: Array, size: int | None = None) -> Known:
    """The known variables at a smaller index.

    `index` is the positions to keep, from 0.
    """
    size = _size(size, ("R", R, 1))
    R = _matrix("R", R, size)
    projector = _Selection(index, size)
    return Known(R=projector.matrix(R))


@_door("x")
@np.errstate(all="ignore")
def project_data(x: Array, index: Any, /, *, size: int | None = None) -> Array:
    """The observations at a smaller index.

    `index` is the positions to keep, from 0.
    """
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    rows = _ALL_ROWS
    x = _check("x", x, rows.first, 2)
    projector = _Selection(index, size)
    return projector.vector(_float(x))


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Selection(index, size)
    return projector.size


@_door()
def mean(*, m: Array, Sigma: Array, size: int | None = None) -> Parameters:
    """The prior mean of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, Sigma=Sigma, size=size), "mean"))


@_door()
def variance(*, m: Array, Sigma: Array, size: int | None = None) -> Parameters:
    """The prior variance of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, Sigma=Sigma, size=size), "variance"))


@_door()
def quantile(level: float, /, *, m: Array, Sigma: Array, size: int | None = None) -> Parameters:
    """The prior quantile of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, Sigma=Sigma, size=size), "quantile", _level(level)))


@_door()
def distributions(*, m: Array, Sigma: Array, size: int | None = None) -> Parameters:
    """The law of each parameter as a scipy.stats object, or None where none fits.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, Sigma=Sigma, size=size), "frozen"))


@_door()
@np.errstate(all="ignore")
def sample_prior(
    draws: int, /, *, m: Array, Sigma: Array, size: int | None = None, rng: np.random.Generator | int | None = None
) -> Parameters:
    """Parameters drawn from the prior, along a first axis."""
    draws = _whole("draws", draws, 0)
    size = _size(size, ("m", m, 1), ("Sigma", Sigma, 1))
    (mu,) = _draw_parameters((draws,), size, m=m, Sigma=Sigma, rng=rng)
    return Parameters(mu)


@_door("x")
@np.errstate(all="ignore")
def sample_posterior(
    x: Array,
    draws: int,
    /,
    *,
    R: Array,
    m: Array,
    Sigma: Array,
    weights: Array = None,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Parameters drawn given the data."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("m", m, 1), ("Sigma", Sigma, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    posterior_ = update(x, R=R, m=m, Sigma=Sigma, weights=weights, size=size)
    return sample_prior(draws, m=posterior_.m, Sigma=posterior_.Sigma, size=size, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_likelihood(
    draws: int, /, *, mu: Array, R: Array, size: int | None = None, rng: np.random.Generator | int | None = None
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    size = _size(size, ("mu", mu, 1), ("R", R, 1))
    mu = _vector("mu", mu, size, draws)
    R = _matrix("R", R, size)
    return _draw_data((draws,), size, mu=mu, R=R, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_predictive(
    draws: int,
    /,
    *,
    R: Array,
    m: Array,
    Sigma: Array,
    n: int = 1,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """For each of `draws` parameters from the prior, `n` observations: the first two axes are (draws, n)."""
    draws = _whole("draws", draws, 0)
    n = _whole("n", n, 0)
    size = _size(size, ("m", m, 1), ("Sigma", Sigma, 1), ("R", R, 1))
    rng = np.random.default_rng(rng)
    (mu,) = _draw_parameters((draws, 1), size, m=m, Sigma=Sigma, rng=rng)
    R = _matrix("R", R, size)
    return _draw_data((draws, n), size, mu=mu, R=R, rng=rng)


@_door()
def domains(*, m: Array, Sigma: Array, size: int | None = None) -> dict[str, tuple[Array, Array]]:
    """The two ends of each variable that ranges over an interval, after those on which they depend."""
    return {"m": (-np.inf, np.inf)}


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, R: Array, weights: Array = None, size: int | None = None) -> Statistic:
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    _matrix("R", R, size)

    def summarise(rows: _Rows, x: Array) -> Statistic:
        x = _check("x", x, rows.first, 2)
        part = Statistic(DIGEST, size, rows.n, total_x=_total(x, rows), fractional=_total(_has_fraction(rows), rows))
        if not evidence:
            return part
        return part._replace(moments_x=_scatter_root((_float(x),), None, rows))

    return _reduce(summarise, merge, weights, x)


@np.errstate(all="ignore")
def _refined_for_update(
    statistic: Statistic, x: Array, /, *, R: Array, weights: Array = None, size: int | None = None
) -> Statistic:
    """The statistic with its sums in decimals, for where they cancel."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    _matrix("R", R, size)

    def of_rows(x: Array) -> tuple:
        return (x,)

    def formula(xp: Any) -> Any:
        return of_rows

    def totals(rows: _Rows, x: Array) -> list:
        x = _check("x", x, rows.first, 2)
        return _decimal_totals(formula, rows, (), (_float(x),))

    return _refined(statistic, ("n", "total_x"), _reduce(totals, _added_totals, weights, x))


@np.errstate(all="ignore")
def _refined_for_evidence(
    statistic: Statistic, x: Array, /, *, R: Array, weights: Array = None, size: int | None = None
) -> Statistic:
    """The statistic with its sums in decimals, for where they cancel."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("R", R, 1))
    x = _shaped("x", x, x.shape[0], size)
    _matrix("R", R, size)

    def of_rows(x: Array) -> tuple:
        return (x,)

    def formula(xp: Any) -> Any:
        return of_rows

    def totals(rows: _Rows, x: Array) -> list:
        x = _check("x", x, rows.first, 2)
        return _decimal_totals(formula, rows, (), (_float(x),))

    return _refined(statistic, ("n", "total_x"), _reduce(totals, _added_totals, weights, x))


@np.errstate(all="ignore")
def _marginals(*, m: Array, Sigma: Array, size: int | None = None) -> list[tuple[Any, tuple[int, ...]]]:
    size = _size(size, ("m", m, 1), ("Sigma", Sigma, 1))
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    mu_law = _MultivariateNormal(m, Sigma)
    return [(mu_law, (size,))]


@np.errstate(all="ignore")
def _draw_parameters(
    leading: tuple[int, ...], size: int, /, *, m: Array, Sigma: Array, rng: np.random.Generator | int | None = None
) -> tuple[Array, ...]:
    m = _vector("m", m, size)
    Sigma = _matrix("Sigma", Sigma, size, singular=True)
    rng = np.random.default_rng(rng)
    mu = _draw(_MultivariateNormal(m, Sigma), rng, (*leading, size), "mu")
    return (mu,)


def _draw_data(
    leading: tuple[int, ...], size: int, /, *, mu: Array, R: Array, rng: np.random.Generator | int | None = None
) -> Array:
    rng = np.random.default_rng(rng)
    return _draw(_MultivariateNormal(mu, R), rng, (*leading, size), "x")


# The routines below are the same in every generated module that needs them.


_NUMBERS = frozenset({float, int, bool, np.float64, np.int64})


_NEVER_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64, np.void)


def _entry(name: str, index: Iterable[int | np.integer], first: int = 0) -> str:
    """An entry as messages name it, such as x[3, 1]. Rows are counted from `first`."""
    positions = [int(position) + (first if axis == 0 else 0) for axis, position in enumerate(index)]
    return f"{name}{positions}" if positions else name


def _has(value: object, attribute: str) -> bool:
    """Whether the value's class has the attribute. A frame itself has one for each of its columns, too."""
    return hasattr(type(value), attribute)


def _is_collection(value: object) -> bool:
    """Whether the value holds entries in some order. Text, mappings and sets do not count."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set | frozenset)


def _is_real(kind: type) -> bool:
    return hasattr(kind, "__float__") and not issubclass(kind, _NEVER_REAL)


def _array(name: str, value: Array) -> Array:
    """The value as an array of real numbers, copied only if it must be. A missing entry is NaN, or is refused."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub" and value.dtype.isnative:
        return value
    if isinstance(value, np.ndarray) and getattr(value, "inverse", None) is not None:  # a posterior's own matrix
        return value
    array = _read(name, value)
    if array.dtype.kind in "fiub":
        return array if array.dtype.isnative else array.astype(float)
    entries = array.astype(object)
    if not all(map(_is_real, set(map(type, entries.flat)))):
        index, entry = next(item for item in np.ndenumerate(entries) if not _is_real(type(item[1])))
        raise ValueError(f"{_entry(name, index)} is {entry!r}, which is not a real number")
    try:
        return entries.astype(float)
    except (OverflowError, TypeError) as error:
        raise ValueError(f"{name} has an entry that a float cannot hold: {error}") from None


def _read(name: str, value: Array) -> Array:
    """The value as an array whose entries keep their meaning: no mask is dropped, no number rounded or made text."""
    if type(value) in _NUMBERS:
        return np.asarray(value)
    if _has(value, "__dask_graph__"):
        value = value.compute()
    if _has(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if _has(value, "to_frame") and getattr(value.dtype, "fields", None):  # a polars struct is a frame in one column
        value = value.struct.unnest()
    if _has(value, "columns") and _has(value, "__array__") and len(value.columns):
        return _read_frame(name, value)
    if _has(value, "to_pylist") and value.null_count:  # Arrow puts another value for a null in a dictionary column
        value = value.to_pylist()
    if _is_collection(value) and not _has(value, "__array__"):
        return _read_list(name, value if isinstance(value, list | tuple) else list(value))
    array = np.asarray(value)
    if array.dtype.kind in "mM" and array.size:
        first = f"{_entry(name, [0] * array.ndim)} is {array.flat[0]!r}"
        raise ValueError(
            f"{first}, which is not a real number: give dates and durations as numbers of some unit, "
            "or tell a process their unit by `dated` or `in_steps`"
        )
    if _has(value, "filled") and np.ma.is_masked(value):
        return np.where(value.mask, np.array(np.nan if array.dtype.kind in "fiub" else None), array)
    holds_rows = array.dtype == object and array.ndim == 1 and array.size and _is_collection(array[0])
    return _read_list(name, list(array)) if holds_rows else array


def _read_frame(name: str, frame: Array) -> Array:
    """Each column is read on its own, since a frame would cast them all to one type, and a date to a number."""
    columns = frame.items() if _has(frame, "items") else ((label, frame[label]) for label in _labels_of(frame)[1])
    return _read_list(name, [_read(f"{name}[{label!r}]", column) for label, column in columns]).swapaxes(0, 1)


def _read_list(name: str, items: Array) -> Array:
    kinds = set(map(type, items))
    if kinds <= {list, tuple}:
        kinds = {type(entry) for row in items for entry in row}
    if not kinds <= _NUMBERS | {str}:
        items = [
            _read(f"{name}[{k}]", item) if _is_collection(item) or _has(item, "toarray") else item
            for k, item in enumerate(items)
        ]
    try:
        array = np.asarray(items)
    except ValueError:
        lengths = [len(row) if isinstance(row, list | tuple) else np.size(row) for row in items]
        row = next((row for row, length in enumerate(lengths) if length != lengths[0]), None)
        if row is None:
            raise ValueError(f"the rows of {name} differ in shape") from None
        raise ValueError(f"{name}[{row}] has {lengths[row]} entries, but {name}[0] has {lengths[0]}") from None
    may_be_rounded = array.dtype.kind == "f" and kinds != {float} and (abs(array) >= np.float64(2**53)).any()
    return np.array(items, object) if may_be_rounded or array.dtype.kind not in "fiubO" else array


def _labels_of(value: Array) -> tuple[Array, Array]:
    """The labels of a series' or a frame's rows, as a pandas index, and of its columns, as a list. Each may be None."""
    if isinstance(value, list | tuple):
        return None, _labels_of_rows(value)
    if _has(value, "to_frame") and getattr(value.dtype, "fields", None):  # a polars struct
        return None, [field.name for field in value.dtype.fields]
    rows = value.index if _has(value, "reindex") and _has(value, "index") else None
    if not (_has(value, "columns") and _has(value, "__array__")):
        return rows, None
    return rows, list(value.column_names if _has(value, "column_names") else value.columns)


def _labels_of_rows(rows: Array) -> Array:
    """The column names of a list of pandas series or frames, each of which is one observation."""
    if not (rows and _has(rows[0], "reindex")):
        return None
    columns: dict[str, list] = {}
    for row in rows:
        if _has(row, "reindex") and row.ndim == 1:
            columns = _agreed(columns, "each row", list(row.index))
        elif _has(row, "reindex"):
            columns = _agreed(columns, "each row", list(row.columns))
            _require_same_order({"the first matrix": rows[0].index, "another": row.index})
    return columns.get("each row")


def _listed(values: dict[str, Array]) -> dict[str, Array]:
    """The same arguments, with each iterator read into a list, so that it can be looked at more than once."""
    return {name: list(value) if _has(value, "__next__") else value for name, value in values.items()}


def _misplaced(first: list, second: list) -> Array:
    """The labels that stand at one position in the first list, and at another in the second.

    The labels 0, 1, 2, ... are what pandas gives by default, so they only count against their own rearrangement.
    """
    shared = set(first) & set(second)
    if len(shared) < len(first) and list(range(len(first))) in (first, second):
        return []
    return [
        label for pair in zip(first, second, strict=True) if pair[0] != pair[1] for label in shared.intersection(pair)
    ]


def _agreed(columns: dict[str, list], name: str, labels: Array) -> dict[str, list]:
    """The column names of each argument so far, with this one's added. Names that contradict them are refused."""
    if labels is None:
        return columns
    labels = [int(label) if isinstance(label, int | np.integer) else str(label) for label in labels]
    before = columns.get(name, [])
    renamed = any(isinstance(a, str) and isinstance(b, str) and a != b for a, b in zip(before, labels, strict=False))
    for other, known in columns.items():
        if (renamed and other == name) or (len(known) == len(labels) and _misplaced(known, labels)):
            earlier = "earlier they were" if other == name else f"those of {other} are"
            raise ValueError(
                f"the columns of {name} are {_shown(labels)}, but {earlier} {_shown(known)}: "
                "give the same names in the same order, or a plain array to go by position"
            )
    is_default = labels == list(range(len(labels)))
    return columns if before and (is_default or len(labels) < len(before)) else columns | {name: labels}


def _shown(labels: list) -> str:
    return repr(labels) if len(labels) <= 12 else f"{repr(labels[:12])[:-1]}, ...]"


def _in_same_rows(values: dict[str, Array]) -> dict[str, Array]:
    """Arguments that each have a row for every observation, with Dask collections computed together.

    Rows are paired by position, so pandas indexes that would pair them otherwise are refused.
    """
    indexes = {name: value.index for name, value in values.items() if _has(value, "reindex") and _has(value, "index")}
    lazy = {name: value for name, value in values.items() if _has(value, "__dask_graph__")}
    if lazy and len(lazy) + len(indexes) > 1:
        (computed,) = import_module("dask").compute(_partitions(lazy))
        for name, parts in computed.items():
            values = values | {name: np.concatenate([_read(name, part) for part in parts if len(part)] or [[]])}
            if _has(parts[0], "reindex"):
                indexes[name] = parts[0].index.append([part.index for part in parts[1:]])
    _require_same_order(indexes)
    return values


def _require_same_order(indexes: dict[str, Array]) -> None:
    for position, (name, index) in enumerate(indexes.items()):
        for other, earlier in list(indexes.items())[:position]:
            if len(index) == len(earlier) and not index.equals(earlier):
                for label in _misplaced(earlier.tolist(), index.tolist()):
                    raise ValueError(
                        f"{other} and {name} have the row {label!r} of their indexes in different places: "
                        "take both from one frame, or give a plain array to pair them by position"
                    )


def _partitions(collections: dict[str, Array]) -> dict[str, list]:
    """Each Dask collection as delayed blocks of whole rows, to be computed together.

    A shuffle leaves its rows in no fixed order, so the columns of one frame must share one shuffle. Dask's optimiser
    would give each column a shuffle of its own, and is therefore left out where there is one.
    """
    collections = {name: _in_whole_rows(name, value) for name, value in collections.items()}
    shuffles = {name: _shuffles(value) for name, value in collections.items()} if len(collections) > 1 else {}
    comparable = {name: steps for name, steps in shuffles.items() if steps or _has(collections[name], "to_dask_array")}
    if len(set(comparable.values())) > 1:
        raise ValueError(
            f"{' and '.join(comparable)} come from different Dask shuffles, so their rows need not match: "
            "give them as columns of one frame, and do not convert them to arrays"
        )
    return {name: _delayed(value, optimise=not any(shuffles.values())) for name, value in collections.items()}


def _in_whole_rows(name: str, collection: Array) -> Array:
    """A Dask frame as it is, and a Dask array in chunks that split no row."""
    if _has(collection, "to_dask_array"):
        return collection
    if not _has(collection, "rechunk"):
        raise TypeError(f"{name} must be a Dask array, Series or DataFrame, not a {type(collection).__name__}")
    if max(collection.numblocks[1:], default=1) == 1:
        return collection
    measured = collection.copy().compute_chunk_sizes() if np.isnan(collection.shape).any() else collection
    return measured.rechunk(dict.fromkeys(range(1, measured.ndim), -1))


def _delayed(collection: Array, optimise: bool) -> list:
    blocks = collection.to_delayed(optimize_graph=optimise)
    return list(blocks.ravel()) if isinstance(blocks, np.ndarray) else blocks


def _shuffles(collection: Array) -> frozenset[str]:
    """The names of the steps that shuffle a collection's rows, but for the scratch steps, whose names are random."""
    tasks = _delayed(collection, optimise=False)[0].dask
    steps = {str(key[0] if isinstance(key, tuple) else key) for key in tasks}
    return frozenset(step for step in steps if "shuffle-" in step and not step.startswith("shuffle-partition"))


def _admitted(
    model: dict[str, Any], sample: dict[str, Array], given: dict[str, Array], columns: dict[str, list]
) -> tuple[Array, dict[str, Array], dict[str, list]]:
    """A call's sample and keywords as arrays, and the column names that they and `columns` agree on.

    `model` is a module's MODEL. `sample` holds the observations under their name, or is empty. A sparse matrix is
    left as it is, for a routine that can use it.
    """
    parts, axes = _sample_parts(model, sample), _axes(model, given)
    values = _listed(given | parts)
    columns = _columns_agreed(model, values, list(parts), columns)
    by_row = [*parts, *(name for name in axes if getattr(values[name], "ndim", 0) == axes[name] + 1)]
    values |= _in_same_rows({name: values[name] for name in by_row})
    for name in [*parts, *axes]:
        values[name] = values[name] if _has(values[name], "tocoo") else _array(name, values[name])
    arrays = tuple(values[name] for name in parts)
    return arrays[0] if len(arrays) == 1 else arrays, {name: values[name] for name in given}, columns


def _observed(model: dict[str, Any]) -> list[str]:
    return [name for name, variable in model["variables"].items() if variable["role"] == "observed"]


def _sample_parts(model: dict[str, Any], sample: dict[str, Array]) -> dict[str, Array]:
    """The observations of each observed variable. If there are several, the sample is a tuple of them."""
    observed = _observed(model)
    if len(observed) == 1 or not sample:
        return sample
    ((name, value),) = sample.items()
    return dict(zip(observed, _parts(name, value, len(observed)), strict=True))


def _parts(name: str, value: Array, count: int) -> Array:
    if not isinstance(value, tuple | list) or len(value) != count:
        raise ValueError(f"{name} must be a tuple of {count} arrays, one for each observed variable")
    return value


def _axes(model: dict[str, Any], given: dict[str, Array]) -> dict[str, int]:
    """For each keyword that holds data, the number of axes that one value of it has."""
    variables, options = model["variables"], model["options"]
    axes = {name: ("scalar", "vector", "matrix").index(variables[name]["shape"]) for name in given if name in variables}
    optional = {options["weights"]: 0, options["blocks"]: 1}
    return axes | {name: count for name, count in optional.items() if given.get(name) is not None}


def _columns_agreed(
    model: dict[str, Any], values: dict[str, Array], parts: list[str], columns: dict[str, list]
) -> dict[str, list]:
    """`_agreed` for every argument whose last axis runs over coordinates. `parts` name the sample's arrays."""
    observed = [model["variables"][name] for name in _observed(model)]
    for name, axes in _axes(model, {name: values[name] for name in values if name not in parts}).items():
        rows, names = _labels_of(values[name]) if axes else (None, None)
        columns = _agreed(columns, name, rows if names is None else names)
        if axes == 2 and rows is not None and len(set(model["variables"][name].get("axes", ()))) == 2:
            columns = _agreed(columns, f"the transpose of {name}", rows)  # they are some other argument's columns
        elif axes == 2 and rows is not None:
            _agreed({name: columns[name]}, f"the transpose of {name}", rows)
        if names is None and rows is not None and observed[0]["coding"] == "labels":
            _agreed({"the labels in the sample": list(range(len(rows)))}, name, rows)
            for position, label in enumerate(rows):
                if isinstance(label, int | np.integer) and 0 <= label < len(rows) and label != position:
                    raise ValueError(
                        f"{name} has the label {label} at position {position}, but the sample's labels are positions "
                        "from 0: number both from 0, or give a plain array"
                    )
    for name, variable in zip(parts, observed, strict=False):
        if variable["shape"] != "scalar" or model["structure"]["kind"] == "atoms":
            is_table = variable["coding"] not in ("labels", "cells")
            columns = _agreed(columns, name, _labels_of(values[name])[1] if is_table else None)
    return columns


_EXACT = {1: 1 << 7, 2: 1 << 15, 4: 1 << 31, 8: 1 << 40}  # by bytes: below this, not negative, and safe to add up


_FEW = 256  # for so few entries, argmax is done before max has started


_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


_FLOAT = np.dtype(np.float64)


_PLAIN = frozenset({float, int, np.float64})


def _float(values: Array) -> Array:
    return np.asarray(values, np.float64)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, np.timedelta64) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def _size_or_none(size: int | None, *arrays: tuple[str, Array, int]) -> int | None:
    """The number of coordinates: as given, or that of the first (name, array, start) that shows it."""
    if size is not None:
        return _whole("size", size, 1)
    for name, value, start in arrays:
        shape = (value if type(value) is np.ndarray else _array(name, value)).shape
        if shape and shape[-1] + start > 1 and shape != (0, 0):
            return shape[-1] + start - 1
    return None


def _size(size: int | None, *arrays: tuple[str, Array, int]) -> int:
    found = _size_or_none(size, *arrays)
    if found is None and not any(np.shape(value)[:1] == (0,) for _, value, _ in arrays):
        raise ValueError("no argument shows the number of coordinates: give size=...")
    return found or 1


def _refuse(name: str, values: Array, good: Array, first: int, axes: int, demand: str, end: Array = None) -> None:
    index = np.unravel_index(np.argmin(good), np.shape(good))
    value = np.broadcast_to(values, np.shape(good))[index].item()
    limit = "" if end is None else f" {np.broadcast_to(end, np.shape(good))[index]:.15g}"
    raise ValueError(f"{_entry(name, index[:axes], first)} is {value!r}, but must be {demand}{limit}")


def _unsigned_max(values: Array) -> int:
    """Read as unsigned, a negative number is huge: one pass bounds both sides."""
    if values.size == 1:
        return values.item() % (1 << 64)
    unsigned = values.view(_UNSIGNED[values.itemsize])
    return unsigned.item(unsigned.argmax()) if values.size <= _FEW else int(unsigned.max())


def _check(
    name: str,
    values: Array,
    first: int = 0,
    axes: int = 2,
    *,
    above: Array = None,
    at_least: Array = None,
    below: Array = None,
    at_most: Array = None,
    whole: bool = False,
    among: Array = None,
    total: Array = None,
) -> Array:
    """The values, if all lie in the domain. An error names the first that does not, counting rows from `first`."""
    count, kind = values.size, values.dtype.kind
    if not count:
        return values
    sums = None if total is None else _row_sums(values)  # first, since its work hides the wait for memory
    low: Any = 0
    high: Any = 1 if kind == "b" else None if kind == "f" else _unsigned_max(values)
    if high is None or high >= _EXACT[values.itemsize]:
        if values.dtype is not _FLOAT:
            values = _float(values)
            sums = None if total is None else _row_sums(values)
        if count <= _FEW:
            low, high = values.item(values.argmin()), values.item(values.argmax())
        elif above is at_least is below is at_most is None:
            low = high = np.vdot(values, values)  # finite only if every value is
        else:
            low, high = values.min(), values.max()
    try:
        outside = not (
            (-math.inf < low if above is None else low > above)
            and (high < math.inf if below is None else high < below)
            and (at_least is None or low >= at_least)
            and (at_most is None or high <= at_most)
        )
    except ValueError:  # an end that differs by entry
        outside = True
    if outside or among is not None or (whole and kind == "f" and (np.floor(values) != values).any()):
        ends = {"above": above, "at least": at_least, "below": below, "at most": at_most}
        _check_entries(name, values, first, axes, ends, whole, among)
    if sums is not None:
        good = sums == _exactly(total) if whole else abs(sums - total) <= 1e-6 * abs(total)
        if not good.all():
            _refuse(f"the sum of {name}", sums, good, first, good.ndim - 1, "equal to", total)
    return values


def _row_sums(values: Array) -> Array:
    wide = np.float64 if values.dtype.kind == "f" else np.int64
    if values.dtype == wide:  # a request to cast costs a tenth of the time, even if nothing is cast
        return np.einsum("...j->...", values)[..., None]
    return np.einsum("...j->...", values, dtype=wide, casting="unsafe")[..., None]


def _exactly(number: Array) -> Array:
    """A whole float as an integer, against which integers are compared without a conversion."""
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 2**53 else number


def _check_entries(name: str, values: Array, first: int, axes: int, ends: dict, whole: bool, among: Array) -> None:
    compare = {"above": np.greater, "at least": np.greater_equal, "below": np.less, "at most": np.less_equal}
    tests = [(np.isfinite(values), "a finite number", None)]
    tests += [(compare[demand](values, end), demand, end) for demand, end in ends.items() if end is not None]
    if whole and values.dtype.kind == "f":
        tests.append((np.floor(values) == values, "a whole number", None))
    if among is not None:
        tests.append((np.isclose(values[..., None], among, 1e-7, 0).any(-1), f"one of {list(among)}", None))
    failed = [test for test in tests if not test[0].all()]
    if failed:
        good, demand, end = min(failed, key=lambda test: np.argmin(test[0]))
        _refuse(name, values, good, first, axes, demand, end)


def _vector(name: str, value: Array, length: int, rows: int | None = None, above: Array = None, **domain: Any) -> Array:
    """`length` numbers, or one that stands for them all; if `rows` is given, perhaps that for each row."""
    array = value if type(value) is np.ndarray and value.dtype is _FLOAT else _float(_array(name, value))
    is_usual = array.shape == (length,) and 0 < length <= _FEW and not domain and type(above) in _PLAIN
    if is_usual and above < array.item(array.argmin()) and array.item(array.argmax()) < math.inf:
        return array
    length = max(length, 0)
    if array.ndim == 0 and "total" not in domain:  # one number is checked once
        return np.full(length, _check(name, array.reshape(1)[:length], above=above, **domain))
    if array.ndim == 0:
        array = np.full(length, array)
    elif array.ndim == 2 and rows in (-1, len(array)) and array.shape[1] in (1, length):
        array = np.broadcast_to(array, (len(array), length))
    elif array.shape != (length,):
        other = "" if rows is None else f" or ({'n' if rows < 0 else rows}, {length})"
        raise ValueError(f"{name} has shape {array.shape}, but must have shape ({length},){other}")
    return _check(name, array, above=above, **domain)


def _observations(name: str, value: Array, axes: int) -> Array:
    """A sample of scalars or labels (0 axes each), of vectors (1) or of matrices (2), with a row for each."""
    array = _array(name, value)
    if axes == array.ndim - 1:
        return array if axes else array[:, None]
    if axes == 0 and array.shape[1:] in ((), (1,)):
        return array.reshape(-1, 1)
    if array.shape == (0,):
        return array.reshape((0,) * (axes + 1))
    wanted = ["(n,)", "(n, size)", "(n, size, size)"][axes]
    raise ValueError(f"{name} has shape {array.shape}, but must have shape {wanted}: a row for each observation")


def _shaped(name: str, array: Array, *shape: int) -> Array:
    if array.shape == shape:
        return array
    shape = tuple(max(length, 0) for length in shape)
    if array.shape != shape and (len(array) or shape[0]):
        raise ValueError(f"{name} has shape {array.shape}, but the other arguments call for {shape}")
    return array.reshape(shape)


_D = decimal.Decimal


@functools.lru_cache(maxsize=4096)
def _tabled_ln(number: _D, digits: int) -> _D:
    return number.ln()


def _odd_series(x: _D, sign: int) -> _D:
    """atanh(x) for the sign 1, and atan(x) for -1. x is small."""
    total, power, square, k = x, x, sign * x * x, 1
    while True:
        power, k = power * square, k + 2
        if (following := total + power / k) == total:
            return total
        total = following


def _decimal_ln(x: _D) -> _D:
    """The same as x.ln(), several times faster: a short series leads to x from a number of three digits."""
    if not (x.is_finite() and x > 0):
        return x.ln()
    digits, tens = decimal.getcontext().prec, 0 if -1 <= x.adjusted() <= 0 else x.adjusted()
    x = x.scaleb(-tens)
    near = round(x, 2)
    return 2 * _odd_series((x - near) / (x + near), 1) + _tabled_ln(near, digits) + tens * _tabled_ln(_D(10), digits)


def _decimal_log1p(x: _D) -> _D:
    return 2 * _odd_series(x / (2 + x), 1) if 100 * abs(x) < 1 else _decimal_ln(1 + x)


def _decimal_expm1(x: _D) -> _D:
    if not 100 * abs(x) < 1:
        return x.exp() - 1
    total, term, k = x, x * x / 2, 2
    while total + term != total:
        total, term, k = total + term, term * x / (k + 1), k + 1
    return total


def _decimal_log_expm1(x: _D) -> _D:
    return max(x, _D(0)) + (_decimal_log1p(-(-abs(x)).exp()) if abs(x) > 1 else _decimal_ln(-_decimal_expm1(-abs(x))))


def _decimal_logaddexp(left: _D, right: _D) -> _D:
    gap = abs(left - right) if left != right else _D(0)
    return max(left, right) + _decimal_log1p((-gap).exp())


def _decimal_power(base: _D, exponent: _D) -> _D:
    return base**exponent if exponent else _D(1)


@functools.cache
def _tabled_pi(digits: int) -> _D:
    return 16 * _odd_series(1 / _D(5), -1) - 4 * _odd_series(1 / _D(239), -1)


def _decimal_pi() -> _D:
    return _tabled_pi(decimal.getcontext().prec)


def _decimal_sin(x: _D, quarter_turns: int = 0) -> _D:
    if not x.is_finite():
        return _D("NaN")
    with decimal.localcontext() as wider:  # the whole turns take up digits
        wider.prec += max(x.adjusted(), 0) + 20
        x = (x + quarter_turns * _decimal_pi() / 2).remainder_near(2 * _decimal_pi())
        total, term, k = x, -(x**3) / 6, 3
        while total + term != total:
            total, term, k = total + term, -term * x * x / ((k + 1) * (k + 2)), k + 2
    return +total


@functools.cache
def _stirling_terms(digits: int) -> tuple[_D, list[_D]]:
    """log(2 pi)/2, and B_2k / (2k (2k - 1)) for as many k as can count. They come from the tangent numbers."""
    count = digits // 2 + 2
    tangents = [math.factorial(k) for k in range(count)]
    for k in range(1, count):
        for j in range(k, count):
            tangents[j] = (j - k) * tangents[j - 1] + (j - k + 2) * tangents[j]
    terms = [_D((-1) ** (k - 1) * tangents[k - 1]) / (4**k * (4**k - 1) * (2 * k - 1)) for k in range(1, count + 1)]
    return (2 * _decimal_pi()).ln() / 2, terms


def _decimal_gammaln(x: _D) -> _D:
    """log |Gamma(x)|, by Stirling's series after a shift to where it reaches the precision."""
    if not x.is_finite() or x in (1, 2):
        return _D(0) if x.is_finite() else abs(x)
    if x <= 0:
        sine = _decimal_sin(_decimal_pi() * (x - x.to_integral_value()))
        return _decimal_ln(_decimal_pi() / abs(sine)) - _decimal_gammaln(1 - x)
    digits, shifts = decimal.getcontext().prec, _D(1)
    while x < digits:
        shifts, x = shifts * x, x + 1
    constant, terms = _stirling_terms(digits)
    total, power = (x - _D("0.5")) * _decimal_ln(x) - x + constant, 1 / x
    for term in terms:
        if (following := total + term * power) == total:
            break
        total, power = following, power / (x * x)
    return total if shifts == 1 else total - _decimal_ln(shifts)


def _sum(values: Array) -> Array:
    if values.ndim == 1:
        return np.add.reduce(values)
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=True)
    return np.einsum("...j->...", values)[..., None]


def _dot(left: Array, right: Array) -> Array:
    if left is right and np.shape(left)[:-1] == (1,):  # one row, for which einsum is slow to start
        return left @ left.T
    return np.asarray(np.einsum("...j,...j->...", left, right))[..., None]


_SINGULAR = "this formula needs a positive definite matrix, and got a singular one"


def _transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def _diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def _outer(left: Array, right: Array) -> Array:
    return left[..., :, None] * right[..., None, :]


def _apply(matrix: Array, vector: Array) -> Array:
    return vector @ matrix.T if matrix.ndim == 2 else (matrix @ vector[..., None])[..., 0]


def _symmetric(matrix: Array) -> Array:
    return (matrix + _transposed(matrix)) / 2


def _pivoted(matrix: Array) -> tuple[Array, Array]:
    """(L, kept) with matrix = L L', for a positive semidefinite matrix. L[kept] is triangular and invertible."""
    scale = np.sqrt(np.maximum(matrix.diagonal(), 0))
    safe = np.where(scale > 0, scale, 1)
    noise = (len(matrix) + 16) * 2.0**-52  # a smaller pivot is rounding
    factor, order, rank, _ = scipy.linalg.lapack.dpstrf(matrix / safe / safe[:, None], noise, lower=1)
    root = np.empty((len(matrix), rank))
    root[order - 1] = np.tril(factor[:, :rank])
    return scale[:, None] * root, order[:rank] - 1


def _root(matrix: Array) -> Array:
    """L with matrix = L L'. For a singular matrix it has fewer columns than rows."""
    return _pivoted(matrix)[0] if matrix.ndim == 2 else _cholesky(matrix)


def _cholesky(matrix: Array) -> Array:
    if matrix.ndim == 2:
        factor, failed = scipy.linalg.lapack.dpotrf(matrix.T, lower=1)
        if not failed:
            return factor
    try:
        return np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise ValueError(_SINGULAR) from None


def _definite(name: str, matrices: Array, first: int = 0, singular: bool = False) -> Array:
    """The matrices, if they are symmetric and positive definite. With `singular`, semidefinite will do."""
    matrices = _float(matrices)
    if not np.vdot(matrices, matrices) < np.inf:
        _check(name, matrices, first, 3)
    mirror = _transposed(matrices)
    if np.count_nonzero(matrices != mirror):
        scale = np.sqrt(abs(_diagonal(matrices)))
        good = abs(matrices - mirror) <= 1e-6 * _outer(scale, scale)
        if not good.all():
            _refuse(name, matrices, good, first, 3, "equal to its mirror image,", mirror)
        matrices = _symmetric(matrices)
    try:
        _cholesky(matrices)
    except ValueError:
        scale = np.sqrt(abs(_diagonal(matrices))) + 1e-150
        least = np.linalg.eigvalsh(matrices / _outer(scale, scale))[..., 0]
        if not singular or least < -1e-10 * len(matrices):
            index = np.unravel_index(np.argmax(least <= max(least.min(), 0)), least.shape)
            raise ValueError(f"{_entry(name, map(int, index), first)} is not positive definite") from None
    return matrices


def _matrix(name: str, value: Array, size: int, rows: int | None = None, singular: bool = False) -> Array:
    array = _array(name, value)
    if array.shape[-2:] != (size, size) or array.ndim > 2 + (rows == -1):
        raise ValueError(f"{name} has shape {array.shape}, but must be one matrix of shape ({size}, {size})")
    return array if hasattr(array, "inverse") else _definite(name, array, 0, singular)


def _solve(matrix: Array, right: Array) -> Array:
    """matrix^-1 right, for a matrix on the right."""
    if matrix.ndim == right.ndim == 2 and (matrix == matrix.T).all():
        _, solution, failed = scipy.linalg.lapack.dposv(matrix.T, right, lower=1)
        if not failed:
            return solution
    try:
        return np.linalg.solve(matrix, right)
    except np.linalg.LinAlgError:
        raise ValueError("this formula needs an invertible matrix, and got a singular one") from None


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"the new value of {name} is not finite: the data are impossible, or too large for float64")
    return values


def _as_array(name: str, values: Array, *shape: int) -> Array:
    result = np.empty([max(length, 0) for length in shape])
    result[...] = values
    return _finite(name, result)


def _unchanged(build: Callable, *values: Array) -> Any:
    return build(*[np.array(value) if np.ndim(value) else float(value) for value in values])


def _as_log(value: Array, statistic: Any) -> float:
    number = float(np.asarray(value).item())
    sums = () if number > -math.inf else [part[-1] if isinstance(part, tuple) else part for part in statistic[3:]]
    if not number < math.inf or any(np.isposinf(part).any() for part in sums):
        raise ValueError("the log evidence is not a number: the data are impossible, or too large for float64")
    return number


def _per_draw(values: Array, *parameters: tuple[Array, int]) -> Array:
    """A float, or one for each draw if some (parameter, number of its own axes) has an axis of draws."""
    leading = np.broadcast_shapes(*[np.shape(parameter)[:-axes] for parameter, axes in parameters])
    return np.array(np.broadcast_to(values, (*leading, 1))[:, 0]) if leading else float(np.asarray(values).item())


def _positions(name: str, index: Array, size: int) -> Array:
    array = _array(name, index)
    if array.ndim != 1 or array.size == 0 or array.dtype.kind == "b":
        raise ValueError(f"{name} must be a non-empty list of positions, from 0")
    positions = _check(name, array, at_least=0, at_most=size - 1, whole=True).astype(np.intp)
    if len(np.unique(positions)) < len(positions):
        raise ValueError(f"{name} has a position twice")
    return positions


class _Selection:
    """Keeps the coordinates at some positions."""

    def __init__(self, index: Any, size: int) -> None:
        self.kept = _positions("index", index, size)
        self.size = len(self.kept)

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        return values[..., self.kept[start - 1 :] - (start - 1)]

    def matrix(self, values: Array) -> Array:
        return values[..., self.kept[:, None], self.kept]

    def labels(self, labels: Array) -> Array:
        raise ValueError("a label has no image when coordinates are deleted")


_BLOCK_BYTES = 1 << 21  # a block and its temporaries stay in cache


class _Rows(NamedTuple):
    """A block of observations: where it starts, how many rows it has, their weights, and the total weight."""

    first: int
    length: int
    weights: Array
    n: float


_ALL_ROWS = _Rows(0, 0, None, 0.0)  # for work that only needs to know where its rows start


def _blocks(weights: Array, arrays: tuple[Array, ...], width: float) -> Iterator[tuple[Any, ...]]:
    """Each block's rows and its part of each array. Work on a row takes `width` times the row's own memory."""
    count = len(arrays[0])
    if weights is not None:
        weights = _array("weights", weights)
        if weights.shape != (count,):
            raise ValueError(f"weights has shape {weights.shape}, but there are {count} observations")
    row = arrays[0][:1]
    fit = _BLOCK_BYTES / (width * (8 * row.size if row.dtype.kind == "f" else row.nbytes) or 1)
    step = int(max(fit, min(256, 8 * fit), 1))  # long rows share the cost of a block, as far as memory allows
    for first in range(0, max(count, 1), step):
        length = min(step, count - first)
        if weights is None:
            rows = _Rows(first, length, None, float(length))
        else:
            part = _float(_check("weights", weights[first : first + step], first, at_least=0))
            rows = _Rows(first, length, part, part.sum())
        yield rows, *[array[first : first + step] if array.ndim > 1 else array for array in arrays]


def _reduce(
    summarise: Callable, merge: Callable, weights: Array, *arrays: Array, width: float = 1, only_adds: bool = False
) -> Any:
    """If `summarise` `only_adds` up the rows, flags without weights are read once and need no memory."""
    if only_adds and weights is None and arrays[0].dtype.kind == "b":
        width /= 8
    parts: list[Any] = []
    for block in _blocks(weights, arrays, width):
        parts.append(summarise(*block))
        if len(parts) == 32:
            parts = [merge(*parts)]
    return merge(*parts) if len(parts) > 1 else parts[0]


def _each(formula: Callable, *arrays: Array, width: float = 1) -> Array:
    """One number for each observation."""
    if len(arrays[0]) == 1:
        return np.array(formula(_ALL_ROWS, *arrays), float).ravel()
    result = np.empty((len(arrays[0]), 1))
    if arrays[0].size * width <= 4096:
        result[:] = formula(_ALL_ROWS, *arrays)
        return result[:, 0]
    width *= 8 * (1 if arrays[0].dtype.kind == "f" else 8 / arrays[0].itemsize)
    with np.errstate(all="ignore"):
        for rows, *parts in _blocks(None, arrays, width):
            result[rows.first : rows.first + rows.length] = formula(rows, *parts)
    return result[:, 0]


def _total(values: Array, rows: _Rows) -> Array:
    if np.ndim(values) < 2:  # the same in every row
        return rows.n * values
    if rows.weights is not None:
        seen = slice(None) if rows.weights.all() else rows.weights > 0
        return _column_sums((rows.weights[seen] * values[seen].T).T)
    if values.dtype.kind == "b":
        return _count_true(values)
    if values.dtype.kind == "f":
        return _column_sums(_float(values))
    if values.size == len(values):
        return np.array(
            np.einsum("i->", values.ravel(), dtype=np.int64, casting="unsafe"), float, ndmin=values.ndim - 1
        )
    if len(values) >= 4096 and values.flags.c_contiguous:  # NumPy adds long rows faster than short ones
        even = len(values) - len(values) % 64
        folded = values[:even].reshape(even // 64, 64, *values.shape[1:]).sum(0, dtype=np.int64)
        return _float(folded.sum(0) + values[even:].sum(0, dtype=np.int64))
    return _float(np.einsum("i...->...", values, dtype=np.int64, casting="unsafe"))


def _has_fraction(rows: _Rows) -> Array:
    """A column that says which rows have a weight that is not whole; or 0, if none has."""
    if rows.weights is None or not (flags := np.floor(rows.weights) != rows.weights).any():
        return 0.0
    return flags[:, None]


def _column_sums(values: Array) -> Array:
    """Sums of floats over the first axis. They are added 16 at a time, so that rounding errors do not pile up."""
    if len(values) <= 16 or values.flags.f_contiguous:  # NumPy adds such columns pairwise
        return values.sum(0)
    even = len(values) - len(values) % 16
    folded = values[:even].reshape(16, even // 16, *values.shape[1:]).sum(0)
    return _column_sums(folded) + values[even:].sum(0)


def _count_true(flags: Array) -> Array:
    """Column sums of booleans. Up to 255 long rows are added as bytes at a time, which cannot overflow."""
    count, width = flags.shape
    if flags.flags.f_contiguous and count > 16 * width:
        return _float([np.count_nonzero(column) for column in flags.T])
    fold = count // 255 + 1
    even, as_bytes = count - count % fold, flags.view(np.uint8)
    folded = np.add.reduce(as_bytes[:even].reshape(even // fold, fold * width), 0, np.uint8)
    return _float(np.add.reduce(np.concatenate([folded.reshape(fold, width), as_bytes[even:]]), 0, np.uint32))


def _per_row(values: Array, rows: Any) -> Array:
    return values if np.ndim(values) > 1 else np.broadcast_to(values, (rows.length, np.size(values)))


def _merged(combine: Callable, parts: tuple[Any, ...]) -> Array:
    result = parts[0]
    for part in () if result is None else parts[1:]:
        result = combine(result, part)
    return result


def _columns(statistics: tuple[Any, ...], digest: str, completed: Callable = tuple) -> list[tuple[Any, ...]]:
    """The statistics, field by field. Each starts with its model's digest and its size."""
    if not statistics or any(
        not isinstance(statistic, tuple) or statistic[:1] != (digest,) for statistic in statistics
    ):
        raise ValueError("merge takes one or more statistics of this model")
    columns = list(zip(*map(completed, statistics), strict=True))
    if len(set(columns[1])) > 1:
        raise ValueError(f"the statistics have different numbers of coordinates: {sorted(set(columns[1]))}")
    return columns


def _own(statistic: Any, digest: str) -> int:
    """The size of a statistic, which must be this model's."""
    if not (isinstance(statistic, tuple) and getattr(statistic, "model", None) == digest):
        raise ValueError("expected a Statistic of this model, from `statistic` or `merge`")
    return statistic[1]


class _RowProduct(np.ndarray):
    """An array that equals scale * rows' right. Scaling it keeps that knowledge; any other operation drops it."""

    rows: Array = None
    right: Array = None
    scale: float = 1.0

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Array, **options: Array) -> Array:
        plain = [np.asarray(each) if isinstance(each, _RowProduct) else each for each in inputs]
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        result = getattr(ufunc, method)(*plain, **options)
        scales = ufunc is np.multiply or (ufunc is np.divide and inputs[0] is self)
        if not scales or method != "__call__" or self.rows is None or np.shape(result) != self.shape:
            return result
        factor = plain[1] if inputs[0] is self else plain[0]
        if np.size(factor) > 1:
            return result
        return _remembering(result, self.rows, self.right, float(ufunc(self.scale, np.ravel(factor)[0])))


def _remembering(values: Array, rows: Array, right: Array, scale: float = 1.0) -> _RowProduct:
    product = values.view(_RowProduct)
    product.rows, product.right, product.scale = rows, right, scale
    return product


def _row_product(rows: Array, right: Array) -> Array:
    """rows' right, for a vector or a matrix on the right."""
    values = rows.T @ right
    return _remembering(values, rows, right) if values.dtype == float else values


_SUM_DIGITS = 80


class _LostDigits(ValueError):
    """The result depends on digits that a number which is held as a float does not have."""


class _Refined(np.ndarray):
    """Floats that can give the decimals which they were rounded from. What is computed from them cannot."""

    decimals: Callable[[], Array] | None = None

    def __array_wrap__(self, array: Array, context: object = None, return_scalar: bool = False) -> Array:
        return np.asarray(array)[()]


def _backed(floats: Array, decimals: Callable[[], Array]) -> _Refined:
    refined = np.asarray(floats, float).view(_Refined)
    refined.decimals = decimals
    return refined


def _with_digits(digits: int) -> Any:
    return decimal.localcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX, traps=[]))


def _entrywise(function: Callable, *arguments: Array) -> Array:
    def of_numbers(*numbers: Any) -> _D:
        return function(*map(_D, numbers))

    return np.frompyfunc(of_numbers, len(arguments), 1)(*arguments)


def _on_entries(function: Callable) -> Any:
    return staticmethod(functools.partial(_entrywise, function))


def _checked_ln(x: _D) -> _D:
    """The log of a number that has left even the range of decimals is not known."""
    flags = decimal.getcontext().flags
    has_left = (flags[decimal.Overflow] or flags[decimal.Underflow]) and (x.is_zero() or x.is_infinite())
    return _D("NaN") if has_left else _decimal_ln(x)


def _share_of_rounding(x: _D) -> _D:
    """About 1 or -1, in no pattern, so that the errors of an array's entries do not cancel as the entries may."""
    return (1 if hash(x) % 7 < 4 else -1) * (_D(hash(x) % 401) + 600) / 1000


class _InDecimals:
    """The arithmetic of the slow path.

    Some numbers exist only as floats, such as a sum over the data or a quadrature. They are counted as they are met,
    and the one whose count is `shaken` is moved by its rounding error, which shows how much that error matters.
    """

    inf = _D("Infinity")
    log, log1p, gammaln = _on_entries(_checked_ln), _on_entries(_decimal_log1p), _on_entries(_decimal_gammaln)
    exp, expm1, sqrt = _on_entries(_D.exp), _on_entries(_decimal_expm1), _on_entries(_D.sqrt)
    power, logaddexp = _on_entries(_decimal_power), _on_entries(_decimal_logaddexp)
    log_expm1, numbers = _on_entries(_decimal_log_expm1), _on_entries(_D)
    ratio, number = _on_entries(_D.__truediv__), _D
    times = _on_entries(lambda factor, logarithm: factor * logarithm if factor else factor)

    def __init__(self, shaken: int = 0, nudged: int = 0) -> None:
        self.shaken, self.met = shaken, 0
        self.nudged, self.arguments = nudged, 0
        self.refined: list[Array] = []

    @property
    def pi(self) -> _D:
        return _decimal_pi()

    def read(self, values: Array) -> Array:
        """An argument as decimals. Labels and conditions stay as they are."""
        if getattr(values, "decimals", None) is not None:
            self.refined.append(values.decimals())
            return self.refined[-1]
        return self.numbers(np.asarray(values)) if np.asarray(values).dtype.kind == "f" else values

    def _is_refined(self, values: Array) -> bool:
        return any(values is known for known in self.refined)

    def rounded(self, values: Array, error: str = "4e-16") -> Array:
        if self._is_refined(values):
            return values
        self.met += 1
        if self.met != self.shaken:
            return values
        return _entrywise(lambda x: x * (1 + _D(error) * _share_of_rounding(x)), values)

    def counted(self, values: Array, fractional: Array) -> Array:
        """A weighted count. It is rounded if it is huge, or if some of the weight is `fractional`."""

        def is_whole(count: _D, fractional: _D) -> bool:
            return not fractional and abs(count) < 2**53 and count == count.to_integral_value()

        is_exact = np.asarray(_entrywise(is_whole, values, fractional), bool)
        shaken: Array = values if is_exact.all() else np.where(is_exact, values, self.rounded(values))
        return shaken[()] if isinstance(shaken, np.ndarray) and not shaken.ndim else shaken

    def given(self, values: Array) -> Array:
        """A real argument. These are counted too, and the one that is `nudged` is moved by a rounding."""
        self.arguments += 1
        return values * (1 + _D("1e-16")) if self.arguments == self.nudged else values

    def roughly(self, values: Array) -> Array:
        """A total of summands in which terms have cancelled in part."""
        return self.rounded(values, "3e-14")

    def averaged(self, values: Array) -> Array:
        """A float mean is the exact mean of data that were rounded otherwise, which the promise allows.

        That holds only while no other argument claims to be exact for the data as they are.
        """
        return self.rounded(values) if self.refined else values

    def rounded_by_column(self, values: Array) -> Array:
        """A rounded matrix in which an entry's error is relative to the largest of its column."""
        if self._is_refined(values):
            return values
        shares = self.numbers(2 * np.sin(np.arange(values.size).reshape(values.shape) ** 2 + 0.5))  # of no pattern
        largest = abs(values).max(0, initial=0)
        return values + shares * (self.rounded(largest) - largest)

    def either(self, in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        """A routine's decimal form. Where that is missing, or gives up, its rounded float form stands in."""
        if in_decimals is not None:
            try:
                if getattr(in_decimals, "takes_arrays", False):
                    return in_decimals(*arguments)
                return _entrywise(in_decimals, *arguments)
            except ArithmeticError:
                pass
        floats = [self._as_floats(argument) for argument in arguments]
        return self.rounded(self.numbers(in_floats(*floats)), "4e-15")

    special = either

    def _as_floats(self, values: Array) -> Array:
        if np.asarray(values).dtype != object:
            return values
        return np.asarray(self.rounded(values, "2e-16"), float)

    @staticmethod
    def relative(error: Array, values: Array) -> Array:
        most = _D(10) ** (decimal.getcontext().prec - 3)
        return _entrywise(lambda top, x: top / x if abs(top) < most * abs(x) else _D("NaN"), error, values)

    @staticmethod
    def gamma_slope(values: Array) -> Array:
        def slope(x: _D) -> _D:
            return 3 * max(x.adjusted(), 1) + 1 / (x if x > 0 else abs(x - x.to_integral_value()))

        return _entrywise(slope, values)


@np.errstate(all="ignore")
def _in_decimals(formula: Callable, fixed: tuple, by_row: tuple, tolerance: float, floor: int | None) -> Array:
    """The formula's value as floats, or else an error that says why it cannot be had.

    An error is measured against an entry's size or the `floor`, whichever is larger. None is the largest entry.
    """

    def run(xp: _InDecimals) -> tuple[Array, ...]:
        results = formula(xp, *map(xp.read, fixed))
        return results(*map(xp.read, by_row)) if by_row else results

    def distance(exact: Array, arithmetics: list[_InDecimals]) -> Array:
        others = [run(each)[0] for each in arithmetics]
        return sum(np.where(other == exact, 0, np.asarray(abs(other - exact), float)) for other in others)

    earlier = None
    for digits in (40, 100, 400, 800):
        with _with_digits(digits) as context:
            exact, *errors = run(xp := _InDecimals())
            values, unit = np.asarray(exact, float), _D(10) ** (15 - digits) if context.flags[decimal.Inexact] else 0
            room = np.maximum(abs(values), np.max(abs(values)) if floor is None else floor)
            settled = np.asarray(sum(map(abs, errors)) * unit if unit else 0, float) <= room
            if digits == 800:  # an exact 0 under a log or a relative bound never settles, but it stays as it is
                settled |= values == earlier
            if not settled.all():
                earlier = values
                continue
            moved = distance(exact, [_InDecimals(count + 1) for count in range(xp.met)])
            allowed = tolerance * room
            if not np.all(moved <= allowed):  # no more is promised than the arguments' own rounding allows
                allowed = allowed + 16 * distance(exact, [_InDecimals(0, count + 1) for count in range(xp.arguments)])
        if not np.all(moved <= allowed):
            raise _LostDigits(
                "large terms cancel in this result, and one of them is known only as a float: a sum over the data, a "
                "quadrature or a special function. Centring the data, or dropping dependent columns, may avoid that"
                ". If it came from a statistic, call update or log_evidence on the data"
            )
        return values[()]
    raise ValueError("the formula has no value at these arguments, or its terms cancel beyond 800 digits")


def _decimal_totals(formula: Callable, rows: Any, fixed: tuple, by_row: tuple) -> list[Array]:
    """For a block of rows, the total weight and the weighted sum of each of the formula's results."""
    xp = _InDecimals()
    weights = xp.read(np.ones(rows.length) if rows.weights is None else rows.weights)
    with _with_digits(_SUM_DIGITS):
        totals, seen = [weights.sum()], weights > 0
        results = formula(xp, *map(xp.read, fixed))
        for values in results(*map(xp.read, by_row)) if by_row else results:
            totals.append(np.tensordot(weights[seen], values[seen], 1) if np.ndim(values) > 1 else totals[0] * values)
    if xp.met:
        raise _LostDigits("large terms cancel in this result, and one of them is known only as a float")
    return totals


def _added_totals(*parts: list[Array]) -> list[Array]:
    with _with_digits(_SUM_DIGITS):
        return [sum(column) for column in zip(*parts, strict=True)]


def _refined(statistic: Any, fields: tuple[str, ...], totals: list[Array]) -> Any:
    """The statistic, with these fields backed by their decimal totals."""

    def backed(floats: Array, total: Array) -> _Refined:
        return _backed(floats, functools.partial(np.array, total, object))

    waiting = iter(totals)
    refined: Any
    for field in fields:
        own = getattr(statistic, field)
        if isinstance(own, tuple):
            refined = type(own)(*map(backed, own, _decimal_moments(*(next(waiting) for _ in own))))
        else:
            refined = backed(own, next(waiting))
        statistic = statistic._replace(**{field: refined})
    return statistic


def _decimal_moments(weight: Array, left: Array, right: Array, products: Array) -> tuple[Array, ...]:
    """The weight, the two means and the scatter, from raw sums. A scatter within their rounding is 0."""
    with _with_digits(_SUM_DIGITS):
        mean_u, mean_v = (_entrywise(lambda top, mass: top / (mass or 1), part, weight) for part in (left, right))
        scatter, noise = products - mean_u * right, abs(products) * _D(10) ** (10 - _SUM_DIGITS)
        return weight, mean_u, mean_v, _entrywise(lambda x, least: x * (abs(x) > least), scatter, noise)


def _substituted(factor: Array, vector: Array, back: bool = False) -> Array:
    """The inverse of a lower triangular factor, or `back` of its transpose, times each vector."""
    if factor.ndim > 2:
        return np.linalg.solve(_transposed(factor) if back else factor, vector[..., None])[..., 0]
    if vector.size == 0:
        return vector
    rows = vector.reshape(-1, len(factor))
    return scipy.linalg.blas.dtrsm(1.0, factor, rows, side=1, lower=1, trans_a=not back).reshape(vector.shape)


class _Inverse:
    """The inverse of P, the sum of the parts. With a `root` L, (S^-1 + P)^-1 for S = L L', as L (I + L' P L)^-1 L'.

    A large part can round away the others in the sum. The factor then comes from the parts' own roots, by QR.
    """

    def __init__(self, *parts: Array, root: Array = None) -> None:
        self.root, self.singular = root, False
        self.known = getattr(parts[0], "inverse", None) if len(parts) == 1 and root is None else None
        self.ranges: list[tuple[Array, Array, Array]] = []  # of each part: its root, pivots, and rows of Q
        self.fits: list[tuple[Array, Array]] = []  # of each part that knows its rows: the part, and its rows of Q
        total: Array = sum(parts[1:], parts[0])
        inner = total
        if root is not None:
            inner = np.eye(root.shape[-1]) + _transposed(root) @ total @ root
        if inner.ndim > 2:
            self.factor = _cholesky(inner)
            return
        self.factor, failed = scipy.linalg.lapack.dpotrf(inner.T, lower=1)
        rounded = total.diagonal() if root is None else (abs(total) @ abs(root) * abs(root)).sum(0)
        least = 1e-12 if inner is parts[0] else 1e-5  # a pivot, against what was rounded on the way to it
        if failed or np.count_nonzero(self.factor.diagonal() ** 2 < least * rounded):
            self._from_roots(parts, total)

    def _from_roots(self, parts: tuple[Array, ...], total: Array) -> None:
        roots, size = [_pivoted(np.asarray(part)) for part in parts], len(self.factor)
        rank, unit = size, np.eye(size)
        if self.root is None:
            if not any(len(kept) == size for _, kept in roots):
                parts, roots = (np.asarray(total),), [_pivoted(np.asarray(total))]
            rank, self.root, unit = max(len(kept) for _, kept in roots), unit, 0 * unit
        known = [getattr(part, "rows", None) is not None for part in parts]
        own_rows = [
            np.sqrt(part.scale) * part.rows if knows else root.T
            for part, knows, (root, _) in zip(parts, known, roots, strict=True)
        ]
        blocks = [*(rows @ self.root for rows in own_rows), unit]
        rows = np.concatenate(blocks)
        order = np.argsort(-abs(rows).max(1))  # with large rows first, and pivoting, small rows keep their digits
        q, r, columns = scipy.linalg.qr(rows[order], mode="economic", pivoting=True, check_finite=False)
        self.factor, self.root, self.singular = r[:rank, :rank].T, self.root[:, columns[:rank]], rank < size
        shares = np.split(q[np.argsort(order), :rank], np.cumsum([len(block) for block in blocks[:-1]]))
        for part, knows, (root, kept), share in zip(parts, known, roots, shares, strict=False):
            if knows:
                self.fits.append((part, share))
            else:
                self.ranges.append((root, kept, share))

    def _whitened(self, vector: Array) -> Array:
        """The factor's inverse times the vector. If that lies in a large part's range, Q gives it with less loss."""
        for part, share in self.fits:
            if part.scale and np.array_equal(getattr(vector, "rows", ()), part.rows):
                return vector.scale / np.sqrt(part.scale) * vector.right @ share
        vector = np.asarray(vector)
        direct = vector if self.root is None else (vector[..., None, :] @ self.root)[..., 0, :]
        white, least = _substituted(self.factor, direct), np.inf
        for root, kept, share in self.ranges:
            weights = _substituted(root[kept], vector[..., kept])
            length, missed = abs(weights).max(initial=0), abs(weights @ root.T - vector)
            if length < least and (missed <= 1e-10 * abs(weights) @ abs(root.T)).all():
                white, least = weights @ share, length
        return white

    def _require_inverse(self) -> None:
        if self.singular:
            raise ValueError(_SINGULAR)

    def log_det(self) -> Array:
        """Of P or, with a root, of I + S P."""
        self._require_inverse()
        return 2 * _sum(np.log(abs(_diagonal(self.factor))))

    def quadratic(self, vector: Array) -> Array:
        """A singular matrix will do, for a vector in its range."""
        white = self._whitened(vector)
        return _dot(white, white)

    def times(self, *summands: Array) -> Array:
        self._require_inverse()
        each = summands if self.ranges or self.fits else [sum(summands[1:], summands[0])]
        solved = _substituted(self.factor, sum(map(self._whitened, each)), back=True)
        return solved if self.root is None else (solved[..., None, :] @ _transposed(self.root))[..., 0, :]

    def matrix(self) -> Array:
        if self.known is not None:  # a posterior had it from its statistic
            return self.known
        self._require_inverse()
        root = np.eye(self.factor.shape[-1]) if self.root is None else self.root
        half = _substituted(self.factor if self.factor.ndim == 2 else self.factor[..., None, :, :], root)
        return half @ _transposed(half)


def _shrunk(covariance: Array, *precisions: Array) -> _Inverse:
    """(S^-1 + P)^-1. S is never inverted and may be singular."""
    return _Inverse(*precisions, root=_root(covariance))


_MANY = 2048  # among so many entries, it pays to look for those that need no work


def _are_small_counts(values: Array) -> bool:
    """Whether there are many values, all whole and so small that a table of a function on them saves work."""
    if not (isinstance(values, np.ndarray) and values.size > _MANY and float(values.flat[0]).is_integer()):
        return False
    return values.min() >= 0 and values.max() < values.size / 4 and (np.floor(values) == values).all()


def _gammaln(values: Array) -> Array:
    """log |Gamma|. In the factorials of many counts, each value is computed once."""
    if _are_small_counts(values):
        return scipy.special.gammaln(np.arange(values.max() + 1.0)).take(values.astype(np.intp))
    return scipy.special.gammaln(values)


def _takes_arrays(routine: Callable) -> Any:
    """Marks a decimal routine that is given whole arrays, and not one entry of each at a time."""
    routine.takes_arrays = True  # type: ignore[attr-defined]
    return routine


def _eliminated(matrix: Array, right: Array) -> tuple[Array, Array]:
    """The determinant, and matrix^-1 right, by Gauss and Jordan's elimination. Earlier axes run over rows."""
    size, leading = matrix.shape[-1], np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    sides = [np.broadcast_to(side, (*leading, *side.shape[-2:])) for side in (matrix, right)]
    tables, determinants = _entrywise(_D, np.concatenate(sides, -1)), np.full((*leading, 1), _D(1))
    for index in np.ndindex(leading):
        table = tables[index]
        for k in range(size):
            pivot = k + abs(table[k:, k]).argmax()
            if not table[pivot, k]:
                raise ValueError("this formula needs an invertible matrix, and got a singular one")
            table[[k, pivot]] = table[[pivot, k]]
            determinants[index] *= table[k, k] if pivot == k else -table[k, k]
            row = table[k, k:] / table[k, k]
            table[:, k:] -= table[:, k : k + 1] * row
            table[k, k:] = row
    return determinants, tables[..., size:]


@_takes_arrays
def _decimal_solve(matrix: Array, right: Array) -> Array:
    return _eliminated(matrix, right)[1]


@_takes_arrays
def _decimal_solve_vector(matrix: Array, vector: Array) -> Array:
    if matrix.ndim > 2:
        return _decimal_solve(matrix, vector[..., None])[..., 0]
    return _decimal_solve(matrix, vector.reshape(-1, len(matrix)).T).T.reshape(vector.shape)


@_takes_arrays
def _decimal_determinant(matrix: Array) -> Array:
    return _eliminated(matrix, matrix[..., :0])[0]


@_takes_arrays
def _decimal_log_abs_det(matrix: Array) -> Array:
    return _entrywise(_decimal_ln, abs(_decimal_determinant(matrix)))


@_takes_arrays
class _DecimalInverse:
    """The inverse of P, the sum of the parts. With a `covariance` S, (S^-1 + P)^-1, which is (I + S P)^-1 S."""

    def __init__(self, *parts: Array, covariance: Array = None) -> None:
        total: Array = sum(parts)
        self.right = unit = np.eye(total.shape[-1], dtype=int).astype(object)
        self.left = total
        if covariance is not None:
            self.left, self.right = unit + covariance @ total, covariance

    def log_det(self) -> Array:
        return _decimal_log_abs_det(self.left)

    def times(self, *summands: Array) -> Array:
        vector: Array = sum(summands)
        return _decimal_solve_vector(self.left, (self.right @ vector[..., None])[..., 0])

    def quadratic(self, vector: Array) -> Array:
        return (vector * self.times(vector)).sum(-1, keepdims=True)

    def matrix(self) -> Array:
        return _decimal_solve(self.left, self.right)


@_takes_arrays
def _decimal_shrunk(covariance: Array, *precisions: Array) -> _DecimalInverse:
    return _DecimalInverse(*precisions, covariance=covariance)


_PRODUCT_DIGITS = 150


def _decimal_products(table: Array, weights: Array) -> str:
    """The weighted sums of products of a column of ones and the table's columns."""
    rows = _InDecimals.numbers(np.column_stack([np.ones(len(table)), table]))
    with _with_digits(_PRODUCT_DIGITS):
        weighted = rows.T if weights is None else rows.T * _InDecimals.numbers(weights)
        return " ".join(map(str, (weighted @ rows).flat))


def _merged_products(parts: Sequence[str]) -> str:
    if not all(parts):
        return ""
    with _with_digits(_PRODUCT_DIGITS):
        return " ".join(str(sum(map(_D, entries))) for entries in zip(*map(str.split, parts), strict=True))


@functools.lru_cache(4)
def _decimal_mean_and_root(products: str) -> tuple[Array, Array]:
    """The columns' means, and a factor R of their scatter R'R, by Cholesky's method with pivoting."""
    entries = np.array([_D(entry) for entry in products.split()])
    sums = entries.reshape(round(len(entries) ** 0.5), -1)
    with _with_digits(_PRODUCT_DIGITS):
        mean = sums[0, 1:] / (sums[0, 0] or 1)
        rest = sums[1:, 1:] - np.outer(mean, sums[0, 1:])
        sizes = np.array([square or _D(1) for square in sums.diagonal()[1:]])
        root = np.full(rest.shape, _D(0))
        for row in root:
            shares = rest.diagonal() / sizes
            pivot = shares.argmax()
            if shares[pivot] < _D(10) ** (15 - _PRODUCT_DIGITS):  # what is left is rounding
                break
            row[:] = rest[pivot] / rest[pivot, pivot].sqrt()
            rest = rest - np.outer(row, row)
    return mean, root


_ROUNDING = 1e-15  # the relative error of a short chain of float operations, with room to spare


class _InFloats:
    """The arithmetic of the ordinary path."""

    pi, inf = np.pi, np.inf
    log, log1p, exp, expm1, sqrt, power = np.log, np.log1p, np.exp, np.expm1, np.sqrt, np.power
    ratio, times, gammaln = operator.truediv, staticmethod(_times), staticmethod(_gammaln)

    @staticmethod
    def number(digits: str) -> float:
        value = float(digits)
        return value if 1e-300 < abs(value) < 1e300 else math.nan

    @staticmethod
    def rounded(values: Array) -> Array:
        return values

    given = numbers = averaged = roughly = rounded_by_column = rounded

    @staticmethod
    def counted(values: Array, fractional: Array) -> Array:
        return values

    @staticmethod
    def either(in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        return in_floats(*arguments)

    @staticmethod
    @np.errstate(all="ignore")
    def special(in_floats: Callable, in_decimals: Callable | None, *arguments: Array) -> Any:
        """The same for a routine that copes with its own overflow and underflow."""
        return in_floats(*arguments)

    @staticmethod
    @np.errstate(all="ignore")
    def logaddexp(left: Array, right: Array) -> Array:
        return np.logaddexp(left, right)

    @staticmethod
    @np.errstate(all="ignore")
    def log_expm1(exponent: Array) -> Array:
        return _log_expm1(exponent)

    @staticmethod
    def relative(error: Array, values: Array) -> Array:
        """An error relative to the values. It is NaN where they may have no correct digit, and so no useful bound."""
        share = error / values
        return share if isinstance(share, float) and abs(share) < 1e13 else np.where(abs(share) < 1e13, share, np.nan)

    @staticmethod
    def gamma_slope(values: Array) -> Array:
        """A bound on the derivative of log Gamma."""
        is_positive = values > 0
        to_pole = values if np.all(is_positive) else np.where(is_positive, values, abs(values - np.rint(values)))
        return np.log(1 + abs(values)) + 1 / to_pole


class _Guarded:
    """A formula whose value is right within `tolerance` times its size, or times `floor` if that is larger.

    If it has arguments that differ by row, the formula returns a function of those, which is called for each block.
    If it is `entrywise`, a single row is given to it as a number, which NumPy handles far faster than an array.
    """

    def __init__(
        self, formula: Callable, *fixed: Array, tolerance: float = 1e-8, floor: int = 1, entrywise: bool = False
    ) -> None:
        self.formula, self.fixed, self.tolerance, self.floor = formula, fixed, tolerance, floor
        self.entrywise = entrywise
        self.prepared: Any = None

    @np.errstate(all="ignore", over="raise", under="raise")
    def __call__(self, *by_row: Array) -> Array:
        try:
            if self.prepared is None:
                self.prepared = self.formula(_InFloats, *self.fixed)
            if self.entrywise and by_row[0].size == 1:
                results = self.prepared(by_row[0].flat[0])
            else:
                results = self.prepared(*by_row) if by_row else self.prepared
        except (FloatingPointError, OverflowError):
            return self._by_halves(by_row)
        if self.floor and sum(map(_length, results)) < self.floor * self.tolerance / _ROUNDING:
            return results[0]  # most calls end here, where nothing is large enough to matter
        return self._mended(results, by_row)

    @np.errstate(all="ignore")
    def _mended(self, results: tuple[Array, ...], by_row: tuple[Array, ...]) -> Array:
        values, *errors = results
        room = np.maximum(abs(values), self.floor) * (self.tolerance / _ROUNDING)
        trusted = sum(map(abs, errors)) <= room
        if trusted.all():
            return values
        if not any(np.ndim(array) > 1 for array in by_row) or np.ndim(values) < 2:
            return self._exactly(by_row)
        doubtful = ~np.broadcast_to(trusted, values.shape).reshape(len(values), -1).all(1)
        values = np.array(values)
        values[doubtful] = self._exactly(_of_rows(by_row, doubtful))
        return values

    def _by_halves(self, by_row: tuple[Array, ...]) -> Array:
        """Something left the range of floats. NumPy does not say where, so bisection finds the rows."""
        count = max([len(array) for array in by_row if np.ndim(array) > 1], default=1)
        if count <= 4 or self.prepared is None:
            return self._exactly(by_row)
        return np.concatenate([self(*_of_rows(by_row, half)) for half in np.array_split(np.arange(count), 2)])

    def _exactly(self, by_row: tuple[Array, ...]) -> Array:
        return _in_decimals(self.formula, self.fixed, by_row, self.tolerance, self.floor)


def _length(values: Array) -> float:
    """The Euclidean length of a number or an array, which no entry's size exceeds."""
    if isinstance(values, (float, int)):
        return math.fabs(values)
    return abs(values.item()) if values.size == 1 else math.sqrt(np.vdot(values, values))


def _of_rows(arrays: tuple[Array, ...], chosen: Array) -> tuple[Array, ...]:
    return tuple(array[chosen] if np.ndim(array) > 1 and len(array) > 1 else array for array in arrays)


def _right_in_norm(values: Array, errors: tuple[Array, ...], formula: Callable, *fixed: Array) -> Array:
    """The values, if their error bound is small against the largest of them; else the formula's, from decimals."""
    if _ROUNDING * sum(np.max(abs(part)) for part in errors) <= 1e-8 * np.max(abs(values)):
        return values
    return _in_decimals(formula, fixed, (), 1e-8, None)


_FEW_PRODUCTS = 4000  # take under a millisecond in decimals


_MOST_PRODUCTS = 300_000  # are taken in decimals if the columns are nearly dependent


class _ScatterRoot(NamedTuple):
    """The total weight, and the features' means and factor side by side. Feature k starts at column `starts[k]`."""

    weight: Array
    starts: Array
    mean: Array
    root: Array
    products: str

    def mean_of(self, feature: int) -> Array:
        return self._columns(self.mean, 0, feature)

    def rows_of(self, feature: int) -> Array:
        return self._columns(self.root, 1, feature)

    def _columns(self, floats: Array, position: int, feature: int) -> Array:
        own = ..., slice(self.starts[feature], self.starts[feature + 1])
        if not self.products:
            return floats[own]
        return _backed(floats[own], lambda: _decimal_mean_and_root(self.products)[position][own])


def _compressed(rows: Array) -> Array:
    """At most as many rows as columns, with the same sums of products. Cholesky's factor serves if it loses little."""
    if len(rows) <= rows.shape[1]:
        return rows
    gram = rows.T @ rows
    varying = np.flatnonzero(gram.diagonal())
    factor, failed = scipy.linalg.lapack.dpotrf(gram[np.ix_(varying, varying)]) if len(varying) else (gram, True)
    if failed or not (factor.diagonal() ** 2 > 1e-3 * gram.diagonal()[varying]).all():
        return np.linalg.qr(rows, "r")
    root = np.zeros((len(varying), len(gram)))
    root[:, varying] = factor
    return root


def _centred_rows(table: Array, weights: Array) -> tuple[Array, Array]:
    """The mean of the rows, and their deviations from it, each times the root of its positive weight, if any."""
    if not len(table):
        return np.zeros(table.shape[1]), table
    origin = table[0 if weights is None else weights.argmax()]  # a constant column then becomes exactly 0
    deviations = table - origin
    shift = (
        np.full(len(table), 1 / len(table)) @ deviations if weights is None else weights / weights.sum() @ deviations
    )
    deviations -= shift
    return origin + shift, deviations if weights is None else deviations * np.sqrt(weights)[:, None]


def _scatter_root(features: Sequence[Array], weight: Array, rows: _Rows) -> _ScatterRoot:
    columns = [_float(_per_row(feature, rows)) for feature in features]
    table, weights = np.concatenate(columns, 1) if len(columns) > 1 else columns[0], rows.weights
    if weight is not None:
        weights = _per_row(weight, rows)[:, 0] if weights is None else _times(weights, _per_row(weight, rows)[:, 0])
    if weights is not None:
        table, weights = table[weights != 0], weights[weights != 0]
    mean, deviations = _centred_rows(table, weights)
    starts = np.cumsum([0, *(column.shape[1] for column in columns)])
    root, work = _compressed(deviations), table.size * table.shape[1]
    is_worth_it = work <= _FEW_PRODUCTS or (work <= _MOST_PRODUCTS and _is_nearly_singular(root))
    products = _decimal_products(table, weights) if is_worth_it and not rows.first else ""
    return _ScatterRoot(rows.n if weights is None else weights.sum(), starts, mean, root, products)


def _is_nearly_singular(root: Array) -> bool:
    """Whether the columns that vary are so nearly dependent that a fit may lose half of its digits."""
    varying = root[:, root.any(0)]
    if not varying.size or not np.isfinite(varying).all():
        return False
    return len(varying) < varying.shape[1] or np.linalg.cond(varying / abs(varying).max(0)) > 1e5


def _merged_roots(parts: Sequence[_ScatterRoot]) -> _ScatterRoot | None:
    """The rows of all the parts' factors, and one more for the offset of each part's mean."""
    if parts[0] is None:
        return None
    weights, starts, means, roots, products = zip(*parts, strict=True)
    masses = _float(weights)
    mean, between = _centred_rows(np.array(means)[masses != 0], masses[masses != 0])
    root = _compressed(np.concatenate([*roots, between]))
    return _ScatterRoot(masses.sum(), starts[0], mean, root, _merged_products(products))


class _Level(NamedTuple):
    """The probabilities below and above a quantile. Both are kept, since 1 - p rounds a tiny p away.

    For a continuous law they may be arrays, if all their entries lie in the same half.
    """

    below: Array
    above: Array

    @property
    def is_lower(self) -> bool:
        return bool(np.all(self.below <= self.above))

    @property
    def tail(self) -> Array:
        return np.minimum(self.below, self.above)

    def mirrored(self) -> _Level:
        return _Level(self.above, self.below)

    def normal(self) -> Array:
        return scipy.special.ndtri(self.below) if self.is_lower else -scipy.special.ndtri(self.above)

    def reached(self, log_below: Array, log_above: Array, slack: float = 0.0) -> Array:
        """Whether a point with these tails is at or above the quantile, judged by the smaller tail."""
        if self.is_lower:
            return log_below >= np.log(self.below) - slack
        return log_above <= np.log(self.above) + slack


def _level(level: float) -> _Level:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return _Level(float(level), 1 - float(level))


_TINY = float(np.finfo(float).tiny)


_LARGEST = float(np.finfo(float).max)


class _Family(NamedTuple):
    """A law as scipy.stats names and parametrises it. A discrete one has no scale.

    `standard` builds our own law at location 0 and scale 1 from the shapes, if SciPy's quantiles are not to be trusted.
    """

    name: str
    shapes: tuple[Array, ...]
    loc: Array
    scale: Array
    standard: Callable[..., _Law] | None = None


@np.errstate(all="ignore")
def _own_quantiles(standard: Callable[..., _Law], is_upper: bool, tails: Array, *shapes: Array) -> Array:
    """The points with these lower or upper tails, as a scipy.stats law asks for them."""
    tails, *spread = np.broadcast_arrays(tails, *shapes)
    below, above = (1 - tails, tails) if is_upper else (tails, 1 - tails)
    points = np.empty(tails.shape)
    for half in (below < above, below >= above):
        if half.any():
            points[half] = standard(*(shape[half] for shape in spread)).quantile(_Level(below[half], above[half]))
    return points


class _Law:
    """A law with array parameters. `sample` takes the whole shape of its result."""

    ends: tuple[float, float] | None = None  # of a continuous law's support, which no draw may reach

    def __init__(self, *parameters: Array) -> None:
        self.parameters = parameters

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """The scipy.stats object of loc + scale * y, with parameters of the given shape; None if none fits."""
        found = self.scipy()
        if found is None or np.any(scale < 0):
            return None
        name, shapes, own_loc, own_scale, standard = found
        values = [*shapes, loc + scale * own_loc] + ([] if own_scale is None else [scale * own_scale])
        law = getattr(scipy.stats, name)(*[np.broadcast_to(value, shape or 1).reshape(shape)[()] for value in values])
        if standard:  # a frozen law has its own copy of the family
            law.dist._ppf, law.dist._isf = (functools.partial(_own_quantiles, standard, flag) for flag in (False, True))
        return law

    def scipy(self) -> _Family | None:
        return None

    def mean(self) -> Array:
        raise NotImplementedError

    def variance(self) -> Array:
        raise NotImplementedError

    def quantile(self, level: _Level) -> Array:
        raise NotImplementedError

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Logs of draws. A law defines this or `sample`."""
        return np.log(self.sample(rng, shape))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return np.clip(np.exp(self.log_sample(rng, shape)), _TINY, 1 / _TINY)


@np.errstate(all="ignore")
def _draw(law: _Law, rng: np.random.Generator, shape: tuple[int, ...], name: str, log: bool = False) -> Array:
    draws = law.log_sample(rng, shape) if log else law.sample(rng, shape)
    if not (draws < np.inf if log else np.isfinite(draws)).all():
        raise ValueError(f"{name} cannot be drawn at these parameter values: its law does not fit in float64")
    return draws


@np.errstate(all="ignore")
def _summaries(laws: Sequence[tuple[_Law, tuple[int, ...]]], question: str, *arguments: _Level) -> list[Array]:
    """Ask each (law, shape) for its mean, variance, quantile or scipy.stats object."""
    if question == "frozen":
        return [law.frozen(shape) for law, shape in laws]
    answers = [(getattr(law, question)(*arguments), np.maximum(shape, 0).astype(int)) for law, shape in laws]
    return [np.array(np.broadcast_to(a, shape)) if len(shape) else float(np.asarray(a).item()) for a, shape in answers]


class _Normal(_Law):
    """Parameters: mean, variance."""

    def scipy(self) -> _Family:
        return _Family("norm", (), self.parameters[0], np.sqrt(self.parameters[1]))

    def mean(self) -> Array:
        return self.parameters[0]

    def variance(self) -> Array:
        return self.parameters[1]

    def quantile(self, level: _Level) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * level.normal()

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """A variance that was itself drawn may have overflowed. It then counts as the largest float."""
        mean, variance = self.parameters
        return mean + np.sqrt(np.minimum(variance, _LARGEST)) * rng.standard_normal(shape)


class _ByMarginals(_Law):
    """A law of a vector whose summaries are those of `marginal`, a law of each of its entries."""

    def marginal(self) -> _Law:
        raise NotImplementedError

    def mean(self) -> Array:
        return self.marginal().mean()

    def variance(self) -> Array:
        return self.marginal().variance()

    def quantile(self, level: _Level) -> Array:
        return self.marginal().quantile(level)


class _MultivariateNormal(_ByMarginals):
    """The covariance is a factor times a matrix. A drawn factor is kept apart, so that one root serves all draws."""

    def __init__(self, mean: Array, matrix: Array, factor: Array = 1.0) -> None:
        super().__init__(mean, matrix, factor)

    def marginal(self) -> _Law:
        mean, matrix, factor = self.parameters
        return _Normal(mean, factor * np.maximum(_diagonal(matrix), 0))

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """Given the matrix, SciPy drops each direction whose variance is below 2e-10 of the largest."""
        mean, matrix, factor = self.parameters
        covariance = factor * matrix
        if _root(covariance).shape == covariance.shape:
            covariance = scipy.stats.Covariance.from_cholesky(_cholesky(covariance))
        return scipy.stats.multivariate_normal(np.broadcast_to(mean, shape), covariance, allow_singular=True)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        mean, matrix, factor = self.parameters
        root = _root(matrix)
        deviations = _apply(root, rng.standard_normal((*shape[:-1], root.shape[-1])))
        return mean + np.sqrt(np.minimum(factor, _LARGEST)) * deviations
