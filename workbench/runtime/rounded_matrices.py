"""Learnt matrices so nearly singular that their rounding spoils their inverse, as a regression's precision may be."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import scipy

from workbench.runtime.modules import Generated

_DRAWS_TRIED = 3
_LEAST_PIVOT = 1e-6  # relative to its diagonal entry; below it, an inverse may be off by more than 1e-10


class _WithInverse(np.ndarray):
    """A matrix that knows its inverse better than its entries do. What is computed from it does not."""

    inverse: np.ndarray | None = None

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]


def jittered(value: Any) -> np.ndarray:
    """The numbers, each moved up or down by a few roundings. Its own last bit says which, so symmetry is kept."""
    array = np.array(value, float)
    return array * (1 + 2.0**-51 * (1 - 2 * (array.view(np.int64) & 1)))


def _knowing(matrix: np.ndarray, inverse: np.ndarray | None) -> np.ndarray:
    if inverse is None:
        return matrix
    knowing = matrix.view(_WithInverse)
    knowing.inverse = inverse
    return knowing


def _nearly_singular(model: Generated, values: Mapping[str, Any]) -> list[str]:
    if model.structure["kind"] == "normal":  # its one matrix is a covariance, which no summary inverts
        return []
    names = []
    for name in model.having("hyperparameter"):
        if model.axes(name) == 2 and model.variables[name].get("definite", not model.has_axes):
            matrix = np.asarray(values[name])
            factor, failed = scipy.linalg.lapack.dpotrf(matrix)
            names += [name] * bool(failed or (factor.diagonal() ** 2 < _LEAST_PIVOT * matrix.diagonal()).any())
    return names


def with_inverses(
    model: Generated, values: Mapping[str, Any], statistic: tuple[Any, ...], start: Mapping[str, Any]
) -> dict[str, Any]:
    """The values to which a statistic led, in which a nearly singular matrix has its inverse from that statistic."""
    names, inverses = _nearly_singular(model, values), {}
    if names and model.has("_inverses_from"):
        with suppress(ValueError):
            inverses = model.call("_inverses_from", [model.module.merge(statistic)], start)
    return dict(values) | {name: _knowing(values[name], inverses.get(name)) for name in names}


def require_stable_law(model: Generated, values: Mapping[str, Any], size: int | None, only_means: bool) -> None:
    """Refuse a posterior whose moments depend on how its matrices were rounded."""
    names = _nearly_singular(model, values)
    if not (names and model.has("variance")):
        return
    moved = {name: _knowing(jittered(values[name]), getattr(values[name], "inverse", None)) for name in names}
    for question in ("mean",) if only_means else ("mean", "variance"):
        answers = (model.call(question, [], each, size=size) for each in (values, {**values, **moved}))
        for one, other in zip(*answers, strict=True):
            largest = np.max(abs(one), initial=0, where=np.isfinite(one))
            if not np.allclose(one, other, 0, 1e-8 * largest, equal_nan=True):
                raise _too_singular(names)


def require_stable_draws(model: Generated, values: Mapping[str, Any], size: int | None, drawn: Any) -> None:
    """Refuse predictive draws whose density depends on how the matrices were rounded."""
    names = _nearly_singular(model, values)
    if not (names and model.has("log_predictive")):
        return
    plain = {**values, **{name: np.asarray(values[name]) for name in names}}
    moved = plain | {name: jittered(values[name]) for name in names}
    for rows in islice(zip(*drawn, strict=True) if isinstance(drawn, tuple) else drawn, _DRAWS_TRIED):
        try:
            logs, others = (model.call("log_predictive", [rows], each, size=size) for each in (plain, moved))
        except ValueError:  # rounding has made a variance negative
            raise _too_singular(names) from None
        if not np.allclose(logs, others, 0, 1e-4):
            raise _too_singular(names)


def _too_singular(names: list[str]) -> ValueError:
    return ValueError(
        f"{' and '.join(names)} is so nearly singular that this answer depends on its rounding: centre and scale the "
        "covariates, drop dependent ones, or use a less vague prior"
    )
