"""Declaring arrays, and refusing those whose sides do not fit."""

from dataclasses import replace

import pytest
from sympy import exp

from workbench import (
    Binary,
    Dimension,
    Family,
    Gamma,
    Joint,
    MatrixNormal,
    Model,
    ModelError,
    MultivariateNormal,
    Normal,
    Partitions,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    check,
    dot,
    load,
    scalar,
    trace,
)
from workbench.kernel.claims.masses import Induction
from workbench.kernel.failures import Unable
from workbench.kernel.theorems import run
from workbench.report.summary import summary
from workbench.rules.arrays.thin_models import FailsWhenThin
from workbench.syntax import terms as t
from workbench.syntax.spec import Law, Spec
from workbench.syntax.validation import validate

D, P = Subsets(), Dimension("p")
B, M = P.matrix("B", Real, columns=D), P.matrix("M", Real, columns=D)
V, S = P.matrix("V", PositiveDefinite), D.matrix("S", PositiveDefinite)
x, y = P.vector("x", Real), D.vector("y", Real)
FAMILY = Family(B, MatrixNormal(B, M, row_covariance=V, column_covariance=S))
LIKELIHOOD = Family(y, MultivariateNormal(y, B.T * x, covariance=S))
ARRAY = ("array", "B")


def of_one(variable):
    return Family(variable, exp(-trace(variable.T * variable)))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Family(y, exp(-dot(y, x))), "sizes in dot do not fit: it has a D.size by 1 matrix and a p by 1"),
        (lambda: MatrixNormal(B, M, row_covariance=S, column_covariance=V), "B is p by size"),
        (lambda: of_one(P.matrix("W", PositiveDefinite, columns=D)), "if square, PositiveDefinite"),
        (lambda: of_one(P.matrix("W", Binary, columns=D)), "a matrix is Real"),
        (lambda: of_one(P.vector("w", Positive)), "a vector is Real"),
        (lambda: of_one(D.matrix("W", Real, columns=3)), "columns run over an index system or a Dimension"),
        (lambda: of_one(D.matrix("W", Real, columns=Subsets())), "use a Dimension for a second size"),
        (lambda: of_one(Partitions().matrix("W", Real, columns=P)), "merge of blocks"),
        (lambda: B[D.i, D.i], "B takes no subscripts"),
        (lambda: Normal(x, 0, variance=1), "have no index"),
        (lambda: Family((P.size, B), exp(-trace(B.T * B))), "neither drawn nor updated"),
        (lambda: Model(LIKELIHOOD, FAMILY, update={M: M.T}), "wrong shape"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(build, message):
    with pytest.raises(ModelError, match=message):
        build()


def test_a_joint_model_has_no_dimension():
    rate = scalar("rate", Positive)
    with pytest.raises(ModelError, match="Dimension"):
        Joint(Family(rate, Gamma(rate, 1, rate=1)), Family(x, MultivariateNormal(x, 0, covariance=V)))


@pytest.mark.parametrize(
    "formula",
    [
        t.trace(ARRAY),
        t.det(ARRAY),
        t.trace(t.inverse(ARRAY)),
        t.trace(t.mul(ARRAY, ARRAY)),
        t.trace(t.mul(t.transpose(ARRAY), t.add(ARRAY, t.transpose(ARRAY)))),
        t.trace(t.add(("array", "V"), t.EYE)),
        t.trace(t.matrix("V")),
        t.trace(("array", "S")),
        t.trace(("identity", t.num(3))),
        ("multigamma_of", t.ONE, t.add(t.var("p"), t.ONE)),
        t.mul(t.transpose(ARRAY), ARRAY),
    ],
)
def test_a_certificate_cannot_bring_a_formula_whose_sides_do_not_fit(formula):
    """SymPy refuses most of these itself, and a replay has no SymPy."""
    with pytest.raises(ModelError):
        validate(replace(FAMILY.spec, laws={"family": Law(("B",), formula)}))


def test_a_model_with_arrays_survives_json_and_others_store_no_axes():
    assert Spec.from_json(FAMILY.spec.to_json()) == FAMILY.spec
    assert "axes" not in str(load("normal_inverse_wishart").spec.to_json())


def test_a_rule_for_plain_coordinates_is_refused():
    with pytest.raises(Unable, match="no rule for a model with a real matrix"):
        run(FAMILY.spec, "family.normalized", Induction(step="delete"), [])


def test_a_dimension_is_not_projected_in_a_witness():
    """With a precision on the dimension, deleting a place on that axis would refute a true claim."""
    wrong = check(Family(B, MatrixNormal(B, M, row_covariance=V, column_covariance=S**-1)))["family.projective"].theorem
    right = Family(B, MatrixNormal(B, M, row_covariance=V**-1, column_covariance=S))
    with pytest.raises(Unable, match="does not act on a dimension"):
        run(right.spec, "family.projective", FailsWhenThin(long=t.var("p"), inside=wrong.rule.inside), [])


def test_a_prior_is_not_derived():
    assert "the prior must be given" in check(Model(LIKELIHOOD, known=[x, S]))["update.conjugate"].reason


def test_a_witness_gives_every_size():
    claims = summary(check("matrix_normal_exponents_swapped"))["obligations"]
    witnesses = {claim["id"]: claim["witness"] for claim in claims if claim.get("witness")}
    mass, marginal = witnesses["family.normalized"], witnesses["family.projective"]
    assert [(each["size"], each["dimensions"]) for each in (mass, marginal)] == [(1, {"q": 2}), (2, {"q": 1})]
    assert mass["sides"][0]["exact"] == "sqrt(3)/3"  # det(V) is 3, and has the power -1 in place of -1/2
