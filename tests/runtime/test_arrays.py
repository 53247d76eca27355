"""What NumPy would silently change in a user's values."""

import numpy as np
import pytest
from models.zoo import module_of
from scipy import stats

from workbench.runtime import GraphProcess, PartitionProcess, Posterior, PrefixProcess
from workbench.runtime.kept_data import floats, points
from workbench.runtime.modules import load_module

MASKED = np.ma.array([1.0, 2, 3], mask=[0, 1, 0])


def dirichlet(base):
    return PartitionProcess(module_of("dirichlet"), a=base)


@pytest.mark.parametrize(
    "use",
    [
        lambda: dirichlet(stats.norm()).update(MASKED),
        lambda: dirichlet(stats.norm()).update([1, 2, 3], weights=MASKED),
        lambda: dirichlet(stats.norm()).at(cuts=MASKED),
        lambda: PartitionProcess("gamma_poisson", a=stats.norm(), b=1).update([1, 2, 3], marks=MASKED),
        lambda: Posterior("gaussian_sequence", m=0, v=1, size=3).update(MASKED[None]),
        lambda: Posterior(module_of("poisson_exposure"), a=1, b=1, exposure=MASKED).update([1, 2, 3]),
    ],
)
def test_a_masked_entry_is_missing(use):
    with pytest.raises(ValueError, match="unmasked|is nan|increasing"):
        use()


def test_a_process_leaves_a_masked_entry_out():
    found = PrefixProcess("gaussian_sequence", m=0, v=1).update(MASKED[None]).at(3).mean().theta
    assert found.tolist() == (MASKED / 2).filled(0).tolist()


def test_labels_are_not_rounded_or_made_text():
    large = 2**60 + 1
    for given in (np.array([large, large + 2, 5], object), np.array([large, large + 2, 5], np.uint64)):
        assert dirichlet({0: 1}).update(given).at(blocks=[large, ...]).hyperparameters.a.tolist() == [1, 3]
    for given in ([2**63 + 1, 5], [large, 0.5]):
        with pytest.raises(ValueError, match="not all 64-bit integers"):
            dirichlet({0: 1}).update(given)
    with pytest.raises(ValueError, match=r"labels\[0\] is 1, but must be text"):
        dirichlet({1: 2, "a": 1}).at(blocks=[1, ...])


@pytest.mark.parametrize("shift", [0.1, 0.3])
def test_a_shifted_lattice(shift):
    process, atoms = dirichlet(stats.poisson(3, loc=shift)), np.arange(7) + shift
    wanted = np.r_[stats.poisson(3).pmf(range(6)), stats.poisson(3).sf(5)]
    np.testing.assert_allclose(process.at(cuts=atoms[1:]).hyperparameters.a, wanted)
    np.testing.assert_allclose(process.at(blocks=[*atoms[:-1], ...]).hyperparameters.a, wanted)


def test_narrow_numbers_as_sizes_and_levels():
    assert GraphProcess("erdos_renyi", a=1, b=1).at(np.uint8(20)).size == 190
    assert PrefixProcess("gaussian_sequence", m=0, v=1).at(np.uint8(255)).size == 255
    upper = Posterior("poisson_gamma", a=1, b=1).interval(np.float32(1 - 2**-24))[0][1]
    assert upper == pytest.approx(25 * np.log(2))


def test_a_list_of_masked_rows_keeps_its_masks():
    rows = list(np.ma.array([[1.0, 2.0], [3.0, 4.0]], mask=[[0, 0], [0, 1]]))
    assert np.isnan(floats("x", rows)).tolist() == [[False, False], [False, True]]
    with pytest.raises(ValueError, match=r"x\[1, 1\] is nan, but must be a finite number"):
        points("x", rows)
    with pytest.raises(ValueError, match=r"x\[1, 1\] is nan"):
        load_module("gamma_poisson").update(rows, a=1, b=1)
