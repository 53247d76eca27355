# Written by `workbench generate`. Change the model, not this file.
# fmt: off
# ruff: noqa
"""A mixture of K normal laws of vectors, with Dirichlet weights.

One sweep:
    1. z, with p, Sigma and mu integrated out: each entry by the weights of its values. Proof: derived.clusters by
        ByConjugacy.

Then, for a draw that keeps them:
    2. p: Dirichlet. Proof: conditional.p by Proportional.
    3. Sigma and mu: inverse Wishart, then multivariate normal. Proof: derived.clusters by ByConjugacy.

z moves more freely with p, Sigma and mu integrated out, by conjugacy. No step uses a variable while it is
integrated out, so the sweep leaves the posterior invariant.

Variables:
    z[N]: latent, a label on K
    p[K]: latent
    alpha: known
    x[N, coordinates]: observed
    Sigma[K, coordinates, coordinates]: latent
    mu[K, coordinates]: latent
    m[coordinates]: known
    c: known
    delta: known
    Psi[coordinates, coordinates]: known

The conditionals are what was proved. This code is tested against them, not proved.
"""

import math
import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.random import Generator

Array = Any
DIGEST = "3224b966a79e3c799e08df6ba678bedc4832a5f1ef7995878df0aa3edc3ac9ca"
MODEL = {
    'format': 1,
    'name': 'finite_mixture_of_multivariate_normals',
    'identity': 'd8b0206d3587db8b3d648281eb112a8470c72a919d573cb1179d0bfc40e32851',
    'system': 'Subsets',
    'structure': {'kind': 'sampler', 'labels': 'z'},
    'options': {},
    'variables': {
        'z': {'role': 'latent'}, 'p': {'role': 'latent'}, 'alpha': {'role': 'known'}, 'x': {'role': 'observed'},
        'Sigma': {'role': 'latent'}, 'mu': {'role': 'latent'}, 'm': {'role': 'known'}, 'c': {'role': 'known'}, 'delta':
        {'role': 'known'}, 'Psi': {'role': 'known'}
    },
    'claims': {'joint.normalized': 'proved'},
}


def _compiled(function: Callable[..., Any], inline: bool = False, may_reorder: bool = False) -> Any:
    """Compile on the first call, and keep the machine code beside this file.

    Numba's cache finds a function by the name of its module, so that name is made unique and importable.
    A support routine for arrays is only called from compiled code, so it needs no wrapper.
    """
    function.__module__ = f"_sampler_{DIGEST[:16]}"
    sys.modules.setdefault(function.__module__, ModuleType(function.__module__))
    liberties = {"contract", "reassoc", "nsz"} if may_reorder else {"contract"}
    cache = os.path.isfile(function.__code__.co_filename)
    is_inner = function.__name__.startswith("_") and np.ndarray in function.__annotations__.values()
    options = {"no_cpython_wrapper": is_inner, "no_cfunc_wrapper": True, "forceinline": inline, "fastmath": liberties}
    return numba.njit(function, cache=cache and function.__name__[0] != "_", nogil=True, error_model="numpy", **options)


def _inlined(function: Callable[..., Any]) -> Any:
    return _compiled(function, inline=True)


def _reordered(function: Callable[..., Any]) -> Any:
    """The terms of a sum may be added in any order, so that the processor can add several at once."""
    return _compiled(function, may_reorder=True)


# The steps


@_compiled
def draw_z(rng, z, p, Sigma, mu, N, K, size, x):
    """z: each entry by the weights of its values."""
    weights = np.zeros(K)
    gap = np.zeros(size)
    factor = np.zeros((size, size))
    part = np.zeros(K)
    factor_Sigma = np.zeros((K, size, size))
    for k in range(K):
        for i in range(size):
            for j in range(i + 1):
                factor[i, j] = Sigma[k, i, j]
        _factorise(factor)
        part[k] = np.log(p[k]) - _log_det(factor) / 2
        for i in range(size):
            for j in range(i + 1):
                factor_Sigma[k, i, j] = Sigma[k, i, j]
        _factorise(factor_Sigma[k])
    for n in range(N):
        for k in range(K):
            for i in range(size):
                gap[i] = x[n, i] - mu[k, i]
            length = _whiten(factor_Sigma[k], gap)
            weights[k] = part[k] - length / 2
        new = _choose_by_logs(rng, weights, K)
        if new < 0:
            raise ValueError("no value of z has a positive chance: check the data, or give start=")
        z[n] = new
    return z


