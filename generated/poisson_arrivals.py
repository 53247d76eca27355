# Written by `workbench generate`. Change the model, not this file.
"""Arrival times of a Poisson process.  The rate has a gamma prior. A longer record says more about it.

    likelihood(x) = Product(rate*exp(-rate*(-x[i - 1] + x[i])), (i, 1, d))
    prior(rate) = b**a*rate**(a - 1)*exp(-b*rate)/gamma(a)

After n observations:
    a -> a + n*(d - 1) + n
    b -> b + Sum(x^(r)[1], (r, 1, n)) - Sum(x^(r)[i - 1], (i, 2, d), (r, 1, n)) + Sum(x^(r)[i], (i, 2, d), (r, 1,
        n))

Arguments:
    x: the observations of x: shape (n, size)
    a: hyperparameter; scalar, in (0, inf)
    b: hyperparameter; scalar, in (0, inf)
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, likelihood.projective, prior.normalized, prior.projective, update.conjugate,
statistic.sufficient.

Refuted: update.projective, statistic.projective, posterior.commutes.

Proved, by a cited theorem: projectors.compose, limit.marginals, limit.exists, censored.commutes.

Inapplicable, by a cited theorem: limit.statistic, limit.sufficient, limit.conjugate.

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

DIGEST = "64e6b5c5e5308d6634ce85e87be25def9f19fbea80de64a6237ceba9acb01f90"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "poisson_arrivals",
    "identity": "b00e4bc8ab2faff5900e44dce0ff64bcf2b2b82361931b14c3125639ae5ca031",
    "system": "Prefixes",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "x": {"role": "observed", "shape": "vector", "start": 1, "coding": "values"},
        "rate": {"role": "latent", "shape": "scalar", "start": 1},
        "a": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "b": {"role": "hyperparameter", "shape": "scalar", "start": 1},
    },
    "structure": {"kind": "shared"},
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
        "statistic.projective": "refuted",
        "posterior.commutes": "refuted",
        "censored.commutes": "proved",
        "limit.statistic": "inapplicable",
        "limit.sufficient": "inapplicable",
        "limit.conjugate": "inapplicable",
    },
    "unavailable": {},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    a: float
    b: float


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    rate: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total_x: Array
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
def update(x: Array, /, *, a: Array, b: Array, weights: Array = None, size: int | None = None) -> Hyperparameters:
    """The posterior's hyperparameters."""
    statistic = _summarise(x, False, weights=weights, size=size)
    try:
        return update_from(statistic, a=a, b=b)
    except _LostDigits:
        refined = _refined_for_update(statistic, x, weights=weights, size=size)
        return update_from(refined, a=a, b=b)


@_door("x")
@np.errstate(all="ignore")
def log_evidence(x: Array, /, *, a: Array, b: Array, weights: Array = None, size: int | None = None) -> float:
    """The log probability or density of all the observations, with the parameter integrated out."""
    statistic = _summarise(x, True, weights=weights, size=size)
    try:
        return log_evidence_from(statistic, a=a, b=b)
    except _LostDigits:
        refined = _refined_for_evidence(statistic, x, weights=weights, size=size)
        return log_evidence_from(refined, a=a, b=b)


@_door("x")
def log_predictive(x: Array, /, *, a: Array, b: Array, size: int | None = None) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)

    def formula(xp: Any, a: Array, size_1: Array, b: Array) -> Any:
        t1 = size_1 * xp.log(b)
        t2 = xp.either(_log_rising, _decimal_log_rising, a, size_1) - t1
        t3 = size_1 + a
        t7 = _rising_error(a)

        def of_rows(x: Array) -> tuple:
            t4 = xp.numbers(_after(0, x))[..., :-1]
            t5 = x - t4
            t6 = _sum(t5) / b
            t8 = xp.times(t3, abs(xp.relative(abs(t6) + abs(_sum(abs(t5) + t4) / b), t6 + 1)))
            return (t2 - xp.times(t3, xp.log1p(t6)), t7, t1, t8, t2)

        return of_rows

    t9 = _Guarded(formula, a, np.float64(size), b)

    def log_density(rows: _Rows, x: Array) -> Array:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return t9(x_values)

    return _each(log_density, x)


@_door("x")
def statistic(x: Array, /, *, weights: Array = None, size: int | None = None) -> Statistic:
    """All that `update_from` and `log_evidence_from` need of the observations."""
    return _summarise(x, True, weights=weights, size=size)


@np.errstate(all="ignore")
def merge(*statistics: Statistic) -> Statistic:
    """The statistic of several samples together."""
    columns = _columns(statistics, DIGEST)
    return Statistic(
        DIGEST, columns[1][0], _merged(np.add, columns[2]), _merged(np.add, columns[3]), _merged(np.add, columns[4])
    )


@_door()
@np.errstate(all="ignore")
def update_from(statistic: Statistic, /, *, a: Array, b: Array) -> Hyperparameters:
    """`update`, from a statistic."""
    size = _own(statistic, DIGEST)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return _unchanged(Hyperparameters, a, b)

    def formula(xp: Any, b: Array, total_x_1: Array) -> Any:
        t1 = xp.rounded(total_x_1)
        t2 = _sum(t1)
        return (xp.given(b) + t2, _sum(abs(t1)), t2)

    return Hyperparameters(
        a=_as_scalar("a", a + (statistic.n + statistic.n * (size - 1))),
        b=_as_scalar("b", _Guarded(formula, b, statistic.total_x, tolerance=1e-10, floor=0)()),
    )


