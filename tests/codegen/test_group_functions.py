"""The audit of the functions for groups can fail, and the runtime then takes the groups in turn."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import special

from workbench.codegen import source
from workbench.codegen.verify.module_audit import faults, loaded
from workbench.language.loading import load
from workbench.runtime import Posterior, load_module
from workbench.theory.derivation import derive


@pytest.mark.parametrize(
    ("right", "wrong", "function"),
    [
        ("scipy.special.digamma(values)", "np.log(values)", "group_gradient"),
        (
            "return rows.n * values\n    if rows.weights is not None:\n        values = np",
            "return rows.n * values\n    if False:\n        values = np",
            "group_update",
        ),
        (
            "found.append(np.array(answer).reshape(shape))",
            "found.append(answer[::-1][[0] * count, 0])",
            "group_summary",
        ),
    ],
)
def test_a_planted_fault_is_found(right, wrong, function):
    text = source("poisson_gamma")
    assert right in text
    assert function in faults(derive(load("poisson_gamma")).spec, text.replace(right, wrong))


def test_a_module_without_them_gives_the_same_groups():
    older = loaded(source("poisson_gamma"))
    del older.group_update, older.group_summary, older.group_sample, older.group_log_predictive
    both = [Posterior(m, a=2, b=1).update([0, 1, 9, 14], by=[0, 0, 1, 2]).fit() for m in (older, "poisson_gamma")]
    for question in (lambda g: g.hyperparameters, lambda g: g.log_predictive([3]), lambda g: g.best()["loss"]):
        np.testing.assert_allclose(*map(question, both), rtol=1e-6)


def test_a_gradient_that_cancels_in_floats():
    module, count = load_module("poisson_gamma"), 1e12
    table = module.group_statistic(np.array([count]), np.array([0]), 1)
    slopes = module.group_gradient(table, a=1e3, b=1e-9)
    assert slopes.a == pytest.approx(special.digamma(1e3 + count) - special.digamma(1e3) - np.log1p(1e9), abs=1e-8)
    assert slopes.b == pytest.approx(float((1000 / Fraction(1e-9) - 10**12) / (1 + Fraction(1e-9))), abs=1e-8)
