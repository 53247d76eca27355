"""Real matrices and dimensions: the spellings that people use, their wrong twins, and the traps of unequal sides."""

import pytest
from sympy import Interval, exp, oo, pi, sqrt
from verdicts import stored

from workbench import (
    Dimension,
    Family,
    InverseGamma,
    InverseWishart,
    MatrixNormal,
    Model,
    MultivariateNormal,
    Positive,
    PositiveDefinite,
    Prefixes,
    Real,
    Sample,
    Subsets,
    Wishart,
    det,
    multigamma,
    scalar,
    trace,
)
from workbench.kernel.certificates import replay
from workbench.theory.obligations import Obligation
from workbench.theory.study import study

D, P, N = Subsets(), Dimension("p"), Dimension("m")
d, p, data = D.size, P.size, Sample()
y, mu, x, w, w0 = D.vector("y", Real), D.vector("mu", Real), *(P.vector(name, Real) for name in ("x", "w", "w0"))
B, M, X = (P.matrix(name, Real, columns=D) for name in ("B", "M", "X"))
A, A0 = (D.matrix(name, Real, columns=P) for name in ("A", "A0"))
S, Psi, K = (D.matrix(name, PositiveDefinite) for name in ("S", "Psi", "K"))
V, U, L = (P.matrix(name, PositiveDefinite) for name in ("V", "U", "L"))
Z, Z0, Y, H = D.matrix("Z", Real), D.matrix("Z0", Real), N.matrix("Y", Real, columns=D), N.matrix("H", Real, columns=P)
delta, k, s, a, b = (scalar(name, Positive) for name in ("delta", "k", "s", "a", "b"))
noise = D.vector("noise", Positive)
nu, nu_p = scalar("nu", Interval.open(d - 1, oo)), scalar("nu_p", Interval.open(p - 1, oo))


def normal(value, mean, rows, columns):
    return MatrixNormal(value, mean, row_covariance=rows, column_covariance=columns)


def by_hand(exponent, of_rows=d / 2, of_columns=p / 2, of_pi=p * d / 2):
    return Family(B, exp(-exponent / 2) / ((2 * pi) ** of_pi * det(V) ** of_rows * det(S) ** of_columns))


SQUARE = trace(S**-1 * (B - M).T * V**-1 * (B - M))
EXPANDED = trace(S**-1 * B.T * V**-1 * B) - 2 * trace(M.T * V**-1 * B * S**-1) + trace(V**-1 * M * S**-1 * M.T)
SPREAD = InverseWishart(S, delta + d - 1, scale=Psi)
LIKELIHOOD = Family(y, MultivariateNormal(y, B.T * x, covariance=S))
PRIOR = Family((S, B), SPREAD * normal(B, M, V, S))
XX, XY, YY = data.sum(x * x.T), data.sum(x * y.T), data.sum(y * y.T)
PRECISION = V**-1 + XX
MEAN = PRECISION**-1 * (V**-1 * M + XY)
SCALE = Psi + YY + M.T * V**-1 * M - MEAN.T * PRECISION * MEAN
GAP = XX**-1 * XY - M
RESIDUALS = data.sum((y - MEAN.T * x) * (y - MEAN.T * x).T)


def claimed(**changes):
    rules = {"M": MEAN, "V": PRECISION**-1, "delta": delta + data.size, "Psi": SCALE} | changes
    return Model(LIKELIHOOD, PRIOR, update={globals()[name]: rule for name, rule in rules.items()})


def by_precisions():
    mean = (L + XX) ** -1 * (L * M + XY)
    scale = (K**-1 + YY + M.T * L * M - mean.T * (L + XX) * mean) ** -1
    prior = Family((S, B), Wishart(S, nu, scale=K) * normal(B, M, L**-1, S**-1))
    update = {M: mean, L: L + XX, nu: nu + data.size, K: scale}
    return Model(Family(y, MultivariateNormal(y, B.T * x, covariance=S**-1)), prior, update=update)


def on_prefixes():
    E = Prefixes()
    T, R = E.matrix("T", Real, columns=P), E.matrix("R", PositiveDefinite)
    return Family(T, normal(T, 0, R, V))


