# Written by `workbench generate`. Change the model, not this file.
"""Poisson counts on the blocks of a partition, with a gamma process prior on the intensity.

    likelihood(x) = Product(exp(-theta[i])*theta[i]**x[i]/factorial(x[i]), (i, 1, d))
    prior(theta) = Product(b**a[i]*exp(-b*theta[i])*theta[i]**(a[i] - 1)/gamma(a[i]), (i, 1, d))

After n observations:
    a[i] -> a[i] + Sum(x^(r)[i], (r, 1, n))
    b -> b + n

Arguments:
    x: the observations of x: shape (n, size)
    a: hyperparameter; vector, in (0, inf)
    b: hyperparameter; scalar, in (0, inf)
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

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

DIGEST = "8d1763fe44ea8d93bf9a9081326fc0aa9a54f5710dd65ee46c8fef679b0679e3"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "gamma_poisson",
    "identity": "de7afa593e46526d38865b6c55266f5c5e043016f88a85337e87bed924d5d724",
    "system": "Partitions",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "x": {"role": "observed", "shape": "vector", "start": 1, "coding": "values", "additive": True},
        "theta": {"role": "latent", "shape": "vector", "start": 1, "additive": True},
        "a": {"role": "hyperparameter", "shape": "vector", "start": 1, "additive": True},
        "b": {"role": "hyperparameter", "shape": "scalar", "start": 1},
    },
    "structure": {"kind": "independent"},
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
    "unavailable": {},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    a: Floats
    b: float


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    theta: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total_x: Array
    total_x_2: Array = None


def update(x: Array, /, *, a: Array, b: Array, weights: Array = None, size: int | None = None) -> Hyperparameters:
    """The posterior's hyperparameters."""
    size = _size_or_none(size, ("a", a, 1))
    statistic = _summarise(x, False, weights=weights, size=size)
    return update_from(statistic, a=a, b=b)


def log_evidence(x: Array, /, *, a: Array, b: Array, weights: Array = None, size: int | None = None) -> float:
    """The log probability or density of all the observations, with the parameter integrated out."""
    size = _size_or_none(size, ("a", a, 1))
    statistic = _summarise(x, True, weights=weights, size=size)
    return log_evidence_from(statistic, a=a, b=b)


@np.errstate(all="ignore")
def log_predictive(x: Array, /, *, a: Array, b: Array, size: int | None = None) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("a", a, 1))
    x = _shaped("x", x, x.shape[0], size)
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    t1 = np.log(b)
    t2 = np.log1p(1 / b)

    def log_density(rows: _Rows, x: Array) -> Array:
        x = _check("x", x, rows.first, 2, at_least=0, whole=True)
        x_values = _float(x)
        t3 = _log_rising(a, x_values) - t1 * x_values - t2 * (a + x_values)
        return _sum(t3 - scipy.special.gammaln(1 + x_values))

    return _tabulated(log_density, x)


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


@np.errstate(all="ignore")
def update_from(statistic: Statistic, /, *, a: Array, b: Array) -> Hyperparameters:
    """`update`, from a statistic."""
    size = _own(statistic, DIGEST)
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return _unchanged(Hyperparameters, a, b)
    return Hyperparameters(a=_as_array("a", a + statistic.total_x, size), b=_as_scalar("b", statistic.n + b))


@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, a: Array, b: Array) -> float:
    """`log_evidence`, from a statistic."""
    size = _own(statistic, DIGEST)
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return 0.0
    t1 = _log_rising(a, statistic.total_x) - np.log(b) * statistic.total_x
    return _as_log(_sum(t1 - np.log1p(statistic.n / b) * (a + statistic.total_x) - statistic.total_x_2), statistic)


@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, theta: Array, size: int | None = None) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1), ("theta", theta, 1))
    x = _shaped("x", x, x.shape[0], size)
    theta = _vector("theta", theta, size, x.shape[0], above=0)

    def log_density(rows: _Rows, x: Array, theta: Array) -> Array:
        x = _check("x", x, rows.first, 2, at_least=0, whole=True)
        x_values = _float(x)
        return _sum(x_values * np.log(theta) - theta - scipy.special.gammaln(1 + x_values))

    return _tabulated(log_density, x, theta)


@np.errstate(all="ignore")
def log_prior(*, theta: Array, a: Array, b: Array, size: int | None = None) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    size = _size(size, ("a", a, 1), ("theta", theta, 1))
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    theta = _vector("theta", theta, size, -1, above=0)
    return _per_draw(_sum(a * np.log(b) - scipy.special.gammaln(a) - b * theta + (a - 1) * np.log(theta)), (theta, 1))


