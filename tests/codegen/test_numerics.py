"""Inputs on which hand-written libraries lose digits, overflow or give NaN."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from codegen.oracle import permutation
from models.zoo import module_of
from scipy import special, stats

from workbench.codegen.support import cycle_codes
from workbench.generated import generalized_dirichlet

NIG = {"kappa": 1, "a": 1, "b": 1}


@pytest.mark.parametrize("name", ["normal_inverse_gamma", "weighted_normal", "normal_by_nested_sums", "common_mean"])
@pytest.mark.parametrize("data", [1e8 + np.array([-1.0, 0, 1]), np.array([50000, 50001, 50002], np.int32)])
def test_a_spread_far_from_the_origin(name, data):
    module, x = module_of(name), data[:, None]
    known = {"w": 1} if "w" in module.MODEL["variables"] else {}
    assert module.update(x, m=float(data[1]), **NIG, **known).b == 2
    wanted = module.log_evidence(x - data[1], m=0, **NIG, **known)
    assert module.log_evidence(x, m=float(data[1]), **NIG, **known) == pytest.approx(wanted, rel=1e-13)


@pytest.mark.parametrize("name", ["normal_inverse_gamma", "common_mean"])
def test_a_vague_prior_far_from_the_data(name):
    found = module_of(name).update(1e8 + np.array([[-1.0], [0], [1]]), m=0, kappa=1e-20, a=1, b=1)
    assert found.b == pytest.approx(2 + 1e-4 / 2, rel=1e-12)


@pytest.mark.parametrize(
    ("name", "b"),
    [("normal_gamma_multiplied_out", 2), ("normal_gamma_by_scale", 1 / 2), ("normal_by_deviation", 3 / 4)]
    + [("normal_by_coordinate", 2), ("shared_variance", 2)],
)
def test_a_spread_however_it_is_written(name, b):
    assert module_of(name).update(1e8 + np.array([[-1.0], [0], [1]]), m=1e8, **NIG).b == pytest.approx(b, rel=1e-14)


def test_spreads_of_vectors_and_about_known_means():
    x, far = np.array([[1.0, 0], [-1, 2], [0, -2]]), 1e8
    scatter = np.eye(2) + x.T @ x
    prior = {"Psi": np.eye(2), "nu": 3}
    assert (module_of("normal_inverse_wishart").update(far + x, m=far, kappa=1, **prior).Psi == scatter).all()
    assert (module_of("unknown_covariance").update(far + x, mu=far, **prior).Psi == scatter).all()
    found = module_of("normal_wishart").update(far + x, m=far, kappa=1, W=np.eye(2), nu=3).W
    np.testing.assert_allclose(found @ scatter, np.eye(2), atol=1e-14)
    assert module_of("normal_known_mean").update(far + x[:, 0], mu=far, a=1, b=1).b == 2


def test_regression_far_from_the_origin():
    z, y = np.array([[1.0, -1], [1, 0], [1, 1]]), np.array([1.0, -2, 1])
    found = module_of("regression").update(1e8 + y, z=z, m=[1e8, 0], V=np.eye(2), a=1, b=1)
    assert found.b == pytest.approx(4, rel=1e-12)


def test_blocks_merge_without_loss():
    steps = np.random.default_rng(0).integers(-1000, 1000, 3_000_001)
    mean = Fraction(int(steps.sum()), len(steps))
    spread = int((steps**2).sum()) - len(steps) * mean**2 / (len(steps) + 1) * len(steps)
    found = module_of("normal_inverse_gamma").update(1e9 + steps, m=1e9, **NIG)
    assert found.b == pytest.approx(float(1 + spread / 2), rel=1e-11)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64, np.float16])
def test_counts_do_not_overflow(dtype):
    top = 2048 if dtype == np.float16 else int(np.iinfo(dtype).max)
    assert module_of("poisson").update(np.full(1000, top, dtype), a=1, b=1).a == pytest.approx(
        1 + 1000 * top, rel=1e-13
    )


def test_a_tiny_hyperparameter_survives_counts_that_cancel():
    assert module_of("bernoulli").update([1] * 5, a=1, b=1e-30).b == 1e-30
    assert module_of("cayley").update([[0, 1]] * 5, lam=1, gamma=-1e-30).gamma == -1e-30


def test_evidence_under_a_sharp_prior():
    found = module_of("poisson").log_predictive([0, 3], a=2e14, b=1e14)
    np.testing.assert_allclose(found, stats.poisson.logpmf([0, 3], 2), rtol=1e-12)
    assert module_of("dirichlet").log_evidence([0, 1, 1], a=[1e15, 3e15]) == pytest.approx(math.log(9 / 64), rel=1e-12)


def test_a_singular_covariance_is_never_inverted():
    module, prior = module_of("noisy_process"), {"m": 0, "Sigma": np.full((2, 2), 1e8), "noise": 1e-10}
    found = module.update([[1, 3]], **prior)
    np.testing.assert_allclose(found.m, 2, rtol=1e-12)
    np.testing.assert_allclose(found.Sigma, 5e-11, rtol=1e-12)
    for name, known in [("gaussian_process", {}), ("known_covariance", {"R": np.eye(3)})]:
        Sigma, x = np.outer([1.0, 2, 0], [1.0, 2, 0]), [0.5, -1, 2]
        wanted = stats.multivariate_normal.logpdf(x, np.ones(3), Sigma + np.eye(3))
        assert module_of(name).log_evidence([x], m=1, Sigma=Sigma, **known) == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize("scale", [1e-14, 1e-3, 1, 1e4, 1e14])
def test_a_covariance_keeps_its_digits_at_every_scale(scale):
    found = module_of("gaussian_process").update([[1, 1]], m=0, Sigma=scale * np.array([[2, 1], [1, 2]]))
    along, across = 3 * scale / (1 + 3 * scale), scale / (1 + scale)
    np.testing.assert_allclose(found.Sigma.diagonal(), (along + across) / 2, rtol=1e-12)
    np.testing.assert_allclose(found.m, along, rtol=1e-12)


def test_large_matrices_have_finite_densities():
    x, Psi = np.zeros((1, 200)), 1e3 * np.eye(200)
    found = module_of("normal_inverse_wishart").log_predictive(x, m=0, kappa=1, Psi=Psi, nu=209)
    assert found == pytest.approx(stats.multivariate_t.logpdf(x, shape=Psi * 2 / 10, df=10))


def test_dirichlet_draws_at_tiny_weights():
    module, a = module_of("dirichlet"), [1e-4] * 4
    draws, logs = module.sample_prior(20000, a=a, rng=0).theta, module.sample_prior(20000, a=a, rng=0, log=True).theta
    np.testing.assert_allclose(draws.sum(1), 1)
    np.testing.assert_allclose(draws.mean(0), 0.25, atol=0.012)
    assert special.digamma(1e-4) - special.digamma(4e-4) == pytest.approx(-7500.000493)
    assert (abs(logs.mean(0) + 7500.000493) < 4 * stats.sem(logs)).all()


def test_new_counts_share_their_rate():
    module = module_of("poisson")
    totals = module.sample_predictive(100_000, a=2, b=1, n=10, rng=0).sum(1)
    assert totals.var() == pytest.approx(220, rel=0.03)
    assert (totals == 0).mean() == pytest.approx(1 / 121, rel=0.12)
    assert module.log_evidence([0] * 10, a=2, b=1) == pytest.approx(-math.log(121))


@pytest.mark.parametrize(("size", "wanted"), [(21, 45.380139), (171, 711.714726)])
def test_the_cayley_partition_function(size, wanted):
    assert -module_of("cayley").log_likelihood([range(size)], theta=0) == pytest.approx(wanted, abs=1e-6)


def test_the_code_of_a_permutation():
    row = np.array([[2, 0, 3, 1]])
    assert cycle_codes._cycle_code("x", row, 0).tolist() == [[1, 1, 1, 3]]
    assert module_of("cayley").project_data(row, 3).tolist() == [[2, 0, 1]]


@pytest.mark.parametrize(("count", "size"), [(300, 1), (300, 7), (300, 256), (3, 257), (2, 5000), (0, 4)])
def test_cycles_are_found_at_every_shape(count, size):
    codes = np.random.default_rng(size).integers(1, np.arange(2, size + 2), (count, size))
    codes[:1] = np.maximum(np.arange(size), 1)  # one long cycle
    rows = np.array([permutation(code) for code in codes], int).reshape(codes.shape)
    assert np.array_equal(cycle_codes._cycle_code("x", rows, 0), codes)
    assert np.array_equal(cycle_codes._opens_cycle("x", rows, 0), codes == np.arange(1, size + 1))
    assert np.array_equal(cycle_codes._from_code(codes), rows)


@pytest.mark.parametrize("count", [4095, 4096, 4161])
def test_many_whole_rows_of_one_coordinate(count):
    """The sum over the later coordinates has no columns."""
    found = generalized_dirichlet.update(np.ones((count, 1), int), a=[1.0], b=[1.0])
    assert [part.tolist() for part in found] == [[1 + count], [1]]


def test_long_permutations_are_drawn_without_a_table():
    rows = module_of("cayley").sample_predictive(200, lam=2, gamma=-1, size=200, rng=0)[:, 0]
    opened = cycle_codes._opens_cycle("x", rows, 0)[:, 1:]
    assert opened.mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 3), (254, 3), (255, 1), (70_000, 20)])
@pytest.mark.parametrize("order", "CF")
def test_booleans_are_counted(shape, order):
    x = np.array(np.random.default_rng(0).random(shape) < 0.999, order=order)
    assert np.array_equal(module_of("features").update(x, a=1, b=1).a, 1 + x.sum(0))


@pytest.mark.parametrize(("count", "size"), [(300_001, 1), (300_001, 128), (200_000, 129)])
def test_many_labels_and_counts_are_summed(count, size):
    labels = np.random.default_rng(0).integers(0, size, count)
    assert np.array_equal(module_of("dirichlet").update(labels, a=1, size=size).a, 1 + np.bincount(labels))
    rows = labels[:-1].reshape(-1, 1) * np.array([1, 2, 3], np.int32)
    assert np.array_equal(module_of("gamma_poisson").update(rows, a=1, b=1).a, 1 + rows.sum(0))


def test_many_whole_numbers_are_predicted_from_a_table():
    x = np.random.default_rng(0).poisson(4, 5000) + 1
    np.testing.assert_allclose(module_of("poisson").log_predictive(x, a=3, b=1), stats.nbinom.logpmf(x, 3, 0.5))
    np.testing.assert_allclose(
        module_of("bernoulli").log_predictive(x > 5, a=3, b=1), np.log(np.where(x > 5, 0.75, 0.25))
    )


def test_memory_does_not_grow_with_the_sample():
    module, peaks = module_of("normal_inverse_gamma"), []
    for count in (3_000_000, 12_000_000):
        x = np.broadcast_to(np.float32(1), count)
        tracemalloc.start()
        module.log_evidence(x, m=0, **NIG)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.05 * peaks[0] < 8e6
