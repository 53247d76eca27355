"""A prior that is neutral to the right, given how many subjects died in each block of time and how many lived."""

from typing import Any

import numpy as np

from workbench.codegen.support.inputs import Array, _vector, _whole
from workbench.codegen.support.levy_atoms import Atoms, _Seen
from workbench.codegen.support.quadrature_laws import _Numeric

_LEFT_OVER = 0.01  # the share of the hazard whose jumps are too small to be drawn, and count by their mean
_MOST_JUMPS = 1 << 22  # that are drawn at a time


def _seen_deaths(died: Array, lived: Array, size: int) -> _Seen:
    """The deaths in a block are at one time, and so at one atom."""
    died, lived = _vector("died", died, size, at_least=0), _vector("lived", lived, size, at_least=0)
    blocks, at_risk = np.flatnonzero(died), died + lived
    return _Seen(float(at_risk.max()), size, blocks, np.array([0.0, 1.0]), np.c_[lived, died][blocks], at_risk)


class _SurvivalAtoms(Atoms):
    """A subject lives through a block if it counts none of the atoms there."""

    def log_survival(self) -> Array:
        """The log predictive chance of living through each block."""
        logs = -self.new_atoms()
        if len(self.blocks):
            logs[self.blocks] += self.log_predictive(0)
        return logs

    @np.errstate(all="ignore")
    def sample_log_survival(self, draws: int, rng: Any = None) -> Array:
        """Draws of the log chance of living through each block.

        Of the infinitely many unseen jumps, those are drawn that some of very many more subjects would count. The
        others are so small that their mean stands for them.
        """
        model, at_risk, size = self._model, self._seen.at_risk, self._seen.size
        draws, rng, many = _whole("draws", draws, 0), np.random.default_rng(rng), 100 * (at_risk + 1)
        whole = self.new_atoms()
        while (is_large := (rest := self._expected(at_risk + many, 1)) > _LEFT_OVER * whole + 1e-300).any():
            many = np.where(is_large, 100 * many, many)
        rates = self._expected(at_risk, many)
        if not rates.sum() < _MOST_JUMPS / 16:
            raise ValueError("the prior has too many small jumps to draw: use discrete hazards, in fine steps")
        law = _Numeric(model.first_seen(np.arange(size), at_risk, many), 0, model.largest)
        logs, step = np.tile(-rest, (draws, 1)), int(_MOST_JUMPS / (rates.sum() + size))
        for part in np.split(logs, range(max(step, 1), draws, max(step, 1))):
            cells = np.repeat(np.arange(part.size), rng.poisson(rates, part.shape).ravel())
            if len(cells):
                jumps = law.sample(rng, cells.shape, cells % size)
                part += np.bincount(cells, model.log_missed(jumps), part.size).reshape(part.shape)
        if len(self.blocks):
            logs[:, self.blocks] += model.log_missed(self.sample(draws, rng))
        return logs