@_compiled
def draw_z_without_p_Sigma_mu(
    rng, z, N, K, size, x, m, c, delta, Psi, by_count, by_count_2, by_count_3, by_count_4, fixed, fixed_2, fixed_3,
    fixed_4, fixed_5
):
    """z, with p, Sigma and mu integrated out: each entry by the weights of its values."""
    weights = np.zeros(K)
    gap = np.zeros(size)
    gap_2 = np.zeros(size)
    gap_3 = np.zeros(size)
    count_z = np.zeros(K)
    sum_x = np.zeros((size, K))
    mean_x = np.zeros((size, K))
    scatter_x = np.zeros((size, size, K))
    cached = np.zeros((size, K))
    factor_Psi_m = np.zeros((K, size, size))
    log_det_Psi_m = np.zeros(K)
    cached_2 = np.zeros(K)
    cached_3 = np.zeros(K)
    cached_4 = np.zeros(K)
    cached_5 = np.zeros((size, K))
    cached_6 = np.zeros(K)
    cached_7 = np.zeros(K)
    cached_8 = np.zeros(K)
    cached_9 = np.zeros(K)
    for n in range(N):
        count_z[z[n]] += 1
        for i in range(size):
            sum_x[i, z[n]] += x[n, i]
    for i in range(size):
        for k in range(K):
            mean_x[i, k] = sum_x[i, k] / count_z[k] if count_z[k] > 0 else 0
    for n in range(N):
        for i in range(size):
            for j in range(size):
                scatter_x[i, j, z[n]] += (x[n, i] - mean_x[i, z[n]]) * (x[n, j] - mean_x[j, z[n]])
    for i in range(size):
        for k in range(K):
            cached[i, k] = (mean_x[i, k] - m[i]) * count_z[k] * c / (count_z[k] + c)
    for k in range(K):
        for i in range(size):
            for j in range(i + 1):
                term_3 = scatter_x[i, j, k] + Psi[i, j] + (mean_x[i, k] - m[i]) * cached[j, k]
                factor_Psi_m[k, i, j] = term_3
        _factorise(factor_Psi_m[k])
        log_det_Psi_m[k] = _log_det(factor_Psi_m[k])
        term_4 = fixed + by_count_2[int(count_z[k])]
        term_5 = (term_4 + (count_z[k] / 2 + fixed_2) * log_det_Psi_m[k] if count_z[k] > 0 else fixed_3)
        term_6 = term_5 + by_count[int(count_z[k])]
        cached_2[k] = term_6 - (size / 2 + count_z[k] / 2 + delta / 2) * log_det_Psi_m[k]
        cached_3[k] = -size / 2 - count_z[k] / 2 - delta / 2
        cached_4[k] = (count_z[k] + c) / (count_z[k] + c + 1)
    for i in range(size):
        for k in range(K):
            cached_5[i, k] = fixed_4[i] / (count_z[k] + c) - count_z[k] * mean_x[i, k] / (count_z[k] + c)
    for k in range(K):
        cached_6[k] = by_count_3[int(count_z[k])] - (count_z[k] / 2 + fixed_2) * log_det_Psi_m[k]
        cached_7[k] = by_count_4[int(count_z[k])]
        cached_8[k] = -(count_z[k] + c) / (count_z[k] + c - 1)
        cached_9[k] = count_z[k] / 2 + fixed_5
    for n in range(N):
        for k in range(K):
            for i in range(size):
                gap[i] = cached_5[i, k] + x[n, i]
            length = _whiten(factor_Psi_m[k], gap)
            weights[k] = cached_2[k] + cached_3[k] * np.log(cached_4[k] * length + 1)
        old = z[n]
        for i in range(size):
            gap_2[i] = cached_5[i, old] + x[n, i]
        length_2 = _whiten(factor_Psi_m[old], gap_2)
        term = log_det_Psi_m[old] + _log(cached_8[old] * length_2 + 1)
        term_2 = (cached_7[old] + _times(cached_9[old], term) if count_z[old] - 1 > 0 else fixed_3)
        weights[old] = term_2 + cached_6[old]
        new = _choose_by_logs(rng, weights, K)
        if new < 0:
            raise ValueError("no value of z has a positive chance: check the data, or give start=")
        if new != old:
            for label, sign in ((old, -1.0), (new, 1.0)):
                z[n] = label
                term_7 = sign / ((count_z[label] + c) * (count_z[label] + c + sign))
                for i in range(size):
                    term_8 = count_z[label] * mean_x[i, label] + c * m[i] - count_z[label] * x[n, i]
                    gap_3[i] = term_8 - c * x[n, i]
                is_corrected = count_z[label] > 1 and _add_square(factor_Psi_m[label], term_7, gap_3)
                for i in range(size):
                    for j in range(size):
                        if count_z[z[n]] + sign < 2:
                            scatter_x[i, j, z[n]] = 0.0
                        else:
                            square = (x[n, i] - mean_x[i, z[n]]) * (x[n, j] - mean_x[j, z[n]])
                            scatter_x[i, j, z[n]] += square * sign * count_z[z[n]] / (count_z[z[n]] + sign)
                count_z[z[n]] += sign
                for i in range(size):
                    sum_x[i, z[n]] += sign * x[n, i]
                for i in range(size):
                    mean_x[i, label] = sum_x[i, label] / count_z[label] if count_z[label] > 0 else 0
                    cached[i, label] = (mean_x[i, label] - m[i]) * count_z[label] * c / (count_z[label] + c)
                if not is_corrected:
                    for i in range(size):
                        for j in range(i + 1):
                            term_9 = scatter_x[i, j, label] + Psi[i, j]
                            factor_Psi_m[label, i, j] = term_9 + (mean_x[i, label] - m[i]) * cached[j, label]
                    _factorise(factor_Psi_m[label])
                log_det_Psi_m[label] = _log_det(factor_Psi_m[label])
                term_10 = fixed + by_count_2[int(count_z[label])]
                term_11 = term_10 + (count_z[label] / 2 + fixed_2) * log_det_Psi_m[label]
                term_12 = (term_11 if count_z[label] > 0 else fixed_3) + by_count[int(count_z[label])]
                cached_2[label] = term_12 - (size / 2 + count_z[label] / 2 + delta / 2) * log_det_Psi_m[label]
                cached_3[label] = -size / 2 - count_z[label] / 2 - delta / 2
                cached_4[label] = (count_z[label] + c) / (count_z[label] + c + 1)
                for i in range(size):
                    term_13 = fixed_4[i] / (count_z[label] + c)
                    cached_5[i, label] = term_13 - count_z[label] * mean_x[i, label] / (count_z[label] + c)
                term_14 = by_count_3[int(count_z[label])]
                cached_6[label] = term_14 - (count_z[label] / 2 + fixed_2) * log_det_Psi_m[label]
                cached_7[label] = by_count_4[int(count_z[label])]
                cached_8[label] = -(count_z[label] + c) / (count_z[label] + c - 1)
                cached_9[label] = count_z[label] / 2 + fixed_5
    return z


@_compiled
def draw_p(rng, z, p, N, K, alpha):
    """p: Dirichlet."""
    count_z = np.zeros(K)
    for n in range(N):
        count_z[z[n]] += 1
    for k in range(K):
        p[k] = count_z[k] + alpha
    _dirichlet(rng, p)
    return p


