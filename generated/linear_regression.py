# Written by `workbench generate`. Change the model, not this file.
"""Linear regression on known covariates z, with a normal-inverse-gamma prior. Dropping a covariate changes y.

    likelihood(y) = sqrt(2)*exp(-(y - dot(z, w))**2/(2*v))/(2*sqrt(pi)*sqrt(v))
    prior(v, w) = b**a*v**(-a - 1)*exp(-b/v)*exp(-dot(-m + w, 1/v*V**(-1)*(-m +
        w))/2)/(sqrt(v**d*(2*pi)**d*Determinant(V))*gamma(a))

After n observations:
    m -> (V**(-1) + Sum(z*z.T, (r, 1, n)))**(-1)*(V**(-1)*m + (Sum(y^(r)*z[i], (r, 1, n))))
    V -> (V**(-1) + Sum(z*z.T, (r, 1, n)))**(-1)
    a -> a + n/2
    b -> b - dot((Sum(y^(r)*z[i], (r, 1, n))), (V**(-1) + Sum(z*z.T, (r, 1, n)))**(-1)*(Sum(y^(r)*z[i], (r, 1,
        n))))/2 + dot(m, V**(-1)*m)/2 - dot(m, V**(-1)*(V**(-1) + Sum(z*z.T, (r, 1, n)))**(-1)*(Sum(y^(r)*z[i], (r,
        1, n)))) - dot(m, V**(-1)*(V**(-1) + Sum(z*z.T, (r, 1, n)))**(-1)*V**(-1)*m)/2 + Sum(y^(r)**2, (r, 1, n))/2

Arguments:
    x: the observations of y: shape (n,)
    z: known, and may differ by observation; vector, in (-inf, inf)
    m: hyperparameter; vector, in (-inf, inf)
    V: hyperparameter; matrix, positive definite
    a: hyperparameter; scalar, in (0, inf)
    b: hyperparameter; scalar, in (0, inf)
    weights: how often each row was seen
    size: the number d of coordinates, if no array shows it

Proved: likelihood.normalized, prior.normalized, prior.projective, update.conjugate, projectors.compose,
statistic.sufficient, statistic.projective, limit.statistic.

Refuted: likelihood.projective, update.projective.

Inapplicable: limit.marginals, limit.exists, posterior.commutes, censored.commutes, limit.sufficient,
limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "ec92add798e554239f484c5e1124c15a36f6e263080770cd713dd91d3aeb57bf"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "linear_regression",
    "identity": "72e390365d7804c5683f5d2f345c4d9cc52c35524d1a71cad9019dadea37a901",
    "system": "Subsets",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "y": {"role": "observed", "shape": "scalar", "start": 1, "coding": "values"},
        "v": {"role": "latent", "shape": "scalar", "start": 1},
        "w": {"role": "latent", "shape": "vector", "start": 1},
        "m": {"role": "hyperparameter", "shape": "vector", "start": 1},
        "V": {"role": "hyperparameter", "shape": "matrix", "start": 1},
        "a": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "b": {"role": "hyperparameter", "shape": "scalar", "start": 1},
        "z": {"role": "known", "shape": "vector", "start": 1, "varies": True},
    },
    "structure": {"kind": "joint"},
    "claims": {
        "likelihood.normalized": "proved",
        "likelihood.projective": "refuted",
        "prior.normalized": "proved",
        "prior.projective": "proved",
        "update.conjugate": "proved",
        "update.projective": "refuted",
        "projectors.compose": "proved",
        "limit.marginals": "inapplicable",
        "limit.exists": "inapplicable",
        "statistic.sufficient": "proved",
        "statistic.projective": "proved",
        "posterior.commutes": "inapplicable",
        "censored.commutes": "inapplicable",
        "limit.statistic": "proved",
        "limit.sufficient": "inapplicable",
        "limit.conjugate": "inapplicable",
    },
    "unavailable": {},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    m: Floats
    V: Floats
    a: float
    b: float


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    v: Array
    w: Array


class Known(NamedTuple):
    """The likelihood's variables that the prior does not draw."""

    z: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    moments_z: Array
    moments_y_z: Array
    moments_y: Array


