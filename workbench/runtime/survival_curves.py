"""Survival curves with their bands, medians and contrasts, from the chances of living through independent steps."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.runtime.groups.labelling import Labels, labels_of
from workbench.runtime.intake import _listed
from workbench.runtime.kept_data import Data, whole_number
from workbench.runtime.showing.summary_tables import Summary, label_text
from workbench.runtime.summaries import plots, tail_levels

Seed = np.random.Generator | int | None
_DRAWS = 4000


class Follow(NamedTuple):
    """The weight that died in each step, and that lived through it, with a row for each group."""

    died: np.ndarray
    lived: np.ndarray


class Curves:
    """A subclass cuts time into steps. Place k is the end of step k, and place 0 the start.

    Means and predictive medians are exact. Intervals come from `draws` of the curve, which are seeded by default.
    """

    @property
    def labels(self) -> np.ndarray | None:
        raise NotImplementedError

    @property
    def _horizon(self) -> int:
        """The last step in which someone was at risk."""
        raise NotImplementedError

    @property
    def _time_name(self) -> str:
        return "time"

    def _for(self, times: Data | None) -> Self:
        """The same curves, on steps that suit a question about these times, or about all."""
        return self

    def _usual_times(self) -> Data:
        raise NotImplementedError

    def _asked(self, times: Data | None) -> tuple[Self, np.ndarray]:
        """The curves for a question, and the places of its times, which are read once."""
        times = self._usual_times() if times is None else _listed({"times": times})["times"]
        curves = self._for(times)
        return curves, curves._places(times)

    def _places(self, times: Data) -> np.ndarray:
        """The last place at or before each time."""
        raise NotImplementedError

    def _times(self, places: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _follow_up(self, size: int) -> Follow:
        raise NotImplementedError

    def _log_steps(self, size: int) -> np.ndarray:
        """The log predictive chance of living through each of the first steps, with a row for each group."""
        raise NotImplementedError

    def _drawn_log_steps(self, size: int, draws: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Draws of the logs of those chances, a few at a time: axes (draws, groups, steps)."""
        raise NotImplementedError

    def _means(self, places: np.ndarray) -> np.ndarray:
        return _curves(self._log_steps(max(places.max(initial=1), 1)))[:, places]

    def _drawn(self, size: int, draws: int, rng: Seed) -> Iterator[np.ndarray]:
        count = whole_number("draws", draws, 1)
        return map(_curves, self._drawn_log_steps(size, count, np.random.default_rng(rng)))

    def _sampled(self, places: np.ndarray, draws: int, rng: Seed) -> np.ndarray:
        return np.concatenate([curves[..., places] for curves in self._drawn(places.max(initial=1), draws, rng)])

    def survival(self, times: Data) -> np.ndarray:
        """The posterior mean of the chance of outliving each time, with a first axis of groups if there are any."""
        curves, places = self._asked(times)
        found = curves._means(places)
        return found[0] if self.labels is None else found

    def sample(self, draws: int, times: Data, rng: Seed = None) -> np.ndarray:
        """Draws of the same, along a first axis."""
        curves, places = self._asked(times)
        found = curves._sampled(places, draws, rng)
        return found[:, 0] if self.labels is None else found

    def _by_group(self, count: int) -> dict[str, np.ndarray]:
        return {} if self.labels is None else {"group": np.repeat(self.labels, count)}

    def summary(self, times: Data | None = None, *, level: float = 0.95, draws: int = _DRAWS, rng: Seed = 0) -> Summary:
        """The number `at risk` and the chance of survival, by default at five times."""
        own, places = self._asked(times)
        means, ends = own._means(places), np.quantile(own._sampled(places, draws, rng), tail_levels(level), axis=0)
        at_risk = sum(own._follow_up(places.max(initial=1)))[:, np.maximum(places - 1, 0)]  # type: ignore[index]
        labels = self._by_group(len(places)) | {self._time_name: np.tile(own._times(places), len(means))}
        columns = {"at risk": at_risk, "mean": means, "lower": ends[0], "upper": ends[1]}
        return Summary(labels, {name: np.ravel(column) for name, column in columns.items()}, _note(level, draws))

    def medians(self, *, level: float = 0.95, draws: int = _DRAWS, rng: Seed = 0) -> Summary:
        """The first time at which the mean curve is at most 1/2, with an interval for the curve's own such time.

        It is `inf` if that lies beyond the last step in which anyone was at risk.
        """
        own = self._for(None)

        drawn = np.concatenate(list(map(own._halved, own._drawn(own._horizon, draws, rng))))
        lower, upper = np.quantile(drawn, tail_levels(level), axis=0, method="inverted_cdf")
        columns = {"median": own._median_times(), "lower": lower, "upper": upper}
        return Summary(self._by_group(1) or {"group": np.array(["all"])}, columns, _note(level, draws))

    def _halved(self, curves: np.ndarray) -> np.ndarray:
        """The end of the first step by which each curve has fallen to 1/2."""
        reached = curves <= 0.5 + 1e-12
        return np.where(reached[..., -1], self._times(reached.argmax(-1)), np.inf)

    def _median_times(self) -> np.ndarray:
        return self._halved(self._means(np.arange(self._horizon + 1)))

    def contrast(
        self,
        first: object,
        second: object,
        times: Data | None = None,
        *,
        level: float = 0.95,
        draws: int = _DRAWS,
        rng: Seed = 0,
    ) -> Summary:
        """The first group's chance of survival less the second's, and the `chance` that this is positive."""
        if self.labels is None:
            raise ValueError("a contrast needs groups: give `by` to `update`")
        one, other = Labels(self.labels).positions(labels_of("the labels", [first, second]))
        own, places = self._asked(times)
        means, drawn = own._means(places), own._sampled(places, draws, rng)
        gaps = drawn[:, one] - drawn[:, other]
        lower, upper = np.quantile(gaps, tail_levels(level), axis=0)
        columns = {"mean": means[one] - means[other], "lower": lower, "upper": upper, "chance": (gaps > 0).mean(0)}
        return Summary({self._time_name: own._times(places)}, columns, _note(level, draws))

    def plot(
        self, ax: Any = None, *, level: float = 0.95, data: bool = True, label: str = "", draws: int = 1000
    ) -> Any:
        """Each group's mean curve in its pointwise band. With `data`, Kaplan and Meier's estimate is dotted."""
        own = self._for(None)
        places = np.unique(np.linspace(0, own._horizon, 2000).round()).astype(np.intp)
        means, ends = own._means(places), np.quantile(own._sampled(places, draws, 0), tail_levels(level), axis=0)
        died, lived = own._follow_up(own._horizon)
        at_risk, times = died + lived, own._times(places)
        empirical = np.c_[np.ones(len(died)), np.cumprod(1 - died / np.where(at_risk > 0, at_risk, 1), 1)]
        names = [label] if self.labels is None else [f"{label} {label_text(each)}".strip() for each in self.labels]
        for group, name in enumerate(names):
            ax = plots().band(ax, times, ends[0, group], means[group], ends[1, group], name, steps=True)
            followed = places <= np.flatnonzero(np.r_[1, at_risk[group]])[-1]
            if data:
                legend = "Kaplan-Meier" * (group == len(names) - 1)
                plots().staircase(ax, times[followed], empirical[group, places[followed]], legend, own_colour=True)
        ax.set_ylim(0, 1.02)
        return plots().finished(ax, self._time_name, f"chance of survival: mean and {100 * level:g}% band")


def _curves(log_steps: np.ndarray) -> np.ndarray:
    return np.exp(np.concatenate([np.zeros_like(log_steps[..., :1]), log_steps.cumsum(-1)], -1))


def _note(level: float, draws: int) -> str:
    return f"{100 * level:g}% equal-tailed intervals, from {draws} draws"