@_door()
@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, a: Array, b: Array) -> float:
    """`log_evidence`, from a statistic."""
    size = _own(statistic, DIGEST)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return 0.0

    def formula(xp: Any, a: Array, n_1: Array, fractional_1: Array, size_1: Array, b: Array, total_x_1: Array) -> Any:
        t1 = xp.counted(n_1, fractional_1)
        t2 = t1 * (size_1 - 1)
        t3 = t1 + t2
        t4 = xp.log(b) * (-t1 - t2)
        t5 = a + t3
        t6 = xp.rounded(total_x_1)
        t7 = _sum(t6) / b
        t8 = t5 * xp.log1p(t7)
        t9 = xp.either(_log_rising, _decimal_log_rising, a, t3) + t4 - t8
        t10 = xp.relative(abs(t7) + abs(_sum(abs(t6)) / b), t7 + 1) * t5
        return (t9, _rising_error(a), t4, t10, t8)

    t11 = statistic.fractional
    return _as_log(_Guarded(formula, a, statistic.n, t11, np.float64(size), b, statistic.total_x)(), statistic)


@_door("x")
@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, rate: Array, size: int | None = None) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    rate = _scalar("rate", rate, x.shape[0], above=0)

    def formula(xp: Any) -> Any:

        def of_rows(rate: Array, x: Array) -> tuple:
            t1 = xp.numbers(_after(0, x))[..., :-1]
            t2 = rate * (x - t1)
            t3 = xp.log(rate) - t2
            return (_sum(t3), _sum(abs(t3) + t1 * rate + abs(t2)))

        return of_rows

    def log_density(rows: _Rows, x: Array, rate: Array) -> Array:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return _Guarded(formula)(rate, x_values)

    return _each(log_density, x, rate)