def _door(sample: str = "") -> Callable:
    """Lists, frames and iterators become arrays before the function sees them. `sample` names its observations."""
    plain = {np.ndarray, np.float64, float, int, bool, type(None)}

    def decorate(function: Callable) -> Callable:
        @wraps(function)
        def admitting(*leading: Array, **given: Array) -> Array:
            first = leading[: bool(sample)]
            if plain.issuperset(map(type, (*first, *given.values()))):
                return function(*leading, **given)
            x, given, _ = _admitted(MODEL, {sample: first[0]} if first else {}, given, {})
            return function(x, *leading[1:], **given) if first else function(*leading, **given)

        return admitting

    return decorate


@_door("x")
def update(
    x: Array, /, *, z: Array, m: Array, V: Array, a: Array, b: Array, weights: Array = None, size: int | None = None
) -> Hyperparameters:
    """The posterior's hyperparameters."""
    size = _size_or_none(size, ("m", m, 1), ("V", V, 1))
    statistic = _summarise(x, False, z=z, weights=weights, size=size)
    return update_from(statistic, m=m, V=V, a=a, b=b)


@_door("x")
def log_evidence(
    x: Array, /, *, z: Array, m: Array, V: Array, a: Array, b: Array, weights: Array = None, size: int | None = None
) -> float:
    """The log probability or density of all the observations, with the parameter integrated out."""
    size = _size_or_none(size, ("m", m, 1), ("V", V, 1))
    statistic = _summarise(x, True, z=z, weights=weights, size=size)
    return log_evidence_from(statistic, m=m, V=V, a=a, b=b)


