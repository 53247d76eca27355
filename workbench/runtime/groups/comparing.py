"""Which group has the largest value of a parameter: the groups' laws, checked and handed to the quadrature."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.runtime.groups.best_group import FAR, chances_and_excess

_CHECKED_LEVELS = (1e-3, 0.3, 0.7, 1 - 1e-3)
_ADVICE = "compare draws from `sample` instead"


def compared(
    name: str, means: np.ndarray, quantile: Callable[[float], np.ndarray], laws: list[Any], sign: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's chance of being the best, and its expected loss. The best is the largest of `sign` times the value.

    `laws` are scipy.stats objects, whose distribution functions together give a row for each group.
    """
    if not all(hasattr(law, "pdf") and hasattr(law, "sf") for law in laws):
        raise ValueError(f"{name} has no continuous law in scipy.stats, which the comparison needs: {_ADVICE}")

    def tails(points: np.ndarray) -> np.ndarray:
        """Points with a row for each group serve only one law that holds them all."""
        rows = [points] * len(laws) if points.ndim == 1 or len(laws) == 1 else list(points)
        return np.vstack([law.sf(row) if sign > 0 else law.cdf(-row) for law, row in zip(laws, rows, strict=True)])

    def signed(level: float) -> np.ndarray:
        return sign * quantile(level if sign > 0 else 1 - level)

    cuts = np.column_stack([signed(level) for level in _CHECKED_LEVELS])
    slack, wanted = 1e-11 * abs(cuts) + 1e-300, 1 - np.array(_CHECKED_LEVELS)
    if not ((tails(cuts - slack) > wanted - 1e-8) & (tails(cuts + slack) < wanted + 1e-8)).all():
        raise ValueError(f"SciPy's distribution function of {name} is not accurate at these values: {_ADVICE}")
    low, high, spread = signed(FAR).max(), signed(1 - FAR).max(), (cuts[:, -1] - cuts[:, 0]).max()
    if not (np.isfinite(means).all() and (high - low) * FAR < 1e-8 * spread):
        raise ValueError(f"the tails of {name} are too heavy, or its law too narrow, for an expected loss: {_ADVICE}")
    chances, excess = chances_and_excess(tails, np.nextafter(low, -np.inf), np.nextafter(high, np.inf), spread)
    return chances, np.maximum(low - sign * means + excess, 0)
