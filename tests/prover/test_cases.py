import runpy
from pathlib import Path

import pytest
from report.inspection import scripts_of
from verdicts import assert_decided

from workbench import ModelError, check

MODELS = Path(__file__).parents[1] / "models"
CASES = sorted([*MODELS.glob("cases/*.py"), *MODELS.glob("proofs/*.py")])  # all model-labelled
WITH_SCRIPTS = [  # whose counterexamples are recomputed by their scripts too
    "binary_sum_leaks",
    "cayley_distance_over_size",
    "cayley_first_item_counted",
    "empty_product_start_three",
    "gain_in_wrong_order",
    "gamma_poisson_exponent_slip",
    "gamma_shape_by_continuation",
    "gaussian_by_precision_matrix",
    "geometric_closed_endpoint",
    "logistic_normal_features",
    "rounded_gaussian_constant",
    "scalar_named_i",
    "signed_mixture_negative_late",
    "sparse_beta_leaves_unit_interval",
    "uniform_pareto_support_ignored",
    "wrong_past_position_thousand",
]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    try:
        case = runpy.run_path(str(path))
    except ModelError:
        assert "refusing the" in path.read_text(encoding="utf-8").lower()
        return
    assert_decided(case["model"], case["expect"])
    assert path.stem not in WITH_SCRIPTS or scripts_of(check(case["model"]))
    if case.get("reference", case["model"]) is not case["model"]:
        assert_decided(case["reference"], {"update.conjugate": True})
