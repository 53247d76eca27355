"""Fitted hyperparameters against closed forms, SciPy's optimisers and scikit-learn."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from workbench.runtime import AtomProcess, Measure, PartitionProcess, Posterior, SubsetProcess, load_module


def highest(function, start):
    options = {"xatol": 1e-9, "fatol": 1e-12, "maxfev": 5000}
    return optimize.minimize(lambda z: -function(*z), start, method="Nelder-Mead", options=options).x


def test_empirical_bayes_for_counts():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(3, 2, 200))
    fitted = Posterior("poisson_gamma", a=1, b=1).update(counts, by=range(200)).fit()
    a, b = np.exp(highest(lambda a, b: stats.nbinom.logpmf(counts, np.exp(a), special.expit(b)).sum(), [0, 0]))
    assert fitted.prior.hyperparameters == pytest.approx((a, b), rel=1e-6)
    np.testing.assert_allclose(fitted.mean()[0], (a + counts) / (b + 1), rtol=1e-6)


@pytest.mark.parametrize("scale, shift", [(1, 0), (1e4, 1e6), (1e-4, 0)])
def test_a_location_is_fitted_at_any_scale(scale, shift):
    rng = np.random.default_rng(1)
    y = shift + scale * rng.normal(0, 3, 50)
    module = load_module("normal_known_variance")
    mean, variance = module.Hyperparameters._fields
    (known,) = (name for name, entry in module.MODEL["variables"].items() if entry["role"] == "known")
    groups = Posterior(module, **{mean: 0, variance: 1, known: scale**2}).update(y, by=range(50))
    assert groups.fit().prior.hyperparameters == pytest.approx((y.mean(), y.var() - scale**2), rel=1e-7)


def test_a_vector_is_fitted_entry_by_entry():
    rng = np.random.default_rng(2)
    table = rng.multinomial(20, rng.dirichlet([1, 2, 4], 40))
    by, labels = np.divmod(np.arange(120), 3)
    fitted = Posterior("categorical_dirichlet", a=[1, 1, 1]).update(labels, by=by, weights=table.ravel()).fit()
    best = highest(lambda *z: stats.dirichlet_multinomial.logpmf(table, np.exp(z), 20).sum(), [0, 0, 0])
    np.testing.assert_allclose(fitted.prior.hyperparameters.a, np.exp(best), rtol=1e-5)


def test_one_posterior_bounds_and_no_maximum():
    posterior = Posterior("poisson_gamma", a=2, b=1).update([3, 5]).update([4])
    assert posterior.fit("b").prior.hyperparameters == pytest.approx((2, 0.5), rel=1e-8)
    assert posterior.fit("b", bounds={"b": (0.75, None)}).hyperparameters == pytest.approx((14, 3.75))
    with pytest.raises(ValueError, match="no maximum.*a grows and b grows"):
        posterior.fit()
    with pytest.raises(ValueError, match="no maximum"):
        Posterior("bernoulli_beta", a=1, b=1).update([0, 1] * 20, by=np.arange(40) // 4).fit()
    with pytest.raises(ValueError, match="needs observations"):
        posterior.prior.fit()


def test_a_matrix_is_fitted_without_a_derived_gradient():
    y = np.random.default_rng(3).multivariate_normal([1, 2], [[9, 3], [3, 5]], 8)
    groups = Posterior("gaussian_process", m=y.mean(0), Sigma=np.eye(2)).update(y, by=range(8))
    np.testing.assert_allclose(groups.fit("Sigma").prior.hyperparameters.Sigma, np.cov(y.T, ddof=0) - np.eye(2), 1e-5)


def curve(repeats):
    rng = np.random.default_rng(4)
    sites = np.repeat(rng.uniform(0, 10, 40), repeats)
    return sites, 3 * np.sin(sites) + rng.normal(0, 0.4, len(sites))


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_kernel_is_fitted_as_by_scikit_learn(repeats):
    (sites, values), kernel = curve(repeats), 1.0 * RBF(1.0) + WhiteKernel(1.0)
    theirs = GaussianProcessRegressor(kernel, alpha=0.01).fit(sites[:, None], values)
    ours = SubsetProcess("gaussian_regression", m=0, Sigma=kernel, noise=0.01).update(sites, values).fit()
    assert ours.log_evidence == pytest.approx(theirs.log_marginal_likelihood_value_, abs=1e-5)
    np.testing.assert_allclose(ours.functions["Sigma"].theta, theirs.kernel_.theta, atol=2e-3)
    assert kernel.theta.tolist() == [0, 0, 0]


def test_a_plain_function_the_noise_and_the_mean_are_fitted():
    def kernel(s, t, height, length):
        return height * np.exp(-(np.subtract.outer(s, t) ** 2) / 2 / length**2)

    def evidence(m, *logs):
        height, length, noise = np.exp(logs)
        covariance = kernel(sites, sites, height, length) + noise * np.eye(len(sites))
        return stats.multivariate_normal.logpdf(
            values, np.full(len(sites), m), stats.Covariance.from_cholesky(np.linalg.cholesky(covariance))
        )

    sites, values = curve(2)
    process = SubsetProcess("gaussian_regression", m=0, Sigma=partial(kernel, height=1.0, length=1.0), noise=1)
    fitted = process.update(sites, values).fit("m", "Sigma", "noise")
    best = highest(evidence, [0.1, 1, 0.5, -1])
    assert fitted.log_evidence == pytest.approx(evidence(*best), abs=1e-5)
    assert fitted.functions["noise"] == pytest.approx(np.exp(best[-1]), rel=2e-3)


def test_the_mass_of_a_measure():
    buffet = AtomProcess("beta_process", a=Measure(stats.uniform(), 1), c=1).update([[0.1, 0.7], [0.7], [0.3]])
    assert buffet.fit("a", cuts=[]).functions["a"].mass == pytest.approx(3 / (1 + 1 / 2 + 1 / 3), rel=1e-5)
    draws = PartitionProcess("dirichlet_process", a=stats.uniform()).update([0.1] * 6 + [0.4] * 2 + [0.9])
    (log_mass,) = highest(lambda z: stats.dirichlet_multinomial.logpmf([6, 2, 0, 1], np.full(4, np.exp(z) / 4), 9), [1])
    assert draws.fit(cuts=[0.25, 0.5, 0.75]).functions["a"].mass == pytest.approx(np.exp(log_mass), rel=1e-5)
    with pytest.raises(TypeError, match="depends on an index"):
        draws.fit()
