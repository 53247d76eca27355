import numpy as np
import pandas as pd
import pytest
from models.zoo import ZOO, compiled, module_of
from scipy import stats

from workbench.codegen import module_source
from workbench.runtime import Measure, PartitionProcess, PrefixProcess, TreeProcess


def dirichlet(base, mass=1.0):
    return PartitionProcess(module_of("dirichlet"), a=Measure(base, mass))


def test_a_dirichlet_process_on_the_line():
    process = dirichlet(stats.norm(), 2).update([-1, 0, 0.5]).update([3], weights=[4])
    fine = process.at(cuts=[0, 1])
    np.testing.assert_allclose(fine.hyperparameters.a, 2 * np.diff(stats.norm.cdf([-9, 0, 1, 9])) + [1, 2, 4])
    np.testing.assert_allclose(fine.project([[0], [1, 2]]).hyperparameters.a, process.at(cuts=[0]).hyperparameters.a)
    assert process.at(cuts=[]).mean().theta == 1 and process.n == fine.n == 7
    assert process.at(cuts=[30]).variance().theta[1] == pytest.approx(2 * stats.norm.sf(30) / 90, rel=1e-9, abs=0)


def test_a_dirichlet_process_on_labels():
    process = dirichlet({"a": 1, "b": 2, "c": 1}).update(pd.Series(["a", "c", "new", "a"]))
    assert process.at(blocks=["a", {"b", "c"}, ...]).mean().theta.tolist() == [3 / 8, 4 / 8, 1 / 8]
    with pytest.raises(ValueError, match="leave out some observations"):
        process.at(blocks=["a", {"b", "c"}])
    with pytest.raises(ValueError, match="leave out some of the mass of a"):
        process.at(blocks=["a", ["c", "new"]])


def test_an_atom_at_a_cut_lies_to_its_right():
    process, wanted = dirichlet(stats.poisson(2)).update([1]), [np.exp(-2), 2 - np.exp(-2)]
    np.testing.assert_allclose(process.at(cuts=[1]).hyperparameters.a, wanted)
    np.testing.assert_allclose(process.at(blocks=[0, ...]).hyperparameters.a, wanted)


def test_a_block_without_base_measure():
    process = dirichlet({0: 2, 2: 6})
    marginal = process.at(blocks=[0, 1, 2])
    assert marginal.mean().theta.tolist() == [1 / 4, 0, 3 / 4]
    assert [end[1] for end in marginal.interval().theta] == [0, 0]
    np.testing.assert_allclose(marginal.sample(2000, rng=0).theta.mean(0), [1 / 4, 0, 3 / 4], atol=0.01)
    assert process.update([0]).at(blocks=[0, 1, 2]).log_evidence == pytest.approx(np.log(1 / 4))
    assert process.update([1]).at(blocks=[0, 1, 2]).log_evidence == -np.inf


@pytest.mark.parametrize("measure", [Measure(lambda t: t, 0.5), lambda low, high: (high - low) / 2])
def test_a_gamma_process_on_event_times(measure):
    process = PartitionProcess(module_of("gamma_poisson"), a=measure, b=1)
    found = process.update([0.5, 2, 2.5, 9]).update([]).update([1], marks=[3]).at(edges=[0, 2, 6])
    assert (found.hyperparameters.a.tolist(), found.hyperparameters.b) == ([5, 4], 4)
    with pytest.raises(ValueError, match="whole number"):
        process.update([1], marks=[0.5])


def test_save_and_load(tmp_path):
    prior = dirichlet({"a": 1, "b": 1})
    prior.update(["a", "a"]).update(["b"], weights=[0.5]).save(tmp_path / "draws")
    assert prior.load(tmp_path / "draws").at(blocks=["a", "b"]).hyperparameters.a.tolist() == [3, 1.5]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda p: p.update([1, np.nan]), r"x\[1\] is nan"),
        (lambda p: p.update(["a", None]), r"x\[1\] is None"),
        (lambda p: p.update([1], weights=[-1]), r"weights\[0\] is -1"),
        (lambda p: p.at(cuts=[1, 1]), "strictly increasing"),
        (lambda p: p.at(edges=[0, 1]), "leave out"),
        (lambda p: p.at(blocks=[1, [1, 2]]), "no label in two"),
        (lambda p: p.update(["a"]).at(cuts=[0]), "text has no place"),
        (lambda p: p.at(), "one of cuts"),
        (lambda p: PartitionProcess(module_of("dirichlet"), a=1), "a Measure, not a number"),
        (lambda p: PrefixProcess(module_of("dirichlet"), a=1), "lives on Partitions"),
        (lambda p: PartitionProcess(compiled(module_source(ZOO["dirichlet"]().spec)), a={}), "likelihood.projective"),
    ],
)
def test_misuse_is_named(attempt, message):
    with pytest.raises((TypeError, ValueError), match=message):
        attempt(dirichlet(stats.norm()))


def test_a_pattern_with_a_fixed_total():
    prior = PartitionProcess(module_of("multinomial"), a=Measure(stats.uniform(), 2), trials=3)
    assert prior.update([0.1, 0.1, 0.8]).at(cuts=[0.5]).hyperparameters.a.tolist() == [3, 2]
    with pytest.raises(ValueError, match="must be equal to 3"):
        prior.update([0.1, 0.8])


@pytest.mark.parametrize(
    ("base", "cuts", "masses"),
    [
        (stats.hypergeom(10, 5, 4), [1, 2.5], np.array([1, 30, 11]) / 42),
        (stats.binom(2, 0.5, loc=-1), [0], [1 / 4, 3 / 4]),
        (stats.rv_discrete(values=([0.5, 2], [0.3, 0.7])), [2], [0.3, 0.7]),
    ],
)
def test_a_discrete_base_is_cut_left_of_its_atoms(base, cuts, masses):
    found = PartitionProcess(module_of("dirichlet"), a=base).at(cuts=cuts)
    np.testing.assert_allclose(found.hyperparameters.a, masses)


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="SciPy before 1.16")
def test_scipy_s_newer_distributions():
    found = PartitionProcess(module_of("dirichlet"), a=stats.Binomial(n=3, p=0.5)).at(cuts=[1, 2.5])
    np.testing.assert_allclose(found.hyperparameters.a, [1 / 8, 6 / 8, 1 / 8])
    tree = TreeProcess(module_of("polya_tree"), a=1, b=1).about(stats.Normal())
    assert tree.update([0.1]).at(1).hyperparameters.b == [2]
