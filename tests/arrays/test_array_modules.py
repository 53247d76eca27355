"""The modules of models with arrays, against SciPy's densities and against exact arithmetic."""

import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flint import fmpq, fmpq_mat
from scipy import stats

from workbench import (
    Dimension,
    Family,
    InverseGamma,
    MatrixNormal,
    Model,
    MultivariateNormal,
    Positive,
    PositiveDefinite,
    Real,
    Subsets,
    derive,
    load,
    scalar,
)
from workbench.codegen.arrays.array_audit import array_faults, array_probes
from workbench.codegen.arrays.array_module import array_source
from workbench.codegen.emit.assembly import Provenance
from workbench.codegen.support.exact_sums import _exact_products
from workbench.codegen.verify.hard_points import Region
from workbench.codegen.verify.module_audit import loaded
from workbench.generated import matrix_normal_mean as of_a_mean
from workbench.generated import multivariate_regression as regression
from workbench.generated import multivariate_regression_known_coefficients as known_coefficients
from workbench.generated import multivariate_regression_known_covariance as known_covariance
from workbench.runtime import Posterior

RNG = np.random.default_rng(5)
N, P, D = 7, 3, 2


def definite(size):
    root = RNG.normal(size=(size, size))
    return root @ root.T + np.eye(size)


X, Y, B, SIGMA = RNG.normal(size=(N, P)), RNG.normal(size=(N, D)), RNG.normal(size=(P, D)), definite(D)
PRIOR = {"M": RNG.normal(size=(P, D)), "V": definite(P), "delta": 6.5, "Psi": definite(D)}
M, V, DELTA, PSI = PRIOR.values()
MATRICES, U = RNG.normal(size=(4, P, D)), definite(P)


def log_prior(M, V, delta, Psi):
    return stats.invwishart(delta + D - 1, Psi).logpdf(SIGMA) + stats.matrix_normal(M, V, SIGMA).logpdf(B)


def student(x, M, V, delta, Psi):
    return stats.multivariate_t(M.T @ x, Psi * (1 + x @ V @ x) / delta, delta)


def exactly(array):
    return fmpq_mat([[fmpq(*float(entry).as_integer_ratio()) for entry in row] for row in array])


def exact_update(x, y, M, V, delta, Psi):
    x, y, M, V, Psi = map(exactly, (x, y, M, V, Psi))
    precision = V.inv() + x.transpose() * x
    mean = precision.solve(V.inv() * M + x.transpose() * y)
    scale = Psi + y.transpose() * y + M.transpose() * V.inv() * M - mean.transpose() * precision * mean
    return mean, precision.inv(), scale


def floats(matrix):
    return np.array([[float(entry) for entry in row] for row in matrix.tolist()])


def test_the_densities_and_the_evidence_are_scipy_s():
    likelihoods = [stats.multivariate_normal(B.T @ x, SIGMA).logpdf(y) for x, y in zip(X, Y, strict=True)]
    new = regression.update(Y, x=X, **PRIOR)
    assert np.allclose(regression.log_likelihood(Y, x=X, B=B, Sigma=SIGMA), likelihoods, rtol=1e-11)
    assert np.isclose(regression.log_prior(B=B, Sigma=SIGMA, **PRIOR), log_prior(**PRIOR), rtol=1e-11)
    by_bayes_rule = log_prior(**PRIOR) + sum(likelihoods) - log_prior(*new)
    assert np.isclose(regression.log_evidence(Y, x=X, **PRIOR), by_bayes_rule, rtol=1e-11)
    predictive = [student(x, *new).logpdf(y) for x, y in zip(X, Y, strict=True)]
    assert np.allclose(regression.log_predictive(Y, x=X, **new._asdict()), predictive, rtol=1e-11)


def test_with_a_known_covariance_the_evidence_is_matrix_normal():
    marginal = stats.matrix_normal(X @ M, np.eye(N) + X @ V @ X.T, SIGMA)
    assert np.isclose(known_covariance.log_evidence(Y, x=X, M=M, V=V, Sigma=SIGMA), marginal.logpdf(Y), rtol=1e-11)


def test_with_known_coefficients_the_next_row_is_a_student_t():
    new = known_coefficients.update(Y, x=X, B=B, delta=DELTA, Psi=PSI)
    assert new.delta == DELTA + N and np.allclose(new.Psi, PSI + (Y - X @ B).T @ (Y - X @ B))
    found = known_coefficients.log_predictive(Y, x=X[0], B=B, **new._asdict())
    assert np.allclose(found, stats.multivariate_t(B.T @ X[0], new.Psi / new.delta, new.delta).logpdf(Y))


