"""The posterior of independent coordinates that have seen different data."""

from typing import NamedTuple

import numpy as np

from workbench.runtime.modules import Fields
from workbench.runtime.posterior import Posterior
from workbench.runtime.summaries import Summaries


class Part(NamedTuple):
    """Some coordinates: their positions in the whole, a posterior, and their positions in that. All count from 0."""

    here: np.ndarray
    posterior: Posterior
    there: np.ndarray


class Stitched(Summaries):
    """Several posteriors side by side, for coordinates that no one index of the family describes."""

    parts: list[Part]
    size: int
    _evidence: float | str = "the process has the log evidence of coordinates that have seen different data"

    def __init__(self, parts: list[Part]) -> None:
        vars(self).update(parts=parts, size=sum(len(part.here) for part in parts))

    def __repr__(self) -> str:
        return f"<Posterior of {self.size} independent coordinates: {self.hyperparameters}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return {"text/plain": repr(self)}

    @property
    def hyperparameters(self) -> Fields:  # type: ignore[override]
        """As a posterior's, but with a value of each scalar for every coordinate."""
        return self._joined([part.posterior.hyperparameters for part in self.parts])

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        return self._joined([part.posterior._ask(function, *arguments, **options) for part in self.parts])

    def _joined(self, answers: list[Fields]) -> Fields:
        """One answer for all the coordinates, from each part's answer."""
        variables, joined = self.parts[0].posterior.model.variables, []
        for name, values in zip(answers[0]._fields, zip(*answers, strict=True), strict=True):
            skipped = variables[name]["start"] - 1
            whole = np.empty((*np.shape(values[0])[:-1], max(self.size - skipped, 0)))
            for (here, _, there), value in zip(self.parts, values, strict=True):
                kept = here >= skipped
                whole[..., here[kept] - skipped] = value[..., there[kept] - skipped] if np.ndim(value) else value
            joined.append(whole)
        return answers[0]._make(joined)