@_door("x")
@np.errstate(all="ignore")
def log_predictive(x: Array, /, *, z: Array, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    x = _observations("x", x, 0)
    size = _size(size, ("m", m, 1), ("V", V, 1), ("z", z, 1))
    z = _vector("z", z, size, x.shape[0])
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    t1 = _log_rising(a, 0.5) - np.log(b) / 2 - np.log(2.0) / 2 - np.log(np.pi) / 2
    t2 = a + 0.5

    def log_density(rows: _Rows, x: Array, z: Array) -> Array:
        x = _check("x", x, rows.first, 1)
        t3 = _apply(V, z)
        y_values = _float(x)
        t4 = y_values - _sum(m * z)
        t5 = _dot(z, t3)
        t6 = 1 + t5
        t7 = 0.5 * (y_values - _sum(z * (m + t3 * t4 / t6))) ** 2
        t8 = t1 - t2 * np.log1p((0.5 * _dot(t3, z) * t4**2 / t6**2 + t7) / b)
        return t8 - 0.5 * np.log1p(t5)

    return _each(log_density, x, z)


@_door("x")
def statistic(x: Array, /, *, z: Array, weights: Array = None, size: int | None = None) -> Statistic:
    """All that `update_from` and `log_evidence_from` need of the observations."""
    return _summarise(x, True, z=z, weights=weights, size=size)


@np.errstate(all="ignore")
def merge(*statistics: Statistic) -> Statistic:
    """The statistic of several samples together."""
    columns = _columns(statistics, DIGEST)
    return Statistic(
        DIGEST,
        columns[1][0],
        _merged(np.add, columns[2]),
        _merged_moments(columns[3]),
        _merged_moments(columns[4]),
        _merged_moments(columns[5]),
    )


@_door()
@np.errstate(all="ignore")
def update_from(statistic: Statistic, /, *, m: Array, V: Array, a: Array, b: Array) -> Hyperparameters:
    """`update`, from a statistic."""
    size = _own(statistic, DIGEST)
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return _unchanged(Hyperparameters, m, V, a, b)
    t1 = statistic.n * _outer(statistic.moments_z.left, statistic.moments_z.left)
    t2 = _shrunk(V, statistic.moments_z.scatter, t1)
    t3 = statistic.n * (statistic.moments_y_z.right - _sum(m * statistic.moments_z.left))
    t4 = -_apply(statistic.moments_z.scatter, m)
    t5 = t2.times(statistic.moments_y_z.scatter, t4, t3 * statistic.moments_z.left)
    m_new = m + t5
    t6 = statistic.n / 2
    t7 = 0.5 * _dot(m_new, statistic.moments_y_z.scatter)
    t8 = 0.5 * _dot(statistic.moments_y_z.scatter, m_new)
    t9 = t6 * (statistic.moments_y_z.right - _sum(statistic.moments_z.left * m_new)) ** 2
    t10 = b + 0.5 * statistic.moments_y.scatter - t7 - t8 + t9
    t11 = 0.5 * _dot(m_new, _apply(statistic.moments_z.scatter, m_new))
    return Hyperparameters(
        m=_as_array("m", m_new, size),
        V=_as_array("V", t2.matrix(), size, size),
        a=_as_scalar("a", t6 + a),
        b=_as_scalar("b", t10 + 0.5 * _Inverse(V).quadratic(t5) + t11),
    )


@_door()
@np.errstate(all="ignore")
def log_evidence_from(statistic: Statistic, /, *, m: Array, V: Array, a: Array, b: Array) -> float:
    """`log_evidence`, from a statistic."""
    size = _own(statistic, DIGEST)
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    if statistic.n == 0:
        return 0.0
    t1 = statistic.n / 2
    t2 = statistic.n * (-np.log(2.0) / 2 - np.log(np.pi) / 2)
    t3 = statistic.n * _outer(statistic.moments_z.left, statistic.moments_z.left)
    t4 = _shrunk(V, statistic.moments_z.scatter, t3)
    t5 = statistic.n * (statistic.moments_y_z.right - _sum(m * statistic.moments_z.left))
    t6 = -_apply(statistic.moments_z.scatter, m)
    t7 = t4.times(statistic.moments_y_z.scatter, t6, t5 * statistic.moments_z.left)
    m_new = m + t7
    t8 = 0.5 * statistic.moments_y.scatter - 0.5 * _dot(m_new, statistic.moments_y_z.scatter)
    t9 = t1 * (statistic.moments_y_z.right - _sum(statistic.moments_z.left * m_new)) ** 2
    t10 = t8 - 0.5 * _dot(statistic.moments_y_z.scatter, m_new) + t9
    t11 = 0.5 * _dot(m_new, _apply(statistic.moments_z.scatter, m_new))
    t12 = (t1 + a) * np.log1p((t10 + 0.5 * _Inverse(V).quadratic(t7) + t11) / b)
    return _as_log(_log_rising(a, t1) - statistic.n * np.log(b) / 2 + t2 - t12 - 0.5 * t4.log_det(), statistic)


@_door("x")
@np.errstate(all="ignore")
def log_likelihood(x: Array, /, *, z: Array, v: Array, w: Array, size: int | None = None) -> Floats:
    """The log density of each row."""
    x = _observations("x", x, 0)
    size = _size(size, ("w", w, 1), ("z", z, 1))
    z = _vector("z", z, size, x.shape[0])
    v = _scalar("v", v, x.shape[0], above=0)
    w = _vector("w", w, size, x.shape[0])

    def log_density(rows: _Rows, x: Array, z: Array, v: Array, w: Array) -> Array:
        x = _check("x", x, rows.first, 1)
        t1 = -np.log(2.0) / 2 - np.log(np.pi) / 2 - 0.5 * np.log(v)
        return t1 - 0.5 * (_float(x) - _sum(w * z)) ** 2 / v

    return _each(log_density, x, z, v, w)


@_door()
@np.errstate(all="ignore")
def log_prior(*, v: Array, w: Array, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> float | Floats:
    """The log density of a parameter, or of each of several along a first axis."""
    size = _size(size, ("m", m, 1), ("V", V, 1), ("w", w, 1))
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    v = _scalar("v", v, -1, above=0)
    w = _vector("w", w, size, -1)
    t1 = _Inverse(V)
    t2 = -scipy.special.gammaln(a) - t1.log_det() / 2 - size * np.log(2.0) / 2
    t3 = np.log(v)
    t4 = t2 - size * np.log(np.pi) / 2 + a * np.log(b) - size / 2 * t3 - b / v
    return _per_draw(t4 + (-a - 1) * t3 - 0.5 * t1.quadratic(w - m) / v, (v, 1), (w, 1))


@_door()
@np.errstate(all="ignore")
def project(index: Any, /, *, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Hyperparameters:
    """The hyperparameters at a smaller index.

    `index` is the positions to keep, from 0.
    """
    size = _size(size, ("m", m, 1), ("V", V, 1))
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    projector = _Selection(index, size)
    return Hyperparameters(m=projector.vector(m), V=projector.matrix(V), a=a, b=b)


@_door()
@np.errstate(all="ignore")
def project_known(index: Any, /, *, z: Array, size: int | None = None) -> Known:
    """The known variables at a smaller index.

    `index` is the positions to keep, from 0.
    """
    size = _size(size, ("z", z, 1))
    z = _vector("z", z, size, -1)
    projector = _Selection(index, size)
    return Known(z=projector.vector(z))


@_door("x")
@np.errstate(all="ignore")
def project_data(x: Array, index: Any, /, *, size: int | None = None) -> Array:
    """The observations at a smaller index.

    `index` is the positions to keep, from 0.
    """
    x = _observations("x", x, 0)
    size = _size(size)
    rows = _ALL_ROWS
    x = _check("x", x, rows.first, 1)
    _Selection(index, size)
    return _float(x)[..., 0]


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    projector = _Selection(index, size)
    return projector.size


@_door()
def mean(*, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior mean of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, V=V, a=a, b=b, size=size), "mean"))


@_door()
def variance(*, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior variance of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, V=V, a=a, b=b, size=size), "variance"))


