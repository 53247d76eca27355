import numpy as np
import pytest
from models.zoo import module_of

from workbench.runtime import PermutationProcess, PrefixProcess


@pytest.fixture
def cayley():
    return PermutationProcess(module_of("cayley"), lam=2, gamma=-1)


def moved(process, size):
    """How often each item from the second on did not open a cycle."""
    return (-1 - process.at(size).hyperparameters.gamma).tolist()


def test_sequences_of_different_lengths():
    process = PrefixProcess(module_of("gaussian_sequence"), m=0, v=lambda j: 1 / j).update([[2, 3], [4], [0, 6, 4]])
    np.testing.assert_allclose(process.at(4).mean().theta, [6 / 4, 9 / 4, 4 / 4, 0])
    np.testing.assert_allclose(process.moments(2)[1].theta, [1 / 4, 1 / 4])
    same = PrefixProcess(module_of("gaussian_process"), m=0, Sigma=lambda j, k: np.equal.outer(j, k) / k)
    assert same.update([[2, 3], [4], [0, 6, 4]]).log_evidence == pytest.approx(process.log_evidence)


def test_known_variables_come_with_each_sequence():
    process = PrefixProcess(module_of("censored_lives"), a=1, b=1)
    process = process.update([[1, 0], [1], [1, 1, 1]], watched=[[1, 1], [1], [1, 0, 0]], weights=[1, 2, 1])
    found = process.at(4).hyperparameters
    assert (found.a.tolist(), found.b.tolist()) == ([1, 2, 1, 1], [5, 1, 1, 1])
    assert process.log_evidence == pytest.approx(np.log(1 / 5 * 1 / 2))
    with pytest.raises(ValueError, match=r"watched\[2, 1\] is 2"):
        process.update([[1, 1], [1], [1, 1]], watched=[[1, 1], [1], [1, 2]])


def test_chains_of_different_lengths():
    process = PrefixProcess(module_of("switching_chain"), a=1, b=1).update([[0, 1, 0], [1, 1]], weights=[1, 3])
    assert process.at(9).hyperparameters == (3, 4)
    assert process.at(9).sample_predictive(2, rng=0).shape == (2, 1, 9)


def test_permutations_of_different_lengths(cayley):
    process = cayley.update([[1, 0], [2, 0, 3, 1], [0, 1, 2]])
    assert moved(process, 5) == [2, 1, 1, 0]
    assert process.at(5).hyperparameters.lam.tolist() == [5, 5, 4, 3, 2]
    assert "5 independent coordinates" in process.at(5)._repr_mimebundle_()["text/plain"]
    assert process.at(2).hyperparameters.lam == 5
    # A uniform prior on each chance of opening a cycle; a moved item j has j - 1 places.
    assert process.log_evidence == pytest.approx(np.log(1 / 12 * (1 / 6 / 2) * (1 / 2 / 3)))
    assert process.at(5).sample(3, rng=0).theta.shape == (3, 4)


def test_a_ranking_equal_to_its_centre_moves_nothing(cayley):
    ordering, ranking = [1, 2, 0], [2, 0, 1]  # the same preference
    for process in (cayley.about(ordering=ordering), cayley.about(ranking=ranking)):
        assert moved(process.update(orderings=[ordering]), 3) == [0, 0]
        assert moved(process.update(rankings=[ranking]).update(rankings=[[3, 1, 2]]), 3) == [0, 0]
        assert moved(process.update(rankings=[ordering]), 3) == [1, 1]


def test_coordinates_follow_the_centre(cayley):
    process = cayley.about(ordering=["c", "a", "b"])
    assert moved(process.update(orderings=[["a", "c", "b"]], weights=[5]), 3) == [5, 0]
    assert moved(process.update(rankings=[[3, 2, 1]]), 3) == [0, 1]


def test_saved_rankings_keep_their_centre(cayley, tmp_path):
    process = cayley.about(ordering=[3, 1, 2])
    process.update(orderings=[[1, 3, 2]]).save(tmp_path / "votes")
    assert moved(process.load(tmp_path / "votes"), 3) == [1, 0]
    with pytest.raises(ValueError, match=r"saved about \[3, 1, 2\]"):
        cayley.about(ordering=[1, 2, 3]).load(tmp_path / "votes")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"orderings": [[1, 2, 3], [3]]}, r"orderings\[1\] is a partial ranking"),
        ({"rankings": [[1, 2, 3], [1, np.nan, np.nan]]}, r"rankings\[1\] is a partial ranking"),
        ({"rankings": [[1, 2, 3], [1, 1, 3]]}, r"rankings\[1\] is not a full ranking"),
        ({"orderings": [[1, 2, 4]]}, r"orderings\[0, 2\] is 4"),
        ({}, "give one of"),
    ],
)
def test_bad_rankings_are_named(cayley, given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cayley.about(ordering=[1, 2, 3]).update(**given)


def test_a_bad_row_among_other_lengths_is_named(cayley):
    with pytest.raises(ValueError, match=r"x\[2\] is not a permutation"):
        cayley.update([[0, 1], [0, 1, 2], [1, 1]])
