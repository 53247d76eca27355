"""Regressions and other models whose hyperparameters are ill-conditioned sums, against 80-digit arithmetic."""

from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from models.zoo import module_of
from models.zoo.parts import compiled, normal, total

from workbench import Family, Model, Positive, Real, scalar
from workbench.codegen.emit.assembly import module_source
from workbench.runtime import Posterior, SubsetProcess

PRIOR_VARIANCE = 1e6


def tight_fit(rng):
    x = 1e9 * rng.random(40)
    return np.c_[np.ones(40), x], x + rng.normal(size=40)


def polynomial(rng):
    x = 20 + rng.random(40)
    return np.vander(x, 4), np.sin(x) + 1e-3 * rng.normal(size=40)


def few_large_rows(rng):
    design = 1e4 * rng.normal(size=(2, 5))
    return np.r_[design, design[:1] - design[1:] + 1e-3 * rng.normal(size=5)], rng.normal(size=3)


def trending_series(rng):
    year = 1947.0 + np.arange(16)
    series = np.outer(year - 1940, [2e4, 1.5e3, 2.0]) * (1 + 1e-3 * rng.normal(size=(16, 3)))
    return np.c_[np.ones(16), year, series], 6e4 + series[:, 0] / 30 + 300 * rng.normal(size=16)


def exact_regression(design, response):
    """The posterior mean, b and log evidence under m = 0, a = b = 1."""
    with mp.workdps(80):
        z, y, (count, size) = mp.matrix(design.tolist()), mp.matrix(response.tolist()), design.shape
        precision = z.T * z + mp.eye(size) / PRIOR_VARIANCE
        mean = mp.lu_solve(precision, z.T * y)
        a, b = 1 + mp.mpf(count) / 2, 1 + (y.T * (y - z * mean))[0] / 2
        volume = mp.det(PRIOR_VARIANCE * precision) * (2 * mp.pi) ** count
        evidence = mp.loggamma(a) - a * mp.log(b) - mp.log(volume) / 2
        return np.array([float(entry) for entry in mean]), float(b), float(evidence)


def row_by_row(posterior, x, /, **known):
    for row in range(len(x)):
        posterior = posterior.update(x[row : row + 1], **{name: value[row : row + 1] for name, value in known.items()})
    return posterior


@pytest.mark.parametrize(("data", "accuracy"), [(tight_fit, 1e-6), (polynomial, 1e-8), (trending_series, 1e-8)])
@pytest.mark.parametrize(("model", "power"), [("regression", 1), ("regression_by_precision", -1)])
def test_a_regression_at_once_and_row_by_row(data, accuracy, model, power):
    """Rounding a response near 1e9 moves its residual by 1e-7."""
    design, response = data(np.random.default_rng(0))
    prior = Posterior(module_of(model), m=0, V=PRIOR_VARIANCE**power * np.eye(design.shape[1]), a=1, b=1)
    mean, b, evidence = exact_regression(design, response)
    for posterior in (prior.update(response, z=design), row_by_row(prior, response, z=design)):
        assert posterior.hyperparameters.m == pytest.approx(mean, rel=1e-7, abs=16 * np.spacing(response.max()))
        assert (posterior.hyperparameters.b, posterior.log_evidence) == pytest.approx((b, evidence), rel=accuracy)


@pytest.mark.parametrize("data", [polynomial, trending_series, few_large_rows])
def test_a_regression_predicts_as_its_evidence_says(data):
    design, response = data(np.random.default_rng(1))
    prior = Posterior(module_of("regression"), m=0, V=PRIOR_VARIANCE * np.eye(design.shape[1]), a=1, b=1)
    expected = exact_regression(design, response)[2] - exact_regression(design[:-1], response[:-1])[2]
    found = prior.update(response[:-1], z=design[:-1]).log_predictive(response[-1:], z=design[-1:])
    assert found == pytest.approx([expected], rel=1e-8, abs=1e-8)


def test_a_saved_regression_goes_on_without_loss(tmp_path):
    design, response = trending_series(np.random.default_rng(0))
    module = module_of("regression")
    Posterior(module, m=0, V=PRIOR_VARIANCE * np.eye(5), a=1, b=1).update(response[:3], z=design[:3]).save(
        tmp_path / "p"
    )
    posterior = Posterior.load(tmp_path / "p", module).update(response[3:], z=design[3:])
    assert posterior.log_evidence == pytest.approx(exact_regression(design, response)[2], rel=1e-9)


def test_the_evidence_of_nearly_collinear_vectors():
    rng = np.random.default_rng(0)
    x = 1e7 * rng.normal(size=(30, 1)) + rng.normal(size=(30, 2))
    prior = Posterior(module_of("normal_inverse_wishart"), m=0, kappa=1, nu=3, Psi=np.eye(2))
    with mp.workdps(80):
        rows = mp.matrix(x.tolist())
        total = rows.T * mp.ones(30, 1)
        gammas = sum(mp.loggamma(mp.mpf(33 - k) / 2) - mp.loggamma(mp.mpf(3 - k) / 2) for k in (0, 1))
        spread = mp.eye(2) + rows.T * rows - total * total.T / 31
        expected = float(gammas - 30 * mp.log(mp.pi) - mp.log(31) - 33 * mp.log(mp.det(spread)) / 2)
    assert [prior.update(x).log_evidence, row_by_row(prior, x).log_evidence] == pytest.approx([expected] * 2, rel=1e-9)


