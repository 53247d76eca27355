"""A random measure with a Levy density, given observations that count its atoms. Integrals are by quadrature.

An atom that has been seen has a law proportional to the intensity times the chance of its counts. The others remain
a Poisson process, thinned by the chance of going unseen.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workbench.codegen.support.enumerated_laws import _Enumerated
from workbench.codegen.support.inputs import Array, _array, _check, _float, _labels, _vector, _whole
from workbench.codegen.support.kernel_survey import _Hinted
from workbench.codegen.support.log_space import _log_expm1, _times
from workbench.codegen.support.outputs import _integers
from workbench.codegen.support.quadrature import _log_integral, _log_mean
from workbench.codegen.support.quadrature_laws import _Numeric
from workbench.codegen.support.quantiles import _level
from workbench.runtime.intake import _exact_slices, _has


class _Seen(NamedTuple):
    """Of each atom: its block, and a row that says how often it was given each of the `counts`."""

    n: float
    size: int
    blocks: Array
    counts: Array
    times: Array
    at_risk: Array  # how many of the n observations are, in each block


def _nonzero(name: str, x: Array, **domain: Any) -> tuple[Array, Array, Array, tuple[int, int]]:
    """The rows, columns and values of a checked table's entries that are not 0, and its shape. It may be sparse."""
    if _has(x, "tocoo") and len(x.shape) == 2:
        sparse = (x.tocsr() if _has(x, "tocsr") else x).tocoo()  # the first conversion adds up repeated entries
        kept = sparse.data != 0
        values = _check(f"the nonzero entries of {name}", _array(name, sparse.data[kept]), **domain)
        return sparse.row[kept], sparse.col[kept].astype(np.intp), values, x.shape
    table = _array(name, x)
    table = table.reshape(0, 0) if table.shape == (0,) else table
    if table.ndim != 2:
        raise ValueError(
            f"{name} has shape {table.shape}, but must have a row for each observation, and an atom a column"
        )
    table = _check(name, table, **domain)
    rows, columns = np.nonzero(table)
    return rows, columns, table[rows, columns], table.shape


def _seen(
    name: str,
    x: Array,
    blocks: Array,
    weights: Array,
    size: int,
    at_risk: tuple[str, Array] | None = None,
    **domain: Any,
) -> _Seen:
    """`at_risk` has the name and the values of a table of observations by blocks, if there is censoring."""
    rows, columns, values, (length, atoms) = _nonzero(name, x, **domain)
    if blocks is None and size > 1 and atoms:
        raise ValueError(f"there are {size} blocks: give blocks=..., with the block of each column of {name}")
    weights = _vector("weights", 1 if weights is None else weights, length, at_least=0)
    places = _labels("blocks", _vector("blocks", 0 if blocks is None else blocks, atoms)[:, None], 0, size)[:, 0]
    counts, which = np.unique(values, return_inverse=True)
    times = np.bincount(columns * len(counts) + which, weights[rows], atoms * len(counts)).reshape(atoms, len(counts))
    if not times.any(1).all():
        raise ValueError(f"no observation counts the atom {name}[:, {times.any(1).argmin()}]: leave its column out")
    watched = None
    if at_risk:
        label, flags = at_risk
        watched = np.broadcast_to(
            _vector(label, flags, size, length, at_least=0, at_most=1, whole=True), (length, size)
        )
        for row, column in np.c_[rows, columns][watched[rows, places[columns]] == 0][:1]:
            raise ValueError(f"{name}[{row}, {column}] counts an atom, but {at_risk[0]}[{row}, {places[column]}] is 0")
    exposed, missed = np.zeros(size), np.zeros(atoms)
    for part in _exact_slices(weights):  # a difference of rounded totals could lose all the weight that missed an atom
        in_blocks = np.full(size, part.sum()) if watched is None else part @ watched
        exposed += in_blocks
        missed += in_blocks[places] - np.bincount(columns, part[rows], atoms)
    return _Seen(float(weights.sum()), size, places, np.r_[0.0, counts], np.column_stack([missed, times]), exposed)


class _Jumps(NamedTuple):
    """A model. A `jump` is a point of a quadrature, with its gaps to the ends."""

    log_intensity: Callable  # of a jump and of the entries of `vectors`
    log_chance: Callable  # of a jump and a count
    log_missed: Callable  # of the count 0, without the gaps: exact where the jump is tiny
    count_law: Callable
    vectors: tuple[Array, ...]
    largest: Array  # jump
    most: Array  # count
    hints: tuple[Callable, ...] = ()  # for the quadrature of the intensity, with the same arguments

    def hinted(self, kernel: Callable, blocks: Array) -> _Hinted:
        def in_blocks(hint: Callable) -> Callable:
            return lambda *jump: hint(*jump, *(vector[blocks] for vector in self.vectors))

        return _Hinted(kernel, tuple(map(in_blocks, self.hints)))

    def intensity(self, jump: tuple[Array, ...], blocks: Array) -> Array:
        return self.log_intensity(*jump, *(vector[blocks] for vector in self.vectors)) + np.zeros(np.shape(blocks))

    def missed(self, jump: tuple[Array, ...]) -> Array:
        return np.where(jump[0] < jump[1], self.log_missed(jump[0]), self.log_chance(*jump, 0.0))

    def first_seen(self, blocks: Array, before: Array, during: Array) -> Callable:
        """The log intensity of the atoms that `before` observations miss, and some of `during` more count."""

        def kernel(*jump: Array) -> Array:
            missed = self.missed(jump)
            return self.intensity(jump, blocks) + _times(before, missed) + _log_expm1(during * missed)

        return self.hinted(kernel, blocks)

    def log_mass(self, kernel: Callable) -> Array:
        return _log_integral(kernel, 0, self.largest)

    def counted(self, jumps: Array, rng: Any) -> Array:
        """Counts that are not 0: by rejection where that is quick, and else value by value."""
        counts, rare = np.zeros(len(jumps)), self.log_missed(jumps) > -0.1
        while len(again := np.flatnonzero((counts == 0) & ~rare)):
            counts[again] = self.count_law(jumps[again]).sample(rng, again.shape)
        if len(small := jumps[rare]):
            gap = np.inf if self.largest is None else self.largest - small
            law = _Enumerated(lambda count: self.log_chance(small, gap, small, count), 1, self.most)
            counts[rare] = law.sample(rng, small.shape)
        return counts


