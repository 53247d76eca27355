"""Drawing a vector whose coordinates use earlier ones, in time that is linear in its size."""

from collections.abc import Callable

import numpy as np

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.law_interface import _draw


class _Running:
    """The sums or products of term(positions, draws) from `start` on. A term is computed once, when first needed."""

    def __init__(self, operation: np.ufunc, term: Callable, start: int, size: int) -> None:
        self.operation, self.term, self.done, self.size = operation, term, start - 1, size
        self.totals: Array = None

    def up_to(self, stops: Array, draws: Array) -> Array:
        if self.totals is None:
            self.totals = np.full((*draws.shape[:-1], self.size + 1), float(self.operation.identity))
        stops = np.maximum(np.atleast_1d(stops), 0).astype(np.intp)
        if (last := stops.max()) > self.done:
            part = self.totals[..., self.done : last + 1]
            part[..., 1:] = self.term(np.arange(self.done + 1.0, last + 1), draws)
            part[:], self.done = self.operation.accumulate(part, -1), last
        return self.totals[..., stops]


def _chain(
    draws: Array, rng: np.random.Generator, name: str, start: int, used: Array, *laws: Callable[..., Array]
) -> None:
    """Fill in the draws. Each of the first coordinates has its own law, and all the others the last.

    `used` is the latest position that each coordinate's law reads. Those that read no undrawn one are drawn together.
    """
    done, length = 0, draws.shape[-1]
    ready = np.searchsorted(np.maximum.accumulate(used), np.arange(start, start + length)).tolist()
    while done < length:
        stop = done + 1 if done < len(laws) - 1 else max(ready[done], done + 1)
        law = laws[min(done, len(laws) - 1)](np.arange(float(start + done), start + stop), draws)
        draws[..., done:stop], done = _draw(law, rng, (*draws.shape[:-1], stop - done), name), stop
