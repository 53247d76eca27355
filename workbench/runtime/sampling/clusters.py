"""What a run of a mixture says of its data: the clusters, and the density of a further item."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from workbench.runtime.intake import _array
from workbench.runtime.sampling.diagnostics import tails
from workbench.runtime.sampling.given_values import _called, _given, _parameters_of, _Values
from workbench.runtime.sampling.runs import Run

_MOST_DRAWS, _MOST_CANDIDATES = 1000, 50  # evenly spaced among all draws
_MOST_PAIRED, _MOST_PLOTTED = 20_000, 500  # items in a table of all pairs


class Band(NamedTuple):
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Clusters:
    """The clusters of a run, by its partition or its labels. No result depends on how the clusters are numbered."""

    def __init__(self, run: Run, labels: str | None = None) -> None:
        self.run, self.name = run, labels or run.model.structure["labels"]
        variable = run.sampler.variables.get(self.name)
        if variable is None or not variable.labels or len(variable.axes) != 1:
            raise ValueError(f"name the variable of {run.model.name} that gives each item a label, as labels=...")
        run.require_draws()
        self._draws, self._variable = dict(run) | {self.name: run[self.name]}, variable

    def _spaced(self, most: int) -> list[tuple[int, int]]:
        """The chain and the number of at most this many draws."""
        chains, draws = self._draws[self.name].shape[:2]
        return [divmod(int(k), draws) for k in np.linspace(0, chains * draws - 1, min(most, chains * draws)).round()]

    def _labels(self, most: int) -> Iterator[np.ndarray]:
        return (self._draws[self.name][place] for place in self._spaced(most))

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of clusters that hold an item, with the axes (chain, draw)."""
        return np.array([[np.count_nonzero(np.bincount(z)) for z in chain] for chain in self._draws[self.name]])

    def number(self) -> dict[int, float]:
        """The posterior probability of each number of clusters."""
        values, times = np.unique(self.counts, return_counts=True)
        return dict(zip(values.tolist(), (times / times.sum()).tolist(), strict=True))

    def coclustering(self, items: ArrayLike | None = None) -> np.ndarray:
        """The probability that two items share a cluster, for each pair of these, by default of all."""
        chosen = np.arange(self._draws[self.name].shape[-1])[slice(None) if items is None else np.asarray(items)]
        if len(chosen) > _MOST_PAIRED:
            raise ValueError(f"{len(chosen)} items have too many pairs: give the positions of some, as items=...")
        together = np.zeros((len(chosen), len(chosen)), np.uint16)
        for labels in self._labels(_MOST_DRAWS):
            together += np.equal.outer(labels[chosen], labels[chosen])
        return together / len(self._spaced(_MOST_DRAWS))

    def partition(self) -> np.ndarray:
        """One label for each item, with 0 for the largest cluster.

        Among some of the draws, it is the one with the least mean variation of information from the others.
        """
        return self._estimate.copy()

    @cached_property
    def _estimate(self) -> np.ndarray:
        others = list(self._labels(2 * _MOST_CANDIDATES))

        def loss(labels: np.ndarray) -> float:
            cells = labels.astype(np.int64)
            return 2 * np.mean([_entropy(cells * (other.max() + 1) + other) for other in others]) - _entropy(labels)

        best = min(self._labels(_MOST_CANDIDATES), key=loss)
        return np.argsort(np.argsort(-np.bincount(best), kind="stable"))[best]

    def density(self, points: ArrayLike | None = None, /, *, level: float = 0.95, **values: ArrayLike) -> Band:
        """The predictive density or mass at each point, with a pointwise band of that probability.

        The band is that of the density given the clusters and their parameters. If an item has several variables,
        give each by name.
        """
        run, ends = self.run, tails(level)
        module, sampler = run.model.module, run.sampler
        if self.name != run.model.structure["labels"] or not hasattr(module, "log_terms"):
            raise ValueError(f"{run.model.name} is no mixture of items that are independent given {self.name}")
        plate, blocks = sampler.plates[self._variable.axes[0]], sampler.plates[self._variable.labels]
        used = {*_parameters_of(module.log_terms)}
        used |= {*_parameters_of(module.seating_chances)} if blocks.partition else set()
        needed = [name for name in sampler.latent if name in used]
        for name in (name for name in needed if name not in self._draws):
            raise ValueError(f"the density needs the draws of {name}, which were not kept")
        at_points, rng, densities = self._with_points(points, values), np.random.default_rng(0), []
        for place in self._spaced(_MOST_DRAWS):
            draw = {name: self._draws[name][place].astype(float) for name in needed} | {"rng": rng}
            sizes = np.bincount(self._draws[self.name][place]).astype(float)
            draw |= {blocks.size: len(sizes)} if blocks.partition else {}
            terms = np.exp(_called(module.log_terms, at_points | draw))
            if blocks.partition:
                known = {"block_sizes": sizes, plate.size: run.given[plate.size]}
                *old, new = _called(module.seating_chances, at_points | draw | known)
                spare = len(terms) - len(old)
                terms *= np.array([*old, *[new / spare] * spare])[:, None] / (sum(old) + new)
            densities.append(terms.sum(axis=0))
        return Band(np.mean(densities, axis=0), *np.quantile(densities, ends, axis=0))

    def _with_points(self, points: ArrayLike | None, values: _Values) -> _Values:
        """The run's values with new items in place of its own, checked as data are."""
        run, plate = self.run, self._variable.axes[0]
        variables = {name: each for name, each in run.sampler.variables.items() if each.role != "latent"}
        values = values if points is None else values | {self._observed(): points}
        for name in (name for name in values if name not in variables or plate not in variables[name].axes):
            raise TypeError(f"{name!r} is not a variable with a value for each item")
        values = {name: np.atleast_1d(_array(name, v)) if np.ndim(v) == 0 else v for name, v in values.items()}
        others = {name: run.given[name] for name, each in variables.items() if plate not in each.axes}
        free = [(name, each.size) for name, each in run.sampler.plates.items() if not each.partition and name != plate]
        return _given(run.sampler, others | values, {}, {name: run.given[size] for name, size in free})

    def _observed(self) -> str:
        names = [name for name in self.run.model.having("observed") if self._variable.axes[0] in self._axes(name)]
        if len(names) != 1:
            raise ValueError(f"an item has the observed variables {names}, and not just one: give each by name")
        return names[0]

    def _axes(self, name: str) -> tuple[str, ...]:
        return self.run.sampler.variables[name].axes

    def plot_number(self, ax: Any = None) -> Any:
        ax, chances = _or_new(ax), self.number()
        ax.bar(list(chances), list(chances.values()))
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        ax.set(xlabel="number of clusters", ylabel="posterior probability")
        return ax

    def plot_coclustering(self, ax: Any = None) -> Any:
        """With the items in the order of the estimated partition; of many items, evenly spaced ones."""
        ax, order = _or_new(ax), np.argsort(self._estimate, kind="stable")
        image = ax.imshow(self.coclustering(order[:: -(-len(order) // _MOST_PLOTTED)]), vmin=0, vmax=1, cmap="Blues")
        ax.figure.colorbar(image, ax=ax, label="probability of one cluster")
        ax.set(xlabel="items, by cluster", xticks=[], yticks=[])
        return ax

    def plot_partition(self, ax: Any = None, columns: tuple[int, int] = (0, 1)) -> Any:
        """The items, coloured by their estimated cluster: in two of their coordinates, or as histograms of the one."""
        name, labels = self._observed(), self._estimate
        ax, data = _or_new(ax), self.run.given[name].reshape(len(labels), -1)
        if data.shape[1] == 1:
            ax.hist([data[labels == k, 0] for k in range(labels.max() + 1)], bins=30, stacked=True)
            ax.set(xlabel=name, ylabel="items")
        else:
            ax.scatter(*data.T[list(columns)], c=labels % 10, cmap="tab10", vmin=0, vmax=9, s=12)
            ax.set(xlabel=f"{name}[:, {columns[0]}]", ylabel=f"{name}[:, {columns[1]}]")
        return ax

    def plot_density(self, points: ArrayLike | None = None, ax: Any = None, *, level: float = 0.95) -> Any:
        """The density and its band over a histogram of the data, by default across their range."""
        name = self._observed()
        data, is_whole = self.run.given[name], self.run.sampler.variables[name].kind != "real"
        if data.ndim != 1:
            raise ValueError(f"{name} has several coordinates: use plot_partition, or `density` at points of your own")
        grid = np.linspace(data.min(), data.max(), 200)
        grid = _array(name, points) if points is not None else np.unique(grid.round()) if is_whole else grid
        ax, band = _or_new(ax), self.density(grid, level=level)
        bins = np.arange(data.min() - 0.5, data.max() + 1) if is_whole and np.ptp(data) < 200 else 30
        ax.hist(data, bins=bins, density=True, color="0.85")
        ax.fill_between(grid, band.low, band.high, alpha=0.3, label=f"{level:.0%} band")
        ax.plot(grid, band.mean, marker="." if is_whole else None, label="predictive")
        ax.set(xlabel=name, ylabel="probability" if is_whole else "density")
        ax.legend()
        return ax


def _entropy(labels: np.ndarray) -> float:
    is_dense = labels.max() < 16 * len(labels)
    counts = np.bincount(labels) if is_dense else np.unique(labels, return_counts=True)[1]
    shares = counts[counts > 0] / len(labels)
    return float(-shares @ np.log(shares))


def _or_new(ax: Any) -> Any:
    from matplotlib import pyplot

    return pyplot.subplots()[1] if ax is None else ax
