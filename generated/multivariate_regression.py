# Written by `workbench generate`. Change the model, not this file.
"""Regression with several responses.  The `p` covariates `x` are known, and the prior is matrix-normal
inverse-Wishart. A projection deletes responses, and with them their columns of the coefficients `B`. The update is
claimed in its published form.

    likelihood(y) = exp(-dot(y - B.T*x, Sigma**(-1)*(y - B.T*x))/2)/sqrt((2*pi)**d*Determinant(Sigma))
    prior(Sigma, B) = exp(-Trace(Psi*Sigma**(-1))/2)*exp(-Trace(Sigma**(-1)*(B.T - M.T)*V**(-1)*(B -
        M))/2)*Determinant(Psi)**(d/2 + delta/2 - 1/2)*Determinant(Sigma)**(-d - delta/2)/(2**(d*(d/2 + delta/2 -
        1/2))*(2*pi)**(d*p/2)*Gamma_d(d/2 + delta/2 - 1/2)*Determinant(Sigma)**(p/2)*Determinant(V)**(d/2))

After n observations:
    M -> (V**(-1) + Sum(x*x.T, (r, 1, n)))**(-1)*(V**(-1)*M + Sum(x*y^(r).T, (r, 1, n)))
    V -> (V**(-1) + Sum(x*x.T, (r, 1, n)))**(-1)
    delta -> delta + n
    Psi -> Sum((y^(r) - ((V**(-1) + Sum(x*x.T, (s, 1, n)))**(-1)*(V**(-1)*M + Sum(x*y^(s).T, (s, 1,
        n)))).T*x)*(y^(r) - ((V**(-1) + Sum(x*x.T, (s, 1, n)))**(-1)*(V**(-1)*M + Sum(x*y^(s).T, (s, 1,
        n)))).T*x).T, (r, 1, n)) + Psi + ((V**(-1) + Sum(x*x.T, (r, 1, n)))**(-1)*(V**(-1)*M + Sum(x*y^(r).T, (r, 1,
        n))) - M).T*V**(-1)*((V**(-1) + Sum(x*x.T, (r, 1, n)))**(-1)*(V**(-1)*M + Sum(x*y^(r).T, (r, 1, n))) - M)

Arguments:
    y: observed; shape (n, size)
    x: known, and may differ by observation; shape (p)
    Sigma: latent; positive definite, shape (size, size)
    B: latent; shape (p, size)
    M: hyperparameter; shape (p, size)
    V: hyperparameter; positive definite, shape (p, p)
    delta: hyperparameter; scalar
    Psi: hyperparameter; positive definite, shape (size, size)
    weights: how often each row was seen

Proved: likelihood.normalized, likelihood.projective, prior.normalized, prior.projective, update.conjugate,
update.projective.

Proved, by a cited theorem: projectors.compose, limit.marginals, limit.exists, statistic.sufficient,
statistic.projective, posterior.commutes, censored.commutes, limit.statistic, limit.sufficient, limit.conjugate.

The formulas are what was checked. This code is tested against them, not proved.
"""

from __future__ import annotations

import decimal
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

Array = Any  # a NumPy array or number; as an argument, also a list, a frame, or any other iterable
Floats = NDArray[np.float64]

DIGEST = "647d6b9f62938c0378c5ec5c170a0362329db3bb8f16507e005a1d5d3dce03e5"
MODEL: dict[str, Any] = {
    "format": 1,
    "name": "multivariate_regression",
    "identity": "82963ae3b683b441895c908169c58a49c8e0d7aa035b2f317072ee0d3fce2e9b",
    "system": "Subsets",
    "options": {"weights": "weights", "size": "size", "rng": "rng", "n": "n", "log": "log", "blocks": "blocks"},
    "variables": {
        "y": {"role": "observed", "shape": "vector", "start": 1, "axes": ["#size"], "coding": "values"},
        "x": {"role": "known", "shape": "vector", "start": 1, "axes": ["p"], "varies": True},
        "Sigma": {"role": "latent", "shape": "matrix", "start": 1, "axes": ["#size", "#size"], "definite": True},
        "B": {"role": "latent", "shape": "matrix", "start": 1, "axes": ["p", "#size"]},
        "M": {"role": "hyperparameter", "shape": "matrix", "start": 1, "axes": ["p", "#size"]},
        "V": {"role": "hyperparameter", "shape": "matrix", "start": 1, "axes": ["p", "p"], "definite": True},
        "delta": {"role": "hyperparameter", "shape": "scalar", "start": 1, "axes": []},
        "Psi": {"role": "hyperparameter", "shape": "matrix", "start": 1, "axes": ["#size", "#size"], "definite": True},
    },
    "structure": {"kind": "joint"},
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
    "unavailable": {"distributions": "scipy.stats has no object for the joint law of a matrix's entries"},
}


class Hyperparameters(NamedTuple):
    """The index of a prior or posterior."""

    M: Array
    V: Array
    delta: Array
    Psi: Array


class Parameters(NamedTuple):
    """One entry for each variable that the prior draws."""

    Sigma: Array
    B: Array


class Known(NamedTuple):
    """The likelihood's variables that the prior does not draw."""

    x: Array


class Statistic(NamedTuple):
    """A sample, reduced to what does not grow with it. `n` is its total weight."""

    model: str
    size: int
    n: float
    total: Array
    sum_1: Array
    sum_2: Array
    sum_3: Array


# Each sum of the statistic: its factors, with whether each is transposed; and whether a matrix will stand between them.
_SUMS = {
    "#total": ([], False),
    "#sum_1": ([("x", False), ("x", True)], False),
    "#sum_2": ([("x", False), ("y", True)], False),
    "#sum_3": ([("y", False), ("y", True)], False),
}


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