BY_HAND_ON_P = det(U) ** (nu_p / 2) * det(V) ** (-(nu_p + p + 1) / 2) * exp(-trace(U * V**-1) / 2)
MODELS = {  # each with its verdicts, in the order of the claims; a dot is for a claim that is not asked
    "matrix normal": (lambda: by_hand(SQUARE), "TT"),
    "the trace turned": (lambda: by_hand(trace(V**-1 * (B - M) * S**-1 * (B - M).T)), "TT"),
    "multiplied out": (lambda: by_hand(EXPANDED), "TT"),
    "under one root": (
        lambda: Family(B, exp(-SQUARE / 2) / sqrt((2 * pi) ** (p * d) * det(V) ** d * det(S) ** p)),
        "TT",
    ),
    "without its constant": (lambda: Family(B, exp(-SQUARE / 2), normalize=True), "TT"),
    "independent entries": (lambda: Family(B, exp(-trace(B.T * B) / (2 * s)) / (2 * pi * s) ** (p * d / 2)), "TT"),
    "a sum of covariances": (lambda: Family(A, normal(A, A0, S + s * D.eye, U + V)), "TT"),
    "a diagonal covariance": (lambda: Family(B, normal(B, M, V, D.diag(noise))), "TT"),
    "determinants of multiples": (
        lambda: Family(B, exp(-SQUARE / 2) / sqrt(det(2 * pi * V)) ** d * det(S**-1) ** (p / 2)),
        "TT",
    ),
    "a row of responses": (
        lambda: Family(y, exp(-trace((y.T - x.T * B) * S**-1 * (y - B.T * x)) / 2) / sqrt(det(2 * pi * S))),
        "TT",
    ),
    "on prefixes": (on_prefixes, "TT"),
    "square, and not symmetric": (lambda: Family(Z, normal(Z, Z0.T, S, K)), "TT"),
    "a precision on the dimension": (lambda: Family(B, normal(B, M, L**-1, S)), "TT"),
    "a precision on the index": (lambda: Family(B, normal(B, M, V, S**-1)), "TF"),
    "a mean that mixes the coordinates": (lambda: Family(B, normal(B, M * K, V, S)), "TF"),
    "a covariance that grows with the size": (lambda: Family(B, normal(B, M, d * V, S)), "TF"),
    "exponents swapped": (lambda: by_hand(SQUARE, p / 2, d / 2), "FF"),
    "both exponents from the index": (lambda: by_hand(SQUARE, d / 2, d / 2), "FF"),
    "the constant of one row": (lambda: by_hand(SQUARE, of_columns=1 / 2), "F."),
    "a covariance not inverted": (lambda: by_hand(trace(S**-1 * (B - M).T * V * (B - M))), "FF"),
    "inverse Wishart on a dimension": (
        lambda: Family(V, BY_HAND_ON_P / (2 ** (nu_p * p / 2) * multigamma(nu_p / 2, p))),
        "TT",
    ),
    "multigamma of the other size": (
        lambda: Family((V, A), InverseWishart(V, delta + p + d, scale=U) * normal(A, A0, S, V)),
        "TF",
    ),
    "fixed degrees of freedom": (lambda: Family((S, B), InverseWishart(S, nu, scale=Psi) * normal(B, M, V, S)), "TF"),
    "Wishart and normal": (lambda: Family((S, B), Wishart(S, nu, scale=K) * normal(B, M, V, S)), "TT"),
    "regression, derived": (lambda: Model(LIKELIHOOD, PRIOR), "TTTTTT"),
    "regression, by residuals": (lambda: claimed(Psi=Psi + RESIDUALS + (MEAN - M).T * V**-1 * (MEAN - M)), "....TT"),
    "regression, by the gain": (
        lambda: claimed(M=M + PRECISION**-1 * (XY - XX * M), V=(P.eye + V * XX) ** -1 * V),
        "....T.",
    ),
    "regression, by precisions": (by_precisions, "TFTFT."),
    "regression on indexed covariates": (
        lambda: Model(
            Family(w, MultivariateNormal(w, A.T * mu, covariance=V)),
            Family((V, A), InverseWishart(V, nu_p, scale=U) * normal(A, A0, S, V)),
        ),
        "TFTTTF",
    ),
    "coefficients by rows": (
        lambda: Model(
            Family(y, MultivariateNormal(y, A * x, covariance=S)), Family((S, A), SPREAD * normal(A, A0, S, V))
        ),
        "TTTTTT",
    ),
    "weighted regression": (
        lambda: Model(Family(y, MultivariateNormal(y, B.T * x, covariance=S / k)), PRIOR),
        "TTTTTT",
    ),
    "a whole design": (lambda: Model(Family(Y, normal(Y, H * B, N.eye, S)), PRIOR), "TTTTTT"),
    "one noise variance": (
        lambda: Model(
            Family(y, MultivariateNormal(y, B.T * x, covariance=s * D.eye)),
            Family((s, B), InverseGamma(s, a, scale=b) * normal(B, M, s * V, D.eye)),
        ),
        "TTTTTF",
    ),
    "a mean worth k observations": (
        lambda: Model(Family(X, normal(X, B, V, S)), Family(B, normal(B, M, V / k, S))),
        "TTTTTT",
    ),
    "a mean and its covariance": (
        lambda: Model(Family(X, normal(X, B, V, S)), Family((S, B), SPREAD * normal(B, M, V / k, S))),
        "TTTTTT",
    ),
    "no index at all": (
        lambda: Model(
            Family(x, MultivariateNormal(x, w, covariance=U)), Family(w, MultivariateNormal(w, w0, covariance=V))
        ),
        "TTTTTT",
    ),
    "a scale without the prior's mean": (lambda: claimed(Psi=Psi + RESIDUALS), "....FT"),
    "a scale that is not centred": (lambda: claimed(Psi=Psi + YY), "....FT"),
    "freedom less the covariates": (lambda: claimed(delta=delta + data.size + p - 1), "....FT"),
    "a mean in the wrong order": (lambda: claimed(M=V**-1 * PRECISION**-1 * M + PRECISION**-1 * XY), "....F."),
    "the covariance not inverted": (lambda: claimed(V=V + XX), "....F."),
    "a prior mean of 0": (lambda: Model(LIKELIHOOD, Family(B, normal(B, 0, V, S))), "....F."),
    "an independent prior": (
        lambda: Model(LIKELIHOOD, Family((S, B), SPREAD * normal(B, M, V, K))),
        "..TTF.",
    ),
}
UNDECIDED = {  # claims that are false only where two sides are longer than 1, or that have no value
    "a transpose of a square matrix": (lambda: Family(Z, exp(-trace(Z * Z) / 2) / (2 * pi) ** (d**2 / 2)), 0),
    "a constant of p + d - 1 entries": (lambda: by_hand(SQUARE, of_pi=(p + d - 1) / 2), 0),
    "the inverse of a Gram matrix": (lambda: Family(y, MultivariateNormal(y, 0, covariance=M.T * M)), 0),
    "a projector taken for the identity": (
        lambda: by_hand(trace(S**-1 * B.T * V**-1 * M * (M.T * M) ** -1 * M.T * B)),
        0,
    ),
    "least squares, which few rows do not have": (lambda: claimed(M=M + (P.eye + V * XX) ** -1 * V * XX * GAP), 4),
    "variances that are drawn": (
        lambda: Model(
            Family(y, MultivariateNormal(y, B.T * x, covariance=D.diag(noise))),
            Family((noise, B), normal(B, M, V, D.diag(noise)), normalize=True),
            update={M: MEAN, V: PRECISION**-1},
        ),
        4,
    ),
    "a sum of Kronecker products": (lambda: Model(Family(X, normal(X, B, U, S)), Family(B, normal(B, M, V, K))), 4),
    "a mean that is transposed": (
        lambda: Model(
            Family(Z, normal(Z, Z0, D.eye, D.eye)),
            Family(Z0, normal(Z0, (T := D.matrix("T", Real)), D.eye / k, D.eye)),
            update={T: (k * T + data.sum(Z.T)) / (k + data.size), k: k + data.size},
        ),
        4,
    ),
}