@_compiled
def draw_Sigma_2(rng, z, Sigma, mu, N, K, size, x, m, c, delta, fixed_4, fixed_6):
    """Sigma and mu: inverse Wishart, then multivariate normal."""
    inverted = np.zeros((size, size))
    factor = np.zeros((size, size))
    precision = np.zeros((size, size))
    inverted_2 = np.zeros((size, size))
    factor_2 = np.zeros((size, size))
    precision_2 = np.zeros((size, size))
    gap = np.zeros(size)
    count_z = np.zeros(K)
    sum_x = np.zeros((K, size))
    mean_x = np.zeros((K, size))
    scatter_x = np.zeros((K, size, size))
    own = np.zeros(size)
    own_2 = np.zeros(size)
    own_4 = np.zeros(size)
    for n in range(N):
        count_z[z[n]] += 1
        for i in range(size):
            sum_x[z[n], i] += x[n, i]
    for k in range(K):
        for i in range(size):
            mean_x[k, i] = sum_x[k, i] / count_z[k] if count_z[k] > 0 else 0
    for n in range(N):
        for i in range(size):
            gap[i] = x[n, i] - mean_x[z[n], i]
        _add_lower(scatter_x[z[n]], gap)
    for k in range(K):
        _mirror(scatter_x[k])
    for k in range(K):
        for i in range(size):
            own[i] = (mean_x[k, i] - m[i]) * count_z[k] * c / (count_z[k] + c)
            own_2[i] = mean_x[k, i] - m[i]
        own_3 = -count_z[k] - c
        for i in range(size):
            own_4[i] = fixed_4[i] / (count_z[k] + c) - sum_x[k, i] / (count_z[k] + c)
        if count_z[k] > 0:
            degrees = size + count_z[k] + delta - 1
            for i in range(size):
                for j in range(i + 1):
                    Sigma[k, i, j] = fixed_6[i, j] + scatter_x[k, i, j] + own[i] * own_2[j]
            _wishart(rng, degrees, Sigma[k], True)
            for i in range(size):
                for j in range(i + 1):
                    factor[i, j] = Sigma[k, i, j]
            _factorise(factor)
            _invert(factor, inverted)
            for i in range(size):
                total = 0.0
                for j in range(size):
                    total += inverted[j, i] * own_4[j]
                mu[k, i] = own_3 * total
                for j in range(i + 1):
                    precision[i, j] = (count_z[k] + c) * inverted[i, j]
            _normal_vector(rng, precision, mu[k])
        else:
            degrees_2 = size + delta - 1
            for i in range(size):
                for j in range(i + 1):
                    Sigma[k, i, j] = fixed_6[i, j]
            _wishart(rng, degrees_2, Sigma[k], True)
            for i in range(size):
                for j in range(i + 1):
                    factor_2[i, j] = Sigma[k, i, j]
            _factorise(factor_2)
            _invert(factor_2, inverted_2)
            for i in range(size):
                total_2 = 0.0
                for j in range(size):
                    total_2 += inverted_2[j, i] * m[j]
                mu[k, i] = c * total_2
                for j in range(i + 1):
                    precision_2[i, j] = inverted_2[i, j] * c
            _normal_vector(rng, precision_2, mu[k])
    return Sigma, mu


def advance(rng, spare, sweep, draws, thin, given, state, kept):
    """Make draws, each after `thin` sweeps, until one has more blocks than there is room for."""
    (
        N, K, size, alpha, x, m, c, delta, Psi, by_count, fixed, by_count_2, fixed_2, fixed_3, fixed_4, by_count_3,
        by_count_4, fixed_5, fixed_6
    ) = given
    (z, p, Sigma, mu) = state
    (kept_z, kept_p, kept_Sigma, kept_mu) = kept
    for draw in range(draws):
        for _ in range(thin):
            z = draw_z_without_p_Sigma_mu(
                rng, z, N, K, size, x, m, c, delta, Psi, by_count, by_count_2, by_count_3, by_count_4, fixed, fixed_2,
                fixed_3, fixed_4, fixed_5
            )
            sweep += 1
        if len(kept_p) or len(kept_Sigma):
            p = draw_p(spare, z, p, N, K, alpha)
            Sigma, mu = draw_Sigma_2(spare, z, Sigma, mu, N, K, size, x, m, c, delta, fixed_4, fixed_6)
        if len(kept_z):
            kept_z[draw] = z
        if len(kept_p):
            kept_p[draw] = p
        if len(kept_Sigma):
            kept_Sigma[draw] = Sigma
        if len(kept_mu):
            kept_mu[draw] = mu
    return draws, (z, p, Sigma, mu,)


@_compiled
def prepare(N, size, alpha, m, c, delta, Psi):
    """The statistics of the data, and the other tables that never change."""
    factor = np.zeros((size, size))
    by_count = np.zeros(N + 1)
    by_count_2 = np.zeros(N + 1)
    fixed_4 = np.zeros(size)
    by_count_3 = np.zeros(N + 1)
    by_count_4 = np.zeros(N + 1)
    fixed_6 = np.zeros((size, size))
    for count in range(N + 1):
        total = 0.0
        for i in range(size):
            total += _log_gamma(size / 2 + count / 2 + delta / 2 - i / 2)
        term = np.log(count + alpha) + (size / 2 + count / 2 + delta / 2) * size * np.log(2)
        by_count[count] = term + total - size * np.log(count + c + 1) / 2
    total_2 = 0.0
    for i in range(size):
        total_2 += i + 1
    term_2 = -(total_2 / 2 - size / 2) * np.log(np.pi) - size * np.log(2) / 2
    fixed = term_2 - size * np.log(np.pi) / 2
    for count in range(N + 1):
        term_3 = size * np.log(count + c) / 2
        total_3 = 0.0
        for i in range(size):
            total_3 += _log_gamma(size / 2 + count / 2 + delta / 2 - i / 2 - 1 / 2)
        term_4 = term_3 - (size / 2 + count / 2 + delta / 2 - 1 / 2) * size * np.log(2)
        by_count_2[count] = term_4 - total_3
    fixed_2 = size / 2 + delta / 2 - 1 / 2
    for i in range(size):
        for j in range(i + 1):
            factor[i, j] = Psi[i, j]
    _factorise(factor)
    total_4 = 0.0
    for i in range(size):
        total_4 += i + 1
    term_5 = (size / 2 + delta / 2 - 1 / 2) * _log_det(factor) + size * np.log(c) / 2
    term_6 = term_5 - (total_4 / 2 - size / 2) * np.log(np.pi)
    term_7 = term_6 - (size / 2 + delta / 2 - 1 / 2) * size * np.log(2)
    total_5 = 0.0
    for i in range(size):
        total_5 += _log_gamma(size / 2 + delta / 2 - i / 2 - 1 / 2)
    fixed_3 = term_7 - size * np.log(2) / 2 - size * np.log(np.pi) / 2 - total_5
    for i in range(size):
        fixed_4[i] = -c * m[i]
    for count in range(N + 1):
        term_8 = _log(count + alpha - 1)
        total_6 = 0.0
        for i in range(size):
            total_6 += _log_gamma(size / 2 + count / 2 + delta / 2 - i / 2 - 1 / 2)
        term_9 = term_8 + (size / 2 + count / 2 + delta / 2 - 1 / 2) * size * np.log(2)
        by_count_3[count] = term_9 + total_6 - size * np.log(count + c) / 2
        total_7 = 0.0
        for i in range(size):
            total_7 += i + 1
        term_10 = size * _log(count + c - 1) / 2 - (total_7 / 2 - size / 2) * np.log(np.pi)
        term_11 = term_10 - (size / 2 + count / 2 + delta / 2 - 1) * size * np.log(2)
        total_8 = 0.0
        for i in range(size):
            total_8 += _log_gamma(size / 2 + count / 2 + delta / 2 - i / 2 - 1)
        by_count_4[count] = term_11 - size * np.log(2) / 2 - size * np.log(np.pi) / 2 - total_8
    fixed_5 = size / 2 + delta / 2 - 1
    for i in range(size):
        for j in range(size):
            fixed_6[i, j] = Psi[i, j] / 2 + Psi[j, i] / 2
    return by_count, fixed, by_count_2, fixed_2, fixed_3, fixed_4, by_count_3, by_count_4, fixed_5, fixed_6, 


