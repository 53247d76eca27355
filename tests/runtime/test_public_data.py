"""Reference results on public data sets, which are not part of the repository."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from models.zoo import module_of
from scipy import stats

from workbench.runtime import Measure, PartitionProcess, PermutationProcess, PrefixProcess, SubsetProcess

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not beside the checkout")


def ballots(name):
    lines = [line.split(":") for line in (DATA / name).read_text().splitlines() if not line.startswith("#")]
    return [[int(item) for item in order.split(",")] for _, order in lines], [int(count) for count, _ in lines]


@pytest.mark.parametrize(
    ("name", "moved", "evidence"),
    [
        ("00009-00000001.soc", [55, 78, 95, 102, 132, 114, 113, 146], -1844.2994994),
        ("00024-00000001.soc", [352, 489, 519], -2507.4998106),
    ],
)
def test_rankings(name, moved, evidence):
    (rows, counts), size = ballots(name), len(moved) + 1
    prior = PermutationProcess(module_of("cayley"), lam=2, gamma=-1)
    about = prior.about(ordering=range(1, size + 1))
    for process in (prior.update(np.repeat(rows, counts, 0) - 1), about.update(orderings=rows, weights=counts)):
        assert (-1 - process.at(size).hyperparameters.gamma).tolist() == moved
        assert process.log_evidence == pytest.approx(evidence, abs=1e-7)


def test_partial_ballots_are_refused():
    rows, counts = ballots("00028-00000001.soi")
    process = PermutationProcess(module_of("cayley"), lam=2, gamma=-1).about(ordering=range(1, 6))
    with pytest.raises(ValueError, match=r"orderings\[0\] is a partial ranking"):
        process.update(orderings=rows, weights=counts)


def test_galaxies():
    process = PartitionProcess(module_of("dirichlet"), a=Measure(stats.norm(20000, 5000), 2))
    found = process.update(pd.read_csv(DATA / "galaxies.csv").dat).at(cuts=[15000, 20000, 25000])
    np.testing.assert_allclose(found.hyperparameters.a, [7.3173105, 24.6826895, 45.6826895, 6.3173105], atol=1e-7)


def test_motorcycle():
    def kernel(s, t):
        return 2000 * np.exp(-(np.subtract.outer(s, t) ** 2) / 50)

    table = pd.read_csv(DATA / "mcycle.csv")
    process = SubsetProcess(module_of("noisy_process"), m=0, Sigma=kernel, noise=500).update(table.times, table.accel)
    found = process.at([20, 30])
    np.testing.assert_allclose(found.mean().theta, [-114.7712949, 30.8422108], atol=1e-7)
    np.testing.assert_allclose(np.sqrt(found.variance().theta), [5.6973222, 6.6393994], atol=1e-7)
    assert found.log_evidence == pytest.approx(-621.2033967, abs=1e-7)


def test_coal():
    process = PartitionProcess(module_of("gamma_poisson"), a=Measure(lambda year: year), b=1)
    found = process.update(pd.read_csv(DATA / "coal.csv").date).at(edges=[1851, 1891, 1963])
    assert (found.hyperparameters.a - [40, 72]).tolist() == [125, 66]


def test_remission_times():
    table = pd.read_csv(DATA / "gehan.csv").query("treat == '6-MP'")
    lives = [[1] * (weeks - 1) + [1 - seen] for weeks, seen in zip(table.time, table.cens, strict=True)]
    process = PrefixProcess(module_of("censored_lives"), a=1e-12, b=1e-9, watched=1).update(lives)
    survival = np.cumprod(1 - process.at(23).mean().h)[[5, 6, 9, 12, 15, 21, 22]]
    np.testing.assert_allclose(survival, [0.8571, 0.8067, 0.7529, 0.6902, 0.6275, 0.5378, 0.4482], atol=1e-4)
