"""Posteriors with an atom whose weight the data have taken beyond what a float holds, and their quantiles."""

from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from models.zoo import compiled
from scipy import special, stats
from sympy import Eq, Piecewise, S

from workbench import Beta, Binary, Family, Model, Positive, Unit, WithAtoms, load, scalar
from workbench.codegen import module_source
from workbench.generated import spike_and_slab_mean
from workbench.runtime import Posterior
from workbench.theory.derivation import derive

PRIOR = {"w": 0.5, "m": 0.0, "v": 1.0, "noise": 1.0}
HIGH, LOW = np.full(200, 4.0), np.full(200, -4.0)


@cache
def module_of(form):
    return compiled(module_source(derive(load(Path(__file__).parents[1] / "models" / "forms" / f"{form}.py")).spec))


def log_evidence(x):
    """Under PRIOR, from the two normal laws of the whole sample."""
    slab = stats.multivariate_normal(cov=np.eye(len(x)) + 1).logpdf(x)
    return np.logaddexp(stats.norm.logpdf(x).sum(), slab) - np.log(2)


def test_a_spike_whose_weight_underflows_leaves_the_slab(tmp_path):
    posterior = Posterior(spike_and_slab_mean, **PRIOR).update(HIGH)
    posterior.save(tmp_path / "saved")
    slab = stats.norm(800 / 201, 201**-0.5)
    for each in (posterior, Posterior.load(tmp_path / "saved", spike_and_slab_mean)):
        assert each.hyperparameters.w == 0
        np.testing.assert_allclose([each.mean().mu, *each.interval().mu], [slab.mean(), *slab.interval(0.95)], 1e-8)
        assert each.update(LOW).hyperparameters.w == pytest.approx(1 / (1 + 401**-0.5), 1e-8)
    assert abs(spike_and_slab_mean.sample_posterior(HIGH, 5, **PRIOR, rng=0).mu - 4).max() < 0.5
    assert abs(posterior.sample_predictive(5, rng=0) - 4).max() < 5


def test_a_far_reading_brings_the_spike_back():
    wanted = [log_evidence(np.r_[HIGH, x]) - log_evidence(HIGH) for x in (4, -800)]
    prior = Posterior(spike_and_slab_mean, **PRIOR)
    np.testing.assert_allclose(prior.update(HIGH).log_predictive([4, -800]), wanted, 1e-8)
    groups = prior.update(np.r_[HIGH, 0.1], by=["strong"] * 200 + ["weak"])
    np.testing.assert_allclose(groups.log_predictive([4, -800])[0], wanted, 1e-8)
    assert groups.summary()["mean"][0] == pytest.approx(800 / 201)


def test_a_module_does_not_go_on_from_a_weight_that_has_underflowed():
    after = spike_and_slab_mean.update(HIGH, **PRIOR)._asdict()
    assert spike_and_slab_mean.mean(**after).mu == pytest.approx(800 / 201)
    with pytest.raises(ValueError, match="w is 0.0, but must be above 0"):
        spike_and_slab_mean.update(LOW, **after, noise=1)


def test_an_answer_that_needs_the_lost_distance_from_1_is_refused():
    posterior = Posterior(spike_and_slab_mean, w=0.5, m=8, v=1, noise=1).update(np.zeros(10))
    assert 0 < 1 - posterior.hyperparameters.w < 1e-12 and posterior.interval().mu == (0, 0)
    with pytest.raises(ValueError, match="moved w nearer to an end of its domain"):
        posterior.mean()


def test_quantiles_of_a_sparse_sequence_by_its_distribution_function():
    x = np.array([0.0, 2.5, -2.5, 12.0])
    posterior = Posterior(module_of("sparse_sequence"), w=0.5, m=0, v=3, size=4).update([x])
    share = special.expit(stats.norm.logpdf(x, 0, 2) - stats.norm.logpdf(x))
    slab = stats.norm(0.75 * x, 0.75**0.5)
    for level in (1e-9, 0.025, 0.5, 0.975):
        found = posterior.quantile(level).mu
        below, up_to = (share * slab.cdf(found) + (1 - share) * passed for passed in (found > 0, found >= 0))
        assert (below <= level * (1 + 1e-6)).all() and (up_to >= level * (1 - 1e-6)).all()


@pytest.mark.parametrize(("a", "b"), [(52263472, 52226530), (9 * 10**9, 10**9), (10**13, 10**13)])
def test_the_weight_of_a_slab_with_huge_shapes(a, b):
    mean = Fraction(a, a + b)
    variance = mean * (1 - mean) / (a + b + 1) / 2 + (mean - Fraction(1, 2)) ** 2 / 4
    assert fair_coin().mean(a=a, b=b, w=0.5).p == pytest.approx(float(mean / 2 + Fraction(1, 4)), rel=1e-7)
    assert fair_coin().variance(a=a, b=b, w=0.5).p == pytest.approx(float(variance), rel=1e-6, abs=0)


@cache
def fair_coin():
    x, p, w = scalar("x", Binary), scalar("p", WithAtoms(Unit, S.Half)), scalar("w", Unit)
    a, b = scalar("a", Positive), scalar("b", Positive)
    prior = Family(p, Piecewise((w, Eq(p, S.Half)), ((1 - w) * Beta(p, a, b), True)))
    return compiled(module_source(derive(Model(Family(x, p**x * (1 - p) ** (1 - x)), prior)).spec))
