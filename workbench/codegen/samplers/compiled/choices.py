"""Draws from a finite set of values."""

import numpy as np
from numpy.random import Generator

from workbench.codegen.samplers.compiled.compiling import _compiled, _inlined, _reordered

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


@_compiled
def _exponentiate_all(logs: np.ndarray) -> None:
    """The same for weights that are multiplied again later, so that none is negligible yet."""
    top = -np.inf
    for each in logs:
        top = max(top, each)
    for k in range(len(logs)):
        logs[k] = np.exp(logs[k] - top)


@_inlined
def _choose(rng: Generator, weights: np.ndarray, count: int) -> int:
    return _position(weights, count, rng.random())


@_inlined
def _choose_by_logs(rng: Generator, logs: np.ndarray, count: int) -> int:
    _exponentiate(logs, count)
    return _position(logs, count, rng.random())


@_compiled
def _multinomial(rng: Generator, trials: float, weights: np.ndarray, counts: np.ndarray) -> None:
    """Share out the trials in proportion to the weights: one by one if they are few, and else by binomials."""
    size = len(counts)
    for k in range(size):
        counts[k] = 0.0
    while trials > 0:
        k = _choose(rng, weights, size)
        if k < 0:
            raise ValueError("a positive total cannot be shared out, since every part has the mean 0")
        if trials <= 4 * len(counts):
            counts[k] += 1
            trials -= 1
        else:
            total = 0.0
            for k in range(size):
                total += weights[k]
            size -= 1
            counts[size] = _binomial(rng, trials, weights[size] / total)
            trials -= counts[size]


@_compiled
def _binomial(rng: Generator, trials: float, chance: float) -> float:
    """How many of that many uniforms lie below the chance. Their median is a beta variable, which halves the work."""
    successes = 0.0
    while trials > 0:
        rank = np.floor((trials + 1) / 2)
        below = rng.standard_gamma(rank)
        median = below / (below + rng.standard_gamma(trials + 1 - rank))
        if median <= chance:
            successes, trials, chance = successes + rank, trials - rank, (chance - median) / (1 - median)
        else:
            trials, chance = rank - 1, chance / median
    return successes


@_compiled
def _log_sum(logs: np.ndarray) -> float:
    top, total = -np.inf, 0.0
    for each in logs:
        top = max(top, each)
    for each in logs:
        total += np.exp(each - top)
    return top + np.log(total) if top > -np.inf else top