@_door()
def quantile(level: float, /, *, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The prior quantile of each entry of the parameter.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, V=V, a=a, b=b, size=size), "quantile", _level(level)))


@_door()
def distributions(*, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> Parameters:
    """The law of each parameter as a scipy.stats object, or None where none fits.

    Give the posterior's hyperparameters to get the posterior's.
    """
    return Parameters._make(_summaries(_marginals(m=m, V=V, a=a, b=b, size=size), "frozen"))


@_door()
@np.errstate(all="ignore")
def sample_prior(
    draws: int,
    /,
    *,
    m: Array,
    V: Array,
    a: Array,
    b: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Parameters drawn from the prior, along a first axis."""
    draws = _whole("draws", draws, 0)
    size = _size(size, ("m", m, 1), ("V", V, 1))
    v, w = _draw_parameters((draws,), size, m=m, V=V, a=a, b=b, rng=rng)
    return Parameters(v[:, 0], w)


@_door("x")
@np.errstate(all="ignore")
def sample_posterior(
    x: Array,
    draws: int,
    /,
    *,
    z: Array,
    m: Array,
    V: Array,
    a: Array,
    b: Array,
    weights: Array = None,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Parameters drawn given the data."""
    x = _observations("x", x, 0)
    size = _size(size, ("m", m, 1), ("V", V, 1), ("z", z, 1))
    posterior_ = update(x, z=z, m=m, V=V, a=a, b=b, weights=weights, size=size)
    return sample_prior(draws, m=posterior_.m, V=posterior_.V, a=posterior_.a, b=posterior_.b, size=size, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_likelihood(
    draws: int,
    /,
    *,
    z: Array,
    v: Array,
    w: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """Observations, given the parameter."""
    draws = _whole("draws", draws, 0)
    size = _size(size, ("w", w, 1), ("z", z, 1))
    z = _vector("z", z, size, draws)
    v = _scalar("v", v, draws, above=0)
    w = _vector("w", w, size, draws)
    return _draw_data((draws,), size, z=z, v=v, w=w, rng=rng)


@_door()
@np.errstate(all="ignore")
def sample_predictive(
    draws: int,
    /,
    *,
    z: Array,
    m: Array,
    V: Array,
    a: Array,
    b: Array,
    n: int = 1,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """For each of `draws` parameters from the prior, `n` observations: the first two axes are (draws, n)."""
    draws = _whole("draws", draws, 0)
    n = _whole("n", n, 0)
    size = _size(size, ("m", m, 1), ("V", V, 1), ("z", z, 1))
    rng = np.random.default_rng(rng)
    v, w = _draw_parameters((draws, 1), size, m=m, V=V, a=a, b=b, rng=rng)
    z = _vector("z", z, size, n)
    return _draw_data((draws, n), size, z=z, v=v, w=w, rng=rng)


@np.errstate(all="ignore")
def _summarise(x: Array, evidence: bool, /, *, z: Array, weights: Array = None, size: int | None = None) -> Statistic:
    x = _observations("x", x, 0)
    size = _size(size, ("z", z, 1))
    z = _vector("z", z, size, x.shape[0])

    def summarise(rows: _Rows, x: Array, z: Array) -> Statistic:
        x = _check("x", x, rows.first, 1)
        y_values = _float(x)
        return Statistic(
            DIGEST,
            size,
            rows.n,
            moments_z=_moments(z, z, None, rows, outer=True),
            moments_y_z=_moments(z, y_values, None, rows),
            moments_y=_moments(y_values, y_values, None, rows),
        )

    return _reduce(summarise, merge, weights, x, z)


@np.errstate(all="ignore")
def _marginals(*, m: Array, V: Array, a: Array, b: Array, size: int | None = None) -> list[tuple[Any, tuple[int, ...]]]:
    size = _size(size, ("m", m, 1), ("V", V, 1))
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    v_law = _Gamma(a, b, -1)
    w_law = _Student(m, _diagonal(V), a, b)
    return [(v_law, ()), (w_law, (size,))]


@np.errstate(all="ignore")
def _draw_parameters(
    leading: tuple[int, ...],
    size: int,
    /,
    *,
    m: Array,
    V: Array,
    a: Array,
    b: Array,
    rng: np.random.Generator | int | None = None,
) -> tuple[Array, ...]:
    m = _vector("m", m, size)
    V = _matrix("V", V, size, singular=True)
    a = _scalar("a", a, above=0)
    b = _scalar("b", b, above=0)
    rng = np.random.default_rng(rng)
    v = _draw(_Gamma(a, b, -1), rng, (*leading, 1), "v")
    w = _draw(_MultivariateNormal(m, _scaled(v, V)), rng, (*leading, size), "w")
    return (v, w)


def _draw_data(
    leading: tuple[int, ...],
    size: int,
    /,
    *,
    z: Array,
    v: Array,
    w: Array,
    rng: np.random.Generator | int | None = None,
) -> Array:
    rng = np.random.default_rng(rng)
    y = _draw(_Normal(_sum(w * z), v), rng, (*leading, 1), "y")
    return y[..., 0]


# The routines below are the same in every generated module that needs them.


_NUMBERS = frozenset({float, int, bool, np.float64, np.int64})


_NEVER_REAL = (str, bytes, complex, np.complexfloating, np.datetime64, np.timedelta64, np.void)


def _entry(name: str, index: Iterable[int], first: int = 0) -> str:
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
    if _has(value, "__dask_graph__"):
        value = value.compute()
    if _has(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if _has(value, "columns") and _has(value, "__array__") and len(value.columns):
        return _read_frame(name, value)
    if _has(value, "to_pylist") and value.null_count:  # Arrow puts another value for a null in a dictionary column
        value = value.to_pylist()
    if _is_collection(value) and not _has(value, "__array__"):
        return _read_list(name, value if isinstance(value, list | tuple) else list(value))
    array = np.asarray(value)
    if array.dtype.kind in "mM" and array.size:
        first = f"{_entry(name, [0] * array.ndim)} is {array.flat[0]!r}"
        raise ValueError(f"{first}, which is not a real number: give dates and durations as numbers of some unit")
    if _has(value, "filled") and np.ma.is_masked(value):
        return np.where(value.mask, np.nan if array.dtype.kind in "fiub" else None, array)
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
    rows = value.index if _has(value, "reindex") and _has(value, "index") else None
    if not (_has(value, "columns") and _has(value, "__array__")):
        return rows, None
    return rows, list(value.column_names if _has(value, "column_names") else value.columns)


def _labels_of_rows(rows: Array) -> Array:
    """The column names of a list of pandas series, each of which is one row."""
    if not (rows and _has(rows[0], "reindex")):
        return None
    columns: dict[str, list] = {}
    for row in rows:
        if _has(row, "reindex") and row.ndim == 1:
            columns = _agreed(columns, "each row", list(row.index))
    return columns.get("each row")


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
    """Arguments that each have a row for every observation, with iterators read and Dask collections computed.

    Rows are paired by position, so pandas indexes that would pair them otherwise are refused.
    """
    values = {name: list(value) if _has(value, "__next__") else value for name, value in values.items()}
    indexes = [(name, value.index) for name, value in values.items() if _has(value, "reindex") and _has(value, "index")]
    for position, (name, index) in enumerate(indexes):
        for other, earlier in indexes[:position]:
            if len(index) == len(earlier) and not index.equals(earlier):
                for label in _misplaced(earlier.tolist(), index.tolist()):
                    raise ValueError(
                        f"{other} and {name} have the row {label!r} of their indexes in different places: "
                        "take both from one frame, or give a plain array to pair them by position"
                    )
    lazy = {name: value for name, value in values.items() if _has(value, "__dask_graph__")}
    if len(lazy) < 2:
        return values
    (computed,) = import_module("dask").compute(_partitions(lazy))
    joined = {name: [_read(name, part) for part in parts if len(part)] for name, parts in computed.items()}
    return values | {name: np.concatenate(parts or [np.empty(0)]) for name, parts in joined.items()}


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
    values = {name: list(value) if _has(value, "__next__") else value for name, value in (given | parts).items()}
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
        if axes == 2 and rows is not None:
            _agreed({name: columns[name]}, f"the transpose of {name}", rows)
        if names is None and rows is not None and observed[0]["coding"] == "labels":
            _agreed({"the labels in the sample": list(range(len(rows)))}, name, rows)
    for name, variable in zip(parts, observed, strict=False):
        if variable["shape"] != "scalar" or model["structure"]["kind"] == "atoms":
            is_table = variable["coding"] not in ("labels", "cells")
            columns = _agreed(columns, name, _labels_of(values[name])[1] if is_table else None)
    return columns


_EXACT = {1: 1 << 7, 2: 1 << 15, 4: 1 << 31, 8: 1 << 40}  # by bytes: below this, not negative, and safe to add up


_FEW = 256  # for so few entries, argmax is done before max has started


_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


_FLOAT = np.dtype(np.float64)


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


def _sum(values: Array) -> Array:
    if values.size == values.shape[-1]:  # einsum is slower to start, and faster on many short rows
        return np.add.reduce(values, -1, keepdims=values.ndim > 1)
    return np.einsum("...j->...", values)[..., None]


def _dot(left: Array, right: Array) -> Array:
    return np.einsum("...j,...j->...", left, right)[..., None]


_SINGULAR = "this formula needs a positive definite matrix, and got a singular one"


def _transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def _diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def _scaled(factor: Array, matrix: Array) -> Array:
    """A scalar, or a diagonal matrix given by its entries, times a matrix."""
    return np.asarray(factor)[..., None] * matrix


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
            raise ValueError(f"{_entry(name, index, first)} is not positive definite") from None
    return matrices


def _matrix(name: str, value: Array, size: int, rows: int | None = None, singular: bool = False) -> Array:
    array = _array(name, value)
    if array.shape[-2:] != (size, size) or array.ndim > 2 + (rows == -1):
        raise ValueError(f"{name} has shape {array.shape}, but must be one matrix of shape ({size}, {size})")
    return _definite(name, array, 0, singular)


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
        folded = values[:even].reshape(-1, 64, *values.shape[1:]).sum(0, dtype=np.int64)
        return _float(folded.sum(0) + values[even:].sum(0, dtype=np.int64))
    return _float(np.einsum("i...->...", values, dtype=np.int64, casting="unsafe"))


def _column_sums(values: Array) -> Array:
    """Sums of floats over the first axis. They are added 16 at a time, so that rounding errors do not pile up."""
    if len(values) <= 16 or (values.flags.f_contiguous and len(values) < 4096):  # NumPy adds such columns pairwise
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
    even = count - count % fold
    folded = flags[:even].view(np.uint8).reshape(even // fold, fold * width).sum(0, dtype=np.uint8)
    return _float(folded.reshape(fold, width).sum(0) + flags[even:].sum(0))


def _per_row(values: Array, rows: _Rows) -> Array:
    return values if np.ndim(values) > 1 else np.broadcast_to(values, (rows.length, np.size(values)))


def _ratio(top: Array, bottom: Array) -> Array:
    """A weighted mean, which is taken as 0 where there is no weight."""
    return top / (bottom + (bottom == 0))


class _Moments(NamedTuple):
    """Of two features u and v: the total weight, their means, and the weighted sum of (u - mean)(v - mean)."""

    weight: Array
    left: Array
    right: Array
    scatter: Array


def _moments(u: Array, v: Array, weight: Array, rows: _Rows, outer: bool = False) -> _Moments:
    if rows.weights is not None:
        weight = rows.weights[:, None] * (1.0 if weight is None else weight)
    mass = rows.n if weight is None else _total(weight, plain := rows._replace(weights=None, n=rows.length))

    def average(values: Array) -> Array:
        return _ratio(_total(values, rows) if weight is None else _total(weight * values, plain), mass)

    def centred(values: Array) -> tuple[Array, Array]:
        values = _per_row(values, rows)
        mean = average(values)
        gaps = values - mean
        if (abs(gaps[:4]) < 1e-6 * abs(mean)).any():  # the mean's own rounding error may be much of the spread
            mean = mean + average(gaps)
            gaps = values - mean
        return mean, gaps

    mean_u, left = centred(u)
    mean_v, right = (mean_u, left) if v is u else centred(v)
    if weight is not None:
        left = weight * left
    if outer:
        return _Moments(mass, mean_u, mean_v, left.T @ right)
    if left.shape[1] == right.shape[1] == 1:
        return _Moments(mass, mean_u, mean_v, np.array([np.vdot(left, right)]))
    return _Moments(mass, mean_u, mean_v, np.einsum("i...,i...->...", left, right))


def _merged_moments(parts: tuple[Any, ...]) -> Any:
    """Chan's merge: the scatter within the parts plus the scatter of their means."""
    if parts[0] is None:
        return None
    masses, means_u, means_v, scatters = zip(*parts, strict=True)
    count, scatter = len(parts), sum(scatters)
    weight = np.array(np.broadcast_arrays(*masses)).reshape(count, -1)
    u, v = (np.array(np.broadcast_arrays(*means)) for means in (means_u, means_v))
    mass, mean_u, mean_v, between = _moments(u, v, weight, _Rows(0, count, None, count), np.ndim(scatter) == 2)
    return _Moments(mass, mean_u, mean_v, scatter + between)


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
        self.ranges: list[tuple[Array, Array, Array]] = []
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
        roots, size = [_pivoted(part) for part in parts], len(self.factor)
        rank, unit = size, np.eye(size)
        if self.root is None:
            roots = roots if any(len(kept) == size for _, kept in roots) else [_pivoted(total)]
            rank, self.root, unit = max(len(kept) for _, kept in roots), unit, 0 * unit
        blocks = [*(root.T @ self.root for root, _ in roots), unit]
        rows = np.concatenate(blocks)
        order = np.argsort(-abs(rows).max(1))  # with large rows first, and pivoting, small rows keep their digits
        q, r, columns = scipy.linalg.qr(rows[order], mode="economic", pivoting=True, check_finite=False)
        self.factor, self.root, self.singular = r[:rank, :rank].T, self.root[:, columns[:rank]], rank < size
        shares = np.split(q[np.argsort(order), :rank], np.cumsum([len(block) for block in blocks[:-1]]))
        self.ranges = [(root, kept, share) for (root, kept), share in zip(roots, shares, strict=False)]

    def _whitened(self, vector: Array) -> Array:
        """The factor's inverse times the vector. If that lies in a large part's range, Q gives it with less loss."""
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
        each = summands if self.ranges else [sum(summands[1:], summands[0])]
        solved = _substituted(self.factor, sum(map(self._whitened, each)), back=True)
        return solved if self.root is None else (solved[..., None, :] @ _transposed(self.root))[..., 0, :]

    def matrix(self) -> Array:
        self._require_inverse()
        root = np.eye(self.factor.shape[-1]) if self.root is None else self.root
        half = _substituted(self.factor if self.factor.ndim == 2 else self.factor[..., None, :, :], root)
        return half @ _transposed(half)


def _shrunk(covariance: Array, *precisions: Array) -> _Inverse:
    """(S^-1 + P)^-1. S is never inverted and may be singular."""
    return _Inverse(*precisions, root=_root(covariance))


def _log_rising(start: Array, steps: Array) -> Array:
    """log |Gamma(start + steps) / Gamma(start)|, as a limit where both are poles."""
    end = start + steps
    plain = scipy.special.gammaln(end) - scipy.special.gammaln(start)
    if (0 < start < 1e4) if isinstance(start, float) else not np.count_nonzero((start >= 1e4) | (start <= 0)):
        return plain
    start = _float(start)
    stirling = (start - 0.5) * np.log1p(steps / start) + steps * (np.log(end) - 1) - steps / (12 * start * end)
    logs = np.where(np.minimum(start, end) >= 1e4, stirling, plain)
    mirrored = (start <= 0) & (end < 1) & (steps == np.floor(steps))
    return _redone(logs, mirrored, _log_rising, 1 - end, steps)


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


class _Normal(_Law):
    """Parameters: mean, variance."""

    def scipy(self) -> Any:
        return "norm", (), self.parameters[0], np.sqrt(self.parameters[1])

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        return self.parameters[0] + np.sqrt(self.parameters[1]) * rng.standard_normal(shape)


class _Student(_Law):
    """A normal law with variance factor * y, where 1/y is Gamma(a, rate). Parameters: mean, factor, a, rate."""

    def scipy(self) -> Any:
        mean, factor, a, rate = self.parameters
        return "t", (2 * a,), mean, np.sqrt(factor * rate / a)

    def mean(self) -> Array:
        return np.where(self.parameters[2] > 0.5, self.parameters[0], np.nan)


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


class _MultivariateNormal(_Law):
    """Parameters: mean, covariance."""

    def _ask(self, method: str, *arguments: Any) -> Array:
        mean, variance = self.parameters[0], np.maximum(_diagonal(self.parameters[1]), 0)
        if method == "ppf":
            return mean + np.sqrt(variance) * scipy.special.ndtri(*arguments)
        return mean if method == "mean" else variance

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        """Given the matrix, SciPy drops each direction whose variance is below 2e-10 of the largest."""
        mean, covariance = self.parameters
        if _root(covariance).shape == covariance.shape:
            covariance = scipy.stats.Covariance.from_cholesky(_cholesky(covariance))
        return scipy.stats.multivariate_normal(np.broadcast_to(mean, shape), covariance, allow_singular=True)

    def sample(self, rng: Any, shape: tuple[int, ...]) -> Array:
        root = _root(self.parameters[1])
        return self.parameters[0] + _apply(root, rng.standard_normal((*shape[:-1], root.shape[-1])))
