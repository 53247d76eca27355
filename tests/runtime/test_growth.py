"""Cost grows no faster than the job. Work is counted in calls and bytes, which a busy machine does not change."""

import sys
import tracemalloc

import numpy as np
import pytest
from models.zoo import module_of
from scipy import stats

from workbench.runtime import AtomProcess, Measure, PartitionProcess, PermutationProcess, SubsetProcess, TreeProcess


def kernel(s, t):
    return np.exp(-(np.subtract.outer(s, t) ** 2) / 2)


def calls(work):
    events = []
    sys.setprofile(lambda *_: events.append(None))
    try:
        work()
    finally:
        sys.setprofile(None)
    return len(events)


def megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def fed(process, times, *data):
    for _ in range(times):
        process = process.update(*data)
    return process


def buffet():
    return AtomProcess("beta_process", a=Measure(stats.uniform()), c=1)


@pytest.mark.parametrize(
    ("prior", "data", "ask"),
    [
        (buffet, [[[0.1]]], lambda p: p.at(cuts=[0.5])),
        (lambda: PermutationProcess("cayley", lam=2, gamma=-1), [[[1, 0, 2]]], lambda p: p.at(3)),
        (lambda: PartitionProcess("dirichlet_process", a=stats.norm()), [[0.1]], lambda p: p.at(cuts=[0])),
        (lambda: TreeProcess("polya_tree", a=1, b=1), [[0.1]], lambda p: p.at(3)),
        (
            lambda: SubsetProcess(module_of("known_covariance"), m=0, Sigma=kernel, R=kernel),
            [[0, 1], [1, 2]],
            lambda p: p.at([0]),
        ),
    ],
)
def test_an_update_costs_the_same_however_many_came_before(prior, data, ask):
    few, many = fed(prior(), 10, *data), fed(prior(), 100, *data)
    assert calls(lambda: many.update(*data)) <= calls(lambda: few.update(*data))
    assert calls(lambda: ask(many)) <= 10 * calls(lambda: ask(few))


@pytest.mark.parametrize("noise", [0.1, 1e-5])
def test_repeated_sites_cost_no_more_than_distinct_ones(noise):
    sizes, sites = [], np.arange(10.0)

    def counting(s, t):
        sizes.append(len(s) * len(t))
        return kernel(s, t)

    readings = np.random.default_rng(0).normal(1, noise**0.5, (100, 10))
    process = SubsetProcess("gaussian_regression", m=0, Sigma=counting, noise=noise)
    for row in readings:
        process = process.update(sites, row)
    covariance = kernel(sites, sites) + noise / 100 * np.eye(10)
    wanted = kernel([2.5], sites) @ np.linalg.solve(covariance, readings.mean(0))
    assert process.moments([2.5])[0].theta == pytest.approx(wanted, rel=1e-10)
    assert sum(sizes) < 1000
    spread = stats.norm.logpdf(readings, readings.mean(0), noise**0.5).sum() + 5 * np.log(2 * np.pi * noise / 100)
    evidence = spread + stats.multivariate_normal.logpdf(readings.mean(0), cov=covariance)
    assert process.log_evidence == pytest.approx(evidence, rel=1e-10)


def test_atoms_need_no_table_of_observations_by_atoms():
    observations = [[k / 3000] for k in range(3000)]
    assert megabytes(lambda: buffet().update(observations).at(cuts=[0.5])) < 10


def test_moments_at_many_sites_are_computed_in_strips():
    process = SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=0.1).update(
        np.arange(200) / 9, np.ones(200)
    )
    asked = np.linspace(0, 20, 60_000)
    assert megabytes(lambda: process.moments(asked)) < 80
    np.testing.assert_allclose(process.moments(asked)[1].theta[::9999], process.at(asked[::9999]).variance().theta)
