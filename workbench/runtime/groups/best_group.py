"""The chance that each of several independent quantities is the largest, and the expected loss of choosing it.

Both are integrals of distribution functions alone. Those are monotone, so no peak can hide between the nodes.
"""

from collections.abc import Callable

import numpy as np

Tails = Callable[[np.ndarray], np.ndarray]  # from points to the chance that each quantity, in rows, exceeds them
FAR = 1e-15  # the level of the quantiles beyond which tails are left out
_TOLERANCE = 1e-10  # of each panel
_MOST_PANELS = 20_000
_ORDER = 16
_FEWEST_FLOATS = 4096  # in a panel that is still halved


def _rule(order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Chebyshev nodes on [0, 1] with both ends, their weights, and the matrix that gives the integral of f dg."""
    chebyshev = np.polynomial.chebyshev
    nodes = chebyshev.chebpts2(order + 1)
    basis = np.linalg.inv(chebyshev.chebvander(nodes, order))  # a column for each node
    places, weights = np.polynomial.legendre.leggauss(order + 1)
    values, slopes = chebyshev.chebval(places, basis), chebyshev.chebval(places, chebyshev.chebder(basis))
    return (nodes + 1) / 2, values @ weights / 2, (values * weights) @ slopes.T


def _products_of_others(below: np.ndarray) -> np.ndarray:
    others = np.ones_like(below)
    others[1:] = np.cumprod(below[:-1], 0)
    others[:-1] *= np.cumprod(below[:0:-1], 0)[::-1]
    return others


def chances_and_excess(tails: Tails, low: float, high: float, spread: float) -> tuple[np.ndarray, float]:
    """The chances, and the mean of the largest less `low`. The largest lies between `low` and `high`."""
    (nodes, *fine), (_, *coarse) = _rule(_ORDER), _rule(_ORDER // 2)
    panels, chances, excess, doubt = [(low, high)], np.zeros(1), 0.0, 0.0
    for _ in range(_MOST_PANELS):
        if not panels:
            break
        left, right = panels.pop()
        below = 1 - tails(np.r_[left + (right - left) * nodes[:-1], right])
        others = _products_of_others(below)
        beyond, rises = 1 - others[0] * below[0], below - below[:, :1]
        shares, rough_shares = (
            ((others[:, ::k] @ rule[1]) * rises[:, ::k]).sum(1) for k, rule in ((1, fine), (2, coarse))
        )
        area, rough_area = ((right - left) * beyond[::k] @ rule[0] for k, rule in ((1, fine), (2, coarse)))
        error = max(abs(shares - rough_shares).max(), abs(area - rough_area) / max(spread, 1e-4 * (right - left)))
        floats = (right - left) / np.spacing(max(abs(left), abs(right)))
        if floats < _FEWEST_FLOATS:  # the nodes are not where the rule has them, so only monotony bounds the error
            error = (rises[:, -1] * (others[:, -1] - others[:, 0])).max()
        if floats >= _FEWEST_FLOATS and not error <= _TOLERANCE + min(rises.max() / floats, 1e-8):
            middle = left / 2 + right / 2
            panels += [(left, middle), (middle, right)]
        else:
            chances, excess, doubt = chances + shares, excess + area, doubt + error
    if panels or not doubt + abs(chances.sum() - 1) < 1e-6:
        raise ValueError("floats cannot tell these posteriors apart where they overlap: compare draws from `sample`")
    return np.clip(chances, 0, 1), excess
