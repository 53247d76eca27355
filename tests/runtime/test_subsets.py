import numpy as np
import pytest
from models.zoo import module_of
from scipy import stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, WhiteKernel

from workbench.runtime import SubsetProcess


def rbf(variance=1.0):
    return lambda s, t: variance * np.exp(-(np.subtract.outer(s, t) ** 2) / 2)


def regression(covariance, noise, mean=0):
    return SubsetProcess(module_of("noisy_process"), m=mean, Sigma=covariance, noise=noise)


@pytest.mark.parametrize("pieces", [1, 3, 40])
def test_regression_agrees_with_scikit_learn_however_it_is_appended(pieces):
    rng = np.random.default_rng(0)
    sites = rng.random((150, 2))[rng.integers(0, 150, 200)]
    values, noise, asked = rng.normal(size=200), rng.uniform(1e-5, 0.5, 200), np.r_[rng.random((5, 2)), sites[:1]]
    process = SubsetProcess(module_of("noisy_process"), m=0, Sigma=RBF(0.3))
    for part in np.array_split(np.arange(200), pieces):
        process = process.update(sites[part], values[part], noise=noise[part])
    peer = GaussianProcessRegressor(RBF(0.3), alpha=noise, optimizer=None).fit(sites, values)
    mean, covariance = peer.predict(asked, return_cov=True)
    np.testing.assert_allclose(process.at(asked).hyperparameters.Sigma, covariance, atol=1e-10)
    np.testing.assert_allclose(
        [part.theta for part in process.moments(asked)], [mean, covariance.diagonal()], atol=1e-9
    )
    assert process.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_)


@pytest.mark.parametrize("apart", [False, True])
def test_repeated_sites_are_pooled(apart):
    prior = regression(rbf(1e8), 1e-10)
    found = (prior.update([0], [1]).update([0], [3]) if apart else prior.update([0, 0], [1, 3])).at([0])
    np.testing.assert_allclose([found.mean().theta, found.variance().theta], [[2], [5e-11]], rtol=1e-9)


def test_a_variance_far_below_the_prior_s():
    process = regression(rbf(1e6), 1e-10).update([0, 1, 2], [1, 2, 3])
    for variance in (process.moments([1])[1].theta[0], process.at([0.5, 1, 1 + 1e-9]).variance().theta[1]):
        assert variance == pytest.approx(1e-10, rel=1e-3, abs=0)


def test_a_second_reading_at_a_site():
    for prior in (regression(rbf(), 1), SubsetProcess(module_of("gaussian_process"), m=0, Sigma=rbf())):
        found = prior.update([0], [1]).update([0], [3]).at([0])
        np.testing.assert_allclose([found.mean().theta, found.variance().theta], [[4 / 3], [1 / 3]])
        assert found.log_evidence == pytest.approx(stats.multivariate_normal.logpdf([1, 3], cov=1 + np.eye(2)))


def test_a_singular_prior():
    line = regression(np.multiply.outer, 1, mean=lambda s: s).update([1, 2], [[2, 4], [2, 4]], weights=[2, 1])
    found = line.at(np.linspace(0, 3, 7))
    np.testing.assert_allclose(found.mean().theta, np.linspace(0, 3, 7) * (1 + 15 / 16))
    draws = found.sample(5, rng=0).theta
    np.testing.assert_allclose(draws[:, 6], 3 * draws[:, 2], rtol=1e-6)


def test_dense_sites_can_be_drawn():
    process, grid = regression(rbf(), 1e-6).update([0, 1, 2], [0, 1, 0]), np.linspace(0, 2, 201)
    np.testing.assert_allclose(
        process.at(grid).sample(3000, rng=0).theta.var(0), process.moments(grid)[1].theta, rtol=0.15
    )


