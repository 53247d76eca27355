# Written by `workbench generate`. Change the model, not this file.
"""Gamma observations of unknown shape and rate, with a prior that has no closed constant.  The prior counts k
observations with the sum q, and the sum of logarithms s. It is proper where their arithmetic mean exceeds their
geometric mean.

    likelihood(x) = rate**shape*x**(shape - 1)*exp(-rate*x)/gamma(shape)
    prior(shape, rate) is proportional to rate**(k*shape)*exp(-q*rate + s*shape)/gamma(shape)**k

After n observations:
    k -> k + n
    s -> s + Sum(log(x^(r)), (r, 1, n))
    q -> q + Sum(x^(r), (r, 1, n))

Arguments:
    x: the observations of x: shape (n,)
    k: hyperparameter; scalar, in (0, inf)
    s: hyperparameter; scalar, in (-inf, inf)
    q: hyperparameter; scalar, in (k*exp(s/k), inf)
    weights: how often each row was seen

Proved: likelihood.normalized, likelihood.projective, prior.normalized, prior.projective, update.conjugate,
update.projective, projectors.compose, limit.marginals, limit.exists, statistic.sufficient, statistic.projective,
posterior.commutes, censored.commutes, limit.statistic, limit.sufficient, limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, whatever np.asarray reads
Floats = NDArray[np.float64]

DIGEST = "c73085455145863431dbd56c8beab4dce3fc59a090f00611f3189a9b27d229dd"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "gamma_shape_and_rate",
    "identity": "6f30db4c687fa76800f5d878f7dfe29dd5857f92fa2023a6a5e591ed56970f35",
    "system": "None",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "x": {"role": "observed", "shape": "scalar", "start": 1, "coding": "values"},
        "shape": {"role": "latent", "shape": "scalar", "start": 1},
        "rate": {"role": "latent", "shape": "scalar", "start": 1},
        "k": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "s": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "q": {"role": "hyperparameter", "shape": "scalar", "start": 1},
    },
    "structure": {"kind": "shared"},
    "claims": {
        "likelihood.normalized": "proved",
        "likelihood.projective": "proved",
        "prior.normalized": "proved",
        "prior.projective": "proved",
        "update.conjugate": "proved",
        "update.projective": "proved",
        "projectors.compose": "proved",
        "limit.marginals": "proved",
        "limit.exists": "proved",
        "statistic.sufficient": "proved",
        "statistic.projective": "proved",
        "posterior.commutes": "proved",
        "censored.commutes": "proved",
        "limit.statistic": "proved",
        "limit.sufficient": "proved",
        "limit.conjugate": "proved",
    },
    "unavailable": {
        "project": "the model has no index system",
        "project_data": "the model has no index system",
        "project_size": "the model has no index system",
        "_marginals": "the marginal law of rate has no closed form",
        "mean": "the marginal law of rate has no closed form",
        "variance": "the marginal law of rate has no closed form",
        "quantile": "the marginal law of rate has no closed form",
        "distributions": "the marginal law of rate has no closed form",
    },
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    k: float
    s: float
    q: float


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    shape: Array
    rate: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total_x: Array
    total_x_2: Array


def update(x: Array, /, *, k: Array, s: Array, q: Array, weights: Array = None) -> Hyperparameters:
    """The posterior's hyperparameters."""
    statistic = _summarise(x, False, weights=weights)
    return update_from(statistic, k=k, s=s, q=q)


def log_evidence(x: Array, /, *, k: Array, s: Array, q: Array, weights: Array = None) -> float:
    """The log probability or density of all the observations, with the parameter integrated out."""
    statistic = _summarise(x, True, weights=weights)
    return log_evidence_from(statistic, k=k, s=s, q=q)