class Atoms:
    """`hyperparameters` are those of the unseen atoms. Summaries are of the seen atoms' jumps, column by column.

    Predictions are for observations that are at risk in every block.
    """

    def __init__(self, seen: _Seen, hyperparameters: Any, model: _Jumps) -> None:
        self.n, self.blocks, self.hyperparameters = seen.n, seen.blocks, hyperparameters
        self._seen, self._model = seen, model

    def __repr__(self) -> str:
        return f"<{len(self.blocks)} atoms seen in {self.n:g} observations; the others: {self.hyperparameters}>"

    @cached_property
    def _kinds(self) -> tuple[Array, Array]:
        """One atom of each kind, and each atom's kind. Atoms of one block and one tally share their law."""
        table = np.column_stack([self.blocks, self._seen.times])
        _, examples, kinds = np.unique(table, return_index=True, return_inverse=True, axis=0)
        return examples, kinds.ravel()

    def _kernel(self, atoms: Array) -> Callable[..., Array]:
        """The log kernel of the jumps of these atoms."""
        model, blocks, tallies = self._model, self.blocks[atoms], self._seen.times[atoms].T

        def kernel(*jump: Array) -> Array:
            total = model.intensity(jump, blocks) + _times(tallies[0], model.missed(jump))
            for count, times in zip(self._seen.counts[1:], tallies[1:], strict=True):
                total = total + _times(times, model.log_chance(*jump, count))
            return total

        return model.hinted(kernel, blocks)

    def _expected(self, before: Array, during: Array) -> Array:
        """The mean number of atoms in each block that `before` observations miss, and `during` more do not."""
        return np.exp(self._model.log_mass(self._model.first_seen(np.arange(self._seen.size), before, during)))

    @cached_property
    @np.errstate(all="ignore")
    def log_evidence(self) -> float:
        if not self.n:
            return 0.0
        examples, kinds = self._kinds
        exposed = self._seen.at_risk
        unseen = self._expected(0, np.where(exposed > 0, exposed, 1))[exposed > 0]
        return float(self._model.log_mass(self._kernel(examples))[kinds].sum() - unseen.sum())

    @np.errstate(all="ignore")
    def new_atoms(self, n: int = 1) -> Array:
        """In each block, the Poisson mean of the number of new atoms in the next `n` observations."""
        return self._expected(self._seen.at_risk, _whole("n", n, 1))

    @np.errstate(all="ignore")
    def log_predictive(self, counts: Array) -> Array:
        """For each seen atom, the log chance that the next observation gives it this count. One may stand for all."""
        model = self._model
        counts = _vector("counts", counts, len(self.blocks), at_least=0, at_most=model.most, whole=True)
        pairs = np.column_stack([self._kinds[1], counts])
        _, asked, back = np.unique(pairs, return_index=True, return_inverse=True, axis=0)
        logs = _log_mean(self._kernel(asked), lambda *jump: model.log_chance(*jump, counts[asked]), 0, model.largest)
        return logs[back.ravel()]

    @cached_property
    def _law(self) -> _Numeric:
        """The law of each kind of atom."""
        return _Numeric(self._kernel(self._kinds[0]), 0, self._model.largest)

    @np.errstate(all="ignore")
    def mean(self) -> Array:
        return self._law.mean()[self._kinds[1]]

    @np.errstate(all="ignore")
    def variance(self) -> Array:
        return self._law.variance()[self._kinds[1]]

    @np.errstate(all="ignore")
    def quantile(self, level: float) -> Array:
        return self._law.quantile(_level(level))[self._kinds[1]]

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """The lower and upper ends of an equal-tailed credible interval for each seen atom's jump."""
        _level(level)
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    @np.errstate(all="ignore")
    def sample(self, draws: int, rng: np.random.Generator | int | None = None) -> Array:
        shape = _whole("draws", draws, 0), len(self.blocks)
        return self._law.sample(np.random.default_rng(rng), shape, self._kinds[1])

    @np.errstate(all="ignore")
    def sample_predictive(self, n: int = 1, rng: np.random.Generator | int | None = None) -> tuple[Array, Array]:
        """The counts of `n` more observations, with new atoms in columns after the seen ones; and each one's block."""
        model, rng, n = self._model, np.random.default_rng(rng), _whole("n", n, 1)
        arrivals = np.ravel(rng.poisson(self._expected(self._seen.at_risk + np.arange(n)[:, None], 1)))
        first, blocks = np.divmod(np.repeat(np.arange(arrivals.size), arrivals), self._seen.size)
        before = self._seen.at_risk[blocks] + first
        new = _Numeric(model.first_seen(blocks, before, 1), 0, model.largest).sample(rng, blocks.shape)
        jumps = np.r_[self.sample(1, rng)[0], new]
        counts = _float(model.count_law(jumps).sample(rng, (n, len(jumps))))
        later = counts[:, len(self.blocks) :]
        later[np.arange(n)[:, None] < first] = 0
        later[first, np.arange(len(first))] = model.counted(new, rng)
        return _integers("a count", counts), np.r_[self.blocks, blocks]