@_compiled
def log_terms(p, Sigma, mu, N, K, size, x):
    """The log density of each item under each value of its z."""
    logs = np.zeros((K, N))
    factor = np.zeros((size, size))
    factor_2 = np.zeros((size, size))
    gap = np.zeros(size)
    for k in range(K):
        for n in range(N):
            for i in range(size):
                for j in range(i + 1):
                    factor[i, j] = Sigma[k, i, j]
            _factorise(factor)
            term = np.log(p[k]) - _log_det(factor) / 2 - size * np.log(2) / 2
            for i in range(size):
                for j in range(i + 1):
                    factor_2[i, j] = Sigma[k, i, j]
            _factorise(factor_2)
            for i in range(size):
                gap[i] = x[n, i] - mu[k, i]
            length = _whiten(factor_2, gap)
            logs[k, n] = term - size * np.log(np.pi) / 2 - length / 2
    return logs


def ranges():
    """Where the entries of each variable lie."""
    return dict(
        p=_Range(low=0, total=1, ends="(]"),
        alpha=_Range(low=0, ends="()"),
        c=_Range(low=0, ends="()"),
        delta=_Range(low=0, ends="()"),
    )


# Support, the same in every sampler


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


_Values = dict[str, Array]


class _Plate(NamedTuple):
    size: str  # the name of its size in the code
    partition: str = ""  # the variable whose blocks it counts


class _Variable(NamedTuple):
    role: str  # "known", "observed" or "latent"
    axes: tuple[str, ...]  # the plate of each axis
    kind: str  # "real", "integer", "one-hot", "label" or "definite"
    labels: str = ""  # the plate of which a label is an element


class _Range(NamedTuple):
    """Where the entries of a variable lie. An end that uses a latent variable is left to the steps."""

    low: Array = -np.inf
    high: Array = np.inf
    ends: str = "()"
    total: Array = None
    among: Array = None


class _Sampler(NamedTuple):
    """A generated sampler. Its functions take their arguments by name, from one pool of values."""

    plates: dict[str, _Plate]
    variables: dict[str, _Variable]
    ranges: Callable[..., dict[str, _Range]]
    prepare: Callable[..., tuple]
    prepared: tuple[str, ...]  # the names of what `prepare` returns
    steps: tuple[tuple[Callable[..., Array], tuple[str, ...]], ...]  # each with the names of what it returns
    advance: Callable[..., tuple]
    state: tuple[str, ...]  # the latent variables, and the number of blocks of each latent partition

    @property
    def latent(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.role == "latent"]

    def partition_of(self, name: str) -> str:
        """The latent partition whose blocks carry a variable, or "" if there is none."""
        axes = self.variables[name].axes
        partition = self.plates[axes[0]].partition if axes else ""
        return partition if partition in self.latent else ""

    def shape(self, name: str, values: _Values) -> tuple[int, ...]:
        return tuple(values[self.plates[plate].size] for plate in self.variables[name].axes)


@lru_cache(maxsize=256)
def _parameters_of(function: Callable[..., Array]) -> tuple[str, ...]:
    return tuple(signature(function).parameters)


def _called(function: Callable[..., Array], values: _Values) -> Array:
    with np.errstate(all="ignore"):
        return function(*(values[name] for name in _parameters_of(function)))


def _count(name: str, value: object, least: int) -> int:
    if not isinstance(value, int | np.integer) or isinstance(value, bool | np.timedelta64) or value < least:
        raise ValueError(f"{name} is {value!r}, but must be an integer that is at least {least}")
    return int(value)


def _given(sampler: _Sampler, values: _Values, start: _Values, sizes: Mapping[str, int]) -> _Values:
    """The values and the start as the compiled code takes them, with the size of every plate."""
    needed = [name for name in sampler.variables if name not in sampler.latent]
    for name in (name for name in values if name not in needed):
        advice = "it is latent, so give it in start=" if name in sampler.latent else f"those are {needed}"
        raise TypeError(f"{name!r} is not an observed or known variable: {advice}")
    if missing := [name for name in needed if name not in values]:
        raise TypeError(f"the sampler needs a value for {', '.join(missing)}")
    for name in start:
        if name not in sampler.latent:
            raise ValueError(f"start has {name!r}, which is not one of the latent variables {sampler.latent}")
        if (partition := sampler.partition_of(name)) and partition not in start:
            raise ValueError(f"start has {name}, which has a value for each block, so it needs {partition} too")
    arrays = _read_together(sampler, _listed({**values, **start}))
    pool: _Values = {sampler.plates[plate].size: size for plate, size in _sizes(sampler, arrays, sizes).items()}
    pool |= {name: _laid_out(sampler, name, array, pool) for name, array in arrays.items()}
    for name, bounds in _called(sampler.ranges, pool).items():
        if name in arrays:
            _require_within(name, np.asarray(pool[name]), bounds)
    return pool


