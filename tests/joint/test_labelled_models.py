"""Joint models with model-labelled claims: no verdict is wrong, and only the listed claims stay open."""

import ast
import json
from pathlib import Path

import pytest

from workbench import check
from workbench.kernel.certificates import certify, replay

pytestmark = pytest.mark.slow
MODELS = Path(__file__).parents[1] / "models"
PATHS = sorted([*(MODELS / "joint").glob("*.py"), *(MODELS / "published").glob("*.py")])
OPEN = {
    "gaussian_sequences": {"claim.last_variance", "claim.decay"},
    "generalized_gamma_partition": {"joint.normalized"},
    "popular_nodes": {"claim.edges"},
}
REPLAYED = {"pitman_yor_species", "probit_augmentation", "dirichlet_moments", "unnormalized_child", "topics"}
REPLAYED |= {"sparse_means", "ended_follow_up"}


def labels(path):
    assignments = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.Assign)]
    return next(ast.literal_eval(node.value) for node in assignments if getattr(node.targets[0], "id", "") == "expect")


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_verdicts_agree_with_the_labels(path):
    report = check(path)
    for claim, holds in labels(path).items():
        allowed = ["proved" if holds else "refuted", *["unknown"] * (claim in OPEN.get(path.stem, ()))]
        assert report[claim].verdict in allowed, (claim, report[claim].reason)
    assert not [each.id for each in report if each.opinion and each.opinion.objection]
    for theorem in (each.theorem for each in report if each.theorem and path.stem in REPLAYED):
        again = replay(json.loads(json.dumps(certify(theorem, path.stem))))
        assert (again.statement, again.finding) == (theorem.statement, theorem.finding)