def claims_of(model):
    laws = [f"{role}.{kind}" for role in model.spec.laws for kind in ("normalized", "projective")]
    return laws + ["update.conjugate", "update.projective"] * ("prior" in model.spec.laws)


def is_cheap_to_recheck(model, claim):
    """A law of two matrices takes seconds of quadrature. The bundled regression has that done."""
    law = model.spec.laws.get(claim.partition(".")[0])
    return not claim.startswith("likelihood") and (law is None or len(law.drawn) == 1)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_decided_rightly_and_its_certificates_replay(name):
    build, truths = MODELS[name]
    model = build()
    for claim, truth in zip(claims_of(model), truths, strict=True):
        if truth in "TF":
            outcome = study(model).prover.decide(claim)
            assert outcome.verdict == ("proved" if truth == "T" else "refuted"), (claim, outcome.failure)
            assert replay(stored(outcome.theorem)).verdict == outcome.verdict
            if is_cheap_to_recheck(model, claim):
                assert Obligation.of(claim, outcome).rechecked().opinion.objection is None, claim


@pytest.mark.parametrize("name", UNDECIDED)
def test_what_holds_only_for_square_or_thin_matrices_is_not_proved(name):
    build, number = UNDECIDED[name]
    model = build()
    assert study(model).prover.prove(claims_of(model)[number]) is None