def test_a_known_matrix_that_changes_between_updates_is_not_merged():
    prior = Posterior("multivariate_normal_known_covariance", m=[0.0], Sigma=[[1.0]], R=[[1.0]])
    posterior = prior.update([[1.0]]).update([[4.0]], R=[[2.0]]).update([[1.0]])
    assert posterior.hyperparameters.m == pytest.approx([4 / 3.5])


def test_the_evidence_of_huge_counts_in_steps():
    counts = [10**12 + 10**6 * k for k in (0, 1, -2)]
    with mp.workdps(60):
        rate, total = mp.mpf(1e-12), sum(counts)
        factorials = sum(mp.loggamma(count + 1) for count in counts)
        expected = mp.log(rate) + mp.loggamma(total + 1) - (total + 1) * mp.log(rate + 3) - factorials
    posterior = row_by_row(Posterior("poisson_gamma", a=1, b=1e-12), counts)
    assert posterior.log_evidence == pytest.approx(float(expected), rel=1e-8)


def test_a_line_through_the_origin_whose_noise_is_known_by_row():
    y, x, slope, m = (scalar(name, Real) for name in ("y", "x", "slope", "m"))
    noise, k = scalar("noise", Positive), scalar("k", Positive)
    gained = k + total(x**2 / noise)
    update = {k: gained, m: (k * m + total(x * y / noise)) / gained}
    model = Model(Family(y, normal(y, slope * x, noise)), Family(slope, normal(slope, m, 1 / k)), update)
    rng = np.random.default_rng(0)
    sites, variances = 1e7 * rng.normal(size=20), rng.uniform(1, 2, 20)
    response = 3 * sites + rng.normal(size=20)
    with mp.workdps(80):
        covariance = mp.diag(variances.tolist()) + mp.matrix(sites) * mp.matrix(sites).T
        form = (mp.matrix(response).T * mp.lu_solve(covariance, mp.matrix(response)))[0]
        expected = float(-(form + mp.log(mp.det(2 * mp.pi * covariance))) / 2)
    prior = Posterior(compiled(module_source(model.spec)), m=0, k=1)
    found = prior.update(response, x=sites, noise=variances), row_by_row(prior, response, x=sites, noise=variances)
    assert [posterior.log_evidence for posterior in found] == pytest.approx([expected] * 2, rel=1e-8)


@pytest.mark.parametrize(("level", "slope"), [(1e6, 100), (1e10, 0)])
@pytest.mark.parametrize("batches", [1, 3])
def test_a_gaussian_process_under_a_vague_kernel(level, slope, batches):
    def kernel(first, second):
        return level + slope * np.multiply.outer(first, second)

    years, asked = np.arange(1990.0, 2020.0), np.array([2000.0, 2020.0])
    process = SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=0.01)
    for part in np.array_split(years, batches):
        process = process.update(part, np.sin(part))
    with mp.workdps(80):
        covariance, y = mp.matrix(kernel(years, years).tolist()) + 0.01 * mp.eye(30), mp.matrix(np.sin(years).tolist())
        cross, inverse = mp.matrix(kernel(asked, years).tolist()), covariance**-1
        evidence = float(-((y.T * inverse * y)[0] + mp.log(mp.det(2 * mp.pi * covariance))) / 2)
        mean = np.array((cross * inverse * y).tolist(), float).ravel()
        spread = np.array((mp.matrix(kernel(asked, asked).tolist()) - cross * inverse * cross.T).tolist(), float)
    assert process.log_evidence == pytest.approx(evidence, rel=1e-9)
    found_mean, found_variance = process.moments(asked)
    assert found_mean.theta == pytest.approx(mean, rel=1e-9)
    assert found_variance.theta == pytest.approx(spread.diagonal(), rel=1e-9)
    assert process.at(asked).hyperparameters.Sigma == pytest.approx(spread, rel=1e-9)


def test_the_variances_under_a_precision_that_floats_hold_badly():
    """Timestamps beside an intercept."""
    z, y = np.c_[np.ones(6), 1.7e9 + 60 * np.arange(6)], np.array([1.0, 3, 2, 5, 4, 6])
    posterior = Posterior(module_of("regression_by_precision"), m=0, V=1e-20 * np.eye(2), a=2, b=1).update(y, z=z)
    (p, q), (_, r) = (
        [sum(Fraction(u) * Fraction(v) for u, v in zip(z[:, j], z[:, k], strict=True)) for k in (0, 1)] for j in (0, 1)
    )
    p, r = p + Fraction(1e-20), r + Fraction(1e-20)
    wanted = np.array([float(part / (p * r - q * q)) for part in (r, p)]) * posterior.hyperparameters.b / 4
    np.testing.assert_allclose(posterior.variance().slope, wanted, 1e-8)
    assert posterior.sample(2000, 0).slope[:, 1].var() == pytest.approx(wanted[1], rel=0.25)
    with pytest.raises(ValueError, match="nearly singular|singular one"):
        posterior._with(_run=None).variance()


def test_predictive_draws_that_a_rounded_covariance_would_widen_are_refused():
    z = 1e5 * np.random.default_rng(0).normal(size=(3, 6))
    posterior = Posterior("linear_regression", m=0, V=1e10 * np.eye(6), a=2, b=1).update([60.0, 61, 60], z=z)
    with pytest.raises(ValueError, match="nearly singular"):
        posterior.sample_predictive(10, z=z[0], rng=0)
