"""Tables hold the summaries under their names, and plots draw those numbers."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from workbench.runtime import (
    AtomProcess,
    GraphProcess,
    Measure,
    PartitionProcess,
    PermutationProcess,
    Posterior,
    PrefixProcess,
    SubsetProcess,
    SurvivalProcess,
    TreeProcess,
)


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_table_of_groups():
    table = Posterior("bernoulli_beta", a=1, b=1).update([1, 1, 0], by=["<b>", "<b>", "c"]).summary(0.9)
    law = stats.beta([3, 1], [1, 2])
    frame = table.to_pandas()
    assert frame.index.tolist() == [("<b>", "p"), ("c", "p")]
    np.testing.assert_allclose(frame.T, [[2, 1], law.mean(), law.std(), *law.interval(0.9)])
    assert repr(table).splitlines()[1].split() == ["<b>", "p", "2", "0.75", "0.1936", "0.3684", "0.983"]
    assert "&lt;b&gt;" in table._repr_html_() and "<b>" not in table._repr_html_()


def test_a_table_shows_the_digits_that_matter_and_only_so_many_rows():
    assert "100000000.25" in repr(Posterior("gaussian_sequence", m=[1e8 + 0.25], v=0.01).summary())
    assert len(repr(Posterior("dirichlet_process", a=np.ones(500)).summary()).splitlines()) == 23


def test_fifty_coefficients_are_named_and_apart():
    design = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 50))).add_prefix("$_")
    fit = Posterior("linear_regression", m=0, V=np.eye(50), a=1, b=1).update(design["$_3"], z=design)
    assert fit.summary()["parameter"][4] == "w[$_3]"
    ax = fit.plot()
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    plt.close(ax.figure)
    assert len(boxes) == 50 and not any(map(type(boxes[0]).overlaps, boxes, boxes[1:]))
    np.testing.assert_allclose(ax.lines[0].get_xdata(), fit.mean().w)


def test_groups_are_drawn_as_their_densities(ax):
    assert Posterior("poisson_gamma", a=[2, 5], b=1).plot(ax) is ax
    for line, shape in zip(ax.lines, [2, 5], strict=True):
        np.testing.assert_allclose(line.get_ydata(), stats.gamma.pdf(line.get_xdata(), shape))


def test_a_distribution_function_is_drawn_on_the_scale_of_the_data(ax):
    PartitionProcess("dirichlet_process", a=stats.norm(50, 10)).update([40, 55, 70]).plot(ax)
    x, y = ax.lines[0].get_data()
    np.testing.assert_allclose(y, (stats.norm.cdf(x, 50, 10) + np.searchsorted([40, 55, 70], x)) / 4)


@pytest.mark.parametrize(
    "process",
    [
        PartitionProcess("dirichlet_process", a={"a": 1, "b": 1}).update(["a", "c"]),
        PartitionProcess("gamma_poisson", a=Measure(lambda t: t), b=1)
        .update([1], window=(0, 2))
        .update([5], window=(3, 6)),
        PartitionProcess("gamma_poisson", a=Measure(lambda t: t), b=1)
        .dated()
        .update(["2020-01-01T12:00", "2021-03-01"]),
        SubsetProcess("gaussian_regression", m=0, Sigma=np.minimum.outer, noise=1).update([1, 2], [0, 1]),
        SubsetProcess("gaussian_regression", m=0, Sigma=np.equal.outer, noise=1).update(["a", "b"], [0, 1]),
        PrefixProcess("gaussian_sequence", m=0, v=1).update([[1, 2], [3]]),
        PermutationProcess("cayley", lam=2, gamma=-1).update([[1, 0, 2]]),
        GraphProcess("erdos_renyi", a=1, b=1).update([1 - np.eye(3)]),
        TreeProcess("polya_tree", a=1, b=1).update([0.2, 0.3]),
        AtomProcess("beta_process", a={"x": 1, "y": 1}, c=1).update([["x"], ["x", "y"]]),
        SurvivalProcess("beta_hazards", a=1, b=1).update([1, 3], [1, 0]),
    ],
    ids=lambda process: process.model.name,
)
def test_every_process_has_a_table_and_a_plot(process, ax):
    table = process.summary()
    assert len(table) == len(table.to_pandas()) > 0 and (table["lower"] <= table["upper"]).all()
    assert process.plot(ax, label="mine") is ax
    assert "mine" in ax.get_legend_handles_labels()[1] and np.isfinite(ax.lines[0].get_ydata()).all()
