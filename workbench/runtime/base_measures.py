"""Measures, as a user gives them, and the mass that they put on each block of a partition."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.runtime.interval_masses import (
    Distribution,
    has_atoms,
    interval_masses,
    label_masses,
    left_limits,
    listed_atoms,
)
from workbench.runtime.kept_data import Data, finite, floats, is_text, points
from workbench.runtime.partitioning import Groups, Partition, tally

NULL_MASS = float(np.finfo(float).tiny)  # stands for a measure's 0 where a domain is open; summaries show it as 0


@dataclass(frozen=True)
class Measure:
    """`mass` times `base`: a scipy.stats distribution, a mapping from labels to masses, or a cumulative function."""

    base: Distribution | Mapping[Any, float] | Callable[[np.ndarray], Data]
    mass: float = 1.0


class Masses(NamedTuple):
    inside: np.ndarray  # of each block
    outside: float  # the share of the whole that is known to lie in no block


def is_measure(given: object) -> bool:
    """Whether this is a Measure, or a base that can stand for one. A pandas series is a mapping."""
    return isinstance(given, Measure) or hasattr(given, "cdf") or hasattr(given, "items")


def own_copy(given: Any) -> Any:
    """A measure, a mapping or a scikit-learn kernel that the caller can no longer change. The rest stays as it is.

    SciPy's distributions have no setters, and must not be copied: a copy of `Normal(mu=5)` is the standard normal.
    """
    if isinstance(given, Measure):
        mass = finite("mass", given.mass)
        if mass.ndim:
            raise ValueError(f"the mass of a Measure must be one number, and has shape {mass.shape}")
        return Measure(own_copy(given.base), float(mass))
    if hasattr(given, "items"):
        pairs = list(given.items())
        labels = points("labels", [label for label, _ in pairs]).tolist()
        if len(set(labels)) < len(labels):
            raise ValueError("a mapping from labels to masses cannot have a label twice")
        return dict(zip(labels, finite("masses", [mass for _, mass in pairs]).tolist(), strict=True))
    return copy.deepcopy(given) if hasattr(given, "get_params") else given


def masses(name: str, given: Any, partition: Partition, additive: bool) -> Masses:
    """What a measure, or a function of blocks, gives each block. If the variable adds up, 0 becomes `NULL_MASS`."""
    if callable(given) and not hasattr(given, "cdf"):
        inside, outside = floats(name, partition.apply(given)), 0.0
    else:
        measure = _as_measure(given)
        inside, outside = _base_masses(name, measure.base, partition)
        inside = measure.mass * inside
    return Masses(np.where(additive & (abs(inside) < NULL_MASS), NULL_MASS, inside), outside)


def underflows(given: Any, values: np.ndarray) -> bool:
    """For values in blocks whose mass came out as 0: whether all are possible, but too far out for a float."""
    base = base_of(given)
    if not hasattr(base, "cdf") or is_text(values) or not _as_measure(given).mass:
        return False
    log_chance = getattr(base, "logpmf" if has_atoms(base) else "logpdf", None)
    with np.errstate(all="ignore"):
        return log_chance is not None and bool((log_chance(values) > -np.inf).all())


def base_of(given: Any) -> Any:
    return _as_measure(given).base


def _as_measure(given: Any) -> Measure:
    """A distribution's own `cdf` method stands for the distribution, which knows its atoms and its upper tail."""
    measure = given if isinstance(given, Measure) else Measure(given)
    owner = getattr(measure.base, "__self__", None)
    is_method = hasattr(owner, "median") and measure.base == getattr(owner, "cdf", None)
    return Measure(owner, measure.mass) if owner is not None and is_method else measure


def _base_masses(name: str, base: Any, partition: Partition) -> Masses:
    if isinstance(base, Mapping):
        return _tallied(partition, points("labels", list(base)), np.array(list(base.values()), float))
    if not (callable(base) or hasattr(base, "cdf")):
        raise TypeError(f"{name} must be a Measure, a distribution, a mapping or a function, not {type(base).__name__}")
    if not hasattr(base, "cdf"):
        if isinstance(partition, Groups):
            raise ValueError("the mass of labels needs a mapping or a scipy.stats distribution, not a function")
        return Masses(np.diff(left_limits(name, base, partition.edges)), 0.0)
    if listed := listed_atoms(base, partition.landmarks):
        return _tallied(partition, *listed)
    if not isinstance(partition, Groups):
        found = interval_masses(base, partition.edges)
        return Masses(found, 1 - found.sum())
    each, others = label_masses(base, partition.labels)
    found = np.bincount(np.r_[partition.owners, partition.rest], np.r_[each, others], partition.size + 1)
    return Masses(found[:-1], found[-1])


def _tallied(partition: Partition, atoms: np.ndarray, weights: np.ndarray) -> Masses:
    found = tally(partition, atoms, weights)
    return Masses(found[:-1], abs(found[-1]) / (abs(found).sum() or 1))
