"""The posterior on a partition when each pattern of points was watched through a window only.

The blocks are cut at the windows' ends. Each piece is independent of the others, and learns from those who saw it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.runtime.modules import Fields
from workbench.runtime.partitioning import Intervals
from workbench.runtime.posterior import Posterior
from workbench.runtime.stitched import Part, Stitched

Update = Callable[[Posterior, np.ndarray, np.ndarray], Posterior]  # of a prior, by some patterns, on some pieces


def refined(partition: Intervals, windows: Sequence[np.ndarray]) -> Intervals:
    ends = np.concatenate(list(windows))
    return Intervals(np.union1d(partition.edges, ends[(partition.edges[0] < ends) & (ends < partition.edges[-1])]))


def _classes(table: np.ndarray) -> list[np.ndarray]:
    """The positions of each distinct row."""
    kinds = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(kinds, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1)


def _at_pieces(prior: Posterior, values: dict[str, Any], pieces: np.ndarray) -> Posterior:
    """The law of some pieces. A scalar may be given once for every piece, and is then the same at all of these."""
    model, own = prior.model, {}
    for name, value in (prior.known | values).items():
        own[name] = value if not np.ndim(value) else value[pieces if model.axes(name) else pieces[0]]
    return Posterior(model, **own, **{model.options["size"]: len(pieces)})


def through_windows(
    prior: Posterior, partition: Intervals, pieces: Intervals, windows: Sequence[np.ndarray], update: Update
) -> Posterior | Stitched:
    """The posterior on the partition, from the prior on its pieces."""
    low, high = np.transpose(windows)
    sees = (low <= pieces.edges[:-1, None]) & (pieces.edges[1:, None] <= high)
    parts = []
    for here in _classes(sees):
        before = _at_pieces(prior, prior.hyperparameters._asdict(), here)
        parts.append(Part(here, update(before, np.flatnonzero(sees[here[0]]), here), np.arange(len(here))))
    firsts, fine = np.searchsorted(pieces.edges, partition.edges[:-1]), Stitched(parts)
    blocks = np.repeat(np.arange(partition.size), np.diff(np.r_[firsts, pieces.size]))
    evidences = [part.posterior._evidence for part in parts]
    reasons = [reason for reason in evidences if isinstance(reason, str)]
    if pieces.size > partition.size:
        reasons.append("there is no log evidence on blocks that the end of a window cuts")
    evidence = reasons[0] if reasons else sum(map(float, evidences))

    values = fine.hyperparameters._asdict()
    scalars = np.column_stack([np.zeros(pieces.size), *(v for name, v in values.items() if not prior.model.axes(name))])
    if (is_uneven := (scalars != scalars[firsts][blocks]).any(1)).any():
        return Summed(parts, firsts, pieces.edges[is_uneven.argmax()])._with(_evidence=evidence)
    merged = []
    for here in _classes(scalars):
        law, own = _at_pieces(prior, values, here), np.unique(blocks[here])
        if len(own) < len(here):
            law = law.project([group.tolist() for group in _classes(blocks[here, None])])
        merged.append(Part(own, law, np.arange(len(own))))
    return (Stitched(merged) if len(merged) > 1 else merged[0].posterior)._with(_evidence=evidence)


class Summed(Stitched):
    """Blocks that were watched in part. Each is a sum of independent pieces, which no law of the family describes."""

    firsts: np.ndarray  # the first piece of each block
    cut: float  # where a block's pieces differ

    def __init__(self, parts: list[Part], firsts: np.ndarray, cut: float) -> None:
        super().__init__(parts)
        vars(self).update(firsts=firsts, cut=cut)

    def __repr__(self) -> str:
        return f"<Posterior of {len(self.firsts)} blocks, some of which were watched in part>"

    def _refusal(self, what: str) -> ValueError:
        return ValueError(
            f"a block that was watched in part has no {what}: add a cut at each end of a window, such as {self.cut:g}"
        )

    @property
    def hyperparameters(self) -> Fields:  # type: ignore[override]
        raise self._refusal("hyperparameters")

    def _summary(self, function: str, *arguments: object) -> Fields:
        return self._ask(function, *arguments)

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        variables = self.parts[0].posterior.model.variables
        if function == "quantile":
            raise self._refusal("quantiles in closed form")
        found = super()._ask(function, *arguments, **options)
        if not all(variables[name].get("additive") for name in found._fields):
            raise self._refusal("summaries")
        add = np.logaddexp if options.get("log") else np.add
        return found._make(add.reduceat(part, self.firsts, -1) for part in found)