def _read_together(sampler: _Sampler, values: _Values) -> _Values:
    """Arrays are paired by position, so row indexes and column names that would pair them otherwise are refused."""
    for plate in sampler.plates:
        values |= _in_same_rows({n: v for n, v in values.items() if sampler.variables[n].axes[:1] == (plate,)})
        columns: dict[str, list] = {}
        for name in (name for name in values if sampler.variables[name].axes[-1:] == (plate,)):
            rows, names = _labels_of(values[name])
            columns = _agreed(columns, name, names)
        for name in (name for name in values if columns and sampler.variables[name].axes == (plate,)):
            rows, names = _labels_of(values[name])
            columns = _agreed(columns, name, rows)
    arrays = {name: _array(name, value) for name, value in values.items()}
    for name, array in arrays.items():
        _require(name, array, np.isfinite(array), "a finite number")
        if sampler.variables[name].kind in ("integer", "one-hot", "label"):
            _require(name, array, (array % 1 == 0) & (abs(array.astype(float)) < 2**53), "a whole number below 2**53")
    return arrays


def _is_coded(variable: _Variable, array: Array) -> bool:
    """Whether one-hot rows are given by the positions of their ones."""
    return variable.kind == "one-hot" and 0 < array.ndim == len(variable.axes) - 1


def _sizes(sampler: _Sampler, arrays: _Values, stated: Mapping[str, int]) -> dict[str, int]:
    free = [name for name, plate in sampler.plates.items() if not plate.partition]
    for plate in (plate for plate in stated if plate not in free):
        raise ValueError(f"sizes has {plate!r}, which is not one of the plates {free}")
    found = {plate: (_count(f"sizes[{plate!r}]", size, 1), "sizes") for plate, size in stated.items()}
    for name, blocks in sampler.plates.items():
        if blocks.partition:
            found[name] = (max(len(np.unique(arrays.get(blocks.partition, 0))), 1), blocks.partition)
    for name, array in arrays.items():
        variable = sampler.variables[name]
        if array.ndim not in (0, len(variable.axes)) and not _is_coded(variable, array):
            wanted = f"have the axes ({', '.join(variable.axes)}), or be" if variable.axes else "be"
            raise ValueError(f"{name} has shape {array.shape}, but must {wanted} one number")
        for axis, length in zip(variable.axes, array.shape, strict=False):
            size, source = found.setdefault(axis, (length, name))
            if length != size or not length:
                demand = f"{source} gives it {size}" if length else "a plate has at least one"
                raise ValueError(f"{name} has {length} elements along the plate {axis}, but {demand}")
    for name, variable in sampler.variables.items():
        if variable.role == "known" and variable.labels and variable.labels not in found:
            groups = [arrays[n].max() for n in arrays if sampler.variables[n].labels == variable.labels]
            found[variable.labels] = (max(int(max(groups)) + 1, 1), name)
    for plate in (plate for plate in free if plate not in found):
        raise ValueError(f"no array shows the size of the plate {plate}: give sizes={{{plate!r}: ...}}")
    return {plate: size for plate, (size, _) in found.items()}


def _laid_out(sampler: _Sampler, name: str, array: Array, sizes: _Values) -> Array:
    """A fresh array of the variable's whole shape, or a plain number. One number for a matrix is its diagonal."""
    variable, shape = sampler.variables[name], sampler.shape(name, sizes)
    if variable.labels and sampler.plates[variable.labels].partition == name:
        array = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    elif variable.labels or _is_coded(variable, array):
        count = sizes[sampler.plates[variable.labels].size] if variable.labels else shape[-1]
        _require(name, array, (array >= 0) & (array < count), f"a label from 0 to {count - 1}")
        array = array if variable.labels else array[..., None] == np.arange(count)
    if variable.kind == "definite":
        array = array if array.ndim else array * np.eye(shape[-1])
        is_symmetric = np.allclose(array, array.swapaxes(-1, -2), rtol=0, atol=1e-10 * abs(array).max())
        if not (is_symmetric and (np.linalg.eigvalsh(array) > 0).all()):
            raise ValueError(f"{name} must be symmetric and positive definite")
    whole = np.array(np.broadcast_to(array, shape), np.int64 if variable.labels else np.float64, order="C")
    return whole if shape else whole[()]


def _require_within(name: str, array: Array, bounds: _Range) -> None:
    for end, demand, holds in (
        (bounds.low, *(("above", np.greater) if bounds.ends[0] == "(" else ("at least", np.greater_equal))),
        (bounds.high, *(("below", np.less) if bounds.ends[1] == ")" else ("at most", np.less_equal))),
    ):
        _require(name, array, holds(array, end), demand, end)
    if bounds.among is not None:
        _require(name, array, np.isin(array, bounds.among), f"one of {[float(each) for each in bounds.among]}")
    if bounds.total is not None:
        totals = array.sum(-1, keepdims=True)
        fits = np.isclose(totals, bounds.total, rtol=1e-9, atol=0)
        _require(f"the sum of {name}", totals[..., 0], fits[..., 0], "", (bounds.total + 0 * totals)[..., 0])


def _require(name: str, array: Array, holds: Array, demand: str, limit: Array = None) -> None:
    if not np.all(holds):
        index = np.unravel_index(np.argmin(holds), np.shape(holds))
        demand += "" if limit is None else f" {np.broadcast_to(limit, array.shape)[index]:g}"
        raise ValueError(f"{_entry(name, index)} is {array[index].item()!r}, but must be {demand.strip()}")


_PIECE_SECONDS, _PIECE_BYTES = 0.2, 1 << 24


class _Chain(NamedTuple):
    state: _Values
    rng: np.random.Generator
    spare: np.random.Generator  # for the variables that are drawn only when they are kept
    sweeps: int = 0
    draws: int = 0
    pace: int = 1  # the length of the next piece