@_door("x_")
def update(
    x_: Array,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    weights: Array = None,
    size: int | None = None,
) -> Hyperparameters:
    """The posterior's hyperparameters."""
    _values = {
        "y": x_,
        "x": x,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y", "x"])
    _given.check(_ends)
    return update_from(
        _array_statistic(Statistic, DIGEST, _given, _SUMS, weights),
        M=M,
        V=V,
        delta=delta,
        Psi=Psi,
    )


@_door("x_")
def log_evidence(
    x_: Array,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    weights: Array = None,
    size: int | None = None,
) -> float:
    """The log density of all the observations, with the parameter integrated out."""
    _values = {
        "y": x_,
        "x": x,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y", "x"])
    _given.check(_ends)
    return log_evidence_from(
        _array_statistic(Statistic, DIGEST, _given, _SUMS, weights),
        M=M,
        V=V,
        delta=delta,
        Psi=Psi,
    )


@_door("x_")
def log_predictive(
    x_: Array,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Floats:
    """For each row on its own, its log evidence. Give the posterior's hyperparameters to predict."""
    _values = {
        "y": x_,
        "x": x,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y", "x"])
    _given.check(_ends)
    return _array_logs(_log_predictive, _given)


@_door("x_")
def statistic(
    x_: Array,
    /,
    *,
    x: Array,
    weights: Array = None,
    size: int | None = None,
) -> Statistic:
    """All that `update_from` and `log_evidence_from` need of the observations. Its sums are exact."""
    _values = {
        "y": x_,
        "x": x,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y", "x"])
    _given.check(_ends)
    return _array_statistic(Statistic, DIGEST, _given, _SUMS, weights)


def merge(*statistics: Statistic) -> Statistic:
    """The statistic of several samples together."""
    return _merged_array_statistics(Statistic, DIGEST, statistics)


@_door()
def update_from(
    statistic: Statistic,
    /,
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
) -> Hyperparameters:
    """`update`, from a statistic."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, None, with_rows=[])
    _take_statistic(_given, statistic, DIGEST, _SUMS)
    _given.check(_ends)
    return _array_update(Hyperparameters, _new_hyperparameters, _given, statistic.n)


@_door()
def log_evidence_from(
    statistic: Statistic,
    /,
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
) -> float:
    """`log_evidence`, from a statistic."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, None, with_rows=[])
    _take_statistic(_given, statistic, DIGEST, _SUMS)
    _given.check(_ends)
    return _array_evidence(_log_evidence, _given) if statistic.n else 0.0


@_door("x_")
def log_likelihood(
    x_: Array,
    /,
    *,
    x: Array,
    Sigma: Array,
    B: Array,
    size: int | None = None,
) -> Floats:
    """For each row. The parameter may have a first axis of rows."""
    _values = {
        "y": x_,
        "x": x,
        "Sigma": Sigma,
        "B": B,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y", "x", "Sigma", "B"])
    _given.check(_ends)
    return _array_logs(_log_likelihood, _given)


@_door()
def log_prior(
    *,
    Sigma: Array,
    B: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Array:
    """The parameter may have a first axis of draws."""
    _values = {
        "Sigma": Sigma,
        "B": B,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["Sigma", "B"])
    _given.check(_ends)
    return _array_logs(_log_prior, _given)


@_door()
def project(
    index: Any,
    /,
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Hyperparameters:
    """The hyperparameters at a smaller index."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    return Hyperparameters(*_kept_entries(_given, Hyperparameters._fields, _Selection, index))


@_door()
def project_known(
    index: Any,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Known:
    """The known variables at a smaller index."""
    _values = {
        "x": x,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["x"])
    _given.check(_ends)
    return Known(*_kept_entries(_given, Known._fields, _Selection, index))


@_door("x_")
def project_data(
    x_: Array,
    index: Any,
    /,
    *,
    size: int | None = None,
) -> Array:
    """The observations at a smaller index."""
    _values = {
        "y": x_,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["y"])
    _given.check(_ends)
    return _one_or_all(_kept_entries(_given, ["y"], _Selection, index))


def project_size(index: Any, size: int, /) -> int:
    """The number of coordinates at a smaller index."""
    return _Selection(index, size).size


@_door()
def mean(
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Parameters:
    """Of each entry of the parameter."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    _prior = [
        ("Sigma", "inverse wishart", _law_of_Sigma),
        ("B", "normal", _law_of_B),
    ]
    return Parameters(**_array_summaries(_prior, _given, "mean"))


@_door()
def variance(
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Parameters:
    """Of each entry of the parameter."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    _prior = [
        ("Sigma", "inverse wishart", _law_of_Sigma),
        ("B", "normal", _law_of_B),
    ]
    return Parameters(**_array_summaries(_prior, _given, "variance"))


@_door()
def quantile(
    level: float,
    /,
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Parameters:
    """Of each entry of the parameter. Those of a positive definite matrix are NaN."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    _prior = [
        ("Sigma", "inverse wishart", _law_of_Sigma),
        ("B", "normal", _law_of_B),
    ]
    return Parameters(**_array_summaries(_prior, _given, "quantile", _level(level)))


@_door()
def distributions(
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> Parameters:
    """A scipy.stats object for each variable."""
    raise _unavailable("distributions")


@_door()
def sample_prior(
    draws: int,
    /,
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Draws along a first axis."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    _rng, _count = np.random.default_rng(rng), _whole("draws", draws, 0)
    _prior = [
        ("Sigma", "inverse wishart", _law_of_Sigma),
        ("B", "normal", _law_of_B),
    ]
    _array_draws(_prior, _given, _count, _rng)
    return Parameters(*_given.drawn(Parameters._fields, _count))


@_door("x_")
def sample_posterior(
    x_: Array,
    draws: int,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    weights: Array = None,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Parameters:
    """Draws along a first axis."""
    _new = update(
        x_,
        x=x,
        M=M,
        V=V,
        delta=delta,
        Psi=Psi,
        weights=weights,
        size=size,
    )
    return sample_prior(
        draws,
        **_new._asdict(),
        rng=rng,
    )


@_door()
def sample_likelihood(
    draws: int,
    /,
    *,
    x: Array,
    Sigma: Array,
    B: Array,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """Observations, given the parameter."""
    _values = {
        "x": x,
        "Sigma": Sigma,
        "B": B,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["x", "Sigma", "B"])
    _given.check(_ends)
    _rng, _count = np.random.default_rng(rng), _whole("draws", draws, 0)
    _likelihood = [
        ("y", "normal", _law_of_y),
    ]
    _given.require_rows(_count)
    _array_draws(_likelihood, _given, _count, _rng)
    return _one_or_all(_given.drawn(["y"], _count))


@_door()
def sample_predictive(
    draws: int,
    /,
    *,
    x: Array,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    n: int = 1,
    size: int | None = None,
    rng: np.random.Generator | int | None = None,
) -> Array:
    """For each draw of the parameter, `n` observations that share it: axes (draws, n)."""
    _values = {
        "x": x,
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=["x"])
    _given.check(_ends)
    _rng, _count = np.random.default_rng(rng), _whole("draws", draws, 0)
    _prior = [
        ("Sigma", "inverse wishart", _law_of_Sigma),
        ("B", "normal", _law_of_B),
    ]
    _likelihood = [
        ("y", "normal", _law_of_y),
    ]
    _predictive_draws(_prior, _likelihood, _given, _count, _whole("n", n, 1), _rng)
    return _one_or_all(_given.drawn(["y"], _count, n))


@_door()
def domains(
    *,
    M: Array,
    V: Array,
    delta: Array,
    Psi: Array,
    size: int | None = None,
) -> dict[str, tuple[float, float]]:
    """The two ends of each hyperparameter that ranges over an interval."""
    _values = {
        "M": M,
        "V": V,
        "delta": delta,
        "Psi": Psi,
    }
    _given = _ArrayArguments(MODEL, _values, size, with_rows=[])
    _given.check(_ends)
    return _given.intervals(Hyperparameters._fields, _ends)


def _ends(value: Callable, name: str) -> dict[str, Any]:
    """What the domain of a scalar asks of it. `value` evaluates the formula of an end."""
    if name == "delta":
        return {"above": 0, "whole": False}
    return {}


def _new_hyperparameters(xp: Any, at: dict[str, Any]) -> list[Array]:
    """From the exact sums."""
    t1 = xp.rounded(xp.inverse(at["V"]))
    t2 = xp.rounded(t1 + at["#sum_1"])
    t3 = xp.rounded(xp.inverse(t2))
    t4 = xp.rounded(t1 @ at["M"])
    t5 = xp.rounded(t3 @ t4)
    t6 = xp.rounded(t3 @ at["#sum_2"])
    t7 = xp.rounded(t5 + t6)
    t8 = xp.rounded(at["#total"] + at["delta"])
    t9 = xp.T(at["M"])
    t10 = xp.rounded(t1 @ t5)
    t11 = xp.rounded(t9 @ t10)
    t12 = -t11
    t13 = xp.T(at["#sum_2"])
    t14 = xp.rounded(t13 @ t5)
    t15 = -t14
    t16 = xp.rounded(t1 @ t6)
    t17 = xp.rounded(t9 @ t16)
    t18 = -t17
    t19 = xp.rounded(t9 @ t4)
    t20 = xp.rounded(t13 @ t6)
    t21 = -t20
    t22 = xp.rounded(at["Psi"] + t12)
    t23 = xp.rounded(t22 + t15)
    t24 = xp.rounded(t23 + t18)
    t25 = xp.rounded(t24 + t19)
    t26 = xp.rounded(t25 + at["#sum_3"])
    t27 = xp.rounded(t26 + t21)
    return [t7, t3, t8, t27]


def _log_evidence(xp: Any, at: dict[str, Any]) -> list[Array]:
    """From the exact sums."""
    t1 = xp.rounded(xp.number(-1, 2))
    t2 = xp.rounded(xp.number(at["#size"]))
    t3 = xp.rounded(t2**2)
    t4 = xp.rounded(xp.number(2))
    t5 = xp.rounded(xp.log(t4))
    t6 = xp.rounded(t3 * t5)
    t7 = xp.rounded(xp.number(1, 2))
    t8 = xp.rounded(xp.pi())
    t9 = xp.rounded(xp.log(t8))
    t10 = xp.rounded(t7 * t3)
    t11 = xp.rounded(t10 * t9)
    t12 = xp.rounded(xp.number(at["p"]))
    t13 = xp.rounded(t2 * t12)
    t14 = xp.rounded(t13 * t5)
    t15 = xp.rounded(t2 * t12)
    t16 = xp.rounded(t15 * t9)
    t17 = xp.rounded(t2 * at["delta"])
    t18 = xp.rounded(t17 * t5)
    t19 = xp.rounded(t2 * t5)
    t20 = -t19
    t21 = xp.rounded(t1 * t2)
    t22 = xp.rounded(t21 * t9)
    t23 = xp.rounded(xp.log_det(at["Psi"]))
    t24 = xp.rounded(t2 * t23)
    t25 = -t24
    t26 = xp.rounded(xp.log_det(at["V"]))
    t27 = xp.rounded(t2 * t26)
    t28 = xp.rounded(at["delta"] * t23)
    t29 = -t28
    t30 = xp.rounded(xp.number(0))
    for i in range(1, at["#size"] + 1):
        t31 = xp.rounded(xp.number(i))
        t32 = xp.rounded(t7 * t31)
        t33 = xp.rounded(t7 * at["delta"])
        t34 = xp.rounded(t32 + t33)
        t35 = xp.rounded(t34 + t1)
        t36 = xp.rounded(xp.log_gamma(t35))
        t30 = xp.rounded(t30 + t36)
    t39 = xp.rounded(t4 * t30)
    t40 = xp.rounded(t6 + t11)
    t41 = xp.rounded(t40 + t14)
    t42 = xp.rounded(t41 + t16)
    t43 = xp.rounded(t42 + t18)
    t44 = xp.rounded(t43 + t20)
    t45 = xp.rounded(t44 + t22)
    t46 = xp.rounded(t45 + t25)
    t47 = xp.rounded(t46 + t27)
    t48 = xp.rounded(t47 + t29)
    t49 = xp.rounded(t48 + t39)
    t50 = xp.rounded(t49 + t23)
    t51 = xp.rounded(t1 * t50)
    t52 = xp.rounded(at["#total"] + at["delta"])
    t53 = xp.rounded(t2 * t52)
    t54 = xp.rounded(t53 * t5)
    t55 = xp.T(at["M"])
    t56 = xp.rounded(xp.inverse(at["V"]))
    t57 = xp.rounded(t56 + at["#sum_1"])
    t58 = xp.rounded(xp.inverse(t57))
    t59 = xp.rounded(t56 @ at["M"])
    t60 = xp.rounded(t58 @ t59)
    t61 = xp.rounded(t56 @ t60)
    t62 = xp.rounded(t55 @ t61)
    t63 = -t62
    t64 = xp.T(at["#sum_2"])
    t65 = xp.rounded(t64 @ t60)
    t66 = -t65
    t67 = xp.rounded(t58 @ at["#sum_2"])
    t68 = xp.rounded(t56 @ t67)
    t69 = xp.rounded(t55 @ t68)
    t70 = -t69
    t71 = xp.rounded(t55 @ t59)
    t72 = xp.rounded(t64 @ t67)
    t73 = -t72
    t74 = xp.rounded(at["Psi"] + t63)
    t75 = xp.rounded(t74 + t66)
    t76 = xp.rounded(t75 + t70)
    t77 = xp.rounded(t76 + t71)
    t78 = xp.rounded(t77 + at["#sum_3"])
    t79 = xp.rounded(t78 + t73)
    t80 = xp.rounded(xp.log_det(t79))
    t81 = xp.rounded(t2 * t80)
    t82 = -t81
    t83 = xp.rounded(xp.log_det(t57))
    t84 = -t83
    t85 = xp.rounded(t2 * t84)
    t86 = xp.rounded(t52 * t80)
    t87 = -t86
    t88 = xp.rounded(xp.number(0))
    for i in range(1, at["#size"] + 1):
        t89 = xp.rounded(xp.number(i))
        t90 = xp.rounded(t7 * t89)
        t91 = xp.rounded(t7 * t52)
        t92 = xp.rounded(t90 + t91)
        t93 = xp.rounded(t92 + t1)
        t94 = xp.rounded(xp.log_gamma(t93))
        t88 = xp.rounded(t88 + t94)
    t97 = xp.rounded(t4 * t88)
    t98 = xp.rounded(t6 + t11)
    t99 = xp.rounded(t98 + t14)
    t100 = xp.rounded(t99 + t16)
    t101 = xp.rounded(t100 + t54)
    t102 = xp.rounded(t101 + t20)
    t103 = xp.rounded(t102 + t22)
    t104 = xp.rounded(t103 + t82)
    t105 = xp.rounded(t104 + t85)
    t106 = xp.rounded(t105 + t87)
    t107 = xp.rounded(t106 + t97)
    t108 = xp.rounded(t107 + t80)
    t109 = xp.rounded(t1 * t108)
    t110 = -t109
    t111 = xp.rounded(t5 + t9)
    t112 = xp.rounded(t1 * t111)
    t113 = xp.rounded(t112 * at["#total"])
    t114 = xp.rounded(t113 * t2)
    t115 = xp.rounded(t51 + t110)
    t116 = xp.rounded(t115 + t114)
    return [t116]


def _log_predictive(xp: Any, at: dict[str, Any]) -> list[Array]:
    """For each row."""
    t1 = xp.rounded(xp.number(1, 2))
    t2 = xp.rounded(t1 * at["delta"])
    t3 = xp.rounded(xp.number(at["#size"]))
    t4 = xp.rounded(t1 * t3)
    t5 = xp.rounded(xp.number(-1, 2))
    t6 = xp.rounded(t2 + t4)
    t7 = xp.rounded(t6 + t5)
    t8 = xp.rounded(xp.number(2))
    t9 = xp.rounded(xp.log(t8))
    t10 = xp.rounded(t7 * t3)
    t11 = xp.rounded(t10 * t9)
    t12 = -t11
    t13 = xp.rounded(xp.number(at["p"]))
    t14 = xp.rounded(xp.pi())
    t15 = xp.rounded(xp.log(t14))
    t16 = xp.rounded(t9 + t15)
    t17 = xp.rounded(t5 * t13)
    t18 = xp.rounded(t17 * t3)
    t19 = xp.rounded(t18 * t16)
    t20 = xp.rounded(xp.log_det(at["Psi"]))
    t21 = xp.rounded(t7 * t20)
    t22 = xp.rounded(xp.number(1))
    t23 = xp.rounded(at["delta"] + t22)
    t24 = xp.rounded(xp.number(-1))
    t25 = xp.rounded(t3 + t23)
    t26 = xp.rounded(t25 + t24)
    t27 = xp.rounded(t26**-1)
    t28 = xp.rounded(xp.inverse(at["V"]))
    t29 = xp.T(at["x"])
    t30 = xp.rounded(t28 + at["x"] @ t29)
    t31 = xp.rounded(xp.inverse(t30))
    t32 = xp.rounded(t28 @ at["M"])
    t33 = xp.T(at["y"])
    t34 = xp.rounded(t32 + at["x"] @ t33)
    t35 = xp.rounded(t31 @ t34)
    t36 = -at["M"]
    t37 = xp.rounded(t35 + t36)
    t38 = xp.T(t37)
    t39 = xp.rounded(t28 @ t37)
    t40 = xp.rounded(t38 @ t39)
    t41 = xp.T(t35)
    t42 = xp.rounded(t41 @ at["x"])
    t43 = -t42
    t44 = xp.rounded(at["y"] + t43)
    t45 = xp.T(t44)
    t46 = xp.rounded(t44 @ t45)
    t47 = xp.rounded(at["Psi"] + t40)
    t48 = xp.rounded(t47 + t46)
    t49 = xp.rounded(t27 * t48)
    t50 = xp.rounded(xp.log_det(t49))
    t51 = xp.rounded(t5 * t13)
    t52 = xp.rounded(t51 * t50)
    t53 = -t3
    t54 = xp.rounded(t5 * at["delta"])
    t55 = xp.rounded(t53 + t54)
    t56 = xp.rounded(t55 * t50)
    t57 = xp.rounded(xp.log_det(at["V"]))
    t58 = xp.rounded(t5 * t3)
    t59 = xp.rounded(t58 * t57)
    t60 = xp.rounded(xp.log_multigamma(t7, at["#size"]))
    t61 = -t60
    t62 = xp.rounded(xp.inverse(t49))
    t63 = xp.rounded(xp.trace(at["Psi"] @ t62))
    t64 = xp.rounded(t5 * t63)
    t65 = xp.T(at["M"])
    t66 = -t65
    t67 = xp.rounded(t66 + t41)
    t68 = xp.rounded(t36 + t35)
    t69 = xp.rounded(t28 @ t68)
    t70 = xp.rounded(t67 @ t69)
    t71 = xp.rounded(t62 @ t70)
    t72 = xp.rounded(xp.trace(t71))
    t73 = xp.rounded(t5 * t72)
    t74 = xp.rounded(t12 + t19)
    t75 = xp.rounded(t74 + t21)
    t76 = xp.rounded(t75 + t52)
    t77 = xp.rounded(t76 + t56)
    t78 = xp.rounded(t77 + t59)
    t79 = xp.rounded(t78 + t61)
    t80 = xp.rounded(t79 + t64)
    t81 = xp.rounded(t80 + t73)
    t82 = xp.rounded(t3 * t16)
    t83 = xp.rounded(t82 + t50)
    t84 = xp.rounded(t5 * t83)
    t85 = xp.rounded(t43 + at["y"])
    t86 = xp.rounded(t62 @ t85)
    t87 = xp.T(t85) @ t86
    t88 = xp.rounded(t5 * t87)
    t89 = xp.rounded(t84 + t88)
    t90 = xp.rounded(t1 * t23)
    t91 = xp.rounded(t90 + t4)
    t92 = xp.rounded(t91 + t5)
    t93 = xp.rounded(t92 * t3)
    t94 = xp.rounded(t93 * t9)
    t95 = -t94
    t96 = xp.rounded(xp.log_det(t48))
    t97 = xp.rounded(t92 * t96)
    t98 = xp.rounded(t5 * t23)
    t99 = xp.rounded(t53 + t98)
    t100 = xp.rounded(t99 * t50)
    t101 = xp.rounded(xp.log_det(t30))
    t102 = -t101
    t103 = xp.rounded(t5 * t3)
    t104 = xp.rounded(t103 * t102)
    t105 = xp.rounded(xp.log_multigamma(t92, at["#size"]))
    t106 = -t105
    t107 = xp.rounded(t48 @ t62)
    t108 = xp.rounded(xp.trace(t107))
    t109 = xp.rounded(t5 * t108)
    t110 = -t41
    t111 = xp.rounded(t110 + t41)
    t112 = -t35
    t113 = xp.rounded(t112 + t35)
    t114 = xp.rounded(t30 @ t113)
    t115 = xp.rounded(t111 @ t114)
    t116 = xp.rounded(t62 @ t115)
    t117 = xp.rounded(xp.trace(t116))
    t118 = xp.rounded(t5 * t117)
    t119 = xp.rounded(t95 + t19)
    t120 = xp.rounded(t119 + t97)
    t121 = xp.rounded(t120 + t52)
    t122 = xp.rounded(t121 + t100)
    t123 = xp.rounded(t122 + t104)
    t124 = xp.rounded(t123 + t106)
    t125 = xp.rounded(t124 + t109)
    t126 = xp.rounded(t125 + t118)
    t127 = -t126
    t128 = xp.rounded(t81 + t89)
    t129 = xp.rounded(t128 + t127)
    return [t129]


def _log_likelihood(xp: Any, at: dict[str, Any]) -> list[Array]:
    """For each row."""
    t1 = xp.rounded(xp.number(-1, 2))
    t2 = xp.rounded(xp.number(at["#size"]))
    t3 = xp.rounded(xp.number(2))
    t4 = xp.rounded(xp.log(t3))
    t5 = xp.rounded(xp.pi())
    t6 = xp.rounded(xp.log(t5))
    t7 = xp.rounded(t4 + t6)
    t8 = xp.rounded(t2 * t7)
    t9 = xp.rounded(xp.log_det(at["Sigma"]))
    t10 = xp.rounded(t8 + t9)
    t11 = xp.rounded(t1 * t10)
    t12 = xp.T(at["B"])
    t13 = xp.rounded(t12 @ at["x"])
    t14 = -t13
    t15 = xp.rounded(t14 + at["y"])
    t16 = xp.rounded(xp.inverse(at["Sigma"]))
    t17 = xp.rounded(t16 @ t15)
    t18 = xp.T(t15) @ t17
    t19 = xp.rounded(t1 * t18)
    t20 = xp.rounded(t11 + t19)
    return [t20]


def _law_of_y(xp: Any, at: dict[str, Any]) -> list[Array]:
    """Its normal law."""
    t1 = xp.T(at["B"])
    t2 = xp.rounded(t1 @ at["x"])
    t3 = xp.eye(1)
    return [t2, at["Sigma"], t3]


def _log_prior(xp: Any, at: dict[str, Any]) -> list[Array]:
    """For each row."""
    t1 = xp.rounded(xp.number(1, 2))
    t2 = xp.rounded(t1 * at["delta"])
    t3 = xp.rounded(xp.number(at["#size"]))
    t4 = xp.rounded(t1 * t3)
    t5 = xp.rounded(xp.number(-1, 2))
    t6 = xp.rounded(t2 + t4)
    t7 = xp.rounded(t6 + t5)
    t8 = xp.rounded(xp.number(2))
    t9 = xp.rounded(xp.log(t8))
    t10 = xp.rounded(t7 * t3)
    t11 = xp.rounded(t10 * t9)
    t12 = -t11
    t13 = xp.rounded(xp.number(at["p"]))
    t14 = xp.rounded(xp.pi())
    t15 = xp.rounded(xp.log(t14))
    t16 = xp.rounded(t9 + t15)
    t17 = xp.rounded(t5 * t13)
    t18 = xp.rounded(t17 * t3)
    t19 = xp.rounded(t18 * t16)
    t20 = xp.rounded(xp.log_det(at["Psi"]))
    t21 = xp.rounded(t7 * t20)
    t22 = xp.rounded(xp.log_det(at["Sigma"]))
    t23 = xp.rounded(t5 * t13)
    t24 = xp.rounded(t23 * t22)
    t25 = -t3
    t26 = xp.rounded(t5 * at["delta"])
    t27 = xp.rounded(t25 + t26)
    t28 = xp.rounded(t27 * t22)
    t29 = xp.rounded(xp.log_det(at["V"]))
    t30 = xp.rounded(t5 * t3)
    t31 = xp.rounded(t30 * t29)
    t32 = xp.rounded(xp.log_multigamma(t7, at["#size"]))
    t33 = -t32
    t34 = xp.rounded(xp.inverse(at["Sigma"]))
    t35 = xp.rounded(xp.trace(at["Psi"] @ t34))
    t36 = xp.rounded(t5 * t35)
    t37 = xp.T(at["M"])
    t38 = -t37
    t39 = xp.T(at["B"])
    t40 = xp.rounded(t38 + t39)
    t41 = xp.rounded(xp.inverse(at["V"]))
    t42 = -at["M"]
    t43 = xp.rounded(t42 + at["B"])
    t44 = xp.rounded(t41 @ t43)
    t45 = xp.rounded(t40 @ t44)
    t46 = xp.rounded(t34 @ t45)
    t47 = xp.rounded(xp.trace(t46))
    t48 = xp.rounded(t5 * t47)
    t49 = xp.rounded(t12 + t19)
    t50 = xp.rounded(t49 + t21)
    t51 = xp.rounded(t50 + t24)
    t52 = xp.rounded(t51 + t28)
    t53 = xp.rounded(t52 + t31)
    t54 = xp.rounded(t53 + t33)
    t55 = xp.rounded(t54 + t36)
    t56 = xp.rounded(t55 + t48)
    return [t56]


def _law_of_Sigma(xp: Any, at: dict[str, Any]) -> list[Array]:
    """Its inverse wishart law."""
    t1 = xp.rounded(xp.number(at["#size"]))
    t2 = xp.rounded(xp.number(-1))
    t3 = xp.rounded(t1 + at["delta"])
    t4 = xp.rounded(t3 + t2)
    return [t4, at["Psi"]]


def _law_of_B(xp: Any, at: dict[str, Any]) -> list[Array]:
    """Its normal law."""
    return [at["M"], at["V"], at["Sigma"]]


def _unavailable(function: str) -> NotImplementedError:
    return NotImplementedError(f"{MODEL['name']} has no {function}: {MODEL['unavailable'][function]}")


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


def _float(values: Array) -> Array:
    return np.asarray(values, np.float64)


def _whole(name: str, value: Any, least: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, np.timedelta64) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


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


_SLICED_ROWS = 4096  # so many products of 40 bits add up within a float


_TOO_LARGE = "the sums of products of the data are too large for float64"


def _slices(table: Array, bits: int) -> Iterator[tuple[Array, Array]]:
    """Whole numbers of so many bits, with a power of two for each row. Together they add up to the table."""
    while table.any():
        exponents = np.frexp(abs(table).max(1, keepdims=True))[1] - bits
        whole = np.trunc(np.ldexp(table, -exponents))
        yield whole, exponents
        table = table - np.ldexp(whole, exponents)


def _exact_total(parts: Sequence[Array]) -> tuple[Array, ...]:
    """The exact sum of arrays of one shape."""
    stacked, terms = np.array(parts, float), list[Array]()
    if not (abs(stacked) < 1e300).all():
        raise ValueError(_TOO_LARGE)
    while True:
        entries = np.concatenate([stacked, *(-term[None] for term in terms)]).reshape(len(parts) + len(terms), -1)
        term = np.reshape(list(map(math.fsum, entries.T.tolist())), stacked.shape[1:])
        if terms and not term.any():
            return tuple(terms)
        terms.append(term)


@np.errstate(all="ignore")
def _exact_products(left: Array, right: Array, weights: Array) -> tuple[Array, ...]:
    """The exact sum, over the rows, of the weight times the outer product of the two tables' rows."""
    parts = [np.zeros((left.shape[1], right.shape[1]))]
    for start in range(0, len(left), _SLICED_ROWS):
        rows = slice(start, start + _SLICED_ROWS)
        is_plain = (weights[rows] == 1).all()
        bits = 20 if is_plain else 13
        counts = [(1.0, 0)] if is_plain else _slices(weights[None, rows], bits)
        firsts, seconds = (list(_slices(table[rows].T.copy(), bits)) for table in (left, right))
        for (w, power), (a, of_rows) in itertools.product(counts, firsts):
            weighted = w * a
            parts += [np.ldexp(weighted @ b.T, power + of_rows + of_columns.T) for b, of_columns in seconds]
        parts = list(_exact_total(parts)) if len(parts) > 400 else parts
    return _exact_total(parts)


_SINGULAR = "this formula needs a positive definite matrix, and got a singular one"


def _transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-1, -2)


def _diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def _outer(left: Array, right: Array) -> Array:
    return left[..., :, None] * right[..., None, :]


def _symmetric(matrix: Array) -> Array:
    return (matrix + _transposed(matrix)) / 2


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


_PRECISIONS = (np.float64, np.longdouble, 40, 80, 160, 400, 1000)  # a kind of float, or a number of digits


_SHAKEN_TOLERANCE = 3e-10


class _Shaken:
    """The operations of a formula, at one precision. With a generator, `rounded` shakes its argument."""

    def __init__(self, precision: Any, rng: np.random.Generator | None = None) -> None:
        self.is_decimal, self.rng = isinstance(precision, int), rng
        self.kind = object if self.is_decimal else precision
        self.step = decimal.Decimal(10) ** (-1 - precision) if self.is_decimal else np.finfo(precision).eps / 500

    def given(self, value: Any) -> Array:
        """An array of floats, or an exact sum of them."""
        if isinstance(value, tuple):
            return self.rounded(sum(map(self._converted, reversed(value))))
        return self.rounded(self._converted(value))

    def _converted(self, value: Array) -> Array:
        if self.is_decimal:
            return np.frompyfunc(decimal.Decimal, 1, 1)(np.asarray(value, float))
        return np.asarray(value, self.kind)

    def rounded(self, value: Array) -> Array:
        if self.rng is None:
            return value
        return value + value * (self.rng.integers(-1000, 1001, value.shape).astype(self.kind) * self.step)

    def number(self, top: int, bottom: int = 1) -> Array:
        return self._from_decimals(np.array([[decimal.Decimal(top) / bottom]]))

    def _from_decimals(self, values: Array) -> Array:
        return values if self.is_decimal else values.astype(str).astype(self.kind)

    def pi(self) -> Array:
        return self._from_decimals(np.array([[_decimal_pi()]]))

    def eye(self, size: int) -> Array:
        return self._converted(np.eye(size))

    def T(self, matrix: Array) -> Array:
        return matrix.swapaxes(-1, -2)

    def trace(self, matrix: Array) -> Array:
        return matrix.diagonal(0, -2, -1).sum(-1, keepdims=True)[..., None]

    def between(self, products: Array, middle: Array) -> Array:
        """The sum of A C B over the rows, from the sums of the products A[j, a] B[b, k] on the axes (j, a, b, k)."""
        return np.tensordot(products, middle, ((1, 2), (0, 1)))

    def log(self, value: Array) -> Array:
        return np.frompyfunc(_decimal_ln, 1, 1)(value) if self.is_decimal else np.log(value)

    def exp(self, value: Array) -> Array:
        return np.exp(value)

    def log_gamma(self, value: Array) -> Array:
        if self.kind is np.float64:
            return scipy.special.gammaln(value)
        if not (value > 0).all():
            return value * self._converted(np.nan)
        return self._from_decimals(np.frompyfunc(lambda x: _decimal_gammaln(decimal.Decimal(str(x))), 1, 1)(value))

    def log_multigamma(self, value: Array, size: int) -> Array:
        gammas = sum(self.rounded(self.log_gamma(value - self.number(k, 2))) for k in range(size))
        return gammas + self.number(size * (size - 1), 4) * self.log(self.pi())

    def _swept(self, matrix: Array, invert: bool) -> tuple[Array, Array]:
        """The pivots of a definite matrix and, with `invert`, its inverse. A pivot that is not positive gives NaN."""
        rest, pivots = matrix.copy(), []
        for k in range(matrix.shape[-1]):
            at = k if invert else 0
            pivot = rest[..., at : at + 1, at : at + 1]
            pivots.append(np.where(pivot > 0, pivot, self._converted([np.nan])))
            row, column = rest[..., at : at + 1, :] / pivots[-1], rest[..., :, at : at + 1]
            swept = rest - column * row
            if invert:
                swept[..., k : k + 1, :], swept[..., :, k : k + 1] = row, -column / pivots[-1]
                swept[..., k : k + 1, k : k + 1] = 1 / pivots[-1]
            rest = swept if invert else swept[..., 1:, 1:]
        return np.array(pivots), rest

    def inverse(self, matrix: Array) -> Array:
        return self._swept(matrix, True)[1]

    def log_det(self, matrix: Array) -> Array:
        return self.rounded(self.log(self._swept(matrix, False)[0])).sum(0)


def _has_settled(plain: Array, shaken: Array, is_log: bool, tolerance: float) -> Array:
    """For each matrix. An entry is measured against itself, and a thousandth of the largest in its row or column."""
    sizes = abs(plain)
    floor = 1 if is_log else 1e-3 * np.minimum(sizes.max(-1, keepdims=True), sizes.max(-2, keepdims=True))
    return (abs(plain - shaken) <= tolerance * (sizes + floor)).all((-1, -2))


def _at_precision(formula: Callable, values: Mapping[str, Any], precision: Any, seed: int | None) -> list[Array]:
    digits = precision if isinstance(precision, int) else 40
    with decimal.localcontext(decimal.Context(digits, traps=[])), np.errstate(all="ignore"):
        xp = _Shaken(precision, None if seed is None else np.random.default_rng(seed))
        numbers = {name: value if isinstance(value, int) else xp.given(value) for name, value in values.items()}
        return [result.astype(float) for result in formula(xp, numbers)]


def _with_enough_digits(
    formula: Callable,
    fixed: Mapping[str, Any],
    by_row: Mapping[str, Array],
    is_log: bool = False,
    tolerance: float = _SHAKEN_TOLERANCE,
) -> list[Array]:
    """The results of a formula, each with a first axis for the rows: of length 1, if no value is given by row."""
    waiting = np.arange(max(map(len, by_row.values()), default=1))
    results: list[Array] = []
    for precision in _PRECISIONS:
        values = {**fixed, **{name: rows[waiting] for name, rows in by_row.items()}}
        plain = _at_precision(formula, values, precision, None)
        results = results or [np.empty((len(waiting), *result.shape[-2:])) for result in plain]
        is_right = np.ones(len(waiting), bool)
        for seed in (seed for seed in range(3) if is_right.any()):
            for pair in zip(plain, _at_precision(formula, values, precision, seed), strict=True):
                is_right &= _has_settled(*pair, is_log, tolerance)
        for result, found in zip(results, plain, strict=True):
            result[waiting] = found
        waiting = waiting[~is_right]
        if not len(waiting):
            return results
    raise ValueError("the result cannot be computed: a matrix is singular, or a number is too large for float64")


_MANY = 2048  # among so many entries, it pays to look for those that need no work


def _are_small_counts(values: Array) -> bool:
    """Whether there are many values, all whole and so small that a table of a function on them saves work."""
    if not (isinstance(values, np.ndarray) and values.size > _MANY and float(values.flat[0]).is_integer()):
        return False
    return values.min() >= 0 and values.max() < values.size / 4 and (np.floor(values) == values).all()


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


def _log_beta_front(a: Array, b: Array, x: Array, rest: Array) -> Array:
    """log(x^a rest^b / B(a, b)) for rest = 1 - x: the log density of the log odds of x under Beta(a, b)."""
    total = a + b
    peak = (np.log(a) + np.log(b / total / (2 * math.pi))) / 2
    rests = _stirling_rest(total) - _stirling_rest(a) - _stirling_rest(b)
    return peak + rests - _deviance(a, total * x) - _deviance(b, total * rest)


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


_OF_THE_INDEX = "#size"  # a name that no variable has


class _ArrayArguments:
    """The values of one call, as matrices. `fixed` also has the sizes, and `by_row` the values that have a first axis.

    `model` is the module's MODEL, whose variables name their axes. The variables in `with_rows` may have a first axis.
    """

    def __init__(
        self, model: dict[str, Any], given: Mapping[str, Array], size: int | None, with_rows: Sequence[str] = ()
    ) -> None:
        self.variables = model["variables"]
        self.fixed: dict[str, Any] = {} if size is None else {_OF_THE_INDEX: _whole("size", size, 1)}
        self.by_row: dict[str, Array] = {}
        self._shown_by = {_OF_THE_INDEX: "size"}
        self._arrays = {name: _float(_array(name, value)) for name, value in given.items()}
        for name, array in self._arrays.items():
            self._measure(name, array, name in with_rows)

    def _measure(self, name: str, array: Array, may_have_rows: bool) -> None:
        axes = self.variables[name]["axes"]
        is_observed = self.variables[name]["role"] == "observed"
        if (array.shape == (0,) and may_have_rows) or (array.ndim == 0 and not is_observed and self._is_real(name)):
            return  # an empty sample, or one number for all the entries
        if array.ndim - len(axes) not in ([1] if is_observed else [0, 1] if may_have_rows else [0]):
            wanted = ", ".join(["n"] * is_observed + [axis.lstrip("#") for axis in axes])
            raise ValueError(f"{name} has shape {array.shape}, but must have shape ({wanted})")
        for axis, length in zip(axes, array.shape[array.ndim - len(axes) :], strict=True):
            self.require_length(axis, length, f"{name} of shape {array.shape}")

    def require_length(self, axis: str, length: int, source: str) -> None:
        if length < 1 or self.fixed.setdefault(axis, length) != length:
            other = f"{self._shown_by[axis]} makes it {self.fixed[axis]}" if length else "it must be at least 1"
            raise ValueError(f"{source} makes {axis.lstrip('#')} equal to {length}, but {other}")
        self._shown_by.setdefault(axis, source)

    def _is_real(self, name: str) -> bool:
        return not self.variables[name].get("definite")

    def length(self, axis: str) -> int:
        if axis not in self.fixed:
            raise ValueError(f"no argument shows {axis.lstrip('#')}: give a whole array that has this size")
        return self.fixed[axis]

    def shape(self, name: str) -> tuple[int, ...]:
        """Of one value of a variable."""
        return tuple(map(self.length, self.variables[name]["axes"]))

    def check(self, ends: Callable) -> None:
        """Hold each value to its domain, and keep it. `ends` gives those of a scalar, from the values before it."""
        for name in (name for name in self.variables if name in self._arrays):
            array, shape = self._arrays[name], self.shape(name)
            is_empty = array.shape == (0,) and len(shape) > 0 and array.shape != shape
            array = array.reshape(0, *shape) if is_empty else np.broadcast_to(array, array.shape or shape)
            if not shape:
                array = _check(name, array, 0, 1, **ends(self._evaluated, name))
            else:
                array = _check(name, array, 0, 3) if self._is_real(name) else _definite(name, array)
            has_rows = array.ndim > len(shape)
            matrices = array.reshape(array.shape + (1,) * (2 - len(shape)))
            (self.by_row if has_rows else self.fixed)[name] = matrices
        counts = {name: len(rows) for name, rows in self.by_row.items()}
        if len(set(counts.values())) > 1:
            raise ValueError(f"the arguments have different numbers of rows: {counts}")

    def _evaluated(self, formula: Callable) -> float:
        return _at_precision(formula, self.fixed, np.float64, None)[0].item()

    def intervals(self, names: Iterable[str], ends: Callable) -> dict[str, tuple[float, float]]:
        """The ends of those of the variables that are real numbers or vectors."""
        limits = {name: ends(self._evaluated, name) for name in names if len(self.shape(name)) < 2}
        return {
            name: (own.get("above", own.get("at_least", -np.inf)), own.get("below", own.get("at_most", np.inf)))
            for name, own in limits.items()
            if not own.get("whole")
        }

    @property
    def rows(self) -> int:
        return max(map(len, self.by_row.values()), default=1)

    def require_rows(self, count: int) -> None:
        for name in (name for name, rows in self.by_row.items() if len(rows) != count):
            raise ValueError(f"{name} has {len(self.by_row[name])} rows, but must be one value, or have {count} rows")

    def drawn(self, names: Iterable[str], *leading: int) -> list[Array]:
        """Values that have rows, with these axes in place of that of the rows."""
        return [self.by_row[name].reshape(*leading, *self.shape(name)) for name in names]

    def each(self, name: str) -> Array:
        """A matrix for each row."""
        value = self.by_row[name] if name in self.by_row else self.fixed[name]
        return np.broadcast_to(value, (self.rows, *value.shape[-2:]))

    def plain(self, name: str, matrices: Array) -> Array:
        """A value as its variable has it, with any axes before."""
        array = np.array(matrices).reshape(matrices.shape[:-2] + self.shape(name))
        return array if array.ndim else float(array)


_MOST_IN_A_SUM = 1 << 20  # entries of one sum


_ENTRIES_AT_ONCE = 1 << 18  # in the matrices of the rows that are evaluated together


_Sum = tuple[list[tuple[str, bool]], bool]


def _row_weights(weights: Array, rows: int) -> Array:
    if weights is None:
        return np.ones(rows)
    array = _float(_array("weights", weights))
    if array.shape != (rows,):
        raise ValueError(f"weights has shape {array.shape}, but must have one entry for each of the {rows} rows")
    return _check("weights", array, 0, 1, at_least=0)


def _summed_rows(arguments: _ArrayArguments, wanted: _Sum, weights: Array) -> tuple[Array, ...]:
    """Of one matrix; of a product of two; or, if another will stand between, of all the products of their entries."""
    factors, is_apart = wanted
    ones, count = np.ones((len(weights), 1, 1)), len(weights)
    matrices = [_transposed(arguments.each(name)) if flip else arguments.each(name) for name, flip in factors]
    left, right = [*matrices, ones, ones][:2]
    if len(factors) == 2 and not is_apart:
        first, second = (side.reshape(-1, side.shape[2]) for side in (_transposed(left), right))
        return _exact_products(first, second, np.repeat(weights, right.shape[1]))
    shape = left.shape[1:] + right.shape[1:] * is_apart
    if math.prod(shape) > _MOST_IN_A_SUM:
        raise ValueError(f"a statistic with {math.prod(shape)} entries is too large: the limit is {_MOST_IN_A_SUM}")
    first, second = (side.reshape(count, side.shape[1] * side.shape[2]) for side in (left, right))
    return tuple(term.reshape(shape) for term in _exact_products(first, second, weights))


def _array_statistic(
    build: Callable, digest: str, arguments: _ArrayArguments, sums: Mapping[str, _Sum], weights: Array
) -> Any:
    counts = _row_weights(weights, arguments.rows)
    fields = [_summed_rows(arguments, wanted, counts) for wanted in sums.values()]
    return build(digest, arguments.fixed.get(_OF_THE_INDEX, 1), fields[0][0].item(), *fields)


def _merged_array_statistics(build: Callable, digest: str, statistics: tuple[Any, ...]) -> Any:
    _, sizes, _, *columns = _columns(statistics, digest)
    for shapes in ({np.shape(terms[0]) for terms in column} for column in columns):
        if len(shapes) > 1:
            raise ValueError(f"the statistics have sums of different shapes: {sorted(shapes)}")
    fields = [_exact_total([term for terms in column for term in terms]) for column in columns]
    return build(digest, sizes[0], fields[0][0].item(), *fields)


def _take_statistic(arguments: _ArrayArguments, statistic: Any, digest: str, sums: Mapping[str, _Sum]) -> None:
    """Add the statistic's sums to the arguments, whose sizes must be its own."""
    size = _own(statistic, digest)
    if any(_OF_THE_INDEX in variable["axes"] for variable in arguments.variables.values()):
        arguments.require_length(_OF_THE_INDEX, size, "the statistic")
    for (field, (factors, is_apart)), terms in zip(sums.items(), statistic[3:], strict=True):
        sides = [[*arguments.variables[name]["axes"], "", ""][:2][:: -1 if flip else 1] for name, flip in factors]
        axes = [axis for pair in sides for axis in pair]
        axes = [axes[0], axes[3]] if len(sides) == 2 and not is_apart else axes
        for axis, length in zip(axes, np.shape(terms[0]), strict=False) if terms is not None else ():
            if axis:
                arguments.require_length(axis, length, "the statistic")
        arguments.fixed[field] = terms


def _still_definite(matrices: Array) -> Array:
    """With the diagonal rounded up where rounding the entries could have made a matrix singular."""
    matrices, size = _symmetric(matrices), matrices.shape[-1]
    margin, scale = size * (size + 1) * 2.0**-51, np.sqrt(matrices.diagonal(0, -2, -1))[..., None]
    if not (scale > 0).all():
        raise ValueError("a positive definite matrix is too small for float64")
    least = np.linalg.eigvalsh(matrices / scale / _transposed(scale))[..., :1, None]
    return matrices * (1 + np.where(least < margin, margin, 0) * np.eye(size))


def _array_update(build: Any, formula: Callable, arguments: _ArrayArguments, total: float) -> Any:
    values = [arguments.fixed[name] for name in build._fields]
    if total:
        values = [result[0] for result in _with_enough_digits(formula, arguments.fixed, {})]
    is_definite = [total and arguments.variables[name].get("definite") for name in build._fields]
    values = [_still_definite(value) if wanted else value for value, wanted in zip(values, is_definite, strict=True)]
    return build(*map(arguments.plain, build._fields, values))


def _array_evidence(formula: Callable, arguments: _ArrayArguments) -> float:
    """With digits to spare, since a predictive density may be taken as a difference of two."""
    return _with_enough_digits(formula, arguments.fixed, {}, is_log=True, tolerance=1e-12)[0].item()


def _array_logs(formula: Callable, arguments: _ArrayArguments) -> Array:
    """A log density for each row, or one float if nothing is given by row."""
    longest = max((length for length in arguments.fixed.values() if isinstance(length, int)), default=1)
    step, logs = max(_ENTRIES_AT_ONCE // longest**2, 1), np.empty(arguments.rows)
    for start in range(0, len(logs), step):
        block = {name: rows[start : start + step] for name, rows in arguments.by_row.items()}
        logs[start : start + step] = _with_enough_digits(formula, arguments.fixed, block, is_log=True)[0][:, 0, 0]
    return logs if arguments.by_row else logs.item()


def _kept_entries(arguments: _ArrayArguments, names: Iterable[str], projector: Callable, index: Any) -> list[Array]:
    """Some values, each with only the places that an index keeps along the axes of the coordinates."""
    kept, values = projector(index, arguments.length(_OF_THE_INDEX)).kept, []
    for name in names:
        value = arguments.plain(name, (arguments.fixed | arguments.by_row)[name])
        for from_the_end, axis in enumerate(reversed(arguments.variables[name]["axes"]), 1):
            value = np.take(value, kept, -from_the_end) if axis == _OF_THE_INDEX else value
        values.append(value)
    return values


def _one_or_all(arrays: list[Array]) -> Array:
    """A sample is a tuple only if it has several variables."""
    return tuple(arrays) if arrays[1:] else arrays[0]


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


def _log_beta_descent(a: Array, b: Array, x: Array, rest: Array) -> Array:
    """The log of the incomplete beta integral on the side of x away from the mean, divided by x^a rest^b."""
    slope = b * x - a * rest
    away = np.where(slope < 0, -1.0, 1.0)

    def bend(s: Array) -> Array:
        return (a + b) * np.log1p(rest * _expm1_rest(-away * x * s) + x * _expm1_rest(away * rest * s))

    return _log_descent(abs(slope), (a + b) * x * rest, bend)


def _gamma_is_hard(a: Array, x: Array) -> Array:
    return (a > 0) & (x > 0) & (x < np.inf) & ((a > _LARGE_SHAPE) | (_deviance(a, x) > _DEEP_TAIL))


def _beta_is_hard(a: Array, b: Array, x: Array, rest: Array) -> Array:
    depth = _deviance(a, (a + b) * x) + _deviance(b, (a + b) * rest)
    least = np.minimum(a, b)
    return (least > 0) & (x > 0) & (rest > 0) & ((least > _LARGE_SHAPE) | (depth > _DEEP_TAIL))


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


def _log_beta_tails(a: Array, b: Array, x: Array, rest: Array) -> tuple[Array, Array]:
    """The logs of the probabilities below and above x under Beta(a, b). `rest` is 1 - x, which may be more exact."""
    hard, mirrored = _beta_is_hard(a, b, x, rest), rest < x
    easy = np.where(mirrored, b, a), np.where(mirrored, a, b), np.where(hard, 0.0, np.minimum(x, rest))
    near, far = scipy.special.betainc(*easy), scipy.special.betaincc(*easy)
    log_tail = np.log(np.minimum(near, far))
    log_tail = _redone(log_tail, hard, lambda *at: _log_beta_front(*at) + _log_beta_descent(*at), a, b, x, rest)
    return _both_tails(log_tail, np.where(hard, b * x < a * rest, (near < far) != mirrored))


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


def _expanded_logit_quantile(a: Array, b: Array, z: Array) -> Array:
    """Cornish and Fisher's expansion for the log odds of Beta(a, b), at the normal quantile z."""
    second, third, fourth = (
        scipy.special.polygamma(k, a) - (-1) ** k * scipy.special.polygamma(k, b) for k in (1, 2, 3)
    )
    skew, kurtosis = third / second**1.5, fourth / second**2
    corrected = z + skew * (z**2 - 1) / 6 + kurtosis * (z**3 - 3 * z) / 24 - skew**2 * (2 * z**3 - 5 * z) / 36
    return scipy.special.digamma(a) - scipy.special.digamma(b) + np.sqrt(second) * corrected


def _logit_beta_quantile(a: Array, b: Array, level: _Level) -> Array:
    """The log odds of a quantile of Beta(a, b)."""

    def log_tails(t: Array, a: Array, b: Array) -> Array:
        near, far = _float(np.where(t < 0, a, b)), _float(np.where(t < 0, b, a))
        power = _log_rising(far, near) - scipy.special.gammaln(near + 1) - near * abs(t)
        inside = _log_beta_tails(a, b, scipy.special.expit(t), scipy.special.expit(-t))
        return np.where(abs(t) > 700, _both_tails(np.minimum(power, 0), t < 0), inside)

    is_upper = level.above < level.below  # the mirror image then has the quantile in its lower half
    if np.any(is_upper):
        mirrored = np.where(is_upper, b, a), np.where(is_upper, a, b), _Level(level.tail, np.maximum(*level))
        return np.where(is_upper, -1, 1) * _logit_beta_quantile(*mirrored)
    a, b, _ = np.broadcast_arrays(_float(a), _float(b), level.below)
    if not np.all(level.below):
        positive = _Level(np.where(level.below > 0, level.below, 0.25), np.where(level.below > 0, level.above, 0.75))
        return np.where(level.below > 0, _logit_beta_quantile(a, b, positive), -1e308)
    large = np.minimum(a, b) > 1e7
    asked = np.where(large | (level.below < 1e-30), np.nan, level.below)  # there SciPy is slow
    share = scipy.special.betaincinv(a, b, asked)
    rest = _redone(1 - share, share > 0.9, scipy.special.betainccinv, b, a, asked)
    guess = _redone(np.log(share) - np.log(rest), large, _expanded_logit_quantile, a, b, level.normal())
    return _checked_quantile(log_tails, level, guess, a, b)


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


def _log_gamma_draws(rng: np.random.Generator, a: Array, shape: tuple[int, ...]) -> Array:
    """Logs of gamma draws, which stay exact where the draws themselves underflow."""
    return np.log(rng.standard_gamma(a + 1, shape)) - rng.standard_exponential(shape) / a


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


class _Student(_Law):
    """A normal law with variance factor * y, where 1/y is Gamma(a, rate). Parameters: mean, factor, a, rate."""

    def scipy(self) -> _Family:
        mean, factor, a, rate = self.parameters
        return _Family("t", (2 * a,), mean, np.sqrt(factor * rate / a), self.standard)

    @staticmethod
    def standard(freedom: Array) -> _Law:
        return _Student(0.0, 1.0, freedom / 2, freedom / 2)

    def mean(self) -> Array:
        mean, factor, a, _ = self.parameters
        return np.where((a > 0.5) | (factor == 0), mean, np.nan)

    def variance(self) -> Array:
        _, factor, a, rate = self.parameters
        return _times(factor, np.where(a > 1, rate / (_float(a) - 1), np.where(a > 0.5, np.inf, np.nan)))

    def quantile(self, level: _Level) -> Array:
        """The squared distance from the mean is 2 factor rate times the odds of a Beta(1/2, a) variable."""
        mean, factor, a, rate = self.parameters
        log_odds = _logit_beta_quantile(0.5, a, _Level(1 - 2 * level.tail, 2 * level.tail))
        distance = np.exp((log_odds + np.log(2 * factor) + np.log(rate)) / 2)
        return mean - distance if level.is_lower else mean + distance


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


def _bartlett(rng: np.random.Generator, freedom: Array, shape: tuple[int, ...]) -> Array:
    """Triangular factors of Wishart draws with unit scale. Their inverses' squares stay within the floats."""
    size = shape[-1]
    roots = np.sqrt(np.maximum(rng.chisquare(freedom - np.arange(size), shape[:-1]), 1e-270))
    return np.tril(rng.standard_normal(shape), -1) + roots[..., None] * np.eye(size)


def _definite_square(root: Array) -> Array:
    """root root', with its diagonal rounded up, so that the matrix is positive definite in floats too."""
    size = root.shape[-1]
    return _symmetric(root @ _transposed(root)) * (1 + size * (size + 1) * 2.0**-52 * np.eye(size))


class _Wishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.wishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def mean(self) -> Array:
        return self.parameters[0] * self.parameters[1]

    def variance(self) -> Array:
        freedom, scale = self.parameters
        return freedom * (scale**2 + _outer(_diagonal(scale), _diagonal(scale)))

    def quantile(self, level: _Level) -> Array:
        return np.nan

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return _definite_square(_cholesky(self.parameters[1]) @ _bartlett(rng, self.parameters[0], shape))


class _InverseWishart(_Law):
    """Parameters: degrees of freedom, scale matrix."""

    def frozen(self, shape: tuple[int, ...], loc: Array = 0.0, scale: Array = 1.0) -> Any:
        return scipy.stats.invwishart(np.asarray(self.parameters[0]).item(), self.parameters[1])

    def mean(self) -> Array:
        """Where the diagonal's means are infinite, the others are undefined."""
        freedom, scale = self.parameters
        spare = freedom - len(scale)
        return np.where(spare > 1, scale / (spare - 1), np.where(np.eye(len(scale)), np.inf, np.nan))

    def variance(self) -> Array:
        freedom, scale = self.parameters
        spare = _float(freedom) - len(scale)
        mean = scale / (spare - 1)
        top = (spare + 1) * mean**2 + (spare - 1) * _outer(_diagonal(mean), _diagonal(mean))
        return np.where(spare > 3, top / spare / (spare - 3), np.inf)

    def quantile(self, level: _Level) -> Array:
        return np.nan

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """The solve is with an upper triangular matrix, for which it exchanges no rows."""
        triangle = _bartlett(rng, self.parameters[0], shape)[..., ::-1, ::-1]
        return _definite_square(_transposed(np.linalg.solve(triangle, _transposed(_cholesky(self.parameters[1])))))


_ArrayLaw = tuple[str, str, Callable]


def _spread_law(kind: str, is_scalar: bool, freedom: Array, scale: Array) -> _Law:
    """A scalar is gamma or inverse gamma."""
    if is_scalar:
        rate, power = (1 / (2 * scale), 1) if kind == "wishart" else (scale / 2, -1)
        return _Gamma(freedom.item() / 2, rate.item(), power)
    return (_Wishart if kind == "wishart" else _InverseWishart)(freedom.item(), scale)


def _array_draws(laws: Sequence[_ArrayLaw], arguments: _ArrayArguments, count: int, rng: np.random.Generator) -> None:
    """Add `count` draws of each variable to the arguments, as rows. A Wishart law must be the same for all rows."""
    for name, kind, formula in laws:
        shape = (count, *arguments.shape(name), 1, 1)[:3]
        if not count:
            arguments.by_row[name] = np.empty(shape)
        elif kind == "normal":
            mean, *covariances = _with_enough_digits(formula, arguments.fixed, arguments.by_row)
            rows, columns = (_cholesky(_still_definite(covariance)) for covariance in covariances)
            arguments.by_row[name] = mean + rows @ rng.standard_normal(shape) @ _transposed(columns)
        else:
            (freedom,), (scale,) = _with_enough_digits(formula, arguments.fixed, {})
            law = _spread_law(kind, not arguments.shape(name), freedom, _still_definite(scale))
            arguments.by_row[name] = _draw(law, rng, shape, name)


def _predictive_draws(
    prior: Sequence[_ArrayLaw],
    likelihood: Sequence[_ArrayLaw],
    arguments: _ArrayArguments,
    count: int,
    each: int,
    rng: np.random.Generator,
) -> None:
    """The same for `each` observations under each of `count` parameters. Known values may have a row for each."""
    arguments.require_rows(each)
    known, arguments.by_row = arguments.by_row, {}
    _array_draws(prior, arguments, count, rng)
    arguments.by_row = {name: np.repeat(rows, each, 0) for name, rows in arguments.by_row.items()}
    arguments.by_row |= {name: np.tile(rows, (count, 1, 1)) for name, rows in known.items()}
    _array_draws(likelihood, arguments, count * each, rng)


def _array_summaries(laws: Sequence[_ArrayLaw], arguments: _ArrayArguments, question: str, *level: _Level) -> dict:
    """Of each entry. There is at most one Wishart law, and a normal variable after it is drawn given that variable.

    A covariance must then be a multiple of the variable that is inverse Wishart, or of the inverse of the one that is
    Wishart. Each of its diagonal entries is inverse gamma, so each entry of the normal variable is a Student t.
    """
    values, answers, shape_of_gamma = dict(arguments.fixed), {}, None
    for name, kind, formula in laws:
        parameters, shape = [result[0] for result in _with_enough_digits(formula, values, {})], arguments.shape(name)
        law: _Law
        if kind == "normal":
            mean, rows, columns = parameters
            mean, spread = mean.reshape(shape), _outer(_diagonal(rows), _diagonal(columns)).reshape(shape)
            law = _Normal(mean, spread) if shape_of_gamma is None else _Student(mean, spread, shape_of_gamma, 0.5)
        else:
            freedom, values[name] = parameters
            law = _spread_law(kind, not shape, *parameters)
            shape_of_gamma = (freedom.item() - len(values[name]) + 1) / 2
        (answers[name],) = _summaries([(law, shape)], question, *level)
    return answers