def test_independent_sites_keep_their_own_counts():
    process = SubsetProcess(module_of("features"), a=1, b=lambda sites: np.char.str_len(sites))
    process = process.update(["u", "vv", "u"], [1, 0, 1]).update(["vv", "w"], [[1, 1], [0, 1]], weights=[1, 2])
    found = process.at(["w", "new", "u", "vv"])
    assert (found.hyperparameters.a.tolist(), found.hyperparameters.b.tolist()) == ([4, 1, 3, 2], [1, 3, 1, 5])
    np.testing.assert_allclose(found.sample(4000, rng=0).p.mean(0), found.mean().p, atol=0.015)
    np.testing.assert_allclose(process.moments(["u", "w", "u"])[0].p, [3 / 4, 4 / 5, 3 / 4])
    assert process.log_evidence == pytest.approx(np.log(1 / 3 * 1 / 4 * (2 / 3 * 1 / 4 * 3 / 5 * 4 / 6)))


def test_a_shared_parameter_learns_from_any_sites():
    process = SubsetProcess(module_of("common_mean"), m=0, kappa=1, a=1, b=1).update([1, 2], [1, 2]).update([7], [3])
    wanted = module_of("normal_inverse_gamma").update([1, 2, 3], m=0, kappa=1, a=1, b=1)
    assert process.at([0]).hyperparameters == pytest.approx(wanted)


def test_a_joint_parameter_needs_common_sites():
    process = SubsetProcess(module_of("known_covariance"), m=0, Sigma=rbf(), R=rbf(2)).update([0, 1], [[3, 6]])
    assert process.at([1]).mean().theta == pytest.approx(2)
    with pytest.raises(ValueError, match="same coordinates"):
        process.update([0], [1])
    with pytest.raises(ValueError, match="were observed"):
        process.at([2])


def test_save_and_load(tmp_path):
    prior = SubsetProcess(module_of("noisy_process"), m=0, Sigma=rbf())
    process = prior.update([0, 1], [1, 2], noise=[1, 2]).update([3], [0], noise=3)
    process.save(tmp_path / "readings")
    assert prior.load(tmp_path / "readings").log_evidence == process.log_evidence


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda p: p.update([0, 1], [1, np.nan]), r"values\[1\] is nan"),
        (lambda p: p.update([0, 1], [1]), "there are 2 sites"),
        (lambda p: p.update([0, 1], [1, 1], noise=[1, 0]), r"noise\[1\] is 0"),
        (lambda p: p.update([0], [1]).update([[0, 1]], [1]), "not of the kind seen before"),
        (lambda p: p.at([1, 1]), "distinct sites"),
        (lambda p: regression(rbf(-2), 1).update([0], [1]), "not positive definite"),
        (lambda p: regression(rbf(-2), 1).at([0]), "not positive semidefinite"),
        (lambda p: regression(lambda s, t: s - t, 1).update([0, 1], [1, 1]), "Sigma must give finite values"),
    ],
)
def test_misuse_is_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt(regression(rbf(), 1))


@pytest.mark.parametrize("kernel", [RBF(1) + WhiteKernel(0.5), RBF(2) + DotProduct() * WhiteKernel(0.2)])
@pytest.mark.parametrize("pieces", [1, 4])
def test_white_noise_is_scikit_learn_s(kernel, pieces):
    rng = np.random.default_rng(0)
    sites, values = rng.random((150, 1))[rng.integers(0, 150, 200)], rng.normal(size=200)
    asked, process = np.r_[sites[:1], [[0.5], [3]]], regression(kernel, 1e-10)
    for part in np.array_split(np.arange(200), pieces):
        process = process.update(sites[part], values[part])
    peer = GaussianProcessRegressor(kernel, optimizer=None).fit(sites, values)
    mean, covariance = peer.predict(asked, return_cov=True)
    assert process.log_evidence == pytest.approx(peer.log_marginal_likelihood_value_, rel=1e-10)
    np.testing.assert_allclose(process.at(asked).hyperparameters.Sigma, covariance, rtol=1e-8)
    np.testing.assert_allclose([part.theta for part in process.moments(asked)], [mean, covariance.diagonal()], 1e-8)


def test_any_matrix_at_one_set_of_sites_has_its_white_noise():
    kernel, sites = RBF(1) + WhiteKernel(0.5), np.array([[0.0], [1]])
    prior = SubsetProcess(module_of("known_covariance"), m=0, Sigma=kernel, R=kernel).at(sites)
    np.testing.assert_array_equal([prior.hyperparameters.Sigma, prior.known["R"]], [kernel(sites)] * 2)
