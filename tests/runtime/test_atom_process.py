import numpy as np
import pytest
from scipy import stats

from workbench.runtime import AtomProcess, Measure, PartitionProcess, Posterior


@pytest.fixture
def buffet():
    return AtomProcess("beta_process", a=Measure(stats.uniform(), 4), c=2)


def test_atoms_at_a_partition_chosen_afterwards(buffet):
    process = buffet.update([[0.7, 0.1], [0.7]]).update([]).update([{0.9: 1, 0.3: 0}, []], weights=[2, 1])
    found = process.at(cuts=[0.25, 1])
    assert (process.n, process.atoms.tolist(), found.blocks.tolist()) == (5, [0.1, 0.7, 0.9], [0, 1, 1])
    np.testing.assert_allclose(np.exp(found.log_predictive(1)), np.array([1, 2, 2]) / 7)
    np.testing.assert_allclose(found.new_atoms(), np.array([1, 3, 0]) * 2 / 7, atol=1e-300)
    np.testing.assert_allclose(buffet.at(cuts=[]).new_atoms(2), 4 + 4 * 2 / 3)


def test_labelled_atoms_are_saved(tmp_path):
    prior = AtomProcess("beta_process", a=lambda block: 1.0, c=1)
    prior.update([["rice", "dal"], {"dal"}]).update([["naan bread"]]).save(tmp_path / "dishes")
    process = prior.load(tmp_path / "dishes")
    assert process.atoms.tolist() == ["dal", "naan bread", "rice"]
    np.testing.assert_allclose(process.at(blocks=[...]).mean(), [2 / 4, 1 / 4, 1 / 4])


def test_what_is_refused(buffet):
    for observations, message in [([[0.5, 0.5]], "must be at most 1"), ([0.5], "collection"), ([[np.nan]], "finite")]:
        with pytest.raises(ValueError, match=message):
            buffet.update(observations)
    with pytest.raises(ValueError, match="must be at most 1"):
        buffet.update([[0.5]]).update([[0.2], [0.5, 0.5]])
    with pytest.raises(ValueError, match="all numbers, or all text"):
        buffet.update([[0.5]]).update([["dal"]])
    with pytest.raises(ValueError, match="leave out the atom 0.5"):
        buffet.update([[0.5]]).at(edges=[0, 0.5])
    for other in (Posterior, PartitionProcess):
        with pytest.raises(ValueError, match="use an AtomProcess"):
            other("beta_process", a=[1], c=1)
    with pytest.raises(ValueError, match="no Levy density"):
        AtomProcess("dirichlet_process", a=Measure(stats.norm()))