class _Piece(NamedTuple):
    chain: _Chain
    kept: _Values


def _anywhere(sampler: _Sampler, name: str, values: _Values, bounds: _Range, rng: np.random.Generator) -> Array:
    """A random point well inside a variable's domain. A partition starts as one block."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if variable.labels:
        return rng.integers(values[sampler.plates[variable.labels].size], size=shape)[()]
    low, high, gap = bounds.low, bounds.high, np.exp(rng.uniform(-1, 1, shape))
    if variable.kind == "definite":
        point = gap * np.eye(shape[-1])
    elif bounds.among is not None:
        point = rng.choice(np.array(bounds.among, float), shape)
    elif bounds.total is not None and variable.kind == "real":
        point = bounds.total * gap / gap.sum(-1, keepdims=True)
    elif bounds.total is not None:
        point = bounds.total * (gap == gap.max(-1, keepdims=True))
    else:
        with np.errstate(invalid="ignore"):
            from_low = np.where(np.isfinite(high), low + (high - low) * gap / (1 + gap), low + gap)
            point = np.where(np.isfinite(low), from_low, np.where(np.isfinite(high), high - gap, np.log(gap)))
        point = point if variable.kind == "real" else np.round(point)
    return np.array(point, float)[()]


def _started(sampler: _Sampler, values: _Values, start: Iterable[str], rng: np.random.Generator) -> _Chain:
    """A chain at the given start. Whatever that leaves out is drawn given the rest, so that no sweep forgets it."""
    ranges, values = _called(sampler.ranges, values), values | {"rng": rng, "sweep": 0}
    for name in sampler.latent:
        if name in start:
            values[name] = deepcopy(values[name])
        else:
            values[name] = _anywhere(sampler, name, values, ranges.get(name, _Range()), rng)
    for step, changed in sampler.steps if start else ():
        if set(changed).isdisjoint(start):
            result = _called(step, values)
            values |= dict(zip(changed, result if len(changed) > 1 else [result], strict=True))
    return _Chain({name: values[name] for name in sampler.state}, rng, rng.spawn(1)[0])


def _room(sampler: _Sampler, name: str, values: _Values, *leading: int) -> Array:
    """An array for draws of a variable. The rows of blocks that a draw lacks stay NaN."""
    variable, shape = sampler.variables[name], sampler.shape(name, values)
    if sampler.partition_of(name):
        return np.full((*leading, 2 * shape[0] + 8, *shape[1:]), np.nan)
    return np.empty((*leading, *shape), np.int32 if variable.labels else np.float64)


def _advanced(sampler: _Sampler, given: _Values, chain: _Chain, most: int, thin: int, keep: list[str] | None) -> _Piece:
    """The next piece of a chain, of at most that many draws. With None to keep, they are sweeps of the warm-up."""
    began, chain, draws = time.perf_counter(), deepcopy(chain), min(most, chain.pace)
    values = given | chain.state
    kept = {name: _room(sampler, name, values, draws if name in (keep or ()) else 0) for name in sampler.latent}
    with np.errstate(all="ignore"):
        known = tuple(given[name] for name in given if name not in sampler.state)
        current = tuple(chain.state[name] for name in sampler.state)
        counters = (chain.sweeps, draws, thin)
        done, last = sampler.advance(chain.rng, chain.spare, *counters, known, current, tuple(kept.values()))
    state = dict(zip(sampler.state, last, strict=True))
    for name in sampler.latent:
        blocks = sampler.shape(name, given | state)[0] if sampler.partition_of(name) else None
        is_current = keep is None or name in keep
        if is_current and np.isnan(state[name] if blocks is None else state[name][:blocks]).any():
            raise ValueError(f"{name} became NaN: the posterior may be improper, or beyond the range of floats")
        if blocks is not None and name in (keep or ()):  # a piece ends at the first draw that has too many blocks
            kept[name] = _widened(kept[name], 1, blocks)
            kept[name][done - 1, :blocks] = state[name][:blocks]
    is_short = time.perf_counter() - began < _PIECE_SECONDS / 2
    pace = 4 * chain.pace if is_short and done == chain.pace else chain.pace
    pace = min(pace, _PIECE_BYTES // max(sum(array[:1].nbytes for array in kept.values()), 1) + 1)
    counted = chain.draws + (0 if keep is None else done)
    chain = chain._replace(state=state, sweeps=chain.sweeps + done * thin, draws=counted, pace=pace)
    return _Piece(chain, {name: kept[name][:done] for name in keep or ()})


def _widened(array: Array, axis: int, length: int) -> Array:
    """The array with at least this length along an axis. New entries are NaN, where its type has that."""
    if array.shape[axis] >= length:
        return array
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    wider = np.full(shape, np.nan) if array.dtype.kind == "f" else np.zeros(shape, array.dtype)
    wider[tuple(map(slice, array.shape))] = array
    return wider


class _Chains:
    """Several chains of one sampler on the same data, with the draws that they have kept."""

    def __init__(self, sampler: _Sampler, data: _Values, warmup: int, thin: int, keep: Iterable[str] | None) -> None:
        self.sampler, self.data = sampler, data
        self.warmup, self.thin = _count("warmup", warmup, 0), _count("thin", thin, 1)
        self.keep = list(dict.fromkeys(sampler.latent if keep is None else [keep] if isinstance(keep, str) else keep))
        for name in (name for name in self.keep if name not in sampler.latent):
            raise ValueError(f"keep has {name!r}, which is not one of the latent variables {sampler.latent}")
        sizes = [plate.size for plate in sampler.plates.values()]
        self.given = {name: data[name] for name in (*sizes, *sampler.variables) if name not in sampler.state}
        self.given |= zip(sampler.prepared, _called(sampler.prepare, data), strict=True)
        self.chains: list[_Chain] = []
        self.kept: _Values = {}

    def start(self, count: int, start: Iterable[str], rng: Array) -> None:
        seeds = np.random.default_rng(rng).integers(2**63, size=(count, 2))
        values = self.data | self.given
        self.chains = [_started(self.sampler, values, start, np.random.default_rng(seed)) for seed in seeds]
        self.kept = {name: _room(self.sampler, name, self.data, count, 0) for name in self.keep}

    def extend(self, draws: int, submit: Callable[..., Future], notify: Callable[[], None] = lambda: None) -> None:
        """Go on until each chain has this many draws. `submit` runs `_advanced` on its last four arguments."""
        self.kept = {name: _widened(array, 1, draws) for name, array in self.kept.items()}
        running: dict[Future, int] = {}
        try:
            while True:
                for number, chain in enumerate(self.chains):
                    if number not in running.values() and chain.sweeps < self.warmup:
                        running[submit(chain, self.warmup - chain.sweeps, 1, None)] = number
                    elif number not in running.values() and chain.draws < draws:
                        running[submit(chain, draws - chain.draws, self.thin, self.keep)] = number
                if not running:
                    return
                for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    self._store(running.pop(future), future.result())
                notify()
        finally:
            for future in running:
                future.cancel()

    def extend_on_threads(self, draws: int, notify: Callable[[], None] = lambda: None) -> None:
        with ThreadPoolExecutor(min(len(self.chains), os.cpu_count() or 1)) as pool:
            self.extend(draws, lambda *piece: pool.submit(_advanced, self.sampler, self.given, *piece), notify)

    def _store(self, number: int, piece: _Piece) -> None:
        """The chain is replaced last, so an interruption leaves it and its draws in agreement."""
        for name, new in piece.kept.items():
            if self.sampler.partition_of(name):
                self.kept[name] = _widened(self.kept[name], 2, new.shape[1])
            self.kept[name][number, self.chains[number].draws :][tuple(map(slice, new.shape))] = new
        self.chains[number] = piece.chain

    def result(self) -> _Values:
        """The draws that every chain has, with the axes (chain, draw, ...)."""
        draws = min(chain.draws for chain in self.chains)
        found = {name: array[:, :draws] for name, array in self.kept.items()}
        for name, array in found.items():
            if self.sampler.partition_of(name):
                is_used = ~np.isnan(array).all(axis=tuple(axis for axis in range(array.ndim) if axis != 2))
                found[name] = array[:, :, : is_used.sum()]
            elif self.sampler.variables[name].kind in ("integer", "one-hot"):
                found[name] = array.astype(np.int64)
        return found


def _new_chains(
    sampler: _Sampler,
    values: _Values,
    *,
    warmup: int,
    chains: int,
    thin: int,
    rng: Array,
    keep: Iterable[str] | None,
    start: Mapping[str, Array] | None,
    sizes: Mapping[str, int] | None,
) -> _Chains:
    for name, mapping in (("start", start), ("sizes", sizes)):
        if not isinstance(mapping, Mapping | None):
            raise TypeError(f"{name} is a dictionary by name, not a {type(mapping).__name__}")
    chains, data = _count("chains", chains, 1), _given(sampler, values, dict(start or {}), sizes or {})
    found = _Chains(sampler, data, warmup, thin, keep)
    found.start(chains, list(start or ()), rng)
    return found


@_compiled
def _log(x: float) -> float:
    return np.log(abs(x))


@_compiled
def _times(weight: float, value: float) -> float:
    """The product, in which a value with the weight 0 need not be finite."""
    return weight * value if weight != 0 else 0.0


@_compiled
def _log_gamma(x: float) -> float:
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


_NEGLIGIBLE = -40.0  # a weight whose log lies this far below the largest is lost in rounding their sum


@_reordered
def _position(weights: np.ndarray, count: int, uniform: float) -> int:
    """Where this share of the first `count` weights is reached, or -1 if they have no positive, finite sum."""
    total = 0.0
    for k in range(count):
        total += weights[k]
    if not 0 < total < np.inf:
        return -1
    left, first = uniform * total, 0
    while first + 8 < count:  # eight at a time
        run = 0.0
        for k in range(8):
            run += weights[np.uint64(first + k)]
        if left < run:
            break
        left, first = left - run, first + 8
    for k in range(first, count):
        left -= weights[np.uint64(k)]
        if left < 0:
            return k
    while weights[count - 1] == 0:  # rounding has left a little over
        count -= 1
    return count - 1


@_compiled
def _exponentiate(logs: np.ndarray, count: int) -> None:
    """Turn the first `count` logs into weights, of which the largest is 1."""
    top = -np.inf
    for k in range(count):
        top = max(top, logs[k])
    for k in range(count):
        gap = logs[k] - top
        logs[k] = 1.0 if gap == 0 else 0.0 if gap < _NEGLIGIBLE else np.exp(gap)


@_inlined
def _choose_by_logs(rng: Generator, logs: np.ndarray, count: int) -> int:
    _exponentiate(logs, count)
    return _position(logs, count, rng.random())


_TINY, _BELOW_ONE = 1e-300, 1 - 2.0**-53


@_compiled
def _gamma(rng: Generator, shape: float, rate: float) -> float:
    if not (0 < shape < np.inf and 0 < rate < np.inf):
        raise ValueError("a gamma conditional is improper, or beyond the range of floats")
    return max(rng.standard_gamma(shape) / rate, _TINY)


@_compiled
def _log_of_gamma(rng: Generator, shape: float) -> float:
    """The log of a gamma variable, which for a small shape is itself too small for a float."""
    if shape >= 1:
        return np.log(_gamma(rng, shape, 1.0))
    return np.log(_gamma(rng, shape + 1 if shape > 0 else shape, 1.0)) + np.log1p(-rng.random()) / shape


@_compiled
def _dirichlet(rng: Generator, row: np.ndarray) -> None:
    """Replace the concentrations in a row with a draw."""
    top, total = -np.inf, 0.0
    for k in range(len(row)):
        row[k] = _log_of_gamma(rng, row[k])
        top = max(top, row[k])
    for k in range(len(row)):
        row[k] = np.exp(row[k] - top)
        total += row[k]
    for k in range(len(row)):
        row[k] = max(row[k] / total, _TINY)


@_compiled
def _factorise(matrix: np.ndarray) -> None:
    """Replace the lower triangle with the factor. A matrix that is not positive definite gives NaN."""
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(rest) if i == j else rest / matrix[j, j]


@_compiled
def _add_square(factor: np.ndarray, weight: float, vector: np.ndarray) -> bool:
    """Change the factor of A into that of A + weight * vector vector'. False if that has lost too many digits."""
    for j in range(len(vector)):
        old, ratio = factor[j, j], vector[j] / factor[j, j]
        growth = 1 + weight * ratio * ratio
        if not growth > 1e-4:
            return False
        root = np.sqrt(growth)
        factor[j, j], gain = old * root, weight * ratio / root
        for i in range(j + 1, len(vector)):
            vector[i] -= ratio * factor[i, j]
            factor[i, j] = root * factor[i, j] + gain * vector[i]
        weight /= growth
    return True


