"""Prior against posterior. Each function takes the two at one index, as a process's `at` gives them.

`name` picks one of the prior's drawn variables; by default the first. Bands are pointwise, from seeded draws.
"""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from workbench.report.figures.canvas import BLUE, SOFT, WIDTH, Drawing, chart
from workbench.report.figures.trees import tree
from workbench.report.formulas.unicode import unicode
from workbench.runtime.posterior import Posterior
from workbench.runtime.stitched import Stitched
from workbench.runtime.tree_posterior import cell_masses
from workbench.syntax.kinds import SYSTEMS

DRAWS = 1000
WIDEST = 2  # the view reaches at most so many times the posterior's range beyond it, on each side
_ABOVE: dict[str, Any] = {"frameon": False, "ncols": 2, "loc": "lower center", "bbox_to_anchor": (0.5, 0.98)}
Curves = Callable[[np.ndarray], np.ndarray]  # from draws of the parameter, a row each, to curves
Law = Posterior | Stitched


class _Style(NamedTuple):
    label: str
    colour: str
    line: Literal["-", "--"]


_STYLES = (_Style("prior", SOFT, "--"), _Style("posterior", BLUE, "-"))


def distribution_function(
    prior: Law, posterior: Law, cuts: ArrayLike | None = None, *, level: float = 0.9, name: str = ""
) -> Figure:
    """For a random probability measure on the blocks between `cuts`: the mass below each cut.

    For a tree, the blocks are its cells, and the cuts of one about a base are known.
    """
    cuts = getattr(posterior, "cuts", None) if cuts is None else cuts
    if cuts is None:
        return _bands(
            prior,
            posterior,
            lambda mass: mass.cumsum(1),
            None,
            level,
            name,
            ("block", "cumulative mass"),
            draws=_masses,
        )
    labels = ("", "distribution function")
    return _bands(prior, posterior, lambda mass: mass.cumsum(1)[:, :-1], cuts, level, name, labels, draws=_masses)


def regression(
    prior: Law, posterior: Law, sites: ArrayLike | None = None, *, level: float = 0.9, name: str = ""
) -> Figure:
    """For a random function: its value at each site."""
    return _bands(prior, posterior, np.asarray, sites, level, name, ("site", "value"))


def survival_curve(
    prior: Law, posterior: Law, times: ArrayLike | None = None, *, level: float = 0.9, name: str = ""
) -> Figure:
    """For discrete hazards: the chance of outliving each step."""
    labels = ("step", "chance of survival")
    return _bands(prior, posterior, lambda hazard: (1 - hazard).cumprod(1), times, level, name, labels, steps=True)


def coordinates(prior: Law, posterior: Law, *, level: float = 0.9, name: str = "") -> Figure:
    """For any parameter: an interval for each coordinate, or for each diagonal entry of a matrix."""
    figure, axes = chart(2.6)
    for shift, law, (label, colour, line) in zip((-0.12, 0.12), (prior, posterior), _STYLES, strict=True):
        draws = _draws(law, name)
        draws = np.diagonal(draws, axis1=1, axis2=2) if draws.ndim == 3 else draws.reshape(DRAWS, -1)
        low, middle, high = _quantiles(draws, level)
        places = np.arange(len(middle)) + shift + 1 + (law.size - len(middle) if law.size and len(middle) > 1 else 0)
        axes.vlines(places, low, high, colour, line)
        axes.plot(places, middle, "o" if line == "-" else "s", color=colour, label=label, ms=5)
    axes.set(
        xlabel="coordinate" * (len(middle) > 1),
        xticks=np.round(places)[: len(middle) * (len(middle) > 1)],
        xlim=(places[0] - 1, places[-1] + 0.8),
    )
    _keep_in_view(axes, low, high)
    axes.set_ylabel(unicode(("name", (name or posterior.sample(1, 0)._fields[0]).rstrip("_"))), parse_math=False)
    axes.legend(**_ABOVE)
    return figure