def test_matrices_of_an_unknown_mean_are_jointly_matrix_normal():
    rows = np.kron(np.eye(4), U) + np.kron(np.ones((4, 4)), V)
    joint = stats.matrix_normal(np.tile(M, (4, 1)), rows, SIGMA).logpdf(MATRICES.reshape(-1, D))
    assert np.isclose(of_a_mean.log_evidence(MATRICES, M=M, K=V, U=U, V=SIGMA), joint, rtol=1e-11)
    kept = of_a_mean.project([2, 0], M=M, K=V, U=U, V=SIGMA)
    assert np.array_equal(kept.M, M[[2, 0]]) and np.array_equal(kept.K, V[np.ix_([2, 0], [2, 0])])


@pytest.mark.parametrize(("gap", "offset", "vague"), [(1e-7, 0, 1e12), (1e-3, 1e8, 1e6), (0, 1e3, 1e18)])
def test_nearly_dependent_covariates_keep_their_digits_in_any_batches(gap, offset, vague):
    rng = np.random.default_rng(0)
    t = offset + rng.normal(size=12)
    x = np.c_[np.ones(12), t, t + gap * rng.normal(size=12)]
    y, prior = x @ B + 1e-4 * rng.normal(size=(12, D)), PRIOR | {"V": vague * np.eye(P), "Psi": 1e-9 * PSI}
    batch, streamed = Posterior(regression, **prior).update(y, x=x), Posterior(regression, **prior)
    for row in rng.permutation(12):
        streamed = streamed.update(y[[row]], x=x[row])
    new, (mean, covariance, scale) = batch.hyperparameters, exact_update(x, y, **prior)
    for found, right in zip((new.M, new.V, new.Psi), map(floats, (mean, covariance, scale)), strict=True):
        assert abs(found - right).max() <= 1e-9 * abs(right).max()
    assert all(map(np.array_equal, streamed.hyperparameters, new)) and streamed.log_evidence == batch.log_evidence
    row = exactly(x[:1])
    spread, centre = 1 + float((row * covariance * row.transpose())[0, 0]), floats(exactly(y[:1]) - row * mean)[0]
    right = stats.multivariate_t([0, 0], floats(scale) * spread / new.delta, new.delta).logpdf(centre)
    assert np.isclose(batch.log_predictive(y[:1], x=x[:1])[0], right, rtol=1e-8, atol=0)


def test_sums_of_products_are_exact():
    rng = np.random.default_rng(1)
    left, right = (rng.normal(size=(4200, 1)) * 10.0 ** rng.integers(-12, 12, (4200, 1)) for _ in range(2))
    for weights in (np.ones(4200), rng.random(4200)):
        triples = zip(weights, left[:, 0], right[:, 0], strict=True)
        total = sum(Fraction(w) * Fraction(a) * Fraction(b) for w, a, b in triples)
        assert sum(Fraction(term.item()) for term in _exact_products(left, right, weights)) == total


def test_summaries_and_draws_follow_the_marginal_laws():
    posterior = Posterior(regression, **PRIOR).update(Y, x=X)
    M, V, delta, Psi = posterior.hyperparameters
    entries = stats.t(delta, M, np.sqrt(np.outer(V.diagonal(), Psi.diagonal()) / delta))
    spread = stats.invwishart(delta + D - 1, Psi)
    assert np.allclose(posterior.quantile(0.9).B, entries.ppf(0.9)) and np.allclose(
        posterior.variance().B, entries.var()
    )
    assert np.allclose(posterior.mean().Sigma, spread.mean()) and np.allclose(posterior.variance().Sigma, spread.var())
    draws = posterior.sample(4000, rng=0)
    assert stats.kstest(entries.cdf(draws.B)[:, 2, 1], "uniform").pvalue > 1e-3
    assert np.allclose(np.cov(draws.B.reshape(-1, P * D).T), np.kron(V, spread.mean()), atol=0.1 * entries.var().max())
    new = posterior.sample_predictive(3000, x=X[:2], n=2, rng=1)
    law = student(X[1], M, V, delta, Psi)
    assert new.shape == (3000, 2, D)
    assert stats.kstest(new[:, 1, 0], stats.t(delta, law.loc[0], np.sqrt(law.shape[0, 0])).cdf).pvalue > 1e-3


def test_a_posterior_projects_saves_and_groups(tmp_path):
    prior = Posterior(regression, **PRIOR)
    posterior = prior.update(pd.DataFrame(Y, columns=["u", "v"]), x=pd.DataFrame(X, columns=["a", "b", "c"]))
    alone = prior.project([1]).update(Y[:, [1]], x=X)
    assert prior.size == D and all(map(np.allclose, posterior.project([1]).hyperparameters, alone.hyperparameters))
    posterior.save(tmp_path / "saved.json")
    again = Posterior.load(tmp_path / "saved.json", regression).update(Y, x=X)
    twice = regression.update(Y, x=X, weights=[2] * N, **PRIOR)
    assert all(map(np.array_equal, again.hyperparameters, twice))
    groups = prior.update(Y, x=X, by=[0, 0, 0, 1, 1, 1, 1])
    assert np.allclose(groups.mean().B[1], regression.update(Y[3:], x=X[3:], **PRIOR).M)
    assert "B[2, 1]" in str(posterior.summary())