@_inlined
def _add_lower(matrix: np.ndarray, vector: np.ndarray) -> None:
    """Add vector vector' to the lower triangle."""
    for i in range(len(vector)):
        entry = vector[i]
        for j in range(i + 1):
            matrix[i, j] += entry * vector[j]


@_compiled
def _mirror(matrix: np.ndarray) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            matrix[j, i] = matrix[i, j]


@_compiled
def _log_det(factor: np.ndarray) -> float:
    total = 0.0
    for i in range(len(factor)):
        total += np.log(factor[i, i])
    return 2 * total


@_inlined
def _whiten(factor: np.ndarray, vector: np.ndarray) -> float:
    """Replace v with L^-1 v, and return its squared length, which is v' A^-1 v."""
    total = 0.0
    for i in range(len(vector)):
        rest = vector[i]
        for j in range(i):
            rest -= factor[i, j] * vector[j]
        vector[i] = rest = rest * (1 / factor[i, i])  # so that the division need not wait for the sum
        total += rest * rest
    return total


@_compiled
def _solve_transposed(factor: np.ndarray, vector: np.ndarray) -> None:
    for i in range(len(vector) - 1, -1, -1):
        vector[i] /= factor[i, i]
        for j in range(i):
            vector[j] -= factor[i, j] * vector[i]