def ranking_probabilities(prior: Posterior, posterior: Posterior, items: Iterable[object] | None = None) -> Figure:
    """For rankings, or permutations in one-line notation: the predictive chance of each item at each position.

    A ranking gives each item's position, and so does a row about a centre. Plain one-line notation gives the reverse.
    """
    figure = Drawing(figsize=(WIDTH, 2.9))
    for number, (law, style) in enumerate(zip((prior, posterior), _STYLES, strict=True)):
        rows = np.asarray(law.sample_predictive(4 * DRAWS, n=1, rng=0))[:, 0]
        span = np.arange(rows.shape[1])
        chances = (rows[:, None, :] == span[:, None]).mean(0)
        chances = chances.T if SYSTEMS[law.model.system].lists_places or law.about_a_centre else chances
        axes = figure.add_axes((0.16 + 0.42 * number, 0.16, 0.39, 0.74), title=style.label, xlabel="position")
        axes.pcolormesh(span + 1, span + 1, chances, cmap="Blues", vmin=0, vmax=1)
        axes.set(xticks=span + 1, ylabel="" if number else "item", ylim=(len(span) + 0.5, 0.5))
        names = [] if number else list(map(str, span + 1 if items is None else items))
        axes.set_yticks(span[: len(names)] + 1, names, parse_math=False)
        for (item, position), chance in np.ndenumerate(chances if len(span) <= 7 else []):
            colour = "white" if chance > 0.55 else "black"
            axes.text(position + 1, item + 1, f"{chance:.2f}", ha="center", va="center", size=8, color=colour)
    return figure


def tree_splits(prior: Law, posterior: Law, *, name: str = "") -> Figure:
    """For a tree: at each node, the median of its parameter under the prior and under the posterior."""
    medians = (law.quantile(0.5) for law in (prior, posterior))
    before, after = (getattr(each, name or each._fields[0]) for each in medians)
    return tree([f"prior {old:.2f}\nposterior {new:.2f}" for old, new in zip(before, after, strict=True)])


def _keep_in_view(axes: Axes, low: np.ndarray, high: np.ndarray) -> None:
    """Cut off a prior that is so much wider than the posterior, which lies between these, that it would flatten it."""
    (bottom, top), margin = axes.get_ylim(), WIDEST * (high.max() - low.min())
    if margin > 0:
        axes.set_ylim(max(bottom, low.min() - margin), min(top, high.max() + margin))


def _draws(law: Law, name: str) -> np.ndarray:
    drawn = law.sample(DRAWS, 0)
    return np.asarray(getattr(drawn, name or drawn._fields[0]), float)


def _masses(law: Law, name: str) -> np.ndarray:
    """A tree's parameter is its splits, whose products are the masses."""
    if isinstance(law, Posterior) and SYSTEMS[law.model.system].is_tree:
        return cell_masses(law, DRAWS, 0)
    return _draws(law, name)


def _quantiles(curves: np.ndarray, level: float) -> np.ndarray:
    if not 0 < level < 1:
        raise ValueError(f"the level is {level!r}, but must lie strictly between 0 and 1")
    return np.quantile(curves, [(1 - level) / 2, 0.5, (1 + level) / 2], axis=0)


def _bands(
    prior: Law,
    posterior: Law,
    curves: Curves,
    x: ArrayLike | None,
    level: float,
    name: str,
    labels: tuple[str, str],
    steps: bool = False,
    draws: Callable[[Law, str], np.ndarray] = _draws,
) -> Figure:
    figure, axes = chart(2.9)
    for law, (label, colour, line) in zip((prior, posterior), _STYLES, strict=True):
        low, middle, high = _quantiles(curves(draws(law, name)), level)
        places = np.arange(1, len(middle) + 1) if x is None else np.asarray(x)
        axes.fill_between(places, low, high, color=colour, alpha=0.2, lw=0, step="post" if steps else None)
        axes.plot(
            places, middle, line, color=colour, label=f"{label} median", drawstyle="steps-post" if steps else "default"
        )
    _keep_in_view(axes, low, high)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.legend(**_ABOVE)
    return figure