@_door()
@np.errstate(all="ignore")
def log_prior(*, rate: Array, a: Array, b: Array, size: int | None = None) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    _size(size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    rate = _scalar("rate", rate, -1, above=0)

    def formula(xp: Any, a: Array, b: Array) -> Any:
        t1 = xp.gammaln(a)
        t2 = a * xp.log(b) - t1
        t3 = a - 1

        def of_rows(rate: Array) -> tuple:
            t4 = t3 * xp.log(rate)
            return (t2 - b * rate + t4, t1, t2, t4)

        return of_rows

    return _per_draw(_Guarded(formula, a, b)(rate), (rate, 1))


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is the number of coordinates to keep.
    """
    size = _size(size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    _Truncation(index, size)
    return Hyperparameters(a=a, b=b)


@_door("x")
@np.errstate(all="ignore")
def project_data(x: Array, index: Any, /, *, size: int | None = None) -> Array:
    """The observations at a smaller index.

    `index` is the number of coordinates to keep.
    """
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    rows = _ALL_ROWS
    t1 = _float(x)
    x = _check("x", x, rows.first, 2, above=_after(0, t1)[..., :-1])
    projector = _Truncation(index, size)
    return projector.vector(t1)


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Truncation(index, size)
    return projector.size


@_door()
def mean(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior mean of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "mean"))


@_door()
def variance(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior variance of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "variance"))


@_door()
def quantile(level: float, /, *, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior quantile of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "quantile", _level(level)))


@_door()
def distributions(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The law of each parameter as a scipy.stats object, or None where none fits.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "frozen"))


@_door()
@np.errstate(all="ignore")
def sample_prior(
    draws: int,
    /,
    *,
    a: Array,
    b: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
    log: bool = False,
) -> Parameters:
    """Parameters drawn from the prior, along a first axis. With `log`, their logs."""
    draws = _whole("draws", draws, 0)
    size = _size(size)
    (rate,) = _draw_parameters((draws,), size, a=a, b=b, rng=rng, log=log)
    return Parameters(rate[:, 0])


@_door("x")
@np.errstate(all="ignore")
def sample_posterior(
    x: Array,
    draws: int,
    /,
    *,
    a: Array,
    b: Array,
    weights: Array = None,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Parameters drawn given the data."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    posterior_ = update(x, a=a, b=b, weights=weights, size=size)
    return sample_prior(draws, a=posterior_.a, b=posterior_.b, size=size, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_likelihood(
    draws: int, /, *, rate: Array, size: int | None = None, rng: np.random.Generator | int | None = None
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    size = _size(size)
    rate = _scalar("rate", rate, draws, above=0)
    return _draw_data((draws,), size, rate=rate, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_predictive(
    draws: int,
    /,
    *,
    a: Array,
    b: Array,
    n: int = 1,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """For each of `draws` parameters from the prior, `n` observations: the first two axes are (draws, n)."""
    draws = _whole("draws", draws, 0)
    n = _whole("n", n, 0)
    size = _size(size)
    rng = np.random.default_rng(rng)
    (rate,) = _draw_parameters((draws, 1), size, a=a, b=b, rng=rng)
    return _draw_data((draws, n), size, rate=rate, rng=rng)


@_door("x")
@np.errstate(all="ignore")
def group_statistic(
    x: Array, groups: Array, count: int, /, *, weights: Array = None, size: int | None = None
) -> tuple[Floats, ...]:
    """The table of the statistics of `count` groups, given each row's group, from 0."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def formula(xp: Any) -> Any:

        def of_rows(x: Array) -> tuple:
            t1 = xp.numbers(_after(0, x))[..., :-1]
            return (x - t1, t1)

        return of_rows

    def summarise(rows: _Rows, x: Array) -> tuple:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        t2 = _group_total(_Guarded(formula, tolerance=1e-11, floor=0)(x_values), rows)
        return (rows.n, t2, _group_total(_has_fraction(rows), rows))

    return _reduce_groups(summarise, _merge_groups, groups, count, weights, x)


@_door()
@np.errstate(all="ignore")
def group_update(table: tuple[Floats, ...], /, *, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """`update_from` for each group. A hyperparameter may have a first axis of groups."""
    count = _group_count(table)
    size = _size(size)
    a = _scalar("a", a, count, above=0)
    b = _scalar("b", b, count, above=0)
    statistic = Statistic(DIGEST, size, table[0], table[1], table[2])

    def formula(xp: Any) -> Any:

        def of_rows(b: Array, total_x_1: Array) -> tuple:
            t1 = xp.rounded(total_x_1)
            t2 = _sum(t1)
            return (xp.given(b) + t2, _sum(abs(t1)), t2)

        return of_rows

    t3 = _Guarded(formula, tolerance=1e-10, floor=0)(b, statistic.total_x)
    return Hyperparameters(
        a=_for_groups("a", a + (statistic.n + statistic.n * (size - 1)), count), b=_for_groups("b", t3, count)
    )


@_door()
@np.errstate(all="ignore")
def group_log_evidence(table: tuple[Floats, ...], /, *, a: Array, b: Array, size: int | None = None) -> Floats:
    """`log_evidence_from` for each group."""
    count = _group_count(table)
    size = _size(size)
    a = _scalar("a", a, count, above=0)
    b = _scalar("b", b, count, above=0)
    statistic = Statistic(DIGEST, size, table[0], table[1], table[2])

    def formula(xp: Any, size_1: Array) -> Any:
        t2 = size_1 - 1

        def of_rows(a: Array, n_1: Array, fractional_1: Array, b: Array, total_x_1: Array) -> tuple:
            t1 = xp.counted(n_1, fractional_1)
            t3 = t1 * t2
            t4 = t1 + t3
            t5 = xp.log(b) * (-t1 - t3)
            t6 = a + t4
            t7 = xp.rounded(total_x_1)
            t8 = _sum(t7) / b
            t9 = t6 * xp.log1p(t8)
            t10 = xp.either(_log_rising, _decimal_log_rising, a, t4) + t5 - t9
            t11 = xp.relative(abs(t8) + abs(_sum(abs(t7)) / b), t8 + 1) * t6
            return (t10, _rising_error(a), t5, t11, t9)

        return of_rows

    t12 = _Guarded(formula, np.float64(size))
    return _logs_for_groups(t12(a, statistic.n, statistic.fractional, b, statistic.total_x), table)


@_door()
@np.errstate(all="ignore")
def group_gradient(table: tuple[Floats, ...], /, *, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """The derivative of each group's log evidence in each entry of each hyperparameter."""
    count = _group_count(table)
    size = _size(size)
    a = _scalar("a", a, count, above=0)
    b = _scalar("b", b, count, above=0)
    statistic = Statistic(DIGEST, size, table[0], table[1], table[2])

    def formula(xp: Any, size_1: Array) -> Any:
        t3 = size_1 - 1

        def of_rows(b: Array, a: Array, n_1: Array, fractional_1: Array, total_x_1: Array) -> tuple:
            t1 = xp.either(_digamma, _decimal_digamma, a)
            t2 = xp.counted(n_1, fractional_1)
            t4 = a + (t2 + t2 * t3)
            t5 = xp.either(_digamma, _decimal_digamma, t4)
            t6 = xp.rounded(total_x_1)
            t7 = _sum(t6)
            t8 = b + t7
            t9 = xp.relative(abs(_sum(abs(t6))) + abs(t7), t8)
            return (xp.log(b) - t1 + t5 - xp.log(t8), t1, t5, t9)

        return of_rows

    t10 = np.float64(size)
    t11 = _Guarded(formula, t10)(b, a, statistic.n, statistic.fractional, statistic.total_x)

    def formula2(xp: Any, size_1: Array) -> Any:
        t13 = size_1 - 1

        def of_rows2(a: Array, b: Array, n_1: Array, fractional_1: Array, total_x_1: Array) -> tuple:
            t12 = xp.counted(n_1, fractional_1)
            t14 = a + (t12 + t12 * t13)
            t15 = xp.rounded(total_x_1)
            t16 = _sum(t15)
            t17 = b + t16
            t18 = t14 / t17
            t19 = xp.relative(abs(_sum(abs(t15))) + abs(t16), t17)
            return (a / b - t18, t19 * t18, t18)

        return of_rows2

    t20 = _Guarded(formula2, t10)(a, b, statistic.n, statistic.fractional, statistic.total_x)
    return Hyperparameters(a=_for_groups("a", t11, count), b=_for_groups("b", t20, count))


@_door("x")
@np.errstate(all="ignore")
def group_log_predictive(x: Array, /, *, a: Array, b: Array, size: int | None = None) -> Floats:
    """`log_predictive`, where each row may have hyperparameters of its own."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    a = _scalar("a", a, x.shape[0], above=0)
    b = _scalar("b", b, x.shape[0], above=0)

    def formula(xp: Any, size_1: Array) -> Any:

        def of_rows(a: Array, b: Array, x: Array) -> tuple:
            t1 = size_1 * xp.log(b)
            t2 = size_1 + a
            t3 = xp.numbers(_after(0, x))[..., :-1]
            t4 = x - t3
            t5 = _sum(t4) / b
            t6 = xp.times(t2, xp.log1p(t5))
            t7 = xp.times(t2, abs(xp.relative(abs(t5) + abs(_sum(abs(t4) + t3) / b), t5 + 1)))
            t8 = xp.either(_log_rising, _decimal_log_rising, a, size_1) - t1 - t6
            return (t8, _rising_error(a), t1, t7, t6)

        return of_rows

    t9 = _Guarded(formula, np.float64(size))

    def log_density(rows: _Rows, x: Array, a: Array, b: Array) -> Array:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return t9(a, b, x_values)

    return _each(log_density, x, a, b)


@_door()
@np.errstate(all="ignore")
def group_summary(
    count: int, question: str, levels: tuple[float, ...], /, *, a: Array, b: Array, size: int | None = None
) -> Parameters:
    """The "mean", "variance", "quantile" at one level, or "frozen" scipy.stats law of each entry, by group."""
    _size(size)
    a = _scalar("a", a, count, above=0)
    b = _scalar("b", b, count, above=0)
    rate_law = _Gamma(a, b, 1)
    return Parameters._make(_group_summaries([(rate_law, ())], count, question, *map(_level, levels)))


@_door()
@np.errstate(all="ignore")
def group_sample(
    count: int,
    draws: int,
    /,
    *,
    a: Array,
    b: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
    log: bool = False,
) -> Parameters:
    """`sample_prior`, with axes (draws, count)."""
    _size(size)
    a = _scalar("a", a, count, above=0)
    b = _scalar("b", b, count, above=0)
    leading = (draws, count)
    rng = np.random.default_rng(rng)
    rate = _draw(_Gamma(a, b, 1), rng, (*leading, 1), "rate", log)
    return Parameters(rate[..., 0])


@_door()
def domains(*, a: Array, b: Array, size: int | None = None) -> dict[str, tuple[Array, Array]]:
    """The two ends of each variable that ranges over an interval, after those on which they depend."""
    return {"a": (0, np.inf), "b": (0, np.inf)}


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, weights: Array = None, size: int | None = None) -> Statistic:
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def formula(xp: Any) -> Any:

        def of_rows(x: Array) -> tuple:
            t1 = xp.numbers(_after(0, x))[..., :-1]
            return (x - t1, t1)

        return of_rows

    def summarise(rows: _Rows, x: Array) -> Statistic:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return Statistic(
            DIGEST,
            size,
            rows.n,
            total_x=_total(_Guarded(formula, tolerance=1e-11, floor=0)(x_values), rows),
            fractional=_total(_has_fraction(rows), rows),
        )

    return _reduce(summarise, merge, weights, x)


@np.errstate(all="ignore")
def _refined_for_update(
    statistic: Statistic, x: Array, /, *, weights: Array = None, size: int | None = None
) -> Statistic:
    """The statistic with its sums in decimals, for where they cancel."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def formula(xp: Any) -> Any:

        def of_rows(x: Array) -> tuple:
            return (x - xp.numbers(_after(0, x))[..., :-1],)

        return of_rows

    def totals(rows: _Rows, x: Array) -> list:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return _decimal_totals(formula, rows, (), (x_values,))

    return _refined(statistic, ("n", "total_x"), _reduce(totals, _added_totals, weights, x))


@np.errstate(all="ignore")
def _refined_for_evidence(
    statistic: Statistic, x: Array, /, *, weights: Array = None, size: int | None = None
) -> Statistic:
    """The statistic with its sums in decimals, for where they cancel."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def formula(xp: Any) -> Any:

        def of_rows(x: Array) -> tuple:
            return (x - xp.numbers(_after(0, x))[..., :-1],)

        return of_rows

    def totals(rows: _Rows, x: Array) -> list:
        x_values = _float(x)
        x = _check("x", x, rows.first, 2, above=_after(0, x_values)[..., :-1])
        return _decimal_totals(formula, rows, (), (x_values,))

    return _refined(statistic, ("n", "total_x"), _reduce(totals, _added_totals, weights, x))


@np.errstate(all="ignore")
def _marginals(*, a: Array, b: Array, size: int | None = None) -> list[tuple[Any, tuple[int, ...]]]:
    _size(size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    rate_law = _Gamma(a, b, 1)
    return [(rate_law, ())]


@np.errstate(all="ignore")
def _draw_parameters(
    leading: tuple[int, ...],
    size: int,
    /,
    *,
    a: Array,
    b: Array,
    rng: np.random.Generator | int | None = None,
    log: bool = False,
) -> tuple[Array, ...]:
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    rng = np.random.default_rng(rng)
    rate = _draw(_Gamma(a, b, 1), rng, (*leading, 1), "rate", log)
    return (rate,)


@np.errstate(all="ignore")
def _draw_data(
    leading: tuple[int, ...], size: int, /, *, rate: Array, rng: np.random.Generator | int | None = None
) -> Array:
    rng = np.random.default_rng(rng)
    x = np.ones((*leading, size))
    t1 = _Gamma(1, rate, 1)

    def law(position: Array, x: Array) -> Array:
        return _Affine(t1, _gather(x, position - 1, 1, 0), 1)

    _chain(x, rng, "x", 1, np.arange(1.0, size + 1) - 1, law)
    return x


def _merge_groups(first: tuple[Floats, ...], second: tuple[Floats, ...]) -> tuple[Floats, ...]:
    return (first[0] + second[0], np.add(first[1], second[1]), np.add(first[2], second[2]))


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


_INDEX = np.dtype(np.intp)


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


def _scalar(name: str, value: Array, rows: int | None = None, above: Array = -math.inf, **domain: Any) -> Array:
    """One number or, if `rows` is given, one for each row (-1: any number of rows)."""
    if not domain and type(value) in _PLAIN and type(above) in _PLAIN and above < value < 1e308:  # the usual case
        return np.float64(value)
    if np.ndim(above) or above > -math.inf:
        domain["above"] = above
    array = _float(_array(name, value))
    if array.ndim == 0 or (array.size == 1 and rows != -1):
        return _check(name, array.reshape(()), 0, 0, **domain)[()]
    if rows is None:
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, the same for every observation")
    if array.shape[1:] not in ((), (1,)) or rows not in (-1, len(array)):
        raise ValueError(f"{name} has shape {array.shape}, but must be one number, or one for each of {rows} rows")
    return _check(name, array.reshape(-1, 1), 0, 1, **domain)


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


def _labels(name: str, values: Array, first: int, size: int) -> Array:
    if values.dtype is _INDEX and values.size and _unsigned_max(values) < size:
        return values
    return _check(name, values, first, 1, at_least=0, at_most=size - 1, whole=True).astype(np.intp)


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


def _decimal_digamma(x: _D) -> _D:
    """A central difference of log Gamma, with so many more digits that it is the derivative."""
    if x.is_nan() or x <= 0:
        return _D("NaN")
    with decimal.localcontext() as wider:
        step = x.scaleb(-wider.prec // 2 - 5)
        wider.prec = 2 * wider.prec + 20
        return (_decimal_gammaln(x + step) - _decimal_gammaln(x - step)) / (2 * step)


def _decimal_log_rising(start: _D, steps: _D) -> _D:
    if start <= 0 and start + steps < 1 and steps == steps.to_integral_value():
        start = 1 - start - steps  # the same factors, with their signs changed
    with decimal.localcontext() as wider:  # the two logs share their leading digits
        wider.prec += 20 * (max(start.adjusted(), 0) // 20 + 1)
        return _decimal_gammaln(start + steps) - _decimal_gammaln(start) if steps else _D(0)


def _sum(values: Array) -> Array:
    if values.ndim == 1:
        return np.add.reduce(values)
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=True)
    return np.einsum("...j->...", values)[..., None]


def _after(initial: Array, values: Array) -> Array:
    """The values, with `initial` as one more coordinate before them."""
    rows = np.broadcast_shapes(np.shape(initial)[:-1], values.shape[:-1])
    parts = np.broadcast_to(initial, (*rows, 1)), np.broadcast_to(values, (*rows, values.shape[-1]))
    return np.concatenate(parts, -1)


def _gather(values: Array, positions: Array, start: int, otherwise: Array = 1.0) -> Array:
    """The coordinates at some positions, and `otherwise` where there is none. By default a condition discards that."""
    index = np.atleast_1d(positions - start).astype(np.intp)
    exists = (index >= 0) & (index < values.shape[-1])
    if exists.all():
        return values[..., index]
    return np.where(exists, values.take(index, -1, mode="clip") if values.shape[-1] else 0.0, otherwise)


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _log1p_rest(x: Array) -> Array:
    """log(1 + x) - x, to full relative accuracy near 0."""
    series = -x * x * (1 / 2 - x * (1 / 3 - x * (1 / 4 - x * (1 / 5 - x * (1 / 6 - x * (1 / 7 - x / 8))))))
    return np.where(abs(x) < 0.01, series, np.log1p(x) - x)


def _expm1_rest(x: Array) -> Array:
    """exp(x) - 1 - x, to full relative accuracy near 0."""
    series = x * x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x / 5040)))))
    return np.where(abs(x) < 0.01, series, np.expm1(x) - x)


def _redone(values: Array, doubtful: Array, formula: Callable[..., Array], *parameters: Array) -> Array:
    """The values, with those that are doubtful computed again by a slower formula in the parameters."""
    if not np.count_nonzero(doubtful):
        return values
    values, doubtful, *spread = np.broadcast_arrays(values, doubtful, *parameters)
    values = np.array(values, np.result_type(values, float))
    values[doubtful] = formula(*[np.asarray(parameter[doubtful], float) for parameter in spread])
    return values


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"the new value of {name} is not finite: the data are impossible, or too large for float64")
    return values


def _as_scalar(name: str, value: Array) -> float:
    number = float(np.asarray(value).item())
    return number if math.isfinite(number) else _finite(name, number)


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


class _Truncation(_Selection):
    """Keeps the first coordinates."""

    def __init__(self, index: Any, size: int) -> None:
        if _whole("index", index, 1) > size:
            raise ValueError(f"index is {index}, but there are only {size} coordinates")
        super().__init__(np.arange(index), size)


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


def _stirling_rest(x: Array) -> Array:
    """log Gamma(x) less Stirling's formula, (x - 1/2) log x - x + log(2 pi)/2."""
    plain = scipy.special.gammaln(x) - (x - 0.5) * np.log(x) + x - math.log(2 * math.pi) / 2
    inverse = 1 / _float(x)
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))
    return np.where(x < 15, plain, series)


def _deviance(count: Array, mean: Array) -> Array:
    """count log(count/mean) + mean - count, which is never negative, and is small where the two are close."""
    excess = (mean - _float(count)) / count
    apart = _times(count, np.log(count) - np.log(mean)) + (mean - count)
    return np.where(abs(excess) < 0.9, -count * _log1p_rest(excess), apart)


def _log_gamma_front(a: Array, x: Array) -> Array:
    """log(x^a exp(-x) / Gamma(a)): the log density of log x under Gamma(a, 1)."""
    return np.log(a / (2 * math.pi)) / 2 - _stirling_rest(a) - _deviance(a, x)


def _log_rising(start: Array, steps: Array) -> Array:
    """log |Gamma(start + steps) / Gamma(start)|, as a limit where both are poles."""
    if isinstance(start, float) and _are_small_counts(steps):
        return _log_rising(start, np.arange(steps.max() + 1.0)).take(steps.astype(np.intp))
    if isinstance(steps, np.ndarray) and steps.size > _MANY and 2 * np.count_nonzero(steps != 0) < steps.size:
        start, steps = np.broadcast_arrays(start, steps)  # counts over many coordinates are often mostly 0
        logs, taken = np.zeros(steps.shape), np.nonzero(steps != 0)
        logs[taken] = _log_rising(start[taken], steps[taken])
        return logs
    end = start + steps
    plain = scipy.special.gammaln(end) - scipy.special.gammaln(start)
    if (0 < start < 1e4) if isinstance(start, float) else not np.count_nonzero((start >= 1e4) | (start <= 0)):
        return plain
    start = _float(start)
    growth = np.where(2 * end < start, np.log(end / start), np.log1p(steps / start))
    stirling = (start - 0.5) * growth + steps * (np.log(end) - 1) - steps / (12 * start * end)
    logs = np.where(np.minimum(start, end) >= 1e4, stirling, plain)
    mirrored = (start <= 0) & (end < 1) & (steps == np.floor(steps))
    return _redone(logs, mirrored, _log_rising, 1 - end, steps)


def _digamma(values: Array) -> Array:
    """The derivative of log Gamma, at positive numbers only."""
    return np.where(values > 0, scipy.special.digamma(values), np.nan)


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


def _rising_error(start: Array) -> Array:
    """The size of the two logs that `_log_rising` subtracts, which it does only below 10,000."""
    return 10 * start / (1 + abs(start) / 10000)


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


_LARGE_SHAPE = 1e4


_DEEP_TAIL = 200.0  # about minus the log of a tail


def _log_descent(slope: Array, curvature: Array, bend: Callable[[Array], Array]) -> Array:
    """The log of the integral of exp(-slope s - bend(s)) over s > 0, where bend(s) is about curvature s^2 / 2."""
    reach = 90 / (slope + np.hypot(slope, math.sqrt(90) * np.sqrt(curvature)))  # the exponent is about -45 there
    nodes, weights = scipy.special.roots_sh_legendre(28)
    s = nodes[:, None] * reach
    return np.log(reach) + np.log(weights @ np.exp(-slope * s - bend(s)))


def _log_gamma_descent(a: Array, x: Array) -> Array:
    """The log of the incomplete gamma integral on the side of x away from a, divided by x^a exp(-x)."""
    away = np.where(x < a, -1.0, 1.0)
    return _log_descent(abs(x - a), x, lambda s: x * _expm1_rest(away * s))


def _gamma_is_hard(a: Array, x: Array) -> Array:
    return (a > 0) & (x > 0) & (x < np.inf) & ((a > _LARGE_SHAPE) | (_deviance(a, x) > _DEEP_TAIL))


def _both_tails(log_tail: Array, is_lower: Array) -> tuple[Array, Array]:
    other = _log_expm1(log_tail)
    return np.where(is_lower, log_tail, other), np.where(is_lower, other, log_tail)


def _log_gamma_tails(a: Array, x: Array) -> tuple[Array, Array]:
    """The logs of the probabilities below and above x under Gamma(a, 1)."""
    hard = _gamma_is_hard(a, x)
    easy = np.where(hard, 0.0, x)
    lower, upper = scipy.special.gammainc(a, easy), scipy.special.gammaincc(a, easy)
    log_tail = np.log(np.minimum(lower, upper))
    log_tail = _redone(log_tail, hard, lambda a, x: _log_gamma_front(a, x) + _log_gamma_descent(a, x), a, x)
    return _both_tails(log_tail, np.where(hard, x < a, lower < upper))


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


def _checked_quantile(log_tails: Callable[..., Array], level: _Level, guess: Array, *parameters: Array) -> Array:
    """The quantile of a law on the line: the guess, if the distribution function crosses the level right there."""

    def by_bisection(below: Array, above: Array, *parameters: Array) -> Array:
        middle, step = np.zeros(len(below)), 355.0  # of asinh(t), which covers all floats
        for _ in range(64):
            reached = _Level(below, above).reached(*log_tails(np.sinh(middle), *parameters))
            middle, step = middle + np.where(reached, -step, step), step / 2
        return np.sinh(middle)

    margin = 1e-12 * (1 + abs(guess))
    before, after = (level.reached(*log_tails(guess + side * margin, *parameters)) for side in (-1, 1))
    return _redone(guess, before | ~after, by_bisection, *level, *parameters)


def _log_gamma_quantile(a: Array, level: _Level) -> Array:
    """The log of a quantile of Gamma(a, 1)."""

    def log_tails(t: Array, a: Array) -> Array:
        near_zero = _both_tails(np.minimum(a * t - scipy.special.gammaln(a + 1), 0), True)
        return np.where(t < -700, near_zero, _log_gamma_tails(a, np.exp(t)))

    invert = scipy.special.gammaincinv if level.is_lower else scipy.special.gammainccinv
    guess = np.log(invert(a, level.tail))
    guess = np.where(guess > -700, guess, (np.log(level.below) + scipy.special.gammaln(a + 1)) / a)
    return _checked_quantile(log_tails, level, guess, a)


_TINY = float(np.finfo(float).tiny)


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


def _inside(draws: Array, low: Array, high: Array) -> Array:
    """Draws that were rounded onto an end of their open interval, moved to the nearest float within it."""
    return np.clip(draws, np.nextafter(low + _TINY, np.inf), np.nextafter(high - _TINY, -np.inf))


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


def _log_gamma_draws(rng: np.random.Generator, a: Array, shape: tuple[int, ...]) -> Array:
    """Logs of gamma draws, which stay exact where the draws themselves underflow."""
    return np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a


class _Gamma(_Law):
    """y**power is Gamma(a, rate). Parameters: a, rate, power."""

    ends = (0, np.inf)

    def scipy(self) -> _Family:
        a, rate, power = self.parameters
        if np.all(power == 1):
            return _Family("gamma", (a,), 0.0, 1 / rate, self.standard)
        if np.all(power == -1):
            return _Family("invgamma", (a,), 0.0, rate, functools.partial(self.standard, power=-1))
        return _Family("gengamma", (a, power), 0.0, rate ** (-1 / power), self.standard)

    @staticmethod
    def standard(a: Array, power: Array = 1) -> _Law:
        return _Gamma(a, 1.0, power)

    def _log_of_mean(self) -> Array:
        a, rate, power = map(_float, self.parameters)
        return _log_rising(a, 1 / power) - np.log(rate) / power

    def mean(self) -> Array:
        a, rate, power = map(_float, self.parameters)
        if np.all(abs(power) == 1):
            return np.where(power > 0, a / rate, np.where(a > 1, rate / (a - 1), np.inf))
        return np.where(a + 1 / power > 0, np.exp(self._log_of_mean()), np.inf)

    def variance(self) -> Array:
        """E y^2 / (E y)^2 is the exponential of a second difference of log Gamma, which for small steps is a series."""
        a, rate, power = map(_float, self.parameters)
        if np.all(abs(power) == 1):
            return np.where(power > 0, a / rate / rate, np.where(a > 2, (rate / (a - 1)) ** 2 / (a - 2), np.inf))
        step = 1 / power
        series = sum(step ** (2 * k) / k * scipy.special.zeta(2 * k, a + step) for k in range(1, 7))
        difference = np.where(a > 10 * abs(step), series, _log_rising(a + step, step) - _log_rising(a, step))
        return np.where(a + 2 * step > 0, np.exp(2 * self._log_of_mean() + _log_expm1(difference)), np.inf)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - np.log(rate)) / power

    def log_moments(self) -> tuple[Array, Array]:
        """The mean and the variance of log y."""
        a, rate, power = self.parameters
        return (scipy.special.digamma(a) - np.log(rate)) / power, scipy.special.zeta(2, a) / power**2

    def log_quantile(self, level: _Level) -> Array:
        a, rate, power = self.parameters
        rising = _log_gamma_quantile(a, level) if np.any(power > 0) else np.nan
        falling = _log_gamma_quantile(a, level.mirrored()) if np.any(power < 0) else np.nan
        return (np.where(power > 0, rising, falling) - np.log(rate)) / power

    def quantile(self, level: _Level) -> Array:
        return np.exp(self.log_quantile(level))