@_compiled
def _invert(factor: np.ndarray, inverse: np.ndarray) -> None:
    for i in range(len(factor)):
        for j in range(len(factor)):
            inverse[i, j] = i == j
        _whiten(factor, inverse[i])
        _solve_transposed(factor, inverse[i])


@_compiled
def _normal_vector(rng: Generator, precision: np.ndarray, vector: np.ndarray) -> None:
    """Replace h with a draw from the kernel exp(h'x - x'Qx/2)."""
    _factorise(precision)
    _whiten(precision, vector)
    for i in range(len(vector)):
        vector[i] += rng.standard_normal()
    _solve_transposed(precision, vector)


@_compiled
def _wishart(rng: Generator, degrees: float, matrix: np.ndarray, is_inverse: bool) -> None:
    """Replace S with a draw X of the Wishart law with the kernel exp(-tr(S X)/2), or with the inverse of one.

    With S = L L' and Bartlett's triangle A, X = R'R for R = A' L^-1, and its inverse is R'R for R = A^-1 L'.
    """
    size = len(matrix)
    _factorise(matrix)
    bartlett, rows = np.zeros((size, size)), np.zeros((size, size))
    for i in range(size):
        bartlett[i, i] = np.sqrt(_gamma(rng, (degrees - i) / 2, 0.5))
        for j in range(i):
            bartlett[i, j] = rng.standard_normal()
    for i in range(size):
        for j in range(size):
            rows[i, j] = (matrix[i, j] if j <= i else 0.0) if is_inverse else bartlett[j, i]
        if is_inverse:
            _whiten(bartlett, rows[i])
        else:
            _solve_transposed(matrix, rows[i])
    for i in range(size):
        for j in range(size):
            matrix[i, j] = 0.0
            for k in range(size):
                matrix[i, j] += rows[i, k] * rows[j, k] if is_inverse else rows[k, i] * rows[k, j]


SAMPLER = _Sampler(
    plates={
        'N': _Plate('N', ''),
        'K': _Plate('K', ''),
        'coordinates': _Plate('size', ''),
    },
    variables={
        'z': _Variable('latent', ('N',), 'label', 'K'),
        'p': _Variable('latent', ('K',), 'real', ''),
        'alpha': _Variable('known', (), 'real', ''),
        'x': _Variable('observed', ('N', 'coordinates'), 'real', ''),
        'Sigma': _Variable('latent', ('K', 'coordinates', 'coordinates'), 'definite', ''),
        'mu': _Variable('latent', ('K', 'coordinates'), 'real', ''),
        'm': _Variable('known', ('coordinates',), 'real', ''),
        'c': _Variable('known', (), 'real', ''),
        'delta': _Variable('known', (), 'real', ''),
        'Psi': _Variable('known', ('coordinates', 'coordinates'), 'definite', ''),
    },
    ranges=ranges,
    prepare=prepare,
    prepared=(
        'by_count', 'fixed', 'by_count_2', 'fixed_2', 'fixed_3', 'fixed_4', 'by_count_3', 'by_count_4', 'fixed_5',
        'fixed_6',
    ),
    steps=(
        (draw_z, ('z',)),
        (draw_z_without_p_Sigma_mu, ('z',)),
        (draw_p, ('p',)),
        (draw_Sigma_2, ('Sigma', 'mu')),
    ),
    advance=advance,
    state=('z', 'p', 'Sigma', 'mu'),
)


def sample(draws, /, *, warmup=500, chains=4, thin=1, rng=None, keep=None, start=None, sizes=None, **values):
    """Draws from the posterior by the variable's name, with the axes (chain, draw, ...).

    `values` are the observed and known variables; one number stands for a whole array, and labels count from 0.
    `sizes` has the size of each plate that no array shows, `start` the first values of any latent variables, and
    `keep` the names to return. The chains run on threads. `workbench.runtime.Run` takes the same arguments.
    """
    options = {"warmup": warmup, "chains": chains, "thin": thin, "keep": keep, "start": start, "sizes": sizes}
    draws, run = _count("draws", draws, 1), _new_chains(SAMPLER, values, rng=rng, **options)
    run.extend_on_threads(draws)
    return run.result()
