# Written by `workbench generate`. Change the model, not this file.
"""Mallows model under Kendall's distance, with a conjugate prior for its dispersion.

    likelihood(r) = q**Sum(r[i], (i, 1, d))*Product((1 - q)/(1 - q**i), (i, 1, d))
    prior(q) is proportional to q**(a - 1)*Product((1 - q)/(1 - q**i), (i, 1, d))**b

After n observations:
    a -> a + Sum(r^(s)[i], (i, 2, d), (s, 1, n))
    b -> b + n

Arguments:
    x: the observations of r: n rankings, as rows that give each item's place, from 0
    a: hyperparameter; scalar, in (0, inf)
    b: hyperparameter; scalar, in (0, inf)
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, likelihood.projective, prior.normalized, update.conjugate, statistic.sufficient.

Refuted: prior.projective, update.projective, statistic.projective.

Proved, by a cited theorem: projectors.compose.

Inapplicable, by a cited theorem: limit.marginals, limit.exists, posterior.commutes, censored.commutes,
limit.statistic, limit.sufficient, limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import decimal
import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "b9920d497e31efb416d54a44e78f68ea5a612e527f3f5d134d40bb2beaf46e36"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "mallows_kendall_conjugate",
    "identity": "de92a880e19c88d86354b817edc211f9ea72681675edd3197ad9276f808bcfcc",
    "system": "Rankings",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "r": {"role": "observed", "shape": "vector", "start": 1, "coding": "rankings"},
        "q": {"role": "latent", "shape": "scalar", "start": 1},
        "a": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "b": {"role": "hyperparameter", "shape": "scalar", "start": 1},
    },
    "structure": {"kind": "shared"},
    "claims": {
        "likelihood.normalized": "proved",
        "likelihood.projective": "proved",
        "prior.normalized": "proved",
        "prior.projective": "refuted",
        "update.conjugate": "proved",
        "update.projective": "refuted",
        "projectors.compose": "proved",
        "limit.marginals": "inapplicable",
        "limit.exists": "inapplicable",
        "statistic.sufficient": "proved",
        "statistic.projective": "refuted",
        "posterior.commutes": "inapplicable",
        "censored.commutes": "inapplicable",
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

    q: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total_r: Array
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
def update(x: Array, /, *, a: Array, b: Array, weights: Array = None, size: int | None = None) -> Hyperparameters:
    """The posterior's hyperparameters."""
    statistic = _summarise(x, False, weights=weights, size=size)
    return update_from(statistic, a=a, b=b)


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
@np.errstate(all="ignore")
def log_predictive(x: Array, /, *, a: Array, b: Array, size: int | None = None) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)

    def formula(xp: Any, given_2: Array) -> Any:
        t1 = xp.rounded(given_2)

        def of_rows(given_1: Array) -> tuple:
            return (xp.rounded(given_1) - t1, t1)

        return of_rows

    t2 = a - 1
    t4 = np.arange(1.0, size + 1)

    def kernel(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t3 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t5 = _sum(np.log(np.abs(q_gap_above)) - _log_expm1(t4 * t3))
        return t2 * t3 + b * t5

    t6 = _Guarded(formula, _float(_log_integral(kernel, 0, 1)), tolerance=1e-06)
    t7 = b + 1

    def log_density(rows: _Rows, x: Array) -> Array:
        t10 = a + (_sum(_inversion_code("x", x, rows.first)[..., 1:]) - 1)

        def kernel2(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
            t8 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
            t9 = _sum(np.log(np.abs(q_gap_above)) - _log_expm1(t4 * t8))
            return t7 * t9 + t8 * t10

        return t6(_float(_log_integral(kernel2, 0, 1)))

    return _tabulated(log_density, x, width=150.0)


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
    _own(statistic, DIGEST)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return _unchanged(Hyperparameters, a, b)
    return Hyperparameters(a=_as_scalar("a", a + _sum(statistic.total_r)), b=_as_scalar("b", statistic.n + b))


@_door()
@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, a: Array, b: Array) -> float:
    """`log_evidence`, from a statistic."""
    size = _own(statistic, DIGEST)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return 0.0

    def formula(xp: Any, given_1: Array, given_2: Array) -> Any:
        t1 = xp.rounded(given_2)
        return (xp.rounded(given_1) - t1, t1)

    b_new = statistic.n + b
    t2 = np.arange(1.0, size + 1)
    t5 = a + (_sum(statistic.total_r) - 1)

    def kernel(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t3 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t4 = np.log(np.abs(np.prod(q_gap_above / -np.expm1(t2 * t3), -1, keepdims=True)))
        return _times(b_new, t4) + t3 * t5

    t6 = a - 1

    def kernel2(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t7 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t8 = np.log(np.abs(np.prod(q_gap_above / -np.expm1(t2 * t7), -1, keepdims=True)))
        return t6 * t7 + _times(b, t8)

    t9 = _float(_log_integral(kernel2, 0, 1))
    return _as_log(_Guarded(formula, _float(_log_integral(kernel, 0, 1)), t9, tolerance=1e-06)(), statistic)


@_door("x")
@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, q: Array, size: int | None = None) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    q = _scalar("q", q, x.shape[0], above=0, below=1)

    def formula(xp: Any, given_2: Array) -> Any:

        def of_rows(q: Array, given_1: Array) -> tuple:
            t1 = xp.log(q)
            t2 = xp.log_expm1(given_2 * t1)
            t3 = xp.log1p(-q) - t2
            t4 = _sum(t3)
            return (t1 * _sum(given_1) + t4, _sum(1 + abs(t3) + abs(t2)), t4)

        return of_rows

    t5 = _Guarded(formula, _float(np.arange(1.0, size + 1)))

    def log_density(rows: _Rows, x: Array, q: Array) -> Array:
        return t5(q, _float(_inversion_code("x", x, rows.first)))

    return _tabulated(log_density, x, q, width=0.5)


@_door()
@np.errstate(all="ignore")
def log_prior(*, q: Array, a: Array, b: Array, size: int | None = None) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    size = _size(size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    q = _scalar("q", q, -1, above=0, below=1)

    def formula(xp: Any, a: Array, given_1: Array, b: Array, given_2: Array) -> Any:
        t1 = a - 1
        t3 = xp.rounded(given_1)

        def of_rows(q: Array) -> tuple:
            t2 = xp.log(q)
            t4 = given_2 * t2
            t5 = -xp.expm1(t4)
            t6 = (1 - q) / t5
            t7 = np.prod(t6, -1, keepdims=True)
            t8 = np.abs(t7)
            t9 = xp.times(b, xp.log(t8))
            t10 = abs(xp.relative(abs(xp.relative(abs(xp.times(xp.exp(t4), abs(t4))), t5) * t6), t6))
            t11 = xp.times(b, 1 + abs(xp.relative(abs(_sum(t10) * t7), t8)))
            return (t1 * t2 - t3 + t9, t3, t11, t9)

        return of_rows

    t12 = a - 1
    t14 = np.arange(1.0, size + 1)

    def kernel(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t13 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t15 = np.log(np.abs(np.prod(q_gap_above / -np.expm1(t14 * t13), -1, keepdims=True)))
        return t12 * t13 + _times(b, t15)

    t16 = _float(_log_integral(kernel, 0, 1))
    return _per_draw(_Guarded(formula, a, t16, b, _float(t14), tolerance=1e-06)(q), (q, 1))


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is the number of items to keep.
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

    `index` is the number of items to keep.
    """
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    rows = _ALL_ROWS
    projector = _Truncation(index, size)
    return _from_inversions(projector.vector(_inversion_code("x", x, rows.first)))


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
    (q,) = _draw_parameters((draws,), size, a=a, b=b, rng=rng, log=log)
    return Parameters(q[:, 0])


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
    draws: int, /, *, q: Array, size: int | None = None, rng: np.random.Generator | int | None = None
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    size = _size(size)
    q = _scalar("q", q, draws, above=0, below=1)
    return _draw_data((draws,), size, q=q, rng=rng)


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
    (q,) = _draw_parameters((draws, 1), size, a=a, b=b, rng=rng)
    return _draw_data((draws, n), size, q=q, rng=rng)


@_door()
def domains(*, a: Array, b: Array, size: int | None = None) -> dict[str, tuple[Array, Array]]:
    """The two ends of each variable that ranges over an interval, after those on which they depend."""
    return {"a": (0, np.inf), "b": (0, np.inf)}


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, weights: Array = None, size: int | None = None) -> Statistic:
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def summarise(rows: _Rows, x: Array) -> Statistic:
        return Statistic(
            DIGEST,
            size,
            rows.n,
            total_r=_total(_inversion_code("x", x, rows.first)[..., 1:], rows),
            fractional=_total(_has_fraction(rows), rows),
        )

    return _reduce(summarise, merge, weights, x, width=0.5)


@np.errstate(all="ignore")
def _refined_for_evidence(
    statistic: Statistic, x: Array, /, *, weights: Array = None, size: int | None = None
) -> Statistic:
    """The statistic with its sums in decimals, for where they cancel."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def of_rows(given_1: Array) -> tuple:
        return (given_1[..., 1:],)

    def formula(xp: Any) -> Any:
        return of_rows

    def totals(rows: _Rows, x: Array) -> list:
        return _decimal_totals(formula, rows, (), (_float(_inversion_code("x", x, rows.first)),))

    return _refined(statistic, ("n", "total_r"), _reduce(totals, _added_totals, weights, x, width=0.5))


@np.errstate(all="ignore")
def _marginals(*, a: Array, b: Array, size: int | None = None) -> list[tuple[Any, tuple[int, ...]]]:
    size = _size(size)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    t2 = a - 1
    t3 = np.arange(1.0, size + 1)

    def kernel(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t1 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t4 = np.log(np.abs(np.prod(q_gap_above / -np.expm1(t3 * t1), -1, keepdims=True)))
        return t1 * t2 + _times(b, t4)

    q_law = _Numeric(kernel, 0, 1)
    return [(q_law, ())]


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
    t2 = a - 1
    t3 = np.arange(1.0, size + 1)

    def kernel(q_value: Array, q_gap_above: Array, q_gap_below: Array) -> Array:
        t1 = np.where(q_gap_above < 0.5, np.log1p(-q_gap_above), np.log(q_value))
        t4 = np.log(np.abs(np.prod(q_gap_above / -np.expm1(t3 * t1), -1, keepdims=True)))
        return t1 * t2 + _times(b, t4)

    q = _draw(_Numeric(kernel, 0, 1), rng, (*leading, 1), "q", log)
    return (q,)


@np.errstate(all="ignore")
def _draw_data(
    leading: tuple[int, ...], size: int, /, *, q: Array, rng: np.random.Generator | int | None = None
) -> Array:
    rng = np.random.default_rng(rng)
    t1 = np.log(q)

    def kernel(r_value: Array) -> Array:
        return r_value * t1

    r = _draw(_Geometric(t1, kernel, 0, np.arange(1.0, size + 1) - 1), rng, (*leading, size), "r")
    return _from_inversions(r)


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


def _items(name: str, rows: Array, first: int) -> Array:
    """The rows as integers, if each entry is one of the items. The callers notice repeated items as they work."""
    checked = _check(name, rows, first, at_least=0, at_most=rows.shape[1] - 1, whole=True)
    return checked.astype(np.intp) if checked.dtype.kind in "fb" or checked.dtype == np.uint64 else checked


def _refuse_repeats(name: str, rows: Array, first: int) -> None:
    ordered = np.sort(rows, 1)
    row, column = np.argwhere(ordered[:, 1:] == ordered[:, :-1])[0]
    raise ValueError(f"{name}[{first + row}] is not a permutation: it has {ordered[row, column]} twice")


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


def _log_expm1(exponent: Array) -> Array:
    """log |exp(exponent) - 1|."""
    gap = -abs(exponent)
    return np.maximum(exponent, 0) + np.where(gap < -1, np.log1p(-np.exp(gap)), np.log(-np.expm1(gap)))


def _log_sum(logs: Array) -> Array:
    """The log of the sum, along the first axis, of the numbers whose logs are given."""
    top = logs.max(0)
    top = np.where(np.isfinite(top), top, 0)
    return top + np.log(np.exp(logs - top).sum(0))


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


def _tabulated(formula: Callable, x: Array, *known: Array, width: float = 1) -> Array:
    """The same for whole numbers: if they are many and small, each value is computed once."""
    if x.size > 256 and x.shape[1] == 1 and x.dtype.kind != "f" and all(array.ndim < 2 for array in known):
        high = _unsigned_max(x)
        if high < min(len(x) // 4, _EXACT[x.itemsize]):
            low = int(x[:_FEW].min() and x.min())  # a 0 among the first few saves a pass
            try:
                table = _each(formula, np.arange(low, high + 1)[:, None], *known, width=width)
            except ValueError:  # some value between the ends is outside the domain: see whether it occurs
                return _each(formula, x, *known, width=width)
            return np.concatenate([np.zeros(low), table]).take(x[:, 0].astype(np.intp, copy=False), mode="wrap")
    return _each(formula, x, *known, width=width)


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


def _halves(rows: Array) -> Iterator[tuple[Array, Array]]:
    """The steps of a merge sort: views of the left and right halves of all pairs, of all fours, and so on."""
    for level in range(rows.shape[-1].bit_length() - 1):
        pairs = rows.reshape(-1, 2, 1 << level)
        yield pairs[:, 0], pairs[:, 1]


def _padded(places: Array) -> Array:
    """With more items after all the others, up to a power of 2."""
    size = places.shape[-1]
    padded = np.empty((*places.shape[:-1], 1 << (size - 1).bit_length()), np.intp)
    padded[..., :size], padded[..., size:] = places, np.arange(size, padded.shape[-1])
    return padded


def _at_most(ordered: Array, values: Array, bound: int) -> Array:
    """Row by row, how many of the ordered numbers are at most each value. All lie below the bound."""
    rows = np.arange(len(values))[:, None]
    return np.searchsorted((ordered + bound * rows).ravel(), values + bound * rows, "right") - ordered.shape[1] * rows


def _inversion_code(name: str, rows: Array, first: int) -> Array:
    """For each item, how many earlier items have a later place."""
    places, size = _items(name, rows, first), rows.shape[1]
    if (np.sort(places) != np.arange(size)).any():
        _refuse_repeats(name, rows, first)
    if size <= 256:  # quadratic, but on whole columns of bytes
        columns = np.ascontiguousarray(places.T, np.uint8)
        return _float([(columns[:item] > column).sum(0, np.uint8) for item, column in enumerate(columns)]).T
    padded = _padded(places)
    code = np.zeros_like(padded)
    for (left, right), (_, passed) in zip(_halves(padded), _halves(code), strict=True):
        passed += left.shape[1] - _at_most(np.sort(left), right, padded.shape[1])
    return _float(code[:, :size])


def _from_inversions(code: Array) -> Array:
    """Each item enters at some place, and later ones push it back."""
    size = code.shape[-1]
    places = _padded(np.arange(size) - code)
    for left, right in _halves(places):
        left += _at_most(np.sort(right) - np.arange(right.shape[1]), left, places.shape[-1])
    return places[..., :size]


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


_FAR = 30.0  # from here on, a kernel's terms may be so large that their sum is rounding


_FARTHEST = 600.0  # beyond this, the point or its gap to an end is about to leave the floats


_AT_ONCE = 8192  # values of a kernel


def _log_cosh(t: Array) -> Array:
    return np.logaddexp(t, -t) - math.log(2)


def _place_of_zero(low: Array, high: Array) -> tuple[Array, Array]:
    """Whether 0 lies well inside an interval that has an end; and if so where `_from_ends` has it, else 0."""
    below, above = 1.0 if low is None else -low, 1.0 if high is None else high
    inside = (
        (np.minimum(below, above) > 1e-20) & (np.maximum(below, above) < 1e40) & (low is not None or high is not None)
    )
    return inside, np.log(np.where(inside, below, 1) / np.where(inside, above, 1))


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope.

    An end that is None is infinite. If 0 lies inside, it is the point at t = 0, so that distant ends cost no digits.
    """
    inside, place = _place_of_zero(low, high)
    if not inside.any():
        return _from_ends(t, low, high)
    point, above, below, slope = _from_ends(t + place, low, high)
    if low is None or high is None:
        from_zero = -high * np.expm1(-t) if low is None else -low * np.expm1(t)
    else:
        share = np.where(t < 0, -low * above, high * below) / (high - low)
        from_zero = -np.sign(t) * np.expm1(-abs(t)) * share
    return np.where(inside & (abs(from_zero) < np.minimum(above, below)), from_zero, point), above, below, slope


def _from_ends(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """The same, with each point measured from the nearer end."""
    if low is None and high is None:
        return np.sinh(t), np.inf, np.inf, _log_cosh(t)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    width, odds, left = high - low, np.exp(-abs(t)), t < 0
    far = width / (1 + odds)
    near = far * odds
    slope = np.log(width) - abs(t) - 2 * np.log1p(odds)
    return np.where(left, low + near, high - near), np.where(left, far, near), np.where(left, near, far), slope


def _log_distance(t: Array, offset: Array, low: Array, high: Array) -> Array:
    """The log of the distance between the points at t and t + offset, without subtracting one from the other."""
    t = t + _place_of_zero(low, high)[1]
    if low is None and high is None:
        return _log_cosh(t + offset / 2) + _log_expm1(offset) - offset / 2
    if low is None or high is None:
        return _log_expm1(-offset) - t if low is None else _log_expm1(offset) + t
    shares = np.logaddexp(0, -t - np.maximum(offset, 0)) + np.logaddexp(0, t + np.minimum(offset, 0))
    return np.log(high - low) - shares + _log_expm1(-abs(offset))


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    """The steps on a first axis, before axes of the given shape."""
    return np.broadcast_to(steps.reshape(-1, *[1] * len(shape)), (len(steps), *shape))


def _pick(array: Array, index: Array) -> Array:
    """For each entry of `index`, the array's entry at that position on its first axis."""
    return np.take_along_axis(array, index[None], 0)[0]


class _OnLine:
    """A log function of a point on the line, for a batch of parameters. It is NaN where it is not known.

    Beyond the reach of the floats it goes on as a straight line, if it has become one by then.
    """

    def __init__(self, function: Callable[[Array], Array], shape: tuple[int, ...] = ()) -> None:
        self.function = function
        self.shape = np.broadcast_shapes(np.shape(function(np.zeros(1))), shape)
        probes = np.outer([0.5, 0.75, 1], [-_FARTHEST, _FARTHEST]).ravel()
        first, second, third = self._evaluated(_spread(probes, self.shape)).reshape(3, 2, *self.shape)
        straight = abs(first - 2 * second + third) < 1e-11 + 1e-13 * abs(third)
        slopes = (third - first) / (_FARTHEST / 2)
        self.slopes = np.where(straight, np.where(abs(slopes) < 2e-9, 0, slopes), np.nan)  # the least is rounding

    def _evaluated(self, t: Array) -> Array:
        """A few nodes at a time, since an integral inside the function takes hundreds of its own for each."""
        values, step = np.empty((len(t), *self.shape)), max(_AT_ONCE // max(math.prod(self.shape), 1), 1)
        for first in range(0, len(t), step):
            values[first : first + step] = self.function(t[first : first + step])
        return values

    def __call__(self, t: Array) -> Array:
        distance = abs(t)
        if (distance > _FARTHEST).any():
            values = self._evaluated(np.clip(t, -_FARTHEST, _FARTHEST))
            values += np.where(distance > _FARTHEST, np.where(t < 0, *self.slopes) * (distance - _FARTHEST), 0)
        else:
            values = self._evaluated(t)
        if np.isfinite(values).all():
            return values
        if (is_hole := np.isnan(values) & (t == 0)).any():  # a formula that is 0/0 in the middle has a limit there
            values = np.where(is_hole, self._evaluated(np.where(t == 0, 1e-100, t)), values)
        return np.where((values == np.inf) | (values == -np.inf) & (distance > _FAR), np.nan, values)

    def outwards(self, t: Array) -> Array:
        """At nodes that lead outwards, with -inf for what is unknown. Far out, what follows a deep fall is rounding."""
        values = np.fmax(self(t), -np.inf)
        fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
        return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)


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


_MOST_PEAKS = 64


_MOST_PEAKS_OF_A_HINT = 8


class _Hinted:
    """A kernel, and functions that peak where it may have a feature that is hidden from a scan."""

    def __init__(self, kernel: Callable[..., Array], hints: tuple[Callable[..., Array], ...]) -> None:
        self.kernel, self.hints = kernel, hints

    def __call__(self, *point: Array) -> Array:
        return self.kernel(*point)


class _Nested(_Hinted):
    """A kernel that has an integral inside, and so is too dear for a fine scan."""


class _Integrand:
    """A log kernel on the line, as a function of the offset from its highest peak, less its value `top` there.

    `scale` is the width of that peak, and `noise` the rounding error near it. `ladder` has offsets that grow
    geometrically on either side, and `rungs` the values there. `landmarks` are offsets about the other peaks.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> None:
        def on_line(t: Array) -> Array:
            *point, slope = _chart(t, low, high)
            return kernel(*point) + slope

        self.line, self.inner = _OnLine(on_line), inner
        self.shape = self.line.shape
        self.is_double = inner or isinstance(kernel, _Nested)
        self.scan = grid, values = self._scanned(fine=not self.is_double)
        self.peak, self.top = self._zoomed(grid, values)
        hinted = [points for hint in getattr(kernel, "hints", ()) for points in self._about_hint(hint, low, high)]
        for points in hinted:
            peak, top = self._zoomed(points, np.fmax(self.line(points), -np.inf))
            self.peak, self.top = np.where(top > self.top, peak, self.peak), np.maximum(top, self.top)
        self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        if hinted and (self.rungs > self._blur(self.top)).any():  # a hint led only to the foot of a peak
            points = self.peak + np.concatenate([self.ladder[0, ::-1], 0 * self.ladder[0, :1], self.ladder[1]])
            heights = np.concatenate([self.rungs[0, ::-1], 0 * points[:1], self.rungs[1]])
            self.peak, self.top = self._zoomed(points, heights + self.top)
            self.ladder, self.rungs, self.scale = self._climbed_down(self.peak, self.top)
        self.noise = self._measured_noise()
        marks = [points - self.peak for points in hinted]
        self.landmarks = np.concatenate([self._other_peaks(grid, values), *marks, *(2 * each[:1] for each in marks)])

    def _climbed_down(self, peak: Array, top: Array) -> tuple[Array, Array, Array]:
        """The ladder about a peak, its rungs, and the peak's width."""
        steps = _spread(2.0 ** np.arange(-46, 39, 2 if self.inner else 1), self.shape) * (1 + abs(peak))
        ladder = np.stack([-steps, steps])
        rungs = np.stack([self.line.outwards(peak + side) for side in ladder]) - top
        return ladder, rungs, _pick(steps, (rungs < -self._blur(top)).any(0).argmax(0))

    def _about_hint(self, hint: Callable[..., Array], low: Array, high: Array) -> Iterator[Array]:
        """Points at and around each peak of a hint. Those of a peak that is not narrow are all at the kernel's own."""
        own = _Integrand(lambda *point: hint(*point) + np.zeros(self.shape), low, high, self.inner)
        peaks = [(own.peak, own.scale)]
        for bracket in own._brackets(*own.scan, _MOST_PEAKS_OF_A_HINT).swapaxes(0, 1):
            peak, top = own._zoomed(bracket, np.fmax(own.line(bracket), -np.inf))
            peaks.append((peak, own._climbed_down(peak, top)[2]))
        for peak, scale in peaks:
            is_narrow = (scale < 1) & (abs(peak) < _FARTHEST - 100)
            yield np.where(is_narrow, peak + scale * _spread(np.sinh(np.arange(-5.0, 6.0)), self.shape), self.peak)

    def __call__(self, offsets: Array) -> Array:
        return self.line(self.peak + offsets) - self.top

    def noise_at(self, offsets: Array) -> Array:
        return self.noise

    @staticmethod
    def _blur(top: Array) -> Array:
        """The fall that marks the width of a peak. It must stand out from rounding."""
        return 0.5 + 1e-13 * abs(top)

    def _scanned(self, fine: bool) -> tuple[Array, Array]:
        count = min(max((1 << 16) // max(math.prod(self.shape), 1), 48), 2048) if fine else 32
        half = _spread(np.sinh(np.linspace(0, math.asinh(_FARTHEST - 1), count)), self.shape)
        below, above = self.line.outwards(-half), self.line.outwards(half)
        return np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])

    def _zoomed(self, grid: Array, values: Array) -> tuple[Array, Array]:
        """The highest point and its value, on finer and finer grids until its neighbours are nearly as high."""
        for _ in range(18):
            best = values.argmax(0)
            before, after = np.maximum(best - 1, 0), np.minimum(best + 1, len(grid) - 1)
            peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, before), _pick(grid, after)
            falls = top - np.stack([_pick(values, before), _pick(values, after)])
            if not (np.where(falls < np.inf, falls, 0) > self._blur(top)).any():
                break
            shares = _spread(np.linspace(0, 1, 9), self.shape)
            grid = np.concatenate([peak + (left - peak) * shares[:0:-1], peak + (right - peak) * shares])
            values = np.fmax(self.line(grid), -np.inf)
        return peak, top

    def _measured_noise(self) -> Array:
        """At nodes this close, the fourth differences of a smooth function are its rounding alone."""
        offsets = np.minimum(self.scale, 1) * _spread(0.1 + np.arange(13) / 1999, self.shape)
        differences = np.nan_to_num(abs(np.diff(self(offsets), 4, axis=0)), posinf=0)
        return np.sort(differences, 0)[4] / 2 + 4e-16 * abs(self.top)

    def _brackets(self, grid: Array, values: Array, most: int) -> Array:
        """The three points of the scan about each other peak, on a first axis. The highest peak fills any gaps."""
        middle, before, after = values[1:-1], values[:-2], values[2:]
        stands_out = middle - np.minimum(before, after) > 0.01 + 10 * self.noise + 1e-9 * abs(middle)
        elsewhere = (self.peak < grid[:-2]) | (self.peak > grid[2:])
        is_peak = (middle > before) & (middle >= after) & stands_out & elsewhere
        count = min(int(is_peak.sum(0).max(initial=0)), most)
        if not count:
            return np.empty((3, 0, *self.shape))
        highest = np.argsort(np.where(is_peak, -middle, np.inf), 0)[:count]
        found = np.take_along_axis(is_peak, highest, 0)
        return np.where(found, [np.take_along_axis(grid, highest + shift, 0) for shift in range(3)], self.peak)

    def _other_peaks(self, grid: Array, values: Array) -> Array:
        around = self._brackets(grid, values, _MOST_PEAKS) - self.peak
        return np.concatenate([*around, 2 * around[0], 2 * around[2]])


class _Smoothed(_Integrand):
    """An integrand for ratios of integrals, such as moments, in which the kernel's rounding would show in full.

    A kernel whose terms are large is noisy, but it is also smooth far beyond its narrow peak. A polynomial that is
    fitted over thousands of widths then gives the shape of the peak to many more digits than any one value has.
    """

    def __init__(self, kernel: Callable[..., Array], low: Array, high: Array) -> None:
        self.window: Array = np.zeros(1)  # the polynomial stands for the kernel at offsets below this
        super().__init__(kernel, low, high)
        nodes = np.polynomial.chebyshev.chebpts1(64)
        basis = np.polynomial.chebyshev.chebvander(nodes, 10)
        self.coefficients, fitting = np.zeros((11, *self.shape)), np.linalg.pinv(basis)
        marks = np.concatenate([np.zeros((1, *self.shape)), self.landmarks])
        trial, window = self.scale * np.maximum(64, 16 * np.sqrt(self.noise / 1e-10)), np.zeros(self.shape)
        while (wanted := (self.noise > 1e-9) & (window == 0) & (trial >= 16 * self.scale) & (trial < np.inf)).any():
            values = self(trial * _spread(nodes, self.shape))
            fitted = np.tensordot(fitting, values, 1)
            fits = wanted & (abs(np.tensordot(basis, fitted, 1) - values).max(0) < 8 * self.noise)
            between = np.where(abs(marks) < trial, marks, 0)  # the nodes may all have missed a narrow feature
            smooth = np.polynomial.chebyshev.chebval(between / trial, fitted, tensor=False)
            fits &= abs(smooth - self(between)).max(0) < 1e-3 + 16 * self.noise
            self.coefficients = np.where(fits, fitted, self.coefficients)
            window, trial = np.where(fits, trial, window), trial / 2
        if window.any():
            powers = [np.polynomial.chebyshev.cheb2poly(row) for row in np.eye(11)]
            to_powers = np.array([np.pad(power, (0, 11 - len(power))) for power in powers]).T
            self.coefficients, self.window = np.tensordot(to_powers, self.coefficients, 1), window

    def __call__(self, offsets: Array) -> Array:
        values = super().__call__(offsets)
        if not self.window.any():
            return values
        smooth = np.polynomial.polynomial.polyval(offsets / self.window, self.coefficients, tensor=False)
        return np.where(abs(offsets) < self.window, smooth, values)

    def noise_at(self, offsets: Array) -> Array:
        return self.noise * np.where(abs(offsets) < self.window, (16 * self.scale / self.window) ** 2, 1)


_MOST_VALUES = 1 << 24


_NEAR_THE_END = 1 << 14  # values are tried from an end, or from 0, before the table moves to the peak


def _lattice(
    kernel: Callable[[Array], Array], low: Array, high: Array, among: Array = None, power: int = 0, depth: float = 25.0
) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights. `among` lists them, if given.

    Towards an infinite end, what is left out of the moment of that `power` is below exp(-depth) of the largest weight.
    """
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))

    def weighed(points: Array, function: Callable[[Array], Array] = kernel) -> Array:
        inside = (
            points
            if among is not None
            else np.clip(points, -np.inf if low is None else low, np.inf if high is None else high)
        )
        return np.where(inside == points, np.fmax(function(inside), -np.inf), -np.inf)

    if among is not None:
        points = _spread(np.array(among, float).ravel(), shape)
        return points, weighed(points)
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    if bounded and count * math.prod(shape) <= _MOST_VALUES:
        points = anchor + _spread(np.arange(count, dtype=float), shape)
        return points, weighed(points)
    hints = () if bounded else getattr(kernel, "hints", ())
    peaks = [_lattice_peak(functools.partial(weighed, function=hint), anchor, shape) for hint in hints]
    landmarks = [peak + step for peak in peaks for step in (-1, 0, 1)]
    centre, first_share = anchor, 0 if low is not None else 0.5 if high is None else 1
    while not bounded and count * math.prod(shape) <= _MOST_VALUES:
        first = int(first_share * (count - 1) + 0.5)
        points = centre + _spread(np.arange(count, dtype=float) - first, shape)
        weights = weighed(points)
        steps = _spread(np.rint(np.geomspace(max(count - 1 - first, first - 1), 1e12, 256)), shape)
        others = [centre - steps, centre + steps, anchor + np.zeros((1, *shape)), *(peak[None] for peak in landmarks)]
        beyond = np.concatenate(others)
        masses = weighed(beyond) + (power + 1) * np.log(np.maximum(abs(beyond - centre), 1))
        is_listed = (abs(beyond - centre) < steps[0]) & (points[0] <= beyond) & (beyond <= points[-1])
        if (is_listed | (masses < weights.max(0) - depth)).all():
            return points, weights
        if count == _NEAR_THE_END and (abs((peak := _lattice_peak(weighed, anchor, shape)) - anchor) > count).any():
            _require_smooth(weighed(peak + _spread(np.arange(-16.0, 17.0), shape)))
            centre, first_share = peak, 0.5
        count *= 4
    raise ValueError("a sum over a discrete law diverges, or has too many values to enumerate")


def _lattice_peak(weighed: Callable[[Array], Array], anchor: Array, shape: tuple[int, ...]) -> Array:
    """The whole number of the greatest weight, on finer and finer grids."""
    steps = np.unique(np.rint(np.geomspace(1, 1e15, 256)))
    grid = anchor + _spread(np.concatenate([-steps[::-1], [0], steps]), shape)
    for _ in range(18):
        best = weighed(grid).argmax(0)
        peak = _pick(grid, best)
        reach = np.maximum(
            peak - _pick(grid, np.maximum(best - 1, 0)), _pick(grid, np.minimum(best + 1, len(grid) - 1)) - peak
        )
        grid = peak + np.ceil(reach / 8) * _spread(np.arange(-8.0, 9.0), shape)
    return peak


def _require_smooth(logs: Array) -> None:
    """Far from 0 a kernel's terms may be large. The fourth differences of its values then show their rounding."""
    differences = np.nan_to_num(abs(np.diff(logs, 4, axis=0)), posinf=0)
    falls = np.nan_to_num(logs.max(0) - logs.min(0))
    if (np.median(differences, 0) > 1e-6 + 1e-12 * falls).any():
        raise ValueError("a sum over a discrete law could not be computed: rounding hides the shape of its terms")


_NODES = (1 - np.cos(np.pi * np.arange(17) / 16)) / 2  # on a panel from 0 to 1


_HALVED_ENDS = np.array([0.5, *[1.0] * 15, 0.5])


_TO_CHEBYSHEV = np.cos(np.outer(range(17), range(16, -1, -1)) * np.pi / 16) * np.outer(_HALVED_ENDS, _HALVED_ENDS) / 8


_WEIGHTS = 1 / (1 - np.arange(0, 17, 2) ** 2) @ _TO_CHEBYSHEV[::2]  # of Clenshaw and Curtis


_MOST_PANELS = 1024


_MOST_PANELS_OF_TWO = 64  # in each variable of a double integral, whose cost is their product


class _Panels(NamedTuple):
    """Panels along a first axis. `logs` has the log integrand at each one's nodes, along a second axis."""

    left: Array
    width: Array
    logs: Array
    log_mass: Array
    log_error: Array
    log_cliff: Array  # the highest value that stands next to an unknown one

    def take(self, index: Array) -> _Panels:
        return _Panels(*(np.take_along_axis(part, index[:, None] if part is self.logs else index, 0) for part in self))


def _hidden_height(logs: Array) -> Array:
    """How high a concave peak between two nodes of each panel could be, by the secants on either side."""
    gaps = np.diff(_NODES).reshape(-1, *[1] * (logs.ndim - 2))
    slopes = np.diff(logs, axis=1) / gaps
    from_left, from_right = logs[:, 1:-1] + slopes[:, :-1] * gaps[1:], logs[:, 1:-1] - slopes[:, 1:] * gaps[:-1]
    inside = np.minimum(from_left[:, :-1], from_right[:, 1:])
    heights = np.concatenate([from_right[:, :1], inside, from_left[:, -1:]], 1)
    return np.where(np.isfinite(heights), heights, -np.inf).max(1)


def _measured(function: Callable[[Array], Array], left: Array, width: Array, noise: Array, wary: bool) -> _Panels:
    """Panels of a log function. If `wary`, room for a peak between the nodes counts as error."""
    offsets = left[:, None] + width[:, None] * _spread(_NODES, left.shape[1:])
    logs = function(offsets.reshape(len(left) * len(_NODES), *left.shape[1:])).reshape(offsets.shape)
    cliff, unknown = np.full(left.shape, -np.inf), np.isnan(logs)
    if unknown.any():
        logs = np.fmax(logs, -np.inf)
        cliff = np.where(unknown[:, 1:] != unknown[:, :-1], np.maximum(logs[:, 1:], logs[:, :-1]), -np.inf).max(1)
    top = logs.max(1)
    values = np.exp(logs - np.where(top > -np.inf, top, 0)[:, None])
    mean, *last = np.tensordot([_WEIGHTS, *_TO_CHEBYSHEV[-2:]], values, (1, 1))
    log_error = top + np.log(np.maximum(abs(last[0]) + abs(last[1]) - 2 * noise, 0))
    if wary:
        hidden = _hidden_height(logs)
        log_error = np.where(hidden > top + 2 + 20 * noise + 1e-9 * abs(top), hidden, log_error)
    return _Panels(left, width, logs, top + np.log(mean * width), log_error + np.log(width), cliff)


def _first_edges(integrand: _Integrand, rungs: Array, depth: Array) -> tuple[Array, Array, bool]:
    """The edges of the first panels; where the integral diverges; and whether there may be several peaks.

    On each side the panels widen from the peak to the first rung beyond which the mass lies `depth` below the most.
    """
    steps = integrand.ladder[1]
    masses = rungs + np.log(steps)
    rises = rungs[:, 1:] > rungs[:, :-1] + 0.01 + 10 * integrand.noise + 1e-9 * abs(rungs[:, 1:])
    counts = masses >= masses.max((0, 1)) - depth
    diverges = (masses[:, -1] > masses.max((0, 1)) - 25).any(0)
    counts[:, 1:] |= rises & (masses[:, 1:] > masses[:, :-1] + 1e-9 * abs(masses[:, 1:]))
    shares = _spread(np.linspace(0, 1, 6 if integrand.inner else 9)[1:], integrand.shape)
    edges = [np.zeros((1, *integrand.shape)), integrand.landmarks]
    for way, side in zip((-1, 1), counts, strict=True):
        beyond = np.where(side.any(0), len(steps) - side[::-1].argmax(0), 0)
        reach = _pick(steps, np.minimum(beyond, len(steps) - 1))
        edges.append(way * integrand.scale * np.sinh(shares * np.arcsinh(reach / integrand.scale)))
    return np.sort(np.concatenate(edges), 0), diverges, bool(len(integrand.landmarks) or rises.any())


def _tolerances(panels: _Panels, total: Array, tail: Array, upper: bool) -> Array:
    """The log of the error that each panel may have. Those in the `tail` are measured against that tail's mass."""
    if np.all(tail == 1):
        return total - 18
    order = np.argsort(-panels.left if upper else panels.left, 0)
    shares = np.exp(np.take_along_axis(panels.log_mass, order, 0) - total)
    before = np.concatenate([np.zeros_like(shares[:1]), shares[:-1].cumsum(0)])
    return total - 21 + np.log(tail) * (np.take_along_axis(before, np.argsort(order, 0), 0) <= 2 * tail)


def _integrated(
    integrand: _Integrand,
    log_factor: Callable[[Array], Array] | None = None,
    tail: Array = 1,
    upper: bool = False,
    finer: float = 0,
) -> tuple[_Panels, Array]:
    """Panels that resolve the integrand, times a factor in the offset if one is given; and their log mass.

    That is NaN where the integral diverges or was not resolved. The lower or `upper` `tail` is resolved on its own.
    The log of the tolerance is lowered by `finer`, as far as rounding lets it.
    """

    def function(offsets: Array) -> Array:
        return integrand(offsets) + log_factor(offsets) if log_factor else integrand(offsets)

    def measured(left: Array, width: Array) -> _Panels:
        noise = np.maximum(integrand.noise_at(left), integrand.noise_at(left + width))
        return _measured(function, left, width, noise, wary)

    rungs = integrand.rungs
    if log_factor:
        rungs = np.fmax(rungs + np.stack([log_factor(side) for side in integrand.ladder]), -np.inf)
    edges, failed, wary = _first_edges(integrand, rungs, 30 + finer - np.log(tail))
    panels, rounds = measured(edges[:-1], np.diff(edges, axis=0)), 16 if integrand.inner else 64
    while True:
        total = _log_sum(panels.log_mass)
        at_cliff = panels.log_cliff >= panels.logs.max((0, 1)) - 25 + np.log(tail)
        failed = failed | ~np.isfinite(total) | (at_cliff & (panels.width < np.minimum(integrand.scale, 1))).any(0)
        errors = np.maximum(panels.log_error, panels.log_mass - 24 - finer)  # a tail must not be a sliver of its panel
        excess = np.where(at_cliff, np.inf, errors + finer - _tolerances(panels, total, tail, upper))
        excess = np.where(failed, -np.inf, excess)
        count = int((excess > 0).sum(0).max(initial=0))
        if not (count and rounds) or len(excess) > (_MOST_PANELS_OF_TWO if integrand.is_double else _MOST_PANELS):
            return panels, np.where(failed | (_log_sum(excess) > 4 + finer), np.nan, total)
        order = np.argsort(-excess, 0)
        worst, kept, rounds = panels.take(order[:count]), panels.take(order[count:]), rounds - 1
        half = worst.width / 2
        halves = measured(np.concatenate([worst.left, worst.left + half]), np.concatenate([half, half]))
        panels = _Panels(*map(np.concatenate, zip(kept, halves, strict=True)))


def _converged(what: str, total: Array) -> Array:
    if np.isnan(total).any():
        raise ValueError(f"{what} could not be computed: its integral diverges, or is too irregular")
    return total


def _resolved(what: str, integrand: _Smoothed, **options: Array) -> tuple[_Panels, Array]:
    """`_integrated`, for a ratio of integrals. It raises unless the result is right to the quadrature's accuracy."""
    panels, total = _integrated(integrand, **options)
    shares = np.exp(panels.log_mass - _converged(what, total))
    if ((shares * integrand.noise_at(panels.left + panels.width / 2)).sum(0) > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError(f"{what} could not be computed: rounding hides the shape of the density at these parameters")
    return panels, total


def _log_integral(kernel: Callable[..., Array], low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel).

    Where an `inner` integral fails it is NaN, and the outer one raises if that is where it has mass.
    """
    integrand = _Integrand(kernel, low, high, inner)
    total = _integrated(integrand)[1] + integrand.top
    if inner:
        return total
    if (integrand.noise > 1e-6 * np.maximum(abs(total), 1)).any():
        raise ValueError("a normalising constant could not be computed: the terms of its integrand cancel")
    return _converged("a normalising constant", total)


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


def _cells_of(table: Array) -> Array:
    """A number for each member of the batch that stands after a table's first axis."""
    return np.arange(table[0].size).reshape(table.shape[1:])


def _looked_up(table: Array, index: Array, cells: Array) -> Array:
    """For each index and cell, the table's entry at that position on its first axis, in that member of its batch."""
    return table.reshape(len(table), table[0].size)[index, cells]


def _search(cumulative: Array, levels: Array, cells: Array) -> Array:
    """For each level, the first position at which its cell's column of `cumulative` reaches it."""
    shape, cumulative = np.broadcast_shapes(np.shape(levels), cells.shape), np.ascontiguousarray(cumulative)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = _looked_up(cumulative, middle, cells) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high


def _normalised(logs: Array) -> Array:
    """Probabilities along the first axis. Dividing, unlike subtracting a log total, makes them sum to 1."""
    top = logs.max(0)
    if not np.isfinite(top).all():
        raise ValueError("a discrete law has no value of finite, positive weight at these parameter values")
    weights = np.exp(logs - top)
    return weights / weights.sum(0)


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self, power: int = 0, depth: float = 25.0) -> tuple[Array, Array]:
        """The values that count for the moment of this power, and their probabilities."""
        kernel, low, high, *among = self.parameters
        points, logs = _lattice(kernel, low, high, among[0] if among else None, power, depth)
        return points, _normalised(logs)

    def mean(self) -> Array:
        points, weights = self._weighted(1, 20.0)
        return (weights * points).sum(0)

    def variance(self) -> Array:
        points, weights = self._weighted(2, 20.0)
        offsets = points - _pick(points, weights.argmax(0))
        return (weights * (offsets - (weights * offsets).sum(0)) ** 2).sum(0)

    def quantile(self, level: _Level) -> Array:
        points, weights = self._weighted(0, 20.0 - np.log(min(level)))
        if level.below < level.above:
            return _pick(points, (weights.cumsum(0) < level.below * (1 - 1e-14)).sum(0))
        return _pick(points, (weights[:0:-1].cumsum(0) > level.above * (1 + 1e-14)).sum(0))

    def _by_table(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        points, weights = self._weighted(0, 20.0)
        cumulative, cells = weights.cumsum(0), _cells_of(weights)
        return _looked_up(points, _search(cumulative / cumulative[-1], 1 - rng.random(shape), cells), cells)

    def _by_prefixes(self, rng: np.random.Generator, shape: tuple[int, ...], count: int) -> Array:
        """Draws from one running sum of the weights, for members of the batch that differ only in where they end."""
        kernel, low, high = self.parameters
        points = low + _spread(np.arange(count, dtype=float), np.shape(kernel(low + np.zeros(1))) or (1,))
        cumulative = np.logaddexp.accumulate(np.fmax(kernel(points) + 0 * points, -np.inf))
        cells = _cells_of(cumulative)
        total = _looked_up(cumulative, np.asarray(high - low, np.intp), cells)
        draws = low + _search(cumulative, total - rng.standard_exponential(shape), cells)
        return np.where(np.isfinite(total) & (high >= low), draws, np.nan)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        if among or low is None or high is None:
            return self._by_table(rng, shape)
        count, kernels = int(np.max(high - low, initial=0)) + 1, kernel(low + np.zeros(1))
        if count * np.broadcast(kernels, low, high).size < 1 << 22:
            return self._by_table(rng, shape)
        if np.size(low) == 1 and count * np.size(kernels) <= _MOST_VALUES:
            return self._by_prefixes(rng, shape, count)
        if count > _MOST_VALUES:
            raise ValueError("a discrete law has too many values to enumerate")
        draws, best = np.full(shape, np.nan), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Geometric(_Enumerated):
    """A law on a range whose consecutive terms are in one ratio. The log of that ratio is given first."""

    def __init__(self, log_ratio: Array, *parameters: Array) -> None:
        self.log_ratio, self.parameters = log_ratio, parameters

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        decay = np.minimum(-abs(self.log_ratio), -1e-100)
        steps = np.floor(np.log1p(rng.random(shape) * np.expm1(decay * (high - low + 1))) / decay)
        steps = np.minimum(steps, high - low)
        return np.where(self.log_ratio > 0, high - steps, low + steps)


def _panel_inverse(values: Array, shares: Array) -> Array:
    """Where on a panel from 0 to 1 the interpolant of `values` has gathered these shares of its mass.

    Newton's method is kept inside a bracket, and bisects where it would leave it.
    """
    chebyshev = np.polynomial.chebyshev
    density = np.tensordot(_TO_CHEBYSHEV, values, 1)
    gathered = chebyshev.chebint(density, lbnd=-1)
    wanted = shares * gathered.sum(0)
    x, low, high = 2 * shares - 1, np.full(shares.shape, -1.0), np.ones(shares.shape)
    for _ in range(60):
        excess = chebyshev.chebval(x, gathered, tensor=False) - wanted
        low, high = np.where(excess < 0, x, low), np.where(excess < 0, high, x)
        step = excess / chebyshev.chebval(x, density, tensor=False)
        found = (abs(step) < 1e-11) | (high - low < 1e-11)
        if found.all():
            break
        x = np.where(found, x, np.where((low < x - step) & (x - step < high), x - step, (low + high) / 2))
    return (x + 1) / 2


def _inverse_offsets(panels: _Panels, tails: Array, upper: bool, cells: Array) -> Array:
    """The offsets below which, or if `upper` above which, these shares of the mass lie."""
    panels = panels.take(np.argsort(-panels.left if upper else panels.left, 0))
    masses = _normalised(panels.log_mass)
    before = np.concatenate([np.zeros_like(masses[:1]), masses[:-1].cumsum(0)])
    cumulative = before + masses
    index = _search(cumulative / cumulative[-1], tails, cells)
    shares = np.clip((tails - _looked_up(before, index, cells)) / _looked_up(masses, index, cells), 0, 1)
    values = np.moveaxis(np.exp(panels.logs - panels.logs.max(1, keepdims=True)), 1, 0)[:: -1 if upper else 1]
    within = _panel_inverse(np.array([_looked_up(node, index, cells) for node in values]), shares)
    return _looked_up(panels.left, index, cells) + _looked_up(panels.width, index, cells) * (
        1 - within if upper else within
    )


class _Numeric(_Law):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support.

    Moments are taken about the peak, so that a narrow law far from 0 keeps its digits.
    """

    @cached_property
    def _integrand(self) -> _Smoothed:
        return _Smoothed(*self.parameters)

    @cached_property
    def _normalising(self) -> tuple[_Panels, Array]:
        return _resolved("a normalising constant", self._integrand)

    def _point(self, t: Array) -> Array:
        return _chart(t, *self.parameters[1:])[0]

    def _about_peak(self, what: str, power: int, finer: float = 0) -> Array:
        """The mean of (y - peak)^power."""

        def log_factor(offsets: Array) -> Array:
            return power * _log_distance(self._integrand.peak, offsets, *self.parameters[1:])

        log_mass = _resolved(what, self._integrand, finer=finer)[1] if finer else self._normalising[1]
        panels = _resolved(what, self._integrand, log_factor=log_factor, finer=finer)[0]
        return (np.where(panels.left < 0, -1, 1) ** power * np.exp(panels.log_mass - log_mass)).sum(0)

    def mean(self) -> Array:
        """Where the support has both signs, the two sides may cancel, and so each needs more digits."""
        _, low, high = self.parameters
        is_signed = np.any(low is None or low < 0) and np.any(high is None or high > 0)
        return self._point(self._integrand.peak) + self._about_peak("a mean", 1, finer=10 if is_signed else 0)

    def variance(self) -> Array:
        return self._about_peak("a variance", 2) - self._about_peak("a mean", 1) ** 2

    def quantile(self, level: _Level) -> Array:
        tail, upper = level.tail, bool(np.any(level.above < level.below))
        panels = _resolved("a quantile", self._integrand, tail=tail, upper=upper)[0]
        return self._point(self._integrand.peak + _inverse_offsets(panels, tail, upper, _cells_of(panels.left)))

    def _on_line(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        panels = self._normalising[0]
        cells = _cells_of(panels.left) if cells is None else cells
        return self._integrand.peak.ravel()[cells] + _inverse_offsets(panels, 1 - rng.random(shape), False, cells)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...], cells: Array = None) -> Array:
        """`cells` may say from which member of the batch each draw comes."""
        _, low, high = self.parameters
        draws = self._point(self._on_line(rng, shape, cells))
        return _inside(draws, -np.inf if low is None else low, np.inf if high is None else high)

    def log_sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        _, low, high = self.parameters
        t = self._on_line(rng, shape)
        return np.logaddexp(np.log(low), t if high is None else np.log(high - low) - np.logaddexp(0, -t))