@np.errstate(all="ignore")
def project(index: Any, /, *, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is a list of groups of blocks, from 0, each of which becomes one block.
    """
    size = _size(size, ("a", a, 1))
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    projector = _Coarsening(index, size)
    return Hyperparameters(a=projector.vector(a), b=b)


@np.errstate(all="ignore")
def project_data(x: Array, index: Any, /, *, size: int | None = None) -> Array:
    """The observations at a smaller index.

    `index` is a list of groups of blocks, from 0, each of which becomes one block.
    """
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)
    rows = _ALL_ROWS
    x = _check("x", x, rows.first, 2, at_least=0, whole=True)
    projector = _Coarsening(index, size)
    return _integers("x", projector.vector(_float(x)))


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Coarsening(index, size)
    return projector.size


def mean(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior mean of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "mean"))


def variance(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior variance of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "variance"))


def quantile(level: float, /, *, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior quantile of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "quantile", _level(level)))


def distributions(*, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The law of each parameter as a scipy.stats object, or None where none fits.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(a=a, b=b, size=size), "frozen"))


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
    size = _size(size, ("a", a, 1))
    (theta,) = _draw_parameters((draws,), size, a=a, b=b, rng=rng, log=log)
    return Parameters(theta)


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
    size = _size(size, ("x", x, 1), ("a", a, 1))
    x = _shaped("x", x, x.shape[0], size)
    posterior_ = update(x, a=a, b=b, weights=weights, size=size)
    return sample_prior(draws, a=posterior_.a, b=posterior_.b, size=size, rng=rng)


@np.errstate(all="ignore")
def sample_likelihood(
    draws: int, /, *, theta: Array, size: int | None = None, rng: np.random.Generator | int | None = None
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    size = _size(size, ("theta", theta, 1))
    theta = _vector("theta", theta, size, draws, above=0)
    return _draw_data((draws,), size, theta=theta, rng=rng)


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
    size = _size(size, ("a", a, 1))
    rng = np.random.default_rng(rng)
    (theta,) = _draw_parameters((draws, 1), size, a=a, b=b, rng=rng)
    return _draw_data((draws, n), size, theta=theta, rng=rng)


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, weights: Array = None, size: int | None = None) -> Statistic:
    x = _observations("x", x, 1)
    size = _size(size, ("x", x, 1))
    x = _shaped("x", x, x.shape[0], size)

    def summarise(rows: _Rows, x: Array) -> Statistic:
        x = _check("x", x, rows.first, 2, at_least=0, whole=True)
        part = Statistic(DIGEST, size, rows.n, total_x=_total(x, rows))
        if not evidence:
            return part
        return part._replace(total_x_2=_total(scipy.special.gammaln(1 + _float(x)), rows))

    return _reduce(summarise, merge, weights, x)


@np.errstate(all="ignore")
def _marginals(*, a: Array, b: Array, size: int | None = None) -> list[tuple[Any, tuple[int, ...]]]:
    size = _size(size, ("a", a, 1))
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    theta_law = _Gamma(a, b, 1)
    return [(theta_law, (size,))]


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
    a = _vector("a", a, size, above=0)
    b = _scalar("b", b, above=0)
    rng = np.random.default_rng(rng)
    theta = _draw(_Gamma(a, b, 1), rng, (*leading, size), "theta", log)
    return (theta,)


def _draw_data(
    leading: tuple[int, ...], size: int, /, *, theta: Array, rng: np.random.Generator | int | None = None
) -> Array:
    rng = np.random.default_rng(rng)
    x = _draw(_Poisson(theta), rng, (*leading, size), "x")
    return _integers("x", x)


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


def _size_or_none(size: int | None, *arrays: tuple[str, Array, int]) -> int | None:
    """The number of coordinates: as given, or that of the first (name, array, start) that shows it."""
    if size is not None:
        return _whole("size", size, 1)
    for name, value, start in arrays:
        shape = _array(name, value).shape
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


def _vector(name: str, value: Array, length: int, rows: int | None = None, **domain: Any) -> Array:
    """`length` numbers, or one that stands for them all; if `rows` is given, perhaps that for each row."""
    array = value if type(value) is np.ndarray and value.dtype is _FLOAT else _float(_array(name, value))
    if array.shape == (length,):
        return _check(name, array, **domain)
    length = max(length, 0)
    if array.ndim == 0:
        array = np.full(length, array)
    elif array.ndim == 2 and rows in (-1, len(array)) and array.shape[1] in (1, length):
        array = np.broadcast_to(array, (len(array), length))
    elif array.shape != (length,):
        other = "" if rows is None else f" or ({'n' if rows < 0 else rows}, {length})"
        raise ValueError(f"{name} has shape {array.shape}, but must have shape ({length},){other}")
    return _check(name, array, **domain)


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


def _finite(name: str, values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError(f"the new value of {name} is not finite: the data are impossible, or too large for float64")
    return values


def _as_scalar(name: str, value: Array) -> float:
    number = float(np.asarray(value).item())
    return number if math.isfinite(number) else _finite(name, number)


def _as_array(name: str, values: Array, *shape: int) -> Array:
    result = np.empty([max(length, 0) for length in shape])
    result[...] = values
    return _finite(name, result)


def _integers(name: str, values: Array) -> Array:
    """NumPy would turn a float that is too large into any integer."""
    if not np.all(abs(values) < 2.0**63):
        raise ValueError(f"{name} reaches {np.max(abs(values)):.3g}, which is too large for a 64-bit integer")
    return np.asarray(values).astype(np.int64)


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


def _tabulated(formula: Callable, x: Array, *known: Array, width: float = 1) -> Array:
    """The same for whole numbers: if they are many and small, each value is computed once."""
    if x.size > 256 and x.shape[1] == 1 and x.dtype.kind != "f" and all(array.ndim < 2 for array in known):
        high = _unsigned_max(x)
        if high < min(len(x) // 4, _EXACT[x.itemsize]):
            low = int(x.min())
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


def _sum(values: Array) -> Array:
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=values.ndim > 1)
    return np.einsum("...j->...", values)[..., None]


def _log_rising(start: Array, steps: Array) -> Array:
    """log Gamma(start + steps) - log Gamma(start), without cancellation when `start` is large."""
    end = start + steps
    plain = scipy.special.gammaln(end) - scipy.special.gammaln(start)
    if (start < 1e4) if isinstance(start, float) else not np.count_nonzero(start >= 1e4):
        return plain
    stirling = (start - 0.5) * np.log1p(steps / start) + steps * (np.log(end) - 1) - steps / (12 * start * end)
    return np.where(np.minimum(start, end) >= 1e4, stirling, plain)


def _positions(name: str, index: Array, size: int) -> Array:
    array = _array(name, index)
    if array.ndim != 1 or array.size == 0 or array.dtype.kind == "b":
        raise ValueError(f"{name} must be a non-empty list of positions, from 0")
    positions = _check(name, array, at_least=0, at_most=size - 1, whole=True).astype(np.intp)
    if len(np.unique(positions)) < len(positions):
        raise ValueError(f"{name} has a position twice")
    return positions


class _Coarsening:
    """Merges each group of blocks into one."""

    def __init__(self, index: Any, size: int) -> None:
        self.groups = [_positions(f"index[{number}]", group, size) for number, group in enumerate(index)]
        self.size = len(self.groups)
        if not self.groups or sorted(np.concatenate(self.groups)) != list(range(size)):
            raise ValueError(f"index must be a list of groups that has each of the {size} blocks once")

    def vector(self, values: Array, start: int = 1, merge: Callable = np.add) -> Array:
        merged = []
        for group in self.groups:
            part = values[..., group]
            while (half := part.shape[-1] // 2) > 0:
                part = np.concatenate([merge(part[..., :half], part[..., half : 2 * half]), part[..., 2 * half :]], -1)
            merged.append(part)
        return np.concatenate(merged, -1)

    def labels(self, labels: Array) -> Array:
        coarse = np.repeat(np.arange(self.size), [len(group) for group in self.groups])
        return coarse[np.argsort(np.concatenate(self.groups))][labels]


_TINY = float(np.finfo(float).tiny)


_VAST = 1e9  # of a Poisson mean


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


def _poisson_draws(rng: Any, mean: Array, shape: tuple[int, ...]) -> Array:
    """NumPy's draws spread too widely for vast means, and then are refused. There the law is normal."""
    mean = np.broadcast_to(mean, shape)
    vast = ~(mean < _VAST)
    draws = _float(rng.poisson(np.where(vast, 0, mean)))
    draws[vast] = np.rint(mean[vast] + np.sqrt(mean[vast]) * rng.standard_normal(np.count_nonzero(vast)))
    return draws


class _Poisson(_Law):
    """Parameter: the mean."""

    def scipy(self) -> Any:
        return "poisson", self.parameters, 0.0, None

    def quantile(self, level: float) -> Array:
        """Where SciPy's is NaN, the Cornish-Fisher expansion."""
        mean, z = self.parameters[0], scipy.special.ndtri(level)
        expansion = np.ceil(mean + np.sqrt(mean) * z + (z**2 - 4) / 6)
        return np.where(mean < _VAST, scipy.stats.poisson.ppf(level, np.minimum(mean, _VAST)), expansion)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return _poisson_draws(rng, self.parameters[0], shape)


def _level(level: float) -> float:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return float(level)


@np.errstate(all="ignore")
def _draw(law: Any, rng: Any, shape: tuple[int, ...], name: str, log: bool = False) -> Array:
    draws = law.log_sample(rng, shape) if log else law.sample(rng, shape)
    if not (draws < np.inf).all():
        raise ValueError(f"{name} cannot be drawn at these parameter values")
    return draws


@np.errstate(all="ignore")
def _summaries(laws: list[tuple[Any, tuple[int, ...]]], question: str, *arguments: Any) -> list[Any]:
    """Ask each (law, shape) for its mean, variance, quantile or scipy.stats object."""
    if question == "frozen":
        return [law.frozen(shape) for law, shape in laws]
    answers = [(getattr(law, question)(*arguments), np.maximum(shape, 0).astype(int)) for law, shape in laws]
    return [np.array(np.broadcast_to(a, shape)) if len(shape) else float(np.asarray(a).item()) for a, shape in answers]
