"""The mass that a distribution puts on intervals and on labels. An atom at a cut goes to the interval on its right."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from workbench.runtime.kept_data import Data, floats, is_text

_NARROW = 1e-5  # an interval with less than this share of its tail loses too many digits in a difference


class Distribution(Protocol):
    """A distribution of scipy.stats, in its old style or its new one. Their other methods differ."""

    def cdf(self, x: Any, /) -> np.ndarray: ...

    def __getattr__(self, name: str) -> Any: ...


def has_atoms(base: Distribution) -> bool:
    """In SciPy's new style every distribution has a `pmf`, which some cannot evaluate, so there the class decides."""
    if hasattr(base, "pmf") and hasattr(base, "pdf"):
        return any(kind.__name__ == "DiscreteDistribution" for kind in type(base).__mro__)
    return hasattr(base, "pmf")


def listed_atoms(base: Distribution, landmarks: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The atoms and their masses, if the base is an `rv_discrete(values=...)`.

    Adding `loc` rounds, so an atom that comes within that rounding of a cut or a label is put on it.
    """
    listed = getattr(base, "dist", base)
    if not hasattr(listed, "xk"):
        return None
    shift = 0 if listed is base else base.kwds.get("loc", base.args[0] if base.args else 0)
    atoms = listed.xk + shift
    if shift and len(landmarks):
        slack = 2 * np.spacing(np.abs(listed.xk) + float(abs(shift)))
        nearest = landmarks[np.minimum(np.searchsorted(landmarks, atoms - slack), len(landmarks) - 1)]
        atoms = np.where(abs(nearest - atoms) <= slack, nearest, atoms)
    return atoms, listed.pk


def interval_masses(base: Distribution, edges: np.ndarray) -> np.ndarray:
    """The mass of each [edges[k], edges[k + 1])."""
    if has_atoms(base):
        edges = _atoms_before(base, edges)
    return _between(base, edges[:-1], edges[1:])


def label_masses(base: Distribution, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """The mass of each label, and of all other values. That is summed over the gaps, since 1 - total would cancel."""
    if not (has_atoms(base) and len(labels)):
        return np.zeros(len(labels)), 1.0
    if is_text(labels):
        raise ValueError(f"a distribution on numbers gives no mass to text such as {labels[0].item()!r}: use a mapping")
    before, median = _atoms_before(base, labels), base.median()
    is_atom = abs(before + 1 - labels) <= 4 * _slack(median, labels)
    each = np.where(is_atom, base.pmf(labels), 0.0)
    if median % 1:  # `pmf` gives 0 where subtracting `loc` misses the lattice
        each = np.where(is_atom & (each == 0), _between(base, before, before + 1), each)
    lows = np.sort(before[is_atom])
    starts, stops = np.r_[-np.inf, lows + 1], np.r_[lows, np.inf]
    has_gap = stops - starts > 0.5
    return each, float(_between(base, starts[has_gap], stops[has_gap]).sum())


def _slack(atom: float, values: np.ndarray) -> np.ndarray:
    """SciPy subtracts `loc` from a value. If the lattice through `atom` is not whole, that misses by up to this."""
    return 4 * np.spacing(abs(atom) + np.abs(values)) if atom % 1 else np.zeros(len(values))


def _atoms_before(base: Distribution, edges: np.ndarray) -> np.ndarray:
    """The point of the lattice before each edge. Between those points, some of SciPy's `cdf`s interpolate or fail."""
    atom, bounded = base.median(), np.where(np.isinf(edges), 0, edges)
    atom, slack = atom if atom % 1 else 0, _slack(atom, bounded)  # subtracting a whole atom could round an edge
    return np.where(np.isinf(edges), edges, atom + np.ceil(bounded - atom - slack) - 1 + slack)


def _between(base: Distribution, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The mass of each (low, high], as a difference in the nearer tail."""
    upper_tail = base.ccdf if hasattr(base, "ccdf") else base.sf
    below, up_to, from_low = base.cdf(low), base.cdf(high), upper_tail(low)
    tail = np.where(below < 0.5, up_to, from_low)
    found = tail - np.where(below < 0.5, below, upper_tail(high))
    narrow = np.flatnonzero((found < _NARROW * tail) & np.isfinite(low) & np.isfinite(high))
    if len(narrow) and hasattr(base, "pdf") and not has_atoms(base):
        nodes, weights = np.polynomial.legendre.leggauss(8)
        width = high[narrow] - low[narrow]
        integral = width / 2 * (weights @ base.pdf(low[narrow] + width * (1 + nodes[:, None]) / 2))
        agrees = abs(integral - found[narrow]) <= 1e-13 * tail[narrow]  # else the density is not smooth there
        found[narrow[agrees]] = integral[agrees]
    return np.maximum(found, 0)


def left_limits(name: str, cumulative: Callable[[np.ndarray], Data], edges: np.ndarray) -> np.ndarray:
    """A cumulative function just before each edge: its value there, less the jump of an atom on the edge.

    A jump is a rise in the last step that dwarfs the rise in the step before. The step is first the smallest that
    floats allow, and then a longer one, which a shift inside the function does not round away.
    """

    def at(places: np.ndarray) -> np.ndarray:
        return floats(name, cumulative(places.copy()))

    values = at(edges)
    if values.shape != edges.shape:
        raise ValueError(f"the cumulative function of {name} must give one value for each edge")
    limits, unsettled = values.copy(), np.isfinite(edges)
    with np.errstate(all="ignore"):
        room = np.minimum(np.diff(edges, prepend=-np.inf), np.where(edges == 0, 1, abs(edges)))
        smallest = edges - np.nextafter(edges, -np.inf)
        steps = [smallest, np.maximum(smallest, np.minimum(2.0**-40, room * 2.0**-20))]
        try:
            at(edges[:1] - 2 * steps[1][:1] if unsettled[0] else edges[:1])
        except ValueError:  # the function's domain starts at the first edge
            unsettled[0] = False
        for step in steps:
            if not len(which := np.flatnonzero(unsettled)):
                break
            near, far = (at(edges[which] - count * step[which]) for count in (1, 2))
            jumps = abs(values[which] - near) > 1e6 * abs(near - far) + 64 * np.spacing(abs(near))
            limits[which[jumps]], unsettled[which[jumps]] = near[jumps], False
    return limits