class _Affine(_Law):
    """shift + scale * y. Parameters: the law of y, shift, scale."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return self.parameters[0].frozen(shape, *self.parameters[1:])

    def mean(self) -> Array:
        law, shift, scale = self.parameters
        return shift + scale * law.mean()

    def variance(self) -> Array:
        law, _, scale = self.parameters
        return scale * law.variance() * scale

    def quantile(self, level: _Level) -> Array:
        law, shift, scale = self.parameters
        return shift + scale * law.quantile(level if np.all(scale > 0) else level.mirrored())

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        law, shift, scale = self.parameters
        draws = shift + scale * law.sample(rng, shape)
        if law.ends is None:
            return draws
        first, second = (shift + scale * end for end in law.ends)
        return _inside(draws, np.minimum(first, second), np.maximum(first, second))


def _chain(
    draws: Array, rng: np.random.Generator, name: str, start: int, used: Array, *laws: Callable[..., Array]
) -> None:
    """Fill in the draws. Each of the first coordinates has its own law, and all the others the last.

    `used` is the latest position that each coordinate's law reads. Those that read no undrawn one are drawn together.
    """
    done, length = 0, draws.shape[-1]
    ready = np.searchsorted(np.maximum.accumulate(used), np.arange(start, start + length)).tolist()
    while done < length:
        stop = done + 1 if done < len(laws) - 1 else max(ready[done], done + 1)
        law = laws[min(done, len(laws) - 1)](np.arange(float(start + done), start + stop), draws)
        draws[..., done:stop], done = _draw(law, rng, (*draws.shape[:-1], stop - done), name), stop


_SHORT_SUM = 64  # so many floats are added one by one


class _GroupedRows(NamedTuple):
    """As `_Rows`, with the total weight of each group, the group of each row, and the most rows that a group has."""

    first: int
    length: int
    weights: Array
    n: Array
    groups: Array
    longest: int


def _reduce_groups(
    summarise: Callable, merge: Callable, groups: Array, count: int, weights: Array, *arrays: Array, width: float = 1
) -> tuple[Array, ...]:
    count, groups = _whole("count", count, 0), _array("groups", groups)
    if groups.shape != (len(arrays[0]),):
        raise ValueError(f"the groups have shape {groups.shape}, but there are {len(arrays[0])} observations")
    groups, table = _labels("groups", groups, 0, count), None
    width = min(width, _BLOCK_BYTES / (128 * max(count * arrays[0][:1].size, 1)))  # a block costs a row for each group
    for rows, *parts in _blocks(weights, arrays, width):
        own = groups[rows.first : rows.first + rows.length]
        sizes = np.bincount(own, minlength=count)
        grouped = _GroupedRows(
            rows.first, rows.length, rows.weights, _float(sizes)[:, None], own, int(sizes.max(initial=0))
        )
        if rows.weights is not None:
            grouped = grouped._replace(n=_sums_by_group(rows.weights[:, None], grouped))
        part = summarise(grouped, *parts)
        table = part if table is None else merge(table, part)
    return tuple(table or ())


def _sums_by_group(values: Array, rows: _GroupedRows) -> Array:
    """A long sum of floats is split into leading parts, which add up exactly, and remainders too small to matter."""
    count, width = len(rows.n), values.shape[1]
    cells = rows.groups if width == 1 else (rows.groups[:, None] * width + np.arange(width)).ravel()

    def added(numbers: Array) -> Array:
        return _float(np.bincount(cells, numbers.ravel(), count * width)).reshape(count, width)

    if rows.longest <= _SHORT_SUM or values.dtype.kind != "f":
        return added(values)
    values = _float(values)
    bounds = added(abs(values))
    if not (bounds < 1e300).all():
        return added(values)
    pivots = np.ldexp(4.0, np.frexp(bounds)[1]).take(rows.groups, 0)
    leading = (values + pivots) - pivots
    return added(leading) + added(values - leading)


def _group_total(values: Array, rows: _GroupedRows) -> Array:
    if np.ndim(values) < 2:
        return rows.n * values
    if rows.weights is not None:
        values = np.where(rows.weights[:, None] > 0, rows.weights[:, None] * values, 0.0)
    return _sums_by_group(values, rows)


def _group_count(table: Sequence[Array]) -> int:
    """The number of groups in a table of statistics, whose first column holds their total weights."""
    if not np.all(table[0] > 0):
        raise ValueError("each group must have an observation: leave the others out, as they keep their prior")
    return len(table[0])


def _for_groups(name: str, values: Array, count: int, *length: int) -> Array:
    """A result as a fresh array with a row, or a number, for each group."""
    result = np.empty((count, *(max(each, 0) for each in length or (1,))))
    result[...] = values
    return _finite(name, result if length else result[:, 0])


def _logs_for_groups(values: Array, table: Sequence[Array]) -> Array:
    logs = np.array(np.broadcast_to(values, (len(table[0]), 1))[:, 0])
    if not np.isfinite(logs).all() and (not (logs < np.inf).all() or any(np.isposinf(c).any() for c in table)):
        raise ValueError("a log evidence is not a number: the data are impossible, or too large for float64")
    return logs


@np.errstate(all="ignore")
def _group_summaries(
    laws: Sequence[tuple[_Law, tuple[int, ...]]], count: int, question: str, *arguments: _Level
) -> list[Any]:
    """As `_summaries`, for laws whose parameters have a row for each group. A frozen law is that of each entry."""
    found = []
    for law, own in laws:
        shape = (count, *(max(length, 0) for length in own))
        if question == "frozen":
            found.append((law.marginal() if hasattr(law, "marginal") else law).frozen(shape if own else (count, 1)))
        else:
            answer = np.broadcast_to(getattr(law, question)(*arguments), shape if own else (count, 1))
            found.append(np.array(answer).reshape(shape))
    return found