def test_fitting_finds_the_peak_of_the_evidence():
    best = Posterior(regression, **PRIOR).update(Y, x=X).fit("delta")
    delta = best.prior.hyperparameters.delta
    assert all(
        regression.log_evidence(Y, x=X, **PRIOR | {"delta": delta * step}) < best.log_evidence for step in (0.99, 1.01)
    )


def test_no_rows_change_nothing():
    assert all(map(np.array_equal, regression.update([], x=np.empty((0, P)), **PRIOR), PRIOR.values()))
    assert regression.log_evidence([], x=X[0], **PRIOR) == 0
    assert regression.log_predictive([], x=X[0], **PRIOR).size == 0


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"M": M.T}, r"M of shape \(2, 3\) makes p equal to 2, but x of shape \(7, 3\) makes it 3"),
        ({"x": X[:4]}, "different numbers of rows"),
        ({"V": -V}, "V is not positive definite"),
        ({"V": 1.0}, r"V has shape \(\), but must have shape \(p, p\)"),
        ({"delta": 0}, "delta is 0.0, but must be above 0"),
        ({"x": np.where(X > 1, np.nan, X)}, r"x\[\d, \d\] is nan"),
        ({"x": 1e200 * X}, "too large for float64"),
        ({"weights": [-1] * N}, r"weights\[0\] is -1.0"),
    ],
)
def test_bad_arguments_are_refused_by_name(changes, message):
    with pytest.raises(ValueError, match=message):
        regression.update(Y, **({"x": X} | PRIOR | changes))


def test_a_statistic_of_other_sizes_is_refused():
    narrow = regression.statistic(Y, x=X[:, :1])
    with pytest.raises(ValueError, match="the statistic makes p equal to 1"):
        regression.update_from(narrow, **PRIOR)
    with pytest.raises(ValueError, match="different shapes"):
        regression.merge(narrow, regression.statistic(Y, x=X))


def test_one_noise_variance_gives_a_student_t_of_all_the_entries():
    """The model's names are those of a keyword, an option and a library."""
    E, Q = Subsets(), Dimension("lambda")
    y, x, noise = E.vector("y", Real), Q.vector("size", Real), scalar("np", Positive)
    W, W0, R = Q.matrix("W", Real, columns=E), Q.matrix("W0", Real, columns=E), Q.matrix("R", PositiveDefinite)
    spread = InverseGamma(noise, scalar("a", Positive), scale=scalar("b", Positive))
    prior = Family((noise, W), spread * MatrixNormal(W, W0, row_covariance=noise * R, column_covariance=E.eye))
    spec = derive(Model(Family(y, MultivariateNormal(y, W.T * x, covariance=noise * E.eye)), prior)).spec
    module = loaded(array_source(spec, Provenance("model", "", {}, {}, spec)))
    joint = stats.multivariate_t((X @ M).ravel(), np.kron(np.eye(N) + X @ V @ X.T, np.eye(D)) * 2 / 3, 6)
    assert np.isclose(module.log_evidence(Y, size=X, W0=M, R=V, a=3, b=2), joint.logpdf(Y.ravel()), rtol=1e-11)
    assert list(module.MODEL["unavailable"]) == ["distributions"]
    assert np.allclose(module.variance(W0=M, R=V, a=3, b=2).W, V.diagonal()[:, None])


def test_probes_outside_the_audit_s_regions_are_all_right():
    """They take the update that the file claims, and the module has the derived one."""
    regions = [Region(scales=(-3, 3), weights=(0, 2)), Region(scales=(15, 18), shared=True), Region(scales=(-20, 20))]
    probes = array_probes(load("multivariate_regression").spec, regression, regions, random.Random(7))
    assert [probe.outcome for probe in probes] == ["right"] * 21


def test_the_audit_finds_planted_faults():
    text = Path(regression.__file__).read_text(encoding="utf-8")
    spec = load("multivariate_regression").spec
    faults = {"xp.log_det(t": "xp.trace(t", "@ _transposed(columns)": "@ _transposed(columns) * 1.5"}
    for old, new in faults.items():
        text = text.replace(old, new)
    assert {"log_evidence", "log_predictive", "sample_prior", "sample_likelihood"} <= set(array_faults(spec, text))
