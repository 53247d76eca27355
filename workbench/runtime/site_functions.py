"""Calling the functions by which a user gives a mean, a covariance or another variable at any sites."""

import inspect
from collections.abc import Callable

import numpy as np

from workbench.runtime.intake import _array
from workbench.runtime.kept_data import Data

SiteFunction = Callable[..., Data]
_STRIP = 32  # sites at a time, where only the diagonal of a kernel is wanted


def is_sklearn_kernel(function: object) -> bool:
    return hasattr(function, "clone_with_theta")


def as_features(sites: np.ndarray) -> np.ndarray:
    """Numbers as scikit-learn wants them, with a row for each site."""
    return sites if sites.dtype.kind == "U" else sites[:, None] if sites.ndim == 1 else sites


def evaluated(name: str, function: SiteFunction, *sites: np.ndarray) -> np.ndarray:
    """The function's values as floats. It gets copies of the sites, so it cannot change those that a process keeps.

    Whole sites are passed as floats, because integer arithmetic such as `2**j` or `(s - t)**2` wraps around in
    silence. A function that fails on floats, as one that indexes a table does, gets the integers.
    """

    def called(kind: type | None) -> np.ndarray:
        copies = [np.array(each, kind if each.dtype.kind in "iub" else None) for each in sites]
        if is_sklearn_kernel(getattr(function, "__self__", function)):
            copies = list(map(as_features, copies))
        return np.asarray(_array(name, function(*copies)), float)

    whole = [each for each in sites if each.dtype.kind in "iub"]
    if not whole:
        return called(None)
    try:
        values = called(float)
    except Exception:  # if the integers fail too, that error is the one to see
        return called(np.int64)
    rounded = any(float(site) != site for each in whole for site in each[abs(each) > 2**53].tolist())
    if rounded and not np.allclose(values, called(np.int64), 1e-9, 0):
        raise ValueError(
            f"{name} gives other values at these whole sites than at the nearest floats: "
            "subtract an origin from the sites, or give them as text"
        )
    return values


def takes_one_set(kernel: object) -> bool:
    """Whether the kernel can be called as k(X), like scikit-learn's k(X, Y=None)."""
    try:
        parameters = list(inspect.signature(kernel).parameters.values()) if callable(kernel) else []
    except ValueError:  # a built-in function need not have a signature
        return False
    return len(parameters) > 1 and parameters[1].default is None and parameters[1].kind != parameters[1].KEYWORD_ONLY


def matrix_at(name: str, kernel: SiteFunction, sites: np.ndarray) -> np.ndarray:
    """A kernel's value at one set of sites, which is k(X) if it has that form: k(X, X) leaves out white noise."""
    return evaluated(name, kernel, *[sites] * (1 if takes_one_set(kernel) else 2))


def white_noise(name: str, kernel: SiteFunction, sites: np.ndarray) -> np.ndarray:
    """At each site, the variance that k(X) has beyond k(X, X), as under scikit-learn's `WhiteKernel`."""
    if not (len(sites) and takes_one_set(kernel)):
        return np.zeros(len(sites))
    if _is_stationary(kernel, sites):
        return np.full(len(sites), _white_noise_of_strip(name, kernel, sites[:_STRIP])[0])
    strips = np.split(sites, range(_STRIP, len(sites), _STRIP))
    return np.concatenate([_white_noise_of_strip(name, kernel, strip) for strip in strips])


def _is_stationary(kernel: SiteFunction, sites: np.ndarray) -> bool:
    """Whether a scikit-learn kernel says so, and its variance is indeed the same at all these sites."""
    if not (hasattr(kernel, "is_stationary") and hasattr(kernel, "diag") and kernel.is_stationary()):
        return False
    return not np.ptp(evaluated("the diagonal", kernel.diag, sites))


def _white_noise_of_strip(name: str, kernel: SiteFunction, sites: np.ndarray) -> np.ndarray:
    alone, across = evaluated(name, kernel, sites), evaluated(name, kernel, sites, sites)
    if alone.shape != (len(sites), len(sites)) or across.shape != alone.shape:
        raise ValueError(f"{name} must give finite values of shape {(len(sites),) * 2}, and gave shape {alone.shape}")
    excess, scale = alone - across, abs(alone.diagonal())
    noise = np.where(abs(excess.diagonal()) > 16 * np.spacing(scale), excess.diagonal(), 0.0)
    if (noise < -1e-9 * scale).any() or not (
        abs(excess - np.diag(noise)) <= 1e-9 * np.sqrt(np.outer(scale, scale))
    ).all():
        raise ValueError(f"{name}(X) must be finite, and may differ from {name}(X, X) only by noise on its diagonal")
    return np.maximum(noise, 0)
