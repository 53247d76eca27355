"""A law of partitions on its own, as a model of species: exact draws, and how many new ones a further sample finds."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.runtime.intake import _array
from workbench.runtime.modules import Generated, ModelLike
from workbench.runtime.sampling.given_values import _called, _count, _given, _require
from workbench.runtime.sampling.runs import sampler_of


class Species:
    """The module of a law on SetPartitions, at these values of its parameters.

    Items arrive one by one, by the seating rule. That is exact if the law is projective, which must have been proved.
    `seen` is how many items of each species were seen already.
    """

    def __init__(self, model: ModelLike, /, **parameters: ArrayLike) -> None:
        self.model = Generated(model)
        self._sampler = sampler_of(self.model)
        self.model.require("seating items one by one", "family.projective")
        if not hasattr(self.model.module, "seating_chances"):
            raise ValueError(f"the seating rule of {self.model.name} uses more than the sizes of its blocks")
        partition = self._sampler.variables[self.model.structure["labels"]]
        self._items, self._blocks = (self._sampler.plates[plate].size for plate in (*partition.axes, partition.labels))
        self._values = _given(self._sampler, parameters, {}, {partition.axes[0]: 1})

    def _sizes(self, seen: ArrayLike) -> np.ndarray:
        sizes = _array("seen", seen).astype(float)
        if sizes.ndim != 1:
            raise ValueError(f"seen has shape {sizes.shape}, but must have one count for each species")
        _require("seen", sizes, (sizes >= 1) & (sizes < 2**53) & (sizes == np.floor(sizes)), "a whole number from 1")
        return sizes

    def chances(self, seen: ArrayLike) -> np.ndarray:
        """The chance that the next item is of each species that was seen and, last, of a new one."""
        return self._chances(self._sizes(seen))

    def _chances(self, sizes: np.ndarray) -> np.ndarray:
        if not len(sizes):
            return np.ones(1)
        state = {"block_sizes": sizes, self._items: int(sizes.sum()), self._blocks: len(sizes)}
        weights = _called(self.model.module.seating_chances, self._values | state)
        return weights / weights.sum()

    def sample(
        self, draws: int, items: int, *, seen: ArrayLike = (), rng: np.random.Generator | int | None = None
    ) -> np.ndarray:
        """The species of that many further items, with the axes (draw, item), numbered in order of appearance."""
        first, rng = self._sizes(seen), np.random.default_rng(rng)
        labels = np.zeros((_count("draws", draws, 1), _count("items", items, 1)), np.int32)
        for row in labels:
            sizes, blocks = np.append(first, np.zeros(items)), len(first)
            for item, uniform in enumerate(rng.random(items)):
                label = row[item] = np.searchsorted(self._chances(sizes[:blocks]).cumsum()[:-1], uniform, "right")
                sizes[label] += 1
                blocks += int(label == blocks)
        return labels

    def new_species(self, more: int, *, seen: ArrayLike = ()) -> np.ndarray:
        """The exact chance that `more` further items show 0, 1, ..., `more` new species."""
        sizes, law = self._sizes(seen), np.zeros(_count("more", more, 0) + 1)
        if not hasattr(self.model.module, "chances_of_new"):
            raise ValueError(f"under {self.model.name} the chance of a new species depends on all counts: use `sample`")
        law[0], seated = 1.0, int(sizes.sum())
        for step in range(more):
            state = {self._items: seated + step, "fewest": len(sizes), "most": len(sizes) + step}
            chances = _called(self.model.module.chances_of_new, self._values | state) if seated + step else np.ones(1)
            found = np.where(law[: step + 1] > 0, law[: step + 1] * chances, 0)
            law[: step + 1] -= found
            law[1 : step + 2] += found
        return law