@np.errstate(all="ignore")
def log_predictive(x: Array, /, *, k: Array, s: Array, q: Array) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 0)
    k = _scalar("k", k, above=0)
    s = _scalar("s", s)
    q = _scalar("q", q, above=k * np.exp(s / k))
    t3 = np.log(q)

    def kernel(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
        t1 = scipy.special.gammaln(shape_value)
        t2 = shape_value * k + 1
        return shape_value * s - k * t1 + scipy.special.gammaln(t2) - t3 * t2

    t4 = -_log_integral(kernel, 0, None)
    t6 = k + 1

    def log_density(rows: _Rows, x: Array) -> Array:
        x = _check("x", x, rows.first, 1, above=0)
        x_values = _float(x)
        t5 = np.log(x_values)
        t9 = s + t5
        t10 = np.log(q + x_values)

        def kernel2(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
            t7 = shape_value * t6 + 1
            t8 = scipy.special.gammaln(shape_value)
            return scipy.special.gammaln(t7) - t8 * t6 + shape_value * t9 - t7 * t10

        return t4 - t5 + _log_integral(kernel2, 0, None)

    return _each(log_density, x, width=300.0)


def statistic(x: Array, /, *, weights: Array = None) -> Statistic:
    """All that `update_from` and `log_evidence_from` need of the observations."""
    return _summarise(x, True, weights=weights)


@np.errstate(all="ignore")
def merge(*statistics: Statistic) -> Statistic:
    """The statistic of several samples together."""
    columns = _columns(statistics, DIGEST)
    return Statistic(
        DIGEST, columns[1][0], _merged(np.add, columns[2]), _merged(np.add, columns[3]), _merged(np.add, columns[4])
    )


@np.errstate(all="ignore")
def update_from(statistic: Statistic, /, *, k: Array, s: Array, q: Array) -> Hyperparameters:
    """`update`, from a statistic."""
    _own(statistic, DIGEST)
    k = _scalar("k", k, above=0)
    s = _scalar("s", s)
    q = _scalar("q", q, above=k * np.exp(s / k))
    if statistic.n == 0:
        return _unchanged(Hyperparameters, k, s, q)
    return Hyperparameters(
        k=_as_scalar("k", statistic.n + k),
        s=_as_scalar("s", s + statistic.total_x),
        q=_as_scalar("q", q + statistic.total_x_2),
    )


@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, k: Array, s: Array, q: Array) -> float:
    """`log_evidence`, from a statistic."""
    _own(statistic, DIGEST)
    k = _scalar("k", k, above=0)
    s = _scalar("s", s)
    q = _scalar("q", q, above=k * np.exp(s / k))
    if statistic.n == 0:
        return 0.0
    t3 = np.log(q)

    def kernel(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
        t1 = scipy.special.gammaln(shape_value)
        t2 = shape_value * k + 1
        return shape_value * s - k * t1 + scipy.special.gammaln(t2) - t3 * t2

    k_new = statistic.n + k
    s_new = s + statistic.total_x
    t6 = np.log(q + statistic.total_x_2)

    def kernel2(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
        t4 = shape_value * k_new + 1
        t5 = scipy.special.gammaln(shape_value)
        return scipy.special.gammaln(t4) - t5 * k_new + shape_value * s_new - t4 * t6

    t7 = -_log_integral(kernel, 0, None) - statistic.total_x
    return _as_log(t7 + _log_integral(kernel2, 0, None), statistic)


@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, shape: Array, rate: Array) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 0)
    shape = _scalar("shape", shape, x.shape[0], above=0)
    rate = _scalar("rate", rate, x.shape[0], above=0)

    def log_density(rows: _Rows, x: Array, shape: Array, rate: Array) -> Array:
        x = _check("x", x, rows.first, 1, above=0)
        x_values = _float(x)
        t1 = -scipy.special.gammaln(shape) - rate * x_values + shape * np.log(rate)
        return t1 + np.log(x_values) * (shape - 1)

    return _each(log_density, x, shape, rate)


@np.errstate(all="ignore")
def log_prior(*, shape: Array, rate: Array, k: Array, s: Array, q: Array) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    k = _scalar("k", k, above=0)
    s = _scalar("s", s)
    q = _scalar("q", q, above=k * np.exp(s / k))
    shape = _scalar("shape", shape, -1, above=0)
    rate = _scalar("rate", rate, -1, above=0)
    t2 = np.log(q)

    def kernel(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
        t1 = shape_value * k + 1
        t3 = shape_value * s - k * scipy.special.gammaln(shape_value) + scipy.special.gammaln(t1)
        return t3 - t2 * t1

    t4 = -_log_integral(kernel, 0, None) - q * rate + s * shape
    return _per_draw(t4 - k * scipy.special.gammaln(shape) + k * shape * np.log(rate), (shape, 1), (rate, 1))


def project(index: Any, /, *, k: Array, s: Array, q: Array) -> Hyperparameters:
    """The hyperparameters at a smaller index."""
    raise _unavailable("project")


def project_data(x: Array, index: Any, /) -> Array:
    """The observations at a smaller index."""
    raise _unavailable("project_data")


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    raise _unavailable("project_size")


def mean(*, k: Array, s: Array, q: Array) -> Parameters:
    """The prior mean of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    raise _unavailable("mean")


def variance(*, k: Array, s: Array, q: Array) -> Parameters:
    """The prior variance of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    raise _unavailable("variance")


def quantile(level: float, /, *, k: Array, s: Array, q: Array) -> Parameters:
    """The prior quantile of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    raise _unavailable("quantile")


def distributions(*, k: Array, s: Array, q: Array) -> Parameters:
    """The law of each parameter as a scipy.stats object, or None where none fits.

    Give the posterior's hyperparameters to get the posterior's.
    """
    raise _unavailable("distributions")


def sample_prior(
    draws: int, /, *, k: Array, s: Array, q: Array, rng: np.random.Generator | int | None = None
) -> Parameters:
    """Parameters drawn from the prior, along a first axis."""
    draws = _whole("draws", draws, 0)
    shape, rate = _draw_parameters((draws,), k=k, s=s, q=q, rng=rng)
    return Parameters(shape[:, 0], rate[:, 0])


def sample_posterior(
    x: Array,
    draws: int,
    /,
    *,
    k: Array,
    s: Array,
    q: Array,
    weights: Array = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Parameters drawn given the data."""
    posterior_ = update(x, k=k, s=s, q=q, weights=weights)
    return sample_prior(draws, k=posterior_.k, s=posterior_.s, q=posterior_.q, rng=rng)


@np.errstate(all="ignore")
def sample_likelihood(
    draws: int, /, *, shape: Array, rate: Array, rng: np.random.Generator | int | None = None
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    shape = _scalar("shape", shape, draws, above=0)
    rate = _scalar("rate", rate, draws, above=0)
    return _draw_data((draws,), shape=shape, rate=rate, rng=rng)


@np.errstate(all="ignore")
def sample_predictive(
    draws: int, /, *, k: Array, s: Array, q: Array, n: int = 1, rng: np.random.Generator | int | None = None
) -> Array:
    """For each of `draws` parameters from the prior, `n` observations: the first two axes are (draws, n)."""
    draws = _whole("draws", draws, 0)
    n = _whole("n", n, 0)
    rng = np.random.default_rng(rng)
    shape, rate = _draw_parameters((draws, 1), k=k, s=s, q=q, rng=rng)
    return _draw_data((draws, n), shape=shape, rate=rate, rng=rng)


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, weights: Array = None) -> Statistic:
    x = _observations("x", x, 0)

    def summarise(rows: _Rows, x: Array) -> Statistic:
        x = _check("x", x, rows.first, 1, above=0)
        return Statistic(DIGEST, 1, rows.n, total_x=_total(np.log(_float(x)), rows), total_x_2=_total(x, rows))

    return _reduce(summarise, merge, weights, x)


def _marginals(*, k: Array, s: Array, q: Array) -> list[tuple[Any, tuple[int, ...]]]:
    raise _unavailable("_marginals")


@np.errstate(all="ignore")
def _draw_parameters(
    leading: tuple[int, ...], /, *, k: Array, s: Array, q: Array, rng: np.random.Generator | int | None = None
) -> tuple[Array, ...]:
    k = _scalar("k", k, above=0)
    s = _scalar("s", s)
    q = _scalar("q", q, above=k * np.exp(s / k))
    rng = np.random.default_rng(rng)

    def kernel(shape_value: Array, shape_gap_above: Array, shape_gap_below: Array) -> Array:
        t1 = k * shape_value

        def kernel2(rate_value: Array, rate_gap_above: Array, rate_gap_below: Array) -> Array:
            return _times(t1, np.log(rate_value)) - rate_value * q

        t2 = s * shape_value - k * scipy.special.gammaln(shape_value)
        return t2 + _log_integral(kernel2, 0, None, True)

    t3 = (*leading, 1)
    shape = _draw(_Numeric(kernel, 0, None), rng, t3, "shape")
    rate = _draw(_Gamma(k * shape + 1, q, 1), rng, t3, "rate")
    return (shape, rate)


def _draw_data(
    leading: tuple[int, ...], /, *, shape: Array, rate: Array, rng: np.random.Generator | int | None = None
) -> Array:
    rng = np.random.default_rng(rng)
    x = _draw(_Gamma(shape, rate, 1), rng, (*leading, 1), "x")
    return x[..., 0]


def _unavailable(function: str) -> NotImplementedError:
    return NotImplementedError(f"{MODEL['name']} has no {function}: {MODEL['unavailable'][function]}")


# The routines below are the same in every generated module that needs them.


_EXACT = {1: 1 << 7, 2: 1 << 15, 4: 1 << 31, 8: 1 << 40}  # by bytes: below this, not negative, and safe to add up


_FEW = 256  # for so few entries, argmax is done before max has started


_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


_FLOAT = np.dtype(np.float64)


def _entry(name: str, index: Any, first: int = 0) -> str:
    positions = [int(position) + (first if axis == 0 else 0) for axis, position in enumerate(index)]
    return f"{name}{positions}" if positions else name


def _array(name: str, value: Array) -> Array:
    """The value as an array of numbers, copied only if it must be."""
    if type(value) is np.ndarray and value.dtype.kind in "fiub" and value.dtype.isnative:
        return value
    if any(hasattr(kind, "filled") for kind in set(map(type, value if type(value) in (list, tuple) else [value]))):
        value = np.ma.array(value, float).filled(np.nan)  # a masked entry is missing, also in a list of rows
    try:
        array = np.asarray(value)
    except ValueError:
        lengths = [np.size(row) for row in value]
        row = next((row for row, length in enumerate(lengths) if length != lengths[0]), 0)
        raise ValueError(f"{name}[{row}] has {lengths[row]} entries, but {name}[0] has {lengths[0]}") from None
    if array.dtype.kind in "fiub":
        return array if array.dtype.isnative else array.astype(float)
    entries = np.asarray(value, object)
    for index, entry in np.ndenumerate(entries):
        if array.dtype.kind in "mM" or isinstance(entry, str | bytes | complex) or not hasattr(entry, "__float__"):
            raise ValueError(f"{_entry(name, index)} is {entry!r}, which is not a real number")
    return entries.astype(float)


def _float(values: Array) -> Array:
    return np.asarray(values, np.float64)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def _refuse(name: str, values: Array, good: Array, first: int, axes: int, demand: str, end: Array = None) -> None:
    index = np.unravel_index(np.argmin(good), np.shape(good))
    value = np.broadcast_to(values, np.shape(good))[index].item()
    limit = "" if end is None else f" {np.broadcast_to(end, np.shape(good))[index]:.15g}"
    raise ValueError(f"{_entry(name, index[:axes], first)} is {value!r}, but must be {demand}{limit}")


def _unsigned_max(values: Array) -> int:
    """Read as unsigned, a negative number is huge: one pass bounds both sides."""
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


def _scalar(name: str, value: Array, rows: int | None = None, **domain: Any) -> Array:
    """One number or, if `rows` is given, one for each row (-1: any number of rows)."""
    if isinstance(value, (float, int)) and len(domain) == ("above" in domain):  # the usual case, without an array
        end = domain.get("above", -math.inf)
        if isinstance(end, (float, int)) and end < value < 1e308:
            return np.float64(value)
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


def _reduce(summarise: Callable, merge: Callable, weights: Array, *arrays: Array, width: float = 1) -> Any:
    parts: list[Any] = []
    for block in _blocks(weights, arrays, width):
        parts.append(summarise(*block))
        if len(parts) == 32:
            parts = [merge(*parts)]
    return merge(*parts) if len(parts) > 1 else parts[0]


def _each(formula: Callable, *arrays: Array, width: float = 1) -> Array:
    """One number for each observation."""
    result = np.empty((len(arrays[0]), 1))
    if arrays[0].size * width <= 4096:
        result[:] = formula(_ALL_ROWS, *arrays)
        return result[:, 0]
    for rows, *parts in _blocks(
        None, arrays, 16 * width * (1 if arrays[0].dtype.kind == "f" else 8 / arrays[0].itemsize)
    ):
        result[rows.first : rows.first + rows.length] = formula(rows, *parts)
    return result[:, 0]


def _total(values: Array, rows: _Rows) -> Array:
    if np.ndim(values) < 2:  # the same in every row
        return rows.n * values
    if rows.weights is not None:
        seen = slice(None) if rows.weights.all() else rows.weights > 0
        return np.tensordot(rows.weights[seen], values[seen], 1)
    if values.dtype.kind == "b":
        return _count_true(values)
    wide = np.float64 if values.dtype.kind == "f" else np.int64
    if values.size == len(values):
        return np.array(np.einsum("i->", values.ravel(), dtype=wide, casting="unsafe"), float, ndmin=values.ndim - 1)
    if len(values) >= 4096 and values.flags.c_contiguous:  # NumPy adds long rows faster than short ones
        even = len(values) - len(values) % 64
        folded = values[:even].reshape(-1, 64, *values.shape[1:]).sum(0, dtype=wide)
        return _float(folded.sum(0) + values[even:].sum(0, dtype=wide))
    return _float(np.einsum("i...->...", values, dtype=wide, casting="unsafe"))


def _count_true(flags: Array) -> Array:
    """Column sums of booleans. Up to 255 long rows are added as bytes at a time, which cannot overflow."""
    count, width = flags.shape
    if flags.flags.f_contiguous and count > 16 * width:
        return _float([np.count_nonzero(column) for column in flags.T])
    fold = count // 255 + 1
    even = count - count % fold
    folded = flags[:even].view(np.uint8).reshape(even // fold, fold * width).sum(0, dtype=np.uint8)
    return _float(folded.reshape(fold, width).sum(0) + flags[even:].sum(0))


def _merged(combine: Callable, parts: tuple[Any, ...]) -> Array:
    result = parts[0]
    for part in () if result is None else parts[1:]:
        result = combine(result, part)
    return result


def _columns(statistics: tuple[Any, ...], digest: str) -> list[tuple[Any, ...]]:
    """The statistics, field by field. Each starts with its model's digest and its size."""
    if not statistics or any(
        not isinstance(statistic, tuple) or statistic[:1] != (digest,) for statistic in statistics
    ):
        raise ValueError("merge takes one or more statistics of this model")
    columns = list(zip(*statistics, strict=True))
    if len(set(columns[1])) > 1:
        raise ValueError(f"the statistics have different numbers of coordinates: {sorted(set(columns[1]))}")
    return columns


def _own(statistic: Any, digest: str) -> int:
    """The size of a statistic, which must be this model's."""
    if not (isinstance(statistic, tuple) and getattr(statistic, "model", None) == digest):
        raise ValueError("expected a Statistic of this model, from `statistic` or `merge`")
    return statistic[1]


def _times(factor: Array, logarithm: Array) -> Array:
    """A product in which 0 * log(0) is 0."""
    return np.where(factor == 0, 0.0, factor * logarithm)


_NEGLIGIBLE = 40.0  # how far below its peak a log kernel no longer counts


_FAR = 30.0  # on the line: from here on, a kernel's terms may be so large that their sum is rounding


_FARTHEST = 600.0  # the log of the largest gap to an end, and minus that of the least


_AT_ONCE = 4096  # values of a kernel


def _chart(t: Array, low: Array, high: Array) -> tuple[Array, ...]:
    """An increasing map from the line onto (low, high): the point, its gaps to high and low, and the log slope."""
    if low is None and high is None:
        return t, np.inf, np.inf, 0 * t
    t = np.clip(t, -_FARTHEST, _FARTHEST)
    if low is None or high is None:
        gap = np.exp(-t if low is None else t)
        return (high - gap, gap, np.inf, -t) if low is None else (low + gap, np.inf, gap, t)
    above, below = ((high - low) * np.exp(-np.logaddexp(0, sign * t)) for sign in (1, -1))
    return np.where(t < 0, low + below, high - above), above, below, np.log(above) + np.log(below / (high - low))


def _on_line(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand. Where a gap to an end would leave the floats, it goes on as the power that it falls by."""

    def at(t: Array) -> Array:
        *point, slope = _chart(t, low, high)
        return kernel(*point) + slope

    near = t if low is None and high is None else np.clip(t, -_FARTHEST, _FARTHEST)
    values = at(near)
    if (near != t).any():
        slope = (values - at(near * 0.99)) / (0.01 * _FARTHEST)
        values = np.where(near == t, values, np.where(slope < 0, values + slope * abs(t - near), -np.inf))
    return np.where(np.isfinite(values), values, -np.inf)


def _at_nodes(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The same for a few nodes at a time: an integral inside the kernel takes hundreds of its own for each."""
    step = max(_AT_ONCE // max(t[0].size, 1), 1)
    return np.concatenate([_on_line(kernel, t[first : first + step], low, high) for first in range(0, len(t), step)])


def _outwards(kernel: Callable, t: Array, low: Array, high: Array) -> Array:
    """The log integrand at nodes that lead outwards. Far out, what follows a very deep fall is rounding, and is 0."""
    values = _at_nodes(kernel, t, low, high)
    fallen = np.isfinite(values) & (values < np.maximum.accumulate(values) - 1e6)
    return np.where(np.logical_or.accumulate(fallen) & (abs(t) > _FAR), -np.inf, values)


def _spread(steps: Array, shape: tuple[int, ...]) -> Array:
    return steps.reshape(-1, *[1] * len(shape))


def _pick(array: Array, index: Array) -> Array:
    return np.take_along_axis(np.broadcast_to(array, (len(array), *index.shape)), index[None], 0)[0]


def _peak(kernel: Callable, low: Array, high: Array) -> tuple[Array, Array]:
    """Where the log integrand is greatest, and its value there; found when its neighbours are nearly as high."""
    shape = np.shape(_on_line(kernel, np.zeros(1), low, high))
    half = _spread(np.sinh(np.linspace(0, 24, 49)), shape) + np.zeros(shape)
    below, above = (_outwards(kernel, side, low, high) for side in (-half, half))
    grid, values = np.concatenate([-half[:0:-1], half]), np.concatenate([below[:0:-1], above])
    for _ in range(24):
        best = np.clip(values.argmax(0), 1, len(grid) - 2)
        peak, top, left, right = _pick(grid, best), _pick(values, best), _pick(grid, best - 1), _pick(grid, best + 1)
        if not (top - np.minimum(_pick(values, best - 1), _pick(values, best + 1)) > 0.5).any():
            break
        grid = left + (right - left) * _spread(np.linspace(0, 1, 17), shape)
        values = _at_nodes(kernel, grid, low, high)
    return peak, top


def _nodes(kernel: Callable, low: Array, high: Array, count: int) -> tuple[Array, Array]:
    """Nodes on the line and their log weights: the trapezoid rule after t = peak + scale * sinh(s)."""
    peak, top = _peak(kernel, low, high)
    steps = _spread(2.0 ** np.arange(-44, 24), peak.shape) * (1 + abs(peak))
    reach, scale = [], np.inf
    for sign in (-1, 1):
        drop = top - _outwards(kernel, peak + sign * steps, low, high)
        scale = np.minimum(scale, _pick(steps, (drop > 0.5).argmax(0)))
        last = len(steps) - (drop[::-1] < _NEGLIGIBLE).argmax(0)
        reach.append(_pick(steps, np.minimum(last, len(steps) - 1)))
    start, stop = -np.arcsinh(reach[0] / scale), np.arcsinh(reach[1] / scale)
    s = start + (stop - start) * _spread(np.linspace(0, 1, count), peak.shape)
    t = peak + scale * np.sinh(s)
    return t, _at_nodes(kernel, t, low, high) + np.log(scale * np.cosh(s) * (stop - start) / (count - 1))


def _log_sum(logs: Array) -> Array:
    top = np.nan_to_num(logs.max(0), neginf=0)
    return top + np.log(np.exp(logs - top).sum(0))


def _beyond(kernel: Callable, t: Array, weights: Array, low: Array, high: Array) -> Array:
    """About the log of what is left out before the first node that counts. Far out, an edge may be the floats' own."""
    first = np.isfinite(weights).argmax(0)
    edge = _pick(t, first)
    return np.where(abs(edge) > _FAR, _on_line(kernel, edge, low, high), _pick(weights, first))


def _log_integral(kernel: Callable, low: Array, high: Array, inner: bool = False) -> Array:
    """The log of the integral of exp(kernel). An `inner` integral leaves the test of convergence to the outer one."""
    for count in (257, 1025, 4097):
        t, weights = _nodes(kernel, low, high, count)
        total = _log_sum(weights)
        if inner:
            return total
        error = abs(_log_sum(weights[::2]) + np.log(2) - total)
        ends = [_beyond(kernel, t[::way], weights[::way], low, high) for way in (1, -1)]
        resolved = abs(total) < 1e15  # beyond this, a peak may be no more than where the kernel overflows
        if (resolved & (error < 1e-7 + 1e-13 * abs(total)) & (np.maximum(*ends) < total - 16)).all():
            return total
    raise ValueError("a normalising constant could not be computed: its integral diverges, or is too irregular")


def _lattice(kernel: Callable, low: Array, high: Array, among: Array = None) -> tuple[Array, Array]:
    """The values of a discrete variable that carry its mass, and their log weights."""
    anchor = next((end for end in (low, high) if end is not None), 0.0)
    shape = np.broadcast_shapes(np.shape(kernel(anchor + np.zeros(1))), np.shape(low), np.shape(high))
    bounded = low is not None and high is not None
    count = int(np.max(high - low, initial=0)) + 1 if bounded else 64
    while count * np.prod(shape) <= 1 << 24:
        steps = np.arange(count, dtype=float).reshape(-1, *[1] * len(shape))
        points = anchor + (steps if low is not None else steps - (count // 2 if high is None else count - 1))
        if among is not None:
            points = np.reshape(among, (-1, *[1] * len(shape)))
        weights = np.broadcast_to(kernel(points), (len(points), *shape))
        weights = np.where(np.isnan(weights) | (points > high if bounded else False), -np.inf, weights)
        loose = [weights[way] for way, end in ((0, low), (-1, high)) if end is None]
        if all((end < weights.max(0) - _NEGLIGIBLE).all() for end in loose):
            return np.broadcast_to(points, weights.shape), weights
        count *= 4
    raise ValueError("a discrete law has too many values to enumerate")


_TINY = float(np.finfo(float).tiny)


class _Law:
    """A law whose summaries are those of its scipy.stats object."""

    def __init__(self, *parameters: Any) -> None:
        self.parameters = parameters

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """The scipy.stats object of loc + scale * y, with parameters of the given shape; None if none fits."""
        found = self.scipy()
        if found is None or np.any(scale < 0):
            return None
        name, shapes, own_loc, own_scale = found
        values = [*shapes, loc + scale * own_loc] + ([] if own_scale is None else [scale * own_scale])
        return getattr(scipy.stats, name)(*[np.broadcast_to(value, shape or 1).reshape(shape)[()] for value in values])

    def scipy(self) -> Any:
        """The family's name in scipy.stats, its shape parameters, location and scale."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        name, shapes, loc, scale = self.scipy()
        standard = getattr(getattr(scipy.stats, name), method)(*arguments, *shapes)  # SciPy takes no scale of 0
        scale = 1 if scale is None else scale
        return scale**2 * standard if method == "var" else loc + scale * standard

    def mean(self) -> Array:
        return self._ask("mean")

    def variance(self) -> Array:
        return self._ask("var")

    def quantile(self, level: float) -> Array:
        return self._ask("ppf", level)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.log(self.sample(rng, shape))

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return np.clip(np.exp(self.log_sample(rng, shape)), _TINY, 1 / _TINY)


def _log_gamma_draws(rng: Any, a: Array, shape: tuple[int, ...]) -> Array:
    """Logs of gamma draws, which stay exact where the draws themselves underflow."""
    return np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a


class _Gamma(_Law):
    """y**power is Gamma(a, rate). Parameters: a, rate, power."""

    def scipy(self) -> Any:
        a, rate, power = self.parameters
        if np.all(power == 1) or np.all(power == -1):
            return ("gamma", (a,), 0.0, 1 / rate) if np.all(power == 1) else ("invgamma", (a,), 0.0, rate)
        return "gengamma", (a, power), 0.0, rate ** (-1 / power)

    def mean(self) -> Array:
        """SciPy's gengamma gives a finite number where a moment diverges."""
        a, rate, power = self.parameters
        return np.where(a + 1 / power > 0, scipy.special.poch(a, 1 / power) / rate ** (1 / power), np.inf)

    def variance(self) -> Array:
        a, step = self.parameters[0], 1 / self.parameters[2]
        series = step**2 * scipy.special.zeta(2, a + step) + step**4 / 2 * scipy.special.zeta(4, a + step)
        ratio = scipy.special.poch(a + step, step) / scipy.special.poch(a, step)
        excess = np.where(a > 1e3 * abs(step), np.expm1(series), ratio - 1)
        return np.where(a + 2 * step > 0, self.mean() * excess * self.mean(), np.inf)

    def log_sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        a, rate, power = self.parameters
        return (_log_gamma_draws(rng, a, shape) - np.log(rate)) / power

    def log_moments(self) -> tuple[Array, Array]:
        a, rate, power = self.parameters
        return (scipy.special.digamma(a) - np.log(rate)) / power, scipy.special.polygamma(1, a) / power**2

    def log_quantile(self, level: float) -> Array:
        a, rate, power = self.parameters
        plain = np.log(np.where(power > 0, scipy.special.gammaincinv(a, level), scipy.special.gammainccinv(a, level)))
        tiny = (np.where(power > 0, np.log(level), np.log1p(-level)) + scipy.special.gammaln(a + 1)) / a
        return (np.where(plain > -600, plain, tiny) - np.log(rate)) / power

    def quantile(self, level: float) -> Array:
        return np.exp(self.log_quantile(level))


@np.errstate(all="ignore")
def _draw(law: Any, rng: Any, shape: tuple[int, ...], name: str, log: bool = False) -> Array:
    draws = law.log_sample(rng, shape) if log else law.sample(rng, shape)
    if not (draws < np.inf).all():
        raise ValueError(f"{name} cannot be drawn at these parameter values")
    return draws


def _search(cumulative: Array, levels: Array) -> tuple[Array, Callable]:
    """For each level, the first node at which `cumulative` reaches it; and a function that reads nodes there."""
    cells = np.arange(cumulative[0].size).reshape(cumulative.shape[1:])

    def read(array: Array, index: Array) -> Array:
        return array.reshape(len(array), cells.size)[index, cells]

    shape = np.broadcast_shapes(np.shape(levels), cells.shape)
    low, high = np.zeros(shape, np.intp), np.full(shape, len(cumulative) - 1)
    for _ in range(len(cumulative).bit_length()):
        middle = (low + high) // 2
        reached = read(cumulative, middle) >= levels
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high, read


class _Enumerated(_Law):
    """A discrete law, value by value. Parameters: log kernel, least and greatest value, and perhaps all values."""

    def _weighted(self) -> tuple[Array, Array]:
        points, logs = _lattice(*self.parameters)
        return points, np.exp(logs - _log_sum(logs))

    def _inverse(self, levels: Array) -> Array:
        points, weights = self._weighted()
        cumulative = weights.cumsum(0)
        index, read = _search(cumulative / cumulative[-1], levels)
        return read(points, index)

    def _ask(self, method: str, *arguments: Any) -> Array:
        if method == "ppf":
            return self._inverse(*arguments)
        points, weights = self._weighted()
        mean = np.where(weights > 0, weights * points, 0).sum(0)
        return mean if method == "mean" else np.where(weights > 0, weights * (points - mean) ** 2, 0).sum(0)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        kernel, low, high, *among = self.parameters
        count = 0 if among or low is None or high is None else int(np.max(high - low, initial=0)) + 1
        if count == 0 or count * np.size(kernel(low + np.zeros(1))) < 1 << 22:
            return self._inverse(1 - rng.random(shape))
        draws, best = np.zeros(shape), np.full(shape, -np.inf)
        for step in range(count):  # a table would be too large: keep the value that wins a race of exponentials
            score = kernel(low + np.full(1, step)) - np.log(rng.standard_exponential(shape))
            wins = (score > best) & (low + step <= high)
            draws, best = np.where(wins, low + step, draws), np.where(wins, score, best)
        return draws


class _Numeric(_Enumerated):
    """A continuous law, by quadrature. Parameters: log kernel, the ends of its support."""

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self._inverse(rng.random(shape))

    def _weighted(self) -> tuple[Array, Array]:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 1025)
        return _chart(t, low, high)[0], np.exp(logs - _log_sum(logs))

    def _ask(self, method: str, *arguments: Any) -> Array:
        kernel, low, high = self.parameters
        if method != "ppf":  # raises if the moment is infinite
            _log_integral(
                lambda y, *gaps: kernel(y, *gaps) + (1 + (method == "var")) * np.log(np.hypot(1, y)), low, high
            )
        return super()._ask(method, *arguments)

    def _inverse(self, levels: Array) -> Array:
        kernel, low, high = self.parameters
        t, logs = _nodes(kernel, low, high, 4097 if np.size(kernel(*np.zeros((3, 1)))) < 256 else 257)
        weights = np.exp(logs - _log_sum(logs))
        cumulative = weights.cumsum(0) - weights / 2
        index, read = _search(cumulative, levels)
        after = np.maximum(index, 1)
        below, above = read(cumulative, after - 1), read(cumulative, after)
        share = np.clip((levels - below) / np.maximum(above - below, _TINY), 0, 1)
        return _chart(read(t, after - 1) * (1 - share) + read(t, after) * share, low, high)[0]
