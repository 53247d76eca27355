"""Stating joint models: bad ones are refused with their line and cause, and hashes ignore how indices are named."""

import json
import subprocess
import sys

import pytest
from sympy import Rational, digamma, exp, log

from workbench import (
    Exchangeable,
    Expectation,
    Family,
    Gamma,
    Joint,
    Marginal,
    Mixture,
    Model,
    ModelError,
    MultivariateNormal,
    Plate,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Subsets,
    check,
    derive,
    load,
    scalar,
)
from workbench.syntax.joint.model import JointSpec

HEAD = """from sympy import *
from workbench import *
N, K, T = Plate("N"), Plate("K"), Plate("T", ordered=True)
n, k, t = N.i, K.i, T.i
x, mu, z, y = N.vector("x", Real), K.vector("mu", Real), N.vector("z", K), T.vector("y", Real)
a, b = scalar("a", Positive), scalar("b", Positive)
"""
OF_X = "Family(x, N.prod(exp(-x[n] ** 2)))"


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("Joint(Family(a, b * exp(-a * b)), Family(b, a * exp(-a * b)))", "form a cycle"),
        ("Joint(Family(a, exp(-a)), Family(a, exp(-a)))", "a is drawn twice"),
        ("Joint(Family(x, N.prod(exp(-mu[n] * x[n]))))", "a subscript of mu is an element of N, where one of K"),
        ("Joint(Family(x, exp(-x[n] ** 2)))", "the index of N is free"),
        ("Joint(Family(a, exp(-a)), observed=[x])", "x is observed, but no family draws it"),
        ("Joint(Family(y, T.prod(exp(y[t - 1] - y[t]))))", "out of range where T has size 1"),
        ("Joint(Family(x, N.prod(exp(-n * x[n]))))", "that plate has no order"),
        ("Joint(Family(x, N.prod(exp(-x[n]), start=2)))", "that plate has no order"),
        ("Joint(Family(z, N.prod(KroneckerDelta(z[n], 1))))", "has no order"),
        ("Joint(Family(x, exp(x)))", "x needs subscripts"),
        (f"Joint({OF_X}, claims={{'c': Conditional(x, lambda r: x[n])}})", "the index of N is free"),
        (f"Joint({OF_X}, claims={{'c': Marginal([x], N.sum(x[n]))}})", "uses x, which is integrated out"),
        (f"Joint({OF_X}, claims={{'c': Conditional(a, a)}})", "a, which no family draws"),
        ("Mixture('poisson_gamma', 'poisson_gamma')", "a law on SetPartitions"),
    ],
)
def test_a_bad_model_is_refused(tmp_path, model, cause):
    path = tmp_path / "bad.py"
    path.write_text(f"{HEAD}model = {model}\n")
    with pytest.raises(ModelError) as error:
        load(path)
    assert str(error.value).startswith(f"{path}:7: ") and cause in str(error.value)


def test_the_hash_ignores_the_names_of_indices():
    N = Plate("N")
    x = N.vector("x", Positive)
    first, second = (Joint(Family(x, N.prod(body))).spec for body in (exp(-x[N.i]), lambda r: exp(-x[r])))
    assert first.digest == second.digest != Joint(Family(x, N.prod(2 * exp(-2 * x[N.i])))).spec.digest
    assert JointSpec.from_json(json.loads(json.dumps(first.to_json()))) == first


def test_an_ordinary_model_loads_no_joint_prover():
    script = "import sys, workbench; workbench.check('poisson_gamma'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "workbench.prover.search" in loaded
    assert not [name for name in loaded if name.startswith(("workbench.rules.joint", "workbench.language.joint"))]


def test_a_family_may_have_claims():

    D, a = Prefixes(), scalar("a", Positive)
    x = D.vector("x", Positive)
    claims = {
        "total": Expectation(D.sum(x[D.i]), D.size * a / 2),
        "log": Expectation(log(x[1]), digamma(a) - log(2)),
        "wrong": Expectation(x[1], a + Rational(1, 2)),
        "order": Exchangeable(x),
    }
    report = check(Family(x, Gamma(x, a, rate=2), claims=claims))
    assert [report[f"claim.{key}"].verdict for key in claims] == ["proved", "proved", "refuted", "proved"]


def test_a_multivariate_predictive_is_proved():

    D = Subsets()
    x, mu, m = (D.vector(name, Real) for name in ("x", "mu", "m"))
    Sigma, k = D.matrix("Sigma", PositiveDefinite), scalar("k", Positive)
    claims = {
        "predictive": Marginal([mu], MultivariateNormal(x, m, covariance=(1 + 1 / k) * Sigma)),
        "plug_in": Marginal([mu], MultivariateNormal(x, m, covariance=Sigma)),
    }
    likelihood = Family(x, MultivariateNormal(x, mu, covariance=Sigma))
    report = check(Model(likelihood, Family(mu, MultivariateNormal(mu, m, covariance=Sigma / k)), claims=claims))
    assert (report["claim.predictive"].verdict, report["claim.plug_in"].verdict) == ("proved", "refuted")


def test_a_mixture_has_a_seating_rule_and_a_mean_number_of_blocks():
    found = derive(Mixture("pitman_yor", "poisson_gamma"))
    assert found.steps["rate"].law.name == "gamma" and found.steps["z"].without == ("rate",)
    assert found.collapsible() == (("rate",),) and found.partition_law("z").mean_theorem.verdict == "proved"
