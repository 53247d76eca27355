"""What every posterior can say of its parameter: summaries, draws, a table and a plot."""

import math
from importlib import import_module
from types import ModuleType
from typing import Any, Self

import numpy as np

from workbench.display import Displayed
from workbench.runtime.base_measures import NULL_MASS
from workbench.runtime.modules import Fields
from workbench.runtime.showing.summary_tables import Summary, label_text


def plots() -> ModuleType:
    """The drawing routines, which load matplotlib."""
    return import_module("workbench.runtime.showing.plots")


class Immutable(Displayed):
    """An object whose attributes are set once. A changed one is a copy, which shares the rest."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed; `update` returns a new one")

    def _with(self, **changes: object) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **changes)
        return changed


class Summaries(Immutable):
    """Summaries of a parameter, entry by entry. Each is a named tuple with the prior's drawn variables as fields."""

    hyperparameters: Fields
    _evidence: float | str  # or why there is none
    about_a_centre = False  # whether observations are the places of a centre's items, which a plot must know
    _coordinates: Any = None  # their names, or what gives those by `names()`, if a process has told them

    @property
    def log_evidence(self) -> Any:
        """The log marginal likelihood of all the observations so far."""
        if isinstance(self._evidence, str):
            raise ValueError(self._evidence)
        return self._evidence

    def _ask(self, function: str, *arguments: object, **options: object) -> Fields:
        """What the module's function of this name gives at these hyperparameters."""
        raise NotImplementedError

    def _summary(self, function: str, *arguments: object) -> Fields:
        """An answer in which a block of measure 0 gets 0, not the trace that `NULL_MASS` leaves."""
        found = self._ask(function, *arguments)
        for null in (value == NULL_MASS for value in self.hyperparameters if np.ndim(value) == 1):
            found = found._make(
                np.where(null & (abs(part) < 1e-150), 0.0, part) if np.shape(part) == null.shape else part
                for part in found
            )
        return found

    def mean(self) -> Fields:
        return self._summary("mean")

    def variance(self) -> Fields:
        return self._summary("variance")

    def quantile(self, level: float) -> Fields:
        return self._summary("quantile", level)

    def interval(self, level: float = 0.95) -> Fields:
        """Equal-tailed credible intervals: for each variable, (lower, upper)."""
        lower, upper = map(self.quantile, tail_levels(level))
        return lower._make(zip(lower, upper, strict=True))

    def sample(self, draws: int, rng: np.random.Generator | int | None = None, log: bool = False) -> Fields:
        """Draws along a first axis. With `log`, the logs of a positive parameter, which cannot underflow."""
        return self._ask("sample_prior", draws, rng=np.random.default_rng(rng), log=log or None)

    def _groups(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The labels and the weights of the groups, if answers have a first axis of those."""
        return None

    def _laws(self, name: str, coordinate: int | None) -> list[Any]:
        """The scipy.stats laws of a variable, where there are some."""
        return [None]

    def _coordinate_names(self, count: int) -> np.ndarray | None:
        """The names of the last `count` coordinates, which are those of a vector that starts late."""
        names = self._coordinates.names() if hasattr(self._coordinates, "names") else self._coordinates
        return None if names is None or len(names) < count else np.asarray(names)[len(names) - count :]

    def _entries(self, shape: tuple[int, ...]) -> list[str]:
        """The name of each entry of a variable: as a process or a frame gave it, or else its position."""
        names = self._coordinate_names(shape[0]) if shape else None
        texts = [_site_text(name) for name in (range(max(shape, default=0)) if names is None else names)]
        return [", ".join(texts[k] for k in index) for index in np.ndindex(shape)]

    def summary(self, level: float = 0.95) -> Summary:
        """A table with the `mean`, `sd` and the interval from `lower` to `upper` of each entry of the parameter."""
        groups, means = self._groups(), self.mean()
        count = len(groups[0]) if groups else 1
        names = [
            f"{name}[{entry}]" if entry else name
            for name, value in means._asdict().items()
            for entry in self._entries(np.shape(value)[bool(groups) :])
        ]

        def column(answer: Fields) -> np.ndarray:
            return np.concatenate(
                [np.reshape(part, (count, math.prod(np.shape(part)[bool(groups) :]))) for part in answer], 1
            ).ravel()

        lower, upper = (column(self.quantile(tail)) for tail in tail_levels(level))
        labels = {"parameter": np.tile(names, count)}
        columns = {"mean": column(means), "sd": np.sqrt(column(self.variance())), "lower": lower, "upper": upper}
        if groups:
            labels = {"group": np.repeat(groups[0], len(names))} | labels
            columns = {"n": np.repeat(groups[1], len(names))} | columns
        return Summary(labels, columns, f"{100 * level:g}% equal-tailed intervals")

    def plot(self, ax: Any = None, *, variable: str = "", level: float = 0.95, label: str = "") -> Any:
        """Draw a variable, by default the one with most entries, and return the matplotlib axes.

        One number is drawn as its density, and more as medians with intervals. Groups stand side by side.
        """
        groups, middle = self._groups(), self.quantile(0.5)._asdict()
        name = variable or max(
            reversed(middle), key=lambda name: (np.ndim(middle[name]) - bool(groups) < 2, np.size(middle[name]))
        )
        if name not in middle:
            raise ValueError(f"there is no variable {name!r}, only {', '.join(middle)}")
        shape, series = np.shape(middle[name])[bool(groups) :], list(map(label_text, groups[0])) if groups else [label]
        laws = self._laws(name, None) if not shape and len(series) <= plots().MOST_SERIES else [None]
        if all(hasattr(law, "pdf") for law in laws):
            low, high = (np.reshape(getattr(self.quantile(tail), name), -1) for tail in (1e-3, 1 - 1e-3))
            return plots().densities(ax, name, series, laws, (low, high), getattr(self.interval(level), name))
        if len(shape) == 2:  # a matrix has no quantiles
            drawn = getattr(self.sample(4000, 0), name)
            ends = list(np.quantile(drawn, [*tail_levels(level), 0.5], axis=0))
        else:
            ends = [*getattr(self.interval(level), name), middle[name]]
        low, high, centre = (np.reshape(end, (len(series), -1)) for end in ends)
        title = f"{name}: median and {100 * level:g}% interval"
        if groups and not shape:
            return plots().intervals(ax, title, series, [label], low.T, centre.T, high.T, axis="group")
        return plots().intervals(ax, title, self._entries(shape), series, low, centre, high)


def tail_levels(level: float) -> tuple[float, float]:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return (1 - float(level)) / 2, (1 + float(level)) / 2


def _site_text(site: Any) -> str:
    return f"({', '.join(map(label_text, site))})" if np.ndim(site) else label_text(site)


def frozen(array: Any) -> Any:
    """The same array, made read-only."""
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array


def sealed(values: Fields) -> Fields:
    return values._make(map(frozen, values))
