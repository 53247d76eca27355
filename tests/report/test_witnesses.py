"""Each witness's script is run: mpmath, from the model's formulas, must find the two sides that the kernel found."""

import re

import mpmath
import pytest
from sympy import exp, gamma

import workbench
from workbench import Family, Model, Positive, Prefixes, Sample, Subsets, scalar
from workbench.language.loading import BUNDLED, model_files
from workbench.report.witnesses.reading import witness_of
from workbench.report.witnesses.script import script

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
REFUTED = [path.stem for path in model_files(BUNDLED) if re.search("^refutes", path.read_text(), re.MULTILINE)]


def run(source):
    namespace = {}
    with mpmath.workdps(15):
        exec(source, namespace)
    return namespace["left"], namespace["right"]


def check_script(witness, capsys):
    source = script(witness.theorem)
    assert "workbench" not in source
    left, right = run(source)
    printed = capsys.readouterr().out.splitlines()
    assert left != right
    assert len(printed) >= 2
    if witness.last.rule == "infinite":
        partial = [float(line.split()[-1]) for line in printed]
        assert partial[2] - partial[1] > 0.9 * (partial[1] - partial[0]) > 0
    elif all(side.decimal for side in witness.sides):
        with mpmath.workdps(60):
            first, second = (mpmath.mpf(side.decimal) for side in witness.sides)
            assert abs((left - right) / (first - second) - 1) < (0.05 if abs(first - second) > 1e-9 * first else 0.5)
            assert abs(left - first) <= 0.02 * abs(first) + 1e-12 * abs(second)


@pytest.mark.parametrize("name", [*REFUTED, *(f"cases/{name}" for name in CASES)])
def test_a_script_finds_the_kernels_two_sides(model, name, capsys):
    refuted = [obligation for obligation in workbench.check(model(name)) if obligation.verdict == "refuted"]
    assert refuted
    for obligation in refuted:
        witness = witness_of(obligation.theorem)
        if witness and script(witness.theorem):
            check_script(witness, capsys)
        else:
            assert obligation.reason or witness.sides, "a refutation shows nothing"
            assert not name.startswith("cases/") or obligation.id.split(".")[0] not in ("family", "prior", "update")


def test_names_that_python_uses_do_not_break_a_script(capsys):
    D, data = Subsets(), Sample()
    x, theta = D.vector("print", Positive), D.vector("lambda", Positive)
    a, b = scalar("mp", Positive), scalar("a b'); #\n", Positive)
    likelihood = Family(x, D.prod(theta[D.i] * exp(-theta[D.i] * x[D.i])))
    prior = Family(theta, D.prod(b**a * theta[D.i] ** (a - 1) * exp(-b * theta[D.i]) / gamma(a)))
    report = workbench.check(Model(likelihood, prior, {a: a + data.size}))
    check_script(witness_of(report["update.conjugate"].theorem), capsys)


def test_a_script_looks_back_to_the_initial_value(capsys):
    D = Prefixes()
    x = D.vector("x", Positive, initial=3)
    report = workbench.check(Family(x, D.prod(exp(-x[D.i] * x[D.i - 1]))))
    witness = witness_of(report["family.normalized"].theorem)
    assert float(run(script(witness.theorem))[0]) == pytest.approx(1 / 3)
