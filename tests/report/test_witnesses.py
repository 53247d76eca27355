"""Each witness's script is run: mpmath, from the model's formulas, must find the two sides that the kernel found."""

import pytest
from report.inspection import check_script
from sympy import exp, gamma

import workbench
from workbench import Family, Model, Positive, Prefixes, Sample, Subsets, Unit, scalar
from workbench.report.witnesses.reading import witness_of

CASES = [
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
REFUTED = ["dirichlet_update_as_printed", "gaussian_process", "erratum_a1", "ergm_triangles", "erratum_a5"]


@pytest.mark.parametrize("name", [*REFUTED, *(f"cases/{name}" for name in CASES)])
def test_a_script_finds_the_kernels_two_sides(model, name):
    refuted = [obligation for obligation in workbench.check(model(name)) if obligation.verdict == "refuted"]
    assert refuted
    for obligation in refuted:
        check_script(obligation.theorem)


def test_names_that_python_uses_do_not_break_a_script():
    D, data = Subsets(), Sample()
    x, theta = D.vector("print", Positive), D.vector("lambda", Positive)
    a, b = scalar("mp", Positive), scalar("a b'); #\n", Positive)
    likelihood = Family(x, D.prod(theta[D.i] * exp(-theta[D.i] * x[D.i])))
    prior = Family(theta, D.prod(b**a * theta[D.i] ** (a - 1) * exp(-b * theta[D.i]) / gamma(a)))
    report = workbench.check(Model(likelihood, prior, {a: a + data.size}))
    check_script(report["update.conjugate"].theorem)


def test_an_integral_without_a_closed_form_is_shown_with_its_bounds():
    x = scalar("x", Unit)
    theorem = workbench.check(Family(x, exp(x**3 + x) / (1 + x**5)))["family.normalized"].theorem
    low, high = (float(end[1]) for end in witness_of(theorem).sides[0].exact[-1][3:])
    assert 1 < low < check_script(theorem) < high < 3


def test_a_script_looks_back_to_the_initial_value():
    D = Prefixes()
    x = D.vector("x", Positive, initial=3)
    report = workbench.check(Family(x, D.prod(exp(-x[D.i] * x[D.i - 1]))))
    assert float(check_script(report["family.normalized"].theorem)) == pytest.approx(1 / 3)
