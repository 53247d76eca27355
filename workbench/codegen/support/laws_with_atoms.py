"""Laws that put some of their mass on single points, and spread the rest."""

from functools import cached_property

import numpy as np
import scipy

from workbench.codegen.support.inputs import Array
from workbench.codegen.support.law_interface import _Law


class _WithAtoms(_Law):
    """Parameters: the law off the atoms, the log of its weight, and then each atom and the log of its weight."""

    @cached_property
    def _shares(self) -> Array:
        """Along the first axis: the probability of no atom, and that of each."""
        return scipy.special.softmax(np.array(np.broadcast_arrays(*self.parameters[1::2]), float), 0)

    def _average(self, values: list[Array]) -> Array:
        return sum(share * value for share, value in zip(self._shares, values, strict=True))

    def mean(self) -> Array:
        spread, *atoms = self.parameters[::2]
        return self._average([spread.mean(), *atoms])

    def variance(self) -> Array:
        (spread, *atoms), mean = self.parameters[::2], self.mean()
        return self._average([spread.variance() + (spread.mean() - mean) ** 2, *((atom - mean) ** 2 for atom in atoms)])

    def quantile(self, level: object) -> Array:
        raise ValueError("quantiles are not computed for a law with atoms; take them from draws")

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        spread, *atoms = self.parameters[::2]
        draws, left = spread.sample(rng, shape), rng.random(shape)
        for atom, share in zip(atoms, self._shares[1:], strict=True):
            draws = np.where((left >= 0) & (left < share), atom, draws)
            left = left - share
        return draws
