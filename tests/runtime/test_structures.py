import numpy as np
import pytest
from models.zoo import module_of
from scipy import stats

from workbench.runtime import GraphProcess, PermutationProcess, Posterior, TreeProcess

TRIANGLE, EDGE = 1 - np.eye(3), [[0, 1], [1, 0]]


@pytest.fixture
def tree():
    def weight(nodes):
        return np.floor(np.log2(nodes) + 1) ** 2

    return TreeProcess(module_of("polya_tree"), a=weight, b=weight)


def test_a_tree_at_a_depth_chosen_afterwards(tree):
    process = tree.about(stats.norm()).update([-1, 0, 0.1, 40]).update([-0.1], weights=[2])
    found = process.at(2).hyperparameters
    assert (found.a.tolist(), found.b.tolist()) == ([1 + 3, 4 + 1, 4 + 2], [1 + 3, 4 + 2, 4 + 1])
    assert np.array_equal(process.at(9).project(3).hyperparameters, found)


@pytest.mark.parametrize("depth", [1, 10])
def test_a_tree_counts_as_a_histogram_does(depth):
    values = np.random.default_rng(0).random(5000)
    found = TreeProcess(module_of("polya_tree"), a=1, b=1).update(values).at(depth).hyperparameters
    counts = np.concatenate([np.histogram(values, 2**level, (0, 1))[0] for level in range(1, depth + 1)])
    assert np.array_equal(np.transpose(found).ravel(), 1 + counts)


def test_a_tree_refuses_what_it_cannot_place(tree, tmp_path):
    with pytest.raises(ValueError, match=r"x\[1\] is 1.5, but must be in"):
        tree.update([1, 1.5])
    with pytest.raises(ValueError, match="depth is 25"):
        tree.at(25)
    tree.about(stats.norm()).update([0]).save(tmp_path / "draws")
    with pytest.raises(ValueError, match="was saved about"):
        tree.about(stats.norm(1)).load(tmp_path / "draws")


def test_graphs_of_different_orders():
    shared = GraphProcess(module_of("random_graph"), a=1, b=1).update([TRIANGLE, EDGE, np.zeros((4, 4))])
    assert shared.at(10).hyperparameters == (5, 7) and shared.at(10).project(4).size == 6
    apart = GraphProcess(module_of("graph_by_pairs"), a=lambda u, v: 10 * v + u, b=1).update([TRIANGLE, EDGE])
    assert apart.at(4).hyperparameters.a.tolist() == [12, 21, 22, 30, 31, 32]
    assert apart.log_evidence == pytest.approx(np.log(10 / 12 * 20 / 21 * 21 / 22))


def test_known_weights_of_vertices():
    module = module_of("weighted_multigraph")
    assert GraphProcess(module, a=1, b=1, w=lambda v: v + 1).update([TRIANGLE]).at(2).hyperparameters == (
        4,
        1 + 2 + 3 + 12,
    )
    assert Posterior(module, a=1, b=1, w=[1, 2, 3]).project(2).update([[5]]).hyperparameters == (6, 3)


def test_what_is_no_graph_is_refused():
    with pytest.raises(ValueError, match=r"graphs\[1\]\[0, 1\] is 1.0, but must be equal to its mirror"):
        GraphProcess(module_of("random_graph"), a=1, b=1).update([EDGE, [[0, 1], [0, 0]]])
    with pytest.raises(ValueError, match="no graph has 4 pairs"):
        Posterior(module_of("random_graph"), a=1, b=1).update([[1, 0, 0, 1]])


def test_rankings_count_their_inversions():
    process = PermutationProcess(module_of("ranking_by_insertion"), a=1, b=1).about(ordering=list("cadb"))
    assert process.update(orderings=[list("cadb"), list("acdb"), list("bdac")]).at(4).hyperparameters == (8, 12)
    assert module_of("ranking_by_insertion").project_data([[3, 0, 2, 1]], 3).tolist() == [[2, 0, 1]]
    with pytest.raises(ValueError, match=r"x\[1\] is not a permutation"):
        module_of("ranking_by_insertion").update([[0, 1], [1, 1]], a=1, b=1)
